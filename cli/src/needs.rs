//! Which requests the API server must send for a rule's checks to do their work.

use field_guard_policy::internal::{Check, Glob, Path, Rule, any_matches};

use crate::kinds::{Catalog, Kind, Plural, builtin};

/// One resource or subresource, and one operation on it.
pub struct Need {
    pub group: Glob,
    /// The kind, or for `scale` the resource, as the rule writes it.
    pub subject: String,
    /// `None` where a glob stands for any number of resources.
    pub plural: Option<Plural>,
    pub subresource: &'static str,
    pub operation: &'static str,
    /// False for a side door that few writers are allowed through, or that may not exist.
    pub is_essential: bool,
}

impl Need {
    /// As a webhook rule's `resources` lists it.
    pub fn resource(&self) -> String {
        let plural = self.plural.as_ref().map_or("*", |it| &it.text);
        if self.subresource.is_empty() {
            plural.to_owned()
        } else {
            format!("{plural}/{}", self.subresource)
        }
    }
}

pub fn of(rule: &Rule, catalog: &Catalog) -> Vec<Need> {
    let mut needs = Vec::new();
    for (group, kind) in pairs(rule, &rule.kinds, |it| &it.name, catalog) {
        let meant = || {
            catalog
                .all()
                .filter(|it| kind.matches(&it.name) && group.matches(&it.group))
        };
        let known = meant().next().filter(|_| kind.literal().is_some());
        let built_ins: Vec<&Kind> = meant().filter(|it| it.is_built_in()).collect();
        let plural = kind
            .literal()
            .map(|name| known.map_or_else(|| Plural::guess(name), |it| Plural::known(&it.plural)));
        for (subresource, operation, is_essential) in requests(rule, known, &built_ins) {
            let (group, subject, plural) = (group.clone(), kind.to_string(), plural.clone());
            needs.push(Need {
                group,
                subject,
                plural,
                subresource,
                operation,
                is_essential,
            });
        }
    }
    let scaled = rule
        .scale
        .as_ref()
        .map_or(&[][..], |scale| &scale.resources);
    for (group, resource) in pairs(rule, scaled, |it| &it.plural, catalog) {
        needs.push(Need {
            group: group.clone(),
            subject: resource.to_string(),
            plural: resource.literal().map(Plural::known),
            subresource: "scale",
            operation: "UPDATE",
            is_essential: true,
        });
    }
    needs
}

/// Each of the rule's groups with each of the names that may be in it. A rule for Pods and
/// Deployments in "" and apps does not mean Pods in apps, but a group with no CRD may have any kind.
fn pairs<'r>(
    rule: &'r Rule,
    names: &[Glob],
    name_of: fn(&Kind) -> &String,
    catalog: &Catalog,
) -> Vec<(&'r Glob, Glob)> {
    let is_built_in = |group: &Glob| {
        group
            .literal()
            .is_some_and(|it| catalog.is_built_in_group(it))
    };
    let has_custom_group = !rule.api_groups.iter().all(is_built_in);
    let mut pairs = Vec::new();
    for (group, name) in rule
        .api_groups
        .iter()
        .flat_map(|group| names.iter().map(move |name| (group, name)))
    {
        let named = || catalog.all().filter(|it| name.matches(name_of(it)));
        let here: Vec<&Kind> = named().filter(|it| group.matches(&it.group)).collect();
        let is_known_elsewhere = named().any(|it| any_matches(&rule.api_groups, &it.group));
        let is_ruled_out = here.is_empty()
            && match group.literal() {
                Some(_) if is_built_in(group) => is_known_elsewhere || has_custom_group,
                Some(group) => {
                    is_known_elsewhere && catalog.has_group(group) && name.literal().is_some()
                }
                None => false,
            };
        if is_built_in(group) && !here.is_empty() && !name.matches_everything() {
            pairs.extend(
                here.iter()
                    .map(|it| (group, Glob::exactly(name_of(it).clone()))),
            );
        } else if !is_ruled_out {
            pairs.push((group, name.clone()));
        }
    }
    pairs
}

/// Whether a check of the rule reads something at or under a place.
pub fn reads(rule: &Rule, place: &str) -> bool {
    let place = place.parse::<Path>().ok();
    let mut paths = rule.paths().filter(|it| it.check != Check::Mutable);
    place.is_some_and(|place| paths.any(|it| it.path.overlaps(&place)))
}

/// Each as its subresource, its operation, and whether it is essential.
fn requests(
    rule: &Rule,
    kind: Option<&Kind>,
    built_ins: &[&Kind],
) -> Vec<(&'static str, &'static str, bool)> {
    let has_status = kind.map(Kind::has_status_subresource);
    let mut requests = Vec::new();
    for it in rule.paths().filter(|it| it.check != Check::Mutable) {
        // Where there is a status subresource, a main write cannot change the status.
        let is_in_status =
            it.path.steps().first().and_then(|it| it.literal_key()) == Some("status");
        if !is_in_status || has_status != Some(true) {
            let is_essential = !is_in_status || has_status == Some(false);
            requests.push(("", "UPDATE", is_essential));
            if !matches!(it.check, Check::CreateOnly | Check::Ownership) {
                requests.push(("", "CREATE", is_essential));
            }
        }
    }
    if rule.deny_delete {
        requests.push(("", "DELETE", true));
    }
    if has_status != Some(false) && reads(rule, "status") {
        requests.push(("status", "UPDATE", true));
    }
    // Unlike a custom resource's, many a built-in kind's status write can change its metadata.
    if built_ins.iter().any(|it| it.has_status_subresource()) && reads(rule, "metadata") {
        requests.push(("status", "UPDATE", false));
    }
    for (name, subresource, places) in builtin::SUBRESOURCES {
        if built_ins.iter().any(|it| it.name == name)
            && places.iter().any(|place| reads(rule, place))
        {
            requests.push((subresource, "UPDATE", false));
        }
    }
    requests.sort_unstable();
    requests.dedup();
    requests
}
