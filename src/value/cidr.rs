//! Address ranges in CIDR notation, which are ordered by containment.

use std::cmp::Ordering;
use std::fmt;
use std::net::IpAddr;

use crate::names::is_number;

/// An IPv4 or IPv6 range.
#[derive(Clone, Copy, PartialEq)]
pub struct Network {
    is_ipv6: bool,
    /// The first address, in the most significant bits. Two halves keep the type's alignment small.
    address: [u64; 2],
    /// How many of those bits all its addresses share.
    prefix: u32,
}

impl Network {
    /// Parses `10.0.0.0/16` or `fd00::/8`. As in Go's `net.ParseCIDR`, the bits after the prefix are
    /// ignored.
    pub fn parse(text: &str) -> Option<Network> {
        let (address, prefix) = text
            .split_once('/')
            .filter(|(_, prefix)| is_number(prefix))?;
        let prefix: u32 = prefix.parse().ok()?;
        let address: IpAddr = address.parse().ok()?;
        let (bits, width) = match address {
            IpAddr::V4(address) => (u128::from(address.to_bits()) << 96, 32),
            IpAddr::V6(address) => (address.to_bits(), 128),
        };
        (prefix <= width).then(|| Network::new(address.is_ipv6(), bits, prefix))
    }

    fn new(is_ipv6: bool, bits: u128, prefix: u32) -> Network {
        let first = bits & !u128::MAX.unbounded_shr(prefix);
        let address = [(first >> 64) as u64, first as u64];
        Network {
            is_ipv6,
            address,
            prefix,
        }
    }

    fn bits(self) -> u128 {
        let [high, low] = self.address.map(u128::from);
        high << 64 | low
    }

    fn contains(self, other: Network) -> bool {
        self.prefix <= other.prefix
            && Network::new(other.is_ipv6, other.bits(), self.prefix) == self
    }
}

/// A range is greater than those that it contains. Disjoint ranges have no order.
impl PartialOrd for Network {
    fn partial_cmp(&self, other: &Network) -> Option<Ordering> {
        match (self.contains(*other), other.contains(*self)) {
            (true, true) => Some(Ordering::Equal),
            (true, false) => Some(Ordering::Greater),
            (false, true) => Some(Ordering::Less),
            (false, false) => None,
        }
    }
}

/// A form that is the same for equal ranges. It is not meant for people.
impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [high, low] = self.address;
        write!(f, "{}:{high}:{low}/{}", self.is_ipv6, self.prefix)
    }
}
