//! What a lint's check is given. Analysis that several lints need is done here, once.

use field_guard_apiserver::Schema;
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_policy::path::Path;
use field_guard_policy::settings::{Condition, EntryInfo, Location, Rule, Settings, WhenClause};

use super::crd_rules::CrdRuleCache;
use super::names::{self, NameResolution};
use super::policy_set::PolicySet;
use super::types::TypeMismatch;
use crate::policy::{Installation, Policy};
use crate::webhook_rules::{RequiredRequest, required_requests};

/// One rule, and what is known about it.
pub struct RuleContext<'a> {
    /// The rule to check.
    pub rule: &'a Rule,
    /// The settings that hold the rule.
    pub settings: &'a Settings,
    /// The policy document that holds the settings. `None` for bare settings.
    pub installation: Option<&'a Installation>,
    /// The policies that are in force together with the rule's own.
    pub policy_set: &'a PolicySet<'a>,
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
}

impl<'a> RuleContext<'a> {
    /// Analyses one rule of the set's own policy.
    pub fn new(
        policy_set: &'a PolicySet<'a>,
        rule: &'a Rule,
        catalog: &'a Catalog,
        crd_rules: &'a CrdRuleCache,
    ) -> Self {
        let kinds = catalog.selected_by(rule);
        RuleContext {
            rule,
            settings: &policy_set.own.settings,
            installation: policy_set.own.installation.as_ref(),
            policy_set,
            catalog,
            schemas: kinds.iter().map(|kind| kind.schema()).collect(),
            names: names::resolve(rule, &kinds, catalog),
            kinds,
            required_requests: required_requests(rule, catalog),
            crd_rules,
        }
    }

    /// The versions of each kind that the rule's groups and kinds match, whatever its `apiVersions`.
    pub fn all_versions_by_kind(&self) -> Vec<Vec<&'a Kind>> {
        let rule = self.rule;
        self.catalog.versions_by_kind(|kind| {
            rule.api_groups.matches(&kind.group) && rule.kinds.matches(&kind.name)
        })
    }
}

/// One condition, in the `when` of a rule or of an entry.
pub struct ConditionContext<'a> {
    /// The condition to check.
    pub condition: &'a Condition,
    /// Its location in the rule.
    pub location: Location,
    /// The `when` that holds it.
    pub when: &'a WhenClause<'a>,
    /// Whether it is the last condition of that `when`.
    pub is_last: bool,
    /// The schemas at which the path that it tests starts. Empty if they are not known.
    pub start_schemas: Vec<Schema<'a>>,
    /// Set if a field that it reads never has the type that it needs.
    pub type_mismatch: Option<TypeMismatch>,
}

impl ConditionContext<'_> {
    /// The paths of the condition's entry. Empty for a condition of the rule itself.
    pub fn entry_paths(&self) -> &[Path] {
        self.when.paths.unwrap_or_default()
    }
}

/// One entry of a check, at least one of whose paths is in the schemas of the rule's kinds.
pub struct EntryContext<'a> {
    /// The entry to check.
    pub entry: EntryInfo<'a>,
    /// Its location in the rule.
    pub location: Location,
    /// The schemas of the values that its paths select.
    pub schemas: Vec<Schema<'a>>,
    /// The schemas of the maps that hold those values.
    pub parent_schemas: Vec<Schema<'a>>,
}

/// One path of an entry that allows `increase` or `decrease`, and cannot order strings.
pub struct OrderedPath<'a> {
    /// The path to check.
    pub path: &'a Path,
    /// The location of its entry in the rule.
    pub location: Location,
    /// The schemas of the values that it selects.
    pub schemas: Vec<Schema<'a>>,
}

/// One policy document, for the lints that concern no rule in particular.
pub struct PolicyContext<'a> {
    /// The policy to check.
    pub policy: &'a Policy,
    /// How its document installs the settings.
    pub installation: &'a Installation,
    /// The policies that are in force together with it.
    pub policy_set: &'a PolicySet<'a>,
    /// The known kinds.
    pub catalog: &'a Catalog,
}

impl PolicyContext<'_> {
    /// The policy's first rule by which no policy denies or warns.
    pub fn first_unvalidated_rule(&self) -> Option<&Rule> {
        self.policy_set
            .index
            .first_unvalidated_rule(&self.policy.settings)
    }
}
