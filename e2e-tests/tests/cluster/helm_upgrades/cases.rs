//! The upgrades, each with its outcome server-side and client-side.

use serde_json::json;

use super::case::Outcome::{self, Fails, Loses, Succeeds};
use super::case::{Case, Old};
use super::charts::{
    ChartFile, account_and_pod, ballast, claim, config, crd, dns, frozen, job, on_node_port,
    subchart, web, web_with_container, web_with_other_selector, widget,
};
use super::release::Release;

const DATA_LOSS: Outcome = Loses("--allow-data-loss");

/// An upgrade that ends in the same way server-side and client-side.
fn upgrade(
    name: &'static str,
    before: &[ChartFile],
    after: &[ChartFile],
    outcome: Outcome,
) -> Case {
    // `check` takes a chart with no objects for a failed rendering.
    let with_other = |files: &[ChartFile]| [files, &[config("other", "1")]].concat();
    Case {
        name,
        before: Some(with_other(before)),
        then: |_| {},
        after: with_other(after),
        flags: "",
        has_namespace: true,
        races_discovery: false,
        old: Old::Manifests,
        server_side: Some(outcome),
        client_side: Some(outcome),
    }
}

/// A `helm upgrade --install` of a new release.
fn install(name: &'static str, files: &[ChartFile], outcome: Outcome) -> Case {
    Case {
        before: None,
        flags: "--install",
        ..upgrade(name, &[], files, outcome)
    }
}

impl Case {
    fn but_client_side(self, outcome: Outcome) -> Case {
        Case {
            client_side: Some(outcome),
            ..self
        }
    }

    fn only_server_side(self) -> Case {
        Case {
            client_side: None,
            ..self
        }
    }

    fn only_client_side(self) -> Case {
        Case {
            server_side: None,
            ..self
        }
    }

    fn with_flags(self, flags: &'static str) -> Case {
        Case { flags, ..self }
    }

    fn after_step(self, then: fn(&Release<'_>)) -> Case {
        Case { then, ..self }
    }

    fn racing_discovery(self) -> Case {
        Case {
            races_discovery: true,
            ..self
        }
    }

    fn old(self, old: Old) -> Case {
        Case { old, ..self }
    }
}

fn scale(release: &Release<'_>) {
    release.patch("deployments/web/scale", json!({"spec": {"replicas": 3}}));
}

/// Does what the volume controller would.
fn bind_claim(release: &Release<'_>) {
    let claim = "persistentvolumeclaims/data";
    release.patch(claim, json!({"spec": {"volumeName": "disk"}}));
    release.patch(
        &format!("{claim}/status"),
        json!({"status": {"phase": "Bound"}}),
    );
}

fn create_config(release: &Release<'_>) {
    release.create("configmaps", &config("taken", "1"));
}

fn create_widget(release: &Release<'_>) {
    release.create("widgets", &widget(json!({"size": "1"})));
}

/// Changes to an object that stays in the release.
pub fn updates() -> Vec<Case> {
    let plain = &[web(json!({}))];
    let recreate = &[web(json!({"strategy": {"type": "Recreate"}}))];
    let env = json!([{"name": "A", "value": "1"}, {"name": "A", "value": "2"}]);
    let probe = |handler| [web_with_container(json!({"livenessProbe": handler}))];
    let (http, tcp) = (
        probe(json!({"httpGet": {"port": 80}})),
        probe(json!({"tcpSocket": {"port": 80}})),
    );
    let scaled = |name, outcome| {
        upgrade(name, plain, plain, outcome)
            .after_step(scale)
            .old(Old::Exported)
    };
    vec![
        upgrade(
            "selector",
            plain,
            &[web_with_other_selector()],
            Fails("spec.selector"),
        ),
        upgrade("recreate", plain, recreate, Fails("rollingUpdate")).but_client_side(Succeeds),
        scaled("conflict", Fails("spec.replicas")).but_client_side(Succeeds),
        scaled("forced", Succeeds)
            .with_flags("--force-conflicts")
            .only_server_side(),
        scaled("forced", Fails("--server-side=true"))
            .with_flags("--force-conflicts")
            .old(Old::NeedsHelm)
            .only_client_side(),
        upgrade("to-server-side", &http, &tcp, Succeeds)
            .with_flags("--server-side=true")
            .old(Old::NeedsHelm)
            .only_client_side(),
        upgrade("to-server-side-recreate", plain, recreate, Succeeds)
            .with_flags("--server-side true")
            .old(Old::NeedsHelm)
            .only_client_side(),
        upgrade(
            "two-protocols",
            &[dns(&["TCP"])],
            &[dns(&["TCP", "UDP"])],
            Succeeds,
        )
        .but_client_side(Loses("ports")),
        upgrade(
            "duplicate-env",
            plain,
            &[web_with_container(json!({"env": env}))],
            Fails("env"),
        )
        .but_client_side(Succeeds),
        upgrade(
            "unknown-field",
            plain,
            &[web(json!({"replica": 2}))],
            Fails("replica"),
        )
        .but_client_side(Succeeds),
        upgrade("replace", plain, recreate, Fails("--server-side=false"))
            .with_flags("--force-replace")
            .old(Old::NeedsHelm)
            .but_client_side(Succeeds),
        upgrade("replace-claim", &[claim()], &[claim()], Fails("volumeName"))
            .after_step(bind_claim)
            .with_flags("--force-replace")
            .old(Old::NeedsHelm)
            .only_client_side(),
    ]
}

/// Objects that join or leave a release, and the state of the release itself.
pub fn releases() -> Vec<Case> {
    let taken = &[config("taken", "1")];
    let kept = &[claim().annotated("resource-policy", "keep")];
    let looked_up = &[frozen(
        "{{ (lookup `v1` `ConfigMap` .Release.Namespace `taken`).data.value }}",
    )];
    let removed = &[config("budget", "1").with(
        json!({"apiVersion": "policy/v1beta1", "kind": "PodDisruptionBudget", "data": null}),
    )];
    let without_namespace = |case| Case {
        has_namespace: false,
        old: Old::NeedsHelm,
        ..case
    };
    let fail_without_claim = |release: &Release<'_>| {
        bind_claim(release);
        release.write_chart("broken", &[web_with_other_selector()]);
        assert!(!release.helm("upgrade shop broken").succeeded);
    };
    // No controller completes the Job, so Helm waits for it until it is killed.
    let interrupt = |release: &Release<'_>| {
        release.write_chart("stuck", &[job().hook("pre-upgrade")]);
        release.interrupt("upgrade shop stuck");
    };
    let twice = &[
        config("twice", "1"),
        config("twice", "1").at("templates/again.yaml"),
    ];
    let no_image = &[web(
        json!({"template": {"spec": {"containers": [{"name": "web"}]}}}),
    )];
    let node_ports =
        |[first, second]: [u16; 2]| [on_node_port("dns", first), on_node_port("second", second)];
    vec![
        upgrade("adopt", &[], taken, Fails("meta.helm.sh/release-name"))
            .after_step(create_config)
            .old(Old::Exported),
        upgrade("take-ownership", &[], taken, Succeeds)
            .after_step(create_config)
            .with_flags("--take-ownership")
            .old(Old::NeedsHelm),
        upgrade("keep", kept, &[], Succeeds)
            .after_step(bind_claim)
            .only_server_side(),
        upgrade("dropped-claim", &[claim()], &[], DATA_LOSS)
            .after_step(bind_claim)
            .only_client_side(),
        upgrade(
            "after-failure",
            &[claim(), web(json!({}))],
            &[web(json!({}))],
            DATA_LOSS,
        )
        .after_step(fail_without_claim)
        .only_server_side(),
        upgrade("pending", &[], &[], Fails("helm rollback"))
            .after_step(interrupt)
            .old(Old::NeedsHelm)
            .only_client_side(),
        upgrade("removed-api", &[], removed, Fails("policy/v1beta1")).only_client_side(),
        upgrade("lookup", &[frozen("1")], looked_up, Succeeds)
            .after_step(create_config)
            .old(Old::NeedsHelm)
            .only_client_side(),
        install("install-adopt", taken, Fails("meta.helm.sh/release-name"))
            .after_step(create_config)
            .old(Old::NeedsCluster)
            .only_client_side(),
        install("install-twice", twice, Succeeds)
            .old(Old::NeedsHelm)
            .but_client_side(Fails("twice")),
        install("no-install", &[], Fails("--install"))
            .with_flags("")
            .old(Old::NeedsHelm)
            .only_client_side(),
        without_namespace(install("no-namespace", &[], Fails("--create-namespace")))
            .only_client_side(),
        without_namespace(install("create-namespace", &[], Succeeds))
            .with_flags("--install --create-namespace --dry-run=none")
            .only_client_side(),
        without_namespace(install(
            "invalid-in-new",
            no_image,
            Fails("image: Required"),
        ))
        .with_flags("--install --create-namespace"),
        without_namespace(install("twice-in-new", twice, Succeeds))
            .with_flags("--install --create-namespace")
            .only_server_side(),
        upgrade(
            "port-freed",
            &node_ports([30061, 30062]),
            &node_ports([30063, 30061]),
            Succeeds,
        )
        .only_server_side(),
        upgrade(
            "port-not-freed",
            &node_ports([30071, 30072]),
            &node_ports([30072, 30073]),
            Fails("already allocated"),
        )
        .old(Old::NeedsCluster)
        .only_server_side(),
        upgrade("large", &[], &[ballast(520)], Succeeds)
            .old(Old::NeedsHelm)
            .only_server_side(),
        upgrade("too-large", &[], &[ballast(640)], Fails(".helmignore"))
            .old(Old::NeedsHelm)
            .only_server_side(),
        upgrade(
            "node-port",
            &[],
            &node_ports([30053, 30053]),
            Fails("node port 30053"),
        )
        .old(Old::NeedsCluster)
        .only_client_side(),
    ]
}

/// Hooks, none of which is a Job, since the cluster runs no Pods.
pub fn hooks() -> Vec<Case> {
    const BOTH: &str = "pre-install,pre-upgrade";
    let changed = |name, as_hook: fn(ChartFile) -> ChartFile, outcome| {
        upgrade(
            name,
            &[as_hook(frozen("1"))],
            &[as_hook(frozen("2"))],
            outcome,
        )
    };
    let invalid = |events| [config("Invalid_Name", "1").hook(events)];
    let lasting = &[config("hook", "1").lasting_hook(BOTH)];
    let crd_hook = &[crd(&["size"]).hook(BOTH)];
    let template = &[config("hook", "1")];
    let short_lived_claim = claim()
        .hook(BOTH)
        .annotated("hook-delete-policy", "hook-succeeded");
    let [account, pod] = account_and_pod();
    vec![
        upgrade(
            "hook-succeeded",
            &[claim().annotated("resource-policy", "keep")],
            &[short_lived_claim],
            DATA_LOSS,
        )
        .after_step(bind_claim)
        .only_server_side(),
        upgrade(
            "hook-too-early",
            &[],
            &[account, pod.hook(BOTH)],
            Fails("hook-weight"),
        )
        .old(Old::NeedsCluster)
        .only_client_side(),
        changed("hook-replaced", |file| file.hook(BOTH), Succeeds).only_client_side(),
        changed(
            "hook-pre-install",
            |file| file.lasting_hook("pre-install"),
            Succeeds,
        )
        .only_client_side(),
        upgrade("hook-test", &[], &invalid("test"), Succeeds).only_server_side(),
        upgrade(
            "hook-invalid",
            &[],
            &invalid("post-upgrade"),
            Fails("metadata.name"),
        )
        .only_server_side(),
        upgrade("no-hooks", lasting, lasting, Succeeds)
            .with_flags("--no-hooks")
            .old(Old::NeedsHelm)
            .only_client_side(),
        upgrade("hook-lasting", lasting, lasting, Succeeds)
            .but_client_side(Fails("before-hook-creation")),
        upgrade("hook-crd", crd_hook, crd_hook, Succeeds)
            .after_step(create_widget)
            .but_client_side(Fails("never deletes a CRD hook")),
        upgrade(
            "hook-to-template",
            &[config("hook", "1").hook(BOTH)],
            template,
            Fails("meta.helm.sh/release-name"),
        )
        .only_client_side(),
        upgrade(
            "template-to-hook",
            template,
            &[config("hook", "1").lasting_hook("post-upgrade")],
            Succeeds,
        )
        .only_client_side(),
        upgrade(
            "claim-to-hook",
            &[claim()],
            &[claim().lasting_hook(BOTH)],
            DATA_LOSS,
        )
        .after_step(bind_claim)
        .only_server_side(),
    ]
}

/// CRDs in `crds/` and among the templates, and the objects beside them.
pub fn crds() -> Vec<Case> {
    let (small, large) = (|| crd(&["size"]), || crd(&["size", "colour"]));
    let (sized, coloured) = (
        || widget(json!({"size": "1"})),
        || widget(json!({"colour": "red"})),
    );
    let in_subchart = [
        small().at("charts/operator/crds/widgets.yaml"),
        subchart("operator"),
        sized(),
    ];
    let if_served = "{{ if .Capabilities.APIVersions.Has `GROUP/v1/Widget` }}";
    let conditional = widget(json!({"size": 1})).under(if_served);
    let needs_lookup = config(
        "copy",
        "{{ (lookup `v1` `Namespace` `` .Release.Namespace).metadata.name }}",
    );
    let create_crd = |release: &Release<'_>| release.create("crds", &crd(&["size"]));
    vec![
        install("crds-install", &[small().in_crds(), sized()], Succeeds).racing_discovery(),
        install(
            "crds-capability",
            &[small().in_crds(), conditional],
            Fails("spec.size"),
        )
        .racing_discovery()
        .old(Old::NeedsHelm)
        .only_server_side(),
        install(
            "crds-lookup",
            &[large().in_crds(), needs_lookup],
            Fails("spec.versions"),
        )
        .after_step(create_crd)
        .old(Old::NeedsHelm)
        .only_server_side(),
        install("crds-subchart", &in_subchart, Succeeds)
            .racing_discovery()
            .old(Old::NeedsHelm)
            .only_server_side(),
        install(
            "crds-skipped",
            &[small().in_crds(), sized()],
            Fails("apiVersion"),
        )
        .with_flags("--install --skip-crds")
        .old(Old::NeedsHelm)
        .only_client_side(),
        install(
            "crds-installed",
            &[large().in_crds()],
            Fails("spec.versions"),
        )
        .after_step(create_crd)
        .old(Old::NeedsCluster)
        .but_client_side(Succeeds),
        upgrade(
            "crds-upgrade",
            &[small().in_crds()],
            &[large().in_crds(), coloured()],
            Fails("colour"),
        )
        .only_server_side(),
        upgrade(
            "crds-to-templates",
            &[small().in_crds()],
            &[small()],
            Fails("meta.helm.sh/release-name"),
        )
        .only_client_side(),
        upgrade(
            "templates-to-crds",
            &[small()],
            &[small().in_crds()],
            DATA_LOSS,
        )
        .after_step(create_widget)
        .only_client_side(),
        upgrade("new-crd", &[], &[small(), sized()], Fails("CRD first")).only_client_side(),
        upgrade(
            "new-crd-for-hook",
            &[],
            &[small(), sized().hook("post-upgrade")],
            Succeeds,
        )
        .racing_discovery()
        .only_server_side(),
        upgrade("changed-crd", &[small()], &[large(), coloured()], Succeeds).only_client_side(),
    ]
}
