//! The list of checks, and what each declares about itself: when it runs, what it reads, and
//! whether it can be reverted.
//!
//! The evaluator and the command's analysis both work from these declarations, so they cannot
//! disagree. No pattern here leaves out a field or a variant, so a new rule key, check or option
//! does not compile until it is declared.

use std::collections::BTreeMap;

use super::{
    Action, Allow, Condition, CreateOnly, EscapeHatch, Forbidden, Location, Operand, Ownership,
    Reference, Rule, Target,
};
use crate::path::Path;
use crate::value::Equivalence;

/// What a request does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    /// CREATE.
    Create,
    /// UPDATE.
    Update,
    /// DELETE.
    Delete,
}

impl Operation {
    /// Returns its name in admission requests and webhook rules.
    pub fn name(self) -> &'static str {
        match self {
            Operation::Create => "CREATE",
            Operation::Update => "UPDATE",
            Operation::Delete => "DELETE",
        }
    }
}

/// One of a rule's checks, with its entries.
#[derive(Clone, Copy)]
pub enum Check<'r> {
    /// `createOnly`.
    CreateOnly(&'r [CreateOnly]),
    /// `denyDelete`.
    DenyDelete,
    /// `references`.
    References(&'r [Reference]),
    /// `escapeHatches`.
    EscapeHatches(&'r [EscapeHatch]),
    /// `forbidden`.
    Forbidden(&'r [Forbidden]),
    /// `ownership`.
    Ownership(&'r [Ownership]),
}

/// What a check declares about itself.
pub struct CheckInfo {
    /// Its key in a rule.
    pub key: &'static str,
    /// The operations that it runs for.
    pub operations: &'static [Operation],
    /// Whether it runs for a `scale` request, which holds only a replica count.
    pub checks_scale: bool,
    /// Whether restoring stored values can fix its violations.
    pub can_be_reverted: bool,
    /// Whether the rule's `mutable` paths are excluded from it.
    pub respects_mutable: bool,
    /// Whether only one entry applies to each field, so that listing a path twice is an error.
    pub has_one_entry_per_path: bool,
}

/// What one entry of a check declares about itself.
pub struct EntryInfo<'r> {
    /// The paths at and under which it checks.
    pub paths: &'r [Path],
    /// How it compares values, which also decides how the items of a set are paired.
    pub equivalence: Equivalence,
    /// Whether it needs values to be ordered, for `increase` or `decrease`.
    pub needs_order: bool,
    /// The field that holds each item's key, for an escape hatch.
    pub key_field: Option<&'r str>,
    /// An escape hatch's `shadows`: more fields that it reads, from the map that holds the hatch.
    pub shadows: Option<&'r BTreeMap<String, Path>>,
    /// The kinds that it looks up.
    pub targets: &'r [Target],
    /// Whether its violations are only warnings, whatever the action.
    pub only_warns: bool,
    /// Whether at least some of its violations are.
    pub may_only_warn: bool,
    /// The conditions under which it applies.
    pub when: &'r [Condition],
    /// The field that it reads in place of an unset value.
    pub default_from: Option<&'r Operand>,
    /// Whether it can find a violation where neither object has a value.
    pub runs_when_unset: bool,
}

impl<'r> Check<'r> {
    /// What this check declares about itself.
    pub fn info(self) -> CheckInfo {
        use Operation::{Create, Delete, Update};
        match self {
            Check::CreateOnly(_) => CheckInfo {
                checks_scale: true,
                can_be_reverted: true,
                respects_mutable: true,
                has_one_entry_per_path: true,
                ..CheckInfo::of("createOnly", &[Update])
            },
            Check::DenyDelete => CheckInfo::of("denyDelete", &[Delete]),
            Check::References(_) => CheckInfo::of("references", &[Create, Update]),
            Check::EscapeHatches(_) => CheckInfo::of("escapeHatches", &[Create, Update]),
            Check::Forbidden(_) => CheckInfo::of("forbidden", &[Create, Update]),
            Check::Ownership(_) => CheckInfo {
                can_be_reverted: true,
                respects_mutable: true,
                ..CheckInfo::of("ownership", &[Update])
            },
        }
    }

    /// What each of its entries declares. `denyDelete` has one entry, with no paths.
    pub fn entries(self) -> impl Iterator<Item = EntryInfo<'r>> {
        (0..).map_while(move |index| self.entry(index))
    }

    /// What the entry with this index declares, if there is one.
    // Otherwise every loop over entries would hold a copy of this function.
    #[inline(never)]
    fn entry(self, index: usize) -> Option<EntryInfo<'r>> {
        match self {
            Check::CreateOnly(entries) => entries.get(index).map(CreateOnly::info),
            Check::DenyDelete => (index == 0).then(|| EntryInfo::of(&[], &[])),
            Check::References(entries) => entries.get(index).map(Reference::info),
            Check::EscapeHatches(entries) => entries.get(index).map(EscapeHatch::info),
            Check::Forbidden(entries) => entries.get(index).map(Forbidden::info),
            Check::Ownership(entries) => entries.get(index).map(Ownership::info),
        }
    }

    /// Whether the check runs for an operation.
    pub fn runs_for(self, operation: Operation) -> bool {
        self.info().operations.contains(&operation)
    }

    /// Whether both are the same kind of check.
    pub fn is(self, other: Check<'_>) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }

    /// The location of one of its entries, relative to the rule.
    pub fn location(self, entry: usize) -> Location {
        Location::default().key(self.info().key).index(entry)
    }
}

impl CheckInfo {
    /// The declaration of a check that has none of the optional abilities.
    fn of(key: &'static str, operations: &'static [Operation]) -> Self {
        CheckInfo {
            key,
            operations,
            checks_scale: false,
            can_be_reverted: false,
            respects_mutable: false,
            has_one_entry_per_path: false,
        }
    }
}

impl<'r> EntryInfo<'r> {
    /// The declaration of an entry that has no options.
    fn of(paths: &'r [Path], when: &'r [Condition]) -> Self {
        EntryInfo {
            paths,
            equivalence: Equivalence::default(),
            needs_order: false,
            key_field: None,
            shadows: None,
            targets: &[],
            only_warns: false,
            may_only_warn: false,
            when,
            default_from: None,
            runs_when_unset: false,
        }
    }
}

impl CreateOnly {
    /// What the entry declares about itself.
    pub fn info(&self) -> EntryInfo<'_> {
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
            max_step_down: _,
        } = self;
        let is_about_order = |allow: &Allow| match allow {
            Allow::Increase | Allow::Decrease => true,
            Allow::Set | Allow::Unset | Allow::Change | Allow::Add | Allow::Remove => false,
        };
        EntryInfo {
            equivalence: self.equivalence(),
            default_from: default_from.as_deref(),
            runs_when_unset: self.runs_when_unset(),
            needs_order: allow.iter().any(is_about_order),
            ..EntryInfo::of(path, when)
        }
    }
}

impl Reference {
    /// What the entry declares about itself.
    pub fn info(&self) -> EntryInfo<'_> {
        let Reference {
            path,
            targets,
            // The policy's access to a kind covers every namespace.
            namespace: _,
            cross_namespace: _,
            required,
            other_kinds,
            when,
        } = self;
        EntryInfo {
            targets,
            only_warns: !required,
            may_only_warn: !required || other_kinds.is_some(),
            ..EntryInfo::of(path, when)
        }
    }
}

impl EscapeHatch {
    /// What the entry declares about itself.
    fn info(&self) -> EntryInfo<'_> {
        let EscapeHatch {
            path,
            key_field,
            shadows,
            when,
            // These are about the keys under the path.
            reserved: _,
            ignore_case: _,
        } = self;
        EntryInfo {
            key_field: key_field.as_deref(),
            shadows: Some(shadows),
            ..EntryInfo::of(path, when)
        }
    }
}

impl Forbidden {
    /// What the entry declares about itself.
    fn info(&self) -> EntryInfo<'_> {
        let Forbidden { path, when } = self;
        EntryInfo::of(path, when)
    }
}

impl Ownership {
    /// What the entry declares about itself.
    fn info(&self) -> EntryInfo<'_> {
        let Ownership {
            path,
            when,
            // These are about `managedFields`, which every write carries.
            owned_by: _,
            taken_by: _,
        } = self;
        EntryInfo::of(path, when)
    }
}

/// A path of a rule, with the entry that it belongs to.
#[derive(Clone, Copy)]
pub struct RulePath<'r> {
    /// The path.
    pub path: &'r Path,
    /// The entry's check. `None` for a `mutable` path.
    pub check: Option<Check<'r>>,
    /// The entry's index in its check, or in `mutable`.
    pub entry: usize,
    /// See [`EntryInfo::equivalence`].
    pub equivalence: Equivalence,
    /// See [`EntryInfo::when`].
    pub when: &'r [Condition],
    /// See [`EntryInfo::runs_when_unset`].
    pub runs_when_unset: bool,
}

impl RulePath<'_> {
    /// The location of its entry, relative to the rule.
    pub fn location(&self) -> Location {
        location_of(self.check, self.entry)
    }
}

/// The location of an entry. `check` is `None` for `mutable`.
fn location_of(check: Option<Check<'_>>, entry: usize) -> Location {
    match check {
        Some(check) => check.location(entry),
        None => Location::default().key("mutable").index(entry),
    }
}

/// The `when` of a rule or of one of its entries.
pub struct WhenClause<'r> {
    /// The conditions.
    pub conditions: &'r [Condition],
    /// The entry's paths. `None` for the rule's own `when`.
    pub paths: Option<&'r [Path]>,
    /// The entry's check. `None` for the rule's own `when`, and for a `mutable` entry.
    pub check: Option<Check<'r>>,
    entry: usize,
}

impl WhenClause<'_> {
    /// The location of the rule or entry that has the `when`, relative to the rule.
    pub fn owner(&self) -> Location {
        match self.paths {
            Some(_) => location_of(self.check, self.entry),
            None => Location::default(),
        }
    }

    /// The location of one of its conditions, relative to the rule.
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
            during: _,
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

    /// Visits every path of every check, and then the `mutable` paths.
    pub(crate) fn for_each_path<'r>(&'r self, mut visit: impl FnMut(RulePath<'r>)) {
        for check in self.checks() {
            for (entry, info) in check.entries().enumerate() {
                for path in info.paths {
                    visit(RulePath {
                        path,
                        check: Some(check),
                        entry,
                        equivalence: info.equivalence,
                        when: info.when,
                        runs_when_unset: info.runs_when_unset,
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
                    runs_when_unset: false,
                });
            }
        }
    }

    /// The rule's own `when` and then each entry's, skipping those that are empty.
    pub fn when_clauses<'r>(&'r self) -> Vec<WhenClause<'r>> {
        let mut clauses = Vec::new();
        let mut add = |conditions: &'r [Condition], paths, check, entry| {
            if !conditions.is_empty() {
                clauses.push(WhenClause {
                    conditions,
                    paths,
                    check,
                    entry,
                });
            }
        };
        add(&self.when, None, None, 0);
        for check in self.checks() {
            for (entry, info) in check.entries().enumerate() {
                add(info.when, Some(info.paths), Some(check), entry);
            }
        }
        for (entry, mutable) in self.mutable.iter().enumerate() {
            add(&mutable.when, Some(&mutable.path), None, entry);
        }
        clauses
    }

    /// The paths that the rule's conditions read in the request's own object, from its top.
    pub fn condition_paths(&self) -> Vec<Path> {
        let mut paths = Vec::new();
        for when in self.when_clauses() {
            let conditions = when.conditions.iter();
            for (_, operand) in conditions.flat_map(Condition::own_object_operands) {
                paths.extend(operand.paths_from_root(when.paths.unwrap_or_default()));
            }
        }
        paths
    }

    /// The rule's conditions that read other objects.
    pub(crate) fn conditions_on_other_objects(&self) -> impl Iterator<Item = &Condition> {
        let clauses = self.when_clauses().into_iter();
        let conditions = clauses.flat_map(|when| when.conditions);
        conditions.filter(|condition| condition.needs_lookup())
    }

    /// Every path of every check, and then the `mutable` paths.
    pub fn paths(&self) -> Vec<RulePath<'_>> {
        let mut paths = Vec::new();
        self.for_each_path(|path| paths.push(path));
        paths
    }

    /// Whether any of the rule's checks can be reverted.
    pub fn can_be_reverted(&self) -> bool {
        self.checks().any(|check| check.info().can_be_reverted)
    }

    /// The action for one check's violations, given the action for the request.
    pub fn action_for(&self, check: Check<'_>, action: Action) -> Action {
        if check.info().can_be_reverted {
            action
        } else {
            self.action_if_not_revertible(action)
        }
    }
}
