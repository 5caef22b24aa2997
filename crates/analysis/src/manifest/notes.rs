//! The notes that tell a user what the printed policies do not show.

use std::collections::BTreeSet;

use field_guard_apiserver::kinds::{Catalog, Plural};
use field_guard_manifests::notes::Notes;
use field_guard_policy::glob::Glob;
use field_guard_policy::settings::{Bypass, Rule, Settings};
use serde_json::{Value, json};

use super::documents::OPTION_KEYS;
use super::names::possible_installations;
use super::options::{ResolvedOptions, added_conditions, added_keys, last_generated};
use super::plan::PlannedPolicy;
use crate::lint;
use crate::policy::{Installation, Policy};
use crate::webhook_rules::{ApiVersions, required_requests};

/// Notes where the webhook rules differ from what the settings say, or rest on a guess.
pub fn about_webhook_rules(settings: &Settings, catalog: &Catalog, notes: &mut Notes) {
    for rule in &settings.rules {
        for request in required_requests(rule, catalog) {
            about_widened_glob(&request.group, notes);
            match &request.plural {
                Some(plural) => about_guessed_plural(plural, &request.subject.to_string(), notes),
                None => about_widened_glob(&request.subject, notes),
            }
            if request.versions.listed != ApiVersions::as_written(rule).listed {
                let versions: Vec<String> = request.versions.listed.into_iter().collect();
                notes.note(format!(
                    "rule {} checks every write of {} as {}, since not all versions have its fields; the cluster must have that version",
                    &rule.name,
                    request.subject,
                    versions.join(" or "),
                ));
            }
        }
    }
}

/// Notes a plural that was guessed because the kind's CRD is not known.
pub fn about_guessed_plural(plural: &Plural, kind: &str, notes: &mut Notes) {
    if plural.is_guess() {
        notes.note(format!(
            "guessed the plural {} for {kind}; give its CRD with --crd to get its real plural and versions",
            plural.text
        ));
    }
}

/// Notes a glob that a webhook rule can only express as `*`.
fn about_widened_glob(glob: &Glob, notes: &mut Notes) {
    if glob.literal().is_none() && !glob.matches_everything() {
        notes.note(format!(
            "webhook rules have no globs, so {glob} became *; list the exact names to receive fewer requests"
        ));
    }
}

/// Notes the lint errors in the settings, unless they are ignored.
pub fn about_lint_errors(
    policy: Policy,
    options: &ResolvedOptions,
    catalog: &Catalog,
    notes: &mut Notes,
) {
    for diagnostic in lint::check(&[policy], catalog) {
        let is_ignored = options
            .ignored
            .iter()
            .any(|ignore| ignore.matches(&diagnostic));
        if diagnostic.is_error() && !is_ignored {
            let (code, fix) = (diagnostic.lint.code, &diagnostic.fix);
            notes.note(format!("{diagnostic}; fix: {fix} [{code}]"));
        }
    }
}

/// Notes a name in the bypass that looks like a glob.
pub fn about_bypass(bypass: &Bypass, notes: &mut Notes) {
    let mut names = bypass.users.iter().chain(&bypass.groups);
    if let Some(name) = names.find(|name| name.contains('*')) {
        notes.note(format!(
            "a bypass takes exact names, so the * in {name} is not a wildcard"
        ));
    }
}

/// Notes what happens to the policies in the input, which the output is likely to replace.
pub fn about_input_policies(
    input: &[Policy],
    settings: &Settings,
    options: &ResolvedOptions,
    plan: &[PlannedPolicy],
    notes: &mut Notes,
) {
    let last = last_generated(input.iter().flat_map(|policy| &policy.installation));
    for policy in input {
        let Some(installed) = &policy.installation else {
            continue;
        };
        let is_generated = installed.label().is_some();
        match last {
            Some(last) if is_generated => about_differing_options(installed, last, notes),
            _ => about_dropped_options(installed, notes),
        }
        let name = &installed.name;
        if let Some(planned) = plan.iter().find(|planned| planned.name == *name) {
            about_forbidden_changes(installed, options, notes);
            about_moved_rules(policy, planned, settings, notes);
        } else if is_generated && possible_installations(name).any(|stem| stem == options.name) {
            notes.note(format!(
                "the policy {name} is no longer needed; delete it once these are active, and not before"
            ));
        }
    }
}

/// Notes the options of a hand-written policy, of which only the settings are used.
fn about_dropped_options(installed: &Installation, notes: &mut Notes) {
    let written = installed.members_at(&["spec"]).into_iter();
    let options = written.filter(|member| OPTION_KEYS.contains(&member.key.as_str()));
    for member in options.chain(added_keys(installed)) {
        notes.note(format!(
            "only the policy's settings are copied; add its {} again",
            member.key
        ));
    }
}

/// Notes a generated policy whose options give way to those of the last one.
fn about_differing_options(installed: &Installation, last: &Installation, notes: &mut Notes) {
    let options = |policy: &Installation| {
        let added: Value = added_keys(policy)
            .into_iter()
            .map(|member| (member.key, member.value.to_json()))
            .collect();
        let spec = &policy.spec;
        let flags = json!([spec.mode, spec.policy_server]);
        (added, flags, added_conditions(policy))
    };
    if installed.chosen != last.chosen || options(installed) != options(last) {
        notes.note(format!(
            "the policy {} has different options from {}; every policy gets those of {1}, which comes last",
            installed.name, last.name
        ));
    }
}

/// Notes the changes to an installed policy that Kubewarden's controller rejects.
fn about_forbidden_changes(installed: &Installation, options: &ResolvedOptions, notes: &mut Notes) {
    const REMEDY: &str = "install these under another --name, and delete the old policies once the new ones are active";
    let installed_server = match installed.spec.policy_server.as_str() {
        "" => "default",
        name => name,
    };
    if installed_server != options.policy_server.as_deref().unwrap_or("default") {
        notes.note(format!(
            "Kubewarden does not let an installed policy change its --policy-server; {REMEDY}"
        ));
    }
    if options.is_monitor_mode() && !installed.only_monitors() {
        notes.note(format!(
            "Kubewarden does not let an installed policy go from protect to monitor; use --trial, or {REMEDY}"
        ));
    }
}

/// Notes the rules that leave a policy. The versions and the namespace labels that a rule needs decide
/// its policy, so it moves when an edit or a new CRD changes those.
fn about_moved_rules(
    previous: &Policy,
    planned: &PlannedPolicy,
    settings: &Settings,
    notes: &mut Notes,
) {
    if planned.is_mutating() {
        return;
    }
    let kept: BTreeSet<&str> = planned
        .rules
        .iter()
        .map(|&index| settings.rules[index].name.as_str())
        .collect();
    for Rule { name: rule, .. } in &previous.settings.rules {
        if !kept.contains(rule.as_str()) {
            notes.note(format!(
                "rule {rule} needs different API versions or namespace labels than before and leaves {}, so it is not enforced until policy-server has restarted; to avoid that, first install the new form as a second rule",
                planned.name
            ));
        }
    }
}
