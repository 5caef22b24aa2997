//! Tests of the linter's interface, and that its analysis agrees with what the policy really does.

use field_guard_apiserver::OwnedSchema;
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::Origin;
use field_guard_manifests::input;
use field_guard_manifests::notes::Notes;
use field_guard_policy::settings::Settings;
use field_guard_testkit::engine::{Engine, Native, outcome, words};
use field_guard_testkit::generate::{self, seeded};
use field_guard_testkit::request::{one_rule, request, widget};
use proptest::prelude::*;
use serde_json::{Map, Value, json};

use super::edit::Edit;
use super::missing_paths::MissingPath;
use super::scenario::{any_check, entry_that_may_refuse};
use super::{Ignore, check, check_with_ignores, paths};
use crate::policy::Policy;
use crate::schema_paths::follow;

fn read_policies(settings: &Value) -> Vec<Policy> {
    let mut documents =
        input::read_text(&settings.to_string(), &Origin::of("settings.json")).unwrap();
    vec![Policy::from_settings(documents.remove(0)).unwrap()]
}

/// The codes of the diagnostics for some settings, with only the built-in kinds known.
pub(super) fn codes_in(settings: &Value) -> Vec<&'static str> {
    let diagnostics = check(&read_policies(settings), &Catalog::built_in());
    diagnostics
        .iter()
        .map(|diagnostic| diagnostic.lint.code)
        .collect()
}

fn protected_pods(names: &[&str]) -> Value {
    let rule = |name| json!({"name": name, "apiGroups": "", "kinds": "Pod", "denyDelete": true});
    json!({"rules": names.iter().map(rule).collect::<Value>()})
}

#[test]
fn a_diagnostic_names_its_rule_and_location() {
    let diagnostics = check(
        &read_policies(&protected_pods(&["pods"])),
        &Catalog::built_in(),
    );
    let [diagnostic] = &diagnostics[..] else {
        panic!("{diagnostics:?}");
    };
    assert_eq!(diagnostic.lint.code, "open-eviction");
    assert!(diagnostic.is_error());
    assert_eq!(diagnostic.rule.as_deref(), Some("pods"));
    assert_eq!(
        diagnostic.location.as_ref().unwrap().to_string(),
        "rules[0].denyDelete"
    );
}

#[test]
fn an_ignore_accepts_only_its_rule_and_is_noted_if_it_matches_nothing() {
    let policies = read_policies(&protected_pods(&["a", "b"]));
    let ignores = ["open-eviction:b", "open-scale"].map(|item| item.parse().unwrap());
    let mut notes = Notes::default();
    let diagnostics =
        check_with_ignores(&policies, &Catalog::built_in(), &ignores, &mut notes).unwrap();

    let ignored: Vec<bool> = diagnostics
        .iter()
        .map(|diagnostic| diagnostic.is_ignored)
        .collect();
    assert_eq!(ignored, [false, true]);
    let notes: Vec<&str> = notes.iter().map(|note| note.text.as_str()).collect();
    assert_eq!(notes, ["--ignore open-scale matches no finding"]);
}

#[test]
fn ignores_sort_in_the_order_of_the_manual() {
    let mut ignores: [Ignore; 4] = ["fails-open", "idle-scale", "open-scale:a", "unknown-path"]
        .map(|item| item.parse().unwrap());
    ignores.sort();
    assert_eq!(
        ignores.map(|ignore| ignore.to_string()),
        ["unknown-path", "open-scale:a", "idle-scale", "fails-open"]
    );
}

fn parse_rule(rule: &Value) -> Settings {
    Settings::parse(one_rule(rule.clone()).to_string().as_bytes()).unwrap()
}

/// The narrowest OpenAPI schema that all of some values fit.
fn schema_of(values: &[&Value]) -> Value {
    let lists: Vec<&Vec<Value>> = values.iter().filter_map(|value| value.as_array()).collect();
    let maps: Vec<&Map<String, Value>> = values
        .iter()
        .filter_map(|value| value.as_object())
        .collect();
    let has_scalar = lists.len() + maps.len() < values.len();
    match (lists.is_empty(), maps.is_empty()) {
        (true, true) => json!({"type": "string"}),
        (false, true) => {
            let items: Vec<&Value> = lists.into_iter().flatten().collect();
            json!({"type": "array", "items": schema_of(&items)})
        }
        (true, false) if !has_scalar => {
            let property = |key: &String| {
                let values: Vec<&Value> = maps.iter().filter_map(|map| map.get(key)).collect();
                (key.clone(), schema_of(&values))
            };
            let properties: Map<_, _> = maps
                .iter()
                .flat_map(|map| map.keys())
                .map(property)
                .collect();
            json!({"type": "object", "properties": properties})
        }
        // Only a schema with no type allows a map as well as something else.
        _ => json!({}),
    }
}

/// Whether one of a rule's paths or shadows is missing from the schema of an object.
fn has_missing_path(rule: &Value, object: &Value) -> bool {
    let schema = OwnedSchema::new(schema_of(&[object]));
    let root = [schema.root_of_value()];
    let settings = parse_rule(rule);
    let mut entries = settings.rules[0].checks().flat_map(|check| check.entries());
    entries.any(|entry| {
        let selected = entry
            .paths
            .iter()
            .flat_map(|path| follow(&root, path.steps()));
        let parents: Vec<_> = selected.filter_map(|field| field.parent).collect();
        let mut shadows = entry
            .shadows
            .into_iter()
            .flat_map(|shadows| shadows.values());
        entry
            .paths
            .iter()
            .any(|path| MissingPath::find(&root, path).is_some())
            || shadows.any(|path| MissingPath::find(&parents, path).is_some())
    })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_path_that_selects_something_is_not_missing(path in generate::path(), object in generate::object()) {
        // The policy lets an item lack its key, but in a schema that is a mistake.
        let (rule, object) = (json!({"forbidden": path.replace("[name=*]", "[*]")}), widget(object));
        let response = Native.judge(&one_rule(rule.clone()), &request(None, Some(object.clone())));
        prop_assume!(outcome(&response) == "deny");
        prop_assert!(!has_missing_path(&rule, &object));
    }

    #[test]
    fn an_entry_is_found_exactly_if_the_policy_refuses_the_edit(
        allow in proptest::sample::subsequence(vec!["set", "unset", "change", "increase"], 0..3),
        path in proptest::sample::select(vec!["spec", "spec.a", "spec.*", "spec.b"]),
        is_forbidden: bool,
        old in proptest::option::of(0..3),
        new in proptest::option::of(0..3),
    ) {
        let rule = if is_forbidden {
            json!({"forbidden": path})
        } else {
            json!({"createOnly": [{"path": path, "allow": allow}]})
        };
        let object = |value: Option<i32>| {
            let spec = value.map_or(json!({}), |value| json!({"a": value}));
            Some(widget(json!({"spec": spec})))
        };
        let response = Native.judge(&one_rule(rule.clone()), &request(object(old), object(new)));

        let [old, new] = [old, new].map(|value| value.map(|value| value.to_string()));
        let field = paths::dotted("spec.a");
        let edit = Edit::new(&field, old.as_deref(), new.as_deref());
        let entry = entry_that_may_refuse(&parse_rule(&rule).rules[0], &edit, any_check, &|_| None);
        prop_assert_eq!(entry.is_some(), outcome(&response) == "deny");
    }
}

#[test]
fn a_shadow_starts_at_the_same_map_in_a_schema_as_in_an_object() {
    let parent =
        json!({"set": 1, "list": ["k"], "map": {"k": 1}, "maps": [{"k": 1}], "deep": {"a": ["k"]}});
    let object = widget(json!({"spec": {"items": [parent]}}));
    for (hatch, shadow) in [
        ("list", "set"),
        ("list[*]", "set"),
        ("list[=*]", "set"),
        ("list[0]", "set"),
        ("map", "set"),
        ("maps[*]", "set"),
        ("deep.*", "a"),
        ("deep.a[*]", "a"),
    ] {
        for (field, exists) in [(shadow, true), ("items", false)] {
            let entry = json!({"path": format!("spec.items.{hatch}"), "shadows": {"k": field}});
            let rule = json!({"escapeHatches": [entry]});
            let response = Native.judge(
                &one_rule(rule.clone()),
                &request(None, Some(object.clone())),
            );
            assert_eq!(words(&response).contains("clashes"), exists, "{rule}");
            assert_eq!(has_missing_path(&rule, &object), !exists, "{rule}");
        }
    }
}
