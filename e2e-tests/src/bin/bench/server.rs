//! Benchmarks round trips through the real policy-server.

use std::fs;
use std::io::BufReader;
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use field_guard_e2e::http::{read_message, write_message};
use field_guard_e2e::module::POLICY_WASM;
use field_guard_e2e::policy_server::{PolicyServer, write_annotated};
use field_guard_e2e::programs::{find, isolated, output_of};
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::baselines::Baselines;
use crate::timing::{Benchmark, TIME_PER_SET, medians};
use crate::workload;

/// Prints the table of round trips, or says that policy-server is missing.
pub fn report(baselines: &Baselines) -> Result<()> {
    if find("policy-server").is_none() {
        println!("\nSKIPPED the round trips: policy-server is not on PATH.");
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let wapc = "kubewarden-wapc";
    let mut policies = vec![
        ("empty", baselines.empty.clone(), wapc, json!({})),
        (
            "field-guard",
            POLICY_WASM.clone(),
            wapc,
            workload::frozen("deny"),
        ),
        (
            "baseline",
            baselines.sdk.clone(),
            wapc,
            workload::for_baseline(),
        ),
    ];
    match find("opa") {
        Some(_) => policies.push((
            "rego",
            compile_rego(folder.path())?,
            "opa",
            workload::for_rego(),
        )),
        None => println!("\nSKIPPED Rego: opa is not on PATH."),
    }
    let entries = policies.iter().map(|(id, wasm, mode, settings)| {
        let module = write_annotated(&folder.path().join(format!("{id}.wasm")), wasm, mode)?;
        Ok((
            id.to_string(),
            json!({"module": module, "settings": settings}),
        ))
    });
    let server = PolicyServer::start(folder.path(), entries.collect::<Result<_>>()?, |command| {
        command.args(["--ignore-kubernetes-connection-failure", "--log-level=warn"]);
    })?;

    let ids: Vec<&str> = policies.iter().map(|(id, ..)| *id).collect();
    println!(
        "\nRound trip through policy-server with no guarded field changed, as a multiple of the empty policy's\n"
    );
    println!(
        "| request | empty, µs | {} |\n|---|{}",
        ids[1..].join(" | "),
        "---|".repeat(ids.len())
    );
    for env_entries in workload::ENV_ENTRIES {
        let request = workload::update(env_entries);
        let (clean, violating) = (
            &review(request.clone()),
            &review(workload::violating(request)),
        );
        let benchmarks = ids.iter().map(|&id| {
            let stream = TcpStream::connect(("127.0.0.1", server.port))?;
            stream.set_nodelay(true)?;
            let mut stream = BufReader::new(stream);
            ensure!(
                is_allowed(&mut stream, id, violating)? == (id == "empty"),
                "{id} misjudges a violation"
            );
            Ok(Box::new(move || {
                ensure!(
                    is_allowed(&mut stream, id, clean)?,
                    "{id} denies a clean update"
                );
                Ok(())
            }) as Benchmark<'_>)
        });
        let times = medians(benchmarks.collect::<Result<_>>()?, 5 * TIME_PER_SET)?;
        let ratios: Vec<_> = times[1..]
            .iter()
            .map(|time| format!("{:.2}", time / times[0]))
            .collect();
        println!(
            "| {} kB | {:.0} | {} |",
            clean.len() / 1000,
            times[0],
            ratios.join(" | ")
        );
    }
    Ok(())
}

fn review(request: Value) -> Vec<u8> {
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
        .to_string()
        .into()
}

fn is_allowed(stream: &mut BufReader<TcpStream>, id: &str, review: &[u8]) -> Result<bool> {
    write_message(
        stream.get_mut(),
        &format!("POST /validate/{id} HTTP/1.1"),
        review,
    )?;
    let (_, body) = read_message(stream)?.context("policy-server hung up")?;
    serde_json::from_slice::<Value>(&body)?["response"]["allowed"]
        .as_bool()
        .context("no verdict")
}

fn compile_rego(folder: &Path) -> Result<Vec<u8>> {
    fs::write(
        folder.join("frozen.rego"),
        files::read("e2e-tests/baselines/frozen.rego"),
    )?;
    output_of(isolated("opa", folder)?.args([
        "build",
        "--target=wasm",
        "--entrypoint=frozen/main",
        "frozen.rego",
    ]))?;
    output_of(
        Command::new("tar")
            .args(["-xzf", "bundle.tar.gz"])
            .current_dir(folder),
    )?;
    Ok(fs::read(folder.join("policy.wasm"))?)
}
