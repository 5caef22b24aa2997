//! What a check needs in order to run: the request, the rule's paths, and its conditions.

use super::condition::{ConditionEvaluator, LookupMode};
use crate::budget::{self, Work};
use crate::json::JsonRef;
use crate::lookup::Lookup;
use crate::request::Request;
use crate::settings::{Check, EntryInfo, Rule};
use crate::walk::{
    OldNew, PathOptions, PathPurpose, WalkMode, WalkNode, WalkPaths, WalkPathsBuilder,
};

/// Whether a violation gets the rule's action. A check is run separately for the two groups.
#[derive(Clone, Copy, PartialEq)]
pub enum Enforcement {
    /// It gets the action for the request.
    RuleAction,
    /// It is only a warning.
    WarnOnly,
}

impl Enforcement {
    /// Whether some of an entry's violations have this enforcement.
    pub fn is_used_by(self, entry: &EntryInfo<'_>) -> bool {
        match self {
            Enforcement::RuleAction => !entry.only_warns,
            Enforcement::WarnOnly => entry.may_only_warn,
        }
    }
}

/// Everything that one check of one rule needs to run on one request.
pub struct CheckContext<'a, 'l> {
    pub(super) request: Request<'a>,
    pub(crate) rule: &'a Rule,
    pub(super) check: Check<'a>,
    paths: WalkPaths<'a>,
    pub(super) lookups: &'l dyn Lookup,
    /// The evaluator for the conditions of the rule and its entries.
    pub conditions: ConditionEvaluator<'a, 'l>,
}

impl<'a, 'l> CheckContext<'a, 'l> {
    /// Collects the rule's paths as `check` sees them.
    pub fn new(
        request: &Request<'a>,
        rule: &'a Rule,
        check: Check<'a>,
        lookups: &'l dyn Lookup,
        lookup_mode: LookupMode,
    ) -> Self {
        let mut conditions = ConditionEvaluator::new(request, lookups, lookup_mode);
        let mut paths = WalkPathsBuilder::default();
        rule.for_each_path(|rule_path| {
            budget::spend(Work::Values(2 + rule_path.path.steps().len()));
            let purpose = match rule_path.check {
                Some(own) if own.is(check) => PathPurpose::Entry(rule_path.entry),
                None if check.info().respects_mutable => PathPurpose::Mutable,
                _ if rule_path.path.pairs_by_content() => PathPurpose::PairingOnly,
                _ => return,
            };
            let mut options = PathOptions::plain(purpose, rule_path.equivalence);
            if purpose != PathPurpose::PairingOnly {
                options.condition_id = conditions.register(rule_path.when);
                options.runs_when_unset = rule_path.runs_when_unset;
            }
            paths.add(rule_path.path, options);
        });
        CheckContext {
            request: *request,
            rule,
            check,
            paths: paths.build(),
            lookups,
            conditions,
        }
    }

    /// The root of a walk over both objects.
    pub(super) fn root(&self) -> WalkNode<'a, '_> {
        self.root_of(self.request.objects, WalkMode::FindViolations)
    }

    /// The root of a walk over the incoming object alone.
    pub(super) fn incoming(&self) -> WalkNode<'a, '_> {
        let objects = OldNew::of(None, self.request.objects.new);
        self.root_of(objects, WalkMode::FindViolations)
    }

    /// The root of a walk over the stored object, as if it were the incoming one.
    pub(super) fn stored(&self) -> WalkNode<'a, '_> {
        let objects = OldNew::of(None, self.request.objects.old);
        self.root_of(objects, WalkMode::FindExisting)
    }

    /// The root of a walk over `objects`, along the check's paths.
    fn root_of(&self, objects: OldNew<JsonRef<'a>>, mode: WalkMode) -> WalkNode<'a, '_> {
        let root = WalkNode::root(objects, self.request.scope(), &self.paths);
        if self.conditions.has_conditions() {
            root.with_conditions(&self.conditions, mode)
        } else {
            root
        }
    }
}
