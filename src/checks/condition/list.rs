//! `anyObject` and `noObject`: finds the listed objects that meet a `where`.

use std::ops::ControlFlow;

use super::values::{Source, Values};
use super::{ConditionEvaluator, UndecidedReason};
use crate::budget::{self, Work};
use crate::checks::operand::OperandReader;
use crate::lookup::{ListRef, ListedName, LookupError, LookupFailure};
use crate::settings::ObjectQuery;

/// The most objects that a message names.
const MAX_NAMED: usize = 3;

/// The objects that meet a `where`.
pub struct ListMatches<'a> {
    /// What was looked for.
    pub query: &'a ObjectQuery,
    /// How many there are.
    pub count: usize,
    /// The first few names, in alphabetical order, of those in the request's own namespace.
    pub names: Vec<String>,
}

impl<'a> ConditionEvaluator<'a, '_> {
    /// Whether any object meets a query.
    pub(super) fn has_any_object(
        &self,
        query: &'a ObjectQuery,
        reader: OperandReader<'_, 'a>,
    ) -> Result<bool, UndecidedReason> {
        self.for_each_match(query, reader, &mut |_| ControlFlow::Break(()))
    }

    /// Counts the objects that meet a query, and names the first few.
    pub(super) fn matching_objects(
        &self,
        query: &'a ObjectQuery,
        reader: OperandReader<'_, 'a>,
    ) -> Result<ListMatches<'a>, UndecidedReason> {
        let (mut count, mut names) = (0, Vec::<String>::new());
        self.for_each_match(query, reader, &mut |object| {
            count += 1;
            // The host lists in no particular order, and a message should be the same each time.
            budget::spend(Work::Read(4 * object.name.len()));
            let position = names.partition_point(|name| name.as_str() < object.name);
            if object.namespace == Some(self.request.namespace()) && position < MAX_NAMED {
                names.insert(position, object.name.to_owned());
                names.truncate(MAX_NAMED);
            }
            ControlFlow::Continue(())
        })?;
        Ok(ListMatches {
            query,
            count,
            names,
        })
    }

    /// Visits the objects that meet a query, and returns whether there is one. If there is none, but
    /// one may meet it, the result is undecided.
    fn for_each_match(
        &self,
        query: &'a ObjectQuery,
        reader: OperandReader<'_, 'a>,
        visit: &mut dyn FnMut(ListedName<'_>) -> ControlFlow<()>,
    ) -> Result<bool, UndecidedReason> {
        let mut tests = Vec::new();
        for condition in budget::until_exhausted(&query.conditions) {
            let test = self.prepare(condition, reader)?;
            if test.always_fails() && !condition.is_negated {
                return Ok(false);
            }
            tests.push(test);
        }
        let namespace = if query.is_for_all_namespaces() {
            None
        } else {
            self.namespace_in(query.namespace.as_ref(), reader)?
        };
        let namespace = namespace.as_deref();
        self.check_lookups_are_enabled()?;
        // policy-server keeps a watch for each namespace that it has listed, even one that does not
        // exist. So a requester must not get to choose it.
        let is_safe = |namespace: &&str| {
            query.namespace_operand().is_none() || *namespace == self.request.namespace()
        };
        let listed = ListRef::new(&query.target, namespace.filter(is_safe));
        let list = self.lookups.list(&listed, &self.request);
        let list = list.map_err(UndecidedReason::List)?;

        let mut clauses = Vec::new();
        for (condition, test) in query.conditions.iter().zip(tests) {
            // A column is only missing if none of the cache's rules has this condition.
            let missing = UndecidedReason::List(LookupError::Failed(LookupFailure::Unknown));
            let rows = list
                .column(condition.subject.path_before_key())
                .ok_or(missing)?;
            let values = Values::new(&condition.subject, Source::Listed(rows, 0), reader)?;
            clauses.push((rows, values, test, condition.is_negated));
        }
        let mut result = Ok(false);
        'objects: for (row, object) in list.names().enumerate() {
            budget::spend(Work::Match);
            if object
                .namespace
                .zip(namespace)
                .is_some_and(|(own, wanted)| own != wanted)
            {
                continue;
            }
            let mut undecided = None;
            for (rows, values, test, is_negated) in &mut clauses {
                budget::spend(Work::Match);
                values.source = Source::Listed(rows, row);
                match values.check_keys().and_then(|()| test.is_passed_by(values)) {
                    Ok(passes) if passes == *is_negated => continue 'objects,
                    Ok(_) => {}
                    Err(reason) => undecided = Some(reason),
                }
            }
            match undecided {
                Some(reason) if result != Ok(true) => result = Err(reason),
                Some(_) => {}
                None if visit(object).is_break() => return Ok(true),
                None => result = Ok(true),
            }
        }
        result
    }
}
