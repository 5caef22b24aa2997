//! A real etcd and kube-apiserver on loopback, with the module as their webhook.

mod adapter;
mod api_server;
mod certificates;
mod client;
mod kubectl;
mod lookup;
mod registration;
mod relay;
mod webhook;

pub use api_server::{AUDITED_NAMESPACE, ApiServer, missing_program};
pub use client::{Client, Reply};
pub use kubectl::{CommandOutput, Kubectl};
pub use relay::Relay;
pub use webhook::Webhook;
