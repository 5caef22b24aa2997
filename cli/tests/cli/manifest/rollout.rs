//! A change of the settings moves no rule to another policy, so none is off during the rollout.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_testkit::files::{self, yaml_documents};
use field_guard_testkit::request::widget_rule;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{manifest, manifest_documents};
use crate::support::{CRD, TestDir};

/// The names of the rules in each policy, by the policy's name.
fn rules_by_policy(documents: &[Value]) -> BTreeMap<String, BTreeSet<String>> {
    let name = |object: &Value| object["name"].as_str().unwrap().to_owned();
    let policies = documents.iter().filter_map(|document| {
        let rules = document["spec"]["settings"]["rules"].as_array()?;
        Some((
            name(&document["metadata"]),
            rules.iter().map(name).collect(),
        ))
    });
    policies.collect()
}

#[test]
fn a_rule_is_in_the_same_policies_whatever_the_other_rules_are() {
    let autoscaler = |version, path| json!({"apiGroups": "autoscaling", "apiVersions": version, "kinds": "HorizontalPodAutoscaler", "createOnly": path});
    let rules = [
        autoscaler("v2", "spec.maxReplicas"),
        autoscaler("v1", "spec.targetCPUUtilizationPercentage"),
        json!({"createOnly": "spec.size"}),
        json!({"createOnly": ["spec.zone", "spec.region"], "action": "revert"}),
        json!({"kinds": "Gadget", "createOnly": "spec", "action": "revert"}),
        json!({"apiGroups": "", "kinds": ["Namespace", "Secret"], "denyDelete": true}),
    ];
    let dir = TestDir::empty();
    let install = |chosen: &BTreeSet<usize>| {
        let named = chosen.iter().map(|index| {
            let mut rule = widget_rule(rules[*index].clone());
            rule["name"] = index.to_string().into();
            rule
        });
        dir.write(
            "s.yaml",
            json!({"rules": named.collect::<Value>()}).to_string(),
        );
        let run = dir.run(&format!("manifest s.yaml --module m {CRD}"));
        rules_by_policy(&yaml_documents(&run.exits_with(0).stdout))
    };

    let all = install(&(0..rules.len()).collect());
    for subset in 1..1usize << rules.len() {
        let chosen = (0..rules.len())
            .filter(|index| subset >> index & 1 == 1)
            .collect();
        let is_chosen = |rule: &&String| BTreeSet::contains(&chosen, &rule.parse().unwrap());
        let some = install(&chosen);
        for (policy, rules) in &all {
            let kept: BTreeSet<String> = rules.iter().filter(is_chosen).cloned().collect();
            match some.get(policy) {
                Some(own) => assert_eq!(*own, kept, "{policy} under {chosen:?}"),
                None => assert!(kept.is_empty() || policy.contains("-revert-"), "{policy}"),
            }
        }
        assert!(some.keys().all(|policy| all.contains_key(policy)));
    }
}

#[test]
fn flags_change_no_name() {
    let rules = json!([
        {"createOnly": "spec", "action": "revert"},
        {"apiGroups": "", "kinds": "Namespace", "createOnly": "metadata.labels"},
    ]);
    let plain = rules_by_policy(&manifest_documents(rules.clone(), ""));
    assert_eq!(
        plain.keys().collect::<Vec<_>>(),
        [
            "field-guard-revert-any",
            "field-guard-validate-any",
            "field-guard-validate-any-namespaces"
        ]
    );
    for flags in ["--trial", "--mode monitor", "--namespace-selector env"] {
        assert_eq!(
            rules_by_policy(&manifest_documents(rules.clone(), flags)),
            plain
        );
    }
}

#[test]
fn unusual_versions_and_long_names_give_valid_and_distinct_names() {
    let versions = [
        json!("any"),
        json!("v1-v2"),
        json!(["v1", "v2"]),
        json!("V 1"),
        Value::Null,
    ];
    let rules = versions.map(|versions| json!({"createOnly": "spec", "apiVersions": versions}));
    let long_name = format!("--name {}n", "long.".repeat(39));
    for flags in ["", &long_name] {
        let policies = rules_by_policy(&manifest_documents(json!(rules), flags));
        assert_eq!(policies.len(), rules.len());
        for name in policies.keys() {
            let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.');
            assert!(name.len() <= 220 && name.bytes().all(is_allowed), "{name}");
        }
    }
}

/// An old policy then stays unchanged until it is pruned, by which time the new ones are active.
#[test]
fn an_upgrade_from_a_release_changes_no_installed_policy() {
    for file in files::list("tests/stored/format-2", "yaml") {
        let old = rules_by_policy(&yaml_documents(&files::read(&file)));
        let command = format!("manifest - --name {} --module m", files::stem(&file));
        let run = TestDir::empty().run_with_input(&command, &files::read(&file));
        let run = run.exits_with(0);
        let new = rules_by_policy(&yaml_documents(&run.stdout));
        for name in old.keys() {
            assert!(!new.contains_key(name), "{new:?}");
            assert!(run.stderr.contains(name), "no note on {name}: {run}");
        }

        let validating = new.iter().filter(|(name, _)| name.contains("-validate-"));
        let enforced: BTreeSet<&String> = validating.flat_map(|(_, rules)| rules).collect();
        assert_eq!(enforced, old.values().flatten().collect());
    }
}

#[test]
fn a_rule_that_moves_to_other_versions_gets_a_note() {
    let rules = json!([{"createOnly": "spec.size"}, {"createOnly": "spec.zone"}]);
    let run = TestDir::empty()
        .run_with_input(
            &format!("manifest - --module m {CRD}"),
            &manifest(rules, "").stdout,
        )
        .exits_with(0);
    assert_snapshot!(run.stderr, @"
    note: rule b needs different API versions or namespace labels than before and leaves field-guard-validate-any, so it is not enforced until policy-server has restarted; to avoid that, first install the new form as a second rule
    note: rule b checks every write of Widget as v1, since not all versions have its fields; the cluster must have that version
    note: standard input:25: rules[0].createOnly[0]: spec.size of Widget is frozen, but kubectl scale can still change it; fix: write scale: {resources: [widgets], replicasPath: spec.size}, or make spec.size mutable [open-scale]
    ");
}
