//! Generates the Kubewarden policies and the RBAC that install some settings.
//!
//! `plan` divides the rules among policies, `settings` cuts each policy's share out of the user's
//! settings, and `render` turns each planned policy into a document.

mod audit;
mod documents;
mod names;
mod notes;
mod options;
mod plan;
mod rbac;
mod redactions;
mod render;
mod resources;
mod settings;
mod size;
mod yaml;

use std::path::Path;

use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::Result;
use field_guard_manifests::input::{self, Document};
use field_guard_manifests::notes::Notes;

use crate::policy::{self, Installation, Policy};
use audit::AuditVersions;
use options::ResolvedOptions;
use render::PolicyRenderer;
use settings::GeneratedKeys;

pub use options::{ManifestOptions, ServiceAccountName};

/// The settings to install: plain settings, a Kubewarden policy, or the earlier output of [`generate`].
pub struct ManifestInput {
    documents: Vec<Document>,
    /// The policies among the documents.
    policies: Vec<Policy>,
    /// The one set of settings that those policies hold between them.
    merged: Policy,
}

impl ManifestInput {
    /// Reads a file, a folder, or standard input if the path is `-`.
    pub fn read(path: &Path) -> Result<ManifestInput> {
        let documents = input::read(path)?;
        let policies = policy::from_documents(&documents, path)?;
        let merged = Policy::from_settings(settings::merge(&policies)?)?;
        Ok(ManifestInput {
            documents,
            policies,
            merged,
        })
    }
}

/// Returns everything that must be applied to install the settings, as a YAML stream.
pub fn generate(
    input: &ManifestInput,
    options: ManifestOptions,
    catalog: &Catalog,
    notes: &mut Notes,
) -> Result<String> {
    let (settings, source) = (&input.merged.settings, &input.merged.source);
    let installed: Vec<&Installation> = input
        .policies
        .iter()
        .flat_map(|policy| &policy.installation)
        .collect();
    let options = ResolvedOptions::new(options, settings, &installed, &input.documents)?;
    let plan = plan::policies(&options, settings, catalog);

    notes::about_input_policies(&input.policies, settings, &options, &plan, notes);
    notes::about_bypass(&options.bypass, notes);
    notes::about_webhook_rules(settings, catalog, notes);

    let audited = plan.iter().filter(|planned| planned.wants_audit);
    let audit = AuditVersions::choose(audited.map(|planned| &planned.resources), catalog);

    let mut policies = Vec::new();
    for planned in &plan {
        let keys = GeneratedKeys {
            role: planned.role,
            // In monitor mode, policy-server logs a revert's patch, including the stored values. A
            // mutating policy in a trial makes no patch.
            is_trial: options.is_trial || (options.is_monitor_mode() && planned.is_mutating()),
            bypass: &options.bypass,
            redactions: redactions::from_other_policies(planned, &plan, settings),
        };
        let renderer = PolicyRenderer {
            planned,
            policy: &settings::subset(source, &planned.rules, keys)?,
            options: &options,
            audit: &audit,
            previous: installed
                .iter()
                .copied()
                .find(|policy| policy.name == planned.name),
        };
        policies.push(renderer.render(notes));
    }
    size::check(&policies, notes).map_err(|cause| source.origin.error(cause))?;
    // The bypass from the options can make the rules' exceptions unreachable, so lint must see it.
    let keys = GeneratedKeys {
        role: None,
        is_trial: false,
        bypass: &options.bypass,
        redactions: Vec::new(),
    };
    let with_bypass = settings::subset(source, &(0..settings.rules.len()).collect(), keys)?;
    notes::about_lint_errors(with_bypass, &options, catalog, notes);

    let mut documents: Vec<_> = policies.iter().map(yaml::print).collect();
    if let Some((role, binding)) = rbac::for_lookups(settings, &options, catalog, notes) {
        documents.extend([yaml::print(&role), yaml::print(&binding)]);
    }
    let printed = documents
        .into_iter()
        .map(|yaml| yaml.map_err(|cause| source.origin.error(cause)));
    Ok(printed.collect::<Result<Vec<_>>>()?.join("---\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SETTINGS: &str = "
rules:
  - {name: selector, apiGroups: apps, kinds: Deployment, createOnly: spec.selector, action: revert}";

    fn generate_from(yaml: &str, options: ManifestOptions) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, yaml).unwrap();
        let input = ManifestInput::read(file.path()).unwrap();
        let catalog = Catalog::load(&[]).unwrap();
        generate(&input, options, &catalog, &mut Notes::default()).unwrap()
    }

    fn with_module() -> ManifestOptions {
        ManifestOptions {
            module: "registry://example.com/field-guard:v1".to_owned(),
            ..ManifestOptions::default()
        }
    }

    #[test]
    fn a_rule_that_reverts_gets_a_mutating_and_a_validating_policy() {
        let yaml = generate_from(SETTINGS, with_module());
        let (first, second) = yaml.split_once("\n---\n").unwrap();
        assert!(first.contains("name: field-guard-revert-any") && first.contains("mutating: true"));
        assert!(
            second.contains("name: field-guard-validate-any") && second.contains("mutating: false")
        );
    }

    #[test]
    fn earlier_output_keeps_its_options() {
        let options = ManifestOptions {
            name: Some("shop".to_owned()),
            is_trial: Some(true),
            timeout_seconds: Some(5),
            ..with_module()
        };
        let first = generate_from(SETTINGS, options);
        assert_eq!(generate_from(&first, with_module()), first);
    }
}
