//! Why a path selects nothing in some schemas, and the nearest one that does.

use std::collections::BTreeSet;

use field_guard_apiserver::kinds::{Shape, shapes_at, through_lists};
use field_guard_policy::glob::Glob;
use field_guard_policy::path::{Keys, Path, Step};
use field_guard_policy::quote::nearest;

/// How many missing steps a suggestion may add, as from `spec` to a CronJob's pod spec.
const MOST_STEPS_ADDED: usize = 4;

/// A path that selects nothing.
#[derive(Debug)]
pub struct DeadEnd {
    pub path: Path,
    /// The members that it starts from, if it is an `item`.
    pub start: Option<Path>,
    /// As much of it as does select something. `None` if even its first step does not.
    pub reached: Option<Path>,
    pub lack: Lack,
    /// The fields that there are at that place.
    pub fields: Vec<String>,
    /// The path with misspellings mended and left-out levels put in, if that leads somewhere.
    pub meant: Option<Path>,
}

/// What the next step needs, and the place does not have.
#[derive(Debug)]
pub enum Lack {
    Field(Glob),
    /// These key fields in its items.
    Keys(Vec<String>),
    Members,
    /// Its items are maps.
    Scalars,
    /// It is no list.
    Items,
}

pub fn dead_end<'s, S: Shape<'s>>(from: &[S], path: &Path) -> Option<DeadEnd> {
    let mut here = from.to_vec();
    for (taken, step) in path.steps().iter().enumerate() {
        let next = shapes_at(&here, std::slice::from_ref(step));
        if next.is_empty() {
            let reached = path.steps().get(..taken).filter(|steps| !steps.is_empty());
            let is_list = here.iter().any(|it| it.items().is_some());
            return Some(DeadEnd {
                path: path.clone(),
                start: None,
                reached: reached.map(|steps| Path::from_steps(steps.to_vec())),
                lack: match step {
                    Step::Field(key) => Lack::Field(key.clone()),
                    Step::Keyed(keys) if is_list => Lack::Keys(keys.fields.to_vec()),
                    Step::Scalars(_) if is_list => Lack::Scalars,
                    Step::Every => Lack::Members,
                    Step::Keyed(_) | Step::Position(_) | Step::Set | Step::Scalars(_) => {
                        Lack::Items
                    }
                },
                fields: field_names(&here).into_iter().map(Into::into).collect(),
                meant: repaired(from, path.steps()).map(Path::from_steps),
            });
        }
        here = next;
    }
    None
}

pub fn field_names<'s, S: Shape<'s>>(shapes: &[S]) -> BTreeSet<&'s str> {
    let fields = shapes.iter().flat_map(|it| through_lists(*it).fields());
    fields.map(|(name, _)| name).collect()
}

/// Steps that a path may have left out, and where they lead.
struct Detour<S> {
    steps: Vec<Step>,
    shapes: Vec<S>,
}

fn repaired<'s, S: Shape<'s>>(from: &[S], steps: &[Step]) -> Option<Vec<Step>> {
    let Some((first, rest)) = steps.split_first() else {
        return Some(Vec::new());
    };
    let next = shapes_at(from, std::slice::from_ref(first));
    if !next.is_empty() {
        return Some([vec![first.clone()], repaired(&next, rest)?].concat());
    }
    let mut detours = vec![Detour {
        steps: Vec::new(),
        shapes: from.to_vec(),
    }];
    for _ in 0..=MOST_STEPS_ADDED {
        for detour in &detours {
            if let Some(respelt) = respelt(&detour.shapes, steps, detour.steps.is_empty()) {
                return Some([detour.steps.clone(), respelt].concat());
            }
        }
        let longer = detours.iter().flat_map(|detour| {
            let fields = detour
                .shapes
                .iter()
                .flat_map(|it| through_lists(*it).fields());
            fields.map(|(name, shape)| Detour {
                steps: [detour.steps.clone(), vec![Step::field(name)]].concat(),
                shapes: vec![shape],
            })
        });
        detours = longer.collect();
    }
    None
}

/// The steps with each misspelling mended. Away from its written place, the first must be exact.
fn respelt<'s, S: Shape<'s>>(
    from: &[S],
    steps: &[Step],
    may_respell_first: bool,
) -> Option<Vec<Step>> {
    let (first, rest) = steps.split_first()?;
    let names = field_names(from);
    let mend = |name: &str| {
        nearest(name, names.iter().copied()).filter(|it| may_respell_first || *it == name)
    };
    let first = match first {
        Step::Keyed(keys) if may_respell_first => {
            let fields = keys.fields.iter().map(|it| mend(it).map(str::to_owned));
            Step::Keyed(Keys {
                fields: fields.collect::<Option<_>>()?,
                wanted: keys.wanted.clone(),
            })
        }
        other => Step::field(mend(other.literal_key()?)?),
    };
    let next = shapes_at(from, std::slice::from_ref(&first));
    if next.is_empty() {
        return None;
    }
    Some([vec![first], repaired(&next, rest)?].concat())
}
