//! The string formats that the API server validates. It ignores any other, such as `ip` or `url`.

use std::net::{IpAddr, Ipv6Addr};
use std::sync::LazyLock;

use super::node::Node;
use crate::cel::budget;
use crate::cel::regex::{self, RegexError};
use crate::cel::{date, is_url};
use crate::version::KubeVersion;
use crate::{SchemaType, duration};

/// The first release that validates Kubernetes' own formats. 1.34 has them, but keeps them off so
/// that it can be rolled back.
const KUBERNETES_FORMATS: KubeVersion = KubeVersion::v1(35);
/// No format's name is this long, even with its dashes.
const MAX_NAME_BYTES: usize = 32;
/// Scales the cost of a test, which may look at each byte several times.
const BYTES_PER_STEP: usize = 2;

/// A value of `format`.
pub struct Format {
    /// The name without its dashes, which the API server ignores.
    name: &'static str,
    /// What a value must be.
    pub description: &'static str,
    /// A pattern that a value must match, in Go's syntax.
    pattern: Option<String>,
    /// A test that it must pass too.
    test: fn(&str) -> bool,
}

#[rustfmt::skip]
static FORMATS: LazyLock<[Format; 26]> = LazyLock::new(|| {
    let tested = |name, description, test| Format { name, description, pattern: None, test };
    let both = |name, description, pattern: &str, test| Format {
        pattern: Some(format!("^(?:{pattern})$")),
        ..tested(name, description, test)
    };
    let matched = |name, description, pattern: &str| both(name, description, pattern, |_| true);
    let uuid = |version: &str, variant: &str| {
        format!("H{{8}}-?H{{4}}-?{version}H{{3}}-?{variant}H{{3}}-?H{{12}}").replace('H', "[[:xdigit:]]")
    };
    let mac = [":", "-"].map(|separator| format!("HH(?:{separator}HH){{5}}(?:(?:{separator}HH){{2}}|(?:{separator}HH){{14}})?"));
    let mac = format!(r"{}|HHHH(?:\.HHHH){{2}}(?:\.HHHH|(?:\.HHHH){{7}})?", mac.join("|")).replace('H', "[[:xdigit:]]");
    let hostname = r"C-?C*|(?:C(?:(?:C|-)*C)?\.)+\pL{2,}".replace('C', r"[0-9\pL\pS]");
    let day = r"\d{4}-\d\d-\d\d";
    let time = r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:[^tT\n]\d+)?(?:[zZ]|[-+]\d\d:\d\d)";
    let channel = r"\s*(?:[1-9]?\d|1\d\d|2[0-4]\d|25[0-5])\s*";
    let label = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?";
    [
        matched("bsonobjectid", "24 hexadecimal digits", "[[:xdigit:]]{24}"),
        tested("byte", "base64 that is padded, on one line and not empty", is_base64),
        tested("cidr", "a CIDR range, such as 10.0.0.0/8", is_cidr),
        tested("creditcard", "a credit card number", is_credit_card),
        both("date", "a date, such as 2030-01-31", day, starts_with_date),
        both("datetime", "a date and time, such as 2030-01-31T12:00:00Z", &format!("{day}[tT]{time}(?:[tT](?s:.*))?"), starts_with_date),
        tested("duration", "a duration, such as 1h30m", is_duration),
        matched("email", "an email address", &email_pattern()),
        matched("hexcolor", "a colour, such as #ff8800", "#?(?:[[:xdigit:]]{3}){1,2}"),
        both("hostname", "a host name, such as db.example.com", &hostname, has_dns_lengths),
        tested("ipv4", "an IPv4 address", |text| text.contains('.') && lenient_address(text).is_some()),
        tested("ipv6", "an IPv6 address", |text| text.parse::<Ipv6Addr>().is_ok()),
        tested("isbn", "an ISBN", |text| is_isbn10(text) || is_isbn13(text)),
        tested("isbn10", "an ISBN-10", is_isbn10),
        tested("isbn13", "an ISBN-13", is_isbn13),
        both("k8slongname", "a lower-case DNS name of at most 253 characters", &format!(r"{label}(?:\.{label})*"), |text| text.len() <= 253),
        both("k8sshortname", "a lower-case DNS label of at most 63 characters", label, |text| text.len() <= 63),
        matched("mac", "a MAC address, such as 00:00:5e:00:53:01", &mac),
        tested("password", "a string", |_| true),
        matched("rgbcolor", "a colour, such as rgb(255,136,0)", &format!(r"rgb\({channel},{channel},{channel}\)")),
        matched("ssn", "a social security number, such as 000-00-0000", r"\d{3}[- ]\d\d[- ]\d{4}"),
        tested("uri", "an absolute URI, or a path that starts with a slash", is_url),
        matched("uuid", "a UUID", &uuid("H", "H")),
        matched("uuid3", "a version 3 UUID", &uuid("3", "H")),
        matched("uuid4", "a version 4 UUID", &uuid("4", "[89abAB]")),
        matched("uuid5", "a version 5 UUID", &uuid("5", "[89abAB]")),
    ]
});

impl Format {
    /// The format of a schema's strings, if this release validates it.
    pub fn of(node: Node, version: KubeVersion) -> Option<&'static Format> {
        if matches!(
            node.declared_type(),
            SchemaType::Integer | SchemaType::Number
        ) {
            return None;
        }
        let written = node.keyword("format").as_str();
        let written = written.filter(|name| name.len() <= MAX_NAME_BYTES)?;
        let letters = || written.bytes().filter(|byte| *byte != b'-');
        let format = FORMATS
            .iter()
            .find(|format| letters().eq(format.name.bytes()))?;
        (version >= KUBERNETES_FORMATS || !format.name.starts_with("k8s")).then_some(format)
    }

    /// Whether a string is in this format.
    pub fn accepts(&self, text: &str) -> Result<bool, RegexError> {
        budget::spend(text.len() / BYTES_PER_STEP)?;
        let matches = match &self.pattern {
            Some(pattern) => regex::is_match(pattern, text)?,
            None => true,
        };
        Ok(matches && (self.test)(text))
    }
}

/// One address as Go's `net/mail` reads it: alone, after a name, or as the only member of a group.
fn email_pattern() -> String {
    let atom = r#"[^\x00-\x20\x7f()<>\[\]:;@\\,".]+"#;
    let dotted = format!(r"{atom}(?:\.{atom})*");
    let quotable = r#"(?:[^\x00-\x08\x0a-\x1f\x7f"\\]|\\[^\x00-\x08\x0a-\x1f\x7f])"#;
    let comments = r"[ \t]*(?:\((?:[^()\\]|\\.|\([^()]*\))*\)[ \t]*)*";
    let domain = format!(r"{dotted}|\[[[:xdigit:]:.]+\]");
    let address = format!(r#"[ \t]*(?:{dotted}|"{quotable}+")@[ \t]*(?:{domain})"#);
    let name = format!(r#"(?:[ \t]*(?:{atom}|\.|"{quotable}*"))+{comments}"#);
    let mailbox = format!(r"(?:{address}|(?:{name}|[ \t]*)<{address}>){comments}");
    format!("{mailbox}|{name}:{mailbox};{comments}")
}

fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/';
    !text.is_empty()
        && text.len().is_multiple_of(4)
        && text.len() - digits.len() <= 2
        && digits.bytes().all(is_digit)
}

fn starts_with_date(text: &str) -> bool {
    text.get(.."2030-01-31".len()).and_then(date).is_some()
}

fn is_duration(text: &str) -> bool {
    duration::parse_go(text).is_some() || duration::parse_words(text).is_some()
}

fn has_dns_lengths(name: &str) -> bool {
    name.len() <= 255 && name.split('.').all(|label| label.len() <= 63)
}

/// Parses an IP address whose numbers may have leading zeros.
fn lenient_address(text: &str) -> Option<IpAddr> {
    let parts = text.split_inclusive([':', '.']).map(|part| {
        let zeros = part.len() - part.trim_start_matches('0').len();
        let has_other_digits = part[zeros..].starts_with(|c: char| c.is_ascii_hexdigit());
        &part[zeros.saturating_sub(usize::from(!has_other_digits))..]
    });
    parts.collect::<String>().parse().ok()
}

fn is_cidr(text: &str) -> bool {
    let (address, length) = text.split_once('/').unwrap_or_default();
    let bits = if address.contains(':') { 128 } else { 32 };
    lenient_address(address).is_some()
        && !length.starts_with('+')
        && length.parse::<u8>().is_ok_and(|length| length <= bits)
}

/// Whether the digits in a string have an issuer's prefix and length, and Luhn's check digit.
fn is_credit_card(text: &str) -> bool {
    let number: String = text.chars().filter(char::is_ascii_digit).collect();
    let prefixes = match number.len() {
        13 => "4",
        14 => "300 301 302 303 304 305 36 38",
        15 => "34 37 1800 2131",
        16 => "4 51 52 53 54 55 6011 65 35",
        _ => return false,
    };
    let digits = number.chars().rev().filter_map(|digit| digit.to_digit(10));
    let weighted = digits
        .zip([1, 2].into_iter().cycle())
        .map(|(digit, weight)| digit * weight);
    let sum: u32 = weighted.map(|product| product / 10 + product % 10).sum();
    prefixes.split(' ').any(|prefix| number.starts_with(prefix)) && sum.is_multiple_of(10)
}

fn is_isbn10(text: &str) -> bool {
    isbn_digits(text).is_some_and(|digits| {
        let sum: u32 = digits
            .iter()
            .zip(1..=10)
            .map(|(digit, weight)| digit * weight)
            .sum();
        digits.len() == 10 && !digits[..9].contains(&10) && sum.is_multiple_of(11)
    })
}

fn is_isbn13(text: &str) -> bool {
    isbn_digits(text).is_some_and(|digits| {
        let weights = [1, 3].into_iter().cycle().take(13);
        let sum: u32 = digits
            .iter()
            .zip(weights)
            .map(|(digit, weight)| digit * weight)
            .sum();
        digits.len() == 13 && !digits.contains(&10) && sum.is_multiple_of(10)
    })
}

/// The digits of an ISBN, in which `X` is ten. `None` if it has more than dashes and spaces besides.
fn isbn_digits(text: &str) -> Option<Vec<u32>> {
    let digits = text
        .chars()
        .filter(|c| *c != '-' && !c.is_ascii_whitespace());
    digits
        .map(|c| if c == 'X' { Some(10) } else { c.to_digit(10) })
        .collect()
}
