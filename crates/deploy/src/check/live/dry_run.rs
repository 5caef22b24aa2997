//! Has the cluster dry-run the requests that a tool would make for one object.

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::server::Decoding;
use field_guard_client::{ClusterClient, DryRunResponse, DryRunWrite};
use field_guard_manifests::error::Result;
use serde_json::Value;

use super::stored::{Incoming, LiveObject};
use super::writer::{TriedWrite, Writer};
use crate::check::sender::PlannedWrite;
use crate::objects::Object;
use crate::tools::{Deployer, Plan, Trigger, WritePlan};

/// How often to try an object that someone else keeps changing.
const MAX_ATTEMPTS: usize = 5;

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
        let trigger = replacement.map(|replacement| replacement.trigger);
        let may_update = matches!(
            trigger,
            None | Some(Trigger::InvalidUpdate { .. } | Trigger::HookSucceeds)
        );
        let write = if may_update {
            Some(writer.write().await?)
        } else {
            None
        };
        let is_refused = write
            .as_ref()
            .is_none_or(|write| write.response.outcome.is_err());
        if trigger.is_some_and(|trigger| is_refused || trigger == Trigger::HookSucceeds) {
            let deletion = cluster.dry_run_delete(&writer.request).await?;
            run.replacement = Some([deletion, writer.create().await?]);
        }
        run.write = write;
        Ok(run)
    }

    /// The tool's write, for an offline prediction.
    pub fn planned_write(&self, plan: WritePlan) -> PlannedWrite<'_> {
        // Unlike an export, an object from the cluster has no managers only if it really has none.
        // Nothing then shows an earlier manifest, so nothing is removed.
        let is_untracked = |stored: &Value| stored["metadata"]["managedFields"].is_null();
        let unchanged = self
            .stored()
            .is_some_and(is_untracked)
            .then(|| self.object());
        PlannedWrite {
            plan,
            deployer: &self.deployer,
            previous: self.incoming.previous.as_ref().or(unchanged),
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
