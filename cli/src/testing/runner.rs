//! Runs the cases of one test file.

use field_guard_analysis::policy::{self, Policy};
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::request::{AdmissionRequest, Operation, RequestExt};
use field_guard_apiserver::server::ServerRules;
use field_guard_deploy::admission::{Admission, Validation};
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;

use super::args::TestArgs;
use super::coverage::{Coverage, PolicyCoverage};
use super::expectation::{Actual, Mismatch};
use super::fixture::{Fixture, TEST_FILE_HINTS};
use super::report::{CaseResult, SuiteResult};
use super::request::has_no_owners;
use super::sources::SourceLoader;
use super::suite::{Suite, TestCase};

/// Runs the cases that `args` selects, and records what they reach in `coverage`.
pub fn run(
    suite: &Suite,
    args: &TestArgs,
    coverage: &mut Coverage,
    notes: &mut Notes,
) -> Result<SuiteResult> {
    let policies = &policy::read(&suite.policy)?;
    let catalog = &Catalog::load(&suite.crds)?;
    let server = ServerRules::new(catalog, policy::redactions(policies))?;
    let mut runner = Runner {
        policies,
        catalog,
        server: server.with_hints(TEST_FILE_HINTS),
        loader: SourceLoader::new(catalog, notes),
        coverage: coverage.for_policy(&suite.policy, policies),
    };
    let cases = suite.cases.iter().filter(|case| args.selects(&case.name));
    Ok(SuiteResult {
        file: suite.origin.to_string(),
        cases: cases.map(|case| runner.run(case)).collect::<Result<_>>()?,
    })
}

struct Runner<'a> {
    policies: &'a [Policy],
    catalog: &'a Catalog,
    server: ServerRules<'a>,
    loader: SourceLoader<'a>,
    coverage: &'a mut PolicyCoverage,
}

impl Runner<'_> {
    fn run(&mut self, case: &TestCase) -> Result<CaseResult> {
        let (setup, origin, expectation) = (&case.setup, &case.origin, &case.expectation);
        // With the API server's rules, a case may also name one of those.
        let rule_names = (!setup.server_rules).then(|| self.coverage.rule_names());
        expectation.check_names(rule_names.as_deref(), &self.coverage.exception_names())?;

        let has_mutating_policy = self.policies.iter().any(Policy::is_mutating);
        let fixture = Fixture::new(case, &mut self.loader, self.catalog, has_mutating_policy)?;
        let request = &fixture.request;
        let admission = Admission::new(
            self.policies,
            &self.server,
            self.catalog,
            &fixture.inventory,
        );
        let admit = |request: &mut AdmissionRequest, validation| {
            admission.admit(request, Some(fixture.storing.clone()), origin, validation)
        };
        let exceptions = admission.used_exceptions(request, origin)?;
        let mut admitted = request.clone();
        let mut result = admit(&mut admitted, Validation::Policies)?;
        let mut inconclusive = std::mem::take(&mut result.inconclusive);
        if let Some(stored) = &fixture.stored_in_other_version {
            inconclusive.extend(admission.check_stored_version(request, stored.clone()));
        }
        // Only the policy's own violations count, even if an API server rule has the same name.
        self.coverage.record(&result.violations, &exceptions);
        if setup.server_rules {
            result = admit(&mut request.clone(), Validation::PoliciesAndServer)?;
        }

        let mut notes = fixture.notes.clone();
        notes.extend(self.note_missing_owners(request));
        notes.append(&mut result.notes);
        notes.retain(|note| !setup.accepts_note(note));
        let mismatches = if inconclusive.is_empty() {
            let actual = Actual {
                result: &result,
                exceptions: &exceptions,
                stored: request.old_object(),
                incoming: request.object(),
                reverted: admitted.object(),
            };
            expectation.mismatches(&actual, policy::redactions(self.policies))
        } else {
            // Without a verdict, the case fails whatever it expects.
            let no_verdict = |reason| Mismatch {
                expected: "a verdict".to_owned(),
                got: format!("cannot be judged: {reason}"),
            };
            inconclusive.into_iter().map(no_verdict).collect()
        };
        Ok(CaseResult {
            name: case.name.clone(),
            origin: origin.clone(),
            mismatches,
            admission: result,
            exceptions,
            notes,
        })
    }

    /// A note for an update that an `ownership` check admits only because the stored object has no
    /// owners. In a cluster, every object has some.
    fn note_missing_owners(&self, request: &AdmissionRequest) -> Option<String> {
        if request.operation != Operation::Update || !has_no_owners(request.old_object()) {
            return None;
        }
        let kind = &request.kind;
        let rule = self
            .policies
            .iter()
            .flat_map(|policy| &policy.settings.rules)
            .filter(|rule| rule.checks_ownership())
            .find(|rule| rule.selects_kind(&kind.group, &kind.version, &kind.kind))?;
        Some(format!(
            "rule {} checks ownership, but no field of the stored object has an owner; add owners",
            &rule.name
        ))
    }
}
