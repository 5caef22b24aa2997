//! Folders that Kustomize or Flux applies.

use super::{FOLDERS, HEAD, desk, manifest};

const COMPONENT: &str = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n";

#[test]
fn a_kustomization_that_changes_objects_must_be_rendered() {
    let changes = [
        "patches: [{path: patches/p.yaml}]",
        "patchesStrategicMerge: [patches/p.yaml]",
        "patchesJson6902: [{path: patches/p.yaml}]",
        "namespace: prod",
        "namePrefix: prod-",
        "commonLabels: {a: b}",
        "labels: [{pairs: {a: b}}]",
        "images: [{name: a, newTag: b}]",
        "configMapGenerator: [{name: a}]",
        "helmCharts: [{name: a}]",
        "aKeyOfALaterVersion: 1",
    ];
    let names = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
    for (change, name) in changes.iter().zip(names.iter().cycle()) {
        let desk = desk();
        desk.put("new/base/w.yaml", manifest("w", 1)).put(
            &format!("new/prod/{name}"),
            format!("resources: [../base]\n{change}\n"),
        );
        if change.starts_with("patches") {
            desk.put(
                "new/prod/patches/p.yaml",
                "kind: Widget\nmetadata: {name: w}\n",
            );
        }
        let key = change.split(':').next().unwrap();
        let error = format!("new/prod/{name}:2: with \"{key}\"");
        for folder in ["new", "new/prod"] {
            let run = desk.run(&format!("check policy.yaml --new {folder}"));
            let run = run.gives(2, &[&error, "<(kubectl kustomize new/prod)"]);
            assert_eq!(run.stderr.lines().count(), 1, "{run:?}");
        }
        desk.run("check policy.yaml --new new --exclude prod")
            .gives(0, &["1 request"]);
    }
}

#[test]
fn a_change_is_found_through_bases_and_components() {
    let desk = desk();
    desk.put(
        "new/kustomization.yaml",
        "resources: [../base]\ncomponents: [../extra]\n",
    )
    .put("base/kustomization.yaml", "resources: [w.yaml]\n")
    .put("base/w.yaml", manifest("w", 1))
    .put(
        "extra/kustomization.yaml",
        format!("{COMPONENT}resources: [x.yaml]\n"),
    )
    .put("extra/x.yaml", manifest("x", 1));
    let check = || desk.run("check policy.yaml --new new");
    check().gives(0, &["2 requests"]);
    desk.put(
        "extra/kustomization.yaml",
        format!("{COMPONENT}patches: [{{path: x.yaml}}]\n"),
    );
    check().gives(
        2,
        &["extra/kustomization.yaml:3: with \"patches\", this component"],
    );
    desk.put(
        "new/kustomization.yaml",
        "components: [https://example.com/c]\n",
    );
    check().gives(2, &["is remote", "kubectl kustomize new"]);
}

#[test]
fn a_kustomization_that_only_lists_decides_what_is_applied() {
    let desk = desk();
    let idle = "patches: []\nnamespace: ''\ngeneratorOptions: {immutable: true}\n";
    desk.put(
        "old/kustomization.yaml",
        "resources: [w.yaml, dropped.yaml]\n",
    )
    .put("old/w.yaml", manifest("w", 1))
    .put("old/dropped.yaml", manifest("dropped", 1))
    .put(
        "new/kustomization.yaml",
        format!("{idle}resources: [./w.txt, 'github.com/a/b?ref=v1', .]\n"),
    )
    .put("new/w.txt", manifest("w", 2))
    .put("new/dropped.yaml", manifest("dropped", 1));
    desk.run(FOLDERS).gives(
        1,
        &[
            "denied   UPDATE Widget dev/w (new/w.txt:1)",
            "DELETE Widget dev/dropped",
            "new/dropped.yaml: passed over, since no kustomization lists it",
            "new/kustomization.yaml:4: a remote resource is not fetched",
        ],
    );
    desk.put("new/kustomization.yaml", "resources: [lost.yaml]\n")
        .run(FOLDERS)
        .gives(2, &["it lists \"lost.yaml\", which does not exist"]);
    desk.run("check policy.yaml --new new/kustomization.yaml")
        .gives(
            2,
            &["a kustomization is not an object", "kubectl kustomize new"],
        );
}

#[test]
fn a_flux_repository_is_judged_as_far_as_it_is_written_out() {
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n";
    let release =
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: db}\n";
    let desk = desk();
    for (side, spec) in [("old", 1), ("new", 2)] {
        let put = |name: &str, text: &str| desk.put(&format!("{side}/{name}"), text);
        put(
            "cluster/kustomization.yaml",
            &format!("{flux}metadata: {{name: apps}}\nspec: {{path: ./apps}}\n"),
        );
        put("apps/kustomization.yaml", "resources: [web/ks.yaml]\n");
        put(
            "apps/web/ks.yaml",
            &format!("{flux}metadata: {{name: web}}\nspec: {{targetNamespace: web}}\n"),
        );
        put(
            "apps/web/app/kustomization.yaml",
            "resources: [w.yaml, db.yaml]\n",
        );
        put("apps/web/app/w.yaml", &format!("{HEAD}spec: {spec}\n"));
        put("apps/web/app/db.yaml", release);
    }
    let run = desk.run(FOLDERS).gives(
        1,
        &[
            "4 requests: 3 admitted, 1 denied",
            "new/apps/web/ks.yaml:1: this Kustomization has Flux change",
            "new/apps/web/app/db.yaml:1: this object is judged, but not those",
        ],
    );
    assert_eq!(run.stderr.lines().count(), 4, "{run:?}");
}
