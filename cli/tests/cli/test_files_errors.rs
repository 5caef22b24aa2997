//! `test` refuses a test file that does not say what its author meant, and says where.

use serde_json::json;

use crate::Desk;
use crate::test_files::{FILE, WIDGET};

fn desk() -> Desk {
    let desk = Desk::with_rule(json!({"createOnly": "spec.size"}));
    let other = WIDGET.replace("name: w", "name: v");
    desk.put("two.yaml", format!("---\n{WIDGET}\n---\n{other}"));
    desk
}

/// Each row has a case's keys, and what its error says.
#[track_caller]
fn assert_refused(more_keys: &str, rows: &[(&str, &str)]) {
    let desk = desk();
    for (keys, cause) in rows {
        let keys = keys.replace("WIDGET", WIDGET);
        let good = "name: good, delete: true, expect: allow";
        desk.cases(&[good, &format!("{more_keys}, {keys}")])
            .test("")
            .gives(2, &["error: a.guard-test.yaml:5: ", cause]);
    }
}

#[test]
fn a_bad_file() {
    let case = "[{name: a, create: two.yaml, expect: allow}]";
    for (text, error) in [
        ("", ":1: the test file has no cases"),
        ("policy: policy.yaml", ":1: the test file has no cases"),
        (
            "policy: policy.yaml\ncases: []",
            ":2: the test file has no cases",
        ),
        ("policy: policy.yaml\ncases:", ":2: cases has no value"),
        (
            "policy: policy.yaml\ncases: {name: a}",
            ":2: cases must be a list",
        ),
        (
            "policy: policy.yaml\ncases: [a]",
            ":2: a case must be a map",
        ),
        (
            "cases: CASE",
            ":1: not a valid test file: missing field `policy`",
        ),
        (
            "cases: CASE\npolicy: gone.yaml",
            ":2: cannot read gone.yaml",
        ),
        ("cases: CASE\npolicy: '-'", ":2: cannot read ./-"),
        (
            "cases: CASE\npolicy: policy.yaml\ncrds:\n- gone",
            ":4: cannot read gone",
        ),
        (
            "cases: CASE\npolicy: policy.yaml\ncrd: []",
            ":3: unknown key \"crd\"; did you mean \"crds\"?",
        ),
        (
            "policy: policy.yaml\ndefaults:\n  expect: deny",
            ":3: unknown key \"expect\"; the keys are acceptNotes, ",
        ),
        (
            "policy: policy.yaml\n---\ncases: CASE",
            ":3: a test file holds one document",
        ),
        (
            "policy: policy.yaml\ncases: CASE\ncases: CASE",
            ":3: duplicate key \"cases\"",
        ),
        (
            "policy: policy.yaml\ncases:\n- name: a\n  delete: true\n  expect: allow",
            ":4: this change needs stored",
        ),
    ] {
        desk()
            .put(FILE, text.replace("CASE", case))
            .test("")
            .gives(2, &[&format!("{FILE}{error}")]);
    }
}

#[test]
fn a_duplicate_key_is_refused_wherever_it_stands() {
    assert_refused(
        "name: a",
        &[
            (
                "delete: true, expect: allow, expect: deny",
                "duplicate key \"expect\"",
            ),
            (
                "delete: true, expect: {verdict: allow, verdict: deny}",
                "duplicate key \"verdict\"",
            ),
            (
                "mergePatch: {spec: {size: 1, size: 2}}, expect: deny",
                "duplicate key \"size\"",
            ),
            (
                "stored: {file: two.yaml, kind: A, kind: Widget}, delete: true, expect: allow",
                "duplicate key \"kind\"",
            ),
        ],
    );
}

#[test]
fn a_bad_case() {
    assert_refused(
        "expect: allow",
        &[
            (
                "name: good, delete: true",
                "the case \"good\" is also at a.guard-test.yaml:4",
            ),
            ("delete: true", "missing field `name`"),
            ("name: '', delete: true", "name is empty"),
        ],
    );
    assert_refused(
        "name: a, expect: allow",
        &[
            (
                "user: ann",
                "the case has no change; give one of create, apply, ",
            ),
            (
                "delete: true, dryrun: true",
                "unknown key \"dryrun\"; did you mean \"dryRun\"?",
            ),
            (
                "delete: true, scale: 1",
                "scale contradicts delete: a case makes one change",
            ),
            ("delete: false", "delete must be true"),
            ("delete: true, groups: ops", "groups: invalid type"),
            ("delete: true, user: null", "user has no value"),
            (
                "delete: true, acceptNotes: ['']",
                "a text of acceptNotes is empty",
            ),
            (
                "create: WIDGET, stored: WIDGET",
                "stored contradicts create: a creation has no stored object",
            ),
            (
                "create: WIDGET, storedWith: {}",
                "storedWith contradicts create",
            ),
            (
                "delete: true, storedWith: {kind: Other}",
                "storedWith contradicts the stored kind",
            ),
            ("scale: -1", "scale must be 0 or more"),
            (
                "scale: 1",
                "where Widget keeps its count is not known; give its CRD under crds",
            ),
            (
                "scale: 1, stored: {apiVersion: v1, kind: Secret, metadata: {name: a}}",
                "Secret has no scale subresource",
            ),
            (
                "status: {}, stored: {apiVersion: v1, kind: Secret, metadata: {name: a}}",
                "Secret has no status subresource",
            ),
            ("mergePatch: [a]", "mergePatch: invalid type"),
            (
                "mergePatch: {metadata: 5}",
                "the change has another metadata.name than the stored object",
            ),
            (
                "jsonPatch: [{op: replace, path: '', value: 5}]",
                "the change has another apiVersion",
            ),
            (
                "jsonPatch: [{op: delete, path: /spec}]",
                "unknown variant `delete`",
            ),
            (
                "jsonPatch: [{op: remove, path: /spec}, {op: remove, path: /spec}]",
                "operation 2 of the patch fails at /spec",
            ),
            (
                "apply: {file: two.yaml, name: v}",
                "the change is to Widget dev/v, but the stored object is Widget dev/w",
            ),
        ],
    );
}

#[test]
fn a_patch_that_doubles_the_object_again_and_again() {
    let copies = (0..60).map(|it| format!("{{op: copy, from: /spec, path: /spec/c{it}}}"));
    let patch = format!("jsonPatch: [{}]", Vec::from_iter(copies).join(", "));
    assert_refused(
        "name: a, expect: allow",
        &[(&patch, "copies over the limit of 3 MiB")],
    );
}

#[test]
fn a_bad_object() {
    assert_refused(
        "name: a, delete: true, expect: allow",
        &[
            ("stored: gone.yaml", "cannot read gone.yaml"),
            (
                "stored: 5",
                "an object must be written out, a file's path, or",
            ),
            (
                "stored: two.yaml",
                "this fits Widget dev/w, Widget dev/v; choose one",
            ),
            (
                "stored: {file: two.yaml, name: x}",
                "two.yaml holds no such object; it has Widget dev/w, Widget dev/v",
            ),
            (
                "stored: {file: two.yaml, nmae: v}",
                "did you mean \"name\"?",
            ),
            (
                "stored: {spec: {}}",
                "not a Kubernetes object: apiVersion is missing",
            ),
            (
                "stored: {apiVersion: a/v1, kind: A, metadata: {generateName: a}}",
                "a stored object needs metadata.name",
            ),
            ("objects: two.yaml", "objects must be a list"),
            (
                "objects: [two.yaml, WIDGET]",
                "Widget dev/w is also at two.yaml:2",
            ),
            (
                "owners: {helm: [spec.sise]}",
                "the stored object has nothing at spec.sise",
            ),
            (
                "owners: {helm: [metadata.name]}",
                "nothing at metadata.name that can be owned",
            ),
            ("owners: {helm: ['spec[']}", "not a valid path"),
            (
                "owners: {helm: ['spec.a[n=1]']}, storedWith: {spec: {a: [{'n': 1}]}}",
                "is inside spec.a, which is owned as a whole",
            ),
            (
                "owners: {helm: [spec]}, storedWith: {metadata: {managedFields: [{}]}}",
                "has managedFields of its own",
            ),
        ],
    );
}

#[test]
fn a_bad_expectation() {
    assert_refused(
        "name: a, delete: true",
        &[
            ("user: ann", "a case needs expect"),
            (
                "expect: denied",
                "expected one of `allow`, `warn`, `revert`, `deny`",
            ),
            ("expect: {rule: r}", "missing field `verdict`"),
            (
                "expect: {verdict: deny, rules: r}",
                "did you mean \"rule\"?",
            ),
            (
                "expect: {verdict: deny, rule: rr}",
                "unknown rule \"rr\"; did you mean \"r\"?",
            ),
            (
                "expect: {verdict: allow, exception: ops}",
                "unknown exception \"ops\"; there are none",
            ),
            (
                "expect: {verdict: allow, rule: r}",
                "rule contradicts the verdict allow",
            ),
            (
                "expect: {verdict: allow, path: spec}",
                "path contradicts the verdict allow",
            ),
            (
                "expect: {verdict: allow, message: a}",
                "message contradicts the verdict allow",
            ),
            (
                "expect: {verdict: deny, revertedTo: {spec: 1}}",
                "revertedTo contradicts the verdict deny",
            ),
            (
                "expect: {verdict: revert, revertedTo: {}}",
                "revertedTo is empty",
            ),
            ("expect: {verdict: deny, message: ''}", "message is empty"),
            ("expect: {verdict: deny, path: 'spec['}", "not a valid path"),
        ],
    );
}
