//! Kubewarden's real policy-server, on loopback.

use std::fs;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use field_guard_testkit::files;
use serde_json::{Map, Value, json};

use crate::programs::{Daemon, free_ports, isolated};

/// A running policy-server. It stops when this is dropped.
pub struct PolicyServer {
    /// Its port on 127.0.0.1.
    pub port: u16,
    daemon: Daemon,
}

impl PolicyServer {
    /// Starts the server. `policies` is the content of `policies.yml`, and `configure` adds TLS or
    /// a cluster.
    pub fn start(
        folder: &Path,
        policies: Map<String, Value>,
        configure: impl FnOnce(&mut Command),
    ) -> Result<Self> {
        fs::write(
            folder.join("policies.yml"),
            Value::from(policies).to_string(),
        )?;
        let [port, probe_port] = free_ports()?;
        let mut command = isolated("policy-server", folder)?;
        command
            .args(["--addr", "127.0.0.1", "--policies", "policies.yml"])
            .args([
                "--port",
                &port.to_string(),
                "--readiness-probe-port",
                &probe_port.to_string(),
            ])
            .arg("--sigstore-trust-config")
            .arg(offline_trust_config(folder)?);
        configure(&mut command);
        let is_ready = || TcpStream::connect(("127.0.0.1", port)).is_ok();
        let daemon = Daemon::start(&mut command, folder.join("policy-server.log"), is_ready)?;
        Ok(PolicyServer { port, daemon })
    }

    /// The server's process ID.
    pub fn id(&self) -> u32 {
        self.daemon.id()
    }

    /// What the server has logged so far.
    pub fn log(&self) -> String {
        self.daemon.log()
    }
}

/// Writes an empty Sigstore trust configuration. Without one, kwctl and policy-server try to reach
/// Sigstore at start.
pub fn offline_trust_config(folder: &Path) -> Result<PathBuf> {
    let path = folder.join("trust.json");
    fs::write(&path, "{}")?;
    Ok(path)
}

/// Writes a module with the metadata section that `kwctl annotate` adds, and returns its URL.
pub fn write_annotated(path: &Path, wasm: &[u8], execution_mode: &str) -> Result<String> {
    const SECTION: &[u8] = b"io.kubewarden.metadata";
    let mut metadata = files::yaml(&files::read("metadata.yml"));
    metadata["protocolVersion"] = json!("v1");
    metadata["executionMode"] = json!(execution_mode);
    let content = [
        &leb128(SECTION.len()),
        SECTION,
        metadata.to_string().as_bytes(),
    ]
    .concat();
    fs::write(
        path,
        [wasm, &[0], &leb128(content.len()), &content].concat(),
    )?;
    Ok(format!("file://{}", path.display()))
}

fn leb128(number: usize) -> Vec<u8> {
    match ((number & 0x7f) as u8, number >> 7) {
        (low, 0) => vec![low],
        (low, high) => [vec![low | 0x80], leb128(high)].concat(),
    }
}
