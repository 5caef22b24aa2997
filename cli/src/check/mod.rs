//! `field-guard check`: the verdict that the cluster would give a change.

mod annotate;
mod args;
mod live;
mod marks;
mod ownership;
mod print;
mod replacement;
mod report;
mod sides;
mod spelling;
mod update;
mod writes;

use crate::output::Output;
pub use args::CheckArgs;
use field_guard_analysis::policy;
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::server::ServerRules;
use field_guard_deploy::admission::{Admission, Judges};
use field_guard_deploy::objects::{Inventory, Loader, Object};
use field_guard_manifests::error::Result;
use ownership::OwnershipRules;
use replacement::Deployer;
use report::Report;
use sides::Sides;

pub fn run(args: &CheckArgs, output: &mut Output) -> Result<bool> {
    let policies = args.policy.as_deref().map(policy::read).transpose()?;
    let judges = match args.server_rules || policies.is_none() {
        true => Judges::PoliciesAndServer,
        false => Judges::Policies,
    };
    let policies = policies.unwrap_or_default();
    if args.crds.live {
        return live::run(args, &policies, output);
    }
    let catalog = &Catalog::load(&args.crds.paths)?;
    let mut loader = Loader {
        catalog,
        namespace: args.namespace.as_deref(),
        notes: &mut output.notes,
    };
    let Sides { old, new, others } = Sides::load(args, &policies, &mut loader)?;
    let inventory = inventory(&old, &new, &others);
    let writes = match &args.request {
        Some(file) => writes::from_reviews(file)?,
        None => writes::between(old, new, output)?,
    };

    let server = &ServerRules::new(catalog, policy::redactions(&policies))?;
    let admission = &Admission::new(&policies, server, catalog, &inventory);
    let deployer = Deployer {
        admission,
        judges,
        args,
        catalog,
    };
    let mut report = Report::new(args);
    let ownership_rules = OwnershipRules::of(&policies);
    for write in writes {
        let write = write.unpacked();
        for mut judgement in deployer.judge(&write)? {
            ownership_rules.note_missing_owners(&write, &mut judgement, output);
            report.add(judgement, &write, output);
        }
    }
    Ok(report.finish(output))
}

/// What look-ups find. A Namespace that the change deletes is there until all that is in it has gone.
fn inventory(old: &[Object], new: &[Object], others: &[Object]) -> Inventory {
    let is_a_namespace = |object: &&Object| object.identity.is_a_namespace();
    let stored_namespaces = old.iter().filter(is_a_namespace);
    let mut inventory = Inventory::of(stored_namespaces.chain(others).chain(new));
    inventory.has_only_changed_namespaces = !others.iter().any(|object| is_a_namespace(&object));
    inventory
}
