//! The `# Source:` comments in Helm's output.

/// A comment that names the file of a chart from which the documents below it are rendered.
pub struct SourceComment {
    /// The comment's line.
    pub line: usize,
    /// The file's path, which starts with the chart's name.
    pub path: String,
}

impl SourceComment {
    /// The start of such a comment.
    pub const PREFIX: &str = "# Source: ";
}

/// The comments of a text, in order. One that is indented may be part of a string, and is ignored.
pub(super) fn find(text: &str) -> Vec<SourceComment> {
    if !text.contains(SourceComment::PREFIX) {
        return Vec::new();
    }
    let comment = |(text, line): (&str, usize)| {
        let path = text
            .strip_prefix(SourceComment::PREFIX)?
            .trim_end()
            .to_owned();
        Some(SourceComment { line, path })
    };
    text.lines().zip(1..).filter_map(comment).collect()
}
