//! Measures the peak memory of the `field-guard` command, with GNU time.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use field_guard_e2e::command::{BINARY, file_of};
use field_guard_e2e::programs::{find, output_of};
use tempfile::NamedTempFile;

/// GNU time, and the file that it writes its measurement to.
pub struct PeakMemory {
    time: PathBuf,
    result: NamedTempFile,
}

impl PeakMemory {
    /// Returns `None` if GNU time is not on PATH.
    pub fn new() -> Option<PeakMemory> {
        let is_gnu = |time: &_| output_of(Command::new(time).args(["--format=%M", "true"])).is_ok();
        Some(PeakMemory {
            time: find("time").filter(is_gnu)?,
            result: file_of(""),
        })
    }

    /// The command without arguments, to be run under GNU time.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.time);
        command.args(["--format=%M", "--output"]);
        command.arg(self.result.path()).arg(&*BINARY);
        command
    }

    /// The peak memory of the last run, in KiB.
    pub fn kib(&self) -> Result<f64> {
        Ok(fs::read_to_string(&self.result)?.trim().parse()?)
    }
}
