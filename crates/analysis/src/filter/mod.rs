//! The `matchConditions` that keep from a policy the requests that it would admit in silence.
//!
//! The library says what each rule is interested in, and this writes that as CEL. The result depends
//! on the settings alone, not on schemas, so it holds for objects of any shape, and `lint` can tell
//! whether a filter is still the one for the settings beside it.

#[cfg(test)]
mod go_interpreter;
#[cfg(test)]
mod go_values;
#[cfg(test)]
mod proof;
mod selection;
mod takeover;
mod test;
mod text;
mod values;

use crate::questions::prelude::*;
use crate::questions::{Interest, Triggers, Watch};
use field_guard_policy::settings::{Rule, Settings};
use k8s_openapi::api::admissionregistration::v1::MatchCondition;

use test::{Test, all, any, choice};
use text::is_one_of;
use values::Pair;

pub const FILTER: &str = "field-guard/filter";
pub const BYPASS: &str = "field-guard/bypass";

/// The API server takes 100,000 characters, but `kubectl apply` also keeps a copy of the whole policy
/// in an annotation, which holds 256 kB.
const MOST_CHARACTERS: usize = 50_000;
/// The API server's limit for one expression is 1,000,000.
const MOST_COST: u64 = 950_000;
/// How deep the filter of large settings looks, in the order in which it is tried.
const LEVELS: [usize; 6] = [10, 4, 3, 2, 1, 0];

pub struct Filter {
    pub condition: MatchCondition,
    /// Whether it sends more than it would if the settings were smaller.
    pub is_coarse: bool,
}

pub fn of(settings: &Settings) -> Filter {
    let interests = settings.interests();
    let (test, is_coarse) = match rule_by_rule(&interests) {
        Some(found) => found,
        None => (for_all_rules_at_once(&interests), true),
    };
    Filter {
        condition: condition(FILTER, &test),
        is_coarse,
    }
}

/// The condition that keeps the bypass open while policy-server is down, if there is a bypass.
pub fn bypass(settings: &Settings) -> Option<MatchCondition> {
    let is_bypassed = selection::is_bypassed(&settings.bypass);
    (is_bypassed != Test::Never).then(|| condition(BYPASS, &is_bypassed.negated()))
}

fn condition(name: &str, test: &Test) -> MatchCondition {
    MatchCondition {
        name: name.to_owned(),
        expression: test.laid_out(),
    }
}

/// How much of the API server's limits a test takes.
#[derive(Clone, Copy, Default)]
struct Load {
    characters: usize,
    cost: u64,
}

impl Load {
    fn of(test: &Test) -> Load {
        let text = test.laid_out();
        Load {
            // Among other tests, each line is indented further.
            characters: text.len() + 2 * text.lines().count() + 10,
            cost: test.cost(),
        }
    }

    fn plus(self, other: Load) -> Load {
        Load {
            characters: self.characters + other.characters,
            cost: self.cost.saturating_add(other.cost),
        }
    }

    fn fits(self) -> bool {
        self.characters <= MOST_CHARACTERS && self.cost <= MOST_COST
    }
}

/// Each rule gets its exact test if there is room for that, and otherwise one with no loops. Also
/// returns whether any got the latter. `None` if even those do not fit.
fn rule_by_rule(interests: &[(&Rule, Interest<'_>)]) -> Option<(Test, bool)> {
    let mut tests = Vec::new();
    let mut load = Load::default();
    for (rule, interest) in interests {
        let triggers = simplified(&[&interest.triggers], LEVELS[0]);
        let test = for_rule(rule, interest, &triggers, Owners::AnyChange);
        load = Some(load.plus(Load::of(&test))).filter(|it| it.fits())?;
        tests.push(test);
    }

    let mut is_coarse = false;
    for ((rule, interest), test) in interests.iter().zip(&mut tests) {
        let exact = for_rule(rule, interest, &interest.triggers, Owners::Takeovers);
        let simple = Load::of(test);
        let others = Load {
            characters: load.characters - simple.characters,
            cost: load.cost - simple.cost,
        };
        match others.plus(Load::of(&exact)) {
            with_exact if with_exact.fits() => (load, *test) = (with_exact, exact),
            _ => is_coarse = true,
        }
    }
    Some((any(tests), is_coarse))
}

/// The webhook rules still select kinds, so this asks only whether any rule's fields are touched.
fn for_all_rules_at_once(interests: &[(&Rule, Interest<'_>)]) -> Test {
    let triggers: Vec<&Triggers> = interests.iter().map(|(_, it)| &it.triggers).collect();
    let mut tests = LEVELS.into_iter().map(|levels| {
        let triggers = simplified(&triggers, levels);
        choice(
            selection::is_a_scale(),
            Pair::of_objects().differs_in(&triggers.scale),
            is_triggered(&triggers, Owners::AnyChange),
        )
    });
    tests.find(|it| Load::of(it).fits()).unwrap_or(Test::Always)
}

fn simplified(triggers: &[&Triggers], levels: usize) -> Triggers {
    let each = || triggers.iter();
    Triggers {
        deletion: each().any(|it| it.deletion),
        creation: Watch::simplified(each().map(|it| &it.creation), levels),
        update: vec![Watch::simplified(each().flat_map(|it| &it.update), levels)],
        scale: Watch::simplified(each().map(|it| &it.scale), levels),
        takeovers: each().flat_map(|it| it.takeovers.clone()).collect(),
    }
}

/// Which changes of `managedFields` are sent, where a rule has `ownership`.
#[derive(Clone, Copy)]
enum Owners {
    Takeovers,
    AnyChange,
}

fn for_rule(rule: &Rule, interest: &Interest<'_>, triggers: &Triggers, owners: Owners) -> Test {
    let of_its_kinds = selection::is_for_its_kinds(rule);
    let is_in_scope = selection::is_in_scope(rule, interest);
    let writes = is_triggered(triggers, owners);
    match Pair::of_objects().differs_in(&triggers.scale) {
        Test::Never => all([of_its_kinds, is_in_scope, writes]),
        count_differs => {
            let scales = all([selection::is_a_scale_of_its_resources(rule), count_differs]);
            all([is_in_scope, any([all([of_its_kinds, writes]), scales])])
        }
    }
}

fn is_triggered(triggers: &Triggers, owners: Owners) -> Test {
    let objects = Pair::of_objects();
    let takes_over = match (&triggers.takeovers[..], owners) {
        ([], _) => Test::Never,
        (_, Owners::AnyChange) => takeover::owners_change(Test::Always),
        (takeovers, Owners::Takeovers) => {
            takeover::owners_change(takeover::may_be_any_of(takeovers))
        }
    };
    let changes = any(triggers.update.iter().map(|it| objects.differs_in(it)));
    let deletes = match triggers.deletion {
        true => selection::may_not_be_terminating(),
        false => Test::Never,
    };
    let by_operation = [
        ("CREATE", objects.new.has_any_of(&triggers.creation)),
        ("UPDATE", any([changes, takes_over])),
        ("DELETE", deletes),
    ];
    any(by_operation.map(|(name, test)| all([is_one_of("request.operation", &[name]), test])))
}
