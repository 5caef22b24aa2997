//! CEL functions on IP addresses and CIDR ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::{CallError, CallResult, FunctionGroup, evaluation_error, opaque};
use crate::cel::values::{Opaque, ValueRef, boolean, integer};

pub const FUNCTIONS: FunctionGroup = FunctionGroup {
    names: "cidr containsCIDR containsIP family ip ip.isCanonical isCIDR isGlobalUnicast isIP \
        isLinkLocalMulticast isLinkLocalUnicast isLoopback isUnspecified masked prefixLength",
    call,
};

/// A CIDR range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cidr {
    /// The address as written, which may have bits set beyond the prefix.
    address: IpAddr,
    prefix: u32,
}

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
        (_, [ValueRef::Opaque(Opaque::Cidr(range)), rest @ ..]) => range.call(function, rest),
        _ => Err(CallError::WrongTypes),
    }
}

fn address(operand: &ValueRef) -> Result<IpAddr, CallError> {
    match operand {
        ValueRef::Opaque(Opaque::Ip(address)) => Ok(*address),
        ValueRef::Text(text) => {
            parse_address(text).ok_or_else(|| evaluation_error("a value is not an IP address"))
        }
        _ => Err(CallError::WrongTypes),
    }
}

fn cidr(operand: &ValueRef) -> Result<Cidr, CallError> {
    match operand {
        ValueRef::Opaque(Opaque::Cidr(range)) => Ok(*range),
        ValueRef::Text(text) => {
            Cidr::parse(text).ok_or_else(|| evaluation_error("a value is not a CIDR range"))
        }
        _ => Err(CallError::WrongTypes),
    }
}

/// Parses an IP address. The API server refuses an IPv4 address in IPv6 form.
fn parse_address(text: &str) -> Option<IpAddr> {
    text.parse()
        .ok()
        .filter(|address: &IpAddr| address.to_canonical() == *address)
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

impl Cidr {
    fn parse(text: &str) -> Option<Cidr> {
        let (address, length) = text.split_once('/')?;
        let (address, prefix) = (parse_address(address)?, length.parse::<u32>().ok()?);
        let bits = if address.is_ipv4() { 32 } else { 128 };
        (prefix <= bits && prefix.to_string() == length).then_some(Cidr { address, prefix })
    }

    fn call(self, function: &str, operands: &[ValueRef]) -> CallResult {
        match (function, operands) {
            ("ip", []) => opaque(Opaque::Ip(self.address)),
            ("prefixLength", []) => Ok(integer(self.prefix.into())),
            ("masked", []) => opaque(Opaque::Cidr(Cidr {
                address: self.mask(self.address),
                ..self
            })),
            ("containsIP", [other]) => Ok(boolean(self.contains(address(other)?))),
            ("containsCIDR", [other]) => {
                let other = cidr(other)?;
                Ok(boolean(
                    self.prefix <= other.prefix && self.contains(other.address),
                ))
            }
            _ => Err(CallError::WrongTypes),
        }
    }

    fn contains(self, address: IpAddr) -> bool {
        self.mask(address) == self.mask(self.address)
    }

    /// The address without its bits beyond the prefix.
    fn mask(self, address: IpAddr) -> IpAddr {
        let mask = !u128::MAX.checked_shr(self.prefix).unwrap_or(0);
        match address {
            IpAddr::V4(v4) => (v4 & Ipv4Addr::from_bits((mask >> 96) as u32)).into(),
            IpAddr::V6(v6) => (v6 & Ipv6Addr::from_bits(mask)).into(),
        }
    }
}
