//! Judgements as remarks on the lines that caused them.

use field_guard_apiserver::secrets::PathLocating;
use field_guard_policy::path::Path;
use field_guard_policy::settings::{Crumb, Location};
use serde_json::Value;

use super::writes::Write;
use crate::annotations::{Annotation, Level};
use field_guard_deploy::admission::{Complaint, Judgement, Outcome};
use field_guard_manifests::error::Origin;
use field_guard_manifests::input::Document;

/// `judgement` is one of those that `write` got.
pub fn annotations(judgement: &Judgement, write: &Write) -> Vec<Annotation> {
    if judgement.is_silent() {
        return Vec::new();
    }
    // What is deleted has no line in the change.
    let incoming = write.incoming().filter(|_| judgement.operation != "DELETE");
    let lines = incoming.map(Lines::of);
    let whole = match write {
        Write::Delete(_) => Origin::of(&judgement.source.file),
        _ => write.origin().clone(),
    };
    let request = judgement.request();
    let on_the_whole = |level, category: &str, text: &String| Annotation {
        level,
        origin: whole.clone(),
        category: category.to_owned(),
        text: format!("{request}: {text}"),
    };
    let on_its_line = |violation: &Complaint| {
        let line = lines.as_ref().and_then(|it| it.origin_of(&violation.path));
        let (level, text) = wording(violation);
        Annotation {
            origin: line.unwrap_or_else(|| whole.clone()),
            ..on_the_whole(level, &violation.rule, &text)
        }
    };
    let mut annotations = Vec::from_iter(judgement.violations.iter().map(on_its_line));
    let denial = judgement.unexplained_denial();
    annotations.extend(denial.map(|it| on_the_whole(Level::Error, "denied", it)));
    let notes = judgement.notes.iter();
    annotations.extend(notes.map(|it| on_the_whole(Level::Note, "note", it)));
    annotations
}

fn wording(violation: &Complaint) -> (Level, String) {
    let (level, fate) = match violation.action {
        Outcome::Deny => (Level::Error, "denied"),
        Outcome::Revert => (Level::Warning, "reverted"),
        Outcome::Warn | Outcome::Allow => (Level::Warning, "warned"),
    };
    let text = &violation.text;
    match &violation.remedy {
        Some(remedy) => (level, format!("{fate}: {text}. {remedy}")),
        None => (level, format!("{fate}: {text}")),
    }
}

/// The incoming object as it is written.
struct Lines {
    document: Document,
    object: Value,
}

impl Lines {
    fn of(document: Document) -> Lines {
        let object = document.tree.to_json();
        Lines { document, object }
    }

    /// `None` if `path` is empty, or was cut short.
    fn origin_of(&self, path: &str) -> Option<Origin> {
        let place = self.as_string_data(path).or_else(|| self.nearest(path))?;
        Some(self.document.origin_of(&place))
    }

    fn nearest(&self, path: &str) -> Option<Location> {
        Some(path.parse::<Path>().ok()?.nearest_in(&self.object))
    }

    /// A Secret's `stringData` is judged as part of its `data`.
    fn as_string_data(&self, path: &str) -> Option<Location> {
        let place = self.nearest(&format!("stringData{}", path.strip_prefix("data")?))?;
        matches!(place.0[..], [Crumb::Key(_), Crumb::Key(_)]).then_some(place)
    }
}
