//! One snapshot for all rows of a table-driven test.

use std::fmt;

/// The outputs of a table-driven test, each labelled with its input.
///
/// Rows with the same output are shown together, so that the snapshot holds each output once.
#[derive(Default)]
pub struct Table(Vec<Group>);

/// An output, with the labels of the rows that have it.
struct Group {
    labels: Vec<String>,
    output: String,
}

impl Table {
    /// Adds a row. The output is usually a [`Run`](super::Run).
    pub fn add(&mut self, label: String, output: impl fmt::Display) {
        let output = output.to_string();
        match self.0.iter_mut().find(|group| group.output == output) {
            Some(group) => group.labels.push(label),
            None => self.0.push(Group {
                labels: vec![label],
                output,
            }),
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for group in &self.0 {
            for label in &group.labels {
                writeln!(f, "{}", format!("### {label}").trim_end())?;
            }
            writeln!(f, "{}\n", group.output.trim_end())?;
        }
        Ok(())
    }
}
