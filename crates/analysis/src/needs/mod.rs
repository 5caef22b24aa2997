//! Which requests the API server must send for a rule to do its work.
//!
//! The library says which operations and which parts of an object a rule judges. This module knows
//! through which resources, subresources and versions the API server lets those be written.

mod doors;
mod versions;

use field_guard_policy::glob::Glob;
use field_guard_policy::settings::Rule;

pub use doors::Door;
use field_guard_apiserver::kinds::{Catalog, Kind, Plural};
pub use versions::{ANY as ANY_VERSION, Versions};

/// One resource or subresource, and one operation on it.
pub struct Need {
    pub group: Glob,
    /// The kind, or for `scale` the resource, as the rule writes it.
    pub subject: Glob,
    /// `None` where a glob stands for any number of resources.
    pub plural: Option<Plural>,
    pub door: Door,
    /// Every such request must be judged in one of these.
    pub versions: Versions,
}

impl Need {
    /// Whether it is for a version of this very kind, and not only through a glob.
    pub fn is_for(&self, kind: &Kind) -> bool {
        self.group.literal() == Some(&kind.group)
            && self
                .plural
                .as_ref()
                .is_some_and(|it| it.text == kind.plural)
    }

    /// As a webhook rule's `resources` lists it.
    pub fn resource(&self) -> String {
        let plural = self.plural.as_ref().map_or("*", |it| &it.text);
        match self.door.subresource {
            "" => plural.to_owned(),
            subresource => format!("{plural}/{subresource}"),
        }
    }
}

pub fn of(rule: &Rule, catalog: &Catalog) -> Vec<Need> {
    let mut needs = Vec::new();
    for Named { group, name } in named(rule, rule.kinds(), |kind| &kind.name, catalog) {
        let meant =
            catalog.versions_by_kind(|it| name.matches(&it.name) && group.matches(&it.group));
        let is_one_kind = name.literal().is_some() && group.literal().is_some();
        let known = meant
            .first()
            .filter(|_| is_one_kind)
            .map_or(&[][..], |it| it);
        let plural = name.literal().map(|name| match meant.first() {
            Some(versions) => Plural::known(&versions[0].plural),
            None => Plural::guess(name),
        });
        let subject = Subject {
            group,
            name: &name,
            plural,
            known,
        };
        needs.extend(subject.needs(rule, doors::of(rule, known, &meant.concat())));
        for kind in meant.iter().filter(|it| !is_one_kind && it.len() > 1) {
            needs.extend(beyond_a_glob(rule, kind));
        }
    }
    let scaled = rule.scaled_resources().map_or(&[][..], |globs| globs);
    for Named { group, name } in named(rule, scaled, |kind| &kind.plural, catalog) {
        let is_it =
            |it: &Kind| name.literal() == Some(&it.plural) && group.literal() == Some(&it.group);
        let subject = Subject {
            group,
            name: &name,
            plural: name.literal().map(Plural::known),
            known: &catalog.versions_by_kind(is_it).concat(),
        };
        needs.extend(subject.needs(rule, [Door::SCALE]));
    }
    needs
}

/// A kind that a glob stands for is sent as it is written, which is not enough if some of its
/// versions lack the rule's fields.
fn beyond_a_glob(rule: &Rule, kind: &[&Kind]) -> Vec<Need> {
    let mut needs = of_versions(rule, kind);
    needs.retain(|it| it.versions.listed != Versions::as_written(rule).listed);
    needs
}

/// What a rule needs of one known kind, whether it names the kind or selects it by a glob.
pub fn of_kind(rule: &Rule, group: &str, name: &str, catalog: &Catalog) -> Vec<Need> {
    if !(rule.groups().matches(group) && rule.kinds().matches(name)) {
        return Vec::new();
    }
    let kinds = catalog.versions_by_kind(|kind| kind.group == group && kind.name == name);
    kinds
        .iter()
        .flat_map(|kind| of_versions(rule, kind))
        .collect()
}

/// `kind` has all versions of one kind.
fn of_versions(rule: &Rule, kind: &[&Kind]) -> Vec<Need> {
    let subject = Subject {
        group: &Glob::exactly(&kind[0].group),
        name: &Glob::exactly(&kind[0].name),
        plural: Some(Plural::known(&kind[0].plural)),
        known: kind,
    };
    subject.needs(rule, doors::of(rule, kind, kind))
}

/// What a [`Need`] is about.
struct Subject<'a> {
    group: &'a Glob,
    name: &'a Glob,
    plural: Option<Plural>,
    /// Its versions, if it is one kind and has a schema.
    known: &'a [&'a Kind],
}

impl Subject<'_> {
    fn needs(&self, rule: &Rule, doors: impl IntoIterator<Item = Door>) -> Vec<Need> {
        let through = |door: Door| {
            let all = versions::of(rule, self.known, door.subresource).into_iter();
            all.map(move |versions| Need {
                group: self.group.clone(),
                subject: self.name.clone(),
                plural: self.plural.clone(),
                door,
                versions,
            })
        };
        doors.into_iter().flat_map(through).collect()
    }
}

/// A kind or a resource in a group.
struct Named<'r> {
    group: &'r Glob,
    name: Glob,
}

/// Each of the rule's groups with each of the names that may be in it. A rule for Pods and
/// Deployments in "" and apps does not mean Pods in apps, but a group with no CRD may have any kind.
fn named<'r>(
    rule: &'r Rule,
    names: &[Glob],
    name_of: fn(&Kind) -> &String,
    catalog: &Catalog,
) -> Vec<Named<'r>> {
    let is_built_in = |group: &Glob| {
        let literal = group.literal();
        literal.is_some_and(|it| catalog.is_built_in_group(it))
    };
    let has_custom_group = !rule.groups().iter().all(is_built_in);
    let mut all = Vec::new();
    for group in rule.groups().iter() {
        for name in names {
            let of_that_name = || catalog.all().filter(|it| name.matches(name_of(it)));
            let here: Vec<&Kind> = of_that_name()
                .filter(|it| group.matches(&it.group))
                .collect();
            let is_in_another_group = of_that_name().any(|it| rule.groups().matches(&it.group));
            let is_meant_for_another_group = match group.literal() {
                _ if !here.is_empty() => false,
                Some(_) if is_built_in(group) => is_in_another_group || has_custom_group,
                Some(group) => {
                    is_in_another_group && catalog.has_group(group) && name.literal().is_some()
                }
                None => false,
            };
            // All kinds of a built-in group are known, so a glob need not become `*`.
            let can_be_listed =
                is_built_in(group) && !here.is_empty() && !name.matches_everything();
            if can_be_listed {
                let names = here.iter().map(|kind| Glob::exactly(name_of(kind)));
                all.extend(names.map(|name| Named { group, name }));
            } else if !is_meant_for_another_group {
                let name = name.clone();
                all.push(Named { group, name });
            }
        }
    }
    all
}
