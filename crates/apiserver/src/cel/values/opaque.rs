//! Values that a rule can only compare, or hand to a function.

use std::any::Any;
use std::net::IpAddr;
use std::sync::{Arc, LazyLock};

use cel::common::types::{Type, UNKNOWN_TYPE};
use cel::common::value::{StaticVal, Val};

use super::COMPARED_MALFORMED;
use crate::cel::cidr::Cidr;
use crate::cel::url::Url;
use crate::quantity::Quantity;

/// The CEL type of an IP address.
pub const IP_TYPE: &str = "net.IP";
/// The CEL type of a CIDR range.
pub const CIDR_TYPE: &str = "net.CIDR";

/// A value that has no fields or items that a rule could select.
#[derive(Clone, Debug, PartialEq)]
pub enum Opaque {
    Quantity(Quantity),
    Ip(IpAddr),
    Cidr(Cidr),
    Url(Arc<Url>),
    /// A version without its build metadata, which does not affect comparisons.
    Semver(Arc<semver::Version>),
    /// A named format, as its index in the library's table.
    Format(usize),
    /// The JSON of a value that has no type in the schema.
    Untyped(Arc<str>),
    /// A value that does not fit its schema. Reading it is an error.
    Malformed {
        expected: &'static str,
    },
}

impl Opaque {
    /// How many bytes a comparison or a function has to read.
    pub(super) fn bytes(&self) -> usize {
        match self {
            Opaque::Url(url) => url.bytes(),
            Opaque::Semver(version) => version.pre.len(),
            Opaque::Untyped(json) => json.len(),
            _ => 0,
        }
    }
}

impl StaticVal for Opaque {}

impl Val for Opaque {
    fn get_type(&self) -> &Type {
        macro_rules! named {
            ($name:expr) => {{
                static TYPE: LazyLock<Type> = LazyLock::new(|| Type::new_opaque_type($name));
                &TYPE
            }};
        }
        match self {
            Opaque::Quantity(_) => named!("kubernetes.Quantity"),
            Opaque::Ip(_) => named!(IP_TYPE),
            Opaque::Cidr(_) => named!(CIDR_TYPE),
            Opaque::Url(_) => named!("kubernetes.URL"),
            Opaque::Semver(_) => named!("kubernetes.Semver"),
            Opaque::Format(_) => named!("kubernetes.NamedFormat"),
            Opaque::Untyped(_) | Opaque::Malformed { .. } => Self::cel_type(),
        }
    }

    fn cel_type() -> &'static Type {
        static TYPE: Type = UNKNOWN_TYPE;
        &TYPE
    }

    fn equals(&self, other: &dyn Val) -> bool {
        if let Opaque::Malformed { expected } = self {
            COMPARED_MALFORMED.set(Some(expected));
        }
        other.downcast_ref() == Some(self)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v> {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}
