//! Keeps a filter within the API server's limits on the length and the cost of an expression.

use std::collections::{HashMap, HashSet};

use field_guard_policy::glob::Glob;

use super::clauses::Clause;
use super::expr::Expr;

/// The API server accepts 100,000 characters. The rest is a margin for the estimates here.
pub const MAX_CHARACTERS: usize = 90_000;
/// The API server's cost limit for one expression is 1,000,000.
const MAX_COST: u64 = 950_000;
/// A clause with more combinations of kind and namespace is charged for in every namespace.
const MAX_COMBINATIONS: usize = 256;

/// Returns whether a whole filter is within the limits.
pub fn fits(filter: &Expr) -> bool {
    filter.cost() <= MAX_COST && filter.to_cel().len() <= MAX_CHARACTERS
}

/// Chooses the most precise test of each clause that there is room for. Returns `None` if even the
/// first tests do not fit.
pub fn choose_tests(clauses: &[Clause<'_>]) -> Option<Vec<usize>> {
    let mut usage = Usage::default();
    let mut kinds = HashSet::new();
    for clause in clauses {
        // Every request may run these two tests.
        let kind = Some(&clause.kind).filter(|kind| kinds.insert(*kind));
        for test in kind.into_iter().chain([&clause.scope_test()]) {
            usage.characters += characters_of(test);
            usage.shared_cost = usage.shared_cost.saturating_add(test.cost());
        }
        if !usage.try_replace(clause, &Expr::True, &clause.tests[0]) {
            return None;
        }
    }
    // Every clause gets its second test before any gets its third.
    let mut chosen = vec![0; clauses.len()];
    let most_tests = clauses.iter().map(|clause| clause.tests.len()).max();
    for next in 1..most_tests.unwrap_or(0) {
        for (clause, chosen) in clauses.iter().zip(&mut chosen) {
            if let Some(test) = clause.tests.get(next)
                && usage.try_replace(clause, &clause.tests[*chosen], test)
            {
                *chosen = next;
            }
        }
    }
    Some(chosen)
}

/// Returns an upper estimate of a test's length in the filter, where it is indented further.
fn characters_of(test: &Expr) -> usize {
    const INDENT: usize = 10;
    const OPERATORS: usize = 30;
    match test {
        Expr::True => 0,
        test => test.to_cel_at(INDENT).len() + OPERATORS,
    }
}

/// A kind and a namespace. `None` stands for every one.
type RequestClass<'c> = (Option<&'c str>, Option<&'c str>);

/// How much of the limits the chosen tests use.
///
/// A request has one kind and one namespace, so it never pays for the tests of any others.
#[derive(Default)]
struct Usage<'c> {
    characters: usize,
    /// The cost of finding the clauses for a request.
    shared_cost: u64,
    costs: HashMap<RequestClass<'c>, u64>,
    /// The highest of `costs`, by whether the class names a kind and whether it names a namespace.
    highest_costs: HashMap<(bool, bool), u64>,
}

impl<'c> Usage<'c> {
    /// Replaces one test of a clause by another, if there is room for that.
    fn try_replace(&mut self, clause: &'c Clause<'_>, old: &Expr, new: &Expr) -> bool {
        let characters = self.characters + characters_of(new) - characters_of(old);
        let extra_cost = new.cost().saturating_sub(old.cost());
        let mut highest_costs = self.highest_costs.clone();
        let mut costs = Vec::new();
        for class @ (kind, namespace) in classes_of(clause) {
            let cost = self.costs.get(&class).unwrap_or(&0);
            let cost = cost.saturating_add(extra_cost);
            let highest = highest_costs.entry((kind.is_some(), namespace.is_some()));
            let highest = highest.or_default();
            *highest = cost.max(*highest);
            costs.push((class, cost));
        }
        let all_highest = highest_costs.values().copied();
        let worst_cost = all_highest.fold(self.shared_cost, u64::saturating_add);
        let has_room = characters <= MAX_CHARACTERS && worst_cost <= MAX_COST;
        if has_room {
            self.characters = characters;
            self.highest_costs = highest_costs;
            self.costs.extend(costs);
        }
        has_room
    }
}

/// Returns the requests that can reach a clause's test.
fn classes_of<'c>(clause: &'c Clause<'_>) -> Vec<RequestClass<'c>> {
    let each_or_all = |names: Option<Vec<&'c str>>| match names {
        Some(names) => names.into_iter().map(Some).collect(),
        None => vec![None],
    };
    let kinds = each_or_all(clause.kind_names.clone());
    let lists = clause
        .scopes
        .iter()
        .map(|scope| scope.namespaces.as_deref());
    let lists: Option<Vec<&[Glob]>> = lists.collect();
    let namespaces: Option<Vec<&str>> =
        lists.and_then(|lists| lists.into_iter().flatten().map(Glob::literal).collect());
    let namespaces = each_or_all(namespaces.filter(|namespaces| {
        !clause.may_be_a_namespace && kinds.len() * namespaces.len() <= MAX_COMBINATIONS
    }));
    let in_each_namespace = |kind| namespaces.iter().map(move |&namespace| (kind, namespace));
    kinds.into_iter().flat_map(in_each_namespace).collect()
}
