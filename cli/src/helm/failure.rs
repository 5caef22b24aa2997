//! The failures of a whole upgrade, which no request to the API server would show.

use field_guard_apiserver::request::Operation;
use field_guard_apiserver::server::refusal;
use field_guard_deploy::AdmissionResult;
use field_guard_manifests::error::Origin;
use field_guard_policy::quote::quoted;
use field_guard_policy::report::ViolationMessage;

use super::documents::ChartDocument;
use super::message::HelmMessage;

/// The rule name of a failure in Helm itself.
pub const RULE: &str = "helm";

/// How Helm starts to report an object whose kind is not served.
const NOT_SERVED: &str = "resource mapping not found for name: ";
/// What Helm says of an object that it does not adopt.
const NOT_ADOPTED: &str = " exists and cannot be imported into the current release: ";

/// Phrases of Helm's other messages that show that the upgrade would fail, each with its remedy.
const REMEDIES: [(&[&str], &str); 6] = [
    (
        &["another operation (install/upgrade/rollback) is in progress"],
        "Wait for that operation. If it was interrupted, run helm rollback, or helm uninstall if it was the first install.",
    ),
    (
        &["has no deployed releases"],
        "Check the release's name and namespace. To install it, add --install.",
    ),
    (
        &["chart requires kubeVersion"],
        "Use a version of the chart that supports this cluster.",
    ),
    (
        &["are set none of the others can be"],
        "Leave out one of the flags.",
    ),
    (
        &["metadata.name and metadata.generateName cannot both be set"],
        "Remove one of the two from the template.",
    ),
    (
        &[
            "unable to decode \"\"",
            "ValidationError(",
            "apiVersion not set",
            "kind not set",
        ],
        "Correct the template. To see what it renders, run helm template.",
    ),
];

/// A reason why the upgrade fails.
pub struct Failure {
    /// The object that it is about, unless that is the release itself.
    pub object: Option<FailedObject>,
    /// The field, the cause and the remedy.
    pub violation: ViolationMessage,
}

/// An object as Helm's message names it.
pub struct FailedObject {
    /// Its API version, or an empty string if Helm does not say.
    pub api_version: String,
    /// Its kind.
    pub kind: String,
    /// Its namespace, which may be empty.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// Whether it is in the cluster, or in the deployed release.
    pub exists: bool,
}

impl From<ViolationMessage> for Failure {
    fn from(violation: ViolationMessage) -> Self {
        Failure {
            object: None,
            violation,
        }
    }
}

impl Failure {
    /// The failure as a denied request for its object, or else for the `release`.
    pub fn into_result(self, release: FailedObject, source: Origin) -> AdmissionResult {
        let object = self.object.unwrap_or(release);
        let operation = if object.exists {
            Operation::Update
        } else {
            Operation::Create
        };
        let mut result = AdmissionResult::admitted(
            operation,
            &object.api_version,
            &object.kind,
            &object.namespace,
            &object.name,
            &source,
        );
        result.add_violation(self.violation);
        result
    }
}

/// Whether a dry run failed on a kind that the cluster does not serve.
pub fn is_unserved_kind(message: &HelmMessage) -> bool {
    message.text.contains(NOT_SERVED)
}

/// Whether a dry run failed on a stored object that is not in the release.
pub fn is_refused_adoption(message: &HelmMessage) -> bool {
    message.text.contains(NOT_ADOPTED)
}

/// The failures that a dry run's message shows. There are none if Helm could not try the upgrade,
/// as when the chart does not render or the cluster is unreachable.
pub fn shown_by(message: &HelmMessage) -> Vec<Failure> {
    let text = &message.text;
    // A template's `fail` can say anything.
    if text.contains("execution error at (") {
        return Vec::new();
    }
    let is_deployed = text.contains("current release manifest");
    let unserved = text.split(NOT_SERVED).skip(1);
    let mut failures: Vec<_> = unserved
        .filter_map(|report| unserved_kind(report, is_deployed))
        .chain(refused_adoption(text))
        .collect();
    let is_shown = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    if let Some((_, remedy)) = REMEDIES.iter().find(|(phrases, _)| is_shown(phrases)) {
        let shown = message.shown();
        let text = shown.trim_start_matches("UPGRADE FAILED: ");
        failures.push(refusal(RULE, "", text, *remedy).into());
    }
    failures
}

/// Reads `"web" namespace: "" from "": no matches for kind "Ingress" in version "extensions/v1beta1"`.
fn unserved_kind(report: &str, is_deployed: bool) -> Option<Failure> {
    let mut strings = report.split('"').skip(1).step_by(2).map(str::to_owned);
    let object = FailedObject {
        name: strings.next()?,
        namespace: strings.next()?,
        kind: strings.nth(1)?,
        api_version: strings.next()?,
        exists: is_deployed,
    };
    let unserved = format!(
        "apiVersion: the cluster serves no {} in {}",
        object.kind, object.api_version
    );
    let (text, remedy) = if is_deployed {
        (
            format!("{unserved}, so Helm cannot read the deployed release, which has this object"),
            "Rewrite the stored release first, with the Helm plugin mapkubeapis. For a custom kind, install its CRD again.",
        )
    } else {
        (
            format!("{unserved}, and Helm looks up every kind before it writes anything"),
            "Use an apiVersion that the cluster serves. For a custom kind, apply its CRD first, in a step of its own: Helm installs crds/ only with a new release.",
        )
    };
    Some(Failure {
        object: Some(object),
        violation: refusal("api-version", "apiVersion", text, remedy),
    })
}

/// Reads `…: Service "web" in namespace "shop" exists and cannot be imported into…: CAUSE`.
fn refused_adoption(text: &str) -> Option<Failure> {
    let (before, cause) = text.split_once(NOT_ADOPTED)?;
    let mut parts = before.rsplit('"').map(str::to_owned);
    let object = FailedObject {
        api_version: String::new(),
        namespace: parts.nth(1)?,
        name: parts.nth(1)?,
        kind: parts.next()?.split_whitespace().next_back()?.to_owned(),
        exists: true,
    };
    Some(Failure {
        object: Some(object),
        violation: refusal(
            RULE,
            "metadata",
            format!(
                "metadata: the object exists and is not in the release, so Helm refuses to adopt it: {cause}"
            ),
            "Give Helm --take-ownership, or give the stored object the release's label and annotations.",
        ),
    })
}

/// The failure of an install into a namespace that does not exist.
pub fn missing_namespace(namespace: &str) -> Failure {
    let text = format!(
        "the namespace {} does not exist, so Helm cannot store the release",
        quoted(namespace)
    );
    refusal(
        RULE,
        "",
        text,
        "Add --create-namespace, or create it first.",
    )
    .into()
}

/// The failure of a client-side install that creates one object twice.
pub fn created_twice(object: &ChartDocument) -> ViolationMessage {
    let remedy = if object.is_namespace() {
        "Remove the Namespace from the chart, and leave its creation to --create-namespace."
    } else {
        "Remove one of the two from the chart, or give it another name."
    };
    refusal(
        RULE,
        "metadata.name",
        "metadata.name: the install creates this object twice, so the second time it already exists",
        remedy,
    )
}
