//! Parses URLs as Go does.
//!
//! A browser's parser, such as the `url` crate, would change the case of a host, drop a default
//! port and add a slash.

/// A parsed URL.
#[derive(Debug, Default, PartialEq)]
pub struct Url {
    pub scheme: String,
    user: String,
    /// The host, with its port.
    pub host: String,
    pub path: String,
    /// What follows a scheme with no slash after it, as in `mailto:`.
    rootless: String,
    pub query: String,
    pub fragment: String,
}

/// Whether a string is an absolute URL or an absolute path.
pub fn is_url(text: &str) -> bool {
    Url::parse(text).is_some()
}

impl Url {
    /// The total length of its components.
    pub fn bytes(&self) -> usize {
        let authority = self.scheme.len() + self.user.len() + self.host.len();
        authority + self.path.len() + self.rootless.len() + self.query.len() + self.fragment.len()
    }

    /// Parses a URL as a request has it, in which `#` is an ordinary character.
    pub fn parse(text: &str) -> Option<Url> {
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }
        let is_scheme = |scheme: &str| {
            scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && has_only(scheme, "+-.")
        };
        let split = text.split_once(':').filter(|(scheme, _)| is_scheme(scheme));
        let (scheme, rest) = split.unwrap_or(("", text));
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

    /// The host without its brackets, and the port, which may be empty.
    pub fn hostname_and_port(&self) -> (&str, &str) {
        let split = self.host.rsplit_once(':').filter(|(_, port)| is_port(port));
        let (name, port) = split.unwrap_or((&self.host, ""));
        let unopened = name.strip_prefix('[');
        let in_brackets = unopened.and_then(|rest| rest.strip_suffix(']'));
        (in_brackets.unwrap_or(name), port)
    }

    /// The names and values of the query parameters, without those that cannot be decoded.
    pub fn parameters(&self) -> impl Iterator<Item = (String, String)> {
        let is_valid = |pair: &&str| !pair.is_empty() && !pair.contains(';');
        self.query.split('&').filter(is_valid).filter_map(|pair| {
            let pair = pair.replace('+', " ");
            let (name, value) = pair.split_once('=').unwrap_or((&pair, ""));
            decode_text(name).zip(decode_text(value))
        })
    }
}

/// Whether a string has only ASCII letters, digits and this punctuation.
fn has_only(text: &str, punctuation: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a string is a valid host, with or without a port.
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

/// Decodes percent escapes. Returns `None` if one is malformed.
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
    decode(text).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// Escapes one byte of a path, if it needs that.
fn encode(byte: u8) -> String {
    if byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte) {
        char::from(byte).to_string()
    } else {
        format!("%{byte:02X}")
    }
}
