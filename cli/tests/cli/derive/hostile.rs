//! CRDs with odd text, and ones that would take too much work.

use serde_json::{Map, Value, json};

use super::{Derived, crd};

const ODD_TEXTS: [&str; 9] = [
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
fn a_crds_text_stays_text() {
    for text in ODD_TEXTS {
        let literal = json!(text);
        let fields = json!({
            text: {"type": "integer", "rule": {"rule": "self\n==\noldSelf", "message": text}},
            "last": {"type": "string", "rule": format!("oldSelf != {literal} || self == oldSelf")},
            "left": {"type": "string", "rule": format!("self.startsWith(oldSelf) // {}\n", text.replace('\n', ""))},
        });
        let derived = Derived::from_spec(json!({"properties": fields}), "");
        let printed = &derived.run.stdout;
        let is_raw =
            |it: char| it != '\n' && (it.is_control() || "\u{2028}\u{feff}\u{202e}".contains(it));
        assert!(!printed.contains(is_raw), "{printed:?}");
        let [rule] = &derived.checks()[..] else {
            panic!("{printed}");
        };
        assert_eq!(
            Vec::from_iter(rule.as_object().unwrap().keys()),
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
fn a_crds_names_stay_text() {
    for text in ODD_TEXTS {
        let mut crd = crd(&json!({"spec": {"rule": "self == oldSelf"}}));
        crd["spec"]["names"] = json!({"kind": format!("K{text}"), "plural": text});
        let derived = Derived::from(&crd, "");
        match derived.run.code {
            0 => assert_eq!(derived.rules()[0]["kinds"], json!([format!("K{text}")])),
            _ => drop(derived.run.gives(1, &["Not translated: all of"])),
        }
    }
}

fn many_fields(count: usize, field: &Value) -> Value {
    Map::from_iter((0..count).map(|it| (format!("f{it}"), field.clone()))).into()
}

#[test]
fn a_rule_whose_cases_explode_is_listed_and_spoils_no_other() {
    let pair = |it: usize| format!("(has(self.f{it}) && has(oldSelf.f{it}))");
    let parity = (1..40).fold("has(oldSelf.f0)".to_owned(), |all, it| {
        format!("({all}) == has(self.f{it})")
    });
    let nested = format!("{}self == oldSelf{}", "(".repeat(5000), ")".repeat(5000));
    for rule in [
        Vec::from_iter((0..40).map(pair)).join(" || "),
        parity,
        nested,
    ] {
        let mut fields = many_fields(40, &json!("integer"));
        fields["kept"] = json!({"type": "integer", "rule": "self == oldSelf"});
        let derived = Derived::from_spec(json!({"properties": fields, "rule": rule}), "");
        assert_eq!(
            derived.verdict(json!({"kept": 1}), json!({"kept": 2})),
            "deny"
        );
        derived
            .run
            .gives(0, &[", at spec: it is", "over the limit"]);
    }
}

#[test]
fn more_fields_than_a_rule_can_have_are_spread_over_several() {
    let fields = many_fields(1500, &json!({"type": "integer", "rule": "self == oldSelf"}));
    let derived = Derived::from_spec(json!({"properties": fields}), "");
    let paths = |rule: &Value| rule["createOnly"][0]["path"].as_array().unwrap().len();
    assert_eq!(
        Vec::from_iter(derived.rules().iter().map(paths)),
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
    let text = "Not translated: all of Sample.example.com, which has over the limit of 64 versions";
    Derived::from(&crd, "").run.gives(1, &[text]);
}
