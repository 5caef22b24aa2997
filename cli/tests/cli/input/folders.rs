//! Which files of a folder are read.

use insta::assert_snapshot;

use super::{FOLDERS, dir, manifest};
use crate::support::Table;

const TEMPLATE: &str = "{{- if .Values.on }}\nkind: {{ .Values.kind }}\n{{- end }}\n";

#[test]
fn a_chart_and_its_subcharts_are_skipped_with_a_note() {
    let dir = dir();
    dir.write("old/w.yaml", manifest("w", 1))
        .write("new/w.yaml", manifest("w", 2));
    for chart in ["new/my chart", "new/my chart/charts/db"] {
        dir.write(&format!("{chart}/Chart.yaml"), "name: c\n")
            .write(&format!("{chart}/templates/t.yaml"), TEMPLATE);
    }
    let run = dir.run(FOLDERS);
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new/w.yaml:1)
      deny: r: spec is create-only: cannot change 1 to 2
    1 request: 1 denied
    ----- stderr -----
    note: new/my chart: skipped, since it is a Helm chart, which is not rendered; to check it, pass <(helm template NAME 'new/my chart')
    ");

    let run = dir.write("new/Chart.yaml", "name: c\n").run(FOLDERS);
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: new: a Helm chart holds templates, not objects; pass <(helm template NAME new) instead
    ");
}

#[test]
fn exclude_takes_names_and_paths_on_both_sides() {
    let dir = dir();
    for (side, spec) in [("old", 1), ("new", 2)] {
        dir.write(&format!("{side}/w.yaml"), manifest("w", spec))
            .write(&format!("{side}/apps/raw/t.tpl.yaml"), TEMPLATE);
    }
    let globs = [
        "raw",
        "raw/ --exclude other",
        "*.tpl.yaml",
        "apps/raw",
        "./apps",
        "apps/**",
        "**/raw/*",
        "{old,new}/apps/raw",
    ];
    let mut table = Table::default();
    for glob in globs {
        table.add(
            format!("--exclude {glob}"),
            dir.run(&format!("{FOLDERS} --exclude {glob}"))
                .exits_with(1),
        );
    }
    for glob in ["/raw", "apps/*.yaml", "new", "ra"] {
        table.add(
            format!("--exclude {glob}"),
            dir.run(&format!("{FOLDERS} --exclude {glob}"))
                .exits_with(2),
        );
    }
    assert_snapshot!(table);
    assert_snapshot!(dir.run(&format!("{FOLDERS} --exclude a[")), @"
    exit_code: 2
    ----- stderr -----
    error: invalid value 'a[' for '--exclude <GLOB>': error parsing glob 'a[': unclosed character class; missing ']'

    For more information, try '--help'.
    ");
    let run = dir.run("check policy.yaml --old old/w.yaml --new new/w.yaml --exclude w.yaml");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new/w.yaml:1)
      deny: r: spec is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
}

#[test]
fn every_bad_file_is_reported() {
    let dir = dir();
    dir.write("old/a.yaml", "a: [\n")
        .write("new/b.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {}\n")
        .write("new/c/d.json", "{\"a\": ")
        .write(
            "new/e.yaml",
            "apiVersion: v1\nkind: Pod\nmetdata: {name: p}\n",
        )
        .write("new/good.yaml", manifest("w", 1))
        .write("more/f.yml", "a: b: c\n");
    let run = dir.run(&format!("{FOLDERS} --objects more"));
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: old/a.yaml:1: not valid YAML: unclosed bracket '['
    error: new/b.yaml:1: not a Kubernetes object: metadata.name is missing or not a string
    error: new/c/d.json:2: not valid JSON: EOF while parsing a value at line 2 column 0
    error: new/e.yaml:1: not a Kubernetes object: metadata.name is missing or not a string
    error: more/f.yml:1: not valid YAML: mapping values are not allowed in this context
    ");
    dir.write("more/g.yml", "a: [\n");
    let mut table = Table::default();
    for command in ["lint more", "lint policy.yaml --crd more"] {
        table.add(command.to_string(), dir.run(command).exits_with(2));
    }
    assert_snapshot!("bad_files_in_lint", table);
}

#[test]
fn the_files_of_other_tools_get_one_note_each() {
    let dir = dir();
    dir.write("new/w.yaml", manifest("w", 1))
        .write(
            "new/patch.yaml",
            "- {op: remove, path: /a}\n- {op: remove, path: /b}\n",
        )
        .write("new/values.yaml", "metadata: {labels: {}}\n")
        .write(
            "new/lock.json",
            format!("{{\"a\": \"{}\"}}", "x".repeat(4 << 20)),
        )
        .write(
            "new/kind.yaml",
            "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n",
        );
    let run = dir.run("check policy.yaml --new new");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted CREATE Widget dev/w (new/w.yaml:1)
    1 request: 1 admitted
    ----- stderr -----
    note: new/kind.yaml:1: skipped, since it is not a Kubernetes object
    note: new/lock.json: skipped, since it is not a Kubernetes object
    note: new/patch.yaml:1: skipped, since it is not a Kubernetes object
    note: new/values.yaml:1: skipped, since it is not a Kubernetes object
    ");
}

#[test]
#[cfg(unix)]
fn links_are_followed_once_and_dangling_ones_not_at_all() {
    let dir = dir();
    dir.write("old/w.yaml", manifest("w", 1))
        .write("elsewhere/w.yaml", manifest("w", 2))
        .write("new/README", "");
    let link = |target: &str, name: &str| {
        std::os::unix::fs::symlink(target, dir.path().join(name)).unwrap()
    };
    link("../elsewhere", "new/first");
    link("../elsewhere", "new/second");
    link("../elsewhere/w.yaml", "new/third.yaml");
    link("..", "new/first/up");
    link("nowhere", "new/dangling.yaml");
    link("itself", "new/itself");
    assert_snapshot!(dir.run(&format!("{FOLDERS} --exclude up")), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new/first/w.yaml:1)
      deny: r: spec is create-only: cannot change 1 to 2
    1 request: 1 denied
    ----- stderr -----
    note: new/dangling.yaml: skipped, since it leads to no file
    ");
    // Two links from each level to the next make a billion paths.
    for level in 0..30 {
        dir.write(&format!("deep/{level}/README"), "");
        for name in ["a", "b"] {
            link(
                &format!("../{}", (level + 1) % 30),
                &format!("deep/{level}/{name}"),
            );
        }
    }
    link("../../old/w.yaml", "deep/29/w.yaml");
    link("../../policy.yaml", "deep/29/policy.yaml");
    assert_snapshot!(dir.run("check deep --new deep"), @"
    exit_code: 0
    ----- stdout -----
    admitted CREATE Widget dev/w (deep/0/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/w.yaml:1)
    1 request: 1 admitted
    ----- stderr -----
    note: deep/0/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/policy.yaml:1: skipped, since it is not a Kubernetes object
    ");
}
