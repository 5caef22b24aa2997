//! The parts of an admission request that rules read.

use crate::json::{Node, SyntaxError, Token};
use crate::value::is_unset;
use crate::walk::{Scope, Sides};

/// Why a payload cannot be judged. None of these holds any of its text.
#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error("the payload is not UTF-8")]
    NotText,
    #[error("the payload is not valid JSON: {0}")]
    NotJson(SyntaxError),
    #[error("the payload has no request")]
    NoRequest,
    #[error("request.{} is not {}", .0.join("."), .1)]
    WrongType(&'static [&'static str], &'static str),
    #[error("request.{0} is missing")]
    Missing(&'static str),
    #[error("request.operation is none of CREATE, UPDATE, DELETE and CONNECT")]
    UnknownOperation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Create,
    Update,
    Delete,
}

/// A group and version, with a kind or a resource.
#[derive(Clone, Copy)]
pub struct TypeName<'a> {
    pub group: &'a str,
    pub version: &'a str,
    pub name: &'a str,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub operation: Operation,
    pub kind: TypeName<'a>,
    pub resource: TypeName<'a>,
    pub dry_run: bool,
    pub user: &'a str,
    pub objects: Sides<Node<'a>>,
    groups: Option<Node<'a>>,
    subresource: &'a str,
    name: &'a str,
    namespace: &'a str,
}

impl<'a> Request<'a> {
    /// `None` for CONNECT, which has nothing to judge.
    pub fn read(request: Option<Node<'a>>) -> Result<Option<Self>, PayloadError> {
        let request = request
            .filter(|it| it.is_map())
            .ok_or(PayloadError::NoRequest)?;
        let fields = Fields(request);
        let operation = match fields.text(&["operation"])? {
            "CREATE" => Operation::Create,
            "UPDATE" => Operation::Update,
            "DELETE" => Operation::Delete,
            "CONNECT" => return Ok(None),
            _ => return Err(PayloadError::UnknownOperation),
        };
        let old = fields.typed(&["oldObject"], "a map", |it| it.is_map().then_some(it))?;
        let new = fields.typed(&["object"], "a map", |it| it.is_map().then_some(it))?;
        let objects = match (operation, old, new) {
            (Operation::Delete, ..) => Sides::of(old, None),
            (_, _, None) => return Err(PayloadError::Missing("object")),
            (Operation::Create, ..) => Sides::of(None, new),
            (Operation::Update, None, _) => return Err(PayloadError::Missing("oldObject")),
            (Operation::Update, ..) => Sides::of(old, new),
        };
        let kind = TypeName {
            group: fields.text(&["kind", "group"])?,
            version: fields.text(&["kind", "version"])?,
            name: fields.text(&["kind", "kind"])?,
        };
        if kind.name.is_empty() {
            return Err(PayloadError::Missing("kind.kind"));
        }
        let dry_run = fields.typed(&["dryRun"], "true or false", |it| match it.token() {
            Token::Bool(value) => Some(*value),
            _ => None,
        })?;
        Ok(Some(Request {
            operation,
            kind,
            resource: TypeName {
                group: fields.text(&["resource", "group"])?,
                version: fields.text(&["resource", "version"])?,
                name: fields.text(&["resource", "resource"])?,
            },
            dry_run: dry_run == Some(true),
            user: fields.text(&["userInfo", "username"])?,
            objects,
            groups: fields.typed(&["userInfo", "groups"], "a list", |it| {
                it.is_list().then_some(it)
            })?,
            subresource: fields.text(&["subResource"])?,
            name: fields.text(&["name"])?,
            namespace: fields.text(&["namespace"])?,
        }))
    }

    pub fn with_objects(self, objects: Sides<Node<'a>>) -> Self {
        Request { objects, ..self }
    }

    pub fn groups(&self) -> impl Iterator<Item = &'a str> {
        self.groups
            .into_iter()
            .flat_map(Node::items)
            .filter_map(Node::text)
    }

    /// The incoming object's metadata, or the stored one's on DELETE.
    pub fn metadata(&self, key: &str) -> Option<Node<'a>> {
        self.objects.latest()?.at(["metadata", key])
    }

    pub fn name(&self) -> &'a str {
        let given = |key| self.metadata(key)?.text().filter(|name| !name.is_empty());
        given("name")
            .or_else(|| given("generateName"))
            .unwrap_or(self.name)
    }

    pub fn namespace(&self) -> &'a str {
        if self.is_core("Namespace") {
            self.name()
        } else {
            self.namespace
        }
    }

    pub fn is_cluster_scoped(&self) -> bool {
        self.namespace.is_empty() || self.is_core("Namespace")
    }

    pub fn is_core(&self, kind: &str) -> bool {
        self.kind.group.is_empty() && self.kind.name == kind
    }

    pub fn is_scale(&self) -> bool {
        self.subresource == "scale"
    }

    pub fn scope(&self) -> Scope {
        if self.subresource == "status" {
            Scope::Status
        } else {
            Scope::Judged
        }
    }

    pub fn is_terminating(&self) -> bool {
        let stamp = self
            .objects
            .old
            .and_then(|it| it.at(["metadata", "deletionTimestamp"]));
        stamp.is_some_and(|stamp| !is_unset(stamp))
    }

    /// Whether the client wrote on top of a version that is no longer the stored one.
    pub fn is_stale(&self) -> bool {
        let versions = self
            .objects
            .and_then(|it| it.at(["metadata", "resourceVersion"])?.text());
        self.operation == Operation::Update
            && versions
                .new
                .is_some_and(|new| !new.is_empty() && Some(new) != versions.old)
    }
}

/// Reads a request's fields; an absent one and a `null` are the same.
struct Fields<'a>(Node<'a>);

impl<'a> Fields<'a> {
    fn typed<T>(
        &self,
        keys: &'static [&'static str],
        expected: &'static str,
        read: impl FnOnce(Node<'a>) -> Option<T>,
    ) -> Result<Option<T>, PayloadError> {
        let value = self.0.at(keys.iter().copied()).filter(|it| !it.is_null());
        let read = |value| read(value).ok_or(PayloadError::WrongType(keys, expected));
        value.map(read).transpose()
    }

    fn text(&self, keys: &'static [&'static str]) -> Result<&'a str, PayloadError> {
        Ok(self
            .typed(keys, "a string", Node::text)?
            .unwrap_or_default())
    }
}
