//! What the update of a CRD does to its objects and its clients.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_apiserver::crd_changes::{BreakingChange, CrdComparison, DroppedField};
use field_guard_apiserver::server::warning;
use field_guard_apiserver::wording::{counted, first_few};
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::DataLossCheck;
use super::contents::{defined_kind, resource_of, shown};
use crate::objects::Identity;

const RULE: &str = "crd-change";
/// How many dropped fields, and how many other changes, are shown for one CRD.
const MAX_SHOWN: usize = 20;
const KEEP_FIELD: &str = "Keep the field in the CRD's schema until its values have been moved or removed, in an earlier deployment.";

impl DataLossCheck<'_> {
    /// The denials and warnings for the update of a CRD.
    pub(super) fn crd_update(&self, old: &Value, new: &Value) -> Vec<ViolationMessage> {
        let mut last = self.last_crd_update.borrow_mut();
        if let Some((spec, violations)) = &*last
            && *spec == new["spec"]
        {
            return violations.clone();
        }
        let Some(comparison) = CrdComparison::new(old, new) else {
            return Vec::new();
        };
        let violations = self.violations(comparison, old);
        *last = Some((new["spec"].clone(), violations.clone()));
        violations
    }

    fn violations(&self, mut comparison: CrdComparison<'_>, old: &Value) -> Vec<ViolationMessage> {
        let mut violations = Vec::new();
        if comparison.depends_on_objects()
            && let Err(reason) = self.inspect_objects(&mut comparison, old)
            && let Some(path) = comparison.endangered_field()
        {
            let text = format!(
                "{path}: the CRD may drop data here, and the cluster does not show whether an object has any: {reason}"
            );
            let remedy = "Run the check as a user who can list these objects in all namespaces.";
            violations.push(self.loss(path, text, remedy));
        }
        let findings = comparison.finish();
        violations.extend(self.losses(&findings.dropped_fields));
        violations.extend(warnings(findings.breaking_changes, self.cluster.is_some()));
        violations
    }

    /// Shows the comparison every known object of a stored CRD. The error says why the cluster's
    /// could not all be read.
    fn inspect_objects(
        &self,
        comparison: &mut CrdComparison<'_>,
        crd: &Value,
    ) -> Result<(), String> {
        let (group, kind) = defined_kind(crd);
        for object in self.known.of_kind(group, kind) {
            comparison.inspect(&name_of(&object.identity), object.unpacked().to_json());
        }
        let Some(cluster) = self.cluster else {
            return Ok(());
        };
        let resource = resource_of(crd).map_err(|error| error.to_string())?;
        let listed = cluster.list_objects(&resource, "", |object| {
            comparison.inspect(
                &name_of(&Identity::of_listed(&resource, object)),
                object.clone(),
            );
            Ok(())
        });
        listed.map_err(|error| error.to_string())
    }

    /// The denials for the fields that objects lose.
    fn losses(&self, fields: &BTreeMap<String, DroppedField>) -> Vec<ViolationMessage> {
        let loss = |(path, field): (&String, &DroppedField)| {
            let versions = first_few(field.versions.iter().map(|version| shown(version)));
            let text = format!(
                "{path} is dropped by the new CRD (in {versions}), and its value is lost in {}",
                listed(&field.objects)
            );
            self.loss(path, text, KEEP_FIELD)
        };
        let mut losses: Vec<_> = fields.iter().take(MAX_SHOWN).map(loss).collect();
        let others = fields.keys().skip(MAX_SHOWN);
        if others.len() > 0 {
            let count = counted(others.len(), "more field");
            let text = format!("objects lose {count}: {}", first_few(others));
            losses.push(self.loss("", text, KEEP_FIELD));
        }
        losses
    }
}

/// The warnings for some changes. If there are too many, those that break an object are preferred.
fn warnings(changes: Vec<BreakingChange>, is_live: bool) -> Vec<ViolationMessage> {
    let mut ranked: Vec<_> = changes.into_iter().enumerate().collect();
    ranked.sort_by_key(|(_, change)| change.objects.is_empty());
    let others = ranked.split_off(ranked.len().min(MAX_SHOWN));
    ranked.sort_by_key(|(position, _)| *position);

    let as_warning = |(_, mut change): (usize, BreakingChange)| {
        if !change.objects.is_empty() {
            change.text += &format!(", which affects {}", listed(&change.objects));
        }
        let mut remedy = change.remedy.to_owned();
        if change.drops_values && !is_live {
            remedy += " To check the stored objects, give --live or --objects.";
        }
        warning(RULE, change.path, change.text, remedy)
    };
    let mut warnings: Vec<_> = ranked.into_iter().map(as_warning).collect();
    if !others.is_empty() {
        let paths: BTreeSet<_> = others.iter().map(|(_, change)| &change.path).collect();
        let count = counted(others.len(), "more change");
        let text = format!(
            "{count} could break objects or clients, at {}",
            first_few(paths.iter())
        );
        warnings.push(warning(
            RULE,
            "",
            text,
            "Compare the two CRDs to see them all.",
        ));
    }
    warnings
}

/// An object's name, after its namespace if it has one.
fn name_of(
    Identity {
        namespace, name, ..
    }: &Identity,
) -> String {
    match namespace.as_str() {
        "" => shown(name),
        _ => shown(&format!("{namespace}/{name}")),
    }
}

/// Some objects in words, such as `2 objects: dev/a, dev/b`.
fn listed(names: &BTreeSet<String>) -> String {
    format!(
        "{}: {}",
        counted(names.len(), "object"),
        first_few(names.iter())
    )
}
