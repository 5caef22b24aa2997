//! An offline kube-apiserver: what it would store, and what it would refuse.

pub mod cel;
pub mod discovery;
pub mod duration;
pub mod kinds;
pub mod ownership;
pub mod secrets;
pub mod server;
pub mod stored;
