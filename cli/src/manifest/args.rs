//! The command line of `manifest`.

use std::path::PathBuf;

use clap::Args;
use field_guard_policy::internal::text::{is_label, is_subdomain};

use crate::args::Crds;

#[derive(Args)]
#[command(after_help = "\
Example:
  field-guard manifest settings.yaml --crd crds/ \\
    --module registry://registry.example.com/field-guard:v0.1.0 | kubectl apply -f -")]
pub struct ManifestArgs {
    /// Settings, or a policy document that holds them, in YAML or JSON
    pub settings: PathBuf,
    /// Where policy-server finds the module
    #[arg(long, value_name = "URL", value_parser = module)]
    pub module: String,
    /// The policy's name
    #[arg(long, default_value = "field-guard", value_parser = policy_name)]
    pub name: String,
    /// policy-server's account, which is given the right to make the look-ups
    #[arg(long, value_name = "NAMESPACE/NAME", default_value = "kubewarden/policy-server", value_parser = account)]
    pub service_account: Account,
    #[command(flatten)]
    pub crds: Crds,
}

#[derive(Clone)]
pub struct Account {
    pub namespace: String,
    pub name: String,
}

fn module(url: &str) -> Result<String, &'static str> {
    let is_url = !url.is_empty() && !url.contains(|it: char| it.is_whitespace() || it.is_control());
    is_url
        .then(|| url.to_owned())
        .ok_or("an address is not empty, and has no white space")
}

fn policy_name(name: &str) -> Result<String, &'static str> {
    // Kubewarden builds its webhooks' names from it, which may have 253 characters.
    let is_name = is_subdomain(name) && name.len() <= 200;
    is_name
        .then(|| name.to_owned())
        .ok_or("a name has up to 200 lower-case letters, digits, dots and dashes")
}

fn account(account: &str) -> Result<Account, &'static str> {
    let parts = account
        .split_once('/')
        .filter(|(namespace, name)| is_label(namespace) && is_subdomain(name));
    parts
        .map(|(namespace, name)| Account {
            namespace: namespace.into(),
            name: name.into(),
        })
        .ok_or("expected NAMESPACE/NAME")
}
