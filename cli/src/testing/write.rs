//! The request that the API server would send for each kind of change.

use field_guard_apiserver::secrets::PathLocating;
use field_guard_policy::names::split_api_version;
use serde_json::{Value, json};

use super::change::{Edit, PATCH_MANAGER};
use super::declared_owners;
use super::error::BadWrite;
use super::patches::{self, differing_identity, merged};
use super::sources::{Library, Source};
use super::suite::Case;
use field_guard_apiserver::kinds::structural::{is_live, with_status_of};
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::ownership::Writer;
use field_guard_apiserver::stored::{self, Storing, Update};
use field_guard_deploy::admission::{request, scale};
use field_guard_deploy::objects::Object;
use field_guard_manifests::error::{Error, Result};

/// Marks an object as one that has come from a cluster.
fn as_live(mut object: Value) -> Value {
    if !is_live(&object) {
        object["metadata"]["resourceVersion"] = "1".into();
    }
    object
}

pub struct Write<'a> {
    pub case: &'a Case,
    /// The stored object, or the one that is created.
    pub subject: &'a Object,
    pub kind: Option<&'a Kind>,
    pub catalog: &'a Catalog,
    pub notes: Vec<String>,
    pub storing: Storing,
}

impl Write<'_> {
    fn error(&self, cause: BadWrite) -> Error {
        self.case.change_origin.error(cause)
    }

    fn about(&self, operation: &str, old: Value, new: Value) -> Value {
        request::about(operation, self.subject, old, new, self.catalog)
    }

    fn is_built_in(&self) -> bool {
        self.kind.is_some_and(Kind::is_built_in)
    }

    pub fn creation(&mut self) -> Result<Value> {
        let incoming = self.subject.as_stored(self.catalog, &mut self.notes)?;
        self.note_unknown_fields(&Value::Null, &incoming);
        Ok(self.about("CREATE", Value::Null, incoming))
    }

    pub fn deletion(&self) -> Result<Value> {
        Ok(self.about("DELETE", self.stored()?, Value::Null))
    }

    /// The stored object as the server has it, with its status and its owners.
    fn stored(&self) -> Result<Value> {
        let written = self.subject.to_json();
        // A built-in kind's manifest gains fields by being created. A custom kind's would lose its status.
        let written = match self.is_built_in() {
            true => written,
            false => as_live(written),
        };
        let mut stored = as_live(stored::created(written, self.kind, &mut Vec::new())?);
        declared_owners::declare(&mut stored, &self.case.given.owners, self.kind)?;
        Ok(stored)
    }

    pub fn update(&mut self, edit: &Edit, library: &mut Library) -> Result<Value> {
        let stored = self.stored()?;
        let manager = self.case.given.field_manager.as_deref();
        let mut writer = Writer {
            manager: manager.unwrap_or(edit.usual_manager()),
            kind: self.kind,
            applied: None,
        };
        let mut update = match edit {
            Edit::Apply(source) => self.applied(stored, self.manifest(source, library)?)?,
            Edit::ServerSideApply(source) => {
                let manifest = self.manifest(source, library)?;
                self.insist_on_the_same(&stored, &manifest)?;
                if self.kind.is_none() {
                    let note = "the apply is taken to replace each list whole; give the kind's CRD under crds";
                    self.notes.push(note.to_owned());
                }
                let incoming = writer.apply(&stored, manifest);
                self.replaced(stored, incoming)?
            }
            Edit::Replace(source) => self.replaced(stored, self.manifest(source, library)?)?,
            Edit::MergePatch(patch) => {
                let incoming = merged(&stored, patch);
                self.replaced(stored, incoming)?
            }
            Edit::JsonPatch(patch) => {
                let incoming = patches::patched(&stored, patch).map_err(|it| self.error(it))?;
                self.replaced(stored, incoming)?
            }
        };
        writer.record(&mut update);
        let mut request = self.about_update(update);
        request::set_field_manager(&mut request, writer.manager);
        Ok(request)
    }

    fn about_update(&mut self, Update { stored, incoming }: Update) -> Value {
        if stored == incoming {
            let note = "the change leaves the stored object as it is, so no rule can object";
            self.notes.push(note.to_owned());
        }
        self.note_unknown_fields(&stored, &incoming);
        let mut request = self.about("UPDATE", stored, incoming);
        // An apply may be in another version than the stored object was written in.
        let api_version = request["object"]["apiVersion"].as_str().unwrap_or_default();
        let version = Value::from(split_api_version(api_version).1);
        request["kind"]["version"] = version.clone();
        request["resource"]["version"] = version;
        request
    }

    /// A misspelt field meets no rule. Those of a custom kind get their note when they are pruned.
    fn note_unknown_fields(&mut self, stored: &Value, incoming: &Value) {
        let Some(kind) = self.kind.filter(|it| it.is_built_in()) else {
            return;
        };
        let known_to_the_cluster = stored::unknown_fields(stored, kind);
        for field in stored::unknown_fields(incoming, kind) {
            if !known_to_the_cluster.contains(&field) {
                let note = format!("a {} has no field {field}; is it misspelt?", kind.name);
                self.notes.push(note);
            }
        }
    }

    /// It is in the stored object's namespace, unless it names another.
    fn manifest(&self, source: &Source, library: &mut Library) -> Result<Value> {
        let own = &self.subject.identity;
        let namespace = Some(own.namespace.as_str()).filter(|it| !it.is_empty());
        let manifest = library.one(source, namespace)?;
        if manifest.identity != *own {
            let cause = BadWrite::NotThePartner(manifest.identity.to_string(), own.to_string());
            return Err(self.error(cause));
        }
        Ok(manifest.to_json())
    }

    fn insist_on_the_same(&self, stored: &Value, incoming: &Value) -> Result<()> {
        match differing_identity(stored, incoming) {
            Some(field) => Err(self.error(BadWrite::OtherObject(field))),
            None => Ok(()),
        }
    }

    /// As in `check`, which tells by the stored object as it is written what was applied before.
    fn applied(&mut self, stored: Value, incoming: Value) -> Result<Update> {
        let stored = match self.case.given.owners.is_empty() {
            true => self.subject.to_json(),
            false => stored,
        };
        let version = split_api_version(incoming["apiVersion"].as_str().unwrap_or_default()).1;
        let identity = &self.subject.identity;
        let kind = (self.catalog).version(&identity.group, version, &identity.kind);
        self.updated(Update { stored, incoming }, kind)
    }

    fn updated(&mut self, written: Update, kind: Option<&Kind>) -> Result<Update> {
        self.storing = Storing::of(&written, kind);
        stored::updated(written, kind, &mut self.notes)
    }

    /// What the server makes of a whole object that takes the stored one's place.
    fn replaced(&mut self, stored: Value, mut incoming: Value) -> Result<Update> {
        self.insist_on_the_same(&stored, &incoming)?;
        for field in stored::SYSTEM_METADATA {
            if let Some(kept) = stored["metadata"].get(field)
                && incoming["metadata"].get(field).is_none()
            {
                incoming["metadata"][field] = kept.clone();
            }
        }
        if self.kind.is_some_and(|it| it.has_subresource("status")) {
            if (incoming.get("status")).is_some_and(|it| Some(it) != stored.get("status")) {
                let note = "the API server drops a status from this write; change it with status";
                self.notes.push(note.to_owned());
            }
            incoming = with_status_of(&stored, incoming);
        }
        if self.is_built_in() {
            // Of two live objects, the second replaces the first.
            return self.updated(Update { stored, incoming }, self.kind);
        }
        let incoming = stored::created(incoming, self.kind, &mut self.notes)?;
        Ok(Update { stored, incoming })
    }

    pub fn status(&mut self, patch: &Value) -> Result<Value> {
        if self.kind.is_some_and(|it| !it.has_subresource("status")) {
            let kind = self.subject.identity.kind.clone();
            return Err(self.error(BadWrite::NoSubresource(kind, "status")));
        }
        let stored = self.stored()?;
        let incoming = merged(&stored, &json!({"status": patch}));
        let incoming = stored::created(incoming, self.kind, &mut self.notes)?;
        let mut update = Update { stored, incoming };
        let writer = Writer {
            manager: (self.case.given.field_manager.as_deref()).unwrap_or(PATCH_MANAGER),
            kind: self.kind,
            applied: None,
        };
        writer.record(&mut update);
        let mut request = self.about_update(update);
        request["subResource"] = "status".into();
        request::set_field_manager(&mut request, writer.manager);
        Ok(request)
    }

    pub fn scale(&self, count: i32, has_mutating_policy: bool) -> Result<Value> {
        let name = self.subject.identity.kind.clone();
        let path = match self.kind.map(|it| &it.replicas_path) {
            Some(Some(path)) => path,
            Some(None) => return Err(self.error(BadWrite::NoSubresource(name, "scale"))),
            None => return Err(self.error(BadWrite::UnknownScale(name))),
        };
        let stored = self.stored()?;
        let old = match path.places_in(&stored).first() {
            Some((_, value)) => (value.as_i64().filter(|it| *it >= 0))
                .ok_or_else(|| self.error(BadWrite::NotACount(path.to_string())))?,
            None if has_mutating_policy => scale::NO_COUNT,
            None => 0,
        };
        Ok(scale::about(
            self.subject,
            &stored,
            old,
            count.into(),
            self.catalog,
        ))
    }
}
