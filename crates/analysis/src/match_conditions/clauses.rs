//! The clauses of a filter, of which a request must pass one. Each stands for one or more rules.

use field_guard_policy::glob::Glob;
use field_guard_policy::settings::Rule;

use super::expr::{Expr, all, any};
use super::grouping::grouped_by;
use super::selection::{self, if_some};
use crate::rule_facts::may_select_namespaces;

/// The requests that some rules select, and the tests for the changes that can violate them.
pub struct Clause<'s> {
    /// The names of the rules.
    pub rules: Vec<&'s str>,
    /// Tests the request's kind, or its resource.
    pub kind: Expr,
    /// The kinds of the requests that pass that test, unless there is a glob among them.
    pub kind_names: Option<Vec<&'s str>>,
    /// Whether Namespace objects pass `kind`. They are matched against namespaces by their name.
    pub may_be_a_namespace: bool,
    /// The request's object is in one of these.
    pub scopes: Vec<Scope>,
    /// Tests for the changes. Each is more precise than the one before, and usually longer.
    pub tests: Vec<Expr>,
}

/// The objects that have one of some names in one of some namespaces. `None` stands for all.
#[derive(Clone)]
pub struct Scope {
    /// The namespaces.
    pub namespaces: Option<Vec<Glob>>,
    /// The names.
    pub names: Option<Vec<Glob>>,
}

impl Scope {
    /// The scope with all the namespaces and all the names of some others.
    pub fn union<'a>(scopes: impl Iterator<Item = &'a Scope> + Clone) -> Scope {
        let union_of = |globs_of: fn(&Scope) -> Option<&[Glob]>| {
            let lists: Option<Vec<&[Glob]>> = scopes.clone().map(globs_of).collect();
            let mut globs = lists?.concat();
            globs.sort();
            globs.dedup();
            Some(globs)
        };
        Scope {
            namespaces: union_of(|scope| scope.namespaces.as_deref()),
            names: union_of(|scope| scope.names.as_deref()),
        }
    }

    fn name_test(&self) -> Expr {
        if_some(self.names.as_deref(), selection::matches_name)
    }
}

impl<'s> Clause<'s> {
    /// The clause for the writes of a rule's objects.
    pub fn for_writes(rule: &'s Rule, tests: Vec<Expr>) -> Self {
        let scope = Scope {
            namespaces: rule.namespaces.as_deref().map(<[Glob]>::to_vec),
            names: rule.names.as_deref().map(<[Glob]>::to_vec),
        };
        Clause {
            rules: vec![&rule.name],
            kind: selection::matches_kind(rule),
            kind_names: rule.kinds.iter().map(Glob::literal).collect(),
            may_be_a_namespace: may_select_namespaces(rule),
            scopes: vec![scope],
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
    pub fn scope_test(&self) -> Expr {
        let in_namespaces = |globs| selection::matches_namespace(globs, self.may_be_a_namespace);
        any(self.scopes.iter().map(|scope| {
            let in_namespace = if_some(scope.namespaces.as_deref(), in_namespaces);
            all([in_namespace, scope.name_test()])
        }))
    }

    fn reads_name(&self) -> bool {
        self.scopes.iter().any(|scope| {
            scope.names.is_some() || (self.may_be_a_namespace && scope.namespaces.is_some())
        })
    }
}

/// Merges the clauses that differ only in their scopes, and drops those that no request passes.
pub fn merged<'s>(clauses: impl IntoIterator<Item = Clause<'s>>) -> Vec<Clause<'s>> {
    let can_pass = |clause: &Clause<'_>| {
        clause.kind != Expr::False && clause.tests.last() != Some(&Expr::False)
    };
    let clauses = clauses.into_iter().filter(can_pass);
    let groups = grouped_by(clauses, |clause| {
        (clause.kind.clone(), clause.tests.clone())
    });
    let merge = |mut group: Vec<Clause<'s>>| {
        let rules = group.iter().flat_map(|own| own.rules.clone()).collect();
        let by_names = grouped_by(group.iter().flat_map(|own| &own.scopes), |own| {
            own.name_test()
        });
        let scopes = by_names
            .into_iter()
            .map(|same| Scope::union(same.into_iter()));
        Clause {
            rules,
            scopes: scopes.collect(),
            ..group.swap_remove(0)
        }
    };
    groups.into_iter().map(merge).collect()
}

/// Joins clauses, each with the chosen one of its tests. Those for the same kinds share that test.
pub fn joined(clauses: &[Clause<'_>], chosen: &[usize]) -> Expr {
    let by_kind = grouped_by(clauses.iter().zip(chosen), |(clause, _)| {
        clause.kind.clone()
    });
    let passes = any(by_kind.into_iter().map(|group| {
        let tests = group
            .iter()
            .map(|&(clause, &test)| all([clause.scope_test(), clause.tests[test].clone()]));
        all([group[0].0.kind.clone(), any(tests)])
    }));
    if clauses.iter().any(Clause::reads_name) {
        selection::with_name(passes)
    } else {
        passes
    }
}
