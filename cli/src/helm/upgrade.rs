//! Reads the arguments of `helm upgrade` as Helm does.
//!
//! Helm is never given the user's words. Each flag is written again as one word, `--name=value`, so
//! that no flag can take another as its value, and none that would end the dry run gets through.

use std::env;
use std::time::Duration;

use field_guard_client::ConnectOptions;
use field_guard_policy::quote::quoted;

use super::args::HelmArgs;
use super::flag_names::{self, IGNORED, SHORT};

/// Arguments that `helm upgrade` would not accept. Other words than flags' names are not shown,
/// since one may be part of a password.
#[derive(Debug, thiserror::Error)]
pub enum UsageError {
    #[error("--{0} needs a value")]
    MissingValue(String),
    #[error("Helm has no flag {}", quoted(&format!("-{}", .0)))]
    UnknownShortFlag(char),
    #[error("--{0} is a flag of field-guard, so put it before the word upgrade")]
    MisplacedFlag(String),
    #[error("for help, run `field-guard helm --help` or `helm upgrade --help`")]
    Help,
    #[error(
        "it takes 2 arguments, a release and a chart, but has {0}; if one is the value of a flag, write it as --flag=value"
    )]
    ArgumentCount(usize),
    #[error("neither the release nor the chart may start with a hyphen")]
    LeadingHyphen,
}

/// One of Helm's flags.
pub struct Flag {
    /// Its long name, without the hyphens.
    pub name: String,
    /// Its value, unless it is given without one.
    pub value: Option<String>,
}

impl Flag {
    /// The flag as one word.
    pub fn word(&self) -> String {
        match &self.value {
            Some(value) => format!("--{}={value}", self.name),
            None => format!("--{}", self.name),
        }
    }
}

/// The `helm upgrade` that the user wants to run.
pub struct Upgrade {
    /// The release's name.
    pub release: String,
    /// The chart's path, name or address.
    pub chart: String,
    /// The flags in their order, except those that are [`IGNORED`].
    pub flags: Vec<Flag>,
}

impl Upgrade {
    /// Parses the words after `upgrade`.
    pub fn parse(words: Vec<String>) -> Result<Upgrade, UsageError> {
        let mut words = words.into_iter();
        let (mut arguments, mut flags) = (Vec::new(), Vec::new());
        while let Some(word) = words.next() {
            if word == "--" {
                arguments.extend(words.by_ref());
            } else if let Some(long) = word.strip_prefix("--") {
                flags.push(long_flag(long, &mut words)?);
            } else if let Some(letters) = word.strip_prefix('-').filter(|rest| !rest.is_empty()) {
                flags.extend(short_flags(letters, &mut words)?);
            } else {
                arguments.push(word);
            }
        }
        flags.retain(|flag| !IGNORED.contains(&&*flag.name));
        if flags.iter().any(|flag| flag.name == "help") {
            return Err(UsageError::Help);
        }
        let [release, chart] = <[String; 2]>::try_from(arguments)
            .map_err(|arguments| UsageError::ArgumentCount(arguments.len()))?;
        if release.starts_with('-') || chart.starts_with('-') {
            return Err(UsageError::LeadingHyphen);
        }
        Ok(Upgrade {
            release,
            chart,
            flags,
        })
    }

    /// Whether a boolean flag is on. If it has several names, the last one given counts.
    pub fn is_on(&self, names: &[&str]) -> bool {
        let last = self.flags.iter().rfind(|flag| names.contains(&&*flag.name));
        last.is_some_and(|flag| flag.value.as_deref().is_none_or(is_true))
    }

    /// The flags whose names pass a test, each as one word.
    pub fn words(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let wanted = self.flags.iter().filter(|flag| is_wanted(&flag.name));
        wanted.map(Flag::word).collect()
    }

    /// The namespace, unless it is left to the kubeconfig.
    pub fn namespace(&self) -> Option<String> {
        self.setting("namespace", Some("HELM_NAMESPACE"))
    }

    /// How to reach the cluster that Helm reaches, as the same user.
    pub fn connect_options(&self, request_timeout: Option<Duration>) -> ConnectOptions {
        const INSECURE: &str = "kube-insecure-skip-tls-verify";
        let setting = |name, variable| self.setting(name, Some(variable));
        let mut as_groups: Vec<_> = self.values("kube-as-group").map(str::to_owned).collect();
        if as_groups.is_empty() {
            let listed = env::var("HELM_KUBEASGROUPS").unwrap_or_default();
            let groups = listed.trim_matches([',', ' ']).split_terminator(',');
            as_groups = groups.map(str::to_owned).collect();
        }
        ConnectOptions {
            kubeconfig: self.setting("kubeconfig", None).map(Into::into),
            context: setting("kube-context", "HELM_KUBECONTEXT"),
            request_timeout,
            server: setting("kube-apiserver", "HELM_KUBEAPISERVER"),
            token: setting("kube-token", "HELM_KUBETOKEN"),
            certificate_authority: setting("kube-ca-file", "HELM_KUBECAFILE").map(Into::into),
            tls_server_name: setting("kube-tls-server-name", "HELM_KUBETLS_SERVER_NAME"),
            insecure_skip_tls_verify: if self.flags.iter().any(|flag| flag.name == INSECURE) {
                self.is_on(&[INSECURE])
            } else {
                env::var("HELM_KUBEINSECURE_SKIP_TLS_VERIFY").is_ok_and(|value| is_true(&value))
            },
            as_user: setting("kube-as-user", "HELM_KUBEASUSER"),
            as_groups,
        }
    }

    /// The values of a flag that may be repeated.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        let named = self.flags.iter().filter(move |flag| flag.name == name);
        named.filter_map(|flag| flag.value.as_deref())
    }

    /// A flag's last value, or else its environment variable's. An empty one counts as none.
    fn setting(&self, name: &str, variable: Option<&str>) -> Option<String> {
        let given = self.values(name).last().map(str::to_owned);
        let value = given.or_else(|| env::var(variable?).ok());
        value.filter(|value| !value.is_empty())
    }
}

/// Whether Go reads a text as true. Helm itself refuses one that is neither true nor false.
fn is_true(text: &str) -> bool {
    matches!(text, "1" | "t" | "T" | "true" | "TRUE" | "True")
}

/// Reads `name` or `name=value`. A flag that needs a value takes the next word, whatever that is.
fn long_flag(text: &str, words: &mut impl Iterator<Item = String>) -> Result<Flag, UsageError> {
    let (name, mut value) = match text.split_once('=') {
        Some((name, value)) => (name, Some(value.to_owned())),
        None => (text, None),
    };
    // Some of Helm's flags can be spelled with underscores.
    let name = name.replace('_', "-");
    if flag_names::takes_value(&name) {
        value = value.or_else(|| words.next());
        if value.is_none() {
            return Err(UsageError::MissingValue(name));
        }
    } else if !matches!(&*name, "dry-run" | "force-conflicts") && HelmArgs::is_own_flag(&name) {
        return Err(UsageError::MisplacedFlag(name));
    }
    Ok(Flag { name, value })
}

/// Reads a group of one-letter flags, such as `in` or `nprod`. Only the last can have a value.
fn short_flags(
    letters: &str,
    words: &mut impl Iterator<Item = String>,
) -> Result<Vec<Flag>, UsageError> {
    let (mut letters, mut flags) = (letters.chars(), Vec::new());
    while let Some(letter) = letters.next() {
        let known = SHORT.iter().find(|(short, _)| *short == letter);
        let (_, name) = known.ok_or(UsageError::UnknownShortFlag(letter))?;
        let rest = letters.as_str();
        let attached = rest
            .strip_prefix('=')
            .or_else(|| (flag_names::takes_value(name) && !rest.is_empty()).then_some(rest));
        if let Some(value) = attached {
            flags.push(long_flag(&format!("{name}={value}"), words)?);
            break;
        }
        flags.push(long_flag(name, words)?);
    }
    Ok(flags)
}
