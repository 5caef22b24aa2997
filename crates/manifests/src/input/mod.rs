//! Reads files, folders and standard input into documents, as kubectl would.

mod builder;
mod context;
mod decode;
mod document;
mod error;
pub mod folder;
mod json;
mod lenient;
mod lists;
mod map;
mod scalar;
mod source_comments;
mod source_texts;
mod tree;
mod yaml;

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Errors, Origin, Result};
use context::{FileContext, Purpose};
use decode::decode;
use error::ReadError;

pub use document::Document;
pub use source_comments::SourceComment;
pub use source_texts::SourceTexts;
pub use tree::{Content, Member, Tree};

/// The size limit of one file.
const MAX_FILE_MIB: usize = 128;
/// The nesting limit of a document. The policy reads 127 levels, of which the admission request
/// takes a few.
pub const MAX_NESTING: usize = 120;
/// How much the aliases of one file may expand to.
const MAX_ALIASED_MIB: usize = 32;
/// How many values may come from aliases for each one that is written. kubectl refuses a document
/// once over 99% of its values come from aliases.
const MAX_ALIAS_RATIO: usize = 99;

/// Reads every document under a path, in a stable order. A duplicate key is an error.
pub fn read(path: &Path) -> Result<Vec<Document>> {
    let mut all = Vec::new();
    read_each(path, Purpose::Settings, |_, _, documents| {
        all.extend(documents);
        Ok(())
    })?;
    Ok(all)
}

/// Reads documents with large schemas in little memory.
///
/// `visit` is called after each file, and each outermost value under `packed_key` is replaced by a
/// string of its JSON.
pub fn read_packed(
    path: &Path,
    packed_key: &str,
    mut visit: impl FnMut(Document) -> Result<()>,
) -> Result<()> {
    read_each(path, Purpose::Schemas(packed_key), |_, _, documents| {
        documents.into_iter().try_for_each(&mut visit)
    })
}

/// Like [`read`], but also returns the files' text for quoting lines. Standard input could not be
/// read a second time.
pub fn read_with_texts(path: &Path) -> Result<(Vec<Document>, SourceTexts)> {
    let (mut all, mut texts) = (Vec::new(), SourceTexts::default());
    read_each(path, Purpose::Settings, |origin, text, documents| {
        texts.insert(origin, text);
        all.extend(documents);
        Ok(())
    })?;
    Ok((all, texts))
}

/// The content of a file of objects.
pub struct ObjectFile {
    /// Its documents, packed.
    pub documents: Vec<Document>,
    /// Notes on what kubectl accepts but is probably a mistake.
    pub notes: Vec<String>,
    /// The comments in which Helm names the template of the documents that follow.
    pub source_comments: Vec<SourceComment>,
}

/// Reads a file of objects.
pub fn read_objects(file: &Path, is_from_folder: bool) -> Result<ObjectFile> {
    let mut context = FileContext::new(origin(file), Purpose::Objects, is_from_folder);
    let bytes = read_bytes(file).map_err(|cause| context.origin.error(cause))?;
    let text = decode(&bytes, &mut context)?;
    object_file(&text, context)
}

/// Like [`read_objects`], for a text that is not in a file.
pub fn parse_objects(text: &str, origin: &Origin) -> Result<ObjectFile> {
    object_file(
        text,
        FileContext::new(origin.clone(), Purpose::Objects, false),
    )
}

fn object_file(text: &str, mut context: FileContext<'_>) -> Result<ObjectFile> {
    let is_from_folder = context.is_from_folder;
    let documents = match parse(text, &mut context) {
        // A folder of manifests may also hold a large dashboard or lock file.
        Err(_) if is_from_folder && context.is_too_large && !text.contains("apiVersion") => {
            let note = "skipped, since it is not a Kubernetes object";
            context.notes = vec![format!("{}: {note}", context.origin)];
            Vec::new()
        }
        other => other?,
    };
    Ok(ObjectFile {
        documents,
        notes: context.notes,
        source_comments: source_comments::find(text),
    })
}

/// Parses a text that is not in a file.
pub fn read_text(text: &str, origin: &Origin) -> Result<Vec<Document>> {
    let mut context = FileContext::new(origin.clone(), Purpose::Settings, false);
    parse(text, &mut context)
}

/// How a path is named in messages. `-` is standard input.
pub fn origin(path: &Path) -> Origin {
    if path == "-" {
        Origin::of("standard input")
    } else {
        Origin::of(&path.to_string_lossy())
    }
}

/// Whether a path is a folder, and not a file or `-`.
pub fn is_folder(path: &Path) -> bool {
    path.is_dir() && path != "-"
}

/// Calls `visit_file` for each file under a path. The error names every bad file.
fn read_each(
    path: &Path,
    purpose: Purpose<'_>,
    mut visit_file: impl FnMut(&Origin, &str, Vec<Document>) -> Result<()>,
) -> Result<()> {
    let (is_from_folder, mut errors) = (is_folder(path), Errors::default());
    let files = if is_from_folder {
        folder::files_under(path, folder::has_manifest_extension, &mut errors)
    } else {
        vec![path.to_owned()]
    };
    for file in files {
        let mut context = FileContext::new(origin(&file), purpose, is_from_folder);
        let bytes = read_bytes(&file).map_err(|cause| context.origin.error(cause));
        errors.ok_or_collect(bytes.and_then(|bytes| {
            let text = decode(&bytes, &mut context)?;
            let documents = parse(&text, &mut context)?;
            visit_file(&context.origin, &text, documents)
        }));
    }
    errors.into_result()
}

/// Parses a text as JSON if it looks like that, and otherwise as YAML.
fn parse(text: &str, context: &mut FileContext<'_>) -> Result<Vec<Document>> {
    if !text.trim_start().starts_with(['{', '[']) {
        return yaml::parse(text, context);
    }
    match json::parse(text, context) {
        Ok(documents) => Ok(documents),
        Err(json::JsonError::Invalid(error)) => Err(error),
        // YAML's flow style also starts with a bracket.
        Err(json::JsonError::NotJson(as_json)) => yaml::parse(text, context).map_err(|as_yaml| {
            let is_named_json = context.origin.file.ends_with(".json");
            if is_named_json { as_json } else { as_yaml }
        }),
    }
}

/// Reads a file or standard input, up to the size limit.
fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    static STDIN_IS_READ: AtomicBool = AtomicBool::new(false);
    let source: Box<dyn Read> = if path != "-" {
        Box::new(File::open(path).map_err(ReadError::Io)?)
    } else if STDIN_IS_READ.swap(true, Ordering::Relaxed) {
        return Err(ReadError::StdinTwice);
    } else {
        Box::new(io::stdin())
    };
    let (mut bytes, limit) = (Vec::new(), MAX_FILE_MIB << 20);
    // Unlike `read_to_end`, this touches no more memory than it fills.
    let mut source = io::BufReader::new(source.take(limit as u64 + 1));
    loop {
        let block = source.fill_buf().map_err(ReadError::Io)?;
        match block.len() {
            0 if bytes.len() > limit => return Err(ReadError::TooLarge),
            0 => return Ok(bytes),
            count => {
                bytes.extend_from_slice(block);
                source.consume(count);
            }
        }
    }
}
