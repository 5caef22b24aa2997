//! The kind that the filter's scenarios write.

use crate::objects::schemaless_crd;
use crate::test_cluster::TestCluster;

/// The URL path of the Widgets in `dev`.
pub const WIDGETS: &str = "/apis/example.com/v1/namespaces/dev/widgets";

/// Installs a Widget CRD whose objects may have any shape.
pub fn install_schemaless_widgets(cluster: &TestCluster) {
    cluster.install_crds(&schemaless_crd("Widget").to_string());
}
