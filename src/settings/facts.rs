//! What each check says about itself: when it runs, what it reads, and what can be done about it.
//!
//! The evaluator acts on these facts, and the command's questions are answered from them, so the two
//! cannot disagree. No pattern here leaves a field or a variant out: a new key of a rule, a new check or a
//! new option does not compile until its facts are stated.

use std::collections::BTreeMap;

use super::{
    Allow, CreateOnly, EscapeHatch, Forbidden, Location, Ownership, Reference, Rule, Target,
};
use crate::path::Path;
use crate::value::Equivalence;

/// What a request does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    Create,
    Update,
    Delete,
}

/// One of a rule's checks, with its entries.
#[derive(Clone, Copy)]
pub enum Check<'r> {
    CreateOnly(&'r [CreateOnly]),
    DenyDelete,
    References(&'r [Reference]),
    EscapeHatches(&'r [EscapeHatch]),
    Forbidden(&'r [Forbidden]),
    Ownership(&'r [Ownership]),
}

pub struct CheckFacts {
    /// Its key in a rule.
    pub key: &'static str,
    /// It runs for these alone.
    pub operations: &'static [Operation],
    /// Whether it runs for a `scale` request, which holds nothing but a count.
    pub judges_scale: bool,
    /// Whether putting stored values back can mend what it finds.
    pub can_be_reverted: bool,
    /// Whether the rule's `mutable` paths are taken out of its own.
    pub yields_to_mutable: bool,
    /// Whether one entry decides each place, so that a path given twice would be in vain.
    pub has_one_entry_per_path: bool,
}

pub struct EntryFacts<'r> {
    /// It judges what is at and under these.
    pub paths: &'r [Path],
    /// How it compares values, and so how the items of a set pair where its path ends at them.
    pub equivalence: Equivalence,
    /// Whether it asks which of two values is the larger.
    pub needs_order: bool,
    /// The field that it reads each item's key from.
    pub key_field: Option<&'r str>,
    /// More that it reads, from the map that holds each of its paths' values. By the key in the entry.
    pub shadows: Option<&'r BTreeMap<String, Path>>,
    /// The kinds that it looks up.
    pub targets: &'r [Target],
    /// Whether what it finds is only a warning, whatever the action.
    pub only_warns: bool,
}

impl<'r> Check<'r> {
    pub fn facts(self) -> CheckFacts {
        use Operation::{Create, Delete, Update};
        match self {
            Check::CreateOnly(_) => CheckFacts {
                key: "createOnly",
                operations: &[Update],
                judges_scale: true,
                can_be_reverted: true,
                yields_to_mutable: true,
                has_one_entry_per_path: true,
            },
            Check::DenyDelete => CheckFacts {
                key: "denyDelete",
                operations: &[Delete],
                judges_scale: false,
                can_be_reverted: false,
                yields_to_mutable: false,
                has_one_entry_per_path: false,
            },
            Check::References(_) => CheckFacts {
                key: "references",
                operations: &[Create, Update],
                judges_scale: false,
                can_be_reverted: false,
                yields_to_mutable: false,
                has_one_entry_per_path: false,
            },
            Check::EscapeHatches(_) => CheckFacts {
                key: "escapeHatches",
                operations: &[Create, Update],
                judges_scale: false,
                can_be_reverted: false,
                yields_to_mutable: false,
                has_one_entry_per_path: false,
            },
            Check::Forbidden(_) => CheckFacts {
                key: "forbidden",
                operations: &[Create, Update],
                judges_scale: false,
                can_be_reverted: false,
                yields_to_mutable: false,
                has_one_entry_per_path: false,
            },
            Check::Ownership(_) => CheckFacts {
                key: "ownership",
                operations: &[Update],
                judges_scale: false,
                can_be_reverted: true,
                yields_to_mutable: true,
                has_one_entry_per_path: false,
            },
        }
    }

    pub fn entries(self) -> impl Iterator<Item = EntryFacts<'r>> {
        (0..).map_while(move |index| match self {
            Check::CreateOnly(entries) => entries.get(index).map(CreateOnly::facts),
            Check::DenyDelete => (index == 0).then(|| EntryFacts::of(&[])),
            Check::References(entries) => entries.get(index).map(Reference::facts),
            Check::EscapeHatches(entries) => entries.get(index).map(EscapeHatch::facts),
            Check::Forbidden(entries) => entries.get(index).map(Forbidden::facts),
            Check::Ownership(entries) => entries.get(index).map(Ownership::facts),
        })
    }

    pub fn judges(self, operation: Operation) -> bool {
        self.facts().operations.contains(&operation)
    }

    pub fn is(self, other: Check<'_>) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }

    /// Where one of its entries stands within the rule.
    pub fn location(self, entry: usize) -> Location {
        Location::default().key(self.facts().key).index(entry)
    }
}

impl<'r> EntryFacts<'r> {
    /// The facts of an entry that has nothing but paths.
    fn of(paths: &'r [Path]) -> Self {
        EntryFacts {
            paths,
            equivalence: Equivalence::default(),
            needs_order: false,
            key_field: None,
            shadows: None,
            targets: &[],
            only_warns: false,
        }
    }
}

impl CreateOnly {
    pub fn facts(&self) -> EntryFacts<'_> {
        let CreateOnly {
            path,
            allow,
            compare,
            // A literal, so it reads nothing.
            default: _,
            zero_is_unset,
        } = self;
        let is_about_order = |word: &Allow| match word {
            Allow::Increase | Allow::Decrease => true,
            Allow::Set | Allow::Unset | Allow::Change | Allow::Add | Allow::Remove => false,
        };
        EntryFacts {
            equivalence: Equivalence {
                compare: *compare,
                zero_is_unset: *zero_is_unset,
            },
            needs_order: allow.iter().any(is_about_order),
            ..EntryFacts::of(path)
        }
    }
}

impl Reference {
    pub fn facts(&self) -> EntryFacts<'_> {
        let Reference {
            path,
            targets,
            // A grant holds in every namespace.
            namespace: _,
            cross_namespace: _,
            required,
        } = self;
        EntryFacts {
            targets,
            only_warns: !required,
            ..EntryFacts::of(path)
        }
    }
}

impl EscapeHatch {
    fn facts(&self) -> EntryFacts<'_> {
        let EscapeHatch {
            path,
            key_field,
            shadows,
            // These are about the keys under the path.
            reserved: _,
            ignore_case: _,
        } = self;
        EntryFacts {
            key_field: key_field.as_deref(),
            shadows: Some(shadows),
            ..EntryFacts::of(path)
        }
    }
}

impl Forbidden {
    fn facts(&self) -> EntryFacts<'_> {
        let Forbidden { path } = self;
        EntryFacts::of(path)
    }
}

impl Ownership {
    fn facts(&self) -> EntryFacts<'_> {
        let Ownership {
            path,
            // These are about `managedFields`, which every write carries.
            owned_by: _,
            taken_by: _,
        } = self;
        EntryFacts::of(path)
    }
}

/// A path, and where in its rule it stands.
#[derive(Clone, Copy)]
pub struct RulePath<'r> {
    pub path: &'r Path,
    /// `None` for a `mutable` path.
    pub check: Option<Check<'r>>,
    pub entry: usize,
    pub equivalence: Equivalence,
}

impl RulePath<'_> {
    pub fn location(&self) -> Location {
        match self.check {
            Some(check) => check.location(self.entry),
            None => Location::default().key("mutable").index(self.entry),
        }
    }
}

impl Rule {
    /// The checks that the rule has, in the order in which they run.
    pub(crate) fn checks(&self) -> impl Iterator<Item = Check<'_>> {
        let Rule {
            create_only,
            deny_delete,
            references,
            escape_hatches,
            forbidden,
            ownership,
            // These select requests.
            api_groups: _,
            kinds: _,
            api_versions: _,
            namespaces: _,
            names: _,
            when: _,
            scale: _,
            // These narrow the checks, or say what a violation leads to.
            mutable: _,
            action: _,
            exceptions: _,
            name: _,
            message: _,
            redact: _,
            size: _,
        } = self;
        let checks = [
            (Check::CreateOnly(create_only), !create_only.is_empty()),
            (Check::DenyDelete, *deny_delete),
            (Check::References(references), !references.is_empty()),
            (
                Check::EscapeHatches(escape_hatches),
                !escape_hatches.is_empty(),
            ),
            (Check::Forbidden(forbidden), !forbidden.is_empty()),
            (Check::Ownership(ownership), !ownership.is_empty()),
        ];
        let given = checks.into_iter().filter(|(_, is_given)| *is_given);
        given.map(|(check, _)| check)
    }

    /// Visits every path of every check, and then the mutable ones.
    pub(crate) fn for_each_path<'r>(&'r self, mut visit: impl FnMut(RulePath<'r>)) {
        for check in self.checks() {
            for (entry, facts) in check.entries().enumerate() {
                for path in facts.paths {
                    visit(RulePath {
                        path,
                        check: Some(check),
                        entry,
                        equivalence: facts.equivalence,
                    });
                }
            }
        }
        for (entry, path) in self.mutable.iter().enumerate() {
            visit(RulePath {
                path,
                check: None,
                entry,
                equivalence: Equivalence::default(),
            });
        }
    }

    pub(crate) fn paths(&self) -> Vec<RulePath<'_>> {
        let mut paths = Vec::new();
        self.for_each_path(|path| paths.push(path));
        paths
    }

    pub(crate) fn can_be_reverted(&self) -> bool {
        self.checks().any(|check| check.facts().can_be_reverted)
    }
}
