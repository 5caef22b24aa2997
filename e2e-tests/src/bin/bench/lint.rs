//! Benchmarks how the processor time of `lint` grows with the number of rules.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use field_guard_e2e::command::{BINARY, file_of};
use field_guard_e2e::programs::output_of;
use serde_json::{Value, json};

use crate::timing::median;

const RULE_COUNTS: [usize; 3] = [100, 1000, 3000];
const RUNS: usize = 5;

/// A function that makes the rule with a given number.
type MakeRule = fn(usize) -> Value;

/// Prints the table of times.
pub fn report() -> Result<()> {
    println!("\nProcessor time of lint, in seconds\n");
    println!("| rules | 100 | 1,000 | 3,000 |\n|---|---|---|---|");
    let workloads: [(&str, MakeRule); 2] = [
        ("each for another kind", for_a_kind),
        ("each for another namespace", for_a_namespace),
    ];
    for (title, make_rule) in workloads {
        let (mut bare, mut generated) = (Vec::new(), Vec::new());
        for count in RULE_COUNTS {
            let rules: Value = (0..count).map(make_rule).collect();
            let settings = file_of(&json!({"rules": rules}).to_string());
            let mut manifest = Command::new(&*BINARY);
            manifest.arg("manifest").arg(settings.path());
            manifest.args(["--module", "registry://registry.example.com/field-guard:v0"]);
            let policies = file_of(&output_of(&mut manifest)?);
            bare.push(cell(settings.path(), count)?);
            generated.push(cell(policies.path(), count)?);
        }
        println!("| {title}, as settings | {} |", bare.join(" | "));
        println!("| {title}, as policies | {} |", generated.join(" | "));
    }
    Ok(())
}

fn for_a_kind(number: usize) -> Value {
    let mut rule = conditional_rule(number);
    rule["apiGroups"] = "example.com".into();
    rule["kinds"] = format!("Widget{number}").into();
    rule
}

fn for_a_namespace(number: usize) -> Value {
    let mut rule = conditional_rule(number);
    rule["apiGroups"] = "apps".into();
    rule["kinds"] = "Deployment".into();
    rule["namespaces"] = format!("team-{number}").into();
    rule
}

/// A rule that depends on a label, so that `lint` has to search the other rules for one that guards
/// the label.
fn conditional_rule(number: usize) -> Value {
    json!({
        "name": format!("r{number}"),
        "when": [{"path": "metadata.labels.tier", "in": ["gold"]}],
        "createOnly": ["spec.selector"],
    })
}

/// The median time of linting a file, which must give one `liftable-condition` for each rule.
fn cell(file: &Path, rule_count: usize) -> Result<String> {
    let mut seconds = Vec::new();
    for _ in 0..RUNS {
        // The shell's `time` counts processor time, which other load on the machine hardly changes.
        let script = r#"TIMEFORMAT='%3U %3S'; time "$0" lint "$1" 2>/dev/null"#;
        let mut shell = Command::new("bash");
        shell.args(["-c", script]).arg(&*BINARY).arg(file);
        let output = shell.env("LC_ALL", "C").output()?;
        let findings = String::from_utf8(output.stdout)?;
        let found = findings.matches("[liftable-condition]").count();
        ensure!(
            found == rule_count,
            "{found} findings in {rule_count} rules"
        );
        let times = String::from_utf8(output.stderr)?;
        let (user, system) = times
            .trim()
            .split_once(' ')
            .context("bash prints two times")?;
        seconds.push(user.parse::<f64>()? + system.parse::<f64>()?);
    }
    Ok(format!("{:.2}", median(seconds)))
}
