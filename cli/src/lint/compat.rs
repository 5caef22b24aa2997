//! What `manifest` and `derive` call until they use `field_guard_analysis::lint` directly.

use std::rc::Rc;

use field_guard_analysis::lint::{self, Diagnostic};
use field_guard_analysis::policy::{Installation, Policy};
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::{Origin, Result};
pub use lint::ParseIgnoreError as BadIgnore;

#[derive(Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Problem(Rc<Diagnostic>);

impl Problem {
    pub fn code(&self) -> &str {
        self.0.lint.code
    }

    pub fn fix(&self) -> &str {
        &self.0.fix
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{}", .problem.0)]
pub struct Finding {
    pub problem: Problem,
}

impl Finding {
    pub fn is_fault(&self) -> bool {
        self.problem.0.is_error()
    }
}

pub fn review(policies: &[Policy], catalog: &Catalog) -> Vec<Finding> {
    let problems = lint::check(policies, catalog)
        .into_iter()
        .map(Rc::new)
        .map(Problem);
    problems.map(|problem| Finding { problem }).collect()
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{0}")]
pub struct Ignore(lint::Ignore);

impl Ignore {
    pub fn covers(&self, finding: &Finding) -> bool {
        self.0.matches(&finding.problem.0)
    }

    pub fn listed_by(installation: &Installation) -> Result<Vec<(Origin, Ignore)>> {
        let listed = lint::Ignore::from_annotation(installation)?.into_iter();
        Ok(listed
            .map(|(origin, ignore)| (origin, Ignore(ignore)))
            .collect())
    }
}

impl std::str::FromStr for Ignore {
    type Err = BadIgnore;

    fn from_str(item: &str) -> std::result::Result<Ignore, BadIgnore> {
        item.parse().map(Ignore)
    }
}
