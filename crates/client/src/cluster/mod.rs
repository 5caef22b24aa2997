//! A running cluster: its kinds, its objects, and what it would make of a write. Nothing is written.

mod args;
mod config;
mod connection;
mod discovery;
mod dry_run;
mod error;
mod kind_name;
mod progress;
mod reads;
mod refusal;
mod reply;
mod request;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use field_guard_policy::settings::Redaction;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::runtime::{Builder, Runtime};

pub use args::ClusterArgs;
use connection::Connection;
pub use discovery::Resource;
pub use dry_run::{DryRun, Fate, Warning};
use error::{Failed, Trouble};
use field_guard_manifests::error::{Error, Origin, Result};
pub use kind_name::KindName;
pub use refusal::Refusal;
pub use request::Impersonation;

const MOST_REQUESTS_AT_ONCE: usize = 8;

pub struct Cluster {
    /// Never dropped, since that would wait for a name look-up that has already timed out.
    runtime: ManuallyDrop<Runtime>,
    connection: Connection,
    /// The server's address, which errors start with.
    pub origin: Origin,
    /// The context's namespace.
    pub namespace: String,
    /// The values to take out of what the server says, besides those that are always secret.
    pub redactions: Vec<Redaction>,
    /// By API version, the kinds that it was found to have.
    served: RefCell<BTreeMap<String, Rc<[Resource]>>>,
}

impl Cluster {
    /// Dry-runs are made as `writer`, if there is one, and reads as the kubeconfig's user.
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
            served: RefCell::default(),
        })
    }

    pub fn wait_for<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    /// Works on a few items at a time, and stops at the first error. The results keep their order.
    pub fn for_each<I, T>(
        &self,
        task: &'static str,
        items: impl IntoIterator<Item = I>,
        work: impl AsyncFn(I) -> Result<T>,
    ) -> Result<Vec<T>> {
        let items = Vec::from_iter(items);
        let progress = progress::start(task, Some(items.len()));
        let counted = async |item| work(item).await.inspect(|_| progress.inc(1));
        let results = stream::iter(items)
            .map(counted)
            .buffered(MOST_REQUESTS_AT_ONCE);
        self.wait_for(results.try_collect())
    }

    /// `task` completes "cannot …".
    fn failure(&self, task: String, trouble: Trouble) -> Error {
        self.origin.error(Failed { task, trouble })
    }
}
