//! The change that a test case makes.

use field_guard_manifests::error::Result;
use field_guard_manifests::input::Document;
use serde_json::Value;

use super::error::FormatError;
use super::format::{CHANGE_KEYS, CaseSpec, origin_of_key};
use super::sources::{BaseFolder, ManifestSource};

/// The field manager of `kubectl patch`.
pub const PATCH_MANAGER: &str = "kubectl-patch";

/// The change that a test case makes.
pub enum CaseChange {
    /// Creates an object.
    Create(ManifestSource),
    /// Updates the stored object.
    Update(UpdateMethod),
    /// Deletes the stored object.
    Delete,
    /// Writes a replica count to the `scale` subresource.
    Scale(i32),
    /// Merges a patch into the status, through the `status` subresource.
    Status(Value),
}

/// How a test case updates the stored object.
pub enum UpdateMethod {
    /// Applies a manifest, as `check` predicts it.
    Apply(ManifestSource),
    /// Applies a manifest server-side, forcing conflicts.
    ServerSideApply(ManifestSource),
    /// Replaces the whole object.
    Replace(ManifestSource),
    /// Applies a JSON merge patch.
    MergePatch(Value),
    /// Applies a JSON patch.
    JsonPatch(json_patch::Patch),
}

impl CaseChange {
    /// Reads a case's one change, and returns it with its key. `spec` is `case`, deserialized.
    pub fn read(
        case: &Document,
        spec: &CaseSpec,
        folder: &BaseFolder,
    ) -> Result<(&'static str, CaseChange)> {
        let mut present = CHANGE_KEYS
            .into_iter()
            .filter_map(|key| Some((key, case.get(key)?)));
        let Some((key, value)) = present.next() else {
            return Err(case.origin.error(FormatError::NoChange(&CHANGE_KEYS)));
        };
        if let Some((second_key, _)) = present.next() {
            let error =
                FormatError::Contradiction(second_key, key.into(), "a case makes one change");
            return Err(origin_of_key(case, second_key).error(error));
        }
        let must_be = |expected| Err(value.origin.error(FormatError::WrongType(key, expected)));
        let source = || ManifestSource::read(value.clone(), folder);
        let change = match key {
            "create" => Self::Create(source()?),
            "apply" => Self::Update(UpdateMethod::Apply(source()?)),
            "serverSideApply" => Self::Update(UpdateMethod::ServerSideApply(source()?)),
            "replace" => Self::Update(UpdateMethod::Replace(source()?)),
            "mergePatch" => Self::Update(UpdateMethod::MergePatch(spec.merge_patch.clone().into())),
            "jsonPatch" => {
                let patch = spec.json_patch.clone().unwrap_or_default();
                Self::Update(UpdateMethod::JsonPatch(patch))
            }
            "status" => Self::Status(spec.status.clone().into()),
            "scale" => match spec.scale {
                Some(replicas @ 0..) => Self::Scale(replicas),
                _ => return must_be("0 or more"),
            },
            _ => match spec.delete {
                Some(true) => Self::Delete,
                _ => return must_be("true"),
            },
        };
        Ok((key, change))
    }
}

impl UpdateMethod {
    /// The field manager that kubectl uses for this kind of update.
    pub fn default_manager(&self) -> &'static str {
        match self {
            Self::Apply(_) => "kubectl-client-side-apply",
            Self::ServerSideApply(_) => "kubectl",
            Self::Replace(_) => "kubectl-replace",
            Self::MergePatch(_) | Self::JsonPatch(_) => PATCH_MANAGER,
        }
    }
}
