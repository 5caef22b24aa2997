//! Who owns which fields of an object, as the paths by which `ownership` would match them.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_apiserver::{FieldSet, ManagedFields, ManagedFieldsEntry, PathElement};
use field_guard_policy::checks::{KUBECTL_MANAGERS, PLACEHOLDER_MANAGERS};
use field_guard_policy::path::{KeySelector, Path, Step};
use field_guard_policy::walk::{Area, Scope, Visibility};
use serde_json::Value;

/// The key fields whose values may be shown. Any other may hold an address or a token.
const PRINTABLE_KEYS: [&str; 8] = [
    "containerPort",
    "devicePath",
    "mountPath",
    "name",
    "port",
    "protocol",
    "topologyKey",
    "type",
];

/// A field manager, with one operation on one subresource.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    /// The name of the field manager.
    pub manager: String,
    /// `Apply` or `Update`.
    pub operation: String,
    /// The subresource that it wrote. Empty for the object itself.
    pub subresource: String,
}

impl Owner {
    /// Whether the name is one that the API server uses for writers that it does not know.
    pub fn is_placeholder(&self) -> bool {
        PLACEHOLDER_MANAGERS.contains(&self.manager.as_str())
    }

    fn of(entry: &ManagedFieldsEntry) -> Owner {
        Owner {
            manager: entry.manager.clone(),
            operation: entry.operation.clone(),
            subresource: entry.subresource.clone(),
        }
    }

    /// Whether `ownership` counts the two as different managers.
    fn is_distinct_from(&self, other: &Owner) -> bool {
        let is_kubectl = |owner: &Owner| KUBECTL_MANAGERS.contains(&owner.manager.as_str());
        let is_same = self.manager == other.manager || (is_kubectl(self) && is_kubectl(other));
        !is_same && !self.is_placeholder() && !other.is_placeholder()
    }
}

/// A path under which one owner has every field that has an owner.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OwnedPath {
    /// The owner.
    pub owner: Owner,
    /// The widest such path.
    pub path: Path,
    /// The path with `*` for each list key, if all that it selects has the same owners.
    pub with_any_keys: Option<Path>,
    /// The other managers that own all of it too.
    pub shared_with: BTreeSet<String>,
    /// Whether the path also selects others' fields, because a narrower one would show a value or
    /// be invalid.
    pub is_partial: bool,
}

impl OwnedPath {
    /// The paths of all owners of an object.
    pub fn all_in(managed_fields: &ManagedFields, is_secret: bool) -> Vec<OwnedPath> {
        let entries = managed_fields.entries();
        let owners: Vec<_> = entries.iter().map(Owner::of).collect();
        let sets = entries.iter().map(|entry| &entry.fields);
        let subtrees: Vec<_> = owners.iter().zip(sets).collect();
        let mut folder = PathFolder {
            is_secret,
            named_only: Vec::new(),
            owners_under: BTreeMap::new(),
        };
        let root = FieldPosition {
            steps: Vec::new(),
            steps_with_any_keys: Vec::new(),
            area: Area::Top,
        };
        let groups = folder.fold_children(&root, None, &subtrees);
        let groups = groups.iter().chain(&folder.named_only);
        let paths: BTreeSet<_> = groups.flat_map(|group| folder.paths_of(group)).collect();
        paths.into_iter().collect()
    }
}

/// What one owner has at and under a field.
type OwnedSubtree<'o> = (&'o Owner, &'o FieldSet);

/// The owners of one field.
type OwnerSet<'o> = BTreeSet<&'o Owner>;

/// Where a field is in an object.
#[derive(Clone)]
struct FieldPosition {
    steps: Vec<Step>,
    steps_with_any_keys: Vec<Step>,
    area: Area,
}

/// A field in which everything has the same owners.
#[derive(Clone)]
struct FieldGroup<'o> {
    position: FieldPosition,
    owners: OwnerSet<'o>,
}

/// Folds owned fields into the widest paths that have the same owners throughout.
struct PathFolder<'o> {
    is_secret: bool,
    /// The fields that only a path with their own name matches, and no wider one.
    named_only: Vec<FieldGroup<'o>>,
    /// The owners of the groups under each path into a list, which may select several items.
    owners_under: BTreeMap<Vec<Step>, BTreeSet<OwnerSet<'o>>>,
}

impl<'o> PathFolder<'o> {
    /// Folds the children of a field, and skips those that `ownership` skips.
    fn fold_children(
        &mut self,
        position: &FieldPosition,
        element: Option<&PathElement>,
        subtrees: &[OwnedSubtree<'o>],
    ) -> Vec<FieldGroup<'o>> {
        let mut children: BTreeMap<_, Vec<OwnedSubtree>> = BTreeMap::new();
        for &(owner, set) in subtrees {
            for (element, child) in set.children() {
                children
                    .entry(element.clone())
                    .or_default()
                    .push((owner, child));
            }
        }
        // The API server moves `stringData` into `data`, but records an applier under the former.
        if self.is_secret
            && position.area == Area::Top
            && let Some(written) = children.remove(&PathElement::field("stringData"))
        {
            children
                .entry(PathElement::field("data"))
                .or_default()
                .extend(written);
        }

        let item_keys = element.map(PathElement::keys).unwrap_or_default();
        let mut groups = Vec::new();
        for (element, subtrees) in children {
            let visibility = match &element {
                PathElement::Field(name) if item_keys.contains_key(name) => Visibility::Hidden,
                PathElement::Field(name) => Scope::Checks.visibility(position.area, name),
                _ => Visibility::Open,
            };
            if visibility == Visibility::Hidden {
                continue;
            }
            let folded = self.fold(position.child(&element), &element, &subtrees);
            match visibility {
                Visibility::IfNamed => self.named_only.extend(folded),
                _ => groups.extend(folded),
            }
        }
        groups
    }

    /// Folds a field into one group if everything in it has the same owners.
    fn fold(
        &mut self,
        position: FieldPosition,
        element: &PathElement,
        subtrees: &[OwnedSubtree<'o>],
    ) -> Vec<FieldGroup<'o>> {
        let whole = FieldGroup {
            position,
            owners: subtrees.iter().map(|&(owner, _)| owner).collect(),
        };
        let position = &whole.position;
        let groups = if subtrees.iter().all(|(_, set)| set.is_leaf()) {
            vec![whole.clone()]
        } else {
            self.fold_children(position, Some(element), subtrees)
        };
        let owner_sets: BTreeSet<_> = groups.iter().map(|group| group.owners.clone()).collect();
        if position
            .steps
            .iter()
            .any(|step| step.literal_key().is_none())
        {
            for steps in [&position.steps, &position.steps_with_any_keys] {
                let known = self.owners_under.entry(steps.clone()).or_default();
                known.extend(owner_sets.iter().cloned());
            }
        }
        // A field is not folded if another manager owns anything in it, even a bare list item. And
        // nobody owns all of `metadata`, which has the name and what the API server writes.
        if owner_sets.iter().eq([&whole.owners]) && position.area != Area::Metadata {
            vec![whole]
        } else {
            groups
        }
    }

    /// The group's path, once for each of its owners.
    fn paths_of(&self, FieldGroup { position, owners }: &FieldGroup<'o>) -> Vec<OwnedPath> {
        let Some(path) = longest_valid_prefix(&position.steps) else {
            return Vec::new();
        };
        let is_uniform = |steps| {
            self.owners_under
                .get(steps)
                .is_none_or(|sets| sets.len() == 1)
        };
        let is_truncated = path.steps().len() < position.steps.len();
        let with_any_keys = (!is_truncated && is_uniform(&position.steps_with_any_keys))
            .then(|| Path::from_steps(position.steps_with_any_keys.clone()));
        let owned_path = |owner: &&Owner| OwnedPath {
            owner: (*owner).clone(),
            path: path.clone(),
            with_any_keys: with_any_keys.clone(),
            shared_with: owners
                .iter()
                .filter(|other| other.is_distinct_from(owner))
                .map(|other| other.manager.clone())
                .collect(),
            is_partial: is_truncated || !is_uniform(&position.steps),
        };
        owners.iter().map(owned_path).collect()
    }
}

impl FieldPosition {
    /// Returns the position of a field or item in this one.
    fn child(&self, element: &PathElement) -> FieldPosition {
        let keys = element.keys();
        let step = |shows_keys: bool| match element {
            PathElement::Field(name) => Step::field(name),
            PathElement::Value(_) => Step::Set,
            PathElement::Key(_) => Step::Keyed(KeySelector {
                fields: keys.keys().cloned().collect(),
                wanted: keys
                    .iter()
                    .map(|(key, value)| printable_key(key, value).filter(|_| shows_keys))
                    .collect(),
            }),
            // `ownership` takes no position.
            PathElement::Index(_) => Step::Every,
        };
        FieldPosition {
            steps: [&self.steps[..], &[step(true)]].concat(),
            steps_with_any_keys: [&self.steps_with_any_keys[..], &[step(false)]].concat(),
            area: match element {
                PathElement::Field(name) => self.area.under(name),
                _ => Area::Elsewhere,
            },
        }
    }
}

/// The value of a list item's key field as a path spells it, if it may be shown.
fn printable_key(key: &str, value: &Value) -> Option<String> {
    match value {
        _ if !PRINTABLE_KEYS.contains(&key) => None,
        Value::String(string) => Some(string.clone()),
        Value::Number(_) | Value::Bool(_) => {
            Some(value.to_string().trim_end_matches(".0").to_owned())
        }
        _ => None,
    }
}

/// The longest prefix that is a valid path. Paths have limits on length and on the names of keys.
fn longest_valid_prefix(steps: &[Step]) -> Option<Path> {
    let is_valid = |path: &Path| {
        path.to_string()
            .parse::<Path>()
            .is_ok_and(|parsed| parsed == *path)
    };
    (1..=steps.len())
        .rev()
        .map(|length| Path::from_steps(steps[..length].to_vec()))
        .find(is_valid)
}
