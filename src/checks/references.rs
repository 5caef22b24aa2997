//! `references`: fields that name other objects.

use std::collections::BTreeSet;

use super::{Found, Problem, Referent, Unchecked, Violation, entry_of, start};
use crate::json::Node;
use crate::lookup::{Lookups, ObjectRef};
use crate::names::{is_label, is_object_name, split_api_version};
use crate::request::Request;
use crate::settings::{Check, Reference, Rule, Target};
use crate::value::{Equivalence, is_unset};
use crate::walk::{Place, Sides};

/// Checks the entries whose `required` is as given.
pub fn check<'a>(
    request: &Request<'a>,
    rule: &'a Rule,
    required: bool,
    lookups: &mut Lookups<'_>,
    found: &mut Found<'_, 'a>,
) {
    if request.objects.new.is_none() || !rule.references.iter().any(|it| it.required == required) {
        return;
    }
    let each_reference = |object, visit: &mut dyn FnMut(&Place<'a>, usize, Resolved<'a>)| {
        start(request, Sides::of(None, object), rule, Check::References).select(&mut |spot| {
            let entries = spot
                .arrivals()
                .filter_map(|it| entry_of(&rule.references, it));
            let mut entries: Vec<_> = entries.filter(|(_, it)| it.required == required).collect();
            entries.dedup_by_key(|(index, _)| *index);
            for (index, entry) in entries {
                for (place, value) in spot.place.incoming_items() {
                    if let Some(resolved) = resolve(request, entry, value) {
                        visit(&place, index, resolved);
                    }
                }
            }
        });
    };

    let mut already_held = BTreeSet::new();
    each_reference(request.objects.old, &mut |_, entry, resolved| {
        already_held.insert((entry, resolved));
    });
    each_reference(request.objects.new, &mut |place, entry, resolved| {
        let reference = (entry, resolved);
        if already_held.contains(&reference) {
            return;
        }
        let mut report = |it| found(Violation::new(place, Problem::Reference(it)));
        match reference.1 {
            Resolved::Unchecked { name, reason, .. } => report(Referent::Unchecked(name, reason)),
            Resolved::Object {
                target,
                namespace,
                name,
            } => {
                let object = ObjectRef {
                    api_version: target.api_version.clone(),
                    kind: target.kind.clone(),
                    namespace: namespace.map(str::to_owned),
                    name: name.to_owned(),
                };
                if let Err(miss) = lookups.find(&object) {
                    found(Violation::new(
                        place,
                        Problem::Reference(Referent::Missed(&object, miss)),
                    ));
                }
            }
        }
    });
}

/// What a reference means. Two that mean the same are equal, however they are spelt.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Resolved<'a> {
    Object {
        target: &'a Target,
        namespace: Option<&'a str>,
        name: &'a str,
    },
    Unchecked {
        name: &'a str,
        reason: Unchecked,
        identity: String,
    },
}

/// A reference as the object gives it.
#[derive(Debug, Default)]
struct Written<'a> {
    name: &'a str,
    kind: Option<&'a str>,
    group: Option<&'a str>,
    namespace: Option<&'a str>,
}

impl<'a> Written<'a> {
    /// `None` if the value has a shape that no reference has.
    fn read(value: Node<'a>) -> Option<Self> {
        if !value.is_map() {
            let name = value.text()?;
            return Some(Written {
                name,
                ..Written::default()
            });
        }
        let text = |key| match value.get(key).filter(|it| !is_unset(*it)) {
            Some(field) => field.text().map(Some),
            None => Some(None),
        };
        let filled = |key| Some(text(key)?.filter(|it| !it.is_empty()));
        let versioned_group = filled("apiVersion")?.map(|it| split_api_version(it).0);
        Some(Written {
            name: text("name")?.unwrap_or_default(),
            kind: filled("kind")?,
            group: versioned_group.or(text("apiGroup")?),
            namespace: filled("namespace")?,
        })
    }
}

/// `None` where the name is empty, which is no reference.
fn resolve<'a>(
    request: &Request<'a>,
    entry: &'a Reference,
    value: Node<'a>,
) -> Option<Resolved<'a>> {
    let Some(written) = Written::read(value) else {
        return Some(Resolved::Unchecked {
            name: "",
            reason: Unchecked::NotAReference,
            identity: Equivalence::default().fingerprint(value),
        });
    };
    let name = Some(written.name).filter(|name| !name.is_empty())?;
    let object = || {
        let target = target(entry, &written)?;
        let namespace = namespace(request, entry, &written)?;
        let object = Resolved::Object {
            target,
            namespace,
            name,
        };
        is_object_name(name)
            .then_some(object)
            .ok_or(Unchecked::InvalidName)
    };
    Some(object().unwrap_or_else(|reason| {
        let parts = [written.kind, written.group, written.namespace];
        let identity = parts.map(Option::unwrap_or_default).join("\0");
        Resolved::Unchecked {
            name,
            reason,
            identity,
        }
    }))
}

fn target<'a>(entry: &'a Reference, written: &Written<'_>) -> Result<&'a Target, Unchecked> {
    if written.kind.is_none() && entry.targets.len() > 1 {
        return Err(Unchecked::AmbiguousKind);
    }
    let mut fitting = entry.targets.iter().filter(|target| {
        written.kind.is_none_or(|kind| kind == target.kind)
            && written.group.is_none_or(|group| group == target.group())
    });
    // Any version of a kind finds the same object, but another group does not.
    let first = fitting.next().ok_or(Unchecked::NotATarget)?;
    let is_certain = fitting.all(|other| other.group() == first.group());
    is_certain.then_some(first).ok_or(Unchecked::AmbiguousKind)
}

fn namespace<'a>(
    request: &Request<'a>,
    entry: &'a Reference,
    written: &Written<'a>,
) -> Result<Option<&'a str>, Unchecked> {
    let home = entry.namespace.as_deref().unwrap_or(request.namespace());
    let namespace = written.namespace.unwrap_or(home);
    if namespace != home && !entry.cross_namespace && !request.is_cluster_scoped() {
        return Err(Unchecked::OtherNamespace);
    }
    match namespace {
        "" => Ok(None),
        name if is_label(name) => Ok(Some(name)),
        _ => Err(Unchecked::InvalidNamespace),
    }
}
