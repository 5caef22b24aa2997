//! Streams the lines of logs, and hands over the records in them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use field_guard_manifests::error::{Errors, Result};
use field_guard_manifests::input::folder::files_under;
use field_guard_manifests::input::{is_folder, origin};
use flate2::read::MultiGzDecoder;
use serde::Serialize;

use super::line::{CutOff, Line, LoggedRecord};

/// A longer line counts as cut off. An audit event can hold two objects of 3 MiB, and their patches.
const MAX_LINE_BYTES: usize = 16 << 20;
const BUFFER_BYTES: usize = 256 << 10;
const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];

/// Why some logs cannot be read.
#[derive(Debug, thiserror::Error)]
enum LogError {
    #[error("cannot read it: {0}")]
    Unreadable(#[from] io::Error),
    #[error("the folder has no files")]
    EmptyFolder,
}

/// What was found in one log.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LogSummary {
    /// The file's path, or `standard input`.
    pub name: String,
    /// The number of its lines.
    pub lines: usize,
    /// The number of its violation records, including duplicates.
    pub records: usize,
    /// The number of its lines that contain the name under which records are logged, readable or not.
    #[serde(skip)]
    pub lines_mentioning_record: usize,
    /// The number of its lines that are cut off.
    pub cut_off_lines: usize,
    /// The line number of the first of those.
    pub first_cut_off_line: Option<usize>,
}

/// Replaces each folder among the paths with the files under it.
pub fn files_of(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (mut files, mut errors) = (Vec::new(), Errors::default());
    for path in paths {
        if !is_folder(path) {
            files.push(path.clone());
            continue;
        }
        let found = files_under(path, |_| true, &mut errors);
        if found.is_empty() {
            errors.push(origin(path).error(LogError::EmptyFolder));
        }
        files.extend(found);
    }
    errors.into_result().map(|()| files)
}

/// Reads a log, and calls `on_record` with its name and each of its records.
pub fn read(path: &Path, mut on_record: impl FnMut(&str, LoggedRecord)) -> Result<LogSummary> {
    let mut log = LogSummary {
        name: origin(path).to_string(),
        ..LogSummary::default()
    };
    let result = for_each_line(path, |text, is_whole| {
        log.lines += 1;
        let line = Line::new(text, is_whole);
        log.lines_mentioning_record += usize::from(line.mentions_record);
        match line.records() {
            Ok(records) => {
                log.records += records.len();
                for record in records {
                    on_record(&log.name, record);
                }
            }
            Err(CutOff) => {
                log.cut_off_lines += 1;
                log.first_cut_off_line.get_or_insert(log.lines);
            }
        }
    });
    result.map_err(|cause| origin(path).error(LogError::from(cause)))?;
    Ok(log)
}

/// Calls `visit` with each line, and with whether it was read up to a line break.
fn for_each_line(path: &Path, mut visit: impl FnMut(&[u8], bool)) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, DecodeReaderBytes::new(open(path)?));
    let mut line = Vec::new();
    loop {
        line.clear();
        let mut limited = reader.by_ref().take(MAX_LINE_BYTES as u64);
        if limited.read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let is_whole = line.ends_with(b"\n");
        if !is_whole && line.len() == MAX_LINE_BYTES {
            reader.skip_until(b'\n')?;
        }
        visit(line.trim_ascii_end(), is_whole);
    }
}

/// Opens a file or standard input. The API server and the kubelet compress the logs that they rotate.
fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let source: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin().lock())
    } else {
        Box::new(File::open(path)?)
    };
    let mut source = BufReader::new(source);
    Ok(if source.fill_buf()?.starts_with(&GZIP_SIGNATURE) {
        Box::new(MultiGzDecoder::new(source))
    } else {
        Box::new(source)
    })
}
