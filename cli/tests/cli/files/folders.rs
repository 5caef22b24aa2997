//! Which files of a folder are read.

use super::{FOLDERS, desk, manifest};

const TEMPLATE: &str = "{{- if .Values.on }}\nkind: {{ .Values.kind }}\n{{- end }}\n";

#[test]
fn a_chart_and_its_subcharts_are_passed_over_aloud() {
    let desk = desk();
    desk.put("old/w.yaml", manifest("w", 1))
        .put("new/w.yaml", manifest("w", 2));
    for chart in ["new/my chart", "new/my chart/charts/db"] {
        desk.put(&format!("{chart}/Chart.yaml"), "name: c\n")
            .put(&format!("{chart}/templates/t.yaml"), TEMPLATE);
    }
    let run = desk.run(FOLDERS).gives(1, &["1 request: 1 denied"]);
    assert_eq!(
        run.stderr,
        "note: new/my chart: passed over, since it is a Helm chart, which is not rendered; to judge it, give <(helm template NAME 'new/my chart')\n"
    );
    desk.put("new/Chart.yaml", "name: c\n")
        .run(FOLDERS)
        .gives(2, &["new: a Helm chart", "helm template NAME new"]);
}

#[test]
fn exclude_takes_names_and_paths_on_both_sides() {
    let desk = desk();
    for (side, spec) in [("old", 1), ("new", 2)] {
        desk.put(&format!("{side}/w.yaml"), manifest("w", spec))
            .put(&format!("{side}/apps/raw/t.tpl.yaml"), TEMPLATE);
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
    for glob in globs {
        let run = desk.run(&format!("{FOLDERS} --exclude {glob}"));
        assert_eq!(run.gives(1, &["1 request: 1 denied"]).stderr, "");
    }
    for glob in ["/raw", "apps/*.yaml", "new", "ra"] {
        desk.run(&format!("{FOLDERS} --exclude {glob}"))
            .gives(2, &["t.tpl.yaml:1"]);
    }
    desk.run(&format!("{FOLDERS} --exclude a["))
        .gives(2, &["--exclude", "unclosed"]);
    desk.run("check policy.yaml --old old/w.yaml --new new/w.yaml --exclude w.yaml")
        .gives(1, &["denied"]);
}

#[test]
fn every_bad_file_is_reported() {
    let desk = desk();
    desk.put("old/a.yaml", "a: [\n")
        .put("new/b.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {}\n")
        .put("new/c/d.json", "{\"a\": ")
        .put(
            "new/e.yaml",
            "apiVersion: v1\nkind: Pod\nmetdata: {name: p}\n",
        )
        .put("new/good.yaml", manifest("w", 1))
        .put("more/f.yml", "a: b: c\n");
    let run = desk.run(&format!("{FOLDERS} --objects more")).gives(2, &[]);
    let places = run
        .stderr
        .lines()
        .map(|it| it.split(':').nth(1).unwrap().trim());
    assert_eq!(
        Vec::from_iter(places),
        [
            "old/a.yaml",
            "new/b.yaml",
            "new/c/d.json",
            "new/e.yaml",
            "more/f.yml"
        ]
    );
    desk.put("more/g.yml", "a: [\n");
    for command in ["lint more", "lint policy.yaml --crd more"] {
        desk.run(command)
            .gives(2, &["error: more/f.yml", "error: more/g.yml"]);
    }
}

#[test]
fn the_files_of_other_tools_get_one_note_each() {
    let desk = desk();
    desk.put("new/w.yaml", manifest("w", 1))
        .put(
            "new/patch.yaml",
            "- {op: remove, path: /a}\n- {op: remove, path: /b}\n",
        )
        .put("new/values.yaml", "metadata: {labels: {}}\n")
        .put(
            "new/lock.json",
            format!("{{\"a\": \"{}\"}}", "x".repeat(4 << 20)),
        )
        .put(
            "new/kind.yaml",
            "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n",
        );
    let run = desk
        .run("check policy.yaml --new new")
        .gives(0, &["1 request"]);
    assert_eq!(run.stderr.matches("not a Kubernetes object").count(), 4);
}

#[test]
#[cfg(unix)]
fn links_are_followed_once_and_dangling_ones_not_at_all() {
    let desk = desk();
    desk.put("old/w.yaml", manifest("w", 1))
        .put("elsewhere/w.yaml", manifest("w", 2))
        .put("new/README", "");
    let link = |target: &str, name: &str| {
        std::os::unix::fs::symlink(target, desk.0.path().join(name)).unwrap()
    };
    link("../elsewhere", "new/first");
    link("../elsewhere", "new/second");
    link("../elsewhere/w.yaml", "new/third.yaml");
    link("..", "new/first/up");
    link("nowhere", "new/dangling.yaml");
    link("itself", "new/itself");
    desk.run(&format!("{FOLDERS} --exclude up")).gives(
        1,
        &["1 request: 1 denied", "new/dangling.yaml: passed over"],
    );
    // Two links from each level to the next make a billion paths.
    for level in 0..30 {
        desk.put(&format!("deep/{level}/README"), "");
        for name in ["a", "b"] {
            link(
                &format!("../{}", (level + 1) % 30),
                &format!("deep/{level}/{name}"),
            );
        }
    }
    link("../../old/w.yaml", "deep/29/w.yaml");
    link("../../policy.yaml", "deep/29/policy.yaml");
    desk.run("check deep --new deep").gives(0, &["1 request"]);
}
