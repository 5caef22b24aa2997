//! Builds the request that the API server would send for each kind of change.

use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::predict::{self, Update};
use field_guard_apiserver::request::AdmissionRequest;
use field_guard_apiserver::server;
use field_guard_apiserver::storage::{PostMutationSteps, is_live};
use field_guard_apiserver::{ApplyError, OnConflict, Updater, WriteResult, locate};
use field_guard_deploy::objects::Object;
use field_guard_deploy::request;
use field_guard_manifests::error::{Error, Result};
use field_guard_policy::names::split_api_version;
use serde_json::{Value, json};

use super::change::{CaseChange, PATCH_MANAGER, UpdateMethod};
use super::declared_owners::{self, has_no_owners};
use super::error::BadWrite;
use super::patches::{changed_identity_field, json_patched, merge_patched};
use super::sources::{ManifestSource, SourceLoader};
use super::suite::TestCase;

/// Builds the request of one case.
pub struct RequestBuilder<'a> {
    case: &'a TestCase,
    /// The stored object, or the one that is created.
    target: &'a Object,
    kind: Option<&'a Kind>,
    catalog: &'a Catalog,
    /// Assumptions, and likely mistakes in the case.
    pub notes: Vec<String>,
    /// What the API server does to the object after a revert.
    pub post_mutation: PostMutationSteps,
}

impl<'a> RequestBuilder<'a> {
    /// A builder for a change to `target`, which is the stored object or the one that is created.
    pub fn new(case: &'a TestCase, target: &'a Object, catalog: &'a Catalog) -> Self {
        RequestBuilder {
            case,
            target,
            kind: target.kind_in(catalog),
            catalog,
            notes: Vec::new(),
            post_mutation: PostMutationSteps::default(),
        }
    }

    /// The request for the case's change. A mutating policy is shown an unset replica count
    /// differently from a validating one, so `has_mutating_policy` says which comes first.
    pub fn build(
        &mut self,
        loader: &mut SourceLoader<'_>,
        has_mutating_policy: bool,
    ) -> Result<AdmissionRequest> {
        let TestCase { change, setup, .. } = self.case;
        let mut request = match change {
            CaseChange::Create(_) => {
                let incoming = self.target.as_stored(self.catalog, &mut self.notes)?;
                self.note_unknown_fields(&Value::Null, &incoming);
                self.request(Value::Null, incoming)
            }
            CaseChange::Update(method) => self.update(method, loader)?,
            CaseChange::Delete => self.request(self.stored()?, Value::Null),
            CaseChange::Scale(replicas) => self.scale((*replicas).into(), has_mutating_policy)?,
            CaseChange::Status(patch) => self.status(patch)?,
        };
        request.user_info = request::user_info(&setup.user, &setup.groups);
        request.user_info.extra = setup.user_extra.clone();
        request::set_dry_run(&mut request, setup.dry_run);
        request::add_options(&mut request, &setup.options);
        Ok(request)
    }

    /// The request that updates the object.
    fn update(
        &mut self,
        method: &UpdateMethod,
        loader: &mut SourceLoader<'_>,
    ) -> Result<AdmissionRequest> {
        let stored = self.stored()?;
        let manager = self.manager_or(method.default_manager());
        let update = match method {
            UpdateMethod::Apply(source) => {
                self.apply(stored, self.manifest(source, loader)?, manager)
            }
            UpdateMethod::ServerSideApply(source) => {
                self.apply_server_side(stored, &self.manifest(source, loader)?, manager)
            }
            UpdateMethod::Replace(source) => {
                self.replace(stored, self.manifest(source, loader)?, manager)
            }
            UpdateMethod::MergePatch(patch) => {
                let patched = merge_patched(&stored, patch);
                self.replace(stored, patched, manager)
            }
            UpdateMethod::JsonPatch(patch) => {
                let patched = json_patched(&stored, patch).map_err(|error| self.error(error))?;
                self.replace(stored, patched, manager)
            }
        };
        Ok(self.update_request(update?, manager))
    }

    /// The request that merges `patch` into the status, through the `status` subresource.
    fn status(&mut self, patch: &Value) -> Result<AdmissionRequest> {
        let lacks_status = |kind: &Kind| !kind.has_subresource("status");
        if self.kind.is_some_and(lacks_status) {
            let kind = self.target.identity.kind.clone();
            return Err(self.error(BadWrite::NoSubresource(kind, "status")));
        }
        let stored = self.stored()?;
        let manager = self.manager_or(PATCH_MANAGER);
        let patched = merge_patched(&stored, &json!({"status": patch}));
        let written = Updater::new(self.kind, manager).replace_status(&stored, patched)?;
        let update = self.finish(stored, written);
        let mut request = self.update_request(update, manager);
        request.sub_resource = Some("status".to_owned());
        Ok(request)
    }

    /// The request that writes `replicas` to the `scale` subresource.
    fn scale(&self, replicas: i64, has_mutating_policy: bool) -> Result<AdmissionRequest> {
        let kind_name = self.target.identity.kind.clone();
        let Some(kind) = self.kind else {
            return Err(self.error(BadWrite::UnknownScale(kind_name)));
        };
        let Some(path) = &kind.replicas_path else {
            return Err(self.error(BadWrite::NoSubresource(kind_name, "scale")));
        };
        let stored = self.stored()?;
        let old_replicas = match locate::all(path, &stored).first() {
            Some((_, value)) => match value.as_i64() {
                Some(count @ 0..) => count,
                _ => return Err(self.error(BadWrite::InvalidReplicas(path.to_string()))),
            },
            None if has_mutating_policy => request::UNSET_REPLICAS,
            None => 0,
        };
        let (parent, catalog) = (self.target, self.catalog);
        let request = request::for_scale(parent, &stored, old_replicas, replicas, catalog);
        Ok(request)
    }

    /// The stored object as the API server has it, with its status and its owners.
    fn stored(&self) -> Result<Value> {
        let mut written = self.target.to_json();
        // Creating a built-in object adds fields to it, but creating a custom one would drop its status.
        if !self.kind.is_some_and(Kind::is_built_in) {
            mark_as_live(&mut written);
        }
        let mut stored = predict::created(written, self.kind, &mut Vec::new())?;
        mark_as_live(&mut stored);
        declared_owners::declare(&mut stored, &self.case.setup.owners, self.kind)?;
        Ok(stored)
    }

    /// Loads the manifest of an update. It is in the stored object's namespace unless it names one.
    fn manifest(&self, source: &ManifestSource, loader: &mut SourceLoader<'_>) -> Result<Value> {
        let identity = &self.target.identity;
        let namespace = Some(identity.namespace.as_str()).filter(|name| !name.is_empty());
        let manifest = loader.load_one(source, namespace)?;
        if manifest.identity != *identity {
            let error = BadWrite::OtherObject(manifest.identity.to_string(), identity.to_string());
            return Err(self.error(error));
        }
        Ok(manifest.to_json())
    }

    /// Predicts an apply as `check` does, which tells from the stored object as it is written what
    /// was applied before.
    fn apply(&mut self, mut stored: Value, incoming: Value, manager: &str) -> Result<Update> {
        if self.case.setup.owners.is_empty() {
            stored = self.target.to_json();
        }
        let (identity, version) = (&self.target.identity, version_of(&incoming));
        let kind = self
            .catalog
            .version(&identity.group, version, &identity.kind);
        let prediction = predict::updated(Update { stored, incoming }, kind, &mut self.notes)?;
        self.post_mutation = prediction.post_mutation;
        let mut update = prediction.update;
        Updater::new(kind, manager).update_managed_fields(&update.stored, &mut update.incoming);
        Ok(update)
    }

    /// Applies a manifest server-side, forcing conflicts.
    fn apply_server_side(
        &mut self,
        stored: Value,
        manifest: &Value,
        manager: &str,
    ) -> Result<Update> {
        self.check_write(&stored, manifest)?;
        if self.kind.is_none() {
            let note = "the apply is assumed to replace each list as a whole; give the kind's CRD under crds";
            self.notes.push(note.to_owned());
        }
        let applied = Updater::new(self.kind, manager).apply(&stored, manifest, OnConflict::Force);
        let mut written = applied.map_err(|error| match error {
            ApplyError::Crd(error) => error,
            refusal => self.case.change_origin.error(refusal),
        })?;
        // A first apply invents owners for the stored fields, but a case that lists none has none.
        if has_no_owners(&stored)
            && let Some(metadata) = written.object["metadata"].as_object_mut()
        {
            metadata.remove("managedFields");
        }
        Ok(self.finish(stored, written))
    }

    /// Replaces the stored object, which is also how a patch ends.
    fn replace(&mut self, stored: Value, incoming: Value, manager: &str) -> Result<Update> {
        self.check_write(&stored, &incoming)?;
        let written = Updater::new(self.kind, manager).replace(&stored, incoming)?;
        Ok(self.finish(stored, written))
    }

    /// Fails if a write is to another object, and adds a note if the API server would drop its status.
    fn check_write(&mut self, stored: &Value, incoming: &Value) -> Result<()> {
        if let Some(field) = changed_identity_field(stored, incoming) {
            return Err(self.error(BadWrite::ChangedIdentity(field)));
        }
        if self.kind.is_some_and(|kind| kind.has_subresource("status"))
            && incoming.get("status").is_some()
            && incoming.get("status") != stored.get("status")
        {
            let note = "the API server drops a status from this write; to change the status, use the key status";
            self.notes.push(note.to_owned());
        }
        Ok(())
    }

    /// Keeps a write's notes and remaining steps, and returns its two objects.
    fn finish(&mut self, stored: Value, written: WriteResult) -> Update {
        self.post_mutation = written.post_mutation;
        self.notes.extend(written.notes);
        let incoming = written.object;
        Update { stored, incoming }
    }

    /// The request for an update by `manager`, with notes on likely mistakes in it.
    fn update_request(&mut self, update: Update, manager: &str) -> AdmissionRequest {
        let Update { stored, incoming } = update;
        if stored == incoming {
            let note =
                "the change leaves the stored object as it is, so it cannot violate any rule";
            self.notes.push(note.to_owned());
        }
        self.note_unknown_fields(&stored, &incoming);
        // An apply may use another version than the one that the stored object is written in.
        let version = version_of(&incoming).to_owned();
        let mut request = self.request(stored, incoming);
        request::set_version_of_resource(&mut request, &version);
        request.kind.version = version;
        request::set_field_manager(&mut request, manager);
        request
    }

    fn request(&self, stored: Value, incoming: Value) -> AdmissionRequest {
        request::for_write(self.target, stored, incoming, self.catalog)
    }

    /// Adds a note for each unknown field that the change adds to a built-in kind, since no rule
    /// matches a misspelled field. A custom kind gets its note when the field is pruned.
    fn note_unknown_fields(&mut self, stored: &Value, incoming: &Value) {
        let Some(kind) = self.kind.filter(|kind| kind.is_built_in()) else {
            return;
        };
        let already_stored = server::unknown_fields(stored, kind);
        for field in server::unknown_fields(incoming, kind) {
            if !already_stored.contains(&field) {
                let note = format!("a {} has no field {field}; is it misspelled?", kind.name);
                self.notes.push(note);
            }
        }
    }

    fn manager_or(&self, default: &'a str) -> &'a str {
        self.case.setup.field_manager.as_deref().unwrap_or(default)
    }

    fn error(&self, error: BadWrite) -> Error {
        self.case.change_origin.error(error)
    }
}

/// Makes an object look as if it had been read from a cluster.
fn mark_as_live(object: &mut Value) {
    if !is_live(object) {
        object["metadata"]["resourceVersion"] = "1".into();
    }
}

fn version_of(object: &Value) -> &str {
    split_api_version(object["apiVersion"].as_str().unwrap_or_default()).1
}
