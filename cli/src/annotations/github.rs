//! GitHub Actions' workflow commands, which annotate a pull request.

use field_guard_policy::quote::printable;

use super::{Annotation, Level, repository};
use crate::output::Output;

/// GitHub shows only the first ten of each level, so the log must say where each one is too.
pub fn print(annotations: &[Annotation], output: &mut Output) {
    for annotation in annotations {
        let Annotation { origin, text, .. } = annotation;
        let command = match annotation.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "notice",
        };
        let mut properties = Vec::new();
        if let Some(path) = repository::path_of(&origin.file) {
            properties.push(format!("file={}", property(&path)));
            properties.extend(origin.line.map(|line| format!("line={line}")));
        }
        let title = format!("field-guard: {}", printable(&annotation.category));
        properties.push(format!("title={}", property(&title)));
        let message = data(&printable(&format!("{text} ({origin})")));
        output.verbatim(&format!(
            "::{command} {}::{message}\n",
            properties.join(",")
        ));
    }
}

fn data(text: &str) -> String {
    let text = text.replace('%', "%25");
    text.replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
