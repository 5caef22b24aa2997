//! Globs that no name of their sort can match, such as a negation or a regular expression.

use field_guard_analysis::questions::NameOf;
use field_guard_analysis::questions::prelude::*;
use field_guard_policy::names::is_label;
use field_guard_policy::settings::Rule;

use super::Review;
use super::problem::{NameHint, NameProblem};
use field_guard_apiserver::kinds::{Catalog, Kind};

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

/// The built-in kinds outside RBAC whose objects' names need not be DNS names.
const KINDS_WITH_FREE_NAMES: [&str; 8] = [
    "APIService",
    "CSIDriver",
    "CertificateSigningRequest",
    "ClusterTrustBundle",
    "Event",
    "IPAddress",
    "LeaseCandidate",
    "PodDisruptionBudget",
];

/// What other tools' patterns are written with.
const PATTERN_SYNTAX: [char; 13] = [
    '!', '^', '$', '|', '?', '+', '\\', '(', ')', '[', ']', '{', '}',
];

/// What the names of some sort look like.
#[derive(Clone, Copy)]
enum Form {
    /// A DNS label.
    Label,
    /// A DNS label, or the `""` of a cluster-scoped object.
    Namespace,
    /// A DNS name, or the `""` of the core group.
    Group,
    /// A DNS label in any letter case.
    Kind,
    /// A DNS name, or the start of one in `generateName`.
    ObjectName,
    /// A kind with no schema may be served by another API server, under rules of its own.
    UnknownObjectName,
    /// Whatever can be one segment of a URL.
    FreeObjectName,
}

pub fn review(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    for pattern in rule.patterns() {
        let form = match pattern.name_of {
            NameOf::Group => Form::Group,
            NameOf::Version => Form::Label,
            NameOf::Kind => Form::Kind,
            NameOf::Namespace => Form::Namespace,
            NameOf::Object => form_of_object_names(rule, catalog),
        };
        let written = pattern.glob.to_string();
        if !form.admits(&written) {
            let problem = NameProblem::Impossible {
                name_of: pattern.name_of,
                hint: hint(&written, form),
                written,
                is_for_namespaces: rule.selects_kind("", "v1", "Namespace"),
            };
            review.report(pattern.location, problem);
        }
    }
}

fn form_of_object_names(rule: &Rule, catalog: &Catalog) -> Form {
    let kinds = catalog.selected_by(rule);
    let has_free_names = |kind: &&Kind| {
        kind.group == RBAC_GROUP
            || (kind.is_built_in() && KINDS_WITH_FREE_NAMES.contains(&kind.name.as_str()))
    };
    let knows_groups =
        (rule.groups().iter()).all(|it| it.literal().is_some_and(|it| catalog.has_group(it)));
    if kinds.iter().any(has_free_names) {
        Form::FreeObjectName
    } else if knows_groups {
        Form::ObjectName
    } else {
        Form::UnknownObjectName
    }
}

impl Form {
    /// Whether some name of this form matches a glob.
    fn admits(self, glob: &str) -> bool {
        // A letter may stand wherever any character may.
        let name = glob.replace('*', "a");
        match self {
            Form::Label => is_label(&name),
            Form::Namespace => name.is_empty() || is_label(&name),
            Form::Group => name.is_empty() || is_dns_name(&name),
            Form::Kind => is_label(&name.to_ascii_lowercase()),
            Form::ObjectName => is_dns_name(&name) || is_dns_name(&format!("{name}a")),
            Form::UnknownObjectName => !name.contains(PATTERN_SYNTAX) && !name.contains('/'),
            Form::FreeObjectName => !name.contains(['/', '%']),
        }
    }
}

/// Kubernetes limits the length of the whole, and not that of each part.
fn is_dns_name(name: &str) -> bool {
    let is_allowed = |it: u8| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'-';
    name.split('.').all(|part| {
        !part.is_empty() && part.bytes().all(is_allowed) && part.trim_matches('-') == part
    })
}

fn hint(written: &str, form: Form) -> NameHint {
    if written.starts_with('!') {
        return NameHint::Negation;
    }
    let plain = written.trim_start_matches('^').trim_end_matches('$');
    let plain = plain
        .replace(".*", "*")
        .replace(".+", "*")
        .replace("\\.", ".");
    let plain = match form {
        Form::Kind | Form::UnknownObjectName | Form::FreeObjectName => plain,
        Form::Label | Form::Namespace | Form::Group | Form::ObjectName => plain.to_lowercase(),
    };
    let globs = alternatives(&plain);
    match globs.iter().all(|it| !it.is_empty() && form.admits(it)) {
        true => NameHint::Globs(globs),
        false => NameHint::None,
    }
}

/// What `a|b`, `a, b`, `x-(a|b)` and `x-{a,b}` stand for.
fn alternatives(text: &str) -> Vec<String> {
    let bracketed = text.split_once(['(', '{']).and_then(|(before, rest)| {
        let (choices, after) = rest.split_once([')', '}'])?;
        Some((before, choices, after))
    });
    let (before, choices, after) = bracketed.unwrap_or(("", text, ""));
    let choices = choices.split(['|', ',']);
    choices
        .map(|it| format!("{before}{}{after}", it.trim()))
        .collect()
}
