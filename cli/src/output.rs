//! Collects what is to be printed, so that a failed run prints nothing but its error.

use std::fmt::Write as _;
use std::io::{self, ErrorKind, Write as _};

use anstyle::{AnsiColor, Style};
use field_guard_policy::quote::printable;

use field_guard_manifests::error::{Error, Origin, Result};
use field_guard_manifests::notes::Notes;

pub const PLAIN: Style = Style::new();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

#[derive(Default)]
pub struct Output {
    styled: String,
    verbatim: String,
    pub notes: Notes,
}

impl Output {
    /// A line that opens with a label. Nothing in `text` can break the line or steer a terminal.
    pub fn line(&mut self, style: Style, label: &str, text: &str) {
        let _ = writeln!(self.styled, "{style}{label}{style:#}{}", printable(text));
    }

    /// Text for another program.
    pub fn verbatim(&mut self, text: &str) {
        self.verbatim.push_str(text);
    }

    /// Like [`Output::verbatim`], for a text that is too long to copy.
    pub fn verbatim_owned(&mut self, mut text: String) {
        text.insert_str(0, &self.verbatim);
        self.verbatim = text;
    }

    /// JSON for another program. A person may read it too, so it has no raw invisible character.
    pub fn json(&mut self, value: &serde_json::Value) {
        // Only in a string can such a character stand, and there its escape means the same.
        for line in format!("{value:#}").split('\n') {
            let _ = writeln!(self.verbatim, "{}", printable(line));
        }
    }

    /// Goes to standard error, once.
    pub fn note(&mut self, note: String) {
        self.note_above(note, None);
    }

    /// A note, and under it the line of a file that it is about.
    pub fn note_above(&mut self, text: String, excerpt: Option<String>) {
        self.notes.note_above(text, excerpt);
    }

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

pub fn print_error(error: &Error) {
    let mut seen = std::collections::BTreeSet::new();
    for text in error.with_others().map(Error::to_string) {
        // One path can be given for both sides.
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

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
