//! The admission requests that a change would cause.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::args::{CheckArgs, DryRun};
use crate::output::Output;
use field_guard_deploy::admission::request;
use field_guard_deploy::objects::{Identity, Object};
use field_guard_manifests::error::{Errors, Origin, Result};
use field_guard_manifests::input::{self, Document};

#[derive(Debug, thiserror::Error)]
enum BadChange {
    #[error(
        "{0} is also at {1}, and the two differ; check one environment at a time, or leave one out with --exclude"
    )]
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
    let mut errors = Errors::default();
    let [old, new] = [old, new].map(|side| errors.sift(without_copies(side)).unwrap_or_default());
    errors.into_result()?;
    let named = old.into_iter().filter(|it| !it.identity.name.is_empty());
    let mut stored: BTreeMap<Identity, Document> =
        named.map(|it| (it.identity, it.document)).collect();
    let object = |(identity, document)| Object { identity, document };
    let mut writes = Vec::with_capacity(new.len());
    for new in new {
        writes.push(match stored.remove_entry(&new.identity).map(object) {
            Some(old) => Write::Update {
                old: Box::new(old),
                new,
            },
            None => Write::Create(new),
        });
    }
    writes.extend(stored.into_iter().map(object).map(Write::Delete));
    note_lost_partners(&writes, output);
    Ok(writes)
}

/// Notes the updates that may pass as a CREATE beside a DELETE, because one side leaves its
/// namespace to the deploying tool.
fn note_lost_partners(writes: &[Write], output: &mut Output) {
    let mut deleted = BTreeMap::new();
    for write in writes {
        if let Write::Delete(old) = write {
            let Identity {
                group, kind, name, ..
            } = &old.identity;
            deleted.insert((group, kind, name), old);
        }
    }
    let names_no_namespace = |object: &Object| {
        let written = object.document.unpacked().at(&["metadata", "namespace"]);
        written.is_none_or(|namespace| namespace.tree.text().is_none_or(str::is_empty))
    };
    for write in writes {
        let Write::Create(new) = write else {
            continue;
        };
        let Identity {
            group, kind, name, ..
        } = &new.identity;
        let Some(&old) = deleted.get(&(group, kind, name)) else {
            continue;
        };
        let (unclear, other) = match (names_no_namespace(new), names_no_namespace(old)) {
            (true, _) => (new, old),
            (false, true) => (old, new),
            (false, false) => continue,
        };
        let (origin, namespace) = (&unclear.document.origin, &other.identity.namespace);
        output.note(format!(
            "{origin}: {} has no partner; if it is the one in {namespace}, give -n {namespace}",
            unclear.identity
        ));
    }
}

/// Applying an equal copy changes nothing. Of copies that differ, the tools do not agree which wins.
pub fn without_copies(mut objects: Vec<Object>) -> Result<Vec<Object>> {
    let mut errors = Errors::default();
    let mut firsts: BTreeMap<&Identity, &Object> = BTreeMap::new();
    let mut is_copy = Vec::with_capacity(objects.len());
    for object in &objects {
        let Object { identity, document } = object;
        let first = *firsts.entry(identity).or_insert(object);
        let has_namesake = !std::ptr::eq(first, object) && !identity.name.is_empty();
        if has_namesake && first.unpacked().to_json() != object.unpacked().to_json() {
            let first = first.document.origin.clone();
            let cause = BadChange::DuplicateObject(identity.to_string(), first);
            errors.push(document.origin.error(cause));
        }
        is_copy.push(has_namesake);
    }
    let mut is_copy = is_copy.into_iter();
    objects.retain(|_| is_copy.next() == Some(false));
    errors.into_result().map(|()| objects)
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
    /// A copy to judge, whose memory is free again once it is dropped.
    pub fn unpacked(&self) -> Write {
        match self {
            Write::Create(new) => Write::Create(new.unpacked()),
            Write::Update { old, new } => Write::Update {
                old: Box::new(old.unpacked()),
                new: new.unpacked(),
            },
            Write::Delete(old) => Write::Delete(old.unpacked()),
            Write::Recorded(request) => Write::Recorded(request.unpacked()),
        }
    }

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
}

/// A request as the user of the command line makes it.
pub fn as_asked(mut request: Value, args: &CheckArgs) -> Value {
    if args.user.is_some() || !args.groups.is_empty() {
        let user = args
            .user
            .as_deref()
            .or(request["userInfo"]["username"].as_str())
            .unwrap_or_default();
        request["userInfo"] = request::user_info(user, &args.groups);
    }
    if let Some(mode) = args.dry_run {
        request::set_dry_run(&mut request, mode == DryRun::Server);
    }
    request
}
