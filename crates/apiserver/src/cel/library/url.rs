//! CEL functions on URLs.

use std::collections::BTreeMap;

use super::{CallError, CallResult, FunctionGroup, evaluation_error, opaque};
use crate::cel::budget;
use crate::cel::url::{Url, is_url};
use crate::cel::values::{BoxedVal, Opaque, ValueRef, boolean, list_of, map_of, text};

/// The functions on URLs.
pub const FUNCTIONS: FunctionGroup = FunctionGroup {
    names: "getEscapedPath getHost getHostname getPort getQuery getScheme isURL url",
    call,
};

fn call(function: &str, operands: &[ValueRef]) -> CallResult {
    match (function, operands) {
        ("isURL", [ValueRef::Text(text)]) => Ok(boolean(is_url(text))),
        ("url", [ValueRef::Text(text)]) => {
            let (before, fragment) = text.split_once('#').unwrap_or((text, ""));
            let url = Url::parse(before).filter(|_| is_url(text));
            let mut url = url.ok_or_else(|| evaluation_error("a value is not a URL"))?;
            url.fragment = fragment.to_owned();
            opaque(Opaque::Url(url.into()))
        }
        (_, [ValueRef::Opaque(Opaque::Url(url))]) => component(url, function),
        _ => Err(CallError::WrongTypes),
    }
}

/// Evaluates one of a URL's getters.
fn component(url: &Url, function: &str) -> CallResult {
    Ok(match function {
        "getScheme" => text(&url.scheme),
        "getHost" => text(&url.host),
        "getHostname" => text(url.hostname_and_port().0),
        "getPort" => text(url.hostname_and_port().1),
        "getEscapedPath" => text(&url.path),
        "getQuery" => {
            budget::spend(4 * url.query.len())?;
            let mut parameters: BTreeMap<String, Vec<BoxedVal>> = BTreeMap::new();
            for (name, value) in url.parameters() {
                parameters.entry(name).or_default().push(text(value));
            }
            let entry = |(name, values): (String, _)| (name.into(), list_of(values));
            map_of(parameters.into_iter().map(entry).collect())
        }
        _ => return Err(CallError::WrongTypes),
    })
}
