//! The operator `changed`.

use super::values::{Source, Values};
use super::{ConditionEvaluator, UndecidedReason};
use crate::checks::create_only::finds_a_change;
use crate::checks::member_key::MemberKey;
use crate::checks::operand::{OperandReader, with_managed_fields_parsed};
use crate::json::JsonRef;
use crate::path::Path;
use crate::settings::{Condition, KeyedPath, Operation};
use crate::value::Compare;
use crate::walk::{OldNew, Scope, select_values};

impl<'a> ConditionEvaluator<'a, '_> {
    /// Whether a `createOnly` entry with the subject's path would find a change.
    pub(super) fn has_changed(
        &self,
        condition: &'a Condition,
        reader: OperandReader<'_, 'a>,
    ) -> Result<bool, UndecidedReason> {
        if self.request.operation != Operation::Update {
            return Ok(false);
        }
        let subject = &condition.subject;
        let roots = reader.roots_of(subject);
        let scope = match self.request.scope() {
            _ if subject.starts_at_item() => Scope::Everything,
            Scope::StatusChecks => Scope::StatusChanged,
            _ => Scope::Changed,
        };
        let mut keyed = None;
        if let Some(path) = &subject.same_key {
            for root in roots {
                Values::new(subject, Source::Request(Some(root)), reader)?.check_keys()?;
            }
            keyed = reader.key().map(|key| (path, key));
        }
        let compare = condition.compare.unwrap_or_default();
        let mut has_changed = false;
        let whole_path = subject.path_before_key();
        with_managed_fields_parsed(roots, whole_path, &mut |values, path| {
            // A parsed `managedFields` is under a synthetic key, to which no scope applies.
            let scope = if std::ptr::eq(path, whole_path) {
                scope
            } else {
                Scope::Everything
            };
            has_changed |= match &keyed {
                None => finds_a_change(values, scope, path, compare),
                Some((keyed, key)) => {
                    scope.may_see(path) && has_member_changed(values, path, keyed, key, compare)
                }
            };
        });
        Ok(has_changed)
    }
}

/// Whether the rest of a keyed path changes in the members with a key. `path` leads to their map or
/// list.
fn has_member_changed<'a>(
    roots: OldNew<JsonRef<'a>>,
    path: &Path,
    keyed: &KeyedPath,
    key: &MemberKey,
    compare: Compare,
) -> bool {
    let members_of = |root: Option<JsonRef<'a>>| {
        let mut members = Vec::new();
        root.into_iter().for_each(|root| {
            select_values(root, path, &mut |collection| {
                key.members_in(collection, keyed, &mut |member| members.push(member));
            });
        });
        members
    };
    let (old, new) = (members_of(roots.old), members_of(roots.new));
    (0..old.len().max(new.len())).any(|index| {
        let pair = OldNew::of(old.get(index).copied(), new.get(index).copied());
        finds_a_change(pair, Scope::Everything, &keyed.in_member, compare)
    })
}
