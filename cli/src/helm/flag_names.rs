//! The flags of `helm upgrade` in Helm 3 and 4, grouped by what is done with them.
//!
//! A flag that is not listed is passed to `helm upgrade` and `helm template`, and Helm checks it.

/// The flags that have a letter.
pub const SHORT: [(char, &str); 7] = [
    ('f', "values"),
    ('h', "help"),
    ('i', "install"),
    ('l', "labels"),
    ('n', "namespace"),
    ('o', "output"),
    ('v', "v"),
];

/// The flags that Helm is never given. They would make it write to the cluster or to the chart's
/// folder, change the output that is read, or log the manifests.
pub const IGNORED: [&str; 7] = [
    "dry-run",
    "dependency-update",
    "output",
    "hide-secret",
    "debug",
    "v",
    "vmodule",
];

/// The flags that say how to reach the release, which every command of Helm takes.
pub const CONNECTION: [&str; 12] = [
    "burst-limit",
    "kube-apiserver",
    "kube-as-group",
    "kube-as-user",
    "kube-ca-file",
    "kube-context",
    "kube-insecure-skip-tls-verify",
    "kube-tls-server-name",
    "kube-token",
    "kubeconfig",
    "namespace",
    "qps",
];

/// The flags that `helm template` lacks, or reads differently.
pub const UPGRADE_ONLY: [&str; 7] = [
    "cleanup-on-fail",
    "history-max",
    "install",
    "reset-then-reuse-values",
    "reset-values",
    "reuse-values",
    "server-side",
];

/// The flags that have a chart's values in them.
pub const INLINE_VALUES: [&str; 4] = ["set", "set-json", "set-literal", "set-string"];

/// The other flags that need a value.
const WITH_VALUE: [&str; 26] = [
    "ca-file",
    "cert-file",
    "color",
    "colour",
    "content-cache",
    "description",
    "history-max",
    "key-file",
    "keyring",
    "labels",
    "output",
    "password",
    "post-renderer",
    "post-renderer-args",
    "registry-config",
    "repo",
    "repository-cache",
    "repository-config",
    "server-side",
    "set-file",
    "timeout",
    "username",
    "v",
    "values",
    "version",
    "vmodule",
];

/// Whether a flag takes the next word as its value.
pub fn takes_value(name: &str) -> bool {
    WITH_VALUE.contains(&name)
        || INLINE_VALUES.contains(&name)
        || (CONNECTION.contains(&name) && name != "kube-insecure-skip-tls-verify")
}
