//! Reads from a live cluster, and makes dry-run writes to it.
//!
//! No request that this crate can build changes the cluster. It finds the server and the
//! credentials as kubectl does, and keeps secret values out of the server's messages.
//!
//! ```no_run
//! use field_guard_client::{ClusterClient, ConnectOptions};
//!
//! let cluster = ClusterClient::connect(&ConnectOptions::default(), None)?;
//! let deployments = cluster.wait_for(cluster.resource("apps/v1", "Deployment"))?.unwrap();
//! let web = cluster.wait_for(cluster.get(&deployments, "shop", "web"))?;
//! println!("{:?}", web.map(|object| object["spec"]["replicas"].clone()));
//! # Ok::<(), field_guard_manifests::error::Error>(())
//! ```

mod cluster;
mod config;
mod connection;
mod credentials;
mod discovery;
mod dry_run;
mod error;
mod exec_plugin;
mod kubeconfig;
mod namespaced;
mod progress;
mod proxy;
mod reads;
mod refusal;
mod request;
mod response;
mod served;
mod service_account;
mod tls;
mod transport;

pub use cluster::ClusterClient;
pub use config::ConnectOptions;
pub use dry_run::{DryRunResponse, DryRunWrite, Warning};
pub use namespaced::NamespacedResources;
pub use refusal::{FieldConflict, Refusal};
pub use request::Impersonation;
