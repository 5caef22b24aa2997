//! Buffers what a run prints, so that a run that fails prints nothing but its error.

use std::fmt::Write as _;
use std::io::{self, ErrorKind, Write as _};

use anstyle::{AnsiColor, Style};
use field_guard_manifests::error::{Error, Origin, Result};
use field_guard_manifests::notes::Notes;
use field_guard_policy::quote::printable;

/// The style of ordinary text.
pub const PLAIN: Style = Style::new();
/// The style of a label such as `admitted`.
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
/// The style of a warning's or a note's label.
pub const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();
/// The style of a label such as `denied` or `error`.
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Everything that a run will print.
#[derive(Default)]
pub struct Output {
    styled: String,
    verbatim: String,
    /// The notes, for standard error.
    pub notes: Notes,
}

impl Output {
    /// Adds a line that starts with a styled label. Control characters in `text` are escaped, so
    /// that it cannot break the line or control the terminal.
    pub fn line(&mut self, style: Style, label: &str, text: &str) {
        let _ = writeln!(self.styled, "{style}{label}{style:#}{}", printable(text));
    }

    /// Adds text for another program, unchanged.
    pub fn verbatim(&mut self, text: &str) {
        self.verbatim.push_str(text);
    }

    /// Like [`Output::verbatim`], but without copying a long text.
    pub fn verbatim_owned(&mut self, mut text: String) {
        text.insert_str(0, &self.verbatim);
        self.verbatim = text;
    }

    /// Adds pretty-printed JSON. People read it too, so invisible characters are escaped.
    pub fn json(&mut self, value: &serde_json::Value) {
        // Such a character can only be in a string, where its escape means the same.
        for line in format!("{value:#}").split('\n') {
            let _ = writeln!(self.verbatim, "{}", printable(line));
        }
    }

    /// Adds a note. One that is repeated is printed once.
    pub fn note(&mut self, note: String) {
        self.note_with_excerpt(note, None);
    }

    /// Adds a note, with the line of a file to show under it.
    pub fn note_with_excerpt(&mut self, text: String, excerpt: Option<String>) {
        self.notes.note_with_excerpt(text, excerpt);
    }

    /// Prints the notes to standard error, and the rest to standard output.
    pub fn print(self) -> Result<()> {
        let mut seen = std::collections::BTreeSet::new();
        for note in self.notes.iter().filter(|note| seen.insert(&note.text)) {
            print_to_stderr(NOTABLE, "note", &note.text);
            if let Some(excerpt) = &note.excerpt {
                let _ = writeln!(io::stderr(), "{}", printable(excerpt));
            }
        }
        // anstream drops the colours unless the output is a terminal.
        let written = anstream::stdout().write_all(self.styled.as_bytes());
        let written = written.and_then(|()| io::stdout().write_all(self.verbatim.as_bytes()));
        match written.and_then(|()| io::stdout().flush()) {
            // A reader such as `head` has all that it wants.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Origin::of("standard output").error(error))
            }
            _ => Ok(()),
        }
    }
}

/// Prints an error, and the others of the same run.
pub fn print_error(error: &Error) {
    let mut seen = std::collections::BTreeSet::new();
    for text in error.with_others().map(Error::to_string) {
        // The same path may be given for `--old` and `--new`.
        if seen.insert(text.clone()) {
            print_to_stderr(BAD, "error", &text);
        }
    }
}

fn print_to_stderr(style: Style, label: &str, text: &str) {
    let _ = writeln!(
        anstream::stderr(),
        "{style}{label}:{style:#} {}",
        printable(text)
    );
}
