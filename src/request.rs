//! The parts of an admission request that rules read.

use crate::json::{JsonRef, ScanLayout, SyntaxError, Token};
use crate::managed_fields::{Alias, OBJECT_LAYOUT};
use crate::names::{MAX_NAME_BYTES, is_its_own_namespace};
use crate::path::{Path, Step};
use crate::settings::{Operation, RequestedType, Scale, TypeName};
use crate::value::is_unset;
use crate::walk::{OldNew, Scope};

/// Why a payload cannot be judged. No variant quotes the payload, which may hold a Secret.
#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    /// The payload is not UTF-8.
    #[error("the payload is not UTF-8")]
    NotText,
    /// The payload is not JSON.
    #[error("the payload is not valid JSON: {0}")]
    NotJson(#[from] SyntaxError),
    /// The key `request` is missing, or is not a map.
    #[error("the payload has no request")]
    NoRequest,
    /// The field at these keys does not have the described type.
    #[error("request.{} is not {}", .0.join("."), .1)]
    WrongType(&'static [&'static str], &'static str),
    /// A required field is missing.
    #[error("request.{0} is missing")]
    Missing(&'static str),
    /// The operation is not one that Kubernetes sends.
    #[error("request.operation is none of CREATE, UPDATE, DELETE and CONNECT")]
    UnknownOperation,
    /// A Scale's `spec.replicas` is a map or a list.
    #[error("a Scale's spec.replicas is not a count")]
    NotACount,
}

const SCALE: &str = "scale";

/// The scan layout of a request, which keeps both objects' `managedFields` as raw JSON.
pub(crate) const REQUEST_LAYOUT: ScanLayout =
    ScanLayout::Map(&[("object", OBJECT_LAYOUT), ("oldObject", OBJECT_LAYOUT)]);

/// An admission request, borrowed from the payload's tokens.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// What the request does to its object.
    pub operation: Operation,
    /// Whether the request is a dry run.
    pub dry_run: bool,
    /// The authenticated user's name.
    pub user: &'a str,
    /// The field manager that the client names, if any.
    pub field_manager: Option<&'a str>,
    /// The stored object (`oldObject`) and the incoming one (`object`).
    pub objects: OldNew<JsonRef<'a>>,
    /// How many bytes the request's tokens take.
    pub memory: usize,
    pub(crate) uid: &'a str,
    pub(crate) kind: TypeName<'a>,
    pub(crate) resource: TypeName<'a>,
    pub(crate) subresource: &'a str,
    /// The whole request. `None` for one that is made up.
    pub(crate) json: Option<JsonRef<'a>>,
    groups: Option<JsonRef<'a>>,
    name: &'a str,
    namespace: &'a str,
}

impl<'a> Request<'a> {
    /// Reads an AdmissionReview's `request`. Returns `None` for CONNECT, which has nothing to
    /// judge.
    pub fn read(request: Option<JsonRef<'a>>) -> Result<Option<Self>, PayloadError> {
        let request = request
            .filter(|request| request.is_map())
            .ok_or(PayloadError::NoRequest)?;
        let fields = RequestFields(request);
        let operation = match fields.string(&["operation"])? {
            "CREATE" => Operation::Create,
            "UPDATE" => Operation::Update,
            "DELETE" => Operation::Delete,
            "CONNECT" => return Ok(None),
            _ => return Err(PayloadError::UnknownOperation),
        };
        let map = |keys| fields.typed(keys, "a map", |value| value.is_map().then_some(value));
        let (old, new) = (map(&["oldObject"])?, map(&["object"])?);
        let objects = match (operation, old, new) {
            (Operation::Delete, ..) => OldNew::of(old, None),
            (_, _, None) => return Err(PayloadError::Missing("object")),
            (Operation::Create, ..) => OldNew::of(None, new),
            (Operation::Update, None, _) => return Err(PayloadError::Missing("oldObject")),
            (Operation::Update, ..) => OldNew::of(old, new),
        };
        let kind = TypeName {
            group: fields.type_name(&["kind", "group"])?,
            version: fields.type_name(&["kind", "version"])?,
            name: fields.type_name(&["kind", "kind"])?,
        };
        if kind.name.is_empty() {
            return Err(PayloadError::Missing("kind.kind"));
        }
        let subresource = fields.string(&["subResource"])?;
        let is_a_count =
            |object: JsonRef<'a>| object.at(Scale::REPLICAS).is_none_or(JsonRef::is_scalar);
        if subresource == SCALE && !objects.into_iter().all(is_a_count) {
            return Err(PayloadError::NotACount);
        }
        let dry_run = fields.typed(&["dryRun"], "true or false", |value| match value.token() {
            Token::Bool(value) => Some(*value),
            _ => None,
        })?;
        Ok(Some(Request {
            operation,
            uid: request.get("uid").and_then(JsonRef::as_str).unwrap_or(""),
            kind,
            resource: TypeName {
                group: fields.type_name(&["resource", "group"])?,
                version: fields.type_name(&["resource", "version"])?,
                name: fields.type_name(&["resource", "resource"])?,
            },
            dry_run: dry_run == Some(true),
            user: fields.string(&["userInfo", "username"])?,
            field_manager: request
                .at(["options", "fieldManager"])
                .and_then(JsonRef::as_str),
            objects,
            memory: request.memory(),
            json: Some(request),
            groups: fields.typed(&["userInfo", "groups"], "a list", |value| {
                value.is_list().then_some(value)
            })?,
            subresource,
            name: fields.string(&["name"])?,
            namespace: fields.string(&["namespace"])?,
        }))
    }

    /// An UPDATE of an object of no particular kind, for finding out what a rule's checks would
    /// report.
    pub fn update(objects: OldNew<JsonRef<'a>>) -> Self {
        Request {
            operation: Operation::Update,
            dry_run: false,
            user: "",
            field_manager: None,
            objects,
            memory: 0,
            uid: "",
            kind: TypeName::default(),
            resource: TypeName::default(),
            json: None,
            groups: None,
            subresource: "",
            name: "",
            namespace: "",
        }
    }

    /// The same request with other objects.
    pub(crate) fn with_objects(self, objects: OldNew<JsonRef<'a>>) -> Self {
        Request { objects, ..self }
    }

    /// The user's groups.
    pub(crate) fn groups(&self) -> impl Iterator<Item = &'a str> {
        self.groups
            .into_iter()
            .flat_map(JsonRef::items)
            .filter_map(JsonRef::as_str)
    }

    /// A field of the incoming object's metadata, or of the stored object's on DELETE.
    pub(crate) fn metadata(&self, key: &str) -> Option<JsonRef<'a>> {
        self.objects.new_or_old()?.at(["metadata", key])
    }

    /// The value of an annotation in that metadata.
    pub(crate) fn annotation(&self, key: &str) -> Option<&'a str> {
        self.metadata("annotations")?.get(key)?.as_str()
    }

    /// The map in which a `request` path is read. `dryRun` is never unset there, and an empty
    /// `subResource` is, however the request is written.
    pub(crate) fn root_for(&self, path: &Path) -> Option<JsonRef<'a>> {
        match path.steps().first().and_then(Step::literal_key) {
            Some("dryRun") if !self.dry_run => Some(JsonRef::NO_DRY_RUN),
            Some("subResource") if self.subresource.is_empty() => None,
            _ => self.json,
        }
    }

    /// The UID of the stored object, as the request has it.
    pub(crate) fn stored_uid(&self) -> Option<&'a str> {
        self.json?.at(["oldObject", "metadata", "uid"])?.as_str()
    }

    /// The object's name, or its `generateName` if it has none yet.
    pub fn name(&self) -> &'a str {
        let given = |key| self.metadata(key)?.as_str().filter(|name| !name.is_empty());
        given("name")
            .or_else(|| given("generateName"))
            .unwrap_or(self.name)
    }

    /// The namespace that a rule's `namespaces` are matched against.
    pub fn namespace(&self) -> &'a str {
        if is_its_own_namespace(self.kind.group, self.kind.name) {
            self.name()
        } else {
            self.namespace
        }
    }

    /// Whether the object is cluster-scoped.
    pub(crate) fn is_cluster_scoped(&self) -> bool {
        self.namespace.is_empty() || is_its_own_namespace(self.kind.group, self.kind.name)
    }

    /// Whether the object is a core Secret.
    pub(crate) fn is_secret(&self) -> bool {
        self.kind.group.is_empty() && self.kind.name == "Secret"
    }

    /// The field of this kind that `managedFields` may record under another name, if there is one.
    pub(crate) fn alias(&self) -> Option<Alias> {
        self.is_secret().then_some(Alias::STRING_DATA)
    }

    /// Whether the request is for the `scale` subresource.
    pub(crate) fn is_scale(&self) -> bool {
        self.subresource == SCALE
    }

    /// The kind or resource that rules are selected by.
    pub(crate) fn requested_type(&self) -> RequestedType<'a> {
        if self.is_scale() {
            RequestedType::Scale(self.resource)
        } else {
            RequestedType::Object(self.kind)
        }
    }

    /// Whether the request is an UPDATE with two identical objects. Objects that are equal but
    /// written differently give `false`.
    pub(crate) fn changes_nothing(&self) -> bool {
        self.operation == Operation::Update && self.objects.are_identical()
    }

    /// The parts of the objects that this request can change.
    pub(crate) fn scope(&self) -> Scope {
        // Only an UPDATE is limited to the status: a write to a Service's status creates the whole
        // Service if there is none.
        if self.subresource == "status" && self.operation == Operation::Update {
            Scope::StatusChecks
        } else {
            Scope::Checks
        }
    }

    /// Whether the stored object has a `deletionTimestamp`.
    pub(crate) fn is_terminating(&self) -> bool {
        let timestamp = self
            .objects
            .old
            .and_then(|stored| stored.at(["metadata", "deletionTimestamp"]));
        timestamp.is_some_and(|timestamp| !is_unset(timestamp))
    }

    /// Whether the client's `resourceVersion` is no longer the stored one.
    pub(crate) fn is_stale(&self) -> bool {
        let versions = self
            .objects
            .and_then(|object| object.at(["metadata", "resourceVersion"])?.as_str());
        self.operation == Operation::Update
            && versions
                .new
                .is_some_and(|new| !new.is_empty() && Some(new) != versions.old)
    }
}

/// Typed access to a request's fields. An absent field and a `null` are the same.
struct RequestFields<'a>(JsonRef<'a>);

impl<'a> RequestFields<'a> {
    /// Reads the field at `keys`. If `read` rejects its value, the error says what was `expected`.
    fn typed<T>(
        &self,
        keys: &'static [&'static str],
        expected: &'static str,
        read: impl FnOnce(JsonRef<'a>) -> Option<T>,
    ) -> Result<Option<T>, PayloadError> {
        let value = self
            .0
            .at(keys.iter().copied())
            .filter(|value| !value.is_null());
        let read = |value| read(value).ok_or(PayloadError::WrongType(keys, expected));
        value.map(read).transpose()
    }

    /// Reads a group, version or kind. Its length is limited, since every rule's globs are matched
    /// against it before the budget starts.
    fn type_name(&self, keys: &'static [&'static str]) -> Result<&'a str, PayloadError> {
        let name = Some(self.string(keys)?).filter(|name| name.len() <= MAX_NAME_BYTES);
        name.ok_or(PayloadError::WrongType(keys, "a Kubernetes name"))
    }

    fn string(&self, keys: &'static [&'static str]) -> Result<&'a str, PayloadError> {
        Ok(self
            .typed(keys, "a string", JsonRef::as_str)?
            .unwrap_or_default())
    }
}
