//! The client for a running cluster.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use field_guard_apiserver::discovery::Resource;
use field_guard_manifests::error::{Origin, Result};
use field_guard_policy::settings::Redaction;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::runtime::{Builder, Runtime};

use crate::config::{Config, ConnectOptions};
use crate::connection::Connection;
use crate::error::{FailedRequest, RequestError};
use crate::progress;
use crate::request::{ApiCall, ApiPath, Impersonation};
use crate::response::ApiResponse;

const MAX_CONCURRENT_REQUESTS: usize = 8;

/// A connection to a cluster, which can only read and make dry-run writes.
pub struct ClusterClient {
    /// The async runtime. It is never dropped, since that would wait for a DNS lookup that has
    /// already timed out.
    runtime: ManuallyDrop<Runtime>,
    connection: Connection,
    /// The server's address, which errors start with.
    pub origin: Origin,
    /// The default namespace of the kubeconfig's context, or else of the Pod that this runs in.
    pub namespace: String,
    /// The values to redact from the server's messages, in addition to those that are always
    /// secret.
    pub redactions: Vec<Redaction>,
    /// The resources discovered so far, by API version.
    pub(crate) discovered: RefCell<BTreeMap<String, Rc<[Resource]>>>,
}

impl ClusterClient {
    /// Loads the kubeconfig and its credentials. Dry-runs impersonate `writer`, if there is one;
    /// reads are made as the kubeconfig's user.
    pub fn connect(
        options: &ConnectOptions,
        writer: Option<Impersonation>,
    ) -> Result<ClusterClient> {
        let config = Config::load(options)?;
        let (origin, namespace) = (config.origin(), config.namespace.clone());
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| origin.error(cause))?;
        let connection =
            runtime.block_on(async { Connection::new(&config, options.timeout(), writer) });
        Ok(ClusterClient {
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

    /// Runs `work` on a few items at a time, under a progress bar with this `label`. It stops at the
    /// first error, and the results keep the items' order.
    pub fn for_each<I, T>(
        &self,
        label: &'static str,
        items: impl IntoIterator<Item = I>,
        work: impl AsyncFn(I) -> Result<T>,
    ) -> Result<Vec<T>> {
        let items: Vec<I> = items.into_iter().collect();
        let progress = progress::start(label, Some(items.len()));
        let work_with_progress = async |item| work(item).await.inspect(|_| progress.inc(1));
        let results = stream::iter(items)
            .map(work_with_progress)
            .buffered(MAX_CONCURRENT_REQUESTS);
        self.wait_for(results.try_collect())
    }

    /// Sends a request, and interprets the response with `read`. `purpose` completes "cannot …" in
    /// an error.
    pub(crate) async fn call<T>(
        &self,
        purpose: String,
        call: ApiCall<'_>,
        path: &ApiPath,
        read: impl FnOnce(ApiResponse) -> std::result::Result<T, RequestError>,
    ) -> Result<T> {
        let answer = self.connection.send(call, path).await.and_then(read);
        answer.map_err(|error| self.origin.error(FailedRequest { purpose, error }))
    }
}

/// Names an object in a message, such as `Deployment shop/web`.
pub(crate) fn describe(resource: &Resource, namespace: &str, name: &str) -> String {
    if resource.is_namespaced {
        format!("{} {namespace}/{name}", resource.kind)
    } else {
        format!("{} {name}", resource.kind)
    }
}
