//! Tells from Helm's output which folder of a chart each object comes from.

use field_guard_manifests::input::SourceComment;

/// A folder of a Helm chart.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ChartFolder {
    /// `templates/`.
    Templates,
    /// `crds/`, which Helm installs but never upgrades.
    Crds,
}

impl ChartFolder {
    /// The folder of the object at a line of a file. `comments` are that file's, in order. If it has
    /// none, the file's own path counts.
    pub(super) fn of(file: &str, line: usize, comments: &[SourceComment]) -> Option<ChartFolder> {
        let above = &comments[..comments.partition_point(|comment| comment.line <= line)];
        let path = above.last().map_or(file, |comment| &comment.path);
        let mut folders = path.rsplit(['/', '\\']).skip(1);
        if above.is_empty() {
            return (folders.next() == Some("crds")).then_some(ChartFolder::Crds);
        }
        // A subchart may be named "crds", and templates may be in a subfolder of that name.
        let is_in_crds = folders.clone().any(|folder| folder == "crds")
            && !folders.any(|folder| folder == "templates");
        Some(if is_in_crds {
            ChartFolder::Crds
        } else {
            ChartFolder::Templates
        })
    }
}
