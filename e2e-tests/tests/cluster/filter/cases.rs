//! Random settings, each with random writes to try under them.

use field_guard_testkit::engine::{Engine, Native};
use field_guard_testkit::generate::{self, seeded};
use field_guard_testkit::request::widget_rule;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

const SETTINGS: u32 = 150;
const WRITES_FOR_EACH: usize = 6;

/// Random settings, and the writes to try under them.
#[derive(Debug)]
pub struct FilterCase {
    /// Valid settings for Widgets.
    pub settings: Value,
    /// The writes, each to an object of its own.
    pub writes: Vec<RandomWrite>,
}

/// One write. An object has the same value as its `spec` and as its `status`, so that rules on
/// either match it.
#[derive(Debug)]
pub struct RandomWrite {
    /// How the write is sent.
    pub verb: WriteVerb,
    /// The value before the write.
    pub stored: Value,
    /// The value that the write asks for.
    pub incoming: Value,
}

/// A way to write to an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WriteVerb {
    /// A POST.
    Create,
    /// A PUT.
    Replace,
    /// A forced server-side apply, by another manager than the stored object's.
    Apply,
    /// The same apply, to the status subresource.
    ApplyStatus,
    /// A DELETE.
    Delete,
}

/// The cases, which are the same on every run.
pub fn all() -> Vec<FilterCase> {
    let mut runner = TestRunner::new(seeded(SETTINGS));
    let case = (settings(), vec(write(), WRITES_FOR_EACH))
        .prop_map(|(settings, writes)| FilterCase { settings, writes });
    (0..runner.config().cases)
        .map(|_| case.new_tree(&mut runner).unwrap().current())
        .collect()
}

fn write() -> impl Strategy<Value = RandomWrite> {
    use WriteVerb::*;
    let verbs = [
        Create,
        Replace,
        Replace,
        Replace,
        Apply,
        Apply,
        Apply,
        ApplyStatus,
        Delete,
    ];
    (select(verbs.to_vec()), generate::update()).prop_map(|(verb, (old, new))| RandomWrite {
        verb,
        stored: old["spec"].clone(),
        incoming: new["spec"].clone(),
    })
}

fn settings() -> impl Strategy<Value = Value> {
    let named = |(index, mut rule): (usize, Value)| {
        rule["name"] = json!(format!("r{index}"));
        widget_rule(rule)
    };
    vec(rule(), 1..3)
        .prop_map(move |rules| json!({"rules": rules.into_iter().enumerate().map(named).collect::<Value>()}))
        .prop_filter("valid settings", |settings| {
            Native.validate_settings(settings.to_string().as_bytes())["valid"] == true
        })
}

/// A random rule. Most keep only one check, since one check can hide what the filter misses of
/// another.
fn rule() -> impl Strategy<Value = Value> {
    let dropped: Vec<&[&str]> = vec![
        &[],
        &["createOnly", "ownership", "mutable"],
        &["forbidden", "escapeHatches", "references", "denyDelete"],
    ];
    let parts = (
        generate::rule(),
        select(dropped),
        selection(),
        prop::bool::weighted(0.15),
    );
    parts.prop_map(|(mut rule, dropped, selection, is_on_status)| {
        let keys = rule.as_object_mut().unwrap();
        keys.retain(|key, _| !dropped.contains(&key.as_str()));
        keys.extend(selection.as_object().cloned().unwrap());
        if is_on_status {
            serde_json::from_str(&rule.to_string().replace("\"spec", "\"status")).unwrap()
        } else {
            rule
        }
    })
}

/// Keys that decide which requests a rule matches, and with which action. The writer is `admin`.
fn selection() -> impl Strategy<Value = Value> {
    let exception = |key: &str, glob: &str, action: &str| json!({"exceptions": [{"name": "e", key: glob, "action": action}]});
    let choices = vec![
        json!({"namespaces": "d*"}),
        json!({"namespaces": ["prod", "*-dev"]}),
        json!({"names": ["*-0", "*-1", "w-*-2"]}),
        json!({"apiVersions": "v1"}),
        json!({"when": [{"path": "spec.a", "exists": true}]}),
        json!({"when": [{"path": "spec.name", "notIn": ["x", 1], "from": "incoming"}]}),
        exception("users", "adm*", "revert"),
        exception("users", "other", "allow"),
        exception("groups", "system:masters", "warn"),
        exception("groups", "system:*", "allow"),
    ];
    prop_oneof![Just(json!({})), select(choices)]
}
