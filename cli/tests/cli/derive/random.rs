//! Random objects that fit a schema, and small edits of them.

use field_guard_testkit::generate::seeded;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Map, Value, json};

/// A seeded source of random choices.
pub struct Random(TestRunner);

impl Random {
    /// Creates a source with the seed that all property tests share.
    pub fn seeded() -> Random {
        Random(TestRunner::new(seeded(1)))
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        (0..bound).new_tree(&mut self.0).unwrap().current()
    }

    /// One of the choices.
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// A random value. Scalars are few, so that they often equal each other and a rule's literals.
    pub fn value(&mut self, schema: &Value) -> Value {
        let choices = match schema["type"].as_str().unwrap() {
            _ if schema["enum"].is_array() => schema["enum"].clone(),
            "string" => json!(["", "x", "y"]),
            "integer" => json!([0, 1, 2]),
            "boolean" => json!([true, false]),
            "array" => {
                let min_items = schema["minItems"].as_u64().unwrap_or(0) as usize;
                let items = (0..min_items + self.below(4)).map(|_| self.value(&schema["items"]));
                return list(items.collect(), schema);
            }
            _ => {
                let field = |(name, inner): (String, &Value)| {
                    let is_there = is_required(&name, schema) || self.below(4) > 0;
                    is_there.then(|| (name, self.value(inner)))
                };
                return fields(schema)
                    .into_iter()
                    .filter_map(field)
                    .collect::<Map<_, _>>()
                    .into();
            }
        };
        self.pick(choices.as_array().unwrap())
    }

    /// A small random edit of `value`, which may leave it unchanged.
    pub fn edited(&mut self, value: &Value, schema: &Value) -> Value {
        match value.clone() {
            Value::Object(mut members) => {
                let (name, inner) = self.pick(&fields(schema));
                let is_removed = !is_required(&name, schema) && self.below(5) == 0;
                match members.remove(&name) {
                    Some(_) if is_removed => None,
                    Some(old) => members.insert(name, self.edited(&old, inner)),
                    None => members.insert(name, self.value(inner)),
                };
                members.into()
            }
            Value::Array(mut items) if !items.is_empty() => {
                let position = self.below(items.len());
                match self.below(5) {
                    0 => items.reverse(),
                    1 if items.len() > 1 => drop(items.remove(position)),
                    2 => items.insert(position, self.value(&schema["items"])),
                    3 => items[position] = self.edited(&items[position], &schema["items"]),
                    _ => return self.value(schema),
                }
                list(items, schema)
            }
            _ => self.value(schema),
        }
    }
}

fn fields(schema: &Value) -> Vec<(String, &Value)> {
    match schema["properties"].as_object() {
        Some(fields) => fields
            .iter()
            .map(|(name, field)| (name.clone(), field))
            .collect(),
        None => ["k", "l"]
            .map(|key| (key.to_owned(), &schema["additionalProperties"]))
            .into(),
    }
}

fn is_required(name: &str, schema: &Value) -> bool {
    (schema["required"].as_array()).is_some_and(|all| all.iter().any(|required| required == name))
}

/// The items as a list, without duplicates if the schema makes it a set or a map.
fn list(items: Vec<Value>, schema: &Value) -> Value {
    let is_repeat = |one: &Value, other: &Value| match schema["x-kubernetes-list-type"].as_str() {
        Some("set") => one == other,
        Some("map") => one["name"] == other["name"],
        _ => false,
    };
    let mut kept: Vec<Value> = Vec::new();
    for item in items {
        if !kept.iter().any(|earlier| is_repeat(earlier, &item)) {
            kept.push(item);
        }
    }
    kept.into()
}
