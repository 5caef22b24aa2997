//! The globs that a rule holds against names, as they are written.

use field_guard_policy::glob::Glob;
use field_guard_policy::settings::{Location, Rule};

/// What a glob that selects objects is held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameOf {
    Group,
    Version,
    Kind,
    Namespace,
    Object,
}

/// One of the globs by which a rule selects objects.
pub struct Pattern<'r> {
    pub name_of: NameOf,
    pub glob: &'r Glob,
    /// Within the rule.
    pub location: Location,
}

pub trait RulePatterns {
    fn patterns(&self) -> Vec<Pattern<'_>>;
}

impl RulePatterns for Rule {
    fn patterns(&self) -> Vec<Pattern<'_>> {
        let lists = [
            (NameOf::Group, "apiGroups", Some(&self.api_groups)),
            (NameOf::Version, "apiVersions", self.api_versions.as_ref()),
            (NameOf::Kind, "kinds", Some(&self.kinds)),
            (NameOf::Namespace, "namespaces", self.namespaces.as_ref()),
            (NameOf::Object, "names", self.names.as_ref()),
        ];
        let mut patterns = Vec::new();
        for (name_of, key, globs) in lists {
            let globs = globs.into_iter().flat_map(|it| it.iter()).enumerate();
            patterns.extend(globs.map(|(index, glob)| Pattern {
                name_of,
                glob,
                location: Location::default().key(key).index(index),
            }));
        }
        patterns
    }
}
