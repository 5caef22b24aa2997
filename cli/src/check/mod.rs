//! `field-guard check`: the verdict that the cluster would give a change.

mod admission;
mod conversions;
mod judgement;
mod objects;
mod offline;
mod print;
mod routing;
mod writes;

use crate::args::{CheckArgs, Format};
use crate::error::Result;
use crate::kinds::Catalog;
use crate::output::Output;
use crate::policy;
use crate::server::ServerRules;

use admission::Admission;
use objects::{Inventory, Loader};

pub fn run(args: &CheckArgs, output: &mut Output) -> Result<bool> {
    let policies = args.policy.as_deref().map(policy::read).transpose()?;
    let asks_the_server = args.server_rules || policies.is_none();
    let policies = policies.unwrap_or_default();
    let catalog = &Catalog::load(&args.crds.paths)?;
    let mut loader = Loader {
        catalog,
        namespace: args.namespace.as_deref(),
        output,
    };
    let (mut old, mut new) = (loader.load(&args.old)?, loader.load(&args.new)?);
    let mut others = loader.load(&args.objects)?;
    objects::infer_namespaces(old.iter_mut().chain(&mut new).chain(&mut others));
    let inventory = Inventory::of(others.iter().chain(&new));
    let writes = match &args.request {
        Some(file) => writes::from_reviews(file)?,
        None => writes::between(old, new, output)?,
    };

    let server = asks_the_server
        .then(|| ServerRules::new(catalog))
        .transpose()?;
    let admission = Admission::new(&policies, server, catalog, &inventory);
    let judge = |write: writes::Write| {
        let mut notes = Vec::new();
        let request = write.request(args, catalog, &mut notes);
        admission.judge(request, write.origin(), notes)
    };
    let results = writes.into_iter().map(judge).collect::<Result<Vec<_>>>()?;
    match args.output {
        Format::Text => print::text(&results, output),
        Format::Json => print::json(&results, output),
    }
    Ok(results.iter().all(|it| it.allowed))
}
