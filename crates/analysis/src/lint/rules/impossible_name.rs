//! Finds a glob in `apiGroups`, `apiVersions`, `kinds`, `namespaces` or `names` that no such name can
//! match, such as a negation or a regular expression. In a glob, only `*` is special.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [ConfigMap]
//! namespaces: ["!dev-*"]
//! createOnly: [data]
//! ```
//!
//! **Fix:** List plain globs. To leave namespaces out, use `manifest --namespace-selector`, or a
//! condition with `notMatches` on `metadata.namespace`. For the kind Namespace, test `metadata.name`.
//!
//! RBAC objects and a few other built-in kinds may have almost any name. For them, only `/` and `%` are
//! impossible in `names`.

use field_guard_apiserver::kinds::Kind;
use field_guard_policy::glob::Glob;
use field_guard_policy::names::is_label;
use field_guard_policy::quote::quoted;
use field_guard_policy::settings::Rule;

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic, key};
use crate::lint::paths;
use crate::lint::wording::quoted_list;

pub(super) const LINT: Lint = Lint::error("impossible-name", Topic::Names, 6);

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

/// The special characters of other tools' patterns.
const PATTERN_SYNTAX: [char; 13] = [
    '!', '^', '$', '|', '?', '+', '\\', '(', ')', '[', ']', '{', '}',
];

/// What a valid name looks like.
#[derive(Clone, Copy)]
enum NameFormat {
    /// A DNS name, or the `""` of the core group.
    Group,
    /// A DNS label.
    Version,
    /// A DNS label in any letter case.
    Kind,
    /// A DNS label, or the `""` of a cluster-scoped object.
    Namespace,
    /// A DNS name, or the start of one in `generateName`.
    DnsObjectName,
    /// A name of a kind with no schema, which another API server may serve under rules of its own.
    UnknownObjectName,
    /// Anything that can be one segment of a URL.
    FreeObjectName,
}

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    let rule = context.rule;
    let lists = [
        ("apiGroups", Some(&rule.api_groups), NameFormat::Group),
        (
            "apiVersions",
            rule.api_versions.as_ref(),
            NameFormat::Version,
        ),
        ("kinds", Some(&rule.kinds), NameFormat::Kind),
        (
            "namespaces",
            rule.namespaces.as_ref(),
            NameFormat::Namespace,
        ),
        ("names", rule.names.as_ref(), object_name_format(context)),
    ];
    for (list, globs, format) in lists {
        let globs = globs.into_iter().flat_map(|globs| globs.iter());
        for (index, glob) in globs.map(Glob::to_string).enumerate() {
            if !format.can_match(&glob) {
                let message = format!(
                    "no {} can match {}, in which only * is special",
                    format.noun(),
                    quoted(&glob)
                );
                report.at(key(list).index(index), message, fix(&glob, format, rule));
            }
        }
    }
}

fn object_name_format(context: &RuleContext<'_>) -> NameFormat {
    let has_free_names = |kind: &&Kind| {
        kind.group == RBAC_GROUP
            || (kind.is_built_in() && KINDS_WITH_FREE_NAMES.contains(&kind.name.as_str()))
    };
    let is_known = |group: &Glob| {
        group
            .literal()
            .is_some_and(|group| context.catalog.has_group(group))
    };
    if context.kinds.iter().any(has_free_names) {
        NameFormat::FreeObjectName
    } else if context.rule.api_groups.iter().all(is_known) {
        NameFormat::DnsObjectName
    } else {
        NameFormat::UnknownObjectName
    }
}

impl NameFormat {
    /// Whether a glob matches some name of this format.
    fn can_match(self, glob: &str) -> bool {
        // A letter is valid wherever any character is.
        let name = glob.replace('*', "a");
        match self {
            NameFormat::Group => name.is_empty() || is_dns_name(&name),
            NameFormat::Version => is_label(&name),
            NameFormat::Kind => is_label(&name.to_ascii_lowercase()),
            NameFormat::Namespace => name.is_empty() || is_label(&name),
            NameFormat::DnsObjectName => is_dns_name(&name) || is_dns_name(&format!("{name}a")),
            NameFormat::UnknownObjectName => !name.contains(PATTERN_SYNTAX) && !name.contains('/'),
            NameFormat::FreeObjectName => !name.contains(['/', '%']),
        }
    }

    fn allows_uppercase(self) -> bool {
        matches!(
            self,
            NameFormat::Kind | NameFormat::UnknownObjectName | NameFormat::FreeObjectName
        )
    }

    fn noun(self) -> &'static str {
        match self {
            NameFormat::Group => "API group",
            NameFormat::Version => "API version",
            NameFormat::Kind => "kind",
            NameFormat::Namespace => "namespace",
            NameFormat::DnsObjectName
            | NameFormat::UnknownObjectName
            | NameFormat::FreeObjectName => "name",
        }
    }
}

/// Whether a string is a DNS name. Kubernetes limits the length of the whole, but not of each part.
fn is_dns_name(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    name.split('.').all(|part| {
        !part.is_empty() && part.bytes().all(is_allowed) && part.trim_matches('-') == part
    })
}

fn fix(glob: &str, format: NameFormat, rule: &Rule) -> String {
    if glob.starts_with('!') {
        return fix_for_negation(format, rule);
    }
    let unanchored = glob.trim_start_matches('^').trim_end_matches('$');
    let mut plain = unanchored
        .replace(".*", "*")
        .replace(".+", "*")
        .replace("\\.", ".");
    if !format.allows_uppercase() {
        plain = plain.to_lowercase();
    }
    let globs = expand_alternatives(&plain);
    if globs
        .iter()
        .all(|glob| !glob.is_empty() && format.can_match(glob))
    {
        format!("write {}", quoted_list(&globs))
    } else {
        format!(
            "list each {} that is meant, with * for any run of characters",
            format.noun()
        )
    }
}

fn fix_for_negation(format: NameFormat, rule: &Rule) -> String {
    let condition = |field| format!("when: [{{path: metadata.{field}, notMatches: [A, B-*]}}]");
    match format {
        NameFormat::Namespace if rule.selects_kind("", "v1", "Namespace") => {
            format!(
                "leave Namespaces out with {}, in a rule for that kind alone",
                condition("name")
            )
        }
        NameFormat::Namespace => format!(
            "leave namespaces out with {}, or with manifest --namespace-selector '{} notin (A,B)'",
            condition("namespace"),
            paths::NAMESPACE_NAME_LABEL
        ),
        NameFormat::DnsObjectName | NameFormat::UnknownObjectName | NameFormat::FreeObjectName => {
            format!("leave objects out with {}", condition("name"))
        }
        NameFormat::Group | NameFormat::Version | NameFormat::Kind => {
            format!(
                "nothing can be left out here: list each {} that is meant",
                format.noun()
            )
        }
    }
}

/// Expands `a|b`, `a, b`, `x-(a|b)` or `x-{a,b}` into one string for each alternative.
fn expand_alternatives(pattern: &str) -> Vec<String> {
    let bracketed = pattern.split_once(['(', '{']).and_then(|(before, rest)| {
        let (choices, after) = rest.split_once([')', '}'])?;
        Some((before, choices, after))
    });
    let (before, choices, after) = bracketed.unwrap_or(("", pattern, ""));
    choices
        .split(['|', ','])
        .map(|choice| format!("{before}{}{after}", choice.trim()))
        .collect()
}
