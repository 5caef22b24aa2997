//! One upgrade, and how its real outcome is compared with the predictions.

use field_guard_e2e::cluster::ApiServer;
use field_guard_e2e::command::as_stream;
use field_guard_e2e::programs::wait_until;
use serde_json::Value;

use super::charts::ChartFile;
use super::release::{Release, Stored};

/// How often Helm is run again if it may have been faster than the API server's discovery.
const RETRIES: usize = 3;

/// What becomes of an upgrade. The text is what every prediction must say.
#[derive(Clone, Copy, Debug)]
pub enum Outcome {
    /// Helm succeeds, and nothing is lost.
    Succeeds,
    /// Helm fails.
    Fails(&'static str),
    /// Helm succeeds, but it deletes a claim or a CRD, or drops a Service's port.
    Loses(&'static str),
}

/// What `check` is given as `--old` without a cluster.
#[derive(Clone, Copy, PartialEq)]
pub enum Old {
    /// The previous chart's manifests.
    Manifests,
    /// The stored objects, since the manifests do not show what matters.
    Exported,
    /// Nothing, since it takes a cluster to know the outcome.
    NeedsCluster,
    /// Nothing, with or without a cluster, since only Helm's flags or templates show the outcome.
    NeedsHelm,
}

/// An upgrade from one chart to another.
pub struct Case {
    /// Its name, which starts its namespaces' names.
    pub name: &'static str,
    /// The chart that is installed first, if any is.
    pub before: Option<Vec<ChartFile>>,
    /// What happens between the install and the upgrade.
    pub then: fn(&Release<'_>),
    /// The chart to upgrade to.
    pub after: Vec<ChartFile>,
    /// The flags of the upgrade.
    pub flags: &'static str,
    /// Whether the namespace exists beforehand.
    pub has_namespace: bool,
    /// Whether Helm creates a CRD and at once looks for its kind, which a busy server may not list yet.
    pub races_discovery: bool,
    /// What `check` needs to predict it.
    pub old: Old,
    /// The outcome if the release is applied server-side, unless that is not tried.
    pub server_side: Option<Outcome>,
    /// The outcome if it is applied client-side, unless that is not tried.
    pub client_side: Option<Outcome>,
}

impl Case {
    /// Whether it has flags that Helm 3 lacks.
    pub fn needs_helm_4(&self) -> bool {
        self.flags.contains("--force-conflicts") || self.flags.contains("--server-side")
    }

    /// Predicts the upgrade in each way, and then makes it. Returns what is not as expected.
    pub fn run(&self, api: &ApiServer, is_server_side: bool, is_helm_3: bool) -> Vec<String> {
        let (expected, tool, suffix) = if is_server_side {
            (self.server_side, "helm", "ssa")
        } else {
            (self.client_side, "helm-client-side", "csa")
        };
        let Some(expected) = expected else {
            return Vec::new();
        };
        let release = Release::new(api, &format!("{}-{suffix}", self.name));
        let (method, mut flags) = if is_helm_3 {
            (
                String::new(),
                self.flags.replace("--force-replace", "--force"),
            )
        } else {
            (
                format!("--server-side={is_server_side}"),
                self.flags.to_owned(),
            )
        };
        // An upgrade is left to follow the method of the install.
        if self.before.is_none() {
            flags += &format!(" {method}");
        }
        self.prepare(api, &release, &method);

        let (stored, mut faults) = (release.stored(), Vec::new());
        let mut fault = |text: String| faults.push(format!("{}: {text}", release.namespace));
        let upgrade = format!("upgrade shop v2 {flags}");
        let mut commands = self.checks(tool, &release, &stored);
        commands.push(format!("helm {upgrade}"));
        for command in commands {
            let output = release.field_guard(&command);
            let text =
                String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            let (code, says) = match expected {
                Outcome::Succeeds => (0, ""),
                Outcome::Fails(says) | Outcome::Loses(says) => (1, says),
            };
            if output.status.code() != Some(code) || !text.contains(says) {
                fault(format!(
                    "expected {expected:?} of `{command}`, but {}:\n{text}",
                    output.status
                ));
            }
        }
        if release.stored() != stored {
            fault("a prediction changed the cluster".into());
        }

        let mut real = self.upgrade(&release, &upgrade, &stored, expected);
        for _ in 0..if self.races_discovery { RETRIES } else { 0 } {
            real = real.or_else(|_| {
                wait_for_crd(&release);
                self.upgrade(&release, &upgrade, &stored, expected)
            });
        }
        real.unwrap_or_else(fault);
        faults
    }

    /// Makes the upgrade. An error describes an outcome that is not the expected one.
    fn upgrade(
        &self,
        release: &Release<'_>,
        arguments: &str,
        before: &Stored,
        expected: Outcome,
    ) -> Result<(), String> {
        let real = release.helm(arguments);
        let is_lost = real.succeeded && self.has_lost(before, &release.stored());
        match (expected, real.succeeded, is_lost) {
            (Outcome::Succeeds, true, false)
            | (Outcome::Fails(_), false, _)
            | (Outcome::Loses(_), _, true) => Ok(()),
            _ => Err(format!(
                "expected {expected:?} of Helm (is_lost: {is_lost}): {real:#?}"
            )),
        }
    }

    /// Brings the cluster to the state before the upgrade.
    fn prepare(&self, api: &ApiServer, release: &Release<'_>, method: &str) {
        if self.has_namespace {
            api.create_namespace(&release.namespace);
        }
        release.write_chart("v1", self.before.as_deref().unwrap_or_default());
        release.write_chart("v2", &self.after);
        if self.before.is_some() {
            release
                .helm(&format!("install shop v1 {method}"))
                .succeeds();
            wait_for_crd(release);
        }
        (self.then)(release);
        wait_for_crd(release);
    }

    /// The runs of `check` that have enough information to predict the upgrade.
    fn checks(&self, tool: &str, release: &Release<'_>, stored: &Stored) -> Vec<String> {
        let force = self
            .flags
            .split(' ')
            .find(|flag| *flag == "--force-conflicts");
        let check = format!(
            "check --tool {tool} {} --new v2.yaml --old",
            force.unwrap_or_default()
        );
        let live = format!("{check} v1.yaml --live");
        match self.old {
            Old::Manifests => vec![format!("{check} v1.yaml"), live],
            Old::Exported => {
                let is_deployed =
                    |object: &&Value| object["kind"] != "Secret" && object["kind"] != "Namespace";
                let objects: Vec<_> = stored.values().filter(is_deployed).cloned().collect();
                release.write("exported.yaml", &as_stream(&objects));
                vec![format!("{check} exported.yaml"), live]
            }
            Old::NeedsCluster => vec![live],
            Old::NeedsHelm => Vec::new(),
        }
    }

    /// Whether a claim or a CRD has been deleted, or the Service lacks a port of the new chart.
    fn has_lost(&self, before: &Stored, after: &Stored) -> bool {
        let is_deleted = |key: &str| {
            let now = after.get(key).map(|object| &object["metadata"]);
            before.get(key).is_some_and(|object| {
                let uid = &object["metadata"]["uid"];
                now.is_none_or(|now| now["uid"] != *uid || !now["deletionTimestamp"].is_null())
            })
        };
        let ports = |service: &Value| service["spec"]["ports"].as_array().map(Vec::len);
        let wanted = self.after.iter().find_map(|file| ports(&file.object));
        is_deleted("persistentvolumeclaims/data")
            || is_deleted("crds/widgets")
            || after.get("services/dns").and_then(ports) != wanted
    }
}

/// Waits until the case's CRD is established, if it has one.
fn wait_for_crd(release: &Release<'_>) {
    let is_established =
        |condition: &Value| condition["type"] == "Established" && condition["status"] == "True";
    let is_ready = || {
        Ok(release.crd().is_none_or(|crd| {
            let conditions = crd["status"]["conditions"].as_array();
            conditions.is_some_and(|conditions| conditions.iter().any(is_established))
        }))
    };
    wait_until("the CRD is established", is_ready).unwrap();
}
