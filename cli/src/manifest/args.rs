//! The command line of `manifest`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use field_guard_policy::names::{is_label, is_subdomain};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::selector;
use crate::flags::Crds;
use crate::lint::{BadIgnore, Ignore};

#[derive(Args)]
#[command(after_help = "\
Given its own output, it keeps each option that no flag gives again.

Example:
  field-guard manifest settings.yaml --crd crds/ \\
    --module registry://registry.example.com/field-guard:v0.1.0 | kubectl apply -f -")]
pub struct ManifestArgs {
    /// Settings, or a policy document that holds them, in YAML or JSON
    pub settings: PathBuf,
    /// Where policy-server finds the module
    #[arg(long, value_name = "URL", value_parser = module)]
    pub module: String,
    /// What the policies are named after, and labelled with [default: field-guard]
    #[arg(long, value_parser = policy_name)]
    pub name: Option<String>,
    /// policy-server's account, which is given the right to make the look-ups [default: kubewarden/policy-server]
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = account)]
    pub service_account: Option<Account>,
    #[command(flatten)]
    pub crds: Crds,
    /// Turn every denial and revert into a warning; --trial=false ends the trial
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub trial: Option<bool>,
    /// Kubewarden's mode. A policy cannot go back from protect to monitor
    #[arg(long)]
    pub mode: Option<Mode>,
    /// A group whose members no rule judges, even while policy-server is down; may be repeated
    #[arg(long = "bypass-group", value_name = "GROUP", value_parser = bypassed)]
    pub bypass_groups: Vec<String>,
    /// A user whom no rule judges, even while policy-server is down; may be repeated
    #[arg(long = "bypass-user", value_name = "USER", value_parser = bypassed)]
    pub bypass_users: Vec<String>,
    /// Guard only the namespaces whose labels match, as in 'env in (prod,stage),!sandbox'
    #[arg(long, value_name = "SELECTOR", value_parser = selector::parse)]
    pub namespace_selector: Option<LabelSelector>,
    /// What becomes of a request when policy-server does not answer [default: Fail, but Ignore in a trial and in monitor mode]
    #[arg(long, value_name = "POLICY", ignore_case = true)]
    pub failure_policy: Option<FailurePolicy>,
    /// How long the API server waits for policy-server, from 2 to 30 [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<i32>,
    /// The PolicyServer that runs the policies. It cannot change once they are installed [default: default]
    #[arg(long, value_name = "NAME", value_parser = policy_name)]
    pub policy_server: Option<String>,
    /// A finding that lint is to accept in the output; may be repeated
    #[arg(long = "ignore", value_name = "CODE[:RULE]", value_parser = ignored)]
    pub ignored: Vec<Ignore>,
    /// Send every write of the rules' kinds, and not only those that could violate one
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub no_filter: Option<bool>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Mode {
    Protect,
    Monitor,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "PascalCase")]
pub enum FailurePolicy {
    Fail,
    Ignore,
}

#[derive(Clone)]
pub struct Account {
    pub namespace: String,
    pub name: String,
}

impl Default for Account {
    fn default() -> Self {
        Account {
            namespace: "kubewarden".to_owned(),
            name: "policy-server".to_owned(),
        }
    }
}

fn bypassed(name: &str) -> Result<String, &'static str> {
    (!name.is_empty())
        .then(|| name.to_owned())
        .ok_or("a name is not empty")
}

#[derive(Debug, thiserror::Error)]
enum IgnoreError {
    #[error(transparent)]
    Bad(#[from] BadIgnore),
    #[error("a comma ends an item of the annotation; repeat --ignore, or give the code alone")]
    Comma,
}

fn ignored(text: &str) -> Result<Ignore, IgnoreError> {
    match text.contains(',') {
        true => Err(IgnoreError::Comma),
        false => Ok(text.parse()?),
    }
}

fn seconds(text: &str) -> Result<i32, &'static str> {
    let number = text.strip_suffix('s').unwrap_or(text).parse().ok();
    number
        .filter(|it| (2..=30).contains(it))
        .ok_or("Kubewarden takes a whole number of seconds from 2 to 30")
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
        .ok_or("a name has up to 200 lower-case letters, digits, dots and dashes, with at most 63 between dots")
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
