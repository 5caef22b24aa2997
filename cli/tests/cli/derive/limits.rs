//! CRDs with special characters, and CRDs over the limits.

use insta::assert_snapshot;
use serde_json::{Map, Value, json};

use super::{Derived, crd};
use crate::support::Table;

const SPECIAL_STRINGS: [&str; 9] = [
    "a\n    action: allow",
    "a\r  - name: b",
    "a\u{85}b\u{2028}c: d",
    "\u{1b}[2J\0\u{feff}\u{202e}",
    "it's \"quoted\" \\ # here",
    "*",
    "{a: [b]}",
    "no",
    "1e3",
];

#[test]
fn a_crds_strings_cannot_inject_yaml() {
    for text in SPECIAL_STRINGS {
        let literal = json!(text);
        let fields = json!({
            text: {"type": "integer", "rule": {"rule": "self\n==\noldSelf", "message": text}},
            "last": {"type": "string", "rule": format!("oldSelf != {literal} || self == oldSelf")},
            "left": {"type": "string", "rule": format!("self.startsWith(oldSelf) // {}\n", text.replace('\n', ""))},
        });
        let derived = Derived::from_spec(json!({"properties": fields}), "");
        let printed = &derived.run.stdout;
        let is_raw =
            |c: char| c != '\n' && (c.is_control() || "\u{2028}\u{feff}\u{202e}".contains(c));
        assert!(!printed.contains(is_raw), "{printed:?}");
        let [rule] = &derived.checks()[..] else {
            panic!("{printed}");
        };
        assert_eq!(
            rule.as_object().unwrap().keys().collect::<Vec<_>>(),
            ["createOnly"]
        );
        assert_eq!(
            derived.verdict(json!({text: 1}), json!({text: 2})),
            "deny",
            "{printed}"
        );
        assert_eq!(
            derived.verdict(json!({"last": text}), json!({"last": "z"})),
            "deny",
            "{printed}"
        );
        assert_eq!(
            derived.verdict(json!({"last": "z"}), json!({"last": text})),
            "allow",
            "{printed}"
        );
    }
}

#[test]
fn a_crds_names_cannot_inject_yaml() {
    let mut table = Table::default();
    for text in SPECIAL_STRINGS {
        let mut crd = crd(&json!({"spec": {"rule": "self == oldSelf"}}));
        crd["spec"]["names"] = json!({"kind": format!("K{text}"), "plural": text});
        let derived = Derived::from(&crd, "");
        if derived.run.code == 0 {
            assert_eq!(derived.rules()[0]["kinds"], json!([format!("K{text}")]));
        }
        table.add(format!("{text:?}"), derived.run);
    }
    assert_snapshot!(table);
}

fn many_fields(count: usize, field: &Value) -> Value {
    (0..count)
        .map(|index| (format!("f{index}"), field.clone()))
        .collect::<Map<_, _>>()
        .into()
}

#[test]
fn a_rule_that_is_too_complex_is_listed_and_the_others_are_translated() {
    let pair = |index: usize| format!("(has(self.f{index}) && has(oldSelf.f{index}))");
    let parity = (1..40).fold("has(oldSelf.f0)".to_owned(), |all, index| {
        format!("({all}) == has(self.f{index})")
    });
    let nested = format!("{}self == oldSelf{}", "(".repeat(5000), ")".repeat(5000));
    let mut table = Table::default();
    for (name, rule) in [
        (
            "40 pairs",
            (0..40).map(pair).collect::<Vec<_>>().join(" || "),
        ),
        ("parity of 40 fields", parity),
        ("5000 parentheses", nested),
    ] {
        let mut fields = many_fields(40, &json!("integer"));
        fields["kept"] = json!({"type": "integer", "rule": "self == oldSelf"});
        let derived = Derived::from_spec(json!({"properties": fields, "rule": rule}), "");
        assert_eq!(
            derived.verdict(json!({"kept": 1}), json!({"kept": 2})),
            "deny"
        );
        table.add(name.to_string(), derived.run.exits_with(0));
    }
    assert_snapshot!(table);
}

#[test]
fn more_fields_than_a_rule_can_have_are_spread_over_several() {
    let fields = many_fields(1500, &json!({"type": "integer", "rule": "self == oldSelf"}));
    let derived = Derived::from_spec(json!({"properties": fields}), "");
    let paths = |rule: &Value| rule["createOnly"][0]["path"].as_array().unwrap().len();
    assert_eq!(
        derived.rules().iter().map(paths).collect::<Vec<_>>(),
        [1000, 500]
    );
}

#[test]
fn a_crd_with_too_many_versions_is_listed() {
    let mut crd = crd(&json!({"spec": {"rule": "self == oldSelf"}}));
    let version = |number: usize| {
        let mut version = crd["spec"]["versions"][0].clone();
        version["name"] = format!("v{number}").into();
        version
    };
    crd["spec"]["versions"] = (1..=65).map(version).collect();

    assert_snapshot!(Derived::from(&crd, "").run, @"
    exit_code: 1
    ----- stdout -----
      # Not translated: all of Sample.example.com, which has more than 64 versions.
    ----- stderr -----
    note: 1 rule of the CRDs could not be fully translated; see the comments in the output
    note: found no rules to print; name a built-in kind, or give CRDs that have transition rules
    ");
}
