//! URLs, as Go reads them. A browser's parser, such as the `url` crate, would change the case of a
//! host, drop a default port and add a slash.

use std::collections::BTreeMap;

use super::{Outcome, Part, Refusal, fails, opaque};
use crate::cel::budget;
use crate::cel::values::{Boxed, List, Map, Opaque, View, boolean, text};

pub const PART: Part = Part {
    names: "getEscapedPath getHost getHostname getPort getQuery getScheme isURL url",
    call,
};

#[derive(Debug, Default, PartialEq)]
pub struct Url {
    scheme: String,
    user: String,
    /// With its port.
    host: String,
    path: String,
    /// What follows a scheme with no slash after it, as in `mailto:`.
    rootless: String,
    query: String,
    fragment: String,
}

fn call(function: &str, operands: &[View]) -> Outcome {
    match (function, operands) {
        ("isURL", [View::Text(text)]) => Ok(boolean(is_url(text))),
        ("url", [View::Text(text)]) => {
            let (before, fragment) = text.split_once('#').unwrap_or((text, ""));
            let url = Url::read(before).filter(|_| is_url(text));
            let url = url.ok_or_else(|| fails("a value is not a URL"))?;
            let fragment = fragment.to_owned();
            opaque(Opaque::Url(Url { fragment, ..url }.into()))
        }
        (_, [View::Opaque(Opaque::Url(url))]) => url.part(function),
        _ => Err(Refusal::WrongTypes),
    }
}

/// An absolute URL, or an absolute path.
pub fn is_url(text: &str) -> bool {
    Url::read(text).is_some()
}

impl Url {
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

    fn read(text: &str) -> Option<Url> {
        if text.contains(|it: char| it.is_ascii_control()) {
            return None;
        }
        let is_scheme =
            |it: &str| it.starts_with(|it: char| it.is_ascii_alphabetic()) && has_only(it, "+-.");
        let (scheme, rest) = text
            .split_once(':')
            .filter(|it| is_scheme(it.0))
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
        url.path = match has_only(path, "-_.~!$&'()*+,;=:@[]%/") {
            true => path.to_owned(),
            false => decoded.into_iter().map(encode).collect(),
        };
        Some(url)
    }

    fn part(&self, function: &str) -> Outcome {
        let (name, port) = self
            .host
            .rsplit_once(':')
            .filter(|it| is_port(it.1))
            .unwrap_or((&self.host, ""));
        let in_brackets = name.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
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
            _ => return Err(Refusal::WrongTypes),
        })
    }

    /// A parameter that cannot be read is left out.
    fn parameters(&self) -> Map {
        let mut parameters: BTreeMap<String, Vec<Boxed>> = BTreeMap::new();
        let query = self.query.replace('+', " ");
        for pair in query
            .split('&')
            .filter(|it| !it.is_empty() && !it.contains(';'))
        {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            if let (Some(name), Some(value)) = (decode_text(name), decode_text(value)) {
                parameters.entry(name).or_default().push(text(value));
            }
        }
        let entry =
            |(name, values): (String, _)| (name.into(), Box::new(List::of(values)) as Boxed);
        Map::of(parameters.into_iter().map(entry).collect())
    }
}

fn has_only(text: &str, punctuation: &str) -> bool {
    text.chars()
        .all(|it| it.is_ascii_alphanumeric() || punctuation.contains(it))
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|it| it.is_ascii_digit())
}

fn is_host(host: &str) -> bool {
    let has_valid_port = match (host.starts_with('['), host.rsplit_once(']')) {
        (true, Some((_, rest))) => rest.is_empty() || rest.strip_prefix(':').is_some_and(is_port),
        (true, None) => false,
        (false, _) => host.rsplit_once(':').is_none_or(|(_, port)| is_port(port)),
    };
    // Only the percent sign and what is not ASCII may be escaped.
    let is_valid_escape = |it: &str| it.starts_with("25") || it.starts_with(|first| first >= '8');
    let ascii = String::from_iter(host.chars().filter(char::is_ascii));
    has_valid_port
        && has_only(&ascii, "-_.~!$&'()*+,;=:[]<>\"%")
        && host.split('%').skip(1).all(is_valid_escape)
}

fn decode(text: &str) -> Option<Vec<u8>> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (code, rest) = part
            .split_at_checked(2)
            .filter(|_| !part.starts_with('+'))?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

fn decode_text(text: &str) -> Option<String> {
    decode(text).map(|it| String::from_utf8_lossy(&it).into_owned())
}

fn encode(byte: u8) -> String {
    match byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    }
}
