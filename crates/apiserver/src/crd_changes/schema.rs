//! Compares an old schema with a new one, visiting each of their nodes at most once.

use std::collections::BTreeSet;

use serde_json::Value;

use super::change::{Category, Change, ObjectTest, Step, from_to, path_name, shown};
use super::constraint::{self, Constraint, canonical};
use super::node::{ANY, INT_OR_STRING, Node, PRESERVE_UNKNOWN_FIELDS};
use super::rules::RuleComparison;
use crate::json::ValueExt;
use crate::wording::first_few;

/// The keyword that makes an object a resource, with its own metadata.
const EMBEDDED_RESOURCE: &str = "x-kubernetes-embedded-resource";
/// The fields that a resource keeps, whether or not its schema declares them.
const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// The changes from one `openAPIV3Schema` to another.
pub(super) fn changes<'a>(
    old: &'a Value,
    new: &'a Value,
    rules: &mut RuleComparison<'a>,
) -> Vec<Change<'a>> {
    let mut comparison = SchemaComparison {
        rules,
        steps: Vec::new(),
        changes: Vec::new(),
    };
    // A version with no schema is not pruned.
    let root = |json: &'a Value| Node::new(json, json.is_null());
    comparison.compare(root(old), root(new));
    comparison.changes
}

/// The state of comparing two schemas.
struct SchemaComparison<'a, 'r> {
    rules: &'r mut RuleComparison<'a>,
    /// The path of the nodes that are being compared.
    steps: Vec<Step<'a>>,
    changes: Vec<Change<'a>>,
}

impl<'a> SchemaComparison<'a, '_> {
    fn compare(&mut self, old: Node<'a>, new: Node<'a>) {
        let (old_type, new_type) = (old.type_name(), new.type_name());
        if !is_subtype(old_type, new_type) {
            let (from, to) = (shown(old_type), shown(new_type));
            let description = format!("changes its type from {from} to {to}");
            let change = self.add_tested(Category::Type, description, Constraint::Type(new_type));
            change.may_prune = old.may_have_fields();
            return;
        }
        self.compare_values(old.json, new.json);
        self.compare_defaults(old.json, new.json);
        if old_type == "array" {
            self.compare_list_types(old.json, new.json);
            self.at(Step::Any, |this| this.compare(old.items(), new.items()));
        } else if old.may_have_fields() {
            self.compare_required(old, new);
            self.compare_properties(old, new);
            self.compare_other_fields(old, new);
        }
    }

    /// Compares the keywords and the rules that limit the value itself.
    fn compare_values(&mut self, old: &'a Value, new: &'a Value) {
        for narrowing in constraint::narrowings(old, new) {
            let description = narrowing.description;
            match narrowing.constraint {
                Some(constraint) => self.add_tested(Category::Validation, description, constraint),
                None => self.add(Category::Validation, description),
            };
        }
        let new_rules = self.rules.changes(old, new, &self.steps);
        self.changes.extend(new_rules);
    }

    fn compare_defaults(&mut self, old: &Value, new: &Value) {
        let (old, new) = (&old["default"], &new["default"]);
        // A default in the status only stands in until a controller writes it.
        if old.is_null() || matches!(self.steps.first(), Some(Step::Field("status"))) {
            return;
        }
        let [from, to] = [old, new].map(canonical);
        if from == to {
            return;
        }
        let description = if new.is_null() {
            format!("no longer has the default {}", shown(&from))
        } else {
            format!("changes its default {}", from_to(&from, &to))
        };
        self.add(Category::Default, description);
    }

    fn compare_list_types(&mut self, old: &Value, new: &Value) {
        let (old, new) = (list_type(old), list_type(new));
        if old != new {
            let [from, to] = [old, new].map(|(name, keys)| {
                let (name, has_keys) = (shown(name), !keys.is_empty());
                let keys = first_few(keys.into_iter().map(shown));
                if has_keys {
                    format!("{name} by {keys}")
                } else {
                    name
                }
            });
            let description = format!("changes its list type from {from} to {to}");
            self.add(Category::ListType, description);
        }
    }

    fn compare_required(&mut self, old: Node<'a>, new: Node<'a>) {
        let is_resource = self.is_resource(old);
        for &name in new.required().difference(&old.required()) {
            let has_default = !new.json["properties"][name]["default"].is_null();
            if has_default || (is_resource && RESOURCE_FIELDS.contains(&name)) {
                continue;
            }
            let test = ObjectTest::Violates(self.steps.clone(), Constraint::Required(name));
            self.at(Step::Field(name), |this| {
                this.add(Category::Required, "is now required").test = Some(test);
            });
        }
    }

    /// Compares the fields that either schema declares.
    fn compare_properties(&mut self, old: Node<'a>, new: Node<'a>) {
        let is_resource = self.is_resource(new);
        let is_implied = |name: &str| is_resource && RESOURCE_FIELDS.contains(&name);
        let keeps_others = new.preserves_unknown || new.values().is_some();
        for (name, old_field) in old.properties().filter(|(name, _)| !is_implied(name)) {
            self.at(Step::Field(name), |this| match new.property(name) {
                Some(new_field) => this.compare(old_field, new_field),
                None if keeps_others => {}
                None => _ = this.add(Category::RemovedField, "is removed"),
            });
        }
        // If the old schema was a map, the loss of its other keys is reported instead.
        let was_kept = old.preserves_unknown || old.values().is_some();
        for (name, new_field) in new.properties() {
            let old_field = &old.json["properties"][name];
            if is_implied(name) {
                let new_field = new_field.json;
                self.at(Step::Field(name), |this| {
                    this.compare_implied(old_field, new_field)
                });
            } else if old_field.is_null() && was_kept && keeps_others && !new_field.is_free_form() {
                self.at(Step::Field(name), |this| this.add_new_schema(new_field));
            }
        }
    }

    /// Compares one of the [`RESOURCE_FIELDS`], which a schema can restrict and cannot prune.
    fn compare_implied(&mut self, old: &'a Value, new: &'a Value) {
        self.compare_values(old, new);
        for (name, new_field) in new["properties"].members() {
            let old_field = &old["properties"][name];
            self.at(Step::Field(name), |this| {
                this.compare_implied(old_field, new_field)
            });
        }
    }

    /// Compares what happens to the fields that are not declared by name.
    fn compare_other_fields(&mut self, old: Node<'a>, new: Node<'a>) {
        match (old.values(), new.values()) {
            (Some(old), Some(new)) => self.at(Step::Any, |this| this.compare(old, new)),
            (None, Some(values)) if values.is_free_form() => {}
            (None, Some(values)) if old.preserves_unknown => {
                self.at(Step::Any, |this| this.add_new_schema(values));
            }
            (None, Some(values)) => self.compare_struct_with_map(old, values),
            (_, None) if new.preserves_unknown => {}
            (Some(_), None) => {
                let description =
                    "no longer keeps undeclared keys, since it loses additionalProperties";
                self.add(Category::Pruning, description);
            }
            (None, None) if old.preserves_unknown => {
                let description = format!(
                    "no longer keeps undeclared fields, since it loses {PRESERVE_UNKNOWN_FIELDS}"
                );
                self.add(Category::Pruning, description);
            }
            (None, None) => {}
        }
        match (self.is_resource(old), self.is_resource(new)) {
            (true, false) if !new.preserves_unknown || new.property("metadata").is_some() => {
                let description =
                    format!("no longer keeps all its metadata, since it loses {EMBEDDED_RESOURCE}");
                self.add(Category::Pruning, description);
            }
            (false, true) => {
                let description =
                    "is now an embedded resource, which needs an apiVersion and a kind";
                self.add(Category::Validation, description).may_prune = true;
            }
            _ => {}
        }
    }

    /// Compares a struct's fields with the values of the map that it becomes. It looks only at their
    /// types, since comparing each in depth with the same schema would take quadratic time.
    fn compare_struct_with_map(&mut self, old: Node<'a>, values: Node<'a>) {
        let is_neutral =
            |(keyword, _): (&String, &Value)| keyword == "type" || keyword == "description";
        let is_plain = values.json.members().all(is_neutral) && values.type_name() != "array";
        let fits = |(_, field): (&str, Node)| {
            is_plain
                && !field.may_have_fields()
                && is_subtype(field.type_name(), values.type_name())
        };
        if !old.properties().all(fits) {
            let description = "is now a map, whose values all have one schema";
            self.add(Category::Type, description).may_prune = true;
        }
    }

    /// Reports a schema for a value that had none of its own.
    fn add_new_schema(&mut self, new: Node<'a>) {
        let description = "was kept without being declared, and now has a schema";
        let constraint = Constraint::Type(new.type_name());
        let change = self.add_tested(Category::Validation, description, constraint);
        change.may_prune = true;
    }

    fn is_resource(&self, node: Node) -> bool {
        self.steps.is_empty() || node.json[EMBEDDED_RESOURCE] == true
    }

    /// Runs `compare` one step further down.
    fn at(&mut self, step: Step<'a>, compare: impl FnOnce(&mut Self)) {
        self.steps.push(step);
        compare(self);
        self.steps.pop();
    }

    /// Adds a change at the current path.
    fn add(&mut self, category: Category, description: impl Into<String>) -> &mut Change<'a> {
        let index = self.changes.len();
        let path = path_name(&self.steps);
        self.changes.push(Change::new(category, path, description));
        &mut self.changes[index]
    }

    /// Adds a change that breaks the objects whose value here does not meet a constraint.
    fn add_tested(
        &mut self,
        category: Category,
        description: impl Into<String>,
        constraint: Constraint<'a>,
    ) -> &mut Change<'a> {
        let test = ObjectTest::Violates(self.steps.clone(), constraint);
        let change = self.add(category, description);
        change.test = Some(test);
        change
    }
}

/// Whether every value of the old type has the new type too.
fn is_subtype(old: &str, new: &str) -> bool {
    old == new
        || matches!(
            (old, new),
            (_, ANY) | ("integer", "number") | ("integer" | "string", INT_OR_STRING)
        )
}

/// A list's type, and its keys.
fn list_type(list: &Value) -> (&str, BTreeSet<&str>) {
    let name = list["x-kubernetes-list-type"].as_str().unwrap_or("atomic");
    let keys = list["x-kubernetes-list-map-keys"].as_items().iter();
    (name, keys.filter_map(Value::as_str).collect())
}
