//! A kind as kubectl lets one write it: `Deployment`, `deploy`, `deployments.apps`, `deployments.v1.apps`.

use std::fmt;

use field_guard_policy::names::split_api_version;

use super::Resource;

pub struct KindName<'a>(pub &'a str);

/// How well a part of a name fits. The better comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    InFull,
    Shortened,
}

impl KindName<'_> {
    pub fn without_group(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }

    pub fn may_be_in(&self, api_version: &str) -> bool {
        self.fit_of_group(api_version).is_some()
    }

    pub fn fits(&self, resource: &Resource) -> bool {
        self.fit(resource).is_some()
    }

    /// Those that it fits best, in their order.
    pub fn best_among<'r>(&self, all: &'r [Resource]) -> Vec<&'r Resource> {
        let best = all.iter().filter_map(|it| self.fit(it)).min();
        let is_best = |it: &&Resource| best.is_some() && self.fit(it) == best;
        all.iter().filter(is_best).collect()
    }

    fn fit(&self, resource: &Resource) -> Option<(Fit, Fit)> {
        let is_it = |it: &String| !it.is_empty() && it.eq_ignore_ascii_case(self.without_group());
        let full_names = [&resource.kind, &resource.plural, &resource.singular];
        let of_name = match full_names.into_iter().any(is_it) {
            true => Fit::InFull,
            false => (resource.short_names.iter().any(is_it)).then_some(Fit::Shortened)?,
        };
        Some((self.fit_of_group(&resource.api_version)?, of_name))
    }

    fn fit_of_group(&self, api_version: &str) -> Option<Fit> {
        let (group, version) = split_api_version(api_version);
        let written = self.0.split_once('.').unwrap_or_default().1.to_lowercase();
        if written.is_empty() || written == group || written == format!("{version}.{group}") {
            Some(Fit::InFull)
        } else {
            group.starts_with(&written).then_some(Fit::Shortened)
        }
    }
}

impl fmt::Display for KindName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
