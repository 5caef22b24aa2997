//! Encodings and YAML syntax.

use field_guard_testkit::request::widget;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{HEAD, dir, manifest};
use crate::support::{Table, TestDir};

/// Asserts that the YAML `spec` reads as the JSON one, by freezing it.
#[track_caller]
fn assert_reads_as(yaml: &str, spec: Value) {
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    dir.write("old.yaml", widget(json!({"spec": spec})).to_string())
        .write("new.yaml", format!("{HEAD}{yaml}"));
    let report = dir.check("-o json").exits_with(0).json();
    assert_eq!(report["results"][0]["operation"], "UPDATE");
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn encodings_and_layout_change_nothing() {
    let policy = "rules:\n- name: r\n  apiGroups: example.com\n  kinds: Widget\n  createOnly: spec\n  message: |\n    Ask Zoë.\n";
    let object = format!("{HEAD}spec:\n  text: |\n    é\n    😀\n");
    let variants: [fn(&str) -> Vec<u8>; 7] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| {
            utf16(
                &format!("\u{feff}{}", text.replace('\n', "\r\n")),
                u16::to_le_bytes,
            )
        },
        |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        |text| format!("# first\n---\n---\n# nothing\n--- # here\n{text}...\n---\nnull\n").into(),
        |text| format!("%YAML 1.1\n---\n{text}").into(),
        |text| {
            format!("{:#}", field_guard_testkit::files::yaml(text))
                .replace("  ", "\t")
                .replace('😀', "\\ud83d\\ude00")
                .into()
        },
    ];
    let dir = TestDir::empty();
    dir.write("old.yaml", widget(json!({})).to_string());
    let message_for = |variant: fn(&str) -> Vec<u8>| {
        dir.write("policy.yaml", variant(policy))
            .write("new.yaml", variant(&object));
        dir.check("-o json").exits_with(1).json()["results"][0]["message"].take()
    };
    let plain = message_for(|text| text.into());
    assert_snapshot!(plain.as_str().unwrap(), @r#"r: spec.text is create-only: cannot set it to "é\n😀\n". Ask Zoë."#);
    for (index, variant) in variants.into_iter().enumerate() {
        assert_eq!(message_for(variant), plain, "variant {index}");
    }
}

#[test]
fn utf16_needs_a_byte_order_mark() {
    let dir = dir();
    dir.write("old.yaml", manifest("w", 1));
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let text = manifest("w", 2);
        dir.write("new.yaml", utf16(&format!("\u{feff}{text}"), unit));
        dir.check("").exits_with(1);
        dir.write("new.yaml", utf16(&text, unit));
        let run = dir.check("").exits_with(2);
        assert!(run.stderr.contains("new.yaml"), "{run}");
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
fn nonstandard_yaml_that_kubectl_accepts_is_read_alike() {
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
    let keys: String = (0..40).map(|n| format!("  k{n}: 1\n")).collect();
    let mut wide: Value = (0..40).map(|n| (format!("k{n}"), 1)).collect();
    wide["k30"] = 2.into();
    let json = r#"{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w", "namespace": "dev"},"#;
    let cases: [(Vec<u8>, Value, &str); 5] = [
        (
            format!("{HEAD}spec:\n  c: {{a: 1}}\n  c: {{b: 2}}\n").into(),
            json!({"c": {"b": 2}}),
            "a duplicate key",
        ),
        (
            format!("{HEAD}spec:\n{keys}  k30: 2\n").into(),
            wide,
            "a duplicate key in a large map",
        ),
        (
            format!("{HEAD}spec: {{yes: 1, \"true\": 1}}\n").into(),
            json!({"true": 1}),
            "two spellings of one key",
        ),
        (
            format!("{json}\n\"spec\": 1,\n\"spec\": 2\n}}").into(),
            json!(2),
            "a duplicate key in JSON",
        ),
        (
            [HEAD.as_bytes(), b"spec: caf\xe9\n"].concat(),
            json!("caf\u{fffd}"),
            "Latin-1",
        ),
    ];
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    let mut table = Table::default();
    for (content, spec, name) in cases {
        dir.write("old.yaml", widget(json!({"spec": spec})).to_string())
            .write("new.yaml", content);
        table.add(format!("check: {name}"), dir.check("").exits_with(0));
        table.add(
            format!("lint: {name}"),
            dir.run("lint new.yaml").exits_with(2),
        );
    }
    assert_snapshot!(table);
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
    let cases: [String; 16] = [
        "a: 1\nb: c: d\n".into(),
        "a: *nowhere\n".into(),
        "a: &a [*a]\n".into(),
        "a: 1\n<<: 5\n".into(),
        "a: .inf\n".into(),
        "a: !!binary x\n".into(),
        "a: {{ .b }}\n".into(),
        "a: \"\\'\\q\"\n".into(),
        "a:\n  b: [1]\n\tc: 2\n".into(),
        "---\n---\n# c\n---\na: [\n".into(),
        "a: 1\n\0b: 2\n".into(),
        bomb,
        chain,
        "[".repeat(100_000),
        format!("a: {}", "[".repeat(100_000)),
        "- ".repeat(100_000),
    ];
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    let mut table = Table::default();
    for content in cases {
        let start: String = content.chars().take(24).collect();
        table.add(
            format!("{start:?}"),
            dir.write("new.yaml", content)
                .run("check policy.yaml --new new.yaml")
                .exits_with(2),
        );
    }
    assert_snapshot!(table);
    let run = dir
        .write("new.json", "{\n\"a\": [1,\n")
        .run("check policy.yaml --new new.json");
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: new.json:3: not valid JSON: EOF while parsing a value at line 3 column 0
    ");
}

#[test]
#[cfg(unix)]
fn an_endless_file_is_refused() {
    let run = TestDir::empty().run("lint /dev/zero");
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: /dev/zero: the file is over the limit of 128 MiB
    ");
}

#[test]
fn invalid_settings_are_reported_with_their_line() {
    let settings = "rules:\n  - name: r\n    apiGroups: apps\n    kinds: Deployment\n    createOnly:\n      - spec.a\n      - path: spec.b\n        allow: [increse]\n";

    let dir = TestDir::empty();
    let run = dir.write("s.yaml", settings).run("lint s.yaml");
    assert_snapshot!(run, @r#"
    exit_code: 2
    ----- stderr -----
    error: s.yaml:8: invalid settings: rules[0].createOnly[1].allow[0]: unknown value "increse"; did you mean "increase"?
    "#);
    let indented = settings.replace('\n', "\n    ");
    dir.write(
        "p.yaml",
        format!("kind: ClusterAdmissionPolicy\nspec:\n  settings:\n    {indented}"),
    );
    assert_snapshot!(dir.run("manifest p.yaml --module m"), @r#"
    exit_code: 2
    ----- stderr -----
    error: p.yaml:11: invalid settings: rules[0].createOnly[1].allow[0]: unknown value "increse"; did you mean "increase"?
    "#);
}
