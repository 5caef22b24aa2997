//! Kinds that are nearly right. No rule would meet such an object, so it would pass.

use std::collections::BTreeMap;

use field_guard_policy::quote::quoted;

use field_guard_analysis::policy::Policy;
use field_guard_apiserver::kinds::Catalog;
use field_guard_deploy::objects::Object;
use field_guard_manifests::error::{Errors, Result};
use field_guard_manifests::notes::Notes;

#[derive(Debug, thiserror::Error)]
#[error(
    "the kind {written} differs only in case from {other}, which {source_of_other} has; to Kubernetes they are not the same"
)]
struct WrongCase {
    written: String,
    other: String,
    source_of_other: String,
}

/// A group and a kind.
type Name<'a> = (&'a str, &'a str);

pub fn check_kinds<'o>(
    objects: impl Iterator<Item = &'o Object>,
    policies: &[Policy],
    catalog: &Catalog,
    notes: &mut Notes,
) -> Result<()> {
    let mut unknown: BTreeMap<Name<'_>, &Object> = BTreeMap::new();
    for object in objects {
        let (group, kind) = (&object.identity.group, &object.identity.kind);
        if catalog.find(group, kind).is_none() {
            unknown.entry((group, kind)).or_insert(object);
        }
    }
    let (mut errors, mut earlier) = (Errors::default(), BTreeMap::new());
    for (name, object) in unknown {
        let origin = &object.document.origin;
        let twin = earlier.insert(full(name).to_ascii_lowercase(), (name, origin));
        let other = in_the_catalog(name, catalog)
            .or_else(|| in_a_rule(name, policies))
            .or_else(|| twin.map(|(twin, origin)| (full(twin), origin.to_string())));
        match other {
            Some((other, source_of_other)) => errors.push(origin.error(WrongCase {
                written: quoted(&full(name)),
                other: quoted(&other),
                source_of_other,
            })),
            None => {
                if let Some(right) = in_another_group(name, catalog) {
                    notes.note(format!(
                        "{origin}: Kubernetes has no kind {}, so no rule for {} meets it; see its apiVersion",
                        quoted(&full(name)),
                        quoted(&right)
                    ));
                }
            }
        }
    }
    errors.into_result()
}

/// As kubectl writes it, such as `Deployment.apps`.
fn full((group, kind): Name<'_>) -> String {
    match group {
        "" => kind.to_owned(),
        _ => format!("{kind}.{group}"),
    }
}

/// The other spelling, and who has it.
fn in_the_catalog((group, kind): Name<'_>, catalog: &Catalog) -> Option<(String, String)> {
    let known = (catalog.all())
        .find(|it| it.name.eq_ignore_ascii_case(kind) && it.group.eq_ignore_ascii_case(group))?;
    let source = if known.is_built_in() {
        "Kubernetes"
    } else {
        "a CRD"
    };
    Some((full((&known.group, &known.name)), source.to_owned()))
}

fn in_a_rule((group, kind): Name<'_>, policies: &[Policy]) -> Option<(String, String)> {
    let lowercase_group = group.to_ascii_lowercase();
    let mut rules = policies.iter().flat_map(|it| it.settings.rules());
    rules.find_map(|rule| {
        let is_met = rule.groups().matches(group) && rule.kinds().matches(kind);
        let mut named = rule.kinds().iter().filter_map(|it| it.literal());
        let other = named.find(|it| it.eq_ignore_ascii_case(kind))?;
        let source = format!("the rule {}", quoted(rule.name()));
        (!is_met && rule.groups().matches(&lowercase_group))
            .then(|| (full((&lowercase_group, other)), source))
    })
}

/// Only Kubernetes can have a group with no dot, such as the former `extensions`.
fn in_another_group((group, kind): Name<'_>, catalog: &Catalog) -> Option<String> {
    let known = catalog
        .all()
        .find(|it| it.is_built_in() && it.name == kind)?;
    (!group.contains('.') || catalog.is_built_in_group(group))
        .then(|| full((&known.group, &known.name)))
}
