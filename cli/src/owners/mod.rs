//! `field-guard owners`: which manager owns which fields.

mod args;
mod files;
mod print;
mod selection;
mod tally;

use field_guard_apiserver::discovery::KindName;
use field_guard_apiserver::wording::counted;
use field_guard_client::ClusterClient;
use field_guard_manifests::error::{Origin, Result};

use crate::flags::PlainFormat;
use crate::output::Output;
use selection::{ObjectSelection, SelectionError};
use tally::Tally;

pub use args::OwnersArgs;

/// Runs the subcommand.
pub fn run(args: &OwnersArgs, output: &mut Output) -> Result<()> {
    let selection = ObjectSelection::from_args(args)?;
    let mut tally = Tally::default();
    match &selection.kind {
        Some(kind) if args.files.is_empty() => {
            add_from_cluster(args, kind, &selection, &mut tally, output)?
        }
        _ => files::add(&args.files, &selection, &mut tally, output)?,
    }
    if tally.without_owners > 0 {
        let objects = counted(tally.without_owners, "object");
        let mut note = format!("no managedFields in {objects}");
        if !args.files.is_empty() {
            note += "; kubectl get shows them only with --show-managed-fields";
        }
        output.note(note);
    }
    let kinds = tally.into_summaries();
    match args.output {
        PlainFormat::Text => kinds.iter().for_each(|kind| print::kind(kind, output)),
        PlainFormat::Json => output.json(&serde_json::json!({"kinds": kinds})),
    }
    Ok(())
}

/// Adds the selected objects of a cluster to the tally. Only their metadata is read.
fn add_from_cluster(
    args: &OwnersArgs,
    kind: &KindName,
    selection: &ObjectSelection,
    tally: &mut Tally,
    output: &mut Output,
) -> Result<()> {
    let cluster = ClusterClient::connect(&args.cluster.options(), None)?;
    let resource = cluster.resource_called(kind, &mut output.notes)?;
    let (namespace, in_namespace) = match selection.namespace.unwrap_or(&cluster.namespace) {
        _ if args.all_namespaces || !resource.is_namespaced => ("", String::new()),
        namespace => (namespace, format!(" in the namespace {namespace}")),
    };
    let Some(name) = selection.name else {
        cluster.list_metadata(&resource, namespace, |object| {
            tally.add(&resource, &object["metadata"], &cluster.origin)
        })?;
        if tally.is_empty() {
            output.note(format!("there are no {}{in_namespace}", resource.plural));
        }
        return Ok(());
    };
    if args.all_namespaces && resource.is_namespaced {
        return Err(Origin::of(name).error(SelectionError::NameInAllNamespaces));
    }
    let missing = || SelectionError::NotFound(format!("{} {name}{in_namespace}", resource.kind));
    let object = cluster.metadata(&resource, namespace, name)?;
    let object = object.ok_or_else(|| cluster.origin.error(missing()))?;
    tally.add(&resource, &object["metadata"], &cluster.origin)
}
