//! An index of rules by what they select, so that `lint` need not compare each rule with all others.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::peers::Peer;
use field_guard_policy::glob::{Glob, Globs};
use field_guard_policy::settings::{Rule, Settings};

/// Up to this many rules are compared one by one.
const MOST_RULES_UNSPLIT: usize = 4;

/// The rules of the policies that are installed together.
///
/// A search returns every rule that may match, and perhaps a few more, so callers test each result.
pub struct RuleIndex<'s> {
    rules: Vec<Peer<'s>>,
    by_name: BTreeMap<&'s str, Vec<usize>>,
    by_kind: Node,
    by_scaled_resource: Node,
}

/// The objects that a rule has to select all of. An empty list stands for every possible value.
pub struct Query {
    pub groups: Vec<String>,
    /// Kinds, or resources in a search for rules with `scale`.
    pub kinds: Vec<String>,
    pub namespaces: Vec<String>,
    pub names: Vec<String>,
}

/// Reads one of a rule's lists of globs. `None` selects everything.
type Selector = fn(&Rule) -> Option<&Globs>;

/// A tree of rules with one level for each selector.
///
/// A node is split when a search first reaches it. To build the whole tree would take the product of
/// each rule's lists.
#[derive(Default)]
struct Node {
    rules: Vec<usize>,
    children: OnceCell<Children>,
}

/// A glob matches only texts that contain all of its literal parts. So each glob is filed under the
/// part that the fewest others share, and a search looks up the substrings of its text.
#[derive(Default)]
struct Children {
    by_substring: BTreeMap<String, Node>,
    lengths: BTreeSet<usize>,
}

impl<'s> RuleIndex<'s> {
    /// Indexes the settings of each policy. [`Peers`](super::Peers) knows a policy by its position here.
    pub fn new(policies: impl IntoIterator<Item = &'s Settings>) -> Self {
        let mut index = RuleIndex {
            rules: Vec::new(),
            by_name: BTreeMap::new(),
            by_kind: Node::default(),
            by_scaled_resource: Node::default(),
        };
        for (policy, settings) in policies.into_iter().enumerate() {
            for rule in &settings.rules {
                let position = index.rules.len();
                index.by_name.entry(&rule.name).or_default().push(position);
                index.by_kind.rules.push(position);
                if rule.scale.is_some() {
                    index.by_scaled_resource.rules.push(position);
                }
                index.rules.push(Peer {
                    policy,
                    settings,
                    rule,
                });
            }
        }
        index
    }

    /// The positions of the policies that have a rule of this name.
    pub fn policies_with_rule(&self, name: &str) -> impl Iterator<Item = usize> {
        let named = self.named(name).iter();
        named.filter_map(|position| Some(self.get(*position)?.policy))
    }

    pub fn get(&self, position: usize) -> Option<Peer<'s>> {
        self.rules.get(position).copied()
    }

    /// The positions of the rules with this name.
    pub fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The positions of the rules that may select all of these objects.
    pub fn selecting(&self, query: &Query) -> BTreeSet<usize> {
        self.search(&self.by_kind, |rule| Some(&rule.kinds), query)
    }

    /// The positions of the rules that may judge the `scale` requests of all of these objects.
    pub fn scaling(&self, query: &Query) -> BTreeSet<usize> {
        self.search(&self.by_scaled_resource, Rule::scaled_resources, query)
    }

    fn search(&self, root: &Node, kinds: Selector, query: &Query) -> BTreeSet<usize> {
        let levels: [(Selector, &[String]); 4] = [
            (|rule| Some(&rule.api_groups), &query.groups),
            (kinds, &query.kinds),
            (|rule| rule.namespaces.as_ref(), &query.namespaces),
            (|rule| rule.names.as_ref(), &query.names),
        ];
        let mut found = BTreeSet::new();
        self.collect(root, &levels, &mut found);
        found
    }

    fn collect(&self, node: &Node, levels: &[(Selector, &[String])], found: &mut BTreeSet<usize>) {
        let next = levels.split_first();
        let Some(((selector, texts), deeper)) =
            next.filter(|_| node.rules.len() > MOST_RULES_UNSPLIT)
        else {
            found.extend(&node.rules);
            return;
        };
        let children = node.children.get_or_init(|| self.split(node, *selector));
        // A rule has to match every text, so it is enough to follow the one that the fewest match.
        let fewest = (texts.iter().map(|text| children.matching(text)))
            .min_by_key(|nodes| nodes.iter().map(|node| node.rules.len()).sum::<usize>());
        for child in fewest.unwrap_or_else(|| children.matching("")) {
            self.collect(child, deeper, found);
        }
    }

    fn split(&self, node: &Node, selector: Selector) -> Children {
        let everything = [Glob::from("*")];
        let mut globs: Vec<(usize, &Glob)> = Vec::new();
        for &position in &node.rules {
            let listed = self.get(position).and_then(|peer| selector(peer.rule));
            let listed = listed.map_or(everything.as_slice(), |globs| globs);
            globs.extend(listed.iter().map(|glob| (position, glob)));
        }
        let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
        for part in globs.iter().flat_map(|(_, glob)| glob.runs()) {
            *uses.entry(part).or_default() += 1;
        }

        let mut children = Children::default();
        for (position, glob) in globs {
            let parts = glob.runs().filter(|part| !part.is_empty());
            let rarest = parts.min_by_key(|part| uses.get(part)).unwrap_or_default();
            children.lengths.insert(rarest.len());
            let child = children.by_substring.entry(rarest.to_owned()).or_default();
            child.rules.push(position);
        }
        children
    }
}

impl Children {
    /// The nodes of the globs that may match a text.
    fn matching(&self, text: &str) -> Vec<&Node> {
        let of_length = |&length: &usize| {
            (0..=text.len()).filter_map(move |start| text.get(start..start + length))
        };
        let lengths = self.lengths.range(..=text.len());
        let substrings: BTreeSet<&str> = lengths.flat_map(of_length).collect();
        (substrings.into_iter())
            .filter_map(|substring| self.by_substring.get(substring))
            .collect()
    }
}

impl Query {
    /// The objects that a rule selects.
    pub fn of(rule: &Rule) -> Query {
        Query {
            groups: texts(Some(&rule.api_groups)),
            kinds: texts(Some(&rule.kinds)),
            namespaces: texts(rule.namespaces.as_ref()),
            names: texts(rule.names.as_ref()),
        }
    }

    /// The Namespace objects of the namespaces that a rule selects.
    pub fn of_namespaces(rule: &Rule) -> Query {
        Query {
            groups: vec![String::new()],
            kinds: vec!["Namespace".to_owned()],
            namespaces: texts(rule.namespaces.as_ref()),
            names: texts(rule.namespaces.as_ref()),
        }
    }

    /// One CustomResourceDefinition.
    pub fn of_crd(name: &str) -> Query {
        Query {
            groups: vec!["apiextensions.k8s.io".to_owned()],
            kinds: vec!["CustomResourceDefinition".to_owned()],
            namespaces: vec![String::new()],
            names: vec![name.to_owned()],
        }
    }
}

/// Globs as text, which is how [`Globs::covers`] compares them.
fn texts(globs: Option<&Globs>) -> Vec<String> {
    let globs = globs.into_iter().flat_map(|globs| globs.iter());
    globs.map(Glob::to_string).collect()
}

#[cfg(test)]
mod tests {
    use crate::questions::prelude::*;
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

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
        let shapes: [fn(usize) -> Value; 6] = [
            |n| json!({"kinds": format!("Kind{n}")}),
            |n| json!({"apiGroups": format!("g{n}.example.com")}),
            |n| json!({"namespaces": ["shared", format!("team-{n}")]}),
            |n| json!({"namespaces": format!("team-*-{n}-*")}),
            |n| json!({"names": format!("web-{n}")}),
            |n| json!({"kinds": format!("Kind{}", n % 20), "namespaces": format!("grid-{}", n / 20)}),
        ];
        let settings = settings((0..500).flat_map(|n| shapes.map(|shape| shape(n))));
        let index = RuleIndex::new([&settings]);
        for rule in &settings.rules {
            let compared = index.selecting(&Query::of(rule)).len();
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
        fn it_finds_every_rule_that_is_as_wide(rules in prop::collection::vec(selectors(), 1..80)) {
            let settings = settings(rules);
            let index = RuleIndex::new([&settings]);
            for rule in &settings.rules {
                let found = index.selecting(&Query::of(rule));
                for (position, other) in settings.rules.iter().enumerate() {
                    let is_as_wide =
                        other.is_as_wide_and_strict_as(rule) && other.kinds.covers(&rule.kinds);
                    prop_assert!(!is_as_wide || found.contains(&position));
                }
            }
        }
    }
}
