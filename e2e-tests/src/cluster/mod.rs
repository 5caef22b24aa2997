//! A real etcd and kube-apiserver on loopback, with the module as their webhook.

mod adapter;
mod api_server;
mod certificates;
mod kubectl;
mod webhook;

pub use api_server::{ApiServer, PROGRAMS};
pub use kubectl::{Kubectl, Outcome};
pub use webhook::Webhook;
