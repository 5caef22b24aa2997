//! `field-guard owners`: which manager owns which fields.

mod args;
mod print;
mod saved;
mod tally;

use crate::output::{Output, counted};
use args::Format;
pub use args::OwnersArgs;
use field_guard_client::cluster::{Cluster, KindName};
use field_guard_manifests::error::{Origin, Result};
use tally::Tally;

#[derive(Debug, thiserror::Error)]
enum BadChoice {
    #[error("write KIND, KIND NAME or KIND/NAME")]
    Malformed,
    #[error("a name cannot be looked for in all namespaces; give -n instead of -A")]
    NameInAllNamespaces,
    #[error("there is no {0}")]
    NotFound(String),
}

/// The objects that the command line asks about.
struct Choice<'a> {
    kind: Option<KindName<'a>>,
    name: Option<&'a str>,
    namespace: Option<&'a str>,
}

pub fn run(args: &OwnersArgs, output: &mut Output) -> Result<()> {
    let choice = Choice::of(args)?;
    let mut tally = Tally::default();
    match &choice.kind {
        Some(kind) if args.files.is_empty() => {
            add_from_cluster(args, kind, &choice, &mut tally, output)?
        }
        _ => saved::add(&args.files, &choice, &mut tally, output)?,
    }
    if tally.without_owners > 0 {
        let objects = counted(tally.without_owners, "object");
        output.note(match args.files.is_empty() {
            true => format!("no managedFields in {objects}"),
            false => format!(
                "no managedFields in {objects}; kubectl get leaves them out unless it is given --show-managed-fields"
            ),
        });
    }
    let kinds = tally.summed_up();
    match args.output {
        Format::Text => kinds.iter().for_each(|it| print::kind(it, output)),
        Format::Json => output.json(&serde_json::json!({"kinds": kinds})),
    }
    Ok(())
}

impl<'a> Choice<'a> {
    fn of(args: &'a OwnersArgs) -> Result<Choice<'a>> {
        let (mut kind, mut name) = (args.kind.as_deref(), args.name.as_deref());
        if let Some(both) = kind
            && let Some((before, after)) = both.split_once('/')
        {
            if name.is_some() || before.is_empty() || after.is_empty() {
                return Err(Origin::of(both).error(BadChoice::Malformed));
            }
            (kind, name) = (Some(before), Some(after));
        }
        Ok(Choice {
            kind: kind.map(KindName),
            name,
            namespace: args.namespace.as_deref().filter(|it| !it.is_empty()),
        })
    }
}

fn add_from_cluster(
    args: &OwnersArgs,
    kind: &KindName,
    choice: &Choice,
    tally: &mut Tally,
    output: &mut Output,
) -> Result<()> {
    let cluster = Cluster::connect(&args.cluster, None)?;
    let resource = cluster.resource_called(kind, &mut output.notes)?;
    let (namespace, place) = match choice.namespace.unwrap_or(&cluster.namespace) {
        _ if args.all_namespaces || !resource.is_namespaced => ("", String::new()),
        namespace => (namespace, format!(" in the namespace {namespace}")),
    };
    let Some(name) = choice.name else {
        cluster.list_metadata(&resource, namespace, |object| {
            tally.add(&resource, &object["metadata"], &cluster.origin)
        })?;
        if tally.is_empty() {
            output.note(format!("there are no {}{place}", resource.plural));
        }
        return Ok(());
    };
    if args.all_namespaces && resource.is_namespaced {
        return Err(Origin::of(name).error(BadChoice::NameInAllNamespaces));
    }
    let missing = || BadChoice::NotFound(format!("{} {name}{place}", resource.kind));
    let object = cluster.metadata(&resource, namespace, name)?;
    let object = object.ok_or_else(|| cluster.origin.error(missing()))?;
    tally.add(&resource, &object["metadata"], &cluster.origin)
}
