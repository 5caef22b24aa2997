//! `weekend-freeze.yaml`. The webhook's clock cannot be set, so the example's days are moved instead.

use std::time::SystemTime;

use chrono::{DateTime, Datelike, TimeDelta, Utc, Weekday};
use field_guard_e2e::command::manifest;
use field_guard_testkit::files::example_settings;
use serde_json::{Value, json};

use crate::objects::{broken_glass, deployment};
use crate::test_cluster::TestCluster;

/// The example, with its days moved so that today is treated as this day.
fn policies_as_if_on(day: Weekday) -> Vec<Value> {
    let today = (DateTime::<Utc>::from(SystemTime::now()) + TimeDelta::hours(1)).weekday();
    let mut settings = example_settings("weekend-freeze");
    let rules = settings["rules"].as_array_mut().unwrap().iter_mut();
    for window in rules.flat_map(|rule| rule["during"].as_array_mut().unwrap()) {
        for written in window["days"].as_array_mut().unwrap() {
            let original: Weekday = written.as_str().unwrap().parse().unwrap();
            let moved = (0..today.days_since(day)).fold(original, |day, _| day.succ());
            *written = moved.to_string().into();
        }
    }
    manifest("weekend-freeze", &settings, &[])
}

/// A rollout passes on Tuesday and not on Saturday. The days after those have the same verdicts, so the
/// test may run past midnight.
pub fn on_each_day(cluster: &TestCluster) {
    let user = &cluster.user;
    cluster.api.create_namespace("prod-frozen");
    user.send("create -n prod-frozen", &deployment("web", "web:1"))
        .succeeds();
    let target = "deployment web -n prod-frozen";
    let rollout =
        |image: &str, flags: &str| user.run(&format!("set image {target} app={image}{flags}"));

    cluster.with_policies(&policies_as_if_on(Weekday::Tue), || {
        rollout("web:2", "").succeeds_silently();
    });
    cluster.with_policies(&policies_as_if_on(Weekday::Sat), || {
        rollout("web:3", "").is_denied("Production is frozen");
        rollout("web:3", " --dry-run=server").warns("Production is frozen");
        user.run(&format!("delete {target}"))
            .is_denied("weekend-workloads");
        user.run("delete namespace prod-frozen")
            .is_denied("weekend-namespaces");
        user.run(&format!("scale {target} --replicas=5"))
            .succeeds_silently();
        user.run(&format!("rollout restart {target}"))
            .succeeds_silently();

        let glass = json!({"metadata": {"annotations": broken_glass(0)}});
        user.patch(target, &glass).succeeds_silently();
        rollout("web:3", "").is_denied("Production is frozen");
        rollout("web:3", " --as-group=sre").warns("break-glass");
    });
}
