//! Folders that Kustomize or Flux applies.

use insta::assert_snapshot;

use super::{FOLDERS, HEAD, dir, manifest};
use crate::support::Table;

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
    let mut table = Table::default();
    for (change, name) in changes.iter().zip(names.iter().cycle()) {
        let dir = dir();
        dir.write("new/base/w.yaml", manifest("w", 1)).write(
            &format!("new/prod/{name}"),
            format!("resources: [../base]\n{change}\n"),
        );
        if change.starts_with("patches") {
            dir.write(
                "new/prod/patches/p.yaml",
                "kind: Widget\nmetadata: {name: w}\n",
            );
        }

        for folder in ["new", "new/prod"] {
            let run = dir.run(&format!("check policy.yaml --new {folder}"));
            table.add(
                format!("{name} has {change}; --new {folder}"),
                run.exits_with(2),
            );
        }
        table.add(
            format!("{name} has {change}; --exclude prod"),
            dir.run("check policy.yaml --new new --exclude prod")
                .exits_with(0),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_change_is_found_through_bases_and_components() {
    let dir = dir();
    dir.write(
        "new/kustomization.yaml",
        "resources: [../base]\ncomponents: [../extra]\n",
    )
    .write("base/kustomization.yaml", "resources: [w.yaml]\n")
    .write("base/w.yaml", manifest("w", 1))
    .write(
        "extra/kustomization.yaml",
        format!("{COMPONENT}resources: [x.yaml]\n"),
    )
    .write("extra/x.yaml", manifest("x", 1));
    let check = || dir.run("check policy.yaml --new new");
    assert_snapshot!(check(), @"
    exit_code: 0
    ----- stdout -----
    admitted CREATE Widget dev/x (new/../extra/x.yaml:1)
    admitted CREATE Widget dev/w (new/../base/w.yaml:1)
    2 requests: 2 admitted
    ");
    dir.write(
        "extra/kustomization.yaml",
        format!("{COMPONENT}patches: [{{path: x.yaml}}]\n"),
    );
    assert_snapshot!(check(), @r#"
    exit_code: 2
    ----- stderr -----
    error: new/../extra/kustomization.yaml:3: with "patches", this component changes the objects of the overlays that use it; pass <(kubectl kustomize OVERLAY) instead, or leave the folder out with --exclude
    "#);
    dir.write(
        "new/kustomization.yaml",
        "components: [https://example.com/c]\n",
    );
    assert_snapshot!(check(), @r#"
    exit_code: 2
    ----- stderr -----
    error: new/kustomization.yaml:1: the component "https://example.com/c" is remote, and may change the objects; pass <(kubectl kustomize new) instead
    "#);
}

#[test]
fn a_kustomization_that_only_lists_decides_what_is_applied() {
    let dir = dir();
    let idle = "patches: []\nnamespace: ''\ngeneratorOptions: {immutable: true}\n";
    dir.write(
        "old/kustomization.yaml",
        "resources: [w.yaml, dropped.yaml]\n",
    )
    .write("old/w.yaml", manifest("w", 1))
    .write("old/dropped.yaml", manifest("dropped", 1))
    .write(
        "new/kustomization.yaml",
        format!("{idle}resources: [./w.txt, 'github.com/a/b?ref=v1', .]\n"),
    )
    .write("new/w.txt", manifest("w", 2))
    .write("new/dropped.yaml", manifest("dropped", 1));
    assert_snapshot!(dir.run(FOLDERS), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new/w.txt:1)
      deny: r: spec is create-only: cannot change 1 to 2
    admitted DELETE Widget dev/dropped (old/dropped.yaml:1)
    2 requests: 1 admitted, 1 denied
    ----- stderr -----
    note: new/kustomization.yaml:4: a remote resource is not fetched, so its objects are not checked; to check them, pass <(kubectl kustomize new)
    note: new/dropped.yaml: skipped, since no kustomization lists it
    ");
    let run = dir
        .write("new/kustomization.yaml", "resources: [lost.yaml]\n")
        .run(FOLDERS);
    assert_snapshot!(run, @r#"
    exit_code: 2
    ----- stderr -----
    error: new/kustomization.yaml:1: it lists "lost.yaml", which does not exist
    "#);
    assert_snapshot!(dir.run("check policy.yaml --new new/kustomization.yaml"), @"
    exit_code: 2
    ----- stderr -----
    error: new/kustomization.yaml:1: a kustomization is not an object; pass its folder, or <(kubectl kustomize new)
    ");
}

#[test]
fn a_flux_repository_is_checked_without_rendering() {
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n";
    let release =
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: db}\n";
    let dir = dir();
    for (side, spec) in [("old", 1), ("new", 2)] {
        let write = |name: &str, text: &str| dir.write(&format!("{side}/{name}"), text);
        write(
            "cluster/kustomization.yaml",
            &format!("{flux}metadata: {{name: apps}}\nspec: {{path: ./apps}}\n"),
        );
        write("apps/kustomization.yaml", "resources: [web/ks.yaml]\n");
        write(
            "apps/web/ks.yaml",
            &format!("{flux}metadata: {{name: web}}\nspec: {{targetNamespace: web}}\n"),
        );
        write(
            "apps/web/app/kustomization.yaml",
            "resources: [w.yaml, db.yaml]\n",
        );
        write("apps/web/app/w.yaml", &format!("{HEAD}spec: {spec}\n"));
        write("apps/web/app/db.yaml", release);
    }
    assert_snapshot!(dir.run(FOLDERS), @"
    exit_code: 1
    ----- stdout -----
    admitted UPDATE HelmRelease db (new/apps/web/app/db.yaml:1)
    denied   UPDATE Widget dev/w (new/apps/web/app/w.yaml:1)
      deny: r: spec is create-only: cannot change 1 to 2
    admitted UPDATE Kustomization web (new/apps/web/ks.yaml:1)
    admitted UPDATE Kustomization apps (new/cluster/kustomization.yaml:1)
    4 requests: 3 admitted, 1 denied
    ----- stderr -----
    note: old/apps/web/ks.yaml:1: Flux modifies the objects of this Kustomization before it applies them, but they are checked as written; `flux build kustomization` renders them
    note: old/apps/web/app/db.yaml:1: this object is checked, but not those that Flux or Argo CD renders from it
    note: new/apps/web/ks.yaml:1: Flux modifies the objects of this Kustomization before it applies them, but they are checked as written; `flux build kustomization` renders them
    note: new/apps/web/app/db.yaml:1: this object is checked, but not those that Flux or Argo CD renders from it
    ");
}
