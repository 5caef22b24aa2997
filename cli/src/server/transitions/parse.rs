//! Parses a CRD's rule, within limits that a hostile one cannot get round.

use std::sync::LazyLock;

use cel::{Env, Program, extensions};

const MOST_BYTES: usize = 100_000;

static ENVIRONMENT: LazyLock<Env> = LazyLock::new(environment);

#[derive(Debug, thiserror::Error)]
pub enum Unparsed {
    #[error("it is longer than the limit of {MOST_BYTES} bytes")]
    TooLong,
    #[error("it is not valid CEL: {0}")]
    Syntax(String),
}

impl Unparsed {
    /// Whether it is refused for the work that it would take, whatever it means.
    pub fn is_over_a_limit(&self) -> bool {
        !matches!(self, Unparsed::Syntax(_))
    }
}

/// What the crate has of the API server's macros and functions.
pub(super) fn environment() -> Env {
    let mut environment = Env::stdlib();
    // As in the API server, a key that is given twice keeps its last value.
    environment.set_error_on_duplicate_map_keys(false);
    // If one cannot be added, its functions are reported as unknown where they are used.
    let _ = environment.add_extension(extensions::strings);
    let _ = environment.add_extension(extensions::lists);
    environment
}

/// Macros such as `has` and `all` come out expanded. Those with two variables stay calls.
pub fn parse(text: &str) -> Result<Program, Unparsed> {
    if text.len() > MOST_BYTES {
        return Err(Unparsed::TooLong);
    }
    ENVIRONMENT.compile(text).map_err(|errors| {
        let first = errors.errors.into_iter().next();
        Unparsed::Syntax(first.map(|it| it.msg).unwrap_or_default())
    })
}
