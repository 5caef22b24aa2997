//! What a user should know about the printed policies, and cannot see in them.

use field_guard_policy::internal::interest::PolicyRole;
use field_guard_policy::internal::{Glob, Settings};

use super::options::Options;
use super::plan::{Instance, OF_MUTATING, OF_VALIDATING, possible_names};
use crate::kinds::{Catalog, Plural};
use crate::lint;
use crate::needs::{self, Versions};
use crate::output::Output;
use crate::policy::{Installation, Policy};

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
    if let Some(stem) = options.name.strip_suffix(OF_MUTATING) {
        output.note(format!(
            "{} is also the name of the mutating policy of --name {stem}; do not install both",
            options.name
        ));
    }
}

/// For a policy that was given, and that the output is likely to replace.
pub fn on_given(
    given: &Installation,
    options: &Options,
    instances: &[Instance],
    output: &mut Output,
) {
    let name = &given.name;
    for key in given.keys_not_carried_over() {
        output.note(format!(
            "only the policy's settings are carried over; add its {key} again"
        ));
    }
    let is_mutating = |it: &Instance| it.role == Some(PolicyRole::Revert);
    let is_replaced = possible_names(name).any(|it| it == options.name);
    match instances.iter().find(|it| it.name == *name) {
        Some(new) if is_mutating(new) != given.spec.mutating => output.note(format!(
            "delete the policy {name} before you apply this: it would change between mutating and validating, and Kubewarden would leave its old webhook behind"
        )),
        None if is_replaced => output.note(format!(
            "the policy {name} is no longer needed; delete it once these are active"
        )),
        None if given.label().is_none() && !name.ends_with(OF_VALIDATING) => output.note(format!(
            "the output is named {}, and would stand beside the policy {name}; to replace that, give --name {name}",
            options.name
        )),
        Some(_) | None => {}
    }
}
