//! The client for a running cluster.

mod args;
mod config;
mod connection;
mod discovery;
mod dry_run;
mod error;

mod progress;
mod reads;
mod refusal;
mod request;
mod response;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use field_guard_policy::settings::Redaction;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::runtime::{Builder, Runtime};

pub use args::ClusterArgs;
use connection::Connection;

pub use dry_run::{DryRun, Fate, Warning};
use error::{RequestError, TaskError};
pub use field_guard_apiserver::discovery::{KindName, Resource};
use field_guard_manifests::error::{Error, Origin, Result};
pub use refusal::Refusal;
pub use request::Impersonation;

const MAX_CONCURRENT_REQUESTS: usize = 8;

/// A connection to a cluster, which can only read and make dry-run writes.
pub struct Cluster {
    /// The async runtime. It is never dropped, since that would wait for a DNS look-up that has
    /// already timed out.
    runtime: ManuallyDrop<Runtime>,
    connection: Connection,
    /// The server's address, which errors start with.
    pub origin: Origin,
    /// The default namespace of the kubeconfig's context.
    pub namespace: String,
    /// The values to redact from the server's messages, in addition to those that are always
    /// secret.
    pub redactions: Vec<Redaction>,
    /// The resources discovered so far, by API version.
    discovered: RefCell<BTreeMap<String, Rc<[Resource]>>>,
}

impl Cluster {
    /// Loads the kubeconfig and its credentials. Dry-runs impersonate `writer`, if there is one;
    /// reads are made as the kubeconfig's user.
    pub fn connect(args: &ClusterArgs, writer: Option<Impersonation>) -> Result<Cluster> {
        let config = config::load(args)?;
        let (origin, namespace) = (config::origin(&config), config.default_namespace.clone());
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| origin.error(cause))?;
        let connection =
            runtime.block_on(async { Connection::new(config, args.timeout(), writer) });
        Ok(Cluster {
            runtime: ManuallyDrop::new(runtime),
            connection: connection.map_err(|cause| origin.error(cause))?,
            origin,
            namespace,
            redactions: Vec::new(),
            discovered: RefCell::default(),
        })
    }

    /// Blocks until one of the async methods has finished.
    pub fn wait_for<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    /// Runs `work` on a few items at a time, under a progress bar named `task`. It stops at the
    /// first error, and the results keep the items' order.
    pub fn for_each<I, T>(
        &self,
        task: &'static str,
        items: impl IntoIterator<Item = I>,
        work: impl AsyncFn(I) -> Result<T>,
    ) -> Result<Vec<T>> {
        let items: Vec<I> = items.into_iter().collect();
        let progress = progress::start(task, Some(items.len()));
        let work_with_progress = async |item| work(item).await.inspect(|_| progress.inc(1));
        let results = stream::iter(items)
            .map(work_with_progress)
            .buffered(MAX_CONCURRENT_REQUESTS);
        self.wait_for(results.try_collect())
    }

    /// The error for a failed request. `task` completes "cannot …".
    fn failure(&self, task: String, error: RequestError) -> Error {
        self.origin.error(TaskError { task, error })
    }
}

/// Names an object in a message, such as `Deployment shop/web`.
fn describe(resource: &Resource, namespace: &str, name: &str) -> String {
    if resource.is_namespaced {
        format!("{} {namespace}/{name}", resource.kind)
    } else {
        format!("{} {name}", resource.kind)
    }
}
