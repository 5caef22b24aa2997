//! CEL functions on IP addresses and CIDR ranges.

use std::net::{IpAddr, Ipv4Addr};

use super::{CallError, CallResult, FunctionGroup, evaluation_error, opaque};
use crate::cel::cidr::{Cidr, parse_address};
use crate::cel::values::{Opaque, ValueRef, boolean, integer};

/// The functions on addresses and ranges.
pub const FUNCTIONS: FunctionGroup = FunctionGroup {
    names: "cidr containsCIDR containsIP family ip ip.isCanonical isCIDR isGlobalUnicast isIP \
        isLinkLocalMulticast isLinkLocalUnicast isLoopback isUnspecified masked prefixLength",
    call,
};

/// The result of `string(value)` for an address or a range.
pub fn to_string(value: ValueRef) -> Option<String> {
    match value {
        ValueRef::Opaque(Opaque::Ip(address)) => Some(address.to_string()),
        ValueRef::Opaque(Opaque::Cidr(range)) => {
            Some(format!("{}/{}", range.address, range.prefix))
        }
        _ => None,
    }
}

fn call(function: &str, operands: &[ValueRef]) -> CallResult {
    match (function, operands) {
        ("isIP", [ValueRef::Text(text)]) => Ok(boolean(parse_address(text).is_some())),
        ("isCIDR", [ValueRef::Text(text)]) => Ok(boolean(Cidr::parse(text).is_some())),
        ("ip", [text @ ValueRef::Text(_)]) => opaque(Opaque::Ip(address(text)?)),
        ("cidr", [text @ ValueRef::Text(_)]) => opaque(Opaque::Cidr(cidr(text)?)),
        ("ip.isCanonical", [operand @ ValueRef::Text(text)]) => {
            Ok(boolean(address(operand)?.to_string() == *text))
        }
        (_, [ValueRef::Opaque(Opaque::Ip(address))]) => call_on_address(function, *address),
        (_, [ValueRef::Opaque(Opaque::Cidr(range)), rest @ ..]) => {
            call_on_range(function, *range, rest)
        }
        _ => Err(CallError::WrongTypes),
    }
}

/// An operand that is an IP address, or a string with one.
fn address(operand: &ValueRef) -> Result<IpAddr, CallError> {
    match operand {
        ValueRef::Opaque(Opaque::Ip(address)) => Ok(*address),
        ValueRef::Text(text) => {
            parse_address(text).ok_or_else(|| evaluation_error("a value is not an IP address"))
        }
        _ => Err(CallError::WrongTypes),
    }
}

/// An operand that is a CIDR range, or a string with one.
fn cidr(operand: &ValueRef) -> Result<Cidr, CallError> {
    match operand {
        ValueRef::Opaque(Opaque::Cidr(range)) => Ok(*range),
        ValueRef::Text(text) => {
            Cidr::parse(text).ok_or_else(|| evaluation_error("a value is not a CIDR range"))
        }
        _ => Err(CallError::WrongTypes),
    }
}

fn call_on_address(function: &str, address: IpAddr) -> CallResult {
    let (is_link_local, is_link_local_multicast) = match address {
        IpAddr::V4(v4) => (v4.is_link_local(), v4.octets().starts_with(&[224, 0, 0])),
        IpAddr::V6(v6) => (
            v6.is_unicast_link_local(),
            v6.segments()[0] & 0xff0f == 0xff02,
        ),
    };
    let is_special = address.is_unspecified()
        || address.is_loopback()
        || address.is_multicast()
        || address == Ipv4Addr::BROADCAST;
    Ok(match function {
        "family" => integer(if address.is_ipv4() { 4 } else { 6 }),
        "isUnspecified" => boolean(address.is_unspecified()),
        "isLoopback" => boolean(address.is_loopback()),
        "isLinkLocalUnicast" => boolean(is_link_local),
        "isLinkLocalMulticast" => boolean(is_link_local_multicast),
        "isGlobalUnicast" => boolean(!is_special && !is_link_local),
        _ => return Err(CallError::WrongTypes),
    })
}

fn call_on_range(function: &str, range: Cidr, operands: &[ValueRef]) -> CallResult {
    match (function, operands) {
        ("ip", []) => opaque(Opaque::Ip(range.address)),
        ("prefixLength", []) => Ok(integer(range.prefix.into())),
        ("masked", []) => {
            let address = range.mask(range.address);
            opaque(Opaque::Cidr(Cidr { address, ..range }))
        }
        ("containsIP", [other]) => Ok(boolean(range.contains(address(other)?))),
        ("containsCIDR", [other]) => {
            let Cidr { address, prefix } = cidr(other)?;
            Ok(boolean(range.prefix <= prefix && range.contains(address)))
        }
        _ => Err(CallError::WrongTypes),
    }
}
