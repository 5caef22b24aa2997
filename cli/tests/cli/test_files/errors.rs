//! `test` refuses an invalid test file, and reports the line.

use insta::assert_snapshot;
use serde_json::json;

use super::{FILE, WIDGET};
use crate::support::{Table, TestDir};

fn dir() -> TestDir {
    let dir = TestDir::with_rule(json!({"createOnly": "spec.size"}));
    let other = WIDGET.replace("name: w", "name: v");
    dir.write("two.yaml", format!("---\n{WIDGET}\n---\n{other}"));
    dir
}

/// Runs one invalid case for each row, which holds the case's keys besides `more_keys`.
#[track_caller]
fn add_refused(table: &mut Table, more_keys: &str, rows: &[&str]) {
    let dir = dir();
    for keys in rows {
        let good = "name: good, delete: true, expect: allow";
        let bad = format!("{more_keys}, {}", keys.replace("WIDGET", WIDGET));
        table.add(
            format!("{keys:.100}"),
            dir.cases(&[good, &bad]).test("").exits_with(2),
        );
    }
}

#[test]
fn an_invalid_file_is_refused() {
    let case = "[{name: a, create: two.yaml, expect: allow}]";
    let mut table = Table::default();
    for text in [
        "",
        "policy: policy.yaml",
        "policy: policy.yaml\ncases: []",
        "policy: policy.yaml\ncases:",
        "policy: policy.yaml\ncases: {name: a}",
        "policy: policy.yaml\ncases: [a]",
        "cases: CASE",
        "cases: CASE\npolicy: gone.yaml",
        "cases: CASE\npolicy: '-'",
        "cases: CASE\npolicy: policy.yaml\ncrds:\n- gone",
        "cases: CASE\npolicy: policy.yaml\ncrd: []",
        "policy: policy.yaml\ndefaults:\n  expect: deny",
        "policy: policy.yaml\n---\ncases: CASE",
        "policy: policy.yaml\ncases: CASE\ncases: CASE",
        "policy: policy.yaml\ncases:\n- name: a\n  delete: true\n  expect: allow",
    ] {
        table.add(
            format!("{text:?}"),
            dir()
                .write(FILE, text.replace("CASE", case))
                .test("")
                .exits_with(2),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_duplicate_key_is_refused_at_any_depth() {
    let mut table = Table::default();
    add_refused(
        &mut table,
        "name: a",
        &[
            "delete: true, expect: allow, expect: deny",
            "delete: true, expect: {verdict: allow, verdict: deny}",
            "mergePatch: {spec: {size: 1, size: 2}}, expect: deny",
            "stored: {file: two.yaml, kind: A, kind: Widget}, delete: true, expect: allow",
        ],
    );
    assert_snapshot!(table);
}

#[test]
fn an_invalid_case_is_refused() {
    let mut table = Table::default();
    add_refused(
        &mut table,
        "expect: allow",
        &[
            "name: good, delete: true",
            "delete: true",
            "name: '', delete: true",
        ],
    );
    add_refused(
        &mut table,
        "name: a, expect: allow",
        &[
            "user: ann",
            "delete: true, dryrun: true",
            "delete: true, scale: 1",
            "delete: false",
            "delete: true, groups: ops",
            "delete: true, user: null",
            "delete: true, acceptNotes: ['']",
            "create: WIDGET, stored: WIDGET",
            "create: WIDGET, storedWith: {}",
            "delete: true, storedWith: {kind: Other}",
            "scale: -1",
            "scale: 1",
            "scale: 1, stored: {apiVersion: v1, kind: Secret, metadata: {name: a}}",
            "status: {}, stored: {apiVersion: v1, kind: Secret, metadata: {name: a}}",
            "mergePatch: [a]",
            "mergePatch: {metadata: 5}",
            "jsonPatch: [{op: replace, path: '', value: 5}]",
            "jsonPatch: [{op: delete, path: /spec}]",
            "jsonPatch: [{op: remove, path: /spec}, {op: remove, path: /spec}]",
            "apply: {file: two.yaml, name: v}",
        ],
    );
    assert_snapshot!(table);
}

#[test]
fn a_patch_that_grows_exponentially_is_refused() {
    let copies = (0..60).map(|index| format!("{{op: copy, from: /spec, path: /spec/c{index}}}"));
    let patch = format!("jsonPatch: [{}]", copies.collect::<Vec<_>>().join(", "));
    let mut table = Table::default();
    add_refused(&mut table, "name: a, expect: allow", &[&patch]);
    assert_snapshot!(table);
}

#[test]
fn an_invalid_object_is_refused() {
    let mut table = Table::default();
    add_refused(
        &mut table,
        "name: a, delete: true, expect: allow",
        &[
            "stored: gone.yaml",
            "stored: 5",
            "stored: two.yaml",
            "stored: {file: two.yaml, name: x}",
            "stored: {file: two.yaml, nmae: v}",
            "stored: {spec: {}}",
            "stored: {apiVersion: a/v1, kind: A, metadata: {generateName: a}}",
            "objects: two.yaml",
            "objects: [two.yaml, WIDGET]",
            "owners: {helm: [spec.sise]}",
            "owners: {helm: [metadata.name]}",
            "owners: {helm: ['spec[']}",
            "owners: {helm: ['spec.a[n=1]']}, storedWith: {spec: {a: [{'n': 1}]}}",
            "owners: {helm: [spec]}, storedWith: {metadata: {managedFields: [{}]}}",
        ],
    );
    assert_snapshot!(table);
}

#[test]
fn an_invalid_expectation_is_refused() {
    let mut table = Table::default();
    add_refused(
        &mut table,
        "name: a, delete: true",
        &[
            "user: ann",
            "expect: denied",
            "expect: {rule: r}",
            "expect: {verdict: deny, rules: r}",
            "expect: {verdict: deny, rule: rr}",
            "expect: {verdict: allow, exception: ops}",
            "expect: {verdict: allow, rule: r}",
            "expect: {verdict: allow, path: spec}",
            "expect: {verdict: allow, message: a}",
            "expect: {verdict: deny, revertedTo: {spec: 1}}",
            "expect: {verdict: revert, revertedTo: {}}",
            "expect: {verdict: deny, message: ''}",
            "expect: {verdict: deny, path: 'spec['}",
        ],
    );
    assert_snapshot!(table);
}
