//! Has the server work out what a write would store.

use field_guard_policy::settings::Redaction;
use serde_json::{Value, json};

use super::error::Trouble;
use super::reply::{FORBIDDEN, NOT_FOUND, Reply};
use super::request::{Address, Call};
use super::{Cluster, Refusal, Resource};
use field_guard_apiserver::secrets::Secrets;
use field_guard_manifests::error::Result;

/// What an export has in `metadata`, and an apply refuses or takes for a precondition.
const SERVER_WRITTEN: [&str; 4] = [
    "managedFields",
    "resourceVersion",
    "uid",
    "creationTimestamp",
];
/// How an installed field-guard marks a warning about a value that it has put back.
const REVERTED: &str = "(reverted)";

/// A write to try.
#[derive(Clone, Copy)]
pub struct DryRun<'a> {
    pub resource: &'a Resource,
    /// As it is written, with its namespace.
    pub object: &'a Value,
    pub stored: Option<&'a Value>,
    pub field_manager: &'a str,
}

/// What would become of it.
pub struct Fate {
    pub outcome: std::result::Result<Value, Refusal>,
    pub warnings: Vec<Warning>,
}

pub struct Warning {
    pub text: String,
    pub tells_of_a_revert: bool,
}

impl DryRun<'_> {
    fn metadata(&self, key: &str) -> &str {
        self.object["metadata"][key].as_str().unwrap_or_default()
    }

    fn collection(&self) -> Address {
        (self.resource.collection(self.metadata("namespace")))
            .with("fieldManager", self.field_manager)
            .with("fieldValidation", "Strict")
    }

    fn body(&self) -> Value {
        let mut body = self.object.clone();
        if let Some(metadata) = body["metadata"].as_object_mut() {
            metadata.retain(|key, _| !SERVER_WRITTEN.contains(&key.as_str()));
        }
        body
    }

    fn fate_in(
        &self,
        reply: Reply,
        redactions: &[Redaction],
    ) -> std::result::Result<Fate, Trouble> {
        let secrets = Secrets::of(self.stored.into_iter().chain([self.object]), redactions);
        let warnings = reply.warnings.iter().map(|it| Warning {
            text: secrets.masked(it),
            tells_of_a_revert: it.contains(REVERTED),
        });
        let warnings = warnings.collect();
        let outcome = match Refusal::in_reply(&reply, &secrets) {
            Some(refusal) => Err(refusal),
            None => Ok(reply.into_object().map_err(|mut trouble| {
                if let Trouble::Status { message, .. } = &mut trouble {
                    *message = secrets.masked(message);
                }
                trouble
            })?),
        };
        Ok(Fate { outcome, warnings })
    }
}

impl Cluster {
    /// A forced server-side apply.
    pub async fn try_to_apply(&self, write: &DryRun<'_>) -> Result<Fate> {
        let address = write.collection().join(write.metadata("name"));
        let (address, body) = (address.with("force", "true"), write.body());
        self.dry_run(write, Call::TryToApply(&body), &address).await
    }

    pub async fn try_to_create(&self, write: &DryRun<'_>) -> Result<Fate> {
        let (address, body) = (write.collection(), write.body());
        self.dry_run(write, Call::TryToCreate(&body), &address)
            .await
    }

    /// Changes the stored object by a JSON merge patch, in place of the apply.
    pub async fn try_to_patch(&self, write: &DryRun<'_>, patch: &Value) -> Result<Fate> {
        let address = write.collection().join(write.metadata("name"));
        self.dry_run(write, Call::TryToPatch(patch), &address).await
    }

    async fn dry_run(&self, write: &DryRun<'_>, call: Call<'_>, to: &Address) -> Result<Fate> {
        let reply = self.connection.send(call, to).await;
        reply
            .and_then(|it| write.fate_in(it, &self.redactions))
            .map_err(|trouble| {
                let name = match write.metadata("name") {
                    "" => write.metadata("generateName"),
                    name => name,
                };
                let object = write.resource.describe(write.metadata("namespace"), name);
                self.failure(format!("dry-run {object}"), trouble)
            })
    }

    /// The `userInfo` that the dry-runs have. `None` if the cluster does not tell.
    pub fn writer(&self) -> Result<Option<Value>> {
        let api_version = "authentication.k8s.io/v1";
        let review = json!({"apiVersion": api_version, "kind": "SelfSubjectReview"});
        let address = Address::of_api(api_version).join("selfsubjectreviews");
        let reply = self.wait_for(self.connection.send(Call::TryToCreate(&review), &address));
        let answer = reply.and_then(|reply| match reply.code {
            FORBIDDEN | NOT_FOUND => Ok(Value::Null),
            _ => reply.into_object(),
        });
        let answer = answer.map_err(|it| self.failure("ask who the user is".into(), it))?;
        Ok(answer.pointer("/status/userInfo").cloned())
    }
}
