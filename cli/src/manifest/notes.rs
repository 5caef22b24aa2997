//! What a user should know about the printed policies, and cannot see in them.

use std::collections::BTreeSet;

use field_guard_policy::glob::Glob;
use field_guard_policy::settings::Settings;
use serde_json::{Value, json};

use super::names::possible_installations;
use super::options::{Options, added_conditions, added_keys};
use super::plan::Instance;
use crate::lint;
use crate::output::Output;
use field_guard_analysis::needs::{self, Versions};
use field_guard_analysis::policy::{Installation, Policy};
use field_guard_apiserver::kinds::{Catalog, Plural};

pub fn on_needs(settings: &Settings, catalog: &Catalog, output: &mut Output) {
    for rule in settings.rules() {
        for need in needs::of(rule, catalog) {
            if_widened(&need.group, output);
            match &need.plural {
                Some(plural) => if_guessed(plural, &need.subject.to_string(), output),
                None => if_widened(&need.subject, output),
            }
            if need.versions.listed != Versions::as_written(rule).listed {
                output.note(format!(
                    "rule {} judges every write of {} as {}, since not all versions have its fields; the cluster must have that version",
                    rule.name(),
                    need.subject,
                    Vec::from_iter(need.versions.listed).join(" or "),
                ));
            }
        }
    }
}

pub fn if_guessed(plural: &Plural, kind: &str, output: &mut Output) {
    if plural.is_guess() {
        output.note(format!(
            "guessed the plural {} for {kind}; give its CRD with --crd to be sure of that, and of its versions",
            plural.text
        ));
    }
}

fn if_widened(glob: &Glob, output: &mut Output) {
    if glob.literal().is_none() && !glob.matches_everything() {
        output.note(format!(
            "webhook rules have no globs, so {glob} became *; name each one to be sent less"
        ));
    }
}

pub fn on_findings(settings: &Policy, options: &Options, catalog: &Catalog, output: &mut Output) {
    for finding in lint::review(std::slice::from_ref(settings), catalog) {
        if finding.is_fault() && !options.ignored.iter().any(|it| it.covers(&finding)) {
            let (code, fix) = (finding.problem.code(), finding.problem.fix());
            output.note(format!("{finding}; fix: {fix} [{code}]"));
        }
    }
}

pub fn on_options(options: &Options, output: &mut Output) {
    let mut bypassed = options.bypass.users.iter().chain(&options.bypass.groups);
    if let Some(name) = bypassed.find(|it| it.contains('*')) {
        output.note(format!(
            "a bypass takes exact names, so the * in {name} is no glob"
        ));
    }
}

/// The keys of `spec` that narrow or soften a policy, and that `manifest` has a field for.
const OPTION_KEYS: [&str; 8] = [
    "namespaceSelector",
    "objectSelector",
    "matchConditions",
    "mode",
    "policyServer",
    "failurePolicy",
    "timeoutSeconds",
    "timeoutEvalSeconds",
];

/// For the policies that were given, and that the output is likely to replace.
pub fn on_given(
    given: &[Policy],
    settings: &Settings,
    options: &Options,
    instances: &[Instance],
    output: &mut Output,
) {
    let mut installations = given.iter().flat_map(|policy| &policy.installation);
    let last = installations.rfind(|installation| installation.label().is_some());
    for policy in given {
        let Some(installation) = &policy.installation else {
            continue;
        };
        match last.filter(|_| installation.label().is_some()) {
            Some(last) => if_options_differ(installation, last, output),
            None => on_lost_options(installation, output),
        }
        let name = &installation.name;
        match instances.iter().find(|instance| instance.name == *name) {
            Some(instance) => {
                on_refused_changes(installation, options, output);
                if_a_rule_leaves(policy, instance, settings, output);
            }
            None if possible_installations(name).any(|stem| stem == options.name) => {
                output.note(format!(
                    "the policy {name} is no longer needed; delete it once these are active, and not before"
                ));
            }
            None if installation.label().is_none() => output.note(format!(
                "the output is named {}, and would stand beside the policy {name}; delete that one once these are active",
                options.name
            )),
            None => {}
        }
    }
}

fn on_lost_options(given: &Installation, output: &mut Output) {
    let written = given.members_at(&["spec"]).into_iter();
    let options = written.filter(|member| OPTION_KEYS.contains(&&*member.key));
    for member in options.chain(added_keys(given)) {
        output.note(format!(
            "only the policy's settings are carried over; add its {} again",
            member.key
        ));
    }
}

fn if_options_differ(given: &Installation, last: &Installation, output: &mut Output) {
    let options = |policy: &Installation| {
        let keys = added_keys(policy).into_iter();
        let added: Value = keys
            .map(|member| (member.key, member.value.to_json()))
            .collect();
        let spec = &policy.spec;
        let flags = json!([spec.mode, spec.policy_server, spec.timeout_seconds]);
        (added, flags, added_conditions(policy))
    };
    if given.chosen != last.chosen || options(given) != options(last) {
        output.note(format!(
            "the policy {} has other options than {}; every policy gets those of {1}, which comes last",
            given.name, last.name
        ));
    }
}

/// For the changes to an installed policy that Kubewarden's controller refuses.
fn on_refused_changes(given: &Installation, options: &Options, output: &mut Output) {
    const REMEDY: &str = "install these under another --name, and delete the old policies once the new ones are active";
    let server = |name: Option<&str>| {
        name.filter(|name| !name.is_empty())
            .unwrap_or("default")
            .to_owned()
    };
    if server(Some(&given.spec.policy_server)) != server(options.policy_server.as_deref()) {
        output.note(format!(
            "Kubewarden does not let an installed policy change its --policy-server; {REMEDY}"
        ));
    }
    if options.only_monitors() && !given.only_monitors() {
        output.note(format!(
            "Kubewarden does not let an installed policy go from protect to monitor; use --trial, or {REMEDY}"
        ));
    }
}

/// A rule's own needs decide its policy, so it moves when an edit or a new CRD changes those.
fn if_a_rule_leaves(given: &Policy, instance: &Instance, settings: &Settings, output: &mut Output) {
    let kept = instance
        .rules
        .iter()
        .map(|index| settings.rules()[*index].name());
    let kept: BTreeSet<&str> = kept.collect();
    let rules = given.settings.rules().iter().map(|rule| rule.name());
    for rule in rules.filter(|rule| !instance.is_mutating() && !kept.contains(rule)) {
        output.note(format!(
            "rule {rule} needs other API versions than before and leaves {}, so it is off until policy-server has restarted; to avoid that, first install the new form as a second rule",
            instance.name
        ));
    }
}
