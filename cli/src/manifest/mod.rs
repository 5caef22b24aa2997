//! `field-guard manifest`: all that is to be applied to install some settings.

mod args;
mod audit;
mod documents;
mod names;
mod notes;
mod options;
mod plan;
mod policy;
mod rbac;
mod redactions;
mod routes;
mod selector;
mod settings;
mod size;
mod webhooks;
mod yaml;

use field_guard_analysis::questions::prelude::*;
use std::collections::BTreeSet;

use field_guard_policy::settings::{Operation, Settings, Target};

use crate::output::Output;
pub use args::ManifestArgs;
use audit::Audit;
use documents::Printed;
use field_guard_analysis::policy::Policy;
use field_guard_manifests::error::Result;
use field_guard_manifests::input;
use options::Options;
use plan::Instance;
use policy::Parts;
use routes::{Address, Route};
use settings::Switches;

pub fn run(args: &ManifestArgs, output: &mut Output) -> Result<()> {
    let documents = input::read(&args.settings)?;
    let given = field_guard_analysis::policy::among(&documents, &args.settings)?;
    let all = Policy::bare(settings::gathered(&given)?)?;
    let catalog = args.crds.catalog()?;
    let installations: Vec<_> = given.iter().flat_map(|it| &it.installation).collect();
    let options = Options::new(args, &all.settings, &installations, &documents)?;
    let instances = plan::instances(&options, &all.settings, &catalog);

    notes::on_given(&given, &all.settings, &options, &instances, output);
    notes::on_options(&options, output);
    notes::on_needs(&all.settings, &catalog, output);

    let wants_audit = |instance: &&Instance| wants_audit(instance, &all.settings, &options);
    let audited = instances.iter().filter(wants_audit);
    let audit = Audit::new(audited.map(|instance| &instance.routes), &catalog);

    let mut policies = Vec::new();
    for instance in &instances {
        let switches = Switches {
            role: instance.role,
            // In monitor mode policy-server logs a revert's patch, stored values and all. A mutating
            // policy on trial makes none.
            is_trial: options.is_trial || (options.only_monitors() && instance.is_mutating()),
            bypass: &options.bypass,
            redactions: redactions::for_instance(instance, &instances, &all.settings),
        };
        let mut earlier = installations.iter().copied();
        let parts = Parts {
            instance,
            own: &Policy::bare(settings::dealt(&all.source, &instance.rules, switches)?)?,
            options: &options,
            audited_routes: Some(instance)
                .filter(wants_audit)
                .and_then(|instance| audited_routes(instance, &audit, output)),
            earlier: earlier.find(|policy| policy.name == instance.name),
        };
        policies.push(parts.document(output));
    }
    size::check(&policies, output).map_err(|cause| all.source.origin.error(cause))?;
    notes::on_findings(&with_bypass(&all, &options)?, &options, &catalog, output);

    let policies = policies.into_iter().map(Box::new);
    let mut printed: Vec<Printed> = policies.map(Printed::Policy).collect();
    let targets = targets_of(&all.settings);
    if !targets.is_empty() {
        printed.extend(rbac::for_look_ups(&options, &targets, &catalog, output));
    }
    let text = yaml::documents(&printed).map_err(|error| all.source.origin.error(error))?;
    output.verbatim(&text);
    Ok(())
}

/// All rules under the bypass that the flags add, which can hide their exceptions.
fn with_bypass(all: &Policy, options: &Options) -> Result<Policy> {
    let switches = Switches {
        role: None,
        is_trial: false,
        bypass: &options.bypass,
        redactions: Vec::new(),
    };
    let rules = (0..all.settings.rules().len()).collect();
    Policy::bare(settings::dealt(&all.source, &rules, switches)?)
}

fn targets_of(settings: &Settings) -> BTreeSet<&Target> {
    let targets = settings.rules().iter().flat_map(|it| it.targets());
    targets.map(|(_, it)| it).collect()
}

/// Whether the audit scanner could find anything. It replays objects as CREATE, and reports only denials.
fn wants_audit(instance: &Instance, settings: &Settings, options: &Options) -> bool {
    let mut rules = instance.rules.iter().map(|index| &settings.rules()[*index]);
    let mut routes = instance.routes.0.values();
    !instance.is_mutating()
        && !options.is_trial
        && rules.any(|rule| settings.may_deny(rule, Operation::Create))
        && routes.any(|route| route.operations.contains(&Operation::Create))
}

fn audited_routes(
    instance: &Instance,
    audit: &Audit<'_>,
    output: &mut Output,
) -> Option<Vec<(Address, Route)>> {
    let (name, routes) = (&instance.name, audit.routes(&instance.routes));
    output.note(match &routes {
        Ok(_) => {
            format!("to audit {name}, the audit scanner's account needs list on its resources")
        }
        Err(cause) => format!("{name} is not audited, since {cause}"),
    });
    routes.ok()
}
