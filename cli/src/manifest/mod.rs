//! `field-guard manifest`: all that is to be applied to install some settings.

mod args;
mod audit;
mod notes;
mod options;
mod plan;
mod rbac;
mod routes;
mod selector;
mod settings;
mod webhooks;
mod yaml;

use std::collections::BTreeSet;

use field_guard_policy::internal::interest::PolicyRole;
use field_guard_policy::internal::{Operation, Settings, Target};
use kubewarden_policy_sdk::crd::policies::ClusterAdmissionPolicy;
use kubewarden_policy_sdk::crd::policies::cluster_admission_policy::ClusterAdmissionPolicySpec;
use kubewarden_policy_sdk::crd::policies::common::ContextAwareResource;
use serde_json::{Value, json};

use crate::error::Result;
use crate::kinds::Catalog;
use crate::output::Output;
use crate::policy::{self, Policy};
use crate::{filter, input};
pub use args::ManifestArgs;
use options::Options;
use plan::Instance;
use routes::Routes;
use settings::Switches;
use yaml::Printed;

pub fn run(args: &ManifestArgs, output: &mut Output) -> Result<()> {
    let documents = input::read(&args.settings)?;
    let given = policy::among(&documents, &args.settings)?;
    let all = Policy::bare(settings::gathered(&given[0], &given)?)?;
    let catalog = args.crds.catalog()?;
    let installations: Vec<_> = given.iter().flat_map(|it| &it.installation).collect();
    let options = Options::new(args, &all.settings, &installations, &documents)?;
    let instances = plan::instances(&options.name, &all.settings, &catalog);

    for installation in installations {
        notes::on_given(installation, &options, &instances, output);
    }
    notes::on_options(&options, output);
    notes::on_needs(&all.settings, &catalog, output);
    notes::on_findings(&all, &options, &catalog, output);

    let mut printed = Vec::new();
    for instance in &instances {
        let switches = Switches {
            role: instance.role,
            is_trial: options.is_trial,
            bypass: &options.bypass,
        };
        let own = Policy::bare(settings::dealt(&all.source, &instance.rules, &switches)?)?;
        printed.push(Printed {
            object: policy(instance, &own.settings, &options, &catalog, output),
            settings: Some(own.source.tree),
        });
    }
    let targets = targets_of(&all.settings);
    if !targets.is_empty() {
        let objects = rbac::for_look_ups(&options, &targets, &catalog, output);
        printed.extend(objects.map(Printed::without_settings));
    }
    let text = yaml::documents(&printed).map_err(|error| all.source.origin.error(error))?;
    output.verbatim(&text);
    Ok(())
}

fn targets_of(settings: &Settings) -> BTreeSet<&Target> {
    let targets = settings.rules().iter().flat_map(|it| it.targets());
    targets.map(|(_, it)| it).collect()
}

/// `settings` are the instance's own.
fn policy(
    instance: &Instance,
    settings: &Settings,
    options: &Options,
    catalog: &Catalog,
    output: &mut Output,
) -> Value {
    let mutating = instance.role == Some(PolicyRole::Revert);
    let looked_up = settings.rules().iter().flat_map(|rule| match mutating {
        true => rule.targets_of_conditions(),
        false => rule.targets(),
    });
    let looked_up = BTreeSet::from_iter(looked_up.map(|(_, it)| it));
    let granted = looked_up.into_iter().map(|it| ContextAwareResource {
        api_version: it.api_version.clone(),
        kind: it.kind.clone(),
    });

    let mut conditions = options.shared.match_conditions.clone().unwrap_or_default();
    conditions.extend(filter::bypass(settings));
    if options.has_filter {
        let filter = filter::of(settings);
        if filter.is_coarse {
            output.note(format!(
                "an exact filter for {} would be over the API server's limits, so it sends more; install fewer rules under each --name to have less sent",
                instance.name
            ));
        }
        conditions.push(filter.condition);
    }

    let audited = routes_for_audit(instance, settings, catalog, output);
    let spec = ClusterAdmissionPolicySpec {
        mutating,
        // The SDK has no other way to make one that is false.
        background_audit: serde_json::from_value(audited.is_some().into()).ok(),
        rules: Some(webhooks::rules(
            audited.as_ref().unwrap_or(&instance.routes),
        )),
        context_aware_resources: granted.collect(),
        match_conditions: Some(conditions),
        ..options.shared.clone()
    };
    json!(ClusterAdmissionPolicy {
        metadata: options.metadata_of_policy(&instance.name),
        spec: Some(spec),
        ..ClusterAdmissionPolicy::default()
    })
}

/// `None` if the audit scanner could find nothing. It replays objects as CREATE, and reports only denials.
fn routes_for_audit(
    instance: &Instance,
    settings: &Settings,
    catalog: &Catalog,
    output: &mut Output,
) -> Option<Routes> {
    let mut rules = settings.rules().iter();
    let can_deny = instance.role != Some(PolicyRole::Revert) && !settings.is_trial();
    if !(can_deny && rules.any(|it| settings.may_deny(it, Operation::Create))) {
        return None;
    }
    let (name, routes) = (&instance.name, audit::spelt_out(&instance.routes, catalog));
    output.note(match routes {
        Ok(_) => format!("to audit {name}, the audit scanner's account needs list on its resources"),
        Err(address) => format!(
            "{name} is not audited, since it is not known in which versions {} exist; name the kinds, and give --crd or one of apiVersions",
            address.resource
        ),
    });
    routes.ok()
}
