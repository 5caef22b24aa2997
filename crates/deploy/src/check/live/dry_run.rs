//! Has the cluster dry-run the requests that a tool would make for one object.

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::predict::{self, Prediction, Update, WriteMethod};
use field_guard_apiserver::server::Decoding;
use field_guard_apiserver::storage::SYSTEM_METADATA;
use field_guard_apiserver::{ManagedFields, OnConflict};
use field_guard_client::{ClusterClient, DryRunResponse, DryRunWrite, FieldConflict};
use field_guard_manifests::error::Result;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::diff::{has_removals, merge_patch};
use super::managers;
use super::stored::LiveObject;
use crate::check::sender::PlannedWrite;
use crate::objects::Object;
use crate::tools::{Deployer, ObjectState, Plan, Trigger, WritePlan};

/// How often to try an object that someone else keeps changing.
const MAX_ATTEMPTS: usize = 5;

/// The `metadata` of an exported object that a write would refuse, or treat as a precondition.
const EXPORTED_METADATA: [&str; 4] = [
    "managedFields",
    "resourceVersion",
    "uid",
    "creationTimestamp",
];

/// An incoming object, with all that the inputs and the cluster say about its past.
#[derive(Clone)]
pub(super) struct Incoming {
    /// The manifest, and the stored object.
    pub live: LiveObject,
    /// The manifest's content.
    pub manifest: Value,
    /// The object in `--old`.
    pub previous: Option<Object>,
}

impl Incoming {
    /// Combines the two. Unless `is_sent_as_written`, an exported object is made a plain manifest.
    pub fn new(live: LiveObject, previous: Option<Object>, is_sent_as_written: bool) -> Self {
        let mut manifest = live.object.unpacked().to_json();
        if !is_sent_as_written && let Some(metadata) = manifest["metadata"].as_object_mut() {
            metadata.retain(|key, _| !EXPORTED_METADATA.contains(&key.as_str()));
        }
        Incoming {
            live,
            manifest,
            previous,
        }
    }

    /// The object as a tool sees it.
    pub fn state(&self) -> ObjectState<'_> {
        ObjectState {
            object: &self.live.object,
            manifest: &self.manifest,
            stored: self.live.stored.as_ref(),
            previous: self.previous.as_ref(),
            manager: "",
        }
    }
}

/// Everything that the cluster says about one tool's deployment of one object.
pub(super) struct DryRun<'t> {
    /// The object, as it was last read.
    pub incoming: Incoming,
    /// The tool.
    pub deployer: Deployer<'t>,
    /// What the tool does.
    pub plan: Plan,
    /// The result of the write, or `None` if there is none, or the cluster cannot try it.
    pub write: Option<TriedWrite>,
    /// The results of the deletion and the creation, if the tool may replace the stored object.
    pub replacement: Option<[DryRunResponse; 2]>,
}

/// The result of a write.
pub(super) struct TriedWrite {
    /// The cluster's response. After a conflict, it is the response to a forced apply.
    pub response: DryRunResponse,
    /// The conflicts that make the apply fail.
    pub conflicts: Vec<FieldConflict>,
    /// Why the tool's patch fails or loses something. The cluster is sent only the patch's result.
    pub patch_failures: Vec<ViolationMessage>,
}

impl From<DryRunResponse> for TriedWrite {
    fn from(response: DryRunResponse) -> Self {
        TriedWrite {
            response,
            conflicts: Vec::new(),
            patch_failures: Vec::new(),
        }
    }
}

impl<'t> DryRun<'t> {
    /// Tries the writes that a tool's deployment of an object could involve.
    pub async fn run(
        incoming: Incoming,
        deployer: Deployer<'t>,
        cluster: &ClusterClient,
        catalog: &Catalog,
    ) -> Result<Self> {
        let mut run = DryRun::try_once(incoming, deployer, cluster, catalog).await?;
        for _ in 1..MAX_ATTEMPTS {
            if !run.had_concurrent_write() {
                break;
            }
            let mut incoming = run.incoming;
            incoming.live = LiveObject::read(incoming.live.object, cluster, catalog).await?;
            run = DryRun::try_once(incoming, run.deployer, cluster, catalog).await?;
        }
        Ok(run)
    }

    async fn try_once(
        incoming: Incoming,
        deployer: Deployer<'t>,
        cluster: &ClusterClient,
        catalog: &Catalog,
    ) -> Result<Self> {
        let mut run = DryRun {
            plan: deployer.plan(&incoming.state()),
            incoming,
            deployer,
            write: None,
            replacement: None,
        };
        let live = &run.incoming.live;
        let identity = &live.object.identity;
        let (Plan::Write(plan), Some(resource)) = (&run.plan, &live.resource) else {
            return Ok(run);
        };
        // The API server would mistake ciphertexts for the real values.
        if live.object.is_encrypted() || !(identity.name.is_empty() || identity.is_addressable()) {
            return Ok(run);
        }
        let mut manifest = run.incoming.manifest.clone();
        run.deployer.planner.add_metadata(&mut manifest);
        let writer = Writer {
            cluster,
            catalog,
            incoming: &run.incoming,
            write: run.planned_write(*plan),
            request: DryRunWrite {
                resource,
                object: &manifest,
                stored: live.stored.as_ref(),
                field_manager: &run.deployer.manager,
                is_strict: plan.decoding != Decoding::Warn,
            },
        };
        let replacement = plan.replacement.filter(|_| live.stored.is_some());
        let may_update = replacement
            .is_none_or(|replacement| matches!(replacement.trigger, Trigger::InvalidUpdate { .. }));
        let write = if may_update {
            Some(writer.write().await?)
        } else {
            None
        };
        let is_refused = write
            .as_ref()
            .is_none_or(|write| write.response.outcome.is_err());
        if replacement.is_some() && is_refused {
            let deletion = cluster.dry_run_delete(&writer.request).await?;
            run.replacement = Some([deletion, writer.create().await?]);
        }
        run.write = write;
        Ok(run)
    }

    /// The tool's write, for an offline prediction.
    pub fn planned_write(&self, plan: WritePlan) -> PlannedWrite<'_> {
        PlannedWrite {
            plan,
            deployer: &self.deployer,
            previous: self.incoming.previous.as_ref(),
        }
    }

    /// The manifest.
    pub fn object(&self) -> &Object {
        &self.incoming.live.object
    }

    /// The object that the cluster has now.
    pub fn stored(&self) -> Option<&Value> {
        self.incoming.live.stored.as_ref()
    }

    /// The object that the write would store, if the cluster accepts it.
    pub fn applied_object(&self) -> Option<&Value> {
        self.write.as_ref()?.response.outcome.as_ref().ok()
    }

    /// Whether someone wrote between the read and the dry run, so that their change looks like ours.
    pub fn had_concurrent_write(&self) -> bool {
        fn resource_version(object: &Value) -> Option<&Value> {
            object.pointer("/metadata/resourceVersion")
        }
        match self.write.as_ref().map(|write| &write.response.outcome) {
            Some(Ok(applied)) => {
                resource_version(applied) != self.stored().and_then(resource_version)
            }
            Some(Err(refusal)) => refusal.is_stale(),
            None => false,
        }
    }

    /// If the write changes the spec of a stored CRD, the group and kind that the CRD defines.
    pub fn changed_crd(&self) -> Option<(&str, &str)> {
        let spec = &self.applied_object()?["spec"];
        if !self.object().identity.is_crd() || *spec == self.stored()?["spec"] {
            return None;
        }
        spec["group"].as_str().zip(spec["names"]["kind"].as_str())
    }
}

/// Sends the dry runs of one write.
struct Writer<'a> {
    cluster: &'a ClusterClient,
    catalog: &'a Catalog,
    incoming: &'a Incoming,
    write: PlannedWrite<'a>,
    /// The request, with the manifest as the tool sends it.
    request: DryRunWrite<'a>,
}

impl Writer<'_> {
    /// Tries the write as the tool would make it.
    async fn write(&self) -> Result<TriedWrite> {
        let has_name = !self.incoming.live.object.identity.name.is_empty();
        match (self.write.plan.method, self.request.stored) {
            (WriteMethod::ServerSideApply(on_conflict), _) if has_name => {
                self.apply(on_conflict).await
            }
            (_, None) => Ok(self.create().await?.into()),
            (WriteMethod::Replace, Some(_)) => {
                Ok(self.cluster.dry_run_replace(&self.request).await?.into())
            }
            (_, Some(stored)) => self.patch(stored, self.predict(stored)?).await,
        }
    }

    /// Tries to create the object.
    async fn create(&self) -> Result<DryRunResponse> {
        let object = &self.predict(&Value::Null)?.merged;
        let request = DryRunWrite {
            object,
            ..self.request
        };
        self.cluster.dry_run_create(&request).await
    }

    /// Tries a server-side apply, and after a conflict a forced one, so that policies get an object.
    async fn apply(&self, on_conflict: OnConflict) -> Result<TriedWrite> {
        let stored = self.request.stored.unwrap_or(&Value::Null);
        let manifest = self.request.object.clone();
        let object = &managers::with_tool_metadata(manifest, stored, self.request.field_manager);
        let request = DryRunWrite {
            object,
            ..self.request
        };
        let mut tried = TriedWrite::from(self.cluster.dry_run_apply(&request, on_conflict).await?);
        if let Err(refusal) = &mut tried.response.outcome
            && !refusal.conflicts.is_empty()
        {
            tried.conflicts = std::mem::take(&mut refusal.conflicts);
            tried.response = self
                .cluster
                .dry_run_apply(&request, OnConflict::Force)
                .await?;
        }
        self.migrate(tried, stored).await
    }

    /// Corrects the result of an apply for the fields that the tool takes over from other managers.
    /// That takes a write of its own, on which no dry run can build, so its effect is sent as a patch.
    async fn migrate(&self, mut tried: TriedWrite, stored: &Value) -> Result<TriedWrite> {
        let Some(migration) = self.write.plan.migration else {
            return Ok(tried);
        };
        let managers = ManagedFields::of(stored).unwrap_or_default();
        let mut taken_over = managers.entries().to_vec();
        taken_over.retain(migration.takes_over);
        if taken_over.is_empty() {
            return Ok(tried);
        }
        if migration.is_before_apply {
            let is_taken_over =
                |manager: &str| taken_over.iter().any(|entry| entry.manager == manager);
            tried
                .conflicts
                .retain(|conflict| !is_taken_over(&conflict.manager));
        }
        let before_removals = match &tried.response.outcome {
            Ok(applied) => applied,
            // The cause may be a field that the apply leaves behind, such as a probe's old handler.
            Err(refusal) if migration.is_before_apply && !refusal.violates_schema => stored,
            Err(_) => return Ok(tried),
        };
        let prediction = self.predict(stored)?;
        if has_removals(
            &without_system_metadata(before_removals),
            &prediction.update.incoming,
        ) {
            tried.response = self.patch(stored, prediction).await?.response;
        }
        Ok(tried)
    }

    /// Tries the patch that has the predicted result.
    async fn patch(&self, stored: &Value, prediction: Prediction) -> Result<TriedWrite> {
        let [before, after] = [stored, &prediction.merged].map(without_system_metadata);
        let mut patch = merge_patch(&before, &after);
        // These are preconditions, if the manifest has them.
        for key in ["uid", "resourceVersion"] {
            if let Some(value) = self.request.object["metadata"].get(key) {
                patch["metadata"][key] = value.clone();
            }
        }
        Ok(TriedWrite {
            patch_failures: prediction.refusals,
            ..self
                .cluster
                .dry_run_patch(&self.request, &patch)
                .await?
                .into()
        })
    }

    /// Works out offline what the tool's write makes of a stored object, which may be null.
    fn predict(&self, stored: &Value) -> Result<Prediction> {
        let inputs = Update {
            stored: stored.clone(),
            incoming: self.request.object.clone(),
        };
        let (previous, kind) = (
            self.write.previous_manifest(),
            self.incoming.live.object.kind_in(self.catalog),
        );
        predict::written(
            inputs,
            &self.write.as_write(previous.as_ref()),
            kind,
            &mut Vec::new(),
        )
    }
}

/// A copy of an object without the metadata that the API server writes.
fn without_system_metadata(object: &Value) -> Value {
    let mut object = object.clone();
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|key, _| !SYSTEM_METADATA.contains(&key.as_str()));
    }
    object
}
