//! `--now`, and the current time.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::TestDir;

fn frozen_during(window: Value) -> TestDir {
    let dir = TestDir::with_rule(json!({"createOnly": "spec.size", "during": [window]}));
    dir.write_update(json!({"spec": {"size": 1}}), json!({"spec": {"size": 2}}));
    dir
}

#[test]
fn now_sets_the_time() {
    let dir = frozen_during(json!({"days": ["Sat"]}));
    dir.check("--now 2030-01-05T00:30:00Z").exits_with(1);
    let printed = dir
        .check("--now 2030-01-05T00:30:00+01:00")
        .exits_with(0)
        .stdout;
    assert!(!printed.contains("time window"), "{printed}");
    assert_snapshot!(dir.check("--now 2030-01-05").exits_with(2).stderr, @"
    error: invalid value '2030-01-05' for '--now <TIME>': expected an RFC 3339 time, such as 2030-12-24T18:00:00Z

    For more information, try '--help'.
    ");
}

#[test]
fn without_it_the_current_time_is_used_with_a_note() {
    frozen_during(json!({"from": "2020-01-01T00:00:00Z"}))
        .check("")
        .exits_with(1);
    let run = frozen_during(json!({"until": "2020-01-01T00:00:00Z"})).check("");
    assert_snapshot!(run.exits_with(0).stdout, @"
    admitted UPDATE Widget dev/w (new.yaml:1)
      note: a time window matters, and was compared with the current time; use --now for another
    1 request: 1 admitted
    ");
}
