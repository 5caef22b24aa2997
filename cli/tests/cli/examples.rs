//! The examples are generated from `examples/settings`, and `check` passes their cases.

use std::collections::BTreeMap;

use field_guard_testkit::case::cases_in;
use field_guard_testkit::files::{self, example_names};
use serde_json::{Value, json};

use crate::support::TestDir;

const MODULE: &str = concat!(
    "registry://registry.example.com/field-guard:v",
    env!("CARGO_PKG_VERSION")
);

fn generated(name: &str) -> String {
    let accepted = match name {
        "autoscaled-replicas" => " --ignore open-scale",
        "second-approver" => " --ignore liftable-condition",
        "protect-production" => " --ignore open-lookup",
        _ => "",
    };
    let command = format!("--name {name}{accepted} --module {MODULE}");
    let run = TestDir::empty().run(&format!(
        "manifest @/examples/settings/{name}.yaml {command}"
    ));
    let settings = files::read(format!("examples/settings/{name}.yaml"));
    let comment = settings
        .split_inclusive('\n')
        .take_while(|line| line.starts_with('#'));
    format!(
        "{}#\n# Generated. To change it, edit the settings and run this with your own module's address:\n\
         #   field-guard manifest settings/{name}.yaml \\\n#     {command}\n{}",
        comment.collect::<String>(),
        run.exits_with(0).stdout
    )
}

#[test]
fn each_is_what_manifest_prints() {
    for settings in files::list("examples/settings", "yaml") {
        let name = files::stem(&settings);
        let file = files::root().join(format!("examples/{name}.yaml"));
        if std::env::var_os("UPDATE_EXAMPLES").is_some() {
            std::fs::write(&file, generated(&name)).unwrap();
        }
        assert!(
            files::read(file) == generated(&name),
            "{name}: run `make examples`"
        );
    }
    assert_eq!(
        example_names().len(),
        files::list("examples/settings", "yaml").len()
    );
}

#[test]
fn each_lints_clean_and_round_trips() {
    let dir = TestDir::empty();

    for name in example_names() {
        for flags in ["", "--crd @/tests/crds"] {
            dir.run(&format!("lint @/examples/{name}.yaml {flags}"))
                .exits_with(0);
        }
        let again = dir.run(&format!(
            "manifest @/examples/{name}.yaml --module {MODULE}"
        ));
        let printed = again.exits_with(0).stdout;
        assert!(
            files::read(format!("examples/{name}.yaml")).ends_with(&printed),
            "{name}"
        );
    }
}

/// The objects of a case's `cluster`. Those under `has` read `apiVersion/Kind namespace/name`.
fn objects_of(cluster: &Value) -> Vec<Value> {
    let listed = |key: &str| cluster[key].as_array().cloned().unwrap_or_default();
    let bare = |address: Value| {
        let (kind, name) = address.as_str()?.split_once(' ')?;
        let (api_version, kind) = kind.rsplit_once('/')?;
        let (namespace, name) = name.split_once('/')?;
        let metadata = json!({"namespace": namespace, "name": name});
        Some(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata}))
    };
    let bare_objects = listed("has")
        .into_iter()
        .map(|address| bare(address).unwrap());
    bare_objects.chain(listed("objects")).collect()
}

#[test]
fn check_gives_each_case_its_expected_verdict() {
    let as_written = files::yaml(&files::read("tests/cases/examples.yaml"));
    // Cases with the same example, other objects and time share a run.
    let mut batches = BTreeMap::<_, Vec<_>>::new();
    for (index, case) in cases_in("examples").into_iter().enumerate() {
        let cluster = &as_written[index]["cluster"];
        // No lookup fails offline.
        if cluster.get("fails").is_none() {
            let objects = json!({"kind": "List", "items": objects_of(cluster)});
            let time = as_written[index]["now"].as_str();
            let flags = time.map_or(String::new(), |time| format!("--now {time}"));
            let key = (case.example.clone().unwrap(), objects.to_string(), flags);
            batches.entry(key).or_default().push(case);
        }
    }

    let dir = TestDir::empty();
    for ((example, objects, flags), cases) in batches {
        let reviews: Value = cases
            .iter()
            .map(|case| json!({"kind": "AdmissionReview", "request": case.request()}))
            .collect();
        dir.write("reviews.json", reviews.to_string());
        dir.write("objects.json", objects);
        let run = dir.run(&format!(
            "check @/examples/{example}.yaml --request reviews.json --objects objects.json -o json {flags}"
        ));
        let report = run.json();
        for (index, case) in cases.iter().enumerate() {
            let result = &report["results"][index];
            assert_eq!(result["verdict"], case.expect, "{}: {result:#}", case.name);
        }
        run.exits_with(cases.iter().any(|case| case.expect == "deny").into());
    }
}
