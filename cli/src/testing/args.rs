//! The command line of `test`.

use std::path::PathBuf;

use clap::Args;

const AFTER_HELP: &str = "\
A folder is searched recursively for files named NAME.guard-test.yaml, such as this one:

  policy: settings.yaml
  cases:
    - name: a claim cannot shrink
      stored: claim.yaml
      mergePatch: {spec: {resources: {requests: {storage: 1Gi}}}}
      expect: deny

Examples:
  field-guard test policies/
  field-guard test policies/ --strict --junit report.xml
  field-guard test storage.guard-test.yaml --case shrink";

/// The arguments of `test`.
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct TestArgs {
    /// Test files, or folders that contain them
    #[arg(value_name = "PATH", required_unless_present = "schema")]
    pub paths: Vec<PathBuf>,
    /// Run only the cases whose name contains TEXT; may be repeated
    #[arg(long = "case", value_name = "TEXT")]
    pub cases: Vec<String>,
    /// Also fail on a note that is not under acceptNotes, and on a rule or exception that no case
    /// reaches
    #[arg(long)]
    pub strict: bool,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Show only the cases that fail or have a note
    #[arg(short, long)]
    pub quiet: bool,
    /// Print the JSON Schema of test files, for editors
    #[arg(long, exclusive = true)]
    pub schema: bool,
}

impl TestArgs {
    /// Whether the case with this name is to be run.
    pub fn selects(&self, name: &str) -> bool {
        self.cases.is_empty() || self.cases.iter().any(|filter| name.contains(filter))
    }
}
