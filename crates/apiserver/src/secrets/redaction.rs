//! Which values the command must keep out of its own output.

use serde_json::Value;

use field_guard_policy::glob::Globs;
use field_guard_policy::names::is_its_own_namespace;
use field_guard_policy::names::split_api_version;
use field_guard_policy::path::Path;
use field_guard_policy::settings::{Redaction, Rule, Subject, TypeName};

pub trait RedactionRedaction {
    /// Whether a rule may judge an object in which this hides something.
    fn concerns(&self, rule: &Rule) -> bool;

    /// The paths that it hides in an object.
    fn paths_in_object(&self, object: &Value) -> &[Path];
}

impl RedactionRedaction for Redaction {
    fn concerns(&self, rule: &Rule) -> bool {
        let overlap = |own: &Globs, others: &Globs| {
            (own.iter()).any(|own| others.iter().any(|other| own.overlaps(other)))
        };
        overlap(&self.api_groups, &rule.api_groups) && overlap(&self.kinds, &rule.kinds)
    }

    fn paths_in_object(&self, object: &Value) -> &[Path] {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str);
        let (group, version) = split_api_version(text("/apiVersion").unwrap_or_default());
        let kind = text("/kind").unwrap_or_default();
        let name = text("/metadata/name").or_else(|| text("/metadata/generateName"));
        let namespace = if is_its_own_namespace(group, kind) {
            name
        } else {
            text("/metadata/namespace")
        };
        let subject = Subject::Object(TypeName {
            group,
            version,
            name: kind,
        });
        self.paths_in(
            subject,
            namespace.unwrap_or_default(),
            name.unwrap_or_default(),
        )
    }
}
