//! The command line of `test`.

use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
#[command(after_help = "\
A folder is searched at any depth for files named NAME.guard-test.yaml, such as this one:

  policy: settings.yaml
  cases:
    - name: a claim cannot shrink
      stored: claim.yaml
      mergePatch: {spec: {resources: {requests: {storage: 1Gi}}}}
      expect: deny

Examples:
  field-guard test policies/
  field-guard test policies/ --strict --junit report.xml
  field-guard test storage.guard-test.yaml --case shrink")]
pub struct TestArgs {
    /// Test files, or folders that hold them
    #[arg(value_name = "PATH", required_unless_present = "schema")]
    pub paths: Vec<PathBuf>,
    /// Run only the cases with this in their name; may be repeated
    #[arg(long = "case", value_name = "TEXT")]
    pub cases: Vec<String>,
    /// Also fail on a note that is not accepted, and on a rule or exception that no case reaches
    #[arg(long)]
    pub strict: bool,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Leave out the cases that pass with no note
    #[arg(short, long)]
    pub quiet: bool,
    /// Print the JSON Schema of test files, for editors
    #[arg(long, exclusive = true)]
    pub schema: bool,
}

impl TestArgs {
    pub fn selects(&self, case: &str) -> bool {
        self.cases.is_empty() || self.cases.iter().any(|it| case.contains(it))
    }
}
