//! The clauses of a filter, of which a request must pass one. Each stands for one or more rules.

use std::collections::HashMap;

use field_guard_policy::glob::Glob;
use field_guard_policy::settings::Rule;

use super::expr::{Expr, all, any};
use super::selection::{self, if_some};

/// The requests that some rules select, and the tests for the changes that can violate them.
pub struct Clause<'s> {
    /// Tests the request's kind, or its resource.
    pub kind: Expr,
    /// The kinds of the requests that pass that test, unless there is a glob among them.
    pub kind_names: Option<Vec<&'s str>>,
    /// The namespaces, or `None` for all.
    pub namespaces: Option<Vec<Glob>>,
    /// Whether Namespace objects pass `kind`. They are matched against `namespaces` by their name.
    pub may_be_a_namespace: bool,
    /// The names, or `None` for all.
    pub names: Option<&'s [Glob]>,
    /// Tests for the changes. Each is more precise than the one before, and usually longer.
    pub tests: Vec<Expr>,
}

impl<'s> Clause<'s> {
    /// The clause for the writes of a rule's objects.
    pub fn for_writes(rule: &'s Rule, tests: Vec<Expr>) -> Self {
        Clause {
            kind: selection::matches_kind(rule),
            kind_names: rule.kinds.iter().map(Glob::literal).collect(),
            namespaces: rule.namespaces.as_deref().map(<[Glob]>::to_vec),
            may_be_a_namespace: rule.api_groups.matches("") && rule.kinds.matches("Namespace"),
            names: rule.names.as_deref(),
            tests,
        }
    }

    /// The clause for a rule's `scale` requests.
    pub fn for_scaling(rule: &'s Rule, tests: Vec<Expr>) -> Self {
        Clause {
            kind: selection::matches_scaled_resource(rule),
            kind_names: Some(vec!["Scale"]),
            may_be_a_namespace: false,
            ..Clause::for_writes(rule, tests)
        }
    }

    /// Tests the request's namespace and name.
    pub fn scope(&self) -> Expr {
        all([
            if_some(self.namespaces.as_deref(), |globs| {
                selection::matches_namespace(globs, self.may_be_a_namespace)
            }),
            if_some(self.names, selection::matches_name),
        ])
    }

    fn reads_name(&self) -> bool {
        self.names.is_some() || (self.may_be_a_namespace && self.namespaces.is_some())
    }
}

/// Merges the clauses that differ only in their namespaces, and drops those that no request passes.
pub fn merged<'s>(clauses: impl IntoIterator<Item = Clause<'s>>) -> Vec<Clause<'s>> {
    let mut kept: Vec<Clause<'s>> = Vec::new();
    let mut positions = HashMap::new();
    for clause in clauses {
        if clause.kind == Expr::False || clause.tests.last() == Some(&Expr::False) {
            continue;
        }
        let names = if_some(clause.names, selection::matches_name);
        let key = (clause.kind.clone(), names, clause.tests.clone());
        let position = *positions.entry(key).or_insert(kept.len());
        let Some(same) = kept.get_mut(position) else {
            kept.push(clause);
            continue;
        };
        match (&mut same.namespaces, clause.namespaces) {
            (Some(known), Some(more)) => known.extend(more),
            (known, _) => *known = None,
        }
    }
    for namespaces in kept.iter_mut().flat_map(|clause| &mut clause.namespaces) {
        namespaces.sort();
        namespaces.dedup();
    }
    kept
}

/// Joins clauses, each with the chosen one of its tests. Those for the same kinds share that test.
pub fn joined(clauses: &[Clause<'_>], chosen: &[usize]) -> Expr {
    let mut by_kind: Vec<(&Expr, Vec<Expr>)> = Vec::new();
    let mut positions = HashMap::new();
    for (clause, &test) in clauses.iter().zip(chosen) {
        let position = *positions.entry(&clause.kind).or_insert(by_kind.len());
        if position == by_kind.len() {
            by_kind.push((&clause.kind, Vec::new()));
        }
        let (_, tests) = &mut by_kind[position];
        tests.push(all([clause.scope(), clause.tests[test].clone()]));
    }
    let kinds = by_kind.into_iter();
    let passes = any(kinds.map(|(kind, tests)| all([kind.clone(), any(tests)])));
    if clauses.iter().any(Clause::reads_name) {
        selection::with_name(passes)
    } else {
        passes
    }
}
