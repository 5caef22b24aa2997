//! Follows a path through schemas and, where it leads nowhere, finds the nearest one that does.

use std::collections::BTreeSet;

use field_guard_policy::internal::{Glob, Keys, Path, Step, nearest};

use crate::kinds::Shape;

/// How many missing steps a suggestion may add, as from `spec` to a CronJob's pod spec.
const MOST_STEPS_ADDED: usize = 4;
const MOST_FIELDS_LISTED: usize = 12;

/// What a path selects under any of the shapes. Nothing, if they all lack it.
pub fn follow<'s>(from: &[Shape<'s>], steps: &[Step]) -> Vec<Shape<'s>> {
    steps.iter().fold(from.to_vec(), |shapes, step| {
        shapes.iter().flat_map(|it| it.step(step)).collect()
    })
}

/// Why a path selects nothing, and what to write instead.
pub struct DeadEnd {
    pub reason: String,
    pub fix: String,
}

pub fn dead_end(from: &[Shape<'_>], path: &Path) -> Option<DeadEnd> {
    let steps = path.steps();
    let good = (0..steps.len()).find(|last| follow(from, &steps[..=*last]).is_empty())?;
    let here = follow(from, &steps[..good]);
    let place = if good == 0 {
        "the top".to_owned()
    } else {
        Path::from_steps(steps[..good].to_vec()).to_string()
    };
    let is_list = here.iter().any(|it| it.items().is_some());
    let reason = match &steps[good] {
        Step::Field(name) => format!("{place} has no field {name}"),
        Step::Keyed(keys) if is_list => {
            format!("the items of {place} have no key {}", keys.fields.join(","))
        }
        Step::Every => format!("{place} has no members"),
        _ => format!("{place} is not a list"),
    };
    let fix = match (repaired(from, steps), field_names(&here)) {
        (Some(steps), _) => format!("did you mean {}?", Path::from_steps(steps)),
        (None, names) if names.is_empty() => format!("end the path at {place}"),
        (None, names) => {
            let more = if names.len() > MOST_FIELDS_LISTED {
                ", …"
            } else {
                ""
            };
            let listed: Vec<_> = names.into_iter().take(MOST_FIELDS_LISTED).collect();
            format!("use one of the fields there: {}{more}", listed.join(", "))
        }
    };
    Some(DeadEnd { reason, fix })
}

pub fn field_names<'s>(shapes: &[Shape<'s>]) -> BTreeSet<&'s str> {
    shapes
        .iter()
        .flat_map(|it| it.through_lists().fields())
        .map(|(name, _)| name)
        .collect()
}

fn field(name: &str) -> Step {
    Step::Field(Glob::exactly(name.to_owned()))
}

/// The steps with misspellings mended and left-out levels put in.
fn repaired(from: &[Shape<'_>], steps: &[Step]) -> Option<Vec<Step>> {
    let mut prefixes = vec![(Vec::new(), from.to_vec())];
    let Some((first, rest)) = steps.split_first() else {
        return Some(Vec::new());
    };
    let next = follow(from, std::slice::from_ref(first));
    if !next.is_empty() {
        return Some([vec![first.clone()], repaired(&next, rest)?].concat());
    }
    for _ in 0..=MOST_STEPS_ADDED {
        for (prefix, shapes) in &prefixes {
            if let Some(respelt) = respelt(shapes, steps, prefix.is_empty()) {
                return Some([prefix.clone(), respelt].concat());
            }
        }
        let deeper = prefixes.iter().flat_map(|(prefix, shapes)| {
            let fields = shapes.iter().flat_map(|it| it.through_lists().fields());
            fields.map(move |(name, shape)| {
                ([prefix.clone(), vec![field(name)]].concat(), vec![shape])
            })
        });
        prefixes = deeper.collect();
    }
    None
}

/// The steps with each misspelling mended. Away from its written place, the first must be exact.
fn respelt(from: &[Shape<'_>], steps: &[Step], may_respell_first: bool) -> Option<Vec<Step>> {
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
        other => field(mend(other.literal_key()?)?),
    };
    let next = follow(from, std::slice::from_ref(&first));
    (!next.is_empty()).then(|| Some([vec![first], repaired(&next, rest)?].concat()))?
}
