//! Turns a result into CI annotations on the lines that caused it.

use field_guard_apiserver::locate;
use field_guard_apiserver::request::Operation;
use field_guard_deploy::{AdmissionResult, ChangeLocation};
use field_guard_manifests::error::Origin;
use field_guard_manifests::input::Document;
use field_guard_policy::path::Path;
use field_guard_policy::report::{Effect, ViolationMessage};
use field_guard_policy::settings::{Location, LocationSegment};
use serde_json::Value;

use crate::annotations::{Annotation, Level};

/// One annotation for each violation and note in a result.
pub fn annotations(result: &AdmissionResult, location: &ChangeLocation) -> Vec<Annotation> {
    if result.is_clean() {
        return Vec::new();
    }
    // A deleted object has no lines in the pull request.
    let manifest = match result.operation {
        Operation::Delete => None,
        _ => location.manifest.clone().map(ManifestLines::new),
    };
    let title = result.title();
    let on_object = |level, category: &str, text: &str| Annotation {
        level,
        origin: location.origin.clone(),
        category: category.to_owned(),
        text: format!("{title}: {text}"),
    };

    let mut annotations = Vec::new();
    for violation in &result.violations {
        let (level, text) = describe(violation);
        let mut annotation = on_object(level, &violation.rule, &text);
        if let Some(manifest) = &manifest
            && let Some(origin) = manifest.origin_of(&violation.path)
        {
            annotation.origin = origin;
        }
        annotations.push(annotation);
    }
    if let Some(denial) = result.denial_without_violation() {
        annotations.push(on_object(Level::Error, "denied", denial));
    }
    for note in &result.notes {
        annotations.push(on_object(Level::Note, "note", note));
    }
    annotations
}

/// The level and the message of a violation's annotation.
fn describe(violation: &ViolationMessage) -> (Level, String) {
    let (level, outcome) = match violation.effect {
        Effect::Deny => (Level::Error, "denied"),
        Effect::Revert => (Level::Warning, "reverted"),
        Effect::Warn => (Level::Warning, "warned"),
    };
    let text = &violation.text;
    match &violation.remedy {
        Some(remedy) if text.ends_with(['.', '?', '!', '…', ':', ';', ',']) => {
            (level, format!("{outcome}: {text} {remedy}"))
        }
        Some(remedy) => (level, format!("{outcome}: {text}. {remedy}")),
        None => (level, format!("{outcome}: {text}")),
    }
}

/// Finds the line of a field in a manifest.
struct ManifestLines {
    document: Document,
    object: Value,
}

impl ManifestLines {
    fn new(document: Document) -> Self {
        let object = document.tree.to_json();
        ManifestLines { document, object }
    }

    /// The line of a path, or of its nearest written ancestor. `None` if `path` is empty or truncated.
    fn origin_of(&self, path: &str) -> Option<Origin> {
        let location = self.in_string_data(path).or_else(|| self.nearest(path))?;
        Some(self.document.origin_of(&location))
    }

    fn nearest(&self, path: &str) -> Option<Location> {
        Some(locate::nearest(&path.parse::<Path>().ok()?, &self.object))
    }

    /// The key in a Secret's `stringData` that a violation in its `data` comes from, if there is one.
    fn in_string_data(&self, path: &str) -> Option<Location> {
        let location = self.nearest(&format!("stringData{}", path.strip_prefix("data")?))?;
        matches!(
            location.0[..],
            [LocationSegment::Key(_), LocationSegment::Key(_)]
        )
        .then_some(location)
    }
}
