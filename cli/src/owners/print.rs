//! Prints owners as text.

use anstyle::Style;
use field_guard_policy::quote::printable;

use super::tally::{FieldSummary, KindSummary, ManagerSummary};
use crate::output::{GOOD, Output, PLAIN, counted};

const HEADING: Style = Style::new().bold();

/// Prints the managers of one kind, each with its paths.
pub fn kind(owners: &KindSummary, output: &mut Output) {
    let name = match owners.group.as_str() {
        "" => owners.kind.clone(),
        group => format!("{}.{group}", owners.kind),
    };
    let subject = owners
        .object
        .clone()
        .unwrap_or_else(|| format!("({})", counted(owners.objects, "object")));
    output.line(HEADING, &printable(&name), &format!(" {subject}"));
    // Counts say nothing about a single object.
    let count_width = (owners.objects > 1).then(|| owners.objects.to_string().len());
    for manager in &owners.managers {
        let label = format!("  {}", printable(&manager.manager));
        output.line(GOOD, &label, &details(manager, count_width.is_some()));
        for field in &manager.fields {
            let count = count_width.map(|width| format!("{:>width$}  ", field.objects));
            let text = format!(
                "{}{}{}",
                count.unwrap_or_default(),
                field.path,
                comment(field)
            );
            output.line(PLAIN, "    ", &text);
        }
    }
}

fn details(manager: &ManagerSummary, has_counts: bool) -> String {
    let mut details = vec![manager.operation.clone()];
    details.extend(
        manager
            .subresource
            .iter()
            .map(|name| format!("through {name}")),
    );
    details.extend(has_counts.then(|| format!("in {}", counted(manager.objects, "object"))));
    details.extend(
        manager
            .is_placeholder
            .then(|| "a placeholder, which never counts as an owner".to_owned()),
    );
    format!(" ({})", details.join(", "))
}

/// What else to know about a path. It is a YAML comment, so that the whole line can be pasted.
fn comment(field: &FieldSummary) -> String {
    let mut remarks = Vec::new();
    if field.partly {
        remarks.push("partly".to_owned());
    }
    if !field.shared_with.is_empty() {
        let others: Vec<_> = field.shared_with.iter().map(String::as_str).collect();
        remarks.push(format!("shared with {}", others.join(", ")));
    }
    if remarks.is_empty() {
        return String::new();
    }
    format!("  # {}", remarks.join("; "))
}
