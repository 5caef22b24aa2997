//! IP addresses and CIDR ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::{Outcome, Part, Refusal, fails, opaque};
use crate::cel::values::{Opaque, View, boolean, integer};

pub const PART: Part = Part {
    names: "cidr containsCIDR containsIP family ip ip.isCanonical isCIDR isGlobalUnicast isIP \
        isLinkLocalMulticast isLinkLocalUnicast isLoopback isUnspecified masked prefixLength",
    call,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cidr {
    /// It may have bits set beyond the prefix.
    address: IpAddr,
    prefix: u32,
}

pub fn as_text(value: View) -> Option<String> {
    match value {
        View::Opaque(Opaque::Ip(address)) => Some(address.to_string()),
        View::Opaque(Opaque::Cidr(it)) => Some(format!("{}/{}", it.address, it.prefix)),
        _ => None,
    }
}

fn call(function: &str, operands: &[View]) -> Outcome {
    match (function, operands) {
        ("isIP", [View::Text(text)]) => Ok(boolean(read_address(text).is_some())),
        ("isCIDR", [View::Text(text)]) => Ok(boolean(Cidr::read(text).is_some())),
        ("ip", [text @ View::Text(_)]) => opaque(Opaque::Ip(address(text)?)),
        ("cidr", [text @ View::Text(_)]) => opaque(Opaque::Cidr(cidr(text)?)),
        ("ip.isCanonical", [operand @ View::Text(text)]) => {
            Ok(boolean(address(operand)?.to_string() == *text))
        }
        (_, [View::Opaque(Opaque::Ip(address))]) => of_an_address(function, *address),
        (_, [View::Opaque(Opaque::Cidr(range)), rest @ ..]) => range.call(function, rest),
        _ => Err(Refusal::WrongTypes),
    }
}

fn address(operand: &View) -> Result<IpAddr, Refusal> {
    match operand {
        View::Opaque(Opaque::Ip(address)) => Ok(*address),
        View::Text(text) => read_address(text).ok_or_else(|| fails("a value is not an IP address")),
        _ => Err(Refusal::WrongTypes),
    }
}

fn cidr(operand: &View) -> Result<Cidr, Refusal> {
    match operand {
        View::Opaque(Opaque::Cidr(range)) => Ok(*range),
        View::Text(text) => Cidr::read(text).ok_or_else(|| fails("a value is not a CIDR range")),
        _ => Err(Refusal::WrongTypes),
    }
}

/// The API server takes no IPv4 address in IPv6 form.
fn read_address(text: &str) -> Option<IpAddr> {
    text.parse()
        .ok()
        .filter(|it: &IpAddr| it.to_canonical() == *it)
}

fn of_an_address(function: &str, address: IpAddr) -> Outcome {
    let (is_link_local, is_link_local_multicast) = match address {
        IpAddr::V4(it) => (it.is_link_local(), it.octets().starts_with(&[224, 0, 0])),
        IpAddr::V6(it) => (
            it.is_unicast_link_local(),
            it.segments()[0] & 0xff0f == 0xff02,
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
        _ => return Err(Refusal::WrongTypes),
    })
}

impl Cidr {
    fn read(text: &str) -> Option<Cidr> {
        let (address, length) = text.split_once('/')?;
        let (address, prefix) = (read_address(address)?, length.parse::<u32>().ok()?);
        let bits = if address.is_ipv4() { 32 } else { 128 };
        (prefix <= bits && prefix.to_string() == length).then_some(Cidr { address, prefix })
    }

    fn call(self, function: &str, operands: &[View]) -> Outcome {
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
            _ => Err(Refusal::WrongTypes),
        }
    }

    fn contains(self, address: IpAddr) -> bool {
        self.mask(address) == self.mask(self.address)
    }

    /// The address without its bits beyond the prefix.
    fn mask(self, address: IpAddr) -> IpAddr {
        let mask = !u128::MAX.checked_shr(self.prefix).unwrap_or(0);
        match address {
            IpAddr::V4(it) => (it & Ipv4Addr::from_bits((mask >> 96) as u32)).into(),
            IpAddr::V6(it) => (it & Ipv6Addr::from_bits(mask)).into(),
        }
    }
}
