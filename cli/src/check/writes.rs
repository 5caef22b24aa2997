//! The admission requests that a change would cause.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::args::{CheckArgs, DryRun};
use crate::admission::request;
use crate::error::{Origin, Result};
use crate::input::{self, Document};
use crate::kinds::Catalog;
use crate::objects::{Identity, Object};
use crate::output::Output;
use crate::stored::{self, Update};

#[derive(Debug, thiserror::Error)]
enum BadChange {
    #[error("{0} is also at {1}")]
    DuplicateObject(String, Origin),
    #[error("not an AdmissionReview with a request")]
    NotAReview,
}

pub enum Write {
    Create(Object),
    Update { old: Box<Object>, new: Object },
    Delete(Object),
    Recorded(Document),
}

/// The incoming objects in their order, then the stored ones that have no partner.
pub fn between(old: Vec<Object>, new: Vec<Object>, output: &mut Output) -> Result<Vec<Write>> {
    refuse_duplicates(&old)?;
    refuse_duplicates(&new)?;
    let named = old.into_iter().filter(|it| !it.identity.name.is_empty());
    let mut stored: BTreeMap<Identity, Object> =
        named.map(|it| (it.identity.clone(), it)).collect();
    let mut writes = Vec::new();
    for new in new {
        writes.push(match stored.remove(&new.identity) {
            Some(old) => Write::Update {
                old: Box::new(old),
                new,
            },
            None => Write::Create(new),
        });
    }
    note_lost_partners(&writes, stored.keys(), output);
    writes.extend(stored.into_values().map(Write::Delete));
    Ok(writes)
}

/// A manifest that leaves its namespace to kubectl would pass as a CREATE beside a DELETE.
fn note_lost_partners<'i>(
    writes: &[Write],
    deleted: impl Iterator<Item = &'i Identity>,
    output: &mut Output,
) {
    let deleted: BTreeMap<_, _> = deleted
        .map(|it| ((&it.group, &it.kind, &it.name), &it.namespace))
        .collect();
    for write in writes {
        if let Write::Create(Object {
            identity: it,
            document,
        }) = write
            && document.at(&["metadata", "namespace"]).is_none()
            && let Some(namespace) = deleted.get(&(&it.group, &it.kind, &it.name))
        {
            output.note(format!(
                "{}: {it} is taken to be new; if it is the one in {namespace}, give -n {namespace}",
                document.origin
            ));
        }
    }
}

pub fn refuse_duplicates(objects: &[Object]) -> Result<()> {
    let mut seen = BTreeMap::new();
    for Object { identity, document } in objects.iter().filter(|it| !it.identity.name.is_empty()) {
        if let Some(first) = seen.insert(identity, &document.origin) {
            return Err(document.origin.error(BadChange::DuplicateObject(
                identity.to_string(),
                first.clone(),
            )));
        }
    }
    Ok(())
}

/// Each document is an AdmissionReview, or its request alone as kwctl takes it.
pub fn from_reviews(path: &Path) -> Result<Vec<Write>> {
    let documents = input::read(path)?;
    if documents.is_empty() {
        return Err(input::origin(path).error(BadChange::NotAReview));
    }
    let recorded = |review: Document| {
        let request = review.get("request").unwrap_or(review);
        match request.get("operation") {
            Some(_) => Ok(Write::Recorded(request)),
            None => Err(request.origin.error(BadChange::NotAReview)),
        }
    };
    documents.into_iter().map(recorded).collect()
}

impl Write {
    pub fn origin(&self) -> &Origin {
        match self {
            Write::Create(object) | Write::Update { new: object, .. } | Write::Delete(object) => {
                &object.document.origin
            }
            Write::Recorded(document) => &document.origin,
        }
    }

    /// The incoming object, as it is written.
    pub fn incoming(&self) -> Option<Document> {
        match self {
            Write::Create(new) | Write::Update { new, .. } => Some(new.document.clone()),
            Write::Delete(_) => None,
            Write::Recorded(request) => request.get("object"),
        }
    }

    pub fn request(
        &self,
        args: &CheckArgs,
        catalog: &Catalog,
        notes: &mut Vec<String>,
    ) -> Result<Value> {
        let mut request = match self {
            Write::Create(new) => {
                let incoming = new.as_stored(catalog, notes)?;
                request::about("CREATE", new, Value::Null, incoming, catalog)
            }
            Write::Delete(old) => {
                let stored = old.as_stored(catalog, &mut Vec::new())?;
                request::about("DELETE", old, stored, Value::Null, catalog)
            }
            Write::Update { old, new } => {
                let written = Update {
                    stored: old.to_json(),
                    incoming: new.to_json(),
                };
                let Update { stored, incoming } =
                    stored::updated(written, new.kind_in(catalog), notes)?;
                request::about("UPDATE", new, stored, incoming, catalog)
            }
            Write::Recorded(document) => document.tree.to_json(),
        };
        if args.user.is_some() || !args.groups.is_empty() {
            let user = args
                .user
                .as_deref()
                .or(request["userInfo"]["username"].as_str())
                .unwrap_or_default();
            request["userInfo"] = request::user_info(user, &args.groups);
        }
        if let Some(mode) = args.dry_run {
            request["dryRun"] = (mode == DryRun::Server).into();
        }
        Ok(request)
    }
}
