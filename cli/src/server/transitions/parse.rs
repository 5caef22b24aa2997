//! Parses a CRD's rule, within limits that a hostile one cannot get round.

use std::sync::{Arc, LazyLock};

use cel::{Env, Program, extensions};

const MOST_BYTES: usize = 100_000;

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = Env::stdlib();
    // If one cannot be added, its functions are reported as unknown where they are used.
    let _ = environment.add_extension(extensions::strings);
    let _ = environment.add_extension(extensions::lists);
    Arc::new(environment)
});

#[derive(Debug, thiserror::Error)]
pub enum Unparsed {
    #[error("it is longer than the limit of {MOST_BYTES} bytes")]
    TooLong,
    #[error("it is not valid CEL: {0}")]
    Syntax(String),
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
