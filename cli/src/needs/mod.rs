//! Which requests the API server must send for a rule to do its work.
//!
//! The library says which operations and which parts of an object a rule judges. This file knows
//! through which resources and subresources the API server lets those be written.

use std::collections::BTreeSet;

use field_guard_policy::internal::{Glob, Operation, Part, Rule};

use crate::kinds::{Catalog, Kind, Plural, builtin};

/// One resource or subresource, and one operation on it.
pub struct Need {
    pub group: Glob,
    /// The kind, or for `scale` the resource, as the rule writes it.
    pub subject: Glob,
    /// `None` where a glob stands for any number of resources.
    pub plural: Option<Plural>,
    pub door: Door,
}

/// A way to write to an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Door {
    /// Empty for the resource itself.
    pub subresource: &'static str,
    pub operation: Operation,
    /// False for a side door that few writers are allowed through, or that may not exist.
    pub is_essential: bool,
}

impl Door {
    fn update_of(subresource: &'static str, is_essential: bool) -> Door {
        Door {
            subresource,
            operation: Operation::Update,
            is_essential,
        }
    }
}

impl Need {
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
        let is_meant = |it: &&Kind| name.matches(&it.name) && group.matches(&it.group);
        let meant: Vec<&Kind> = catalog.all().filter(is_meant).collect();
        let known = meant.first().copied().filter(|_| name.literal().is_some());
        let plural = name.literal().map(|name| match known {
            Some(kind) => Plural::known(&kind.plural),
            None => Plural::guess(name),
        });
        needs.extend(doors(rule, known, &meant).into_iter().map(|door| Need {
            group: group.clone(),
            subject: name.clone(),
            plural: plural.clone(),
            door,
        }));
    }
    let scaled = rule.scaled_resources().map_or(&[][..], |globs| globs);
    for Named { group, name } in named(rule, scaled, |kind| &kind.plural, catalog) {
        needs.push(Need {
            group: group.clone(),
            plural: name.literal().map(Plural::known),
            subject: name,
            door: Door::update_of("scale", true),
        });
    }
    needs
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

/// Whether an update at or under a place could violate the rule.
pub fn minds(rule: &Rule, place: &str) -> bool {
    place.parse().is_ok_and(|path| rule.minds_updates_of(&path))
}

/// `known` is the one kind that is named, if it has a schema. `meant` are all that may be.
fn doors(rule: &Rule, known: Option<&Kind>, meant: &[&Kind]) -> BTreeSet<Door> {
    let mut doors = BTreeSet::new();
    let mut add_main = |part, is_essential| {
        doors.extend(rule.operations_for(part).into_iter().map(|operation| Door {
            subresource: "",
            operation,
            is_essential,
        }));
    };
    add_main(Part::Main, true);
    let has_status_subresource = known.map(Kind::has_status_subresource);
    match has_status_subresource {
        // Then a main write cannot change the status.
        Some(true) => {}
        Some(false) => add_main(Part::Status, true),
        None => add_main(Part::Status, false),
    }
    if has_status_subresource != Some(false) && minds(rule, "status") {
        doors.insert(Door::update_of("status", true));
    }

    let built_ins = || meant.iter().filter(|it| it.is_built_in());
    // Unlike a custom resource's, many a built-in kind's status write can change its metadata.
    if built_ins().any(|it| it.has_status_subresource()) && minds(rule, "metadata") {
        doors.insert(Door::update_of("status", false));
    }
    for side_door in builtin::SIDE_DOORS {
        if built_ins().any(|it| it.name == side_door.kind)
            && side_door.changes.iter().any(|place| minds(rule, place))
        {
            doors.insert(Door::update_of(side_door.subresource, false));
        }
    }
    doors
}
