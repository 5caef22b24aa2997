//! What the library tells the command about a rule is what the rule then does.

use field_guard_analysis::questions::prelude::*;
use field_guard_analysis::questions::{Misfit, Part};
use field_guard_apiserver::kinds::{Shape, Sort};
use field_guard_policy::settings::{Operation, Settings};
use field_guard_testkit::engine::{Engine, Native, outcome, words};
use field_guard_testkit::generate::{self, seeded};
use field_guard_testkit::request::{one_rule, request, widget};
use proptest::prelude::*;
use serde_json::{Value, json};

fn parsed(rule: &Value) -> Settings {
    Settings::parse(one_rule(rule.clone()).to_string().as_bytes()).unwrap()
}

/// The narrowest schema that some values fit.
#[derive(Clone, Copy)]
struct Like<'v>(&'v [&'v Value]);

impl<'v> Like<'v> {
    /// A `Shape` is `Copy`, and a test may leak.
    fn all_of(values: impl Iterator<Item = &'v Value>) -> Self {
        Like(Vec::leak(values.collect()))
    }
}

impl<'v> Shape<'v> for Like<'v> {
    fn fields(self) -> Vec<(&'v str, Self)> {
        let members = self.0.iter().filter_map(|it| it.as_object()).flatten();
        let under = |key: &'v str| Like::all_of(self.0.iter().filter_map(move |it| it.get(key)));
        members.map(|(key, _)| (key.as_str(), under(key))).collect()
    }

    fn other_fields(self) -> Option<Self> {
        self.is_open().then_some(self)
    }

    fn items(self) -> Option<Self> {
        let lists = || self.0.iter().filter_map(|it| it.as_array());
        match self.is_open() {
            true => Some(self),
            false => lists().next().map(|_| Like::all_of(lists().flatten())),
        }
    }

    /// No schema says "a list or a map".
    fn is_open(self) -> bool {
        self.0.iter().any(|it| it.is_array()) && self.0.iter().any(|it| it.is_object())
    }

    fn is_text(self) -> bool {
        self.0.iter().all(|it| it.is_string())
    }

    fn sort(self) -> Option<Sort> {
        let sort_of = |value: &&Value| match value {
            Value::Null => None,
            Value::Bool(_) => Some(Sort::Boolean),
            Value::Number(_) => Some(Sort::Number),
            Value::String(_) => Some(Sort::Text),
            Value::Array(_) => Some(Sort::List),
            Value::Object(_) => Some(Sort::Map),
        };
        let mut sorts = self.0.iter().filter_map(sort_of);
        sorts.next().filter(|first| sorts.all(|it| it == *first))
    }

    fn always_has(self, field: &str) -> bool {
        self.0.iter().all(|it| it.get(field).is_some())
    }
}

fn has_dead_end(rule: &Value, object: &Value) -> bool {
    let misfits = parsed(rule).rules()[0].misfits(&[Like(&[object])]);
    misfits
        .iter()
        .any(|(_, it)| matches!(it, Misfit::DeadEnd(_)))
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_path_that_selects_something_is_no_dead_end(path in generate::path(), object in generate::object()) {
        // The walk lets an item lack its key, which in a schema is a slip.
        let (rule, object) = (json!({"forbidden": path.replace("[name=*]", "[*]")}), widget(object));
        let response = Native.judge(&one_rule(rule.clone()), &request(None, Some(object.clone())));
        prop_assume!(outcome(&response) == "deny");
        prop_assert!(!has_dead_end(&rule, &object));
    }

    #[test]
    fn a_guard_is_named_exactly_where_an_edit_is_refused(
        allow in proptest::sample::subsequence(vec!["set", "unset", "change", "increase"], 0..3),
        path in proptest::sample::select(vec!["spec", "spec.a", "spec.*", "spec.b"]),
        is_forbidden: bool,
        old in proptest::option::of(0..3),
        new in proptest::option::of(0..3),
    ) {
        let rule = match is_forbidden {
            true => json!({"forbidden": path}),
            false => json!({"createOnly": [{"path": path, "allow": allow}]}),
        };
        let object = |value: Option<i32>| Some(widget(json!({"spec": value.map_or(json!({}), |it| json!({"a": it}))})));
        let response = Native.judge(&one_rule(rule.clone()), &request(object(old), object(new)));
        let [old, new] = [old, new].map(|value| value.map(|it| it.to_string()));
        let guard = parsed(&rule).rules()[0].guard_against(&"spec.a".parse().unwrap(), old.as_deref(), new.as_deref(), &[]);
        prop_assert_eq!(guard.is_some(), outcome(&response) == "deny");
    }

    #[test]
    fn a_rule_acts_only_as_its_facts_say(rule in generate::rule(), (old, new) in generate::owned_update()) {
        let settings = parsed(&rule);
        let facts = &settings.rules()[0];
        for (operation, old, new) in [
            (Operation::Create, None, Some(new.clone())),
            (Operation::Update, Some(old.clone()), Some(new)),
            (Operation::Delete, Some(old), None),
        ] {
            let answer = outcome(&Native.judge(&one_rule(rule.clone()), &request(old, new)));
            prop_assert!(answer == "allow" || facts.operations_for(Part::Main).contains(&operation));
            prop_assert!(answer != "deny" || settings.may_deny(facts, operation));
            prop_assert!(answer != "revert" || settings.may_revert(facts));
        }
    }
}

#[test]
fn a_shadow_starts_at_the_same_map_in_a_schema_as_in_an_object() {
    let holder =
        json!({"set": 1, "list": ["k"], "map": {"k": 1}, "maps": [{"k": 1}], "deep": {"a": ["k"]}});
    let object = widget(json!({"spec": {"items": [holder]}}));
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
        let shadowing = |field: &str| {
            let entry = json!({"path": format!("spec.items.{hatch}"), "shadows": {"k": field}});
            json!({"escapeHatches": [entry]})
        };
        for (field, is_found) in [(shadow, true), ("items", false)] {
            let rule = shadowing(field);
            let response = Native.judge(
                &one_rule(rule.clone()),
                &request(None, Some(object.clone())),
            );
            assert_eq!(words(&response).contains("clashes"), is_found, "{rule}");
            assert_eq!(has_dead_end(&rule, &object), !is_found, "{rule}");
        }
    }
}
