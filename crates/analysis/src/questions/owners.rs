//! Who owns which fields of an object, as the paths that `ownership` would match them by.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::checks::{KUBECTL, NOBODY};
use field_guard_policy::json::Tokens;
use field_guard_policy::managed_fields::{self as fields, Alias, Claim, Entry, Malformed};
use field_guard_policy::managed_fields::{ManagedFields, Members, Name};
use field_guard_policy::path::{Keys, Path, Step};
use field_guard_policy::value::scalar_text;
use field_guard_policy::walk::{Area, Scope, Sides, Visibility};

/// The key fields that name an item. Any other may hold a value, such as an address or a token.
const NAMING_KEYS: [&str; 8] = [
    "containerPort",
    "devicePath",
    "mountPath",
    "name",
    "port",
    "protocol",
    "topologyKey",
    "type",
];

#[derive(Debug, thiserror::Error)]
#[error("metadata.managedFields is not what an API server writes")]
pub struct UnreadableOwners;

/// A manager, in one of the ways in which it has written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    pub manager: String,
    pub operation: String,
    /// Empty for the object itself.
    pub subresource: String,
}

/// A path under which one owner has every field that has an owner.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Holding {
    pub owner: Owner,
    pub path: Path,
    /// The path with `*` for each list key, if all that this selects has the same owners.
    pub with_any_keys: Option<Path>,
    /// The other managers that own all of it too.
    pub shared_with: BTreeSet<String>,
    /// The path selects others' fields too, since a narrower one would show a value or be invalid.
    pub is_partial: bool,
}

impl Owner {
    /// Whether the name is the API server's for writers that it does not know.
    pub fn is_nobody(&self) -> bool {
        NOBODY.contains(&self.manager.as_str())
    }

    fn of(entry: &Entry<'_>) -> Owner {
        let text = |key| entry.written.old.and_then(|it| it.get(key)?.text());
        Owner {
            manager: entry.manager.to_owned(),
            operation: text("operation").unwrap_or_default().to_owned(),
            subresource: text("subresource").unwrap_or_default().to_owned(),
        }
    }

    fn is_another_than(&self, other: &Owner) -> bool {
        let is_kubectl = |it: &Owner| KUBECTL.contains(&it.manager.as_str());
        let are_one = self.manager == other.manager || (is_kubectl(self) && is_kubectl(other));
        !are_one && !self.is_nobody() && !other.is_nobody()
    }
}

impl Holding {
    /// All holdings in the JSON of an object's `managedFields`, each folded to its widest path.
    pub fn all_in(managed_fields: &str, is_secret: bool) -> Result<Vec<Holding>, UnreadableOwners> {
        holdings(managed_fields, is_secret).or(Err(UnreadableOwners))
    }
}

fn holdings(text: &str, is_secret: bool) -> Result<Vec<Holding>, Malformed> {
    let managed = ManagedFields::parse(Sides::of(Some(text), None))?;
    let entries = managed.entries()?;
    let owners = Vec::from_iter(entries.iter().map(Owner::of));
    let mut fold = Fold {
        owners: &owners,
        alias: is_secret.then_some(Alias::STRING_DATA),
        set_apart: Vec::new(),
        owners_under: BTreeMap::new(),
    };
    let top = Trail {
        shown: Vec::new(),
        with_any_keys: Vec::new(),
        area: Area::Top,
    };
    let parts = fold.container(&top, &Name::Itself, &fields::root_claims(&entries))?;
    let all = parts.iter().chain(&fold.set_apart);
    let distinct = BTreeSet::from_iter(all.flat_map(|it| fold.holdings_of(it)));
    Ok(distinct.into_iter().collect())
}

/// The way to a member.
#[derive(Clone)]
struct Trail {
    shown: Vec<Step>,
    with_any_keys: Vec<Step>,
    area: Area,
}

type Owners<'o> = BTreeSet<&'o Owner>;

/// A member whose fields all have the same owners.
#[derive(Clone)]
struct Part<'o> {
    trail: Trail,
    owners: Owners<'o>,
}

struct Fold<'o> {
    /// By entry.
    owners: &'o [Owner],
    alias: Option<Alias>,
    /// What no wider path would match.
    set_apart: Vec<Part<'o>>,
    /// For each path into a list, which may select several items: the owners of the parts under it.
    owners_under: BTreeMap<Vec<Step>, BTreeSet<Owners<'o>>>,
}

impl<'o> Fold<'o> {
    /// Goes through the members as the check does.
    fn container(
        &mut self,
        trail: &Trail,
        name: &Name<'_>,
        claims: &[Claim<'_>],
    ) -> Result<Vec<Part<'o>>, Malformed> {
        let mut members = Members::of(claims)?;
        if let Some(alias) = self.alias.filter(|_| trail.area == Area::Top) {
            members.resolve(alias);
        }
        let mut parts = Vec::new();
        for member in members.iter() {
            let visibility = match &member.name {
                Name::Itself | Name::Unknown(_) => Visibility::Hidden,
                Name::Field(field) if name.is_key_field(field) => Visibility::Hidden,
                Name::Field(field) => Scope::Judged.visibility(trail.area, field),
                Name::Item(..) | Name::Position(_) => Visibility::Open,
            };
            if visibility == Visibility::Hidden {
                continue;
            }
            let child = trail.to(&member.name, member.spelling);
            let found = self.member(&child, &member.name, &member.claims)?;
            match visibility {
                Visibility::IfNamed => self.set_apart.extend(found),
                _ => parts.extend(found),
            }
        }
        Ok(parts)
    }

    fn member(
        &mut self,
        trail: &Trail,
        name: &Name<'_>,
        claims: &[Claim<'_>],
    ) -> Result<Vec<Part<'o>>, Malformed> {
        let all = self.owners;
        let whole = Part {
            trail: trail.clone(),
            owners: claims.iter().filter_map(|it| all.get(it.entry)).collect(),
        };
        let parts = match fields::is_atomic(claims) {
            true => vec![whole.clone()],
            false => self.container(trail, name, claims)?,
        };
        let distinct = BTreeSet::from_iter(parts.iter().map(|it| it.owners.clone()));
        if trail.shown.iter().any(|it| it.literal_key().is_none()) {
            for steps in [&trail.shown, &trail.with_any_keys] {
                let known = self.owners_under.entry(steps.clone()).or_default();
                known.extend(distinct.iter().cloned());
            }
        }
        // It is not theirs if another has any claim in it, if only on an item as such. And nobody
        // owns all of `metadata`, which has the name and what the server writes.
        let is_one_part = distinct.iter().eq([&whole.owners]) && trail.area != Area::Metadata;
        Ok(if is_one_part { vec![whole] } else { parts })
    }

    fn holdings_of(&self, Part { trail, owners }: &Part<'o>) -> Vec<Holding> {
        let is_uniform = |steps| self.owners_under.get(steps).is_none_or(|it| it.len() == 1);
        let Some(path) = longest_valid_start(&trail.shown) else {
            return Vec::new();
        };
        let is_cut_short = path.steps().len() < trail.shown.len();
        let may_widen = !is_cut_short && is_uniform(&trail.with_any_keys);
        let holding = |owner: &&Owner| Holding {
            owner: (*owner).clone(),
            path: path.clone(),
            with_any_keys: may_widen.then(|| Path::from_steps(trail.with_any_keys.clone())),
            shared_with: (owners.iter().filter(|it| it.is_another_than(owner)))
                .map(|it| it.manager.clone())
                .collect(),
            is_partial: is_cut_short || !is_uniform(&trail.shown),
        };
        owners.iter().map(holding).collect()
    }
}

impl Trail {
    fn to(&self, name: &Name<'_>, spelling: &str) -> Trail {
        let step = |shows_names: bool| match name {
            Name::Field(field) => Step::field(field),
            Name::Item(None, _) => Step::Set,
            Name::Item(Some(fields), _) => Step::Keyed(Keys {
                fields: fields.clone(),
                wanted: (fields.iter())
                    .map(|it| naming_key(spelling, it).filter(|_| shows_names))
                    .collect(),
            }),
            // `ownership` takes no position.
            _ => Step::Every,
        };
        Trail {
            shown: [&self.shown[..], &[step(true)]].concat(),
            with_any_keys: [&self.with_any_keys[..], &[step(false)]].concat(),
            area: match name {
                Name::Field(field) => self.area.under(field),
                _ => Area::Elsewhere,
            },
        }
    }
}

/// The text of one field in `k:{"name":"app"}`, if it may be shown.
fn naming_key(spelling: &str, field: &str) -> Option<String> {
    let json = (spelling.strip_prefix("k:")).filter(|_| NAMING_KEYS.contains(&field))?;
    let tokens = Tokens::parse(json).ok()?;
    Some(scalar_text(tokens.root().get(field)?)?.into_owned())
}

/// The language has limits on length, and on the names of key fields.
fn longest_valid_start(steps: &[Step]) -> Option<Path> {
    let starts = (1..=steps.len()).rev().filter_map(|it| steps.get(..it));
    starts
        .map(|it| Path::from_steps(it.to_vec()))
        .find(|path| path.to_string().parse::<Path>().is_ok_and(|it| it == *path))
}
