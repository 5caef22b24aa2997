//! Joins documents into the text that is checked, and traces its lines back to the chart's files.

use std::collections::BTreeSet;
use std::fmt::Write;

use field_guard_deploy::Manifests;
use field_guard_manifests::error::Origin;
use field_guard_manifests::input::SourceComment;

use super::documents::ChartDocument;

/// Where the documents of a joined text come from.
pub struct SourceMap {
    /// What messages call the text.
    name: String,
    /// The first line of each document, and what to call its file.
    files: Vec<(usize, String)>,
}

/// Joins documents. `file_name` says what to call the file that a `# Source:` comment names.
pub fn join(
    name: &str,
    documents: &[&ChartDocument],
    file_name: impl Fn(&str) -> String,
) -> (Manifests, SourceMap) {
    let (mut text, mut files, mut line) = (String::new(), Vec::new(), 1);
    for document in documents {
        let source = document.source.as_deref();
        files.push((line, source.map_or_else(|| name.to_owned(), &file_name)));
        let start = text.len();
        // Without a comment of its own, a document would count as part of the file before it.
        let source = source.unwrap_or("templates/");
        let _ = write!(
            text,
            "---\n{}{source}\n{}",
            SourceComment::PREFIX,
            document.text
        );
        if !text.ends_with('\n') {
            text.push('\n');
        }
        line += text[start..].matches('\n').count();
    }
    let name = name.to_owned();
    let map = SourceMap {
        name: name.clone(),
        files,
    };
    (Manifests::Text { name, text }, map)
}

/// Divides documents into batches that each have an object at most once. The first batch has every
/// object's first document, and is there even if it is empty.
pub fn without_repeats<'d>(
    documents: impl Iterator<Item = &'d ChartDocument>,
) -> Vec<Vec<&'d ChartDocument>> {
    let (mut batches, mut rest) = (Vec::new(), documents.collect::<Vec<_>>());
    while batches.is_empty() || !rest.is_empty() {
        let mut seen = BTreeSet::new();
        let is_first = |document: &&'d ChartDocument| {
            let object = document.object.as_ref();
            object.is_none_or(|object| seen.insert(object))
        };
        let batch;
        (batch, rest) = rest.into_iter().partition(is_first);
        batches.push(batch);
    }
    batches
}

impl SourceMap {
    /// The index of the document at a place, if that is in this text.
    pub fn index_of(&self, origin: &Origin) -> Option<usize> {
        let line = origin.line.filter(|_| *origin.file == *self.name)?;
        let after = self.files.partition_point(|(start, _)| *start <= line);
        after.checked_sub(1)
    }

    /// The chart's file for a place in this text. It has no line, since a template's are not known.
    pub fn trace(&self, origin: &Origin) -> Option<Origin> {
        Some(Origin::of(&self.files[self.index_of(origin)?].1))
    }

    /// Replaces each place in this text that a message names with the chart's file.
    pub fn trace_in(&self, message: &str) -> String {
        let prefix = format!("{}:", self.name);
        let mut parts = message.split(&prefix);
        let mut traced = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
            let line = part[..part.len() - rest.len()].parse().ok();
            match line.and_then(|line| self.trace(&Origin::of(&self.name).at(line))) {
                Some(origin) => traced.extend([&origin.file, rest]),
                None => traced.extend([&prefix, part]),
            }
        }
        traced
    }
}
