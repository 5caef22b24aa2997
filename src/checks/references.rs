//! `references`: fields that name other objects.

use super::{
    CheckContext, Enforcement, OnViolation, RawReference, UncheckedReason, Violation, ViolationKind,
};
use crate::budget::{self, Work};
use crate::json::JsonRef;
use crate::lookup::{Lookup, ObjectRef};
use crate::names::{is_label, is_object_name, split_api_version};
use crate::request::Request;
use crate::settings::{OtherKinds, Reference, Target};
use crate::sorted::{SortedStrings, StringPool};
use crate::value::{Equivalence, is_unset, write_quoted};
use crate::walk::{Dependencies, IncomingItem, ObjectField, WalkNode};

/// Reports each new or changed reference whose object is not found.
pub fn check<'a>(
    context: &CheckContext<'a, '_>,
    entries: &'a [Reference],
    enforcement: Enforcement,
    on_violation: &mut OnViolation<'_, 'a>,
) {
    let search = ReferenceSearch {
        request: &context.request,
        entries,
        enforcement,
    };
    let mut existing: Option<SortedStrings> = None;
    let stored_references = || {
        let mut identities = StringPool::default();
        search.run(&context.stored(), &mut |reference| {
            identities.push(|out| reference.push_identity(out));
        });
        identities.sorted()
    };
    let mut identity = String::new();
    search.run(&context.incoming(), &mut |reference| {
        identity.clear();
        reference.push_identity(&mut identity);
        let existing = existing.get_or_insert_with(stored_references);
        if existing.find(&identity).is_none() {
            check_reference(reference, context.lookups, on_violation);
        }
    });
}

/// Looks up one reference, and reports it unless its object is found.
fn check_reference<'a>(
    reference: &FoundReference<'_, 'a>,
    lookups: &dyn Lookup,
    on_violation: &mut OnViolation<'_, 'a>,
) {
    let mut report = |kind: ViolationKind<'_>| {
        let field = reference.parent.of_incoming(reference.item);
        on_violation(Violation::new(&field, kind).depending_on(reference.dependencies));
    };
    match reference.resolution {
        Resolution::Unchecked(written, reason) => {
            report(ViolationKind::UncheckedReference(written, reason))
        }
        Resolution::Object {
            target,
            namespace,
            name,
        } => {
            let object = ObjectRef::new(target, namespace, name.to_owned());
            if let Err(error) = lookups.find(&object) {
                report(ViolationKind::UnresolvedReference(&object, error));
            }
        }
    }
}

/// Finds the references that some entries select.
struct ReferenceSearch<'s, 'a> {
    request: &'s Request<'a>,
    entries: &'a [Reference],
    enforcement: Enforcement,
}

impl<'a> ReferenceSearch<'_, 'a> {
    /// Visits the references in one object.
    fn run(&self, object: &WalkNode<'a, '_>, visit: &mut dyn FnMut(&FoundReference<'_, 'a>)) {
        object.select(&mut |node| {
            for index in budget::until_exhausted(node.entries()) {
                let entry = self.entries.get(index);
                let Some(entry) = entry.filter(|entry| self.enforcement.is_used_by(&entry.info()))
                else {
                    continue;
                };
                for item in node.field.incoming_items() {
                    if let Some(resolution) = resolve(self.request, entry, item.value)
                        && resolution.enforcement_in(entry) == self.enforcement
                    {
                        visit(&FoundReference {
                            entry: index,
                            parent: &node.field,
                            item,
                            resolution,
                            dependencies: node.dependencies_of(index),
                        });
                    }
                }
            }
        });
    }
}

/// One reference in an object.
struct FoundReference<'m, 'a> {
    entry: usize,
    /// The field where the entry's path ends: the reference itself, or the list that holds it.
    parent: &'m ObjectField<'a>,
    item: IncomingItem<'a>,
    resolution: Resolution<'a>,
    dependencies: Dependencies,
}

/// What a reference points to.
#[derive(Clone, Copy)]
enum Resolution<'a> {
    Object {
        target: &'a Target,
        namespace: Option<&'a str>,
        name: &'a str,
    },
    Unchecked(RawReference<'a>, UncheckedReason),
}

impl Resolution<'_> {
    /// The enforcement that an entry gives a violation of this reference.
    fn enforcement_in(&self, entry: &Reference) -> Enforcement {
        let is_tolerated = entry.other_kinds == Some(OtherKinds::Warn)
            && matches!(self, Resolution::Unchecked(_, UncheckedReason::NotATarget));
        if entry.required && !is_tolerated {
            Enforcement::RuleAction
        } else {
            Enforcement::WarnOnly
        }
    }
}

impl FoundReference<'_, '_> {
    /// Appends a string that is the same for two references of one entry that mean the same,
    /// however they are written.
    fn push_identity(&self, out: &mut String) {
        out.push_str(itoa::Buffer::new().format(self.entry));
        match self.resolution {
            Resolution::Object {
                target,
                namespace,
                name,
            } => {
                // None of these can contain a space.
                let namespace = namespace.unwrap_or_default();
                for part in [name, namespace, &target.kind, target.group()] {
                    out.extend([" ", part]);
                }
            }
            Resolution::Unchecked(_, UncheckedReason::NotAReference) => {
                out.push('!');
                Equivalence::default().write_canonical_form(self.item.value, out);
            }
            Resolution::Unchecked(written, reason) => {
                out.extend(["?", itoa::Buffer::new().format(reason as u8)]);
                let name = Some(written.name);
                for part in [name, written.kind, written.group, written.namespace] {
                    write_quoted(part.unwrap_or_default(), out);
                }
            }
        }
    }
}

impl<'a> RawReference<'a> {
    /// Reads a reference. `None` if the value is neither a string nor a map of strings.
    fn read(value: JsonRef<'a>) -> Option<Self> {
        if !value.is_map() {
            let name = value.as_str()?;
            return Some(RawReference {
                name,
                ..RawReference::default()
            });
        }
        // The outer `None` is for a field that is not a string, and the inner one for a field that
        // is unset.
        let text = |key| match value.get(key).filter(|field| !is_unset(*field)) {
            Some(field) => {
                let text = field.as_str()?;
                budget::spend(Work::Read(text.len()));
                Some(Some(text))
            }
            None => Some(None),
        };
        let non_empty = |key| Some(text(key)?.filter(|text| !text.is_empty()));
        let versioned_group =
            non_empty("apiVersion")?.map(|api_version| split_api_version(api_version).0);
        Some(RawReference {
            name: text("name")?.unwrap_or_default(),
            kind: non_empty("kind")?,
            group: versioned_group.or(text("apiGroup")?),
            namespace: non_empty("namespace")?,
        })
    }
}

/// Works out which object a value refers to. `None` if the name is empty, which is not a reference.
fn resolve<'a>(
    request: &Request<'a>,
    entry: &'a Reference,
    value: JsonRef<'a>,
) -> Option<Resolution<'a>> {
    let Some(written) = RawReference::read(value) else {
        let reason = UncheckedReason::NotAReference;
        return Some(Resolution::Unchecked(RawReference::default(), reason));
    };
    let name = Some(written.name).filter(|name| !name.is_empty())?;
    budget::spend(Work::Read(80 + 2 * name.len().min(256)));
    let object = || {
        let target = target(entry, &written)?;
        let namespace = namespace(request, entry, &written)?;
        if !is_object_name(name) {
            return Err(UncheckedReason::InvalidName);
        }
        Ok(Resolution::Object {
            target,
            namespace,
            name,
        })
    };
    Some(object().unwrap_or_else(|reason| Resolution::Unchecked(written, reason)))
}

/// The one of the entry's targets that a reference means.
fn target<'a>(
    entry: &'a Reference,
    written: &RawReference<'_>,
) -> Result<&'a Target, UncheckedReason> {
    if written.kind.is_none() && entry.targets.len() > 1 {
        return Err(UncheckedReason::AmbiguousKind);
    }
    let mut fitting = entry.targets.iter().filter(|target| {
        budget::spend(Work::Read(
            10 + target.kind.len() + target.api_version.len(),
        ));
        written.kind.is_none_or(|kind| kind == target.kind)
            && written.group.is_none_or(|group| group == target.group())
    });
    // Any version of a kind finds the same object, but another group does not.
    let first = fitting.next().ok_or(UncheckedReason::NotATarget)?;
    let is_certain = fitting.all(|other| other.group() == first.group());
    is_certain
        .then_some(first)
        .ok_or(UncheckedReason::AmbiguousKind)
}

/// The namespace in which to look up a reference.
fn namespace<'a>(
    request: &Request<'a>,
    entry: &'a Reference,
    written: &RawReference<'a>,
) -> Result<Option<&'a str>, UncheckedReason> {
    let default = entry.namespace.as_deref().unwrap_or(request.namespace());
    let namespace = written.namespace.unwrap_or(default);
    budget::spend(Work::Read(2 * namespace.len()));
    if namespace != default && !entry.cross_namespace && !request.is_cluster_scoped() {
        return Err(UncheckedReason::OtherNamespace);
    }
    match namespace {
        "" => Ok(None),
        name if is_label(name) => Ok(Some(name)),
        _ => Err(UncheckedReason::InvalidNamespace),
    }
}
