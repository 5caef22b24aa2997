//! Runs the cases of one test file.

use serde_json::Value;

use super::args::TestArgs;
use super::coverage::{Coverage, Targets};
use super::expectation::{Answer, Mismatch};
use super::report::{CaseResult, SuiteResult};
use super::scene::{Scene, scene};
use super::sources::Library;
use super::suite::{Case, Suite};
use crate::output::Output;
use field_guard_analysis::policy::{self, Policy};
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::server::ServerRules;
use field_guard_deploy::admission::{Admission, Judges};
use field_guard_manifests::error::Result;

/// How a note ends for `check`, and how for a test file.
const REMEDIES: [(&str, &str); 2] = [
    (" with --objects", " under objects"),
    (" with --crd", " under crds"),
];

pub fn run(
    suite: &Suite,
    args: &TestArgs,
    coverage: &mut Coverage,
    output: &mut Output,
) -> Result<SuiteResult> {
    let policies = &policy::read(&suite.policy)?;
    let catalog = &Catalog::load(&suite.crds)?;
    let mut runner = Runner {
        policies,
        catalog,
        server: ServerRules::new(catalog, policy::redactions(policies))?,
        library: Library::new(catalog, output),
        targets: coverage.of(&suite.policy, policies),
    };
    let cases = suite.cases.iter().filter(|it| args.selects(&it.name));
    Ok(SuiteResult {
        file: suite.origin.to_string(),
        cases: cases.map(|it| runner.run(it)).collect::<Result<_>>()?,
    })
}

struct Runner<'a> {
    policies: &'a [Policy],
    catalog: &'a Catalog,
    server: ServerRules<'a>,
    library: Library<'a>,
    targets: &'a mut Targets,
}

impl Runner<'_> {
    fn run(&mut self, case: &Case) -> Result<CaseResult> {
        let (given, origin) = (&case.given, &case.origin);
        // The API server's own rules have names too.
        let rules = (!given.has_server_rules).then(|| self.targets.rules());
        (case.expectation).check_names(rules.as_deref(), &self.targets.exceptions())?;

        let has_mutating_policy = self.policies.iter().any(Policy::is_mutating);
        let Scene {
            mut request,
            storing,
            stored_in_other_version,
            inventory,
            mut notes,
        } = scene(case, &mut self.library, self.catalog, has_mutating_policy)?;
        notes.extend(self.note_on_owners(&request));
        let admission = Admission::new(self.policies, &self.server, self.catalog, &inventory);
        let exemptions = admission.exemptions(&request, origin)?;
        let before_revert = [request["oldObject"].clone(), request["object"].clone()];
        let mut admitted = request.clone();
        let mut judgement = admission.admit(
            &mut admitted,
            Some(storing.clone()),
            origin,
            Judges::Policies,
        )?;
        let mut unjudged = std::mem::take(&mut judgement.unjudged);
        if let Some(stored) = stored_in_other_version {
            unjudged.extend(admission.unconverted_stored_object(&request, stored));
        }
        // Only the policy's own objections reach its rules, even where the server's has the same name.
        self.targets.reach(&judgement.violations, &exemptions);
        if given.has_server_rules {
            judgement = admission.admit(
                &mut request,
                Some(storing),
                origin,
                Judges::PoliciesAndServer,
            )?;
        }

        notes.append(&mut judgement.notes);
        let mut notes = Vec::from_iter(notes.into_iter().map(for_a_test_file));
        notes.retain(|note| !given.accepted_notes.iter().any(|it| note.contains(it)));
        let answer = Answer {
            judgement,
            exemptions,
            object: admitted["object"].take(),
            before_revert,
        };
        // With no verdict, a case fails whichever it expects.
        let no_verdict = |cause| Mismatch {
            expected: "a verdict".to_owned(),
            got: format!("cannot be judged: {}", for_a_test_file(cause)),
        };
        let mismatches = if unjudged.is_empty() {
            (case.expectation).mismatches(&answer, policy::redactions(self.policies))
        } else {
            unjudged.into_iter().map(no_verdict).collect()
        };
        Ok(CaseResult {
            name: case.name.clone(),
            origin: origin.clone(),
            mismatches,
            judgement: answer.judgement,
            exemptions: answer.exemptions,
            notes,
        })
    }

    /// In a cluster every object has owners, so a case without them would pass for want of them.
    fn note_on_owners(&self, request: &Value) -> Option<String> {
        let text = |key: &str| request["kind"][key].as_str().unwrap_or_default();
        let owners = request["oldObject"]["metadata"]["managedFields"].as_array();
        if request["operation"] != "UPDATE" || owners.is_some_and(|it| !it.is_empty()) {
            return None;
        }
        let mut rules = (self.policies.iter())
            .flat_map(|it| it.settings.rules().iter().zip(it.source.items_of("rules")));
        let (rule, _) = rules.find(|(rule, written)| {
            rule.selects_kind(text("group"), text("version"), text("kind"))
                && written
                    .get("ownership")
                    .is_some_and(|it| !it.tree.is_null())
        })?;
        Some(format!(
            "rule {} judges ownership, but no field of the stored object has an owner; give owners",
            rule.name()
        ))
    }
}

fn for_a_test_file(note: String) -> String {
    let reworded = |(flag, key): &(&str, &str)| Some(format!("{}{key}", note.strip_suffix(flag)?));
    REMEDIES.iter().find_map(reworded).unwrap_or(note)
}
