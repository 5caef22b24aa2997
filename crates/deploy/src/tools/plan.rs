//! What a tool is told about a deployment, and what it decides to do with each object.

use field_guard_apiserver::OnConflict;
use field_guard_apiserver::predict::{Migration, WriteMethod};
use field_guard_apiserver::server::Decoding;
use field_guard_apiserver::storage::is_live;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use crate::objects::Object;

/// One tool's behaviour in one deployment.
pub(crate) trait Planner {
    /// What the tool does with an incoming object.
    fn plan(&self, object: &ObjectState<'_>) -> Plan;

    /// Whether the object has annotations that change how this tool writes it.
    fn is_annotated(&self, _object: &ObjectState<'_>) -> bool {
        false
    }

    /// Why the tool does not delete an object that is no longer deployed. `None` if it deletes it.
    fn reason_to_keep(&self, _object: &RemovedObject<'_>) -> Option<Kept> {
        None
    }

    /// Adds the labels and annotations that the tool puts on a manifest before it sends it.
    fn add_metadata(&self, _manifest: &mut Value) {}

    /// Whether the tool may replace variables such as `${HOST}` in the manifests.
    fn substitutes_variables(&self) -> bool {
        false
    }

    /// Whether the tool can create a CRD and objects of its kind in one deployment.
    fn waits_for_crd(&self, _crd: &Object) -> bool {
        true
    }

    /// Whether the tool writes the objects in the order of their files, without sorting them.
    fn writes_in_order(&self) -> bool {
        false
    }

    /// What the user can do if the tool creates a `dependency` only after an object that needs it.
    /// `None` if the tool creates it in time.
    fn remedy_for_late_dependency(
        &self,
        _dependency: &Object,
        _object: &ObjectState<'_>,
    ) -> Option<&'static str> {
        None
    }

    /// Whether the tool fails to write a CRD that someone else has installed.
    fn fails_on_foreign_crd(&self, _crd: &Object) -> bool {
        false
    }

    /// Whether the tool looks up the kinds of the previous deployment's manifests too.
    fn reads_previous_manifests(&self) -> bool {
        false
    }
}

/// An incoming object, and what is known of its past.
#[derive(Clone, Copy)]
pub(crate) struct ObjectState<'a> {
    /// The incoming object.
    pub object: &'a Object,
    /// Its content.
    pub manifest: &'a Value,
    /// The stored object: a live one, or else the manifest that it was created from.
    pub stored: Option<&'a Value>,
    /// The manifest of the previous deployment, if the inputs have it.
    pub previous: Option<&'a Object>,
    /// The field manager of the write.
    pub manager: &'a str,
}

impl ObjectState<'_> {
    /// The stored object, or null if there is none.
    pub fn stored_or_null(&self) -> &Value {
        self.stored.unwrap_or(&Value::Null)
    }

    /// Whether the stored object was read from a cluster, and so is known to exist.
    pub fn is_stored_live(&self) -> bool {
        self.stored.is_some_and(is_live)
    }
}

/// An object that was deployed before, and is not deployed now.
pub(crate) struct RemovedObject<'a> {
    /// The object, as `--old` has it.
    pub object: &'a Object,
    /// The stored object: a live one, or else the manifest that it was created from.
    pub stored: &'a Value,
}

/// Why a tool leaves an object in the cluster.
pub(crate) enum Kept {
    /// The object has this annotation or label, written as `key: value`.
    ByAnnotation(&'static str),
    /// This completes the sentence "it stays in the cluster, since …".
    Since(&'static str),
    /// The tool never tracked the object, as is the case with a hook.
    Untracked,
}

/// What a tool does with an incoming object.
pub(crate) enum Plan {
    /// It writes the object.
    Write(WritePlan),
    /// It leaves the stored object as it is. The text completes the sentence "it is not updated,
    /// since …", and is `None` if that would tell the user nothing.
    Skip(Option<&'static str>),
    /// It treats the object as if it were not among the manifests, and so may delete the stored one.
    /// The text is as in [`Plan::Skip`].
    Omit(Option<&'static str>),
    /// It fails before it sends anything.
    Fail(ViolationMessage),
}

impl Plan {
    /// Whether the plan is a server-side apply.
    pub fn is_server_side(&self) -> bool {
        matches!(self, Plan::Write(write) if write.decoding == Decoding::ServerSideApply)
    }
}

/// How a tool writes an object.
#[derive(Clone, Copy)]
pub(crate) struct WritePlan {
    /// How the manifest is sent.
    pub method: WriteMethod,
    /// How strictly the API server is asked to read it.
    pub decoding: Decoding,
    /// What a server-side apply takes over from other field managers.
    pub migration: Option<Migration>,
    /// When the tool deletes the stored object and creates it again, if it ever does.
    pub replacement: Option<Replacement>,
}

impl WritePlan {
    /// A plain write, which refuses unknown fields.
    pub fn new(method: WriteMethod) -> Self {
        WritePlan {
            method,
            decoding: match method {
                WriteMethod::ServerSideApply(_) => Decoding::ServerSideApply,
                _ => Decoding::Strict,
            },
            migration: None,
            replacement: None,
        }
    }

    /// Whether the object is a hook that the tool deletes, before or after it runs.
    pub fn is_hook(&self) -> bool {
        let trigger = self.replacement.map(|replacement| replacement.trigger);
        matches!(
            trigger,
            Some(Trigger::HookRuns | Trigger::HookLeavesRelease | Trigger::HookSucceeds)
        )
    }

    /// A plain server-side apply.
    pub fn server_side(force_conflicts: bool) -> Self {
        WritePlan::new(WriteMethod::ServerSideApply(if force_conflicts {
            OnConflict::Force
        } else {
            OnConflict::Fail
        }))
    }
}

/// A tool's deletion and recreation of an object.
#[derive(Clone, Copy)]
pub(crate) struct Replacement {
    /// Why the tool does it. This completes the sentence "it is …".
    pub reason: &'static str,
    /// When the tool does it.
    pub trigger: Trigger,
}

/// When a tool replaces an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trigger {
    /// Whenever a hook runs. That is expected, so it gets no note by itself.
    HookRuns,
    /// When a hook runs that was an ordinary object before. The tool then deletes it for good.
    HookLeavesRelease,
    /// When a hook has succeeded. The tool writes the hook first, and then deletes it for good.
    HookSucceeds,
    /// On every deployment.
    Always,
    /// After the API server has rejected the update as invalid.
    InvalidUpdate {
        /// Phrases that make the tool mistake a policy's denial for such a rejection.
        or_denial_with: &'static [&'static str],
    },
}
