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

use field_guard_policy::names::is_label;

use crate::lint::paths::NAMESPACE_NAME_LABEL;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("impossible-name");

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

pub(super) fn check(context: &RuleContext<'_>) {
    let rule = context.rule;
    let check_list = |list: &str, globs: Option<&[Glob]>, format: NameFormat| {
        for (index, glob) in globs.unwrap_or_default().iter().enumerate() {
            let glob = glob.to_string();
            if !format.can_match(&glob) {
                let (noun, written) = (format.noun(), quoted(&glob));
                let message =
                    format!("no {noun} can match {written}, because only * is special in a glob");
                let (location, fix) = (key(list).index(index), fix(&glob, format, rule));
                context.report(LINT).at(location, message, fix);
            }
        }
    };
    let (versions, namespaces) = (rule.api_versions.as_deref(), rule.namespaces.as_deref());
    check_list("apiGroups", Some(&rule.api_groups), NameFormat::Group);
    check_list("apiVersions", versions, NameFormat::Version);
    check_list("kinds", Some(&rule.kinds), NameFormat::Kind);
    check_list("namespaces", namespaces, NameFormat::Namespace);
    check_list("names", rule.names.as_deref(), object_name_format(context));
}

/// The format of the names of the rule's objects.
fn object_name_format(context: &RuleContext<'_>) -> NameFormat {
    let has_free_names = |kind: &&Kind| {
        kind.group == RBAC_GROUP
            || (kind.is_built_in() && KINDS_WITH_FREE_NAMES.contains(&kind.name.as_str()))
    };
    let has_group = |group: &str| context.catalog.has_group(group);
    let is_known = |group: &Glob| group.literal().is_some_and(has_group);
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

/// The plain globs that a pattern probably means, or else general advice.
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
    let is_valid = |glob: &String| !glob.is_empty() && format.can_match(glob);
    if globs.iter().all(is_valid) {
        format!("write {}", quoted_list(&globs))
    } else {
        let noun = format.noun();
        format!("list each {noun} separately, and use * for any sequence of characters")
    }
}

/// How to leave some names out, which a glob cannot do.
fn fix_for_negation(format: NameFormat, rule: &Rule) -> String {
    let condition = |field| format!("when: [{{path: metadata.{field}, notMatches: [A, B-*]}}]");
    let (by_name, by_namespace, noun) = (condition("name"), condition("namespace"), format.noun());
    match format {
        NameFormat::Namespace if rule.selects_kind("", "v1", "Namespace") => {
            format!("leave Namespaces out with {by_name}, in a rule for that kind alone")
        }
        NameFormat::Namespace => format!(
            "leave namespaces out with {by_namespace}, or with manifest --namespace-selector '{NAMESPACE_NAME_LABEL} notin (A,B)'"
        ),
        NameFormat::Group | NameFormat::Version | NameFormat::Kind => {
            format!("this list has no negation, so list each {noun} that you want")
        }
        _ => format!("leave objects out with {by_name}"),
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
