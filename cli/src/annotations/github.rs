//! GitHub Actions' workflow commands, which annotate a pull request.

use field_guard_policy::quote::printable;

use super::{Annotation, Level, repository};
use crate::output::Output;

/// Prints a workflow command for each annotation. GitHub displays only the first ten of each level,
/// so each message also names its file and line for the log.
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
            properties.push(format!("file={}", escape_property(&path)));
            properties.extend(origin.line.map(|line| format!("line={line}")));
        }
        let title = format!("field-guard: {}", printable(&annotation.category));
        properties.push(format!("title={}", escape_property(&title)));
        let message = escape_data(&printable(&format!("{text} ({origin})")));
        output.verbatim(&format!(
            "::{command} {}::{message}\n",
            properties.join(",")
        ));
    }
}

fn escape_data(text: &str) -> String {
    let text = text.replace('%', "%25");
    text.replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
