//! CEL functions on URLs, which are parsed as Go parses them.
//!
//! A browser's parser, such as the `url` crate, would change the case of a host, drop a default
//! port and add a slash.

use std::collections::BTreeMap;

use super::{CallError, CallResult, FunctionGroup, evaluation_error, opaque};
use crate::cel::budget;
use crate::cel::values::{BoxedVal, List, Map, Opaque, ValueRef, boolean, text};

pub const FUNCTIONS: FunctionGroup = FunctionGroup {
    names: "getEscapedPath getHost getHostname getPort getQuery getScheme isURL url",
    call,
};

/// A parsed URL.
#[derive(Debug, Default, PartialEq)]
pub struct Url {
    scheme: String,
    user: String,
    /// The host, with its port.
    host: String,
    path: String,
    /// What follows a scheme with no slash after it, as in `mailto:`.
    rootless: String,
    query: String,
    fragment: String,
}

fn call(function: &str, operands: &[ValueRef]) -> CallResult {
    match (function, operands) {
        ("isURL", [ValueRef::Text(text)]) => Ok(boolean(is_url(text))),
        ("url", [ValueRef::Text(text)]) => {
            let (before, fragment) = text.split_once('#').unwrap_or((text, ""));
            let url = Url::parse(before).filter(|_| is_url(text));
            let url = url.ok_or_else(|| evaluation_error("a value is not a URL"))?;
            let fragment = fragment.to_owned();
            opaque(Opaque::Url(Url { fragment, ..url }.into()))
        }
        (_, [ValueRef::Opaque(Opaque::Url(url))]) => url.component(function),
        _ => Err(CallError::WrongTypes),
    }
}

/// Whether a string is an absolute URL or an absolute path.
pub fn is_url(text: &str) -> bool {
    Url::parse(text).is_some()
}

impl Url {
    /// The total length of its components.
    pub fn bytes(&self) -> usize {
        let Url {
            scheme,
            user,
            host,
            path,
            rootless,
            query,
            fragment,
        } = self;
        [scheme, user, host, path, rootless, query, fragment]
            .map(String::len)
            .iter()
            .sum()
    }

    fn parse(text: &str) -> Option<Url> {
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }
        let is_scheme = |scheme: &str| {
            scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && has_only(scheme, "+-.")
        };
        let (scheme, rest) = text
            .split_once(':')
            .filter(|(scheme, _)| is_scheme(scheme))
            .unwrap_or(("", text));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Url {
            scheme: scheme.to_ascii_lowercase(),
            query: query.to_owned(),
            ..Url::default()
        };
        if !rest.starts_with('/') && text != "*" {
            url.rootless = rest.to_owned();
            return (!scheme.is_empty()).then_some(url);
        }
        let mut path = rest;
        if let Some(rest) = rest.strip_prefix("//").filter(|_| !scheme.is_empty()) {
            let authority;
            (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
            if !has_only(user, "-._:~!$&'()*+,;=%@") || decode(user).is_none() || !is_host(host) {
                return None;
            }
            (url.user, url.host) = (user.to_owned(), decode_text(host)?);
        }
        let decoded = decode(path)?;
        url.path = if has_only(path, "-_.~!$&'()*+,;=:@[]%/") {
            path.to_owned()
        } else {
            decoded.into_iter().map(encode).collect()
        };
        Some(url)
    }

    fn component(&self, function: &str) -> CallResult {
        let (name, port) = self
            .host
            .rsplit_once(':')
            .filter(|(_, port)| is_port(port))
            .unwrap_or((&self.host, ""));
        let in_brackets = name
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        Ok(match function {
            "getScheme" => text(&self.scheme),
            "getHost" => text(&self.host),
            "getHostname" => text(in_brackets.unwrap_or(name)),
            "getPort" => text(port),
            "getEscapedPath" => text(&self.path),
            "getQuery" => {
                budget::spend(4 * self.query.len())?;
                Box::new(self.parameters())
            }
            _ => return Err(CallError::WrongTypes),
        })
    }

    /// The query parameters, without those that cannot be decoded.
    fn parameters(&self) -> Map {
        let mut parameters: BTreeMap<String, Vec<BoxedVal>> = BTreeMap::new();
        let query = self.query.replace('+', " ");
        for pair in query
            .split('&')
            .filter(|pair| !pair.is_empty() && !pair.contains(';'))
        {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            if let (Some(name), Some(value)) = (decode_text(name), decode_text(value)) {
                parameters.entry(name).or_default().push(text(value));
            }
        }
        let entry =
            |(name, values): (String, _)| (name.into(), Box::new(List::of(values)) as BoxedVal);
        Map::of(parameters.into_iter().map(entry).collect())
    }
}

fn has_only(text: &str, punctuation: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_host(host: &str) -> bool {
    let has_valid_port = match (host.starts_with('['), host.rsplit_once(']')) {
        (true, Some((_, rest))) => rest.is_empty() || rest.strip_prefix(':').is_some_and(is_port),
        (true, None) => false,
        (false, _) => host.rsplit_once(':').is_none_or(|(_, port)| is_port(port)),
    };
    // Only the percent sign and what is not ASCII may be escaped.
    let is_valid_escape =
        |escape: &str| escape.starts_with("25") || escape.starts_with(|first| first >= '8');
    let ascii: String = host.chars().filter(char::is_ascii).collect();
    has_valid_port
        && has_only(&ascii, "-_.~!$&'()*+,;=:[]<>\"%")
        && host.split('%').skip(1).all(is_valid_escape)
}

fn decode(text: &str) -> Option<Vec<u8>> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for component in parts {
        let (code, rest) = component
            .split_at_checked(2)
            .filter(|_| !component.starts_with('+'))?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

fn decode_text(text: &str) -> Option<String> {
    decode(text).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

fn encode(byte: u8) -> String {
    if byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte) {
        char::from(byte).to_string()
    } else {
        format!("%{byte:02X}")
    }
}
