//! Decoding, defaults, conversion and registry logic of the built-in kinds, as of Kubernetes 1.34.

mod conversion;
mod decode;
pub(crate) mod defaults;
pub(crate) mod pod;
pub(crate) mod registry;
mod service;

pub use conversion::convert_built_in;
pub(crate) use decode::decode;
