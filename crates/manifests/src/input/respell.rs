//! YAML that kubectl reads and the standard forbids, spelt as the standard has it.
//!
//! The parser's own error says where, so nothing here needs to know a string from a comment.

use granit_parser::{ErrorKind, Parser, ScanError};

/// The text with the error's cause spelt another way, on the same lines. `None` if kubectl would
/// refuse it too.
pub fn mended(text: &str, error: &ScanError) -> Option<String> {
    let (position, _) = text.char_indices().nth(error.marker().index())?;
    let (before, rest) = text.split_at(position);
    match error.kind() {
        // "a"# comment
        ErrorKind::CommentNotSeparated if rest.starts_with('#') => Some(format!("{before} {rest}")),
        // [cat, -]
        ErrorKind::PlainScalarStartsWithDashFlowIndicator => {
            Some(format!("{before}'-'{}", rest.strip_prefix('-')?))
        }
        // "it\'s"
        ErrorKind::UnknownQuotedScalarEscape => Some(format!("{before}{}", without_escape(rest)?)),
        // *name: value
        ErrorKind::UnknownAnchor | ErrorKind::SimpleKeyExpected => {
            let is_of_a_name = |it: char| it.is_ascii_alphanumeric() || "-_".contains(it);
            let after = rest.strip_prefix('*')?.trim_start_matches(is_of_a_name);
            let through_the_name = &text[..text.len() - after.len()];
            (after.starts_with(':')).then(|| format!("{through_the_name} {after}"))
        }
        ErrorKind::TabInBlockIndentation | ErrorKind::TabInIndentation => {
            let (lines_before, indentation) = before.rsplit_once('\n')?;
            let is_mendable = indentation.contains('\t') && ends_inside_brackets(lines_before);
            let spaces = indentation.replace('\t', " ");
            is_mendable.then(|| format!("{lines_before}\n{spaces}{rest}"))
        }
        _ => None,
    }
}

/// Makes each `\'` a `'`, in the double-quoted scalar that `text` starts with.
fn without_escape(text: &str) -> Option<String> {
    let mut characters = text.strip_prefix('"')?.chars();
    let mut mended = String::from('"');
    loop {
        match characters.next()? {
            '"' => break,
            '\\' => match characters.next()? {
                '\'' => mended.push('\''),
                other => mended.extend(['\\', other]),
            },
            other => mended.push(other),
        }
    }
    mended.push('"');
    mended.push_str(characters.as_str());
    (mended.len() < text.len()).then_some(mended)
}

/// Indentation means nothing there, so kubectl lets it be tabs.
fn ends_inside_brackets(text: &str) -> bool {
    let error = Parser::new_from_str(text).find_map(Result::err);
    error.is_some_and(|it| {
        matches!(
            it.kind(),
            ErrorKind::UnclosedFlowCollection { .. }
                | ErrorKind::UnexpectedEofFlowSequence
                | ErrorKind::UnexpectedEofFlowMapping
                | ErrorKind::UnexpectedEofImplicitFlowMapping
        )
    })
}
