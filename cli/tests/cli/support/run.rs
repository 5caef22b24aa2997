//! The result of running the command, and how it looks in a snapshot.

use std::fmt;
use std::process::Output;

use field_guard_testkit::files;
use serde_json::Value;

/// The exit code for bad input.
const BAD_INPUT: i32 = 2;

/// The exit code and output of one run.
///
/// Its `Display` form is for snapshots: it leaves out an empty stream, and masks what differs
/// between machines.
#[derive(Debug, PartialEq)]
pub struct Run {
    /// The exit code.
    pub code: i32,
    /// Standard output, as printed.
    pub stdout: String,
    /// Standard error, as printed.
    pub stderr: String,
}

impl Run {
    /// Asserts the exit code.
    #[track_caller]
    pub fn exits_with(self, code: i32) -> Run {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// Parses standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }
}

impl From<Output> for Run {
    /// Also asserts what holds for every run: bad input prints nothing on standard output.
    fn from(output: Output) -> Run {
        let run = Run {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        };
        assert!(run.code != BAD_INPUT || run.stdout.is_empty(), "{run}");
        run
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "exit_code: {}", self.code)?;
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                write!(f, "----- {name} -----\n{}", masked(text))?;
            }
        }
        Ok(())
    }
}

/// The code of each finding in a report of `lint -o json`, in order.
pub fn lint_codes(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| finding["code"].as_str().unwrap())
        .collect()
}

/// Masks the repository's path, the ports of mock servers, and the system's error numbers.
fn masked(text: &str) -> String {
    let text = text.replace(&format!("{}/", files::root().display()), "[ROOT]/");
    let text = mask_number_after(&text, "127.0.0.1:", "[PORT]");
    mask_number_after(&text, "os error ", "[ERRNO]")
}

fn mask_number_after(text: &str, prefix: &str, mask: &str) -> String {
    let mut parts = text.split(prefix);
    let mut masked = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        masked.extend([prefix, mask, rest]);
    }
    masked
}
