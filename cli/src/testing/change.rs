//! What a case does to the stored object.

use serde_json::Value;

use super::error::BadTest;
use super::format::{self, CHANGES, origin_of_key};
use super::sources::{Folder, Source};
use field_guard_manifests::error::Result;
use field_guard_manifests::input::Document;

pub enum Change {
    Create(Source),
    Update(Edit),
    Delete,
    Scale(i32),
    /// A merge patch of `status`.
    Status(Value),
}

pub enum Edit {
    Apply(Source),
    ServerSideApply(Source),
    Replace(Source),
    MergePatch(Value),
    JsonPatch(json_patch::Patch),
}

impl Change {
    /// With the key that gives it.
    pub fn read(
        case: &Document,
        written: &format::Case,
        folder: &Folder,
    ) -> Result<(&'static str, Change)> {
        let mut given = (CHANGES.into_iter()).filter_map(|key| Some((key, case.get(key)?)));
        let Some((key, value)) = given.next() else {
            return Err(case.origin.error(BadTest::NoChange(CHANGES.join(", "))));
        };
        if let Some((other, _)) = given.next() {
            let cause = BadTest::Contradiction(other, key.to_owned(), "a case makes one change");
            return Err(origin_of_key(case, other).error(cause));
        }
        let wrong = |what| Err(value.origin.error(BadTest::WrongType(key, what)));
        let source = || Source::read(value.clone(), folder);
        let change = match key {
            "create" => Change::Create(source()?),
            "apply" => Change::Update(Edit::Apply(source()?)),
            "serverSideApply" => Change::Update(Edit::ServerSideApply(source()?)),
            "replace" => Change::Update(Edit::Replace(source()?)),
            "mergePatch" => Change::Update(Edit::MergePatch(written.merge_patch.clone().into())),
            "jsonPatch" => {
                let patch = written.json_patch.clone().unwrap_or_default();
                Change::Update(Edit::JsonPatch(patch))
            }
            "status" => Change::Status(written.status.clone().into()),
            "scale" => match written.scale {
                Some(count @ 0..) => Change::Scale(count),
                _ => return wrong("0 or more"),
            },
            _ => match written.delete {
                Some(true) => Change::Delete,
                _ => return wrong("true"),
            },
        };
        Ok((key, change))
    }
}

impl Edit {
    /// The field manager as which kubectl makes it.
    pub fn usual_manager(&self) -> &'static str {
        match self {
            Edit::Apply(_) => "kubectl-client-side-apply",
            Edit::ServerSideApply(_) => "kubectl",
            Edit::Replace(_) => "kubectl-replace",
            Edit::MergePatch(_) | Edit::JsonPatch(_) => PATCH_MANAGER,
        }
    }
}

pub const PATCH_MANAGER: &str = "kubectl-patch";
