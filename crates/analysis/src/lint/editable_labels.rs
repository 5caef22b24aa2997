//! Finds labels and annotations that a rule depends on, and that no rule stops a user from editing.

use field_guard_policy::path::Path;
use field_guard_policy::settings::{Condition, Rule};

use super::conditions::tests_same_as;
use super::edit::example_of;
use super::guarded_paths::{entry_naming, keys_named_in};
use super::label_edits::LabelEdits;
use super::paths;
use super::paths::NAMESPACE_NAME_LABEL;
use super::policy_set::PolicySet;
use super::rule_index::InstalledRule;
use super::selection::is_namespace_kind;

/// A rule's dependency on the labels or annotations at a path.
pub struct LabelDependency<'a> {
    /// The rule.
    pub rule: &'a Rule,
    /// How a fix refers to the rule, such as "this rule's".
    pub whose: &'a str,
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
    /// What the user can do, such as "remove metadata.labels.tier".
    pub edit: String,
    /// How to stop that.
    pub fix: String,
}

impl LabelDependency<'_> {
    /// A label at the path for which no rule refuses all the harmful edits. `harmful_edits` gives
    /// those for one label and the rules that may guard it.
    pub fn find_editable(
        &self,
        policy_set: PolicySet<'_>,
        harmful_edits: impl Fn(&Path, &[&Rule]) -> Option<LabelEdits>,
    ) -> Option<EditableLabel> {
        let is_for_namespaces = self.rule.kinds.iter().all(is_namespace_kind);
        if is_for_namespaces && *self.path == paths::label(NAMESPACE_NAME_LABEL) {
            return None;
        }
        let rules: Vec<&Rule> = self.guards.iter().map(|guard| guard.rule).collect();
        example_labels(self.path, &rules).iter().find_map(|label| {
            let edits = harmful_edits(label, &rules)?;
            Some(EditableLabel {
                edit: format!("{} {}", edits.verb()?, self.path),
                fix: self.fix(policy_set, label, &edits)?,
            })
        })
    }

    /// How to stop the edits of a label. `None` if some rule refuses them all already.
    fn fix(&self, policy_set: PolicySet<'_>, label: &Path, edits: &LabelEdits) -> Option<String> {
        let known = |theirs: &Condition| {
            let mut own = self.true_conditions.iter();
            own.any(|own| tests_same_as(own, theirs, self.rule))
                .then_some(true)
        };
        let path = self.path;
        let mut fix = if self.can_guard_itself {
            format!("add {path} to {} createOnly", self.whose)
        } else {
            format!("add {path} to another rule's createOnly")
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
            let rule = &guard.rule.name;
            let has_entry_for = |path| entry_naming(guard.rule, path).is_some();
            if edits.all_refused_by(guard.rule, label, &known) {
                // If this rule has no loophole, the label is safe.
                let exception = &policy_set.loopholes(*guard, self.rule).first()?.name;
                fix = format!(
                    "anyone can match the exception {exception} of rule {rule}, which guards it; limit that exception to some users or groups"
                );
            } else if has_entry_for(path) || has_entry_for(label) {
                fix = format!(
                    "in rule {rule}, list {path} in createOnly without default, allow, compare, precision, transitions or when, and remove it from mutable"
                );
            }
        }
        Some(fix)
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
