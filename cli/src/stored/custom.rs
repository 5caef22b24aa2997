//! A CRD's pruning and defaults.

use serde_json::Value;

use super::Update;
use crate::kinds::Kind;

pub fn created(written: Value, _kind: &Kind, _notes: &mut Vec<String>) -> Value {
    written
}

pub fn updated(written: Update, _kind: &Kind, _notes: &mut Vec<String>) -> Update {
    written
}
