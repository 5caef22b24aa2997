//! A CRD's own rule, which no exception lifts.

use field_guard_policy::path::Path;
use field_guard_policy::quote::quoted;

use super::{Code, Problem};
use crate::output::counted;

#[derive(Debug, thiserror::Error)]
#[error(
    "the exception {} admits changes of {field} that the CRD of {kind} still refuses, by its rule {}{}",
    quoted(.exception), quoted(.rule), and_others(*.other_fields)
)]
pub struct CrdProblem {
    pub exception: String,
    pub kind: String,
    pub field: Path,
    pub rule: String,
    /// How many more of the entry's fields the same goes for.
    pub other_fields: usize,
}

impl Problem for CrdProblem {
    fn code(&self) -> Code {
        Code::CrdRefuses
    }

    fn fix(&self) -> String {
        "take that rule out of the CRD, so that the policy alone decides".into()
    }
}

fn and_others(count: usize) -> String {
    match count {
        0 => String::new(),
        _ => format!("; the same goes for {}", counted(count, "other field")),
    }
}
