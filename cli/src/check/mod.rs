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

use admission::Admission;
use objects::{Inventory, Loader};

pub fn run(args: &CheckArgs, output: &mut Output) -> Result<bool> {
    let policies = policy::read(&args.policy)?;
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

    let admission = Admission::new(&policies, catalog, &inventory);
    let judge =
        |write: writes::Write| admission.judge(write.request(args, catalog), write.origin());
    let results = writes.into_iter().map(judge).collect::<Result<Vec<_>>>()?;
    match args.output {
        Format::Text => print::text(&results, output),
        Format::Json => print::json(&results, output),
    }
    Ok(results.iter().all(|it| it.allowed))
}
