//! Conditions on other objects whose names come from the request.

use super::prelude::*;
use field_guard_policy::path::Path;
use field_guard_policy::settings::{
    Check, Condition, Location, Operand, Operation, OtherObject, Rule, Start, Target,
};

/// A condition that takes another object's name from a field.
pub struct Naming<'r> {
    /// That of the name, within the rule.
    place: Location,
    condition: &'r Condition,
    object: &'r OtherObject,
    name: &'r Operand,
    /// Whether the name is read in the incoming object, and takes no `from`.
    has_one_side: bool,
    /// The paths of its entry, if it has one.
    paths: &'r [Path],
}

pub trait RuleOtherObjects {
    /// The names that are read, for want of a `from`, in the stored value of a field whose changes the
    /// rule judges. Each has its place in the rule.
    fn names_read_before_the_change(&self) -> Vec<(Location, &Path)>;

    /// The kinds outside the request's namespace of which a requester picks the object that is tested,
    /// each with its place in the rule.
    fn lookups_beyond_the_namespace(
        &self,
        is_cluster_scoped: impl Fn(&Target) -> bool,
    ) -> Vec<(Location, &Target)>;

    fn namings(&self) -> Vec<Naming<'_>>;
}

impl RuleOtherObjects for Rule {
    fn names_read_before_the_change(&self) -> Vec<(Location, &Path)> {
        let is_judged = |field: &Path| {
            let mut checks = self.paths_over(field).into_iter().filter_map(|it| it.check);
            checks.any(|it| it.judges(Operation::Update))
        };
        let stale = self.namings().into_iter().filter(|it| {
            it.name.from.is_none()
                && !it.name.is_identity()
                && !it.has_one_side
                && it.name.paths_from_top(it.paths).iter().any(is_judged)
        });
        stale.map(|it| (it.place, &it.name.path)).collect()
    }

    fn lookups_beyond_the_namespace(
        &self,
        is_cluster_scoped: impl Fn(&Target) -> bool,
    ) -> Vec<(Location, &Target)> {
        let is_the_only_one = |namespace: &str| {
            (self.namespaces.as_ref())
                .is_some_and(|globs| globs.iter().all(|it| it.literal() == Some(namespace)))
        };
        let beyond = self.namings().into_iter().filter(|it| {
            let is_elsewhere =
                (it.object.namespace.as_deref()).is_some_and(|it| !is_the_only_one(it));
            (is_elsewhere || is_cluster_scoped(&it.object.target))
                && !it.condition.is_on_own_namespace()
                && !it.condition.is_on_own_object_of(self)
        });
        beyond.map(|it| (it.place, &it.object.target)).collect()
    }

    fn namings(&self) -> Vec<Naming<'_>> {
        let mut namings = Vec::new();
        for when in self.whens() {
            let reads_incoming_items = matches!(
                when.check,
                Some(Check::References(_) | Check::EscapeHatches(_))
            );
            for (index, condition) in when.conditions.iter().enumerate() {
                if let Some(object) = &condition.object
                    && let Some(name) = object.name.operand()
                {
                    namings.push(Naming {
                        place: when.location(index).key("object").key("name"),
                        condition,
                        object,
                        name,
                        has_one_side: reads_incoming_items && name.start == Start::Item,
                        paths: when.paths.unwrap_or_default(),
                    });
                }
            }
        }
        namings
    }
}
