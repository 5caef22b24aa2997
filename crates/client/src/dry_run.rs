//! Dry-run writes, with which the API server works out what it would store.

use field_guard_apiserver::OnConflict;
use field_guard_apiserver::discovery::Resource;
use field_guard_apiserver::secrets::Secrets;
use field_guard_manifests::error::Result;
use field_guard_policy::settings::Redaction;
use serde_json::{Value, json};

use crate::cluster::{ClusterClient, describe};
use crate::error::RequestError;
use crate::refusal::Refusal;
use crate::request::{ApiCall, ApiPath};
use crate::response::{ApiResponse, FORBIDDEN, NOT_FOUND};

/// How an installed field-guard policy marks a warning about a value that it has reverted.
const REVERTED: &str = "(reverted)";

/// A write to send with `dryRun=All`.
#[derive(Clone, Copy)]
pub struct DryRunWrite<'a> {
    /// The object's kind, as the cluster serves it.
    pub resource: &'a Resource,
    /// The object as it is written in the manifest, with its namespace.
    pub object: &'a Value,
    /// The stored object, if there is one. Its secret values are redacted from the response.
    pub stored: Option<&'a Value>,
    /// The name to record in `managedFields`.
    pub field_manager: &'a str,
    /// Whether an unknown field is an error, and not a warning.
    pub is_strict: bool,
}

/// The API server's response to a dry-run.
pub struct DryRunResponse {
    /// The object that would be stored, or why the write would be refused.
    pub outcome: std::result::Result<Value, Refusal>,
    /// The warnings of the API server and of admission webhooks.
    pub warnings: Vec<Warning>,
}

/// A `Warning` header of a response.
pub struct Warning {
    /// The message, with secret values redacted.
    pub text: String,
    /// Whether an installed field-guard policy says in it that it reverted a value.
    pub reports_revert: bool,
}

impl DryRunWrite<'_> {
    fn metadata(&self, key: &str) -> &str {
        self.object["metadata"][key].as_str().unwrap_or_default()
    }

    /// The path of the object's collection, with the parameters of every write.
    fn collection(&self) -> ApiPath {
        ApiPath::collection(self.resource, self.metadata("namespace"))
            .with("fieldManager", self.field_manager)
            .with(
                "fieldValidation",
                if self.is_strict { "Strict" } else { "Warn" },
            )
    }

    /// Reads the outcome and the warnings, with all secret values redacted.
    fn read_response(
        &self,
        response: ApiResponse,
        redactions: &[Redaction],
    ) -> std::result::Result<DryRunResponse, RequestError> {
        let secrets = Secrets::of(self.stored.into_iter().chain([self.object]), redactions);
        let warnings = response.warnings.iter().map(|warning| Warning {
            text: secrets.redact(warning),
            reports_revert: warning.contains(REVERTED),
        });
        let warnings = warnings.collect();
        let outcome = match Refusal::from_response(&response, &secrets) {
            Some(refusal) => Err(refusal),
            None => Ok(response.into_object().map_err(|mut error| {
                if let RequestError::Status { message, .. } = &mut error {
                    *message = secrets.redact(message);
                }
                error
            })?),
        };
        Ok(DryRunResponse { outcome, warnings })
    }
}

impl ClusterClient {
    /// Dry-runs a server-side apply.
    pub async fn dry_run_apply(
        &self,
        write: &DryRunWrite<'_>,
        on_conflict: OnConflict,
    ) -> Result<DryRunResponse> {
        let is_forced = on_conflict == OnConflict::Force;
        let path = write.collection().join(write.metadata("name"));
        let path = path.with("force", &is_forced.to_string());
        self.dry_run(write, ApiCall::DryRunApply(write.object), &path)
            .await
    }

    /// Dry-runs the creation of the object.
    pub async fn dry_run_create(&self, write: &DryRunWrite<'_>) -> Result<DryRunResponse> {
        let call = ApiCall::DryRunCreate(write.object);
        self.dry_run(write, call, &write.collection()).await
    }

    /// Dry-runs a PUT. Like kubectl, it sends the stored `resourceVersion` if the object has none.
    pub async fn dry_run_replace(&self, write: &DryRunWrite<'_>) -> Result<DryRunResponse> {
        let mut object = write.object.clone();
        if let Some(stored) = write
            .stored
            .filter(|_| write.metadata("resourceVersion").is_empty())
        {
            object["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"].clone();
        }
        let path = write.collection().join(write.metadata("name"));
        self.dry_run(write, ApiCall::DryRunReplace(&object), &path)
            .await
    }

    /// Dry-runs the deletion of the object.
    pub async fn dry_run_delete(&self, write: &DryRunWrite<'_>) -> Result<DryRunResponse> {
        let collection = ApiPath::collection(write.resource, write.metadata("namespace"));
        let path = collection.join(write.metadata("name"));
        self.dry_run(write, ApiCall::DryRunDelete, &path).await
    }

    /// Dry-runs a JSON merge patch of the stored object.
    pub async fn dry_run_patch(
        &self,
        write: &DryRunWrite<'_>,
        patch: &Value,
    ) -> Result<DryRunResponse> {
        let path = write.collection().join(write.metadata("name"));
        self.dry_run(write, ApiCall::DryRunPatch(patch), &path)
            .await
    }

    /// Sends one dry-run write.
    async fn dry_run(
        &self,
        write: &DryRunWrite<'_>,
        call: ApiCall<'_>,
        path: &ApiPath,
    ) -> Result<DryRunResponse> {
        let name = match write.metadata("name") {
            "" => write.metadata("generateName"),
            name => name,
        };
        let object = describe(write.resource, write.metadata("namespace"), name);
        let read = |response| write.read_response(response, &self.redactions);
        self.call(format!("dry-run {object}"), call, path, read)
            .await
    }

    /// The `userInfo` that dry-runs are made with. Returns `None` if the cluster does not say.
    pub fn writer(&self) -> Result<Option<Value>> {
        let api_version = "authentication.k8s.io/v1";
        let review = json!({"apiVersion": api_version, "kind": "SelfSubjectReview"});
        let path = ApiPath::for_api_version(api_version).join("selfsubjectreviews");
        let (purpose, call) = ("ask who the user is", ApiCall::DryRunCreate(&review));
        let read = |response: ApiResponse| match response.code {
            FORBIDDEN | NOT_FOUND => Ok(Value::Null),
            _ => response.into_object(),
        };
        let answer = self.wait_for(self.call(purpose.into(), call, &path, read))?;
        Ok(answer.pointer("/status/userInfo").cloned())
    }
}
