//! Encodings and YAML, as people save them.

use field_guard_testkit::request::widget;
use serde_json::{Value, json};

use super::HEAD;
use crate::Desk;

/// Asserts that the YAML `spec` reads as the JSON one, by freezing it.
#[track_caller]
fn assert_reads_as(yaml: &str, spec: Value) {
    let desk = Desk::with_rule(json!({"createOnly": "spec"}));
    desk.put("old.yaml", widget(json!({"spec": spec})).to_string())
        .put("new.yaml", format!("{HEAD}{yaml}"));
    desk.check("").gives(0, &["admitted UPDATE"]);
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn encodings_and_layout_change_nothing() {
    let policy = "rules:\n- name: r\n  apiGroups: example.com\n  kinds: Widget\n  createOnly: spec\n  message: |\n    Ask Zoë.\n";
    let object = format!("{HEAD}spec:\n  text: |\n    é\n    😀\n");
    let variants: [fn(&str) -> Vec<u8>; 9] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| {
            utf16(
                &format!("\u{feff}{}", text.replace('\n', "\r\n")),
                u16::to_le_bytes,
            )
        },
        |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        |text| utf16(text, u16::to_le_bytes),
        |text| format!("# first\n---\n---\n# nothing\n--- # here\n{text}...\n---\nnull\n").into(),
        |text| format!("%YAML 1.1\n---\n{text}").into(),
        |text| {
            format!("{:#}", field_guard_testkit::files::yaml(text))
                .replace("  ", "\t")
                .replace('😀', "\\ud83d\\ude00")
                .into()
        },
    ];
    let desk = Desk::empty();
    desk.put("old.yaml", widget(json!({})).to_string());
    for variant in variants {
        let run = desk
            .put("policy.yaml", variant(policy))
            .put("new.yaml", variant(&object))
            .check("-o json");
        let expected = "r: spec.text is create-only: cannot set it to \"é\\n😀\\n\". Ask Zoë.";
        assert_eq!(run.gives(1, &[]).json()["results"][0]["message"], expected);
    }
}

/// The expected values are what kubectl 1.34 makes of the same text.
#[test]
fn scalars_and_merges_mean_what_they_mean_to_kubectl() {
    assert_reads_as(
        "spec: [yes, on, y, No, OFF, oFF, 'yes']",
        json!([true, true, true, false, false, "oFF", "yes"]),
    );
    assert_reads_as(
        "spec: [0, -0, 0777, 0o17, 0x1F, 0b11, -0x1, 1_000, 08, 1e3, 1., .5, +1]",
        json!([0, 0, 511, 15, 31, 3, -1, 1000, 8, 1000, 1, 0.5, 1]),
    );
    assert_reads_as(
        "spec: [1:30, 2001-01-01, 1e, _1, =, +inf, 1.2.3, 1Gi, 0x]",
        json!([
            "1:30",
            "2001-01-01",
            "1e",
            "_1",
            "=",
            "+inf",
            "1.2.3",
            "1Gi",
            "0x"
        ]),
    );
    assert_reads_as(
        "spec: [!!str 1, !foo 1, !!int '5', 9007199254740993]",
        json!(["1", "1", 5, 9007199254740993u64]),
    );
    assert_reads_as(
        "spec: {on: 1, 010: 2, 1.50: 3, '<<': 4}",
        json!({"true": 1, "8": 2, "1.5": 3, "<<": 4}),
    );
    assert_reads_as(
        "x: &b {a: 1, b: 1}\nspec: {<<: [{a: 5}, *b], b: 3}",
        json!({"a": 5, "b": 3}),
    );
    assert_reads_as("x: &b {a: 1}\nspec: {a: 2, <<: *b}", json!({"a": 1}));
    assert_reads_as("spec:\n  a: [1,\n  2]\n", json!({"a": [1, 2]}));
}

/// The expected values are what kubectl 1.34 makes of the same text.
#[test]
fn what_only_kubectl_takes_for_yaml_is_read_alike() {
    let cases = [
        (
            r#"spec: ["it\'s \\'", 'a\', "\'"]"#,
            json!(["it's \\'", "a\\", "'"]),
        ),
        (
            "spec: [é, -, {a: -}, [-]]",
            json!(["é", "-", {"a": "-"}, ["-"]]),
        ),
        (
            "spec:\n  a: \"é\"# c\n  b: [x,#c\n    z]#c\n  c: |#c\n    x#y",
            json!({"a": "é", "b": ["x", "z"], "c": "x#y\n"}),
        ),
        (
            "spec:\n- {\n\t\"a\": [\n\t\t\"x\"\n\t]\n  }",
            json!([{"a": ["x"]}]),
        ),
        (
            "spec:\n- !!binary aGk=\n- !!binary |\n  aG\n  k=\n- !!binary /w==",
            json!(["hi", "hi", "\u{fffd}"]),
        ),
        (
            "spec:\n  a: &k b\n  *k: 1\n  c:\n    *k: 2",
            json!({"a": "b", "b": 1, "c": {"b": 2}}),
        ),
        (
            "spec: {1e10: a, 0.00001: b, 3.14159265358979: c, .inf: d, !!str <<: e}",
            json!({"1e+10": "a", "1e-05": "b", "3.1415927": "c", ".inf": "d", "<<": "e"}),
        ),
        (
            "spec: [._1, 18446744073709551615]",
            json!(["._1", 1.8446744073709552e19]),
        ),
        ("spec: |+\n  a\n  ", json!("a\n\n")),
        ("spec: 1\n---# c\n", json!(1)),
    ];
    for (yaml, spec) in cases {
        assert_reads_as(yaml, spec);
    }
}

#[test]
fn a_likely_mistake_is_a_note_in_an_object_and_an_error_in_settings() {
    let keys = String::from_iter((0..40).map(|n| format!("  k{n}: 1\n")));
    let mut wide = Value::from_iter((0..40).map(|n| (format!("k{n}"), 1)));
    wide["k30"] = 2.into();
    let json = r#"{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w", "namespace": "dev"},"#;
    let cases: [(Vec<u8>, Value, &str); 5] = [
        (
            format!("{HEAD}spec:\n  c: {{a: 1}}\n  c: {{b: 2}}\n").into(),
            json!({"c": {"b": 2}}),
            ":6: duplicate key \"c\", first given on line 5",
        ),
        (
            format!("{HEAD}spec:\n{keys}  k30: 2\n").into(),
            wide,
            ":45: duplicate key \"k30\", first given on line 35",
        ),
        (
            format!("{HEAD}spec: {{yes: 1, \"true\": 1}}\n").into(),
            json!({"true": 1}),
            ":4: duplicate key",
        ),
        (
            format!("{json}\n\"spec\": 1,\n\"spec\": 2\n}}").into(),
            json!(2),
            ":3: duplicate key \"spec\", first given on line 2",
        ),
        (
            [HEAD.as_bytes(), b"spec: caf\xe9\n"].concat(),
            json!("caf\u{fffd}"),
            "not UTF-8",
        ),
    ];
    let desk = Desk::with_rule(json!({"createOnly": "spec"}));
    for (content, spec, cause) in cases {
        desk.put("old.yaml", widget(json!({"spec": spec})).to_string())
            .put("new.yaml", content);
        desk.check("").gives(
            0,
            &["admitted UPDATE", "note: new.yaml:", cause, "as in kubectl"],
        );
        desk.run("lint new.yaml")
            .gives(2, &["error: new.yaml:", cause]);
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_line() {
    let bomb = (1..12).fold("a0: &a0 [x, x, x]\n".to_owned(), |text, n| {
        format!(
            "{text}a{n}: &a{n} [{}]\n",
            format!("*a{}, ", n - 1).repeat(9)
        )
    });
    let chain = (1..200).fold("a0: &a0 x\n".to_owned(), |text, n| {
        format!("{text}a{n}: &a{n} [*a{}]\n", n - 1)
    });
    let cases: [(Vec<u8>, &str); 16] = [
        ("a: 1\nb: c: d\n".into(), ":2: not valid YAML"),
        ("a: *nowhere\n".into(), ":1: not valid YAML"),
        ("a: &a [*a]\n".into(), ":1: an alias stands inside"),
        ("a: 1\n<<: 5\n".into(), ":2: << merges a map"),
        ("a: .inf\n".into(), ":1: JSON has no form"),
        ("a: !!binary x\n".into(), ":1: !!binary needs base64"),
        ("a: {{ .b }}\n".into(), "if this is a template, render it"),
        ("a: \"\\'\\q\"\n".into(), ":1: not valid YAML"),
        ("a:\n  b: [1]\n\tc: 2\n".into(), ":3: not valid YAML"),
        ("---\n---\n# c\n---\na: [\n".into(), ":5: not valid YAML"),
        ("a: 1\n\0b: 2\n".into(), ":2: not UTF-8 or UTF-16"),
        (bomb.into(), "aliases expand to over the limit"),
        (chain.into(), "nested over the limit of 120"),
        (
            "[".repeat(100_000).into(),
            ":1: nested over the limit of 120",
        ),
        (
            format!("a: {}", "[".repeat(100_000)).into(),
            ":1: nested over the limit of 120",
        ),
        (
            "- ".repeat(100_000).into(),
            ":1: nested over the limit of 120",
        ),
    ];
    let desk = Desk::with_rule(json!({"createOnly": "spec"}));
    for (content, cause) in cases {
        desk.put("new.yaml", content)
            .run("check policy.yaml --new new.yaml")
            .gives(2, &["error: new.yaml", cause]);
    }
    desk.put("new.json", "{\n\"a\": [1,\n")
        .run("check policy.yaml --new new.json")
        .gives(2, &["not valid JSON"]);
}

#[test]
#[cfg(unix)]
fn an_endless_file_is_refused() {
    Desk::empty()
        .run("lint /dev/zero")
        .gives(2, &["over the limit of 128 MiB"]);
}

#[test]
fn invalid_settings_are_placed_on_their_line() {
    let settings = "rules:\n  - name: r\n    apiGroups: apps\n    kinds: Deployment\n    createOnly:\n      - spec.a\n      - path: spec.b\n        allow: [increse]\n";
    let cause = "invalid settings: rules[0].createOnly[1].allow[0]: unknown value \"increse\"; did you mean \"increase\"?";
    let desk = Desk::empty();
    desk.put("s.yaml", settings)
        .run("lint s.yaml")
        .gives(2, &["s.yaml:8: ", cause]);
    let indented = settings.replace('\n', "\n    ");
    desk.put(
        "p.yaml",
        format!("kind: ClusterAdmissionPolicy\nspec:\n  settings:\n    {indented}"),
    );
    desk.run("manifest p.yaml --module m")
        .gives(2, &["p.yaml:11: ", cause]);
}
