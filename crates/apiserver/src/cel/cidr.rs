//! Parses IP addresses and CIDR ranges as the API server does.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// Parses an IP address. The API server refuses an IPv4 address in IPv6 form.
pub fn parse_address(text: &str) -> Option<IpAddr> {
    let address: IpAddr = text.parse().ok()?;
    (address.to_canonical() == address).then_some(address)
}

/// A CIDR range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cidr {
    /// The address as written, which may have bits set beyond the prefix.
    pub address: IpAddr,
    /// The length of the prefix, in bits.
    pub prefix: u32,
}

impl Cidr {
    /// Parses a range. Its length may have no sign or leading zero.
    pub fn parse(text: &str) -> Option<Cidr> {
        let (address, length) = text.split_once('/')?;
        let (address, prefix) = (parse_address(address)?, length.parse::<u32>().ok()?);
        let bits = if address.is_ipv4() { 32 } else { 128 };
        (prefix <= bits && prefix.to_string() == length).then_some(Cidr { address, prefix })
    }

    /// Whether an address is in the range.
    pub fn contains(self, address: IpAddr) -> bool {
        self.mask(address) == self.mask(self.address)
    }

    /// The address without its bits beyond the prefix.
    pub fn mask(self, address: IpAddr) -> IpAddr {
        let mask = !u128::MAX.checked_shr(self.prefix).unwrap_or(0);
        match address {
            IpAddr::V4(v4) => (v4 & Ipv4Addr::from_bits((mask >> 96) as u32)).into(),
            IpAddr::V6(v6) => (v6 & Ipv6Addr::from_bits(mask)).into(),
        }
    }
}
