//! Runs the `field-guard` command.

use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

use field_guard_testkit::files;
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::cluster::ApiServer;
use crate::programs::output_of;

/// A placeholder address. The test servers run the local module, whatever address a policy gives.
const MODULE: &str = "registry://registry.example.com/field-guard:v0";

/// The command's executable: the one that `FIELD_GUARD` names, or else the one that cargo has built
/// with the same profile as the running test or benchmark.
pub static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let path = env::var_os("FIELD_GUARD").map_or_else(built_binary, PathBuf::from);
    assert!(
        path.is_file(),
        "{} is missing. Run this through make, or build it with `cargo build -p field-guard`.",
        path.display()
    );
    path
});

fn built_binary() -> PathBuf {
    let mut folder = env::current_exe().expect("the running program has a path");
    folder.pop();
    // Cargo keeps test executables one level below the binaries.
    if folder.ends_with("deps") {
        folder.pop();
    }
    folder.join(format!("field-guard{}", env::consts::EXE_SUFFIX))
}

/// The documents that `manifest` prints for settings. Paths in `flags` start at the project's root.
pub fn manifest(name: &str, settings: &Value, flags: &[&str]) -> Vec<Value> {
    regenerate_manifest(name, std::slice::from_ref(settings), flags)
}

/// The documents that `manifest` prints when it is given its own earlier output.
pub fn regenerate_manifest(name: &str, documents: &[Value], flags: &[&str]) -> Vec<Value> {
    let flags = [&["--name", name, "--module", MODULE], flags].concat();
    let output = run("manifest", documents, &flags);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "manifest failed: {stderr}");
    files::yaml_documents(&String::from_utf8_lossy(&output.stdout))
}

/// The settings that `derive` prints.
pub fn derive(arguments: &[&str]) -> Value {
    files::yaml(&output_of(command("derive").args(arguments)).expect("derive prints settings"))
}

/// The findings of `lint`, both errors and warnings.
pub fn lint(documents: &[Value], flags: &[&str]) -> Vec<Value> {
    let output = run("lint", documents, &[&["-o", "json"], flags].concat());
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let findings = report["findings"].as_array().cloned();
    findings.unwrap_or_else(|| panic!("lint printed no findings: {output:?}"))
}

/// The JSON output of `check` with these arguments. Paths start at the project's root.
pub fn check(arguments: &[&str]) -> Value {
    let output = command("check")
        .args(arguments)
        .args(["-o", "json"])
        .output();
    let output = output.expect("the command runs");
    let stderr = String::from_utf8_lossy(&output.stderr);
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("check failed: {stderr}"))
}

/// The result of `check` for each pair of a stored and an incoming object, from one run. Each pair
/// gets a name of its own, so that many can be of one object.
pub fn check_pairs(
    pairs: impl IntoIterator<Item = (Value, Value)>,
    arguments: &[&str],
) -> Vec<Value> {
    let (mut old, mut new): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    for (index, object) in old.iter_mut().enumerate().chain(new.iter_mut().enumerate()) {
        object["metadata"]["name"] = format!("pair-{index}").into();
    }
    let files = [&old, &new].map(|objects| file_of(&Value::from(objects.clone()).to_string()));
    let [old_path, new_path] = files
        .each_ref()
        .map(|file| file.path().to_str().expect("a plain path"));
    let mut report = check(&[arguments, &["--old", old_path, "--new", new_path]].concat());
    let results: Vec<Value> = serde_json::from_value(report["results"].take()).expect("results");
    assert_eq!(results.len(), new.len());
    results
}

/// What `test` prints for a test file, whether or not its cases pass.
pub fn test(file: &Value) -> String {
    let output = run("test", std::slice::from_ref(file), &[]);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(!output.stdout.is_empty(), "test failed: {stderr}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Whether a finding for `rule` has `word` in its code, its message or its fix.
pub fn has_finding(findings: &[Value], rule: &str, word: &str) -> bool {
    let texts = |finding: &Value| ["code", "message", "fix"].map(|key| finding[key].to_string());
    findings
        .iter()
        .filter(|finding| finding["rule"] == rule)
        .flat_map(texts)
        .any(|text| text.to_lowercase().contains(&word.to_lowercase()))
}

/// Joins documents into a YAML stream.
pub fn as_stream(documents: &[Value]) -> String {
    documents
        .iter()
        .map(|document| format!("---\n{document}\n"))
        .collect()
}

/// Runs the command in a test cluster's folder, as its administrator. `arguments` are split at white space.
pub fn in_cluster(api: &ApiServer, arguments: &str) -> Output {
    let mut words = arguments.split_whitespace();
    let mut command = command(words.next().expect("a subcommand"));
    command.args(words).current_dir(api.folder());
    let output = command.env("KUBECONFIG", api.admin_kubeconfig()).output();
    output.expect("the command runs")
}

fn run(subcommand: &str, documents: &[Value], flags: &[&str]) -> Output {
    let file = file_of(&as_stream(documents));
    let output = command(subcommand).arg(file.path()).args(flags).output();
    output.expect("the command runs")
}

fn command(subcommand: &str) -> Command {
    let mut command = Command::new(&*BINARY);
    command.arg(subcommand).current_dir(files::root());
    // No run may find the user's own cluster.
    let nowhere = files::root().join("target/no-home");
    command.env("KUBECONFIG", nowhere.join("kubeconfig"));
    command.env("HOME", nowhere);
    command.env_remove("KUBERNETES_SERVICE_HOST");
    command.env_remove("KUBERNETES_SERVICE_PORT");
    command
}

/// A temporary file with this content.
pub fn file_of(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().expect("a temporary file");
    fs::write(&file, text).expect("the file is writable");
    file
}
