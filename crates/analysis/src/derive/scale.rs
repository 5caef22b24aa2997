//! The replica count that a kind's `scale` subresource changes. The CRD's rules apply there too.

use field_guard_apiserver::Schema;
use field_guard_apiserver::kinds::Kind;
use field_guard_policy::path::Path;
use field_guard_policy::settings::Side;

use super::entry::DerivedEntry;
use crate::crd_translation::schema::is_present_with_parent;
use crate::crd_translation::{
    ChangeDirection, ChangeType, Constant, FieldRef, PathPattern, Translation, TranslationGap,
    ValueTest,
};

/// The field in which a kind keeps its replica count.
#[derive(Clone, PartialEq)]
pub struct ReplicasField<'k> {
    /// The CRD's `specReplicasPath`.
    pub path: &'k Path,
    /// The kind's plural name.
    pub resource: &'k str,
}

impl<'k> ReplicasField<'k> {
    /// Returns the field, if all the served versions that can be scaled use the same one.
    pub fn shared_by(versions: &[&'k Kind]) -> Option<Self> {
        let served = versions.iter().filter(|kind| kind.is_served);
        let mut fields = served.filter_map(|kind| {
            Some(ReplicasField {
                path: kind.replicas_path.as_ref()?,
                resource: &kind.plural,
            })
        });
        let first = fields.next()?;
        fields.all(|field| field == first).then_some(first)
    }

    /// Returns whether an entry's conditions read only this field, which is all that a scale request has.
    pub fn suffices_for(&self, entry: &DerivedEntry) -> bool {
        entry.when.fields().all(|field| self.is_at(&field.path))
    }

    /// Returns whether an entry must check scale requests, and can.
    pub fn is_guarded_by(&self, entry: &DerivedEntry) -> bool {
        entry.denies(ChangeType::Modified)
            && entry
                .path
                .to_path()
                .is_some_and(|path| self.path.steps().starts_with(path.steps()))
            && self.suffices_for(entry)
    }

    /// Allows a change from 0 if the field is optional. A scale request shows an unset count as 0, so
    /// setting it for the first time would look like a modification.
    pub fn allow_first_scale(&self, translation: &mut Translation<'_>, root: Schema<'_>) {
        for denial in &mut translation.denials {
            let denies_an_increase =
                denial.change == ChangeType::Modified && denial.direction != ChangeDirection::Down;
            if denies_an_increase
                && self.is_at(&denial.path)
                && !is_present_with_parent(root, &denial.path)
            {
                let stored = FieldRef::new(Side::Stored, &denial.path);
                let is_not_zero = stored.is_not(ValueTest::Equal(Constant::Integer(0)));
                denial.when = denial.when.with(is_not_zero);
                translation.gap.get_or_insert(TranslationGap::UnsetReplicas);
            }
        }
    }

    fn is_at(&self, path: &PathPattern) -> bool {
        path.to_path().as_ref() == Some(self.path)
    }
}
