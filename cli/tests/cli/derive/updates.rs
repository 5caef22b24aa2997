//! Random objects that fit a schema, and small edits of them.

use field_guard_testkit::generate::seeded;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Map, Value, json};

pub struct Dice(TestRunner);

impl Dice {
    pub fn seeded() -> Dice {
        Dice(TestRunner::new(seeded(1)))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (0..bound).new_tree(&mut self.0).unwrap().current()
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// The scalars are few, so that they often equal each other and a rule's literals.
    pub fn value(&mut self, schema: &Value) -> Value {
        let choices = match schema["type"].as_str().unwrap() {
            _ if schema["enum"].is_array() => schema["enum"].clone(),
            "string" => json!(["", "x", "y"]),
            "integer" => json!([0, 1, 2]),
            "boolean" => json!([true, false]),
            "array" => {
                let least = schema["minItems"].as_u64().unwrap_or(0) as usize;
                let items = (0..least + self.below(4)).map(|_| self.value(&schema["items"]));
                return list(items.collect(), schema);
            }
            _ => {
                let field = |(name, inner): (String, &Value)| {
                    let is_there = is_required(&name, schema) || self.below(4) > 0;
                    is_there.then(|| (name, self.value(inner)))
                };
                return Map::from_iter(fields(schema).into_iter().filter_map(field)).into();
            }
        };
        self.pick(choices.as_array().unwrap())
    }

    /// It may be the same value.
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
        Some(fields) => fields.iter().map(|(name, it)| (name.clone(), it)).collect(),
        None => ["k", "l"]
            .map(|it| (it.to_owned(), &schema["additionalProperties"]))
            .into(),
    }
}

fn is_required(name: &str, schema: &Value) -> bool {
    (schema["required"].as_array()).is_some_and(|all| all.iter().any(|it| it == name))
}

/// Less the items that a set or a list of type map could not repeat.
fn list(items: Vec<Value>, schema: &Value) -> Value {
    let is_repeat = |one: &Value, other: &Value| match schema["x-kubernetes-list-type"].as_str() {
        Some("set") => one == other,
        Some("map") => one["name"] == other["name"],
        _ => false,
    };
    let mut kept: Vec<Value> = Vec::new();
    for item in items {
        if !kept.iter().any(|it| is_repeat(it, &item)) {
            kept.push(item);
        }
    }
    kept.into()
}
