//! What becomes of a field that the schemas lack, and which field the user may have meant.

use std::collections::VecDeque;

use field_guard_policy::quote::nearest;
use serde_json::Value;

use super::Decoding;
use super::other_versions::{self, SCHEMA_VERSION};
use crate::field_path::{FieldPath, PathSegment};
use crate::schema::Schema;
use crate::server::field_errors::FieldError;
use crate::version::KubeVersion;

/// The rule that an unknown field breaks.
pub(super) const RULE: &str = "unknown-field";

/// How many levels up and down a misplaced field is looked for. This reaches a CronJob's Pod spec.
const MAX_DISTANCE: usize = 4;

/// A struct around a value.
#[derive(Clone, Copy)]
pub(super) struct Ancestor<'a> {
    /// The field that holds the struct, or its list or map. Empty for the whole object.
    pub name: &'a str,
    /// The struct's schema.
    pub schema: Schema<'a>,
}

/// A field that its struct does not declare.
pub(super) struct UnknownField<'v, 'p> {
    /// The field's name.
    pub name: &'v str,
    /// The field's value.
    pub value: &'v Value,
    /// The structs around it, from the outermost to its own.
    pub ancestors: &'p [Ancestor<'v>],
}

impl<'v> UnknownField<'v, '_> {
    /// The refusal or warning for the field. `None` if it is one that an older Kubernetes has.
    pub fn error(
        &self,
        decoding: Decoding,
        given_version: Option<KubeVersion>,
    ) -> Option<FieldError<'v>> {
        let version = given_version.unwrap_or_default();
        let parent = self.ancestors.last()?.schema;
        let (hint, remedy) = match other_versions::with_field(parent, self.name) {
            Some(versions) if versions.contains(&version) && version < SCHEMA_VERSION => {
                return None;
            }
            Some(versions) if versions.contains(&version) => {
                let first = versions.start();
                let problem = format!("is new in Kubernetes {first}, so it cannot be checked");
                let remedy = "Check it with --live. For an older cluster, give --kube-version.";
                return Some(self.refusal(problem, remedy).into_warning());
            }
            Some(versions) => (
                if version < *versions.start() {
                    format!("; Kubernetes has it from {}", versions.start())
                } else {
                    format!("; Kubernetes had it until {}", versions.end())
                },
                "Remove it, or give your cluster's version with --kube-version.",
            ),
            None => match self.intended_field(parent) {
                Some(field) => (
                    format!("; did you mean {field}?"),
                    "Correct its name or its indentation, or remove it.",
                ),
                None if given_version > Some(SCHEMA_VERSION) => {
                    let problem = format!(
                        "is an unknown field in Kubernetes {SCHEMA_VERSION}, which has the newest schemas that field-guard knows"
                    );
                    let remedy = "Remove it if it is a mistake, or check it with --live.";
                    return Some(self.refusal(problem, remedy).into_warning());
                }
                None => (String::new(), "Remove it, or correct its name."),
            },
        };
        // kubectl leaves a null out of what it creates, and in a patch a null removes the field.
        let is_dropped =
            decoding == Decoding::Warn || (decoding == Decoding::Strict && self.value.is_null());
        Some(if is_dropped {
            let problem = format!("is an unknown field, and is ignored{hint}");
            self.refusal(problem, remedy).into_warning()
        } else {
            self.refusal(format!("is an unknown field{hint}"), remedy)
        })
    }

    fn refusal(&self, problem: String, remedy: &str) -> FieldError<'v> {
        FieldError::new(RULE, self.value, problem, remedy).without_value()
    }

    /// A similar name in the same struct, or the path of the nearest field of the same name.
    fn intended_field(&self, parent: Schema) -> Option<String> {
        let similar = nearest(self.name, parent.properties().map(|(name, _)| name));
        match (similar, self.nearest_namesake()) {
            (Some(name), _) if name.eq_ignore_ascii_case(self.name) => Some(name.to_owned()),
            (None, Some((_, path))) | (_, Some((1, path))) => Some(path.to_string()),
            (similar, _) => similar.map(str::to_owned),
        }
    }

    /// The nearest field of this name in another struct, and how many levels away it is.
    fn nearest_namesake(&self) -> Option<(usize, FieldPath)> {
        let depths = (0..self.ancestors.len()).rev().take(MAX_DISTANCE + 1);
        let found = depths.enumerate().filter_map(|(levels_up, depth)| {
            let below = self.find_below(self.ancestors[depth].schema, MAX_DISTANCE - levels_up)?;
            Some((levels_up + below.len(), depth, below))
        });
        let (distance, depth, below) = found.min_by_key(|(distance, ..)| *distance)?;

        let mut path = FieldPath::default();
        let mut parent: Option<Schema> = None;
        for step in self.ancestors[..=depth].iter().chain(&below) {
            if !step.name.is_empty() {
                path.push(PathSegment::Field(step.name.to_owned()));
            }
            let field = parent.and_then(|parent| parent.property(step.name));
            if field.is_some_and(|field| !field.go_variant().is_go_struct()) {
                path.push(PathSegment::Any);
            }
            parent = Some(step.schema);
        }
        Some((distance, path.join(PathSegment::Field(self.name.into()))))
    }

    /// The shortest way down from a struct to one that has a field of this name.
    fn find_below(&self, start: Schema<'v>, max_levels: usize) -> Option<Vec<Ancestor<'v>>> {
        let mut queue = VecDeque::from([(start, Vec::new())]);
        while let Some((schema, way)) = queue.pop_front() {
            if schema.property(self.name).is_some() {
                return Some(way);
            }
            // A CRD's schema contains itself, and nothing else that is worth suggesting.
            if way.len() == max_levels || schema.is_go_type("JSONSchemaProps") {
                continue;
            }
            for (name, field) in schema.properties() {
                let schema = field.items().unwrap_or(field);
                if schema.is_go_struct() && name != "status" && name != "managedFields" {
                    let way = [&way[..], &[Ancestor { name, schema }]].concat();
                    queue.push_back((schema, way));
                }
            }
        }
        None
    }
}
