//! Why a file cannot be read.

use super::{MAX_ALIAS_RATIO, MAX_ALIASED_MIB, MAX_FILE_MIB, MAX_NESTING};

/// The cause of an error in a file.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(std::io::Error),
    #[error("only one argument can read it")]
    StdinTwice,
    #[error("the file is over the limit of {MAX_FILE_MIB} MiB")]
    TooLarge,
    #[error(
        "the document is over the limit of {0} MiB by this line, which is more than an API server accepts"
    )]
    DocumentTooLarge(usize),
    #[error("not UTF-8, or UTF-16 with a byte order mark")]
    Encoding,
    #[error("not valid {0}: {1}")]
    Syntax(&'static str, String),
    #[error("nested over the limit of {MAX_NESTING} levels")]
    TooDeep,
    #[error("aliases expand to over the limit of {MAX_ALIASED_MIB} MiB")]
    AliasesTooLarge,
    #[error("aliases expand to over the limit of {MAX_ALIAS_RATIO} times what is written")]
    TooManyAliases,
    #[error("!!binary needs base64")]
    NotBase64,
    #[error("an alias refers to a value that contains it")]
    RecursiveAlias,
    #[error("duplicate key {0}, first given on line {1}")]
    DuplicateKey(String, usize),
    #[error(
        "a key must be a string, a number or a boolean; if this is a template, render it first"
    )]
    InvalidKey,
    #[error("the value of << must be a map, or a list of maps")]
    InvalidMerge,
    #[error("JSON cannot represent this value; put it in quotes")]
    NoJsonForm,
    #[error("not a valid {0}: {1}")]
    Malformed(&'static str, String),
}
