//! Remarks for the user that do not stop a run.

/// One remark.
pub struct Note {
    /// The message.
    pub text: String,
    /// A line of a file to show under the message.
    pub excerpt: Option<String>,
}

/// The notes of a run, in the order in which they were made.
#[derive(Default)]
pub struct Notes(Vec<Note>);

impl Notes {
    /// Adds a note.
    pub fn note(&mut self, text: String) {
        self.note_with_excerpt(text, None);
    }

    /// Adds a note, and under it the line of a file that it is about.
    pub fn note_with_excerpt(&mut self, text: String, excerpt: Option<String>) {
        self.0.push(Note { text, excerpt });
    }

    /// Every note, repeated ones included.
    pub fn iter(&self) -> impl Iterator<Item = &Note> {
        self.0.iter()
    }
}
