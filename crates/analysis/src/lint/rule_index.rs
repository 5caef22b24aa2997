//! An index of rules by what they select, so that a lint need not compare each rule with all others.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::glob::{Glob, Globs};
use field_guard_policy::settings::{Rule, Settings};

/// The most rules that a node of the tree holds before it is split.
const MAX_RULES_PER_LEAF: usize = 4;

/// The rules of the policies that are installed together.
///
/// A search returns every rule that may match, and perhaps a few more, so callers test each result.
#[derive(Default)]
pub struct RuleIndex<'s> {
    rules: Vec<InstalledRule<'s>>,
    by_name: BTreeMap<&'s str, Vec<usize>>,
    by_kind: IndexNode,
    by_scaled_resource: IndexNode,
}

/// A rule, with the policy that it is in.
#[derive(Clone, Copy)]
pub struct InstalledRule<'s> {
    /// The position of the policy in the input.
    pub policy: usize,
    /// The policy's settings, whose top-level exceptions apply to the rule.
    pub settings: &'s Settings,
    /// The rule.
    pub rule: &'s Rule,
}

impl InstalledRule<'_> {
    /// Whether it is this rule. Settings that are split over several policies may have one rule in
    /// more than one of them.
    pub fn is_copy_of(self, rule: &Rule) -> bool {
        self.rule.name == rule.name
    }
}

/// Some objects, all of which a rule has to select. An empty list means every possible value.
pub struct RuleQuery {
    /// Their API groups.
    pub groups: Vec<String>,
    /// Their kinds, or their resources in a search for rules with `scale`.
    pub kinds: Vec<String>,
    /// Their namespaces.
    pub namespaces: Vec<String>,
    /// Their names.
    pub names: Vec<String>,
}

/// Reads one of a rule's lists of globs. `None` selects everything.
type GlobsOf = fn(&Rule) -> Option<&Globs>;

/// One level of a search: the list of globs that it compares, and the values that they have to match.
type Level<'q> = (GlobsOf, &'q [String]);

/// A tree of rules, with one level each for groups, kinds, namespaces and names.
///
/// A node is split when a search first reaches it. The size of the whole tree would be the product of
/// each rule's lists.
#[derive(Default)]
struct IndexNode {
    rules: Vec<usize>,
    children: OnceCell<IndexLevel>,
}

/// The children of a node.
///
/// A glob matches only strings that contain all of its literal parts. So each glob is filed under the
/// part that the fewest others share, and a search looks up the substrings of its string.
#[derive(Default)]
struct IndexLevel {
    by_substring: BTreeMap<String, IndexNode>,
    lengths: BTreeSet<usize>,
}

impl<'s> RuleIndex<'s> {
    /// Adds the rules of the policy at this position in the input.
    pub fn add(&mut self, policy: usize, settings: &'s Settings) {
        for rule in &settings.rules {
            let position = self.rules.len();
            self.by_name.entry(&rule.name).or_default().push(position);
            self.by_kind.rules.push(position);
            if rule.scale.is_some() {
                self.by_scaled_resource.rules.push(position);
            }
            self.rules.push(InstalledRule {
                policy,
                settings,
                rule,
            });
        }
    }

    /// The rule at a position that a search has returned.
    pub fn get(&self, position: usize) -> InstalledRule<'s> {
        self.rules[position]
    }

    /// The positions of the rules with this name.
    pub fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The positions of the rules that may select all of these objects.
    pub fn selecting(&self, query: &RuleQuery) -> BTreeSet<usize> {
        self.search(&self.by_kind, |rule| Some(&rule.kinds), query)
    }

    /// The positions of the rules that may check the `scale` requests of all of these objects.
    pub fn scaling(&self, query: &RuleQuery) -> BTreeSet<usize> {
        self.search(&self.by_scaled_resource, Rule::scaled_resources, query)
    }

    fn search(&self, root: &IndexNode, kinds: GlobsOf, query: &RuleQuery) -> BTreeSet<usize> {
        let levels: [Level<'_>; 4] = [
            (|rule| Some(&rule.api_groups), &query.groups),
            (kinds, &query.kinds),
            (|rule| rule.namespaces.as_ref(), &query.namespaces),
            (|rule| rule.names.as_ref(), &query.names),
        ];
        let mut found = BTreeSet::new();
        self.collect(root, &levels, &mut found);
        found
    }

    /// Adds the rules under a node that may match at each of the remaining levels.
    fn collect(&self, node: &IndexNode, levels: &[Level<'_>], found: &mut BTreeSet<usize>) {
        if levels.is_empty() || node.rules.len() <= MAX_RULES_PER_LEAF {
            found.extend(&node.rules);
            return;
        }
        let (globs_of, values) = levels[0];
        let children = node.children.get_or_init(|| self.split(node, globs_of));
        // A rule has to match every value, so it is enough to follow the one that the fewest match.
        let fewest = values
            .iter()
            .map(|value| children.matching(value))
            .min_by_key(|nodes| nodes.iter().map(|node| node.rules.len()).sum::<usize>());
        for child in fewest.unwrap_or_else(|| children.matching("")) {
            self.collect(child, &levels[1..], found);
        }
    }

    /// Files the rules of a node under the literal parts of their globs.
    fn split(&self, node: &IndexNode, globs_of: GlobsOf) -> IndexLevel {
        let everything = [Glob::from("*")];
        let mut globs: Vec<(usize, &Glob)> = Vec::new();
        for &position in &node.rules {
            let listed = globs_of(self.get(position).rule);
            let listed = listed.map_or(everything.as_slice(), |globs| globs);
            globs.extend(listed.iter().map(|glob| (position, glob)));
        }
        let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
        for part in globs.iter().flat_map(|(_, glob)| glob.literal_parts()) {
            *uses.entry(part).or_default() += 1;
        }

        let mut children = IndexLevel::default();
        for (position, glob) in globs {
            let parts = glob.literal_parts().filter(|part| !part.is_empty());
            let rarest = parts.min_by_key(|part| uses.get(part)).unwrap_or_default();
            children.lengths.insert(rarest.len());
            let child = children.by_substring.entry(rarest.to_owned()).or_default();
            child.rules.push(position);
        }
        children
    }
}

impl IndexLevel {
    /// The nodes of the globs that may match a value.
    fn matching(&self, value: &str) -> Vec<&IndexNode> {
        let of_length = |&length: &usize| {
            (0..=value.len()).filter_map(move |start| value.get(start..start + length))
        };
        let lengths = self.lengths.range(..=value.len());
        let substrings: BTreeSet<&str> = lengths.flat_map(of_length).collect();
        substrings
            .into_iter()
            .filter_map(|substring| self.by_substring.get(substring))
            .collect()
    }
}

impl RuleQuery {
    /// The objects that a rule selects.
    pub fn objects_of(rule: &Rule) -> RuleQuery {
        RuleQuery {
            groups: strings(Some(&rule.api_groups)),
            kinds: strings(Some(&rule.kinds)),
            namespaces: strings(rule.namespaces.as_ref()),
            names: strings(rule.names.as_ref()),
        }
    }

    /// The Namespace objects of the namespaces that a rule selects.
    pub fn namespaces_of(rule: &Rule) -> RuleQuery {
        RuleQuery {
            groups: vec![String::new()],
            kinds: vec!["Namespace".to_owned()],
            namespaces: strings(rule.namespaces.as_ref()),
            names: strings(rule.namespaces.as_ref()),
        }
    }

    /// One CustomResourceDefinition.
    pub fn crd(name: &str) -> RuleQuery {
        RuleQuery {
            groups: vec!["apiextensions.k8s.io".to_owned()],
            kinds: vec!["CustomResourceDefinition".to_owned()],
            namespaces: vec![String::new()],
            names: vec![name.to_owned()],
        }
    }
}

/// Globs as strings, which is how [`Globs::covers`] compares them.
fn strings(globs: Option<&Globs>) -> Vec<String> {
    let globs = globs.into_iter().flat_map(|globs| globs.iter());
    globs.map(Glob::to_string).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::lint::selection::is_as_wide_and_strict;

    fn settings(selectors: impl IntoIterator<Item = Value>) -> Settings {
        let rule = |(number, selectors): (usize, Value)| {
            let mut rule = json!({"name": format!("r{number}"), "apiGroups": "", "kinds": "Pod", "denyDelete": true});
            let selectors = selectors.as_object().unwrap().clone();
            rule.as_object_mut().unwrap().extend(selectors);
            rule
        };
        let rules: Value = selectors.into_iter().enumerate().map(rule).collect();
        Settings::parse(json!({"rules": rules}).to_string().as_bytes()).unwrap()
    }

    #[test]
    fn a_rule_is_compared_with_few_of_those_for_other_kinds_or_namespaces() {
        let patterns: [fn(usize) -> Value; 6] = [
            |n| json!({"kinds": format!("Kind{n}")}),
            |n| json!({"apiGroups": format!("g{n}.example.com")}),
            |n| json!({"namespaces": ["shared", format!("team-{n}")]}),
            |n| json!({"namespaces": format!("team-*-{n}-*")}),
            |n| json!({"names": format!("web-{n}")}),
            |n| json!({"kinds": format!("Kind{}", n % 20), "namespaces": format!("grid-{}", n / 20)}),
        ];
        let settings = settings((0..500).flat_map(|n| patterns.map(|pattern| pattern(n))));
        let mut index = RuleIndex::default();
        index.add(0, &settings);
        for rule in &settings.rules {
            let compared = index.selecting(&RuleQuery::objects_of(rule)).len();
            assert!(compared <= 16, "{} has {compared}", rule.name);
        }
    }

    fn selectors() -> impl Strategy<Value = Value> {
        let globs = |pattern: &'static str| prop::collection::vec(pattern, 1..3);
        let optional = || prop::option::of(globs("[abé*]{0,3}"));
        let lists = (
            globs("[ab*]{0,2}"),
            globs("[AB*]{1,2}"),
            optional(),
            optional(),
        );
        lists.prop_map(|(groups, kinds, namespaces, names)| {
            json!({"apiGroups": groups, "kinds": kinds, "namespaces": namespaces, "names": names})
        })
    }

    proptest! {
        #![proptest_config(field_guard_testkit::generate::seeded(100))]

        #[test]
        fn a_search_finds_every_rule_that_is_as_wide(rules in prop::collection::vec(selectors(), 1..80)) {
            let settings = settings(rules);
            let mut index = RuleIndex::default();
            index.add(0, &settings);
            for rule in &settings.rules {
                let found = index.selecting(&RuleQuery::objects_of(rule));
                for (position, other) in settings.rules.iter().enumerate() {
                    let is_as_wide =
                        is_as_wide_and_strict(other, rule) && other.kinds.covers(&rule.kinds);
                    prop_assert!(!is_as_wide || found.contains(&position));
                }
            }
        }
    }
}
