//! Objects that SOPS has encrypted.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Table, TestDir};

fn ciphertext(data: &str) -> String {
    format!("ENC[AES256_GCM,data:{data},iv:{data},tag:{data},type:str]")
}

fn encrypted(mut object: Value, mac: &str) -> Value {
    object["sops"] = json!({"mac": ciphertext(mac), "version": "3.9.0"});
    object
}

fn secret(key: &str, values: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", key: values})
}

fn dir() -> TestDir {
    TestDir::with_rule(
        json!({"apiGroups": "*", "kinds": "*", "createOnly": ["data", "spec", "type", "sops"]}),
    )
}

#[test]
fn a_changed_ciphertext_does_not_pass_a_rule_that_guards_it() {
    let yaml = |data: &str, kind: &str| {
        let (same, changed) = (ciphertext("same"), ciphertext(data));
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata:\n    name: db\ntype: {kind}\ndata:\n    #{changed}\n    user: {same}\n    password: {changed}\nsops:\n    mac: {changed}\n"
        )
    };
    let as_json = |text: String| field_guard_testkit::files::yaml(&text).to_string();

    let dir = dir();
    let forms: [fn(String) -> String; 2] = [|text| text, as_json];
    let mut table = Table::default();
    for (format, form) in ["YAML", "JSON"].into_iter().zip(forms) {
        dir.write("old.yaml", form(yaml("AA", "a")))
            .write("new.yaml", form(yaml("BB", "a")));
        table.add(
            format!("{format}: the ciphertext changes"),
            dir.check("").exits_with(1),
        );
        table.add(
            format!("{format}: the ciphertext changes, --allow-unjudged"),
            dir.check("--quiet --allow-unjudged").exits_with(0),
        );
        dir.write("new.yaml", form(yaml("BB", "b")));
        table.add(
            format!("{format}: the type changes too"),
            dir.check("").exits_with(1),
        );
        dir.write("new.yaml", form(yaml("AA", "a")));
        table.add(
            format!("{format}: nothing changes"),
            dir.check("--quiet").exits_with(0),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn an_encrypted_value_cannot_be_compared_but_its_key_can() {
    let live = secret("data", json!({"a": "YQ=="}));
    let hidden = |key: &str| encrypted(secret("stringData", json!({key: ciphertext("AA")})), "AA");
    let dir = dir();
    let run = dir.write_update(live.clone(), hidden("a")).check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Secret dev/w (new.yaml:1)
      deny: cannot be judged: rule r guards data.a, which is encrypted with SOPS and may have changed; give the decrypted files
      note: values that are encrypted with SOPS cannot be compared, so these may have changed, and are not checked: data.a
    1 request: 1 denied
    ----- stderr -----
    note: new.yaml:1: values that are encrypted with SOPS cannot be compared or tested
    ");
    let run = dir.write_update(hidden("a"), live.clone()).check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Secret dev/w (new.yaml:1)
      deny: cannot be judged: rule r guards data.a, which is encrypted with SOPS and may have changed; give the decrypted files
      note: values that are encrypted with SOPS cannot be compared, so these may have changed, and are not checked: data.a
    1 request: 1 denied
    ----- stderr -----
    note: old.yaml:1: values that are encrypted with SOPS cannot be compared or tested
    ");
    let run = dir.write_update(live, hidden("b")).check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Secret dev/w (new.yaml:1)
      deny: r: data.a is create-only: cannot remove <redacted>
      deny: r: data.b is create-only: cannot set it to <redacted>
    1 request: 1 denied
    ----- stderr -----
    note: new.yaml:1: values that are encrypted with SOPS cannot be compared or tested
    ");
}

#[test]
fn list_items_pair_by_name_and_encrypted_comments_are_dropped() {
    let item = |name: &str, data: &str| json!({"name": name, "value": ciphertext(data)});
    let comment = ciphertext("CC").replace("type:str", "type:comment");
    let old = json!({"spec": {"env": [item("a", "A1"), item("b", "B1")]}});
    let new = json!({"spec": {"env": [comment, item("b", "B2"), item("a", "A1")]}});
    let run = TestDir::with_rule(
        json!({"createOnly": "spec.env[name=*]", "mutable": "spec.env[name=b].value"}),
    )
    .write_update(encrypted(old, "AA"), encrypted(new, "BB"))
    .check("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      note: values that are encrypted with SOPS cannot be compared, so these may have changed, and are not checked: spec.env[0].value
    1 request: 1 admitted
    ----- stderr -----
    note: old.yaml:1: values that are encrypted with SOPS cannot be compared or tested
    note: new.yaml:1: values that are encrypted with SOPS cannot be compared or tested
    ");
}

#[test]
fn without_a_sops_field_a_ciphertext_is_a_plain_string() {
    let with = |data| json!({"spec": ciphertext(data)});
    dir()
        .write_update(with("AA"), with("BB"))
        .check("")
        .exits_with(1);
}

#[test]
fn an_object_whose_kind_is_encrypted_is_skipped_with_a_note() {
    let hidden = encrypted(json!({"kind": ciphertext("AA")}), "AA");
    let dir = dir();
    dir.write_update(hidden.clone(), hidden);
    assert_snapshot!(dir.check(""), @"
    exit_code: 2
    ----- stderr -----
    error: new.yaml: neither --old nor --new has an object, perhaps because rendering failed or every file was skipped; if that is intended, use --allow-empty
    ");
    assert_snapshot!(dir.check("--allow-empty"), @"
    exit_code: 0
    ----- stdout -----
    0 requests
    ----- stderr -----
    note: old.yaml:1: skipped, since its kind or name is encrypted with SOPS, and it cannot be judged
    note: old.yaml contains no objects
    note: new.yaml:1: skipped, since its kind or name is encrypted with SOPS, and it cannot be judged
    note: new.yaml contains no objects
    ");
}
