//! Pieces of text that several lints' messages share.

use std::collections::BTreeSet;

use field_guard_policy::quote::quoted;

/// Strings as a YAML list, such as `["v1", "v2"]`.
pub fn quoted_list<'a>(strings: impl IntoIterator<Item = &'a String>) -> String {
    let items: Vec<String> = strings.into_iter().map(|string| quoted(string)).collect();
    format!("[{}]", items.join(", "))
}

/// Values with a separator between them.
pub fn join(values: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    let items: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    items.join(separator)
}

/// The fix for a kind that is named in a version in which it is not served.
pub fn served_versions_hint(served: &BTreeSet<String>) -> String {
    match served.first() {
        None => "its CRD serves no version".to_owned(),
        Some(only) if served.len() == 1 => format!("its version is {only}"),
        Some(_) => format!("its versions are {}", quoted_list(served)),
    }
}

/// The fix for a rule that has to be sent every write in one of these versions.
pub fn list_only_versions_fix(versions: &[String]) -> String {
    format!(
        "generate the policies with field-guard manifest --crd, or put the rule in a policy whose webhook rules list only {} with matchPolicy: Equivalent",
        quoted_list(versions)
    )
}
