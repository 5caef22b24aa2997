//! What a lint's check is given. Analysis that several lints need is done here, once.

use std::cell::RefCell;

use field_guard_apiserver::Schema;
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_policy::names::split_api_version;
use field_guard_policy::path::Path;
use field_guard_policy::settings::{
    Condition, Location, Operand, OtherObject, Rule, Settings, Target, WhenClause,
};

use super::crd_rules::CrdRuleCache;
use super::diagnostic::{Diagnostic, Lint, Report};
use super::names;
use super::names::NameResolution;
use super::policy_set::PolicySet;
use super::request_schema::request_schema;
use crate::policy::{Installation, Policy};
use crate::rule_facts::may_revert;
use crate::webhook_rules::{RequiredRequest, required_requests};

/// One policy, for the lints that concern no rule in particular.
pub struct PolicyContext<'a> {
    /// The policy to check.
    pub policy: &'a Policy,
    /// The policies that are in force together with it.
    pub policy_set: PolicySet<'a>,
    /// The known kinds.
    pub catalog: &'a Catalog,
    /// What the lints have reported so far.
    pub diagnostics: &'a RefCell<Vec<Diagnostic>>,
}

impl PolicyContext<'_> {
    /// Starts a report about the policy as a whole.
    pub fn report(&self, lint: Lint) -> Report<'_> {
        Report {
            lint,
            policy: self.policy,
            policy_position: self.policy_set.position,
            rule_index: None,
            diagnostics: self.diagnostics,
        }
    }
}

/// One rule, and what is known about it.
pub struct RuleContext<'a> {
    /// The rule to check.
    pub rule: &'a Rule,
    /// The rule's own `when` and each entry's, without those that are empty.
    pub when_clauses: Vec<WhenClause<'a>>,
    /// The settings that hold the rule.
    pub settings: &'a Settings,
    /// The policy document that holds the settings. `None` for plain settings.
    pub installation: Option<&'a Installation>,
    /// The policies that are in force together with the rule's own.
    pub policy_set: PolicySet<'a>,
    /// The known kinds, [narrowed](Catalog::narrowed_to) to the rule.
    pub catalog: &'a Catalog,
    /// Each version of each known kind that the rule selects.
    pub kinds: Vec<&'a Kind>,
    /// The schemas of `kinds`.
    pub schemas: Vec<Schema<'a>>,
    /// Which of the rule's groups and kinds are not known.
    pub names: NameResolution,
    /// The requests that the rule's policy has to be sent.
    pub required_requests: Vec<RequiredRequest>,
    /// What the CRDs' own validation rules refuse.
    pub crd_rules: &'a CrdRuleCache,
    parent: &'a PolicyContext<'a>,
    /// The rule's position in the settings.
    index: usize,
}

impl<'a> RuleContext<'a> {
    /// Analyses the rule at this index in a policy's settings.
    pub fn new(
        parent: &'a PolicyContext<'a>,
        index: usize,
        catalog: &'a Catalog,
        crd_rules: &'a CrdRuleCache,
    ) -> Self {
        let rule = &parent.policy.settings.rules[index];
        let kinds = catalog.selected_by(rule);
        RuleContext {
            rule,
            when_clauses: rule.when_clauses(),
            settings: &parent.policy.settings,
            installation: parent.policy.installation.as_ref(),
            policy_set: parent.policy_set,
            catalog,
            schemas: schemas_of(&kinds),
            names: names::resolve(rule, &kinds, catalog),
            kinds,
            required_requests: required_requests(rule, catalog),
            crd_rules,
            parent,
            index,
        }
    }

    /// Starts a report about the rule.
    pub fn report(&self, lint: Lint) -> Report<'_> {
        Report {
            rule_index: Some(self.index),
            ..self.parent.report(lint)
        }
    }

    /// The conditions of the rule, and then those of its entries.
    pub fn conditions(&self) -> impl Iterator<Item = ConditionContext<'_>> {
        self.when_clauses.iter().flat_map(ConditionContext::all_in)
    }

    /// Like [`Self::conditions`], but each is followed by those in its `where`.
    pub fn nested_conditions(&self) -> impl Iterator<Item = ConditionContext<'_>> {
        self.conditions()
            .flat_map(|site| std::iter::once(site).chain(site.where_conditions()))
    }

    /// The name and schema of what an operand reads, if that is not the request's own object: the
    /// admission request, or the kind `other`. `None` if that kind is unknown.
    pub fn schema_outside_object(
        &self,
        other: Option<&Target>,
        operand: &Operand,
    ) -> Option<(&'a str, Schema<'a>)> {
        if operand.starts_at_request() {
            return Some(("the request", request_schema()));
        }
        let (group, version) = split_api_version(&other?.api_version);
        let kind = self.catalog.version(group, version, &other?.kind)?;
        Some((&kind.name, kind.schema()))
    }

    /// Whether some request can make the rule revert a value.
    pub fn may_revert(&self) -> bool {
        may_revert(self.settings, self.rule)
    }

    /// The versions of each kind that the rule's groups and kinds match, whatever its `apiVersions`.
    pub fn all_versions_by_kind(&self) -> Vec<Vec<&'a Kind>> {
        let rule = self.rule;
        self.catalog.versions_by_kind(|kind| {
            rule.api_groups.matches(&kind.group) && rule.kinds.matches(&kind.name)
        })
    }

    /// The known versions of the kind that a request is for. Empty if it has no schema.
    pub fn versions_for(&self, request: &RequiredRequest) -> Vec<&'a Kind> {
        let known = self.catalog.all();
        known.filter(|kind| request.is_for(kind)).collect()
    }
}

/// One condition, in the `when` of a rule or of an entry.
#[derive(Clone, Copy)]
pub struct ConditionContext<'a> {
    /// The condition to check.
    pub condition: &'a Condition,
    /// The `when` that holds it.
    pub when: &'a WhenClause<'a>,
    index: usize,
    /// For a condition in a `where`: the condition that has that `where`, and its own index there.
    within: Option<(&'a Condition, usize)>,
}

impl<'a> ConditionContext<'a> {
    /// Each condition of a `when`.
    pub fn all_in<'r: 'a>(when: &'a WhenClause<'r>) -> impl Iterator<Item = Self> {
        let conditions = when.conditions.iter().enumerate();
        conditions.map(move |(index, condition)| ConditionContext {
            condition,
            when,
            index,
            within: None,
        })
    }

    /// Each condition in its `where`.
    fn where_conditions(self) -> impl Iterator<Item = Self> {
        let query = self.condition.subject.query().into_iter();
        let conditions = query.flat_map(|query| &query.conditions).enumerate();
        conditions.map(move |(index, condition)| ConditionContext {
            condition,
            within: Some((self.condition, index)),
            ..self
        })
    }

    /// The kind of the looked-up or listed object that its subject is read in.
    pub fn other_kind(self) -> Option<&'a Target> {
        match self.within {
            Some((outer, _)) => outer.subject.query().map(|query| &query.target),
            None => self.condition.object().map(|object| &object.target),
        }
    }

    /// Its location in the rule.
    pub fn location(self) -> Location {
        let location = self.when.location(self.index);
        match self.within {
            Some((outer, index)) => location.key(outer.operator()).key("where").index(index),
            None => location,
        }
    }

    /// The paths of its entry. Empty for a condition of the rule itself.
    pub fn entry_paths(self) -> &'a [Path] {
        self.when.paths.unwrap_or_default()
    }

    /// All its operands, each with its location in the rule.
    pub fn operands(self) -> impl Iterator<Item = (Location, &'a Operand)> {
        let operands = self.condition.operands().into_iter();
        operands.map(move |(location, operand)| (self.location().join(location), operand))
    }

    /// Those of its operands that read the request's own object.
    pub fn own_object_operands(self) -> impl Iterator<Item = (Location, &'a Operand)> {
        self.operands()
            .filter(|(_, operand)| operand.reads_own_object())
    }

    /// The objects that it looks up by name, each with the location of its operand.
    pub fn other_objects(self) -> impl Iterator<Item = (Location, &'a OtherObject)> {
        self.operands()
            .filter_map(|(location, operand)| Some((location, operand.object.as_deref()?)))
    }
}

/// The schema of each kind.
pub fn schemas_of<'k>(kinds: &[&'k Kind]) -> Vec<Schema<'k>> {
    kinds.iter().map(|kind| kind.schema()).collect()
}
