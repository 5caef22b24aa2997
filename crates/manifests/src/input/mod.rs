//! Reads files, folders and standard input into documents, as kubectl would.

mod builder;
mod cause;
mod decode;
mod document;
pub mod folder;
mod json;
mod lists;
mod map;
mod packing;
mod reading;
mod respell;
mod scalar;
mod texts;
mod tree;
mod yaml;

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Errors, Origin, Result};
use cause::Cause;
pub use document::Document;
use reading::{Purpose, Reading};
pub use texts::Texts;
pub use tree::{Content, Member, Tree};

pub const MOST_FILE_MIB: usize = 128;
/// The policy reads 127 levels, a few of which the request takes.
pub const MOST_NESTING: usize = 120;
pub const MOST_ALIASED_MIB: usize = 32;
/// kubectl refuses a document once over 99% of its values come from aliases.
pub const MOST_ALIASED_PER_WRITTEN: usize = 99;

/// Every document under a path, in a stable order. A duplicate key is an error.
pub fn read(path: &Path) -> Result<Vec<Document>> {
    let mut all = Vec::new();
    read_each(path, Purpose::Settings, |_, _, documents| {
        all.extend(documents);
        Ok(())
    })?;
    Ok(all)
}

/// Like [`read`], for more objects than fit in memory as trees: `take` gets one file's documents at
/// a time, and each outermost value under `packed_key` comes as a string that holds its JSON.
pub fn read_packed(
    path: &Path,
    packed_key: &str,
    mut take: impl FnMut(Document) -> Result<()>,
) -> Result<()> {
    read_each(path, Purpose::Schemas(packed_key), |_, _, documents| {
        documents.into_iter().try_for_each(&mut take)
    })
}

/// Like [`read`], for a caller that will quote lines. Standard input cannot be read a second time.
pub fn read_with_texts(path: &Path) -> Result<(Vec<Document>, Texts)> {
    let (mut all, mut texts) = (Vec::new(), Texts::default());
    read_each(path, Purpose::Settings, |origin, text, documents| {
        texts.insert(origin, text);
        all.extend(documents);
        Ok(())
    })?;
    Ok((all, texts))
}

/// The documents of one file, packed, and notes on what kubectl reads but is likely a mistake.
pub fn read_objects(file: &Path, is_from_folder: bool) -> Result<(Vec<Document>, Vec<String>)> {
    let mut reading = Reading::new(origin(file), Purpose::Objects, is_from_folder);
    let text = text_of(file, &mut reading)?;
    let documents = match parse(&text, &mut reading) {
        // Such as a dashboard or a lock file.
        Err(_) if is_from_folder && reading.is_too_large && !text.contains("apiVersion") => {
            let note = "passed over, since it is not a Kubernetes object";
            reading.notes = vec![format!("{}: {note}", reading.origin)];
            Vec::new()
        }
        other => other?,
    };
    Ok((documents, reading.notes))
}

/// The documents of a text that is in no file.
pub fn read_text(text: &str, origin: &Origin) -> Result<Vec<Document>> {
    parse(
        text,
        &mut Reading::new(origin.clone(), Purpose::Settings, false),
    )
}

pub fn origin(path: &Path) -> Origin {
    if path == "-" {
        Origin::of("standard input")
    } else {
        Origin::of(&path.to_string_lossy())
    }
}

pub fn is_folder(path: &Path) -> bool {
    path.is_dir() && path != "-"
}

/// An error names every bad file.
fn read_each(
    path: &Path,
    purpose: Purpose<'_>,
    mut take_file: impl FnMut(&Origin, String, Vec<Document>) -> Result<()>,
) -> Result<()> {
    let (is_from_folder, mut errors) = (is_folder(path), Errors::default());
    let files = match is_from_folder {
        true => folder::files_under(path, &mut errors),
        false => vec![path.to_owned()],
    };
    for file in files {
        let mut reading = Reading::new(origin(&file), purpose, is_from_folder);
        errors.sift(text_of(&file, &mut reading).and_then(|text| {
            let documents = parse(&text, &mut reading)?;
            take_file(&reading.origin, text, documents)
        }));
    }
    errors.into_result()
}

fn parse(text: &str, reading: &mut Reading<'_>) -> Result<Vec<Document>> {
    if !text.trim_start().starts_with(['{', '[']) {
        return yaml::parse(text, reading);
    }
    match json::parse(text, reading) {
        Ok(documents) => Ok(documents),
        Err(json::Failure::Refused(error)) => Err(error),
        // YAML's flow style opens in the same way.
        Err(json::Failure::NotJson(as_json)) => yaml::parse(text, reading).map_err(|as_yaml| {
            if reading.origin.file.ends_with(".json") {
                as_json
            } else {
                as_yaml
            }
        }),
    }
}

fn text_of(file: &Path, reading: &mut Reading<'_>) -> Result<String> {
    let bytes = bytes_of(file).map_err(|cause| reading.origin.error(cause))?;
    decode::text(bytes, reading)
}

fn bytes_of(path: &Path) -> std::result::Result<Vec<u8>, Cause> {
    static STDIN_IS_READ: AtomicBool = AtomicBool::new(false);
    let source: Box<dyn Read> = if path != "-" {
        Box::new(File::open(path).map_err(Cause::Io)?)
    } else if STDIN_IS_READ.swap(true, Ordering::Relaxed) {
        return Err(Cause::StdinTwice);
    } else {
        Box::new(io::stdin())
    };
    let (mut bytes, limit) = (Vec::new(), MOST_FILE_MIB << 20);
    // Unlike `read_to_end`, this touches no more memory than it fills.
    let mut source = io::BufReader::new(source.take(limit as u64 + 1));
    loop {
        let block = source.fill_buf().map_err(Cause::Io)?;
        match block.len() {
            0 if bytes.len() > limit => return Err(Cause::TooLarge),
            0 => return Ok(bytes),
            count => {
                bytes.extend_from_slice(block);
                source.consume(count);
            }
        }
    }
}
