//! Rewrites YAML that kubectl accepts, and the standard forbids, into standard YAML.
//!
//! The parser's own error gives the position, so nothing here needs to tell a string from a
//! comment.

use granit_parser::{ErrorKind, Parser, ScanError};

/// Returns the text with the cause of `error` rewritten, keeping all line numbers. Returns `None`
/// if kubectl would refuse it too.
pub fn repaired(text: &str, error: &ScanError) -> Option<String> {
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
            let is_name_character = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
            let after = rest
                .strip_prefix('*')?
                .trim_start_matches(is_name_character);
            let up_to_name_end = &text[..text.len() - after.len()];
            (after.starts_with(':')).then(|| format!("{up_to_name_end} {after}"))
        }
        ErrorKind::TabInBlockIndentation | ErrorKind::TabInIndentation => {
            let (lines_before, indentation) = before.rsplit_once('\n')?;
            let is_repairable = indentation.contains('\t') && ends_inside_brackets(lines_before);
            let spaces = indentation.replace('\t', " ");
            is_repairable.then(|| format!("{lines_before}\n{spaces}{rest}"))
        }
        _ => None,
    }
}

/// Replaces each `\'` by `'` in the double-quoted scalar that `text` starts with.
fn without_escape(text: &str) -> Option<String> {
    let mut characters = text.strip_prefix('"')?.chars();
    let mut repaired = String::from('"');
    loop {
        match characters.next()? {
            '"' => break,
            '\\' => match characters.next()? {
                '\'' => repaired.push('\''),
                other => repaired.extend(['\\', other]),
            },
            other => repaired.push(other),
        }
    }
    repaired.push('"');
    repaired.push_str(characters.as_str());
    (repaired.len() < text.len()).then_some(repaired)
}

/// Whether the text ends inside `[…]` or `{…}`. Indentation has no meaning there, so kubectl allows
/// tabs.
fn ends_inside_brackets(text: &str) -> bool {
    let error = Parser::new_from_str(text).find_map(Result::err);
    error.is_some_and(|error| {
        matches!(
            error.kind(),
            ErrorKind::UnclosedFlowCollection { .. }
                | ErrorKind::UnexpectedEofFlowSequence
                | ErrorKind::UnexpectedEofFlowMapping
                | ErrorKind::UnexpectedEofImplicitFlowMapping
        )
    })
}
