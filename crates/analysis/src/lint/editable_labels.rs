//! Finds labels and annotations that a rule depends on, and that no rule stops a user from editing.

use field_guard_policy::path::Path;
use field_guard_policy::settings::{Condition, Rule, RulePath};

use super::conditions::{are_equivalent, is_lookup_of, looks_up_own_object};
use super::edit::example_of;
use super::guarded_paths::keys_named_in;
use super::label_edits::LabelEdits;
use super::paths::{self, NAMESPACE_NAME_LABEL};
use super::policy_set::PolicySet;
use super::rule_index::InstalledRule;

/// A rule's dependency on the labels or annotations at a path.
pub struct LabelDependency<'a> {
    /// The rule.
    pub rule: &'a Rule,
    /// The path that is read. It may have a glob, or not lead to a label or an annotation at all.
    pub path: &'a Path,
    /// The rules that select all of the rule's objects, and so might guard the label.
    pub guards: &'a [InstalledRule<'a>],
    /// Whether the rule itself could guard the label. It cannot if its own `when` reads the incoming
    /// value, because the edit then turns the rule off before the rule can refuse it.
    pub can_guard_itself: bool,
    /// The conditions that hold for the object before it is edited.
    pub true_conditions: &'a [&'a Condition],
}

/// A label or an annotation that a user can edit.
pub struct EditableLabel {
    path: Path,
    verb: &'static str,
    reason: WhyEditable,
}

/// Why no rule stops the edit.
enum WhyEditable {
    /// No rule guards the label, but the rule that depends on it could.
    Unguarded,
    /// No rule guards the label, and the rule that depends on it cannot.
    NeedsAnotherRule,
    /// This rule names the label, but as `mutable` or with options that allow the edit.
    LenientEntry { rule: String },
    /// This rule guards the label, but has an exception that anyone can match.
    OpenException { rule: String, exception: String },
}

impl EditableLabel {
    /// What a user can do, such as "remove metadata.labels.tier".
    pub fn edit(&self) -> String {
        format!("{} {}", self.verb, self.path)
    }

    /// How to stop that. `whose` names the rule that depends on the label, such as "this rule's".
    pub fn fix(&self, whose: &str) -> String {
        let path = &self.path;
        match &self.reason {
            WhyEditable::Unguarded => format!("add {path} to {whose} createOnly"),
            WhyEditable::NeedsAnotherRule => format!("add {path} to another rule's createOnly"),
            WhyEditable::LenientEntry { rule } => format!(
                "in rule {rule}, have {path} in createOnly with no default or allow, no compare, precision, transitions or when, and not in mutable"
            ),
            WhyEditable::OpenException { rule, exception } => format!(
                "anyone can match the exception {exception} of rule {rule}, which guards it: narrow that to some users or groups"
            ),
        }
    }
}

impl LabelDependency<'_> {
    /// A label at the path for which no rule refuses all the harmful edits. `harmful_edits` gives
    /// those for one label and the rules that may guard it.
    pub fn find_editable(
        &self,
        policy_set: &PolicySet<'_>,
        harmful_edits: impl Fn(&Path, &[&Rule]) -> Option<LabelEdits>,
    ) -> Option<EditableLabel> {
        let is_for_namespaces = self
            .rule
            .kinds
            .iter()
            .all(|kind| kind.literal() == Some("Namespace"));
        if is_for_namespaces && *self.path == paths::label(NAMESPACE_NAME_LABEL) {
            return None;
        }
        let rules: Vec<&Rule> = self.guards.iter().map(|guard| guard.rule).collect();
        example_labels(self.path, &rules).iter().find_map(|label| {
            let edits = harmful_edits(label, &rules)?;
            Some(EditableLabel {
                path: self.path.clone(),
                verb: edits.verb()?,
                reason: self.why_editable(policy_set, label, &edits)?,
            })
        })
    }

    /// Why the edits of a label get through. `None` if some rule refuses them all.
    fn why_editable(
        &self,
        policy_set: &PolicySet<'_>,
        label: &Path,
        edits: &LabelEdits,
    ) -> Option<WhyEditable> {
        let known = |theirs: &Condition| {
            let implies_theirs = |own: &&Condition| {
                are_equivalent(own, theirs)
                    || (looks_up_own_object(own, self.rule) && is_lookup_of(own, theirs))
            };
            self.true_conditions
                .iter()
                .any(implies_theirs)
                .then_some(true)
        };
        let is_entry_for_label = |entry: &RulePath<'_>| {
            (entry.path == self.path || entry.path == label)
                && entry
                    .check
                    .is_none_or(|check| check.info().has_one_entry_per_path)
        };

        let mut reason = if self.can_guard_itself {
            WhyEditable::Unguarded
        } else {
            WhyEditable::NeedsAnotherRule
        };
        for guard in self.guards {
            let sees_edits = if guard.is_copy_of(self.rule) {
                self.can_guard_itself
            } else {
                edits.all_reach(guard.rule, label, &known)
            };
            if !sees_edits {
                continue;
            }
            let rule = guard.rule.name.clone();
            if edits.all_refused_by(guard.rule, label, &known) {
                // If this rule has no loophole, the label is safe.
                let exception = policy_set
                    .loopholes(*guard, self.rule)
                    .first()?
                    .name
                    .clone();
                reason = WhyEditable::OpenException { rule, exception };
            } else if guard.rule.paths().iter().any(is_entry_for_label) {
                reason = WhyEditable::LenientEntry { rule };
            }
        }
        Some(reason)
    }
}

/// Examples of the labels that a path selects: an arbitrary one, and each that one of the rules may
/// treat specially. There are none if the path does not lead to labels or annotations.
pub fn example_labels(path: &Path, rules: &[&Rule]) -> Vec<Path> {
    let Some((map, glob)) = paths::split_label(path) else {
        return Vec::new();
    };
    let mut keys = vec![example_of(&glob)];
    if glob.literal().is_none() {
        let named = rules.iter().flat_map(|rule| keys_named_in(rule, &map));
        keys.extend(named.filter(|key| glob.matches(key)));
    }
    keys.iter().map(|key| paths::child(&map, key)).collect()
}
