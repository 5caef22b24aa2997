//! `field-guard manifest`: prints everything that must be applied to install some settings.

mod selector;

use std::error::Error;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use field_guard_analysis::lint::Ignore;
use field_guard_analysis::manifest::{self, ManifestInput, ManifestOptions, ServiceAccountName};
use field_guard_manifests::error::Result;
use field_guard_policy::names::{is_label, is_subdomain};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kubewarden_policy_sdk::crd::policies::common::{FailurePolicy, PolicyMode};

use crate::flags::Crds;
use crate::output::Output;

/// The arguments of `manifest`.
#[derive(Args)]
#[command(after_help = "\
If SETTINGS is earlier output of this command, its options are kept unless a flag overrides them.

Example:
  field-guard manifest settings.yaml --crd crds/ \\
    --module registry://registry.example.com/field-guard:v0.1.0 | kubectl apply -f -")]
pub struct ManifestArgs {
    /// Settings, or a policy document that holds them, in YAML or JSON
    settings: PathBuf,
    /// Where policy-server finds the module
    #[arg(long, value_name = "URL", value_parser = parse_module)]
    module: String,
    /// The prefix of the policies' names, and the value of their label [default: field-guard]
    #[arg(long, value_parser = parse_name)]
    name: Option<String>,
    /// policy-server's service account, which is allowed to get the objects that rules look up [default: kubewarden/policy-server]
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = parse_service_account)]
    service_account: Option<ServiceAccountName>,
    #[command(flatten)]
    crds: Crds,
    /// Turn every denial and revert into a warning; --trial=false ends the trial
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    trial: Option<bool>,
    /// Kubewarden's mode. A policy cannot go back from protect to monitor
    #[arg(long)]
    mode: Option<ModeFlag>,
    /// A group whose members bypass every rule, even while policy-server is down; may be repeated
    #[arg(long = "bypass-group", value_name = "GROUP", value_parser = parse_bypass_name)]
    bypass_groups: Vec<String>,
    /// A user who bypasses every rule, even while policy-server is down; may be repeated
    #[arg(long = "bypass-user", value_name = "USER", value_parser = parse_bypass_name)]
    bypass_users: Vec<String>,
    /// Guard only the namespaces whose labels match, as in 'env in (prod,stage),!sandbox'
    #[arg(long, value_name = "SELECTOR", value_parser = selector::parse)]
    namespace_selector: Option<LabelSelector>,
    /// What happens to a request when policy-server does not answer [default: Fail, but Ignore in a trial and in monitor mode]
    #[arg(long, value_name = "POLICY", ignore_case = true)]
    failure_policy: Option<FailurePolicyFlag>,
    /// How long the API server waits for policy-server, from 2 to 30 [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    timeout: Option<i32>,
    /// The PolicyServer that runs the policies. It cannot change once they are installed [default: default]
    #[arg(long, value_name = "NAME", value_parser = parse_name)]
    policy_server: Option<String>,
    /// A lint finding to accept, which is recorded in an annotation on the policies; may be repeated
    #[arg(long = "ignore", value_name = "CODE[:RULE]", value_parser = parse_ignore)]
    ignored: Vec<Ignore>,
    /// Send the policies every write of the rules' kinds, and not only those that could violate a rule
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    no_filter: Option<bool>,
}

/// The values of `--mode`.
#[derive(Clone, Copy, ValueEnum)]
enum ModeFlag {
    Protect,
    Monitor,
}

/// The values of `--failure-policy`.
#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "PascalCase")]
enum FailurePolicyFlag {
    Fail,
    Ignore,
}

/// Runs the subcommand.
pub fn run(args: &ManifestArgs, output: &mut Output) -> Result<()> {
    let input = ManifestInput::read(&args.settings)?;
    let catalog = args.crds.catalog()?;
    let yaml = manifest::generate(&input, args.options(), &catalog, &mut output.notes)?;
    output.verbatim(&yaml);
    Ok(())
}

impl ManifestArgs {
    fn options(&self) -> ManifestOptions {
        ManifestOptions {
            module: self.module.clone(),
            name: self.name.clone(),
            service_account: self.service_account.clone(),
            is_trial: self.trial,
            has_filter: self.no_filter.map(|no_filter| !no_filter),
            bypass_users: self.bypass_users.clone(),
            bypass_groups: self.bypass_groups.clone(),
            ignored: self.ignored.clone(),
            policy_server: self.policy_server.clone(),
            mode: self.mode.map(|mode| match mode {
                ModeFlag::Protect => PolicyMode::Protect,
                ModeFlag::Monitor => PolicyMode::Monitor,
            }),
            failure_policy: self.failure_policy.map(|policy| match policy {
                FailurePolicyFlag::Fail => FailurePolicy::Fail,
                FailurePolicyFlag::Ignore => FailurePolicy::Ignore,
            }),
            timeout_seconds: self.timeout,
            namespace_selector: self.namespace_selector.clone(),
        }
    }
}

/// The value of a flag, or what clap reports as wrong with it.
type Parsed<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn parse_bypass_name(name: &str) -> Parsed<String> {
    if name.is_empty() {
        return Err("the name must not be empty".into());
    }
    Ok(name.to_owned())
}

fn parse_ignore(value: &str) -> Parsed<Ignore> {
    if value.contains(',') {
        return Err("the annotation separates its items with commas; repeat --ignore, or give the code alone".into());
    }
    Ok(value.parse()?)
}

fn parse_timeout(value: &str) -> Parsed<i32> {
    match value.strip_suffix('s').unwrap_or(value).parse() {
        Ok(seconds @ 2..=30) => Ok(seconds),
        _ => Err("Kubewarden takes a whole number of seconds from 2 to 30".into()),
    }
}

fn parse_module(url: &str) -> Parsed<String> {
    if url.is_empty() || url.contains(char::is_whitespace) || url.contains(char::is_control) {
        return Err("the URL must not be empty or contain white space".into());
    }
    Ok(url.to_owned())
}

fn parse_name(name: &str) -> Parsed<String> {
    // Kubewarden builds its webhooks' names from it, and those are limited to 253 characters.
    if !is_subdomain(name) || name.len() > 200 {
        return Err("a name has up to 200 lower-case letters, digits, dots and dashes, with at most 63 between dots".into());
    }
    Ok(name.to_owned())
}

fn parse_service_account(value: &str) -> Parsed<ServiceAccountName> {
    match value.split_once('/') {
        Some((namespace, name)) if is_label(namespace) && is_subdomain(name) => {
            Ok(ServiceAccountName {
                namespace: namespace.to_owned(),
                name: name.to_owned(),
            })
        }
        _ => Err("expected NAMESPACE/NAME".into()),
    }
}
