//! Helm's hooks, which are not part of a release, and which Helm only ever creates.

use std::collections::BTreeMap;

use field_guard_apiserver::server::refusal;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::{Helm, RULE, is_in_manifest, is_kept};
use crate::objects::Object;
use crate::tools::annotations::{annotation, listed};
use crate::tools::plan::{ObjectState, Plan, Replacement, Trigger};

/// The annotation that lists the events on which a hook runs.
pub(in crate::tools) const HOOK: &str = "helm.sh/hook";
/// The annotation that lists when a hook is deleted.
pub(in crate::tools) const HOOK_DELETE_POLICY: &str = "helm.sh/hook-delete-policy";

const UPGRADE_EVENTS: [&str; 2] = ["pre-upgrade", "post-upgrade"];

impl Helm {
    /// What happens to a hook. Server-side, Helm creates it with an apply, so it may exist already.
    pub(super) fn plan_hook(&self, hook: &ObjectState<'_>) -> Plan {
        let runs_on = |event| lists(hook.manifest, HOOK, event);
        let [mut runs_before, runs_after] = self.events().map(runs_on);
        // Manifests that are checked by themselves may be for an upgrade as well as for an install.
        if self.release.is_install && !self.is_named {
            runs_before |= !runs_after && UPGRADE_EVENTS.into_iter().any(runs_on);
        }
        if !runs_before && !runs_after {
            return Plan::Omit(None);
        }
        // The upgrade deletes what has left the release, between the two rounds of hooks.
        let leaves_release = hook.previous.is_some_and(is_in_manifest)
            && !is_kept(hook.stored_or_null())
            && !(runs_before && is_kept(hook.manifest));
        let is_crd = hook.object.identity.is_crd();
        let mut write = self.plain_write(false);
        if !is_crd && is_deleted_first(hook) {
            write.replacement = Some(Replacement {
                reason: "a Helm hook",
                trigger: if leaves_release && !runs_after {
                    Trigger::HookLeavesRelease
                } else {
                    Trigger::HookRuns
                },
            });
            return Plan::Write(write);
        }
        let is_stored_then = hook.stored.is_some() && (runs_before || !leaves_release);
        let is_created_twice =
            runs_before && runs_after && (is_crd || !is_deleted_on_success(hook.manifest));
        if !self.method.is_server_side() && (is_stored_then || is_created_twice) {
            return Plan::Fail(already_exists(hook.object));
        }
        match (leaves_release, runs_after) {
            (false, _) if !is_crd && is_deleted_on_success(hook.manifest) => {
                write.replacement = Some(Replacement {
                    reason: "a Helm hook with the delete policy hook-succeeded",
                    trigger: Trigger::HookSucceeds,
                });
            }
            (false, _) => {}
            (true, false) => {
                return Plan::Omit(Some(
                    "it has become a hook, and Helm deletes it with the rest of what has left the release",
                ));
            }
            (true, true) => {
                write.replacement = Some(Replacement {
                    reason: "a Helm hook that was part of the release",
                    trigger: Trigger::Always,
                });
            }
        }
        Plan::Write(write)
    }

    /// Whether every object of a CRD's kind is a hook that runs after the CRD is written. Helm looks
    /// up a hook's kind only when it runs the hook.
    pub(super) fn has_only_later_hooks(&self, crd: &Object) -> bool {
        let crd = crd.unpacked().to_json();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let kind = (
            text(&crd["spec"]["group"]),
            text(&crd["spec"]["names"]["kind"]),
        );
        let first_lookup = self.first_lookups.get(&kind);
        first_lookup.is_some_and(|lookup| self.step_of(&crd) < *lookup)
    }

    /// When Helm first looks up each kind that a CRD could define.
    pub(super) fn first_lookups(&self, objects: &[&Object]) -> BTreeMap<(String, String), Step> {
        let mut lookups = BTreeMap::new();
        for object in objects
            .iter()
            .filter(|object| object.identity.group.contains('.'))
        {
            let object = object.unpacked();
            let step = if is_in_manifest(&object) {
                Step::Start
            } else {
                self.step_of(&object.to_json())
            };
            let kind = (object.identity.group, object.identity.kind);
            let first = lookups.entry(kind).or_insert(step);
            *first = step.min(*first);
        }
        lookups
    }

    /// When Helm writes an object.
    pub(super) fn step_of(&self, object: &Value) -> Step {
        let weight = annotation(object, "helm.sh/hook-weight").and_then(|text| text.parse().ok());
        match self.events().map(|event| lists(object, HOOK, event)) {
            [true, _] => Step::HookBefore(weight.unwrap_or(0)),
            [false, true] => Step::HookAfter(weight.unwrap_or(0)),
            [false, false] if is_hook(object) => Step::Never,
            [false, false] => Step::Release,
        }
    }

    /// The events before and after Helm writes the release's objects.
    fn events(&self) -> [&'static str; 2] {
        if self.release.is_install {
            ["pre-install", "post-install"]
        } else {
            UPGRADE_EVENTS
        }
    }
}

/// The steps of an install or an upgrade, in their order. A hook's has its weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Start,
    HookBefore(i64),
    Release,
    HookAfter(i64),
    Never,
}

pub(super) fn is_hook(object: &Value) -> bool {
    annotation(object, HOOK).is_some()
}

/// Whether Helm deletes a hook once it has run.
pub(super) fn is_deleted_on_success(hook: &Value) -> bool {
    lists(hook, HOOK_DELETE_POLICY, "hook-succeeded")
}

/// Whether the stored hook is gone before the incoming one is created, unless it is a CRD.
fn is_deleted_first(hook: &ObjectState<'_>) -> bool {
    annotation(hook.manifest, HOOK_DELETE_POLICY).is_none()
        || lists(hook.manifest, HOOK_DELETE_POLICY, "before-hook-creation")
        || (!hook.is_stored_live() && is_deleted_on_success(hook.stored_or_null()))
}

/// Whether a comma-separated annotation has an item, in any case.
fn lists(object: &Value, key: &str, item: &str) -> bool {
    listed(object, key).any(|listed| item.eq_ignore_ascii_case(listed))
}

/// The failure of a client-side Helm that creates a hook which is still there.
fn already_exists(hook: &Object) -> ViolationMessage {
    let (key, remedy) = if hook.identity.is_crd() {
        (
            HOOK,
            "Helm never deletes a CRD hook, so make the CRD an ordinary template.",
        )
    } else {
        (
            HOOK_DELETE_POLICY,
            "Add before-hook-creation to the policy, or delete the object first.",
        )
    };
    refusal(
        RULE,
        format!("metadata.annotations[\"{key}\"]"),
        format!("{key}: the hook already exists, and Helm creates it again without deleting it"),
        remedy,
    )
}
