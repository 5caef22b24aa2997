//! Owners as text for people.

use anstyle::Style;
use field_guard_policy::quote::printable;

use super::tally::{Field, Manager, OwnersOfKind};
use crate::output::{GOOD, Output, PLAIN, counted};

const HEADING: Style = Style::new().bold();

pub fn kind(owners: &OwnersOfKind, output: &mut Output) {
    let name = match owners.group.as_str() {
        "" => owners.kind.clone(),
        group => format!("{}.{group}", owners.kind),
    };
    let subject = (owners.object.clone())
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
                marks(field)
            );
            output.line(PLAIN, "    ", &text);
        }
    }
}

fn details(manager: &Manager, has_counts: bool) -> String {
    let mut details = vec![manager.operation.clone()];
    details.extend(manager.subresource.iter().map(|it| format!("through {it}")));
    details.extend(has_counts.then(|| format!("in {}", counted(manager.objects, "object"))));
    details.extend((manager.is_nobody).then(|| "no manager to ownership".to_owned()));
    format!(" ({})", details.join(", "))
}

/// As a YAML comment, so that a line can be pasted whole.
fn marks(field: &Field) -> String {
    let mut marks = Vec::from_iter(field.partly.then(|| "partly".to_owned()));
    if !field.shared_with.is_empty() {
        let others = Vec::from_iter(field.shared_with.iter().map(String::as_str));
        marks.push(format!("shared with {}", others.join(", ")));
    }
    match marks.is_empty() {
        true => String::new(),
        false => format!("  # {}", marks.join("; ")),
    }
}
