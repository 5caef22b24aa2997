//! Runs the cases of one test file.

use field_guard_analysis::policy::{self, Policy};
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::request::{AdmissionRequest, Operation, RequestExt};
use field_guard_apiserver::server::{InputHints, ServerRules};
use field_guard_deploy::admission::{Admission, Clock, Validation};
use field_guard_deploy::objects::Inventory;
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;

use super::args::TestArgs;
use super::coverage::{Coverage, PolicyCoverage};
use super::declared_owners::has_no_owners;
use super::expectation::Outcome;
use super::fixture;
use super::report::{CaseResult, SuiteResult};
use super::request::RequestBuilder;
use super::sources::SourceLoader;
use super::suite::{Suite, TestCase};

/// How a note tells the author of a test file to supply a missing object or CRD.
const HINTS: InputHints = InputHints {
    objects: "under objects",
    crds: "under crds",
};

/// Runs the cases that `args` selects, and records what they reach in `coverage`.
pub fn run(
    suite: &Suite,
    args: &TestArgs,
    coverage: &mut Coverage,
    notes: &mut Notes,
) -> Result<SuiteResult> {
    let policies = &policy::read(&suite.policy)?;
    let catalog = &Catalog::load(&suite.crds)?;
    let redactions = policy::redactions(policies);
    let mut runner = Runner {
        policies,
        catalog,
        server: ServerRules::new(catalog, None, redactions)?.with_hints(HINTS),
        loader: SourceLoader::new(catalog, notes),
        coverage: coverage.for_policy(&suite.policy, policies),
    };
    let mut cases = Vec::new();
    for case in suite.cases.iter().filter(|case| args.selects(&case.name)) {
        let outcome = runner.run(case)?;
        let mismatches = case.expectation.mismatches(&outcome, redactions);
        cases.push(CaseResult::new(case, outcome, mismatches, args.strict));
    }
    let file = suite.origin.to_string();
    Ok(SuiteResult { file, cases })
}

/// What the cases of one test file share.
struct Runner<'a> {
    policies: &'a [Policy],
    catalog: &'a Catalog,
    server: ServerRules<'a>,
    loader: SourceLoader<'a>,
    coverage: &'a mut PolicyCoverage,
}

impl Runner<'_> {
    /// Builds a case's request, and sends it through admission.
    fn run(&mut self, case: &TestCase) -> Result<Outcome> {
        let (setup, origin, expectation) = (&case.setup, &case.origin, &case.expectation);
        // With the API server's rules, a case may also name one of those.
        let rule_names = (!setup.server_rules).then(|| self.coverage.rule_names());
        expectation.check_names(rule_names.as_deref(), &self.coverage.exception_names())?;

        let (target, others) = fixture::load(case, &mut self.loader)?;
        let mut builder = RequestBuilder::new(case, &target, self.catalog);
        let has_mutating_policy = self.policies.iter().any(Policy::is_mutating);
        let sent = builder.build(&mut self.loader, has_mutating_policy)?;
        // The target is included because a scale request's conditions may look up its parent.
        let inventory = Inventory::new(others.iter().chain([&target]), HINTS);
        let clock = setup.now.map_or(Clock::Missing, Clock::Given);
        let admission =
            Admission::new(self.policies, &self.server, self.catalog, &inventory, clock);
        let admit = |request: &mut AdmissionRequest, validation| {
            let post_mutation = Some(builder.post_mutation.clone());
            admission.admit(request, post_mutation, origin, validation)
        };

        let exceptions = admission.used_exceptions(&sent, origin)?;
        let mut admitted = sent.clone();
        let mut result = admit(&mut admitted, Validation::Policies)?;
        // Only the policy's own violations count, even if an API server rule has the same name.
        self.coverage.record(&result.violations, &exceptions);
        if setup.server_rules {
            result = admit(&mut sent.clone(), Validation::PoliciesAndServer)?;
        }
        if sent.resource.version != target.version() {
            let reason = admission.check_stored_version(&sent, target.to_json());
            result.inconclusive.extend(reason);
        }
        builder.notes.extend(self.note_missing_owners(&sent));
        result.notes.splice(..0, builder.notes);
        result.notes.retain(|note| !setup.accepts_note(note));
        Ok(Outcome {
            result,
            exceptions,
            sent,
            admitted,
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
            rule.name
        ))
    }
}
