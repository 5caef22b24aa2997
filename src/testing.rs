//! Entry points for testing and fuzzing the parts that a verdict reveals too little about.

use std::cmp::Ordering;

use chrono::{DateTime, Utc};

pub use crate::cluster::ClusterAdapter;
use crate::json::{SyntaxError, Tokens};
use crate::lookup::{ListRef, LookupError, ObjectRef, ObjectSource};
use crate::managed_fields::OBJECT_LAYOUT;
#[cfg(feature = "schema")]
pub use crate::settings::schema::settings_schema;
pub use crate::value::Compare;

/// Scans a JSON text and serializes it again.
pub fn rewritten(json: &str) -> Result<serde_json::Result<String>, SyntaxError> {
    Ok(serde_json::to_string(&Tokens::parse(json)?.root()))
}

/// Like [`rewritten`] for a Kubernetes object, whose `managedFields` the scanner keeps as raw JSON.
pub fn rewritten_object(json: &str) -> Result<serde_json::Result<String>, SyntaxError> {
    let tokens = Tokens::parse_with(&OBJECT_LAYOUT, json)?;
    Ok(serde_json::to_string(&tokens.root()))
}

/// Compares two scalars that are given as JSON.
pub fn order(compare: Compare, a: &str, b: &str) -> Result<Option<Ordering>, SyntaxError> {
    Ok(crate::value::Equivalence::of(compare)
        .order(Tokens::parse(a)?.root(), Tokens::parse(b)?.root()))
}

/// A cluster that has no objects, and no clock.
pub struct EmptyCluster;

impl ObjectSource for EmptyCluster {
    fn find(&mut self, _: &ObjectRef) -> Result<(), LookupError> {
        Err(LookupError::NoSuchObject)
    }

    fn read(&mut self, _: &ObjectRef, _: &[String]) -> Result<String, LookupError> {
        Err(LookupError::NoSuchObject)
    }

    fn list(&mut self, _: &ListRef, _: &[String], _: usize) -> Result<String, LookupError> {
        Ok(r#"{"items": []}"#.to_owned())
    }

    fn now(&mut self) -> Option<DateTime<Utc>> {
        None
    }
}
