//! A list of objects, reduced to the values that conditions read.
//!
//! The host's field masks leave `metadata` whole, and cannot reach past a wildcard. So a list is much
//! larger than what is needed of it. It is parsed one object at a time, and only once for all rules.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{ListRef, LookupError, LookupFailure};
use crate::budget::{self, MemoryReservation, Work};
use crate::json::{JsonRef, Tokens, ValueRows};
use crate::names::split_api_version;
use crate::path::Path;
use crate::request::Request;
use crate::value::Equivalence;
use crate::walk::{OldNew, PathOptions, PathPurpose, Scope, WalkNode, WalkPathsBuilder};

/// The most bytes of JSON in all the lists of one request.
pub const MAX_LIST_BYTES: usize = 32 << 20;
/// The most objects in all the lists of one request.
pub const MAX_LISTED_OBJECTS: usize = 30_000;

const TOO_LARGE: LookupError = LookupError::Failed(LookupFailure::ListTooLarge);
const MALFORMED: LookupError = LookupError::Failed(LookupFailure::Unknown);

/// How much of the limits on lists a request has used.
#[derive(Default)]
pub(super) struct ListAllowance {
    bytes: usize,
    objects: usize,
    /// The lists' JSON. It stays counted after it is freed, since a longer list cannot reuse the gap.
    memory: MemoryReservation,
}

impl ListAllowance {
    /// The size of the largest list that the request can still take.
    pub fn bytes_left(&self) -> usize {
        MAX_LIST_BYTES
            .saturating_sub(self.bytes)
            .min(budget::memory_left())
    }

    /// Splits a list's JSON into its items, if they are within the limits.
    fn take<'j>(&mut self, json: &'j str) -> Result<Vec<&'j RawValue>, LookupError> {
        #[derive(Deserialize)]
        struct List<'j> {
            #[serde(borrow)]
            items: Vec<&'j RawValue>,
        }

        if json.len() > self.bytes_left() {
            return Err(TOO_LARGE);
        }
        self.bytes += json.len();
        self.memory.grow(json.len());
        budget::spend(Work::Read(json.len()));
        let List { items } = serde_json::from_str(json).or(Err(MALFORMED))?;
        if self.objects + items.len() > MAX_LISTED_OBJECTS {
            return Err(TOO_LARGE);
        }
        self.objects += items.len();
        Ok(items)
    }
}

/// The listed objects of one kind, without the request's own.
pub struct ObjectList {
    /// A row for each object, with its name and then any namespace.
    names: ValueRows,
    /// The sorted paths that conditions read. Each has a row for each object, with what it selects.
    columns: Vec<(Path, ValueRows)>,
}

/// The name and namespace of a listed object.
pub(crate) struct ListedName<'l> {
    /// Its `metadata.name`.
    pub name: &'l str,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<&'l str>,
}

impl ObjectList {
    /// Parses the host's answer, and keeps what some sorted paths select in each object.
    pub(super) fn parse(
        json: &str,
        listed: &ListRef,
        paths: &[&Path],
        request: &Request<'_>,
        allowance: &mut ListAllowance,
    ) -> Result<ObjectList, LookupError> {
        let mut list = ObjectList {
            names: ValueRows::default(),
            columns: Vec::new(),
        };
        let mut walk_paths = WalkPathsBuilder::default();
        for (column, path) in paths.iter().enumerate() {
            budget::spend(Work::Values(20 * path.steps().len()));
            let purpose = PathPurpose::Entry(column);
            walk_paths.add(path, PathOptions::plain(purpose, Equivalence::default()));
            list.columns.push(((*path).clone(), ValueRows::default()));
        }
        let walk_paths = walk_paths.build();

        for item in budget::until_exhausted(allowance.take(json)?) {
            let tokens = Tokens::parse(item.get()).or(Err(MALFORMED))?;
            let object = tokens.root();
            let metadata = object.get("metadata").ok_or(MALFORMED)?;
            if is_own_object(metadata, listed, request) {
                continue;
            }
            list.names.push(metadata.get("name").ok_or(MALFORMED)?);
            metadata
                .get("namespace")
                .into_iter()
                .for_each(|value| list.names.push(value));
            list.names.end_row();
            let root = WalkNode::root(
                OldNew::of(None, Some(object)),
                Scope::Everything,
                &walk_paths,
            );
            root.select(&mut |node| {
                for column in node.entries() {
                    if let Some((_, rows)) = list.columns.get_mut(column)
                        && let Some(value) = node.field.values().new
                    {
                        rows.push(value);
                    }
                }
            });
            list.columns.iter_mut().for_each(|(_, rows)| rows.end_row());
        }
        Ok(list)
    }

    /// The objects' names, in the order of their rows.
    pub(crate) fn names(&self) -> impl Iterator<Item = ListedName<'_>> {
        budget::until_exhausted(0..self.names.len()).map(|row| {
            let mut values = self.names.row(row).filter_map(JsonRef::as_str);
            ListedName {
                name: values.next().unwrap_or_default(),
                namespace: values.next().filter(|namespace| !namespace.is_empty()),
            }
        })
    }

    /// What a path selects, with a row for each object. `None` unless some condition reads that path.
    pub(crate) fn column(&self, path: &Path) -> Option<&ValueRows> {
        let (among, bytes) = (self.columns.len(), 20 * path.steps().len());
        budget::spend(Work::Search { among, bytes });
        let index = self.columns.binary_search_by(|(own, _)| own.cmp(path));
        self.columns.get(index.ok()?).map(|(_, rows)| rows)
    }
}

/// Whether the listed object with this `metadata` is the one that the request writes.
fn is_own_object(metadata: JsonRef<'_>, listed: &ListRef, request: &Request<'_>) -> bool {
    let text = |key| {
        metadata
            .get(key)
            .and_then(JsonRef::as_str)
            .unwrap_or_default()
    };
    if text("name") != request.name() {
        return false;
    }
    let (group, _) = split_api_version(&listed.api_version);
    let is_same_kind = if request.is_scale() {
        // A Scale does not name its parent's kind, but it has its parent's UID.
        group == request.resource.group && request.stored_uid().is_none_or(|uid| uid == text("uid"))
    } else {
        group == request.kind.group && listed.kind == request.kind.name
    };
    is_same_kind && (request.is_cluster_scoped() || text("namespace") == request.namespace())
}
