//! How the options, the kubeconfig and a Pod's service account combine. Nothing is contacted.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

const IN_POD: &[(&str, &str)] = &[
    ("KUBERNETES_SERVICE_HOST", "192.0.2.1"),
    ("KUBERNETES_SERVICE_PORT", "443"),
];

fn mounted_account() -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in [("token", "t"), ("ca.crt", ""), ("namespace", "ci\n")] {
        fs::write(folder.path().join(name), content).unwrap();
    }
    folder
}

fn account(folder: &TempDir, variables: &[(&str, &str)]) -> Option<ServiceAccount> {
    ServiceAccount::find(folder.path(), |name| {
        let variable = variables.iter().find(|variable| variable.0 == name);
        variable.map(|variable| variable.1.to_owned())
    })
}

fn kubeconfig(context: Value) -> Option<Kubeconfig> {
    let cluster = json!({"server": "https://own.example", "tls-server-name": "own", "certificate-authority-data": "AAAA"});
    let user = json!({"token": "own", "as": "ann", "as-groups": ["own"]});
    let json = json!({
        "current-context": "c",
        "contexts": [{"name": "c", "context": context}],
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user}],
    });
    Some(serde_json::from_value(json).unwrap())
}

#[test]
fn the_service_account_is_used_if_no_cluster_is_chosen() {
    let (folder, options) = (mounted_account(), ConnectOptions::default());
    for (kubeconfig, namespace) in [
        (None, "ci"),
        (Some(Kubeconfig::default()), "ci"),
        (kubeconfig(json!({"namespace": "shop"})), "shop"),
    ] {
        let config = Config::choose(kubeconfig, &options, account(&folder, IN_POD)).unwrap();
        assert_eq!(config.url, "https://192.0.2.1:443/");
        assert_eq!(config.namespace, namespace);
        assert_eq!(config.user.token_file, folder.path().join("token"));
        assert_eq!(
            config.cluster.certificate_authority,
            folder.path().join("ca.crt")
        );
    }
}

#[test]
fn a_pod_is_recognised_by_two_variables_and_a_token() {
    let folder = mounted_account();
    let variables = [
        ("KUBERNETES_SERVICE_HOST", "2001:db8::1"),
        ("KUBERNETES_SERVICE_PORT", "6443"),
        ("POD_NAMESPACE", "jobs"),
    ];
    let found = account(&folder, &variables).unwrap();
    assert_eq!(found.cluster().server, "https://[2001:db8::1]:6443");
    assert_eq!(found.namespace.unwrap(), "jobs");
    assert!(account(&folder, &variables[..1]).is_none());
    assert!(account(&folder, &variables[1..]).is_none());
    fs::remove_file(folder.path().join("token")).unwrap();
    assert!(account(&folder, &variables).is_none());
}

#[test]
fn another_cluster_gets_the_pods_namespace_but_never_its_token() {
    let folder = mounted_account();
    let server = Some("https://own.example".to_owned());
    for (kubeconfig, server) in [(kubeconfig(json!({"cluster": "c"})), None), (None, server)] {
        let options = ConnectOptions {
            server,
            ..ConnectOptions::default()
        };
        let config = Config::choose(kubeconfig, &options, account(&folder, IN_POD)).unwrap();
        assert_eq!(config.url, "https://own.example/");
        assert_eq!(config.namespace, "ci");
        assert_eq!(config.user.token_file, Path::new(""));
    }
}

#[test]
fn a_context_that_is_not_defined_is_an_error_in_a_pod_too() {
    let options = ConnectOptions {
        context: Some("prod".into()),
        ..ConnectOptions::default()
    };
    let result = Config::choose(None, &options, account(&mounted_account(), IN_POD));
    assert!(matches!(result, Err(ConfigError::NoSuchContext(_))));
}

#[test]
fn options_override_the_kubeconfig_unless_they_are_empty() {
    let choose = |options| {
        let kubeconfig = kubeconfig(json!({"cluster": "c", "user": "u"}));
        Config::choose(kubeconfig, &options, None).unwrap()
    };
    let Config { cluster, user, .. } = choose(ConnectOptions {
        server: Some("https://other.example".into()),
        token: Some("other".into()),
        certificate_authority: Some("other.crt".into()),
        as_user: Some("bob".into()),
        ..ConnectOptions::default()
    });
    assert_eq!(cluster.server, "https://other.example");
    assert_eq!(cluster.tls_server_name, "");
    assert_eq!(cluster.certificate_authority, Path::new("other.crt"));
    assert_eq!(cluster.certificate_authority_data, "");
    assert_eq!([user.token, user.impersonation.user], ["other", "bob"]);
    assert_eq!(user.impersonation.groups, ["own"]);

    let Config { cluster, user, .. } = choose(ConnectOptions {
        server: Some(String::new()),
        token: Some(String::new()),
        tls_server_name: Some("other".into()),
        insecure_skip_tls_verify: true,
        as_groups: vec!["other".into()],
        ..ConnectOptions::default()
    });
    assert_eq!(cluster.server, "https://own.example");
    assert_eq!(cluster.tls_server_name, "other");
    assert!(cluster.insecure_skip_tls_verify);
    assert_eq!([user.token, user.impersonation.user], ["own", "ann"]);
    assert_eq!(user.impersonation.groups, ["other"]);
}
