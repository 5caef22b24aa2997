//! Prints owners as text.

use anstyle::Style;
use field_guard_apiserver::wording::counted;
use field_guard_deploy::objects::qualified_kind;
use field_guard_policy::quote::printable;

use super::tally::{FieldSummary, KindSummary, ManagerSummary};
use crate::output::{GOOD, Output, PLAIN};

const HEADING: Style = Style::new().bold();

/// Prints the managers of one kind, each with its paths.
pub fn kind(owners: &KindSummary, output: &mut Output) {
    let name = printable(&qualified_kind(&owners.group, &owners.kind));
    let objects = match &owners.object {
        Some(object) => format!(" {object}"),
        None => format!(" ({})", counted(owners.objects, "object")),
    };
    output.line(HEADING, &name, &objects);
    // Counts say nothing about a single object.
    let count_width = (owners.objects > 1).then(|| owners.objects.to_string().len());
    for manager in &owners.managers {
        let label = format!("  {}", printable(&manager.manager));
        output.line(GOOD, &label, &details(manager, count_width.is_some()));
        for field in &manager.fields {
            let count = count_width.map(|width| format!("{:>width$}  ", field.objects));
            let text = count.unwrap_or_default() + &field.path + &comment(field);
            output.line(PLAIN, "    ", &text);
        }
    }
}

/// What follows a manager's name, such as ` (Update, through status)`.
fn details(manager: &ManagerSummary, has_counts: bool) -> String {
    let mut details = vec![manager.operation.clone()];
    if let Some(subresource) = &manager.subresource {
        details.push(format!("through {subresource}"));
    }
    if has_counts {
        details.push(format!("in {}", counted(manager.objects, "object")));
    }
    if manager.is_placeholder {
        details.push("a placeholder, which never counts as an owner".to_owned());
    }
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
