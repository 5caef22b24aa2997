//! Runs Helm. Every command here only reads or renders.

use std::cell::Cell;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, Output, Stdio};
use std::{env, thread};

use field_guard_manifests::error::{Error, Origin, Result};
use serde::de::DeserializeOwned;

use super::flag_names::{CONNECTION, UPGRADE_ONLY};
use super::message::HelmMessage;
use super::piped_values::PipedValues;
use super::upgrade::Upgrade;

/// Why Helm gives no answer. Its standard output is never shown, since that has Secrets in it.
#[derive(Debug, thiserror::Error)]
enum RunError {
    #[error("cannot be run: {0}; install Helm 3.13 or later, and put it on PATH")]
    CannotStart(io::Error),
    #[error("its output is not the JSON that Helm prints")]
    UnexpectedOutput,
    #[error(
        "the chart has to be rendered more than once, but its values come from several pipes; give all but one of them as files"
    )]
    PipesUsedUp,
}

/// What a command of Helm printed: its standard output, or why it failed.
pub type Answer = Result<String, HelmMessage>;

/// The `helm` program, and the upgrade to ask it about.
pub struct Helm {
    program: OsString,
    /// The user's arguments.
    pub upgrade: Upgrade,
    piped_values: PipedValues,
    has_rendered: Cell<bool>,
}

impl Helm {
    /// The Helm that runs this command as its plugin, or else the one on PATH.
    pub fn new(mut upgrade: Upgrade) -> Result<Helm> {
        let program = env::var_os("HELM_BIN").filter(|program| !program.is_empty());
        Ok(Helm {
            program: program.unwrap_or_else(|| "helm".into()),
            piped_values: PipedValues::take_from(&mut upgrade)?,
            upgrade,
            has_rendered: Cell::new(false),
        })
    }

    /// Has Helm render the upgrade with the cluster's help, and print the release as JSON.
    pub fn dry_run(&self, extra: &[&str]) -> Result<Answer> {
        let mut flags = vec!["--dry-run=server".to_owned(), "--output=json".to_owned()];
        flags.extend(self.upgrade.words(|_| true));
        flags.extend(extra.iter().map(|flag| flag.to_string()));
        self.render("upgrade", &flags)
    }

    /// Runs `helm template` with those of the user's flags that it has, and that are wanted.
    pub fn template(&self, is_wanted: fn(&str) -> bool, extra: &[String]) -> Result<String> {
        let applies = |name: &str| is_wanted(name) && !UPGRADE_ONLY.contains(&name);
        let flags = [&self.upgrade.words(applies), extra].concat();
        let answer = self.render("template", &flags)?;
        answer.map_err(|message| error("template", message))
    }

    /// Runs a command that reads the stored release, such as `get manifest`.
    pub fn read(&self, command: &str, extra: &[&str]) -> Result<String> {
        let mut helm = self.command(command);
        helm.arg(&self.upgrade.release).args(extra);
        helm.args(self.upgrade.words(|name| CONNECTION.contains(&name)));
        let answer = self.answer(helm.output())?;
        answer.map_err(|message| error(command, message))
    }

    /// Whether this is Helm 3, and not a later one.
    pub fn is_version_3(&self) -> Result<bool> {
        let answer = self.answer(self.command("version --short").output())?;
        let version = answer.map_err(|message| error("version", message))?;
        Ok(version.starts_with("v3."))
    }

    /// Whether the values can be read once more.
    pub fn can_render_again(&self) -> bool {
        !matches!(self.piped_values, PipedValues::Several)
    }

    /// Runs a command that takes the release, the chart and the values.
    fn render(&self, command: &str, flags: &[String]) -> Result<Answer> {
        let mut helm = self.command(command);
        helm.args([&self.upgrade.release, &self.upgrade.chart]);
        helm.args(flags);
        let has_rendered = self.has_rendered.replace(true);
        self.answer(match &self.piped_values {
            PipedValues::None => helm.output(),
            PipedValues::Buffered(values) => output_with_input(helm, values),
            PipedValues::Several if has_rendered => {
                return Err(error(command, RunError::PipesUsedUp));
            }
            PipedValues::Several => helm.stdin(Stdio::inherit()).output(),
        })
    }

    fn command(&self, words: &str) -> Command {
        let mut helm = Command::new(&self.program);
        helm.args(words.split(' ')).env_remove("HELM_DEBUG");
        helm
    }

    fn answer(&self, output: io::Result<Output>) -> Result<Answer> {
        let program = Origin::of(&self.program.to_string_lossy());
        let output = output.map_err(|cause| program.error(RunError::CannotStart(cause)))?;
        Ok(if output.status.success() {
            Ok(String::from_utf8_lossy(&output.stdout).into_owned())
        } else {
            Err(HelmMessage::of(&output, &self.upgrade))
        })
    }
}

/// The error of one of Helm's commands.
pub fn error(command: &str, cause: impl std::error::Error + 'static) -> Error {
    Origin::of(&format!("helm {command}")).error(cause)
}

/// The JSON in a command's output. Helm may print lines before it when it pulls a chart.
pub fn json_in(output: &str) -> &str {
    let lines = output.split_inclusive('\n');
    let preamble = lines.take_while(|line| !line.starts_with(['{', '[']));
    &output[preamble.map(str::len).sum()..]
}

/// Reads the JSON in a command's output.
pub fn parse_json<T: DeserializeOwned>(command: &str, output: &str) -> Result<T> {
    serde_json::from_str(json_in(output)).map_err(|_| error(command, RunError::UnexpectedOutput))
}

fn output_with_input(mut command: Command, input: &[u8]) -> io::Result<Output> {
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.stdin(Stdio::piped()).spawn()?;
    let mut stdin = child.stdin.take().expect("standard input is piped");
    thread::scope(|scope| {
        // If Helm fails before it reads the values, its own error says why.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output()
    })
}
