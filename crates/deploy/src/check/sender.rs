//! Works out the request for one write to an object, and sends it through admission.

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::predict::{self, Update};
use field_guard_apiserver::request::{AdmissionRequest, GroupVersionResource};
use field_guard_apiserver::storage::PostMutationSteps;
use field_guard_manifests::error::Result;
use field_guard_policy::report::{Effect, ViolationMessage};
use k8s_openapi::api::authentication::v1::UserInfo;
use serde_json::Value;

use crate::admission::{Admission, Validation};
use crate::objects::{Object, sops};
use crate::request;
use crate::result::AdmissionResult;

/// The client that makes a deployment's requests.
pub(super) struct Sender<'a> {
    /// The admission chain that it sends them through.
    pub admission: Admission<'a>,
    /// The cluster's kinds.
    pub catalog: &'a Catalog,
    /// The user in each request.
    pub user: UserInfo,
    /// Whether each request is a dry run.
    pub dry_run: bool,
    /// The field manager in each request's options, if it is known.
    pub field_manager: Option<&'a str>,
}

/// The object that a request is for.
#[derive(Clone, Copy)]
pub(super) struct WriteTarget<'a> {
    /// The manifest, which gives the object's identity, version and origin.
    pub object: &'a Object,
    /// The resource's plural, if a cluster has confirmed it. Otherwise it comes from the catalog.
    pub plural: Option<&'a str>,
    /// Whether SOPS has encrypted the manifest or the stored object.
    pub is_encrypted: bool,
}

impl<'a> WriteTarget<'a> {
    /// The target that a manifest describes by itself.
    pub fn of(object: &'a Object) -> Self {
        WriteTarget {
            object,
            plural: None,
            is_encrypted: object.is_encrypted(),
        }
    }
}

/// A request that has been through admission.
pub(super) struct Sent {
    /// The cluster's answer.
    pub result: AdmissionResult,
    /// The request, as it is after any revert.
    pub request: AdmissionRequest,
}

impl Sender<'_> {
    /// Sends a write whose objects are already as the API server would store them.
    pub fn send(
        &self,
        target: WriteTarget<'_>,
        stored: Value,
        incoming: Value,
        validation: Validation,
    ) -> Result<Sent> {
        let mut request = self.request(target, stored, incoming);
        let (admission, origin) = (&self.admission, &target.object.document.origin);
        let post_mutation = Some(PostMutationSteps::default());
        let result = admission.admit(&mut request, post_mutation, origin, validation)?;
        Ok(Sent { result, request })
    }

    /// Predicts what the API server makes of a manifest that is created, and sends the creation.
    pub fn create(
        &self,
        target: WriteTarget<'_>,
        manifest: Value,
        validation: Validation,
    ) -> Result<Sent> {
        let mut notes = Vec::new();
        let incoming = predict::created(manifest, target.object.kind_in(self.catalog), &mut notes)?;
        let mut sent = self.send(target, Value::Null, incoming, validation)?;
        sent.result.notes.splice(..0, notes);
        Ok(sent)
    }

    /// Predicts what the API server makes of a manifest that is applied to a stored object, and sends
    /// the update.
    pub fn update(
        &self,
        target: WriteTarget<'_>,
        mut written: Update,
        validation: Validation,
    ) -> Result<Sent> {
        let are_owners_known =
            has_managed_fields(&written.stored) && has_managed_fields(&written.incoming);
        let stored_in_other_version = (written.stored["apiVersion"]
            != written.incoming["apiVersion"])
            .then(|| written.stored.clone());
        let mut notes = Vec::new();
        let mut with_changed_ciphertexts = None;
        if target.is_encrypted {
            let original = written.clone();
            if let Some(note) = sops::assume_unchanged(&mut written) {
                notes.push(note);
                with_changed_ciphertexts = Some(original);
            }
        }

        let kind = target.object.kind_in(self.catalog);
        let predict_request = |written: Update, notes: &mut Vec<String>| -> Result<_> {
            let post_mutation = PostMutationSteps::of(&written, kind);
            let Update { stored, incoming } = predict::updated(written, kind, notes)?;
            Ok((self.request(target, stored, incoming), Some(post_mutation)))
        };
        let (admission, origin) = (&self.admission, &target.object.document.origin);
        let (mut request, post_mutation) = predict_request(written, &mut notes)?;
        let mut inconclusive = Vec::new();
        if let Some(stored) = stored_in_other_version {
            inconclusive.extend(admission.check_stored_version(&request, stored));
        }
        if !are_owners_known {
            inconclusive.extend(admission.check_unknown_owners(&request));
        }
        let mut result = admission.admit(&mut request, post_mutation, origin, validation)?;
        if let Some(original) = with_changed_ciphertexts {
            let (mut request, post_mutation) = predict_request(original, &mut Vec::new())?;
            let if_changed = admission.admit(&mut request, post_mutation, origin, validation)?;
            inconclusive.extend(guarded_ciphertext(&result, &if_changed));
        }
        result.inconclusive.extend(inconclusive);
        result.notes.splice(..0, notes);
        Ok(Sent { result, request })
    }

    /// The request for a write, as this client makes it.
    fn request(&self, target: WriteTarget<'_>, stored: Value, incoming: Value) -> AdmissionRequest {
        let mut request = request::for_write(target.object, stored, incoming, self.catalog);
        request.user_info = self.user.clone();
        request.dry_run = self.dry_run;
        if let Some(manager) = self.field_manager {
            request::set_field_manager(&mut request, manager);
        }
        if let Some(plural) = target.plural {
            let kind = &request.kind;
            request.resource = GroupVersionResource::gvr(&kind.group, &kind.version, plural);
        }
        request
    }
}

fn has_managed_fields(object: &Value) -> bool {
    let entries = object["metadata"]["managedFields"].as_array();
    entries.is_some_and(|entries| !entries.is_empty())
}

/// Reports a rule that blocks an update only if the encrypted values changed with their ciphertexts.
fn guarded_ciphertext(
    if_unchanged: &AdmissionResult,
    if_changed: &AdmissionResult,
) -> Option<String> {
    let is_new = |violation: &ViolationMessage| {
        let mut known = if_unchanged.violations.iter();
        !known.any(|other| other.rule == violation.rule && other.path == violation.path)
    };
    let mut violations = if_changed.violations.iter();
    let blocking =
        violations.find(|violation| violation.effect != Effect::Warn && is_new(violation))?;
    Some(format!(
        "rule {} guards {}, which is encrypted with SOPS and may have changed; give the decrypted files",
        blocking.rule, blocking.path
    ))
}
