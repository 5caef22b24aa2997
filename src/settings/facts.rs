//! What each check says about itself: when it runs, what it reads, and what can be done about it.
//!
//! The evaluator acts on these facts, and the command's questions are answered from them, so the two
//! cannot disagree. No pattern here leaves a field or a variant out: a new key of a rule, a new check or a
//! new option does not compile until its facts are stated.

use std::collections::BTreeMap;

use super::{
    Allow, Condition, CreateOnly, EscapeHatch, Forbidden, Location, Operand, Ownership, Reference,
    Rule, Target,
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
    /// It is there only at the places where these hold.
    pub when: &'r [Condition],
    /// What it reads in place of an unset value.
    pub default_from: Option<&'r Operand>,
    /// Whether it can find something where neither object has a value.
    pub judges_unset: bool,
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
        (0..).map_while(move |index| self.entry(index))
    }

    // Every loop over entries would otherwise hold a copy of this.
    #[inline(never)]
    fn entry(self, index: usize) -> Option<EntryFacts<'r>> {
        match self {
            Check::CreateOnly(entries) => entries.get(index).map(CreateOnly::facts),
            Check::DenyDelete => (index == 0).then(|| EntryFacts::of(&[], &[])),
            Check::References(entries) => entries.get(index).map(Reference::facts),
            Check::EscapeHatches(entries) => entries.get(index).map(EscapeHatch::facts),
            Check::Forbidden(entries) => entries.get(index).map(Forbidden::facts),
            Check::Ownership(entries) => entries.get(index).map(Ownership::facts),
        }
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
    /// The facts of an entry that has no options.
    fn of(paths: &'r [Path], when: &'r [Condition]) -> Self {
        EntryFacts {
            paths,
            equivalence: Equivalence::default(),
            needs_order: false,
            key_field: None,
            shadows: None,
            targets: &[],
            only_warns: false,
            when,
            default_from: None,
            judges_unset: false,
        }
    }
}

impl CreateOnly {
    pub fn facts(&self) -> EntryFacts<'_> {
        let CreateOnly {
            path,
            allow,
            default_from,
            when,
            // These make up its equivalence.
            compare: _,
            precision: _,
            zero_is_unset: _,
            // These are about the value at the path, and read nothing else.
            default: _,
            empty_is_value: _,
            transitions: _,
            max_step: _,
        } = self;
        let is_about_order = |word: &Allow| match word {
            Allow::Increase | Allow::Decrease => true,
            Allow::Set | Allow::Unset | Allow::Change | Allow::Add | Allow::Remove => false,
        };
        EntryFacts {
            equivalence: self.equivalence(),
            default_from: default_from.as_deref(),
            judges_unset: self.judges_unset(),
            needs_order: allow.iter().any(is_about_order),
            ..EntryFacts::of(path, when)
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
            when,
        } = self;
        EntryFacts {
            targets,
            only_warns: !required,
            ..EntryFacts::of(path, when)
        }
    }
}

impl EscapeHatch {
    fn facts(&self) -> EntryFacts<'_> {
        let EscapeHatch {
            path,
            key_field,
            shadows,
            when,
            // These are about the keys under the path.
            reserved: _,
            ignore_case: _,
        } = self;
        EntryFacts {
            key_field: key_field.as_deref(),
            shadows: Some(shadows),
            ..EntryFacts::of(path, when)
        }
    }
}

impl Forbidden {
    fn facts(&self) -> EntryFacts<'_> {
        let Forbidden { path, when } = self;
        EntryFacts::of(path, when)
    }
}

impl Ownership {
    fn facts(&self) -> EntryFacts<'_> {
        let Ownership {
            path,
            when,
            // These are about `managedFields`, which every write carries.
            owned_by: _,
            taken_by: _,
        } = self;
        EntryFacts::of(path, when)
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
    pub when: &'r [Condition],
    pub judges_unset: bool,
}

impl RulePath<'_> {
    pub fn location(&self) -> Location {
        location_of(self.check, self.entry)
    }
}

/// `check` is `None` for `mutable`.
fn location_of(check: Option<Check<'_>>, entry: usize) -> Location {
    match check {
        Some(check) => check.location(entry),
        None => Location::default().key("mutable").index(entry),
    }
}

/// The conditions of a rule or of one of its entries.
pub struct When<'r> {
    pub conditions: &'r [Condition],
    /// The entry's. `None` for the rule's own conditions.
    pub paths: Option<&'r [Path]>,
    /// `None` also for a `mutable` entry.
    pub check: Option<Check<'r>>,
    entry: usize,
}

impl When<'_> {
    /// The place in the rule that has the key `when`.
    pub fn owner(&self) -> Location {
        match self.paths {
            Some(_) => location_of(self.check, self.entry),
            None => Location::default(),
        }
    }

    /// The place in the rule of one of its conditions.
    pub fn location(&self, condition: usize) -> Location {
        self.owner().key("when").index(condition)
    }
}

impl Rule {
    /// The checks that the rule has, in the order in which they run.
    pub fn checks(&self) -> impl Iterator<Item = Check<'_>> {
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
            redact_paths: _,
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
    pub fn for_each_path<'r>(&'r self, mut visit: impl FnMut(RulePath<'r>)) {
        for check in self.checks() {
            for (entry, facts) in check.entries().enumerate() {
                for path in facts.paths {
                    visit(RulePath {
                        path,
                        check: Some(check),
                        entry,
                        equivalence: facts.equivalence,
                        when: facts.when,
                        judges_unset: facts.judges_unset,
                    });
                }
            }
        }
        for (entry, mutable) in self.mutable.iter().enumerate() {
            for path in &mutable.path {
                visit(RulePath {
                    path,
                    check: None,
                    entry,
                    equivalence: Equivalence::default(),
                    when: &mutable.when,
                    judges_unset: false,
                });
            }
        }
    }

    /// The rule's own `when`, and then each entry's, less those that are empty.
    pub fn whens<'r>(&'r self) -> Vec<When<'r>> {
        let mut whens = Vec::new();
        let mut add = |conditions: &'r [Condition], paths, check, entry| {
            if !conditions.is_empty() {
                whens.push(When {
                    conditions,
                    paths,
                    check,
                    entry,
                });
            }
        };
        add(&self.when, None, None, 0);
        for check in self.checks() {
            for (entry, facts) in check.entries().enumerate() {
                add(facts.when, Some(facts.paths), Some(check), entry);
            }
        }
        for (entry, mutable) in self.mutable.iter().enumerate() {
            add(&mutable.when, Some(&mutable.path), None, entry);
        }
        whens
    }

    /// All that its conditions read of the request's own object, from the top.
    pub fn paths_of_conditions(&self) -> Vec<Path> {
        let mut paths = Vec::new();
        for when in self.whens() {
            for (_, operand) in when.conditions.iter().flat_map(Condition::own_readings) {
                paths.extend(operand.paths_from_top(when.paths.unwrap_or_default()));
            }
        }
        paths
    }

    /// Its conditions on other objects.
    pub fn conditions_on_others(&self) -> impl Iterator<Item = &Condition> {
        let all = self.whens().into_iter().flat_map(|it| it.conditions);
        all.filter(|it| it.object.is_some())
    }

    pub fn paths(&self) -> Vec<RulePath<'_>> {
        let mut paths = Vec::new();
        self.for_each_path(|path| paths.push(path));
        paths
    }

    pub fn can_be_reverted(&self) -> bool {
        self.checks().any(|check| check.facts().can_be_reverted)
    }
}
