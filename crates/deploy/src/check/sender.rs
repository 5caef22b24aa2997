//! Works out the request for one write to an object, and sends it through admission.

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::predict::{self, Prediction, Update, Write, WriteMethod};
use field_guard_apiserver::request::{AdmissionRequest, GroupVersionResource};
use field_guard_apiserver::server::{ServerRules, ServerVerdict, refusal};
use field_guard_apiserver::storage::{PostMutationSteps, is_live};
use field_guard_manifests::error::Result;
use field_guard_policy::report::{Effect, ViolationMessage};
use k8s_openapi::api::authentication::v1::UserInfo;
use serde_json::Value;

use super::conflict;
use super::data_loss::DataLossCheck;
use crate::admission::{Admission, Validation, variables};
use crate::objects::{Object, sops};
use crate::request;
use crate::result::{AdmissionResult, BAD_REQUEST};
use crate::tools::{Deployer, ObjectState, WritePlan};

/// The client that makes a deployment's requests.
pub(super) struct Sender<'a> {
    /// The admission chain that it sends them through.
    pub admission: Admission<'a>,
    /// The API server's own validation.
    pub server: &'a ServerRules<'a>,
    /// The cluster's kinds.
    pub catalog: &'a Catalog,
    /// The user in each request.
    pub user: UserInfo,
    /// Whether each request is a dry run.
    pub dry_run: bool,
    /// Whether the user has named the tool.
    pub is_tool_named: bool,
    /// Whether the writes' field managers are to be relied on for who takes a field. One that is only
    /// inferred from files is good enough for a merge, but not for that.
    pub is_manager_known: bool,
    /// The check for data loss, unless only policies are checked.
    pub data_loss: Option<DataLossCheck<'a>>,
}

/// A tool's write of one object.
pub(super) struct PlannedWrite<'a> {
    /// How it is written.
    pub plan: WritePlan,
    /// The tool.
    pub deployer: &'a Deployer<'a>,
    /// The object in `--old`, if the stored one comes from a cluster.
    pub previous: Option<&'a Object>,
}

impl PlannedWrite<'_> {
    /// The previous manifest as the tool sent it.
    pub fn previous_manifest(&self) -> Option<Value> {
        let mut manifest = self.previous?.unpacked().to_json();
        self.deployer.planner.add_metadata(&mut manifest);
        (!is_live(&manifest)).then_some(manifest)
    }

    /// The write as the offline API server takes it. `previous` is [`Self::previous_manifest`].
    pub fn as_write<'w>(&'w self, previous: Option<&'w Value>) -> Write<'w> {
        Write {
            method: self.plan.method,
            manager: &self.deployer.manager,
            migration: self.plan.migration,
            previous,
        }
    }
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
        manager: Option<&str>,
        validation: Validation,
    ) -> Result<Sent> {
        let mut request = self.request(target, Update { stored, incoming }, manager);
        let (admission, origin) = (&self.admission, &target.object.document.origin);
        let post_mutation = Some(PostMutationSteps::default());
        let result = admission.admit(&mut request, post_mutation, origin, validation)?;
        Ok(self.with_data_loss(Sent { result, request }))
    }

    /// Predicts what the API server makes of a tool's write of a manifest, and sends the request.
    /// `stored` is a live object, or the manifest that the tool created it from.
    pub fn write(
        &self,
        target: WriteTarget<'_>,
        stored: Option<Value>,
        manifest: Value,
        write: &PlannedWrite<'_>,
        mut validation: Validation,
    ) -> Result<Sent> {
        let mut inputs = Update {
            stored: stored.unwrap_or_default(),
            incoming: manifest,
        };
        write.deployer.planner.add_metadata(&mut inputs.incoming);
        if inputs.stored.is_object() && !is_live(&inputs.stored) {
            write.deployer.planner.add_metadata(&mut inputs.stored);
        }
        // For a stored manifest, the prediction has a note of its own.
        let replaces_live = write.plan.method == WriteMethod::Replace && is_live(&inputs.stored);
        let checks_server = validation == Validation::PoliciesAndServer;
        let mut decoded = ServerVerdict::default();
        // Ciphertexts are neither valid base64 nor of the right type.
        if checks_server && !target.is_encrypted {
            decoded = self.server.validate_manifest(
                &inputs.incoming,
                Some(&inputs.stored),
                write.plan.decoding,
            )?;
        }
        if self.admission.has_variables {
            variables::warn_instead(&mut decoded, &inputs.incoming);
        }
        // The API server validates no object that it cannot decode.
        if !decoded.refusals.is_empty() {
            validation = Validation::Policies;
        }

        let mut notes = Vec::new();
        let mut with_changed_ciphertexts = None;
        if target.is_encrypted && inputs.stored.is_object() {
            let original = inputs.clone();
            if let Some(note) = sops::assume_unchanged(&mut inputs) {
                notes.push(note);
                with_changed_ciphertexts = Some(original);
            }
        }
        let mut sent = self.predict_and_admit(target, inputs, write, validation)?;
        let result = &mut sent.result;
        if let Some(original) = with_changed_ciphertexts {
            let if_changed = self.predict_and_admit(target, original, write, validation)?;
            result
                .inconclusive
                .extend(guarded_ciphertext(result, &if_changed.result));
        }
        result.notes.splice(..0, notes);
        if replaces_live && result.is_invalid() {
            result.add_note(
                "the tool is told to replace it, which also removes what the cluster has added; an apply would keep that",
            );
        }
        result.add_server_answer_with_code(BAD_REQUEST, decoded);
        Ok(self.with_data_loss(sent))
    }

    /// The result of a write that the tool fails on before it sends anything.
    pub fn failed(
        &self,
        target: WriteTarget<'_>,
        stored: Option<&Value>,
        failure: ViolationMessage,
    ) -> AdmissionResult {
        let objects = Update {
            stored: stored.cloned().unwrap_or_default(),
            incoming: target.object.to_json(),
        };
        let request = self.request(target, objects, None);
        let mut result = AdmissionResult::new(&request, &target.object.document.origin);
        result.add_violation(failure);
        result
    }

    /// The failure of a tool that cannot read the previous manifest, because its version is removed.
    pub fn unreadable_previous(
        &self,
        object: &ObjectState<'_>,
        deployer: &Deployer<'_>,
    ) -> Option<ViolationMessage> {
        let previous = object.previous?;
        let is_unreadable = deployer.planner.reads_previous_manifests()
            && previous.api_version() != object.object.api_version()
            && self.catalog.is_built_in_group(&previous.identity.group)
            && self.server.is_unserved(&previous.to_json());
        is_unreadable.then(|| {
            refusal(
                "api-version",
                "apiVersion",
                format!(
                    "apiVersion: the deployed release has this object in {}, which is not served, so Helm cannot read the release",
                    previous.api_version()
                ),
                "Rewrite the stored release first, with the Helm plugin mapkubeapis.",
            )
        })
    }

    /// Predicts the objects that admission sees, and sends the request for them.
    fn predict_and_admit(
        &self,
        target: WriteTarget<'_>,
        inputs: Update,
        write: &PlannedWrite<'_>,
        validation: Validation,
    ) -> Result<Sent> {
        let are_owners_known = has_managed_fields(&inputs.stored)
            && (self.is_manager_known || has_managed_fields(&inputs.incoming));
        let is_update = inputs.stored.is_object();
        let stored_in_other_version = (is_update
            && inputs.stored["apiVersion"] != inputs.incoming["apiVersion"])
            .then(|| inputs.stored.clone());

        let mut notes = Vec::new();
        let mut prediction = self.predict(target, inputs, write, &mut notes)?;
        // The API server's rules report these fields themselves.
        if !self.checks_deployment() {
            notes.append(&mut prediction.pruning_notes);
        }
        if is_update && !are_owners_known {
            prediction.update.keep_stored_owners();
        }
        let manager = self
            .is_manager_known
            .then_some(write.deployer.manager.as_str());
        let first_apply = prediction.before_migration.map(|incoming| {
            let stored = prediction.update.stored.clone();
            let mut objects = Update { stored, incoming };
            if !are_owners_known {
                objects.keep_stored_owners();
            }
            self.request(target, objects, manager)
        });
        let mut request = self.request(target, prediction.update, manager);
        let (admission, origin) = (&self.admission, &target.object.document.origin);
        let mut inconclusive = Vec::new();
        if let Some(stored) = stored_in_other_version {
            inconclusive.extend(admission.check_stored_version(&request, stored));
        }
        if is_update && !are_owners_known {
            inconclusive.extend(admission.check_unknown_owners(&request));
        }
        let post_mutation = Some(prediction.post_mutation);
        let mut result = admission.admit(&mut request, post_mutation, origin, validation)?;
        let is_abandoned = result.is_invalid()
            && write
                .plan
                .migration
                .is_some_and(|migration| migration.may_fail);
        if let Some(mut first_apply) = first_apply.filter(|_| result.allowed || is_abandoned) {
            let post_mutation = Some(PostMutationSteps::default());
            let first = admission.admit(&mut first_apply, post_mutation, origin, validation)?;
            if !first.allowed || is_abandoned {
                (result, request) = (first, first_apply);
            }
        }
        if validation == Validation::PoliciesAndServer {
            result.add_server_refusals(BAD_REQUEST, prediction.refusals);
            let conflicts = prediction.conflicts.into_iter();
            let conflicts = conflicts.map(|conflict| (conflict.path.to_string(), conflict.manager));
            conflict::add(&mut result, conflicts);
        }
        result.inconclusive.extend(inconclusive);
        result.notes.splice(..0, notes);
        Ok(Sent { result, request })
    }

    /// What the API server makes of a write. Unless a tool is named, an incoming object that was
    /// exported from a cluster is an edit of the stored one, and not a manifest.
    fn predict(
        &self,
        target: WriteTarget<'_>,
        inputs: Update,
        write: &PlannedWrite<'_>,
        notes: &mut Vec<String>,
    ) -> Result<Prediction> {
        let kind = target.object.kind_in(self.catalog);
        if !self.is_tool_named && is_live(&inputs.incoming) {
            return predict::edited(inputs, kind, notes);
        }
        let previous = write.previous_manifest();
        predict::written(inputs, &write.as_write(previous.as_ref()), kind, notes)
    }

    /// Whether the whole deployment is checked, and not only the policies.
    fn checks_deployment(&self) -> bool {
        self.data_loss.is_some()
    }

    fn with_data_loss(&self, mut sent: Sent) -> Sent {
        if let Some(data_loss) = &self.data_loss {
            data_loss.check(&sent.request, &mut sent.result);
        }
        sent
    }

    /// The request for a write, as this client makes it.
    fn request(
        &self,
        target: WriteTarget<'_>,
        objects: Update,
        manager: Option<&str>,
    ) -> AdmissionRequest {
        let Update { stored, incoming } = objects;
        let mut request = request::for_write(target.object, stored, incoming, self.catalog);
        request.user_info = self.user.clone();
        request.dry_run = self.dry_run;
        if let Some(manager) = manager {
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
