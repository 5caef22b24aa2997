//! Finds, runs and stops other programs.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use field_guard_testkit::files;

/// How long [`wait_until`] waits in all.
const MAX_WAIT: Duration = Duration::from_secs(120);
/// The longest that [`wait_until`] sleeps between two checks.
const MAX_PAUSE: Duration = Duration::from_millis(100);

/// A program on PATH, or else where the Makefile installs it.
pub fn find(name: &str) -> Option<PathBuf> {
    let installed = || {
        let folders = [".tools/cluster/bin", ".tools/helm/bin"];
        let paths = folders.map(|folder| files::root().join(folder).join(name));
        paths.into_iter().find(|path| path.is_file())
    };
    which::which(name).ok().or_else(installed)
}

/// A command that sees none of the user's environment, and so neither a kubeconfig nor a proxy.
pub fn isolated(name: &str, home: &Path) -> Result<Command> {
    let mut command = Command::new(find(name).with_context(|| format!("{name} is not on PATH"))?);
    command
        .env_clear()
        .env("HOME", home)
        // The Go programs collect garbage less often, which trades memory for processor time.
        .env("GOGC", "400")
        .current_dir(home)
        .stdin(Stdio::null());
    Ok(command)
}

/// The standard output of a command that must succeed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// Distinct ports on 127.0.0.1 that are free at the moment.
pub fn free_ports<const N: usize>() -> Result<[u16; N]> {
    // All are held at once, so that no two are the same.
    let listeners = (0..N)
        .map(|_| TcpListener::bind("127.0.0.1:0"))
        .collect::<Result<Vec<_>, _>>()?;
    let ports = listeners
        .iter()
        .map(|listener| Ok(listener.local_addr()?.port()))
        .collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|index| ports[index]))
}

/// Polls until `is_done` holds. `what` describes the condition in the error for a time-out.
pub fn wait_until(what: &str, mut is_done: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    let mut pause = Duration::from_millis(5);
    while !is_done()? {
        ensure!(start.elapsed() < MAX_WAIT, "timed out waiting until {what}");
        std::thread::sleep(pause);
        pause = MAX_PAUSE.min(pause * 2);
    }
    Ok(())
}

/// A server that stops when this is dropped, also on a panic.
pub struct Daemon {
    child: Child,
    log: PathBuf,
}

impl Daemon {
    /// Starts a server and returns once `is_ready` holds, or fails with the end of its log.
    pub fn start(
        command: &mut Command,
        log: PathBuf,
        mut is_ready: impl FnMut() -> bool,
    ) -> Result<Daemon> {
        let file = File::create(&log)?;
        let child = command.stdout(file.try_clone()?).stderr(file).spawn()?;
        let mut daemon = Daemon { child, log };
        let started = wait_until("it is ready", || match daemon.child.try_wait()? {
            Some(status) => bail!("it ended with {status}"),
            None => Ok(is_ready()),
        });
        started.with_context(|| {
            format!(
                "{:?} did not start:\n{}",
                command.get_program(),
                daemon.log_tail()
            )
        })?;
        Ok(daemon)
    }

    /// The server's process ID.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// What the server has printed so far.
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap_or_default()
    }

    fn log_tail(&self) -> String {
        let log = self.log();
        let lines: Vec<&str> = log.lines().collect();
        lines[lines.len().saturating_sub(20)..].join("\n")
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
