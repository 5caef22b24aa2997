//! Reads the revision that Helm would upgrade from.

use field_guard_manifests::error::Result;
use serde::Deserialize;

use super::documents::{self, ChartDocument};
use super::program::{Helm, parse_json};

/// The value of a release's apply method for a server-side apply. Helm 3 records none.
pub const SERVER_SIDE_APPLY: &str = "ssa";

const DEPLOYED: &str = "deployed";

/// The revision that an upgrade starts from. An install starts from the default, which is empty.
#[derive(Default)]
pub struct Deployed {
    /// The revision's number.
    pub revision: u64,
    /// Its manifest. Its hooks are not needed, since an upgrade neither reads nor deletes them.
    pub documents: Vec<ChartDocument>,
    /// Whether it was applied server-side.
    pub is_server_side: bool,
}

/// A revision, as `helm get metadata` and `helm history` print it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Revision {
    revision: u64,
    status: String,
    #[serde(default)]
    apply_method: String,
}

impl Deployed {
    /// Reads the newest revision that is deployed, or else the newest of all, which has then failed.
    pub fn read(helm: &Helm, namespace: &str) -> Result<Deployed> {
        let mut current = metadata(helm, &[])?;
        if current.status != DEPLOYED {
            let history = helm.read("history", &["--output=json", "--max=1000000"])?;
            let history: Vec<Revision> = parse_json("history", &history)?;
            let deployed = history.iter().filter(|entry| entry.status == DEPLOYED);
            if let Some(revision) = deployed.map(|entry| entry.revision).max() {
                current = metadata(helm, &[&format!("--revision={revision}")])?;
            }
        }
        let revision = current.revision;
        let manifest = helm.read("get manifest", &[&format!("--revision={revision}")])?;
        Ok(Deployed {
            revision,
            documents: documents::split(&manifest, namespace)?,
            is_server_side: current.apply_method == SERVER_SIDE_APPLY,
        })
    }
}

fn metadata(helm: &Helm, flags: &[&str]) -> Result<Revision> {
    let output = helm.read("get metadata", &[flags, &["--output=json"]].concat())?;
    parse_json("get metadata", &output)
}
