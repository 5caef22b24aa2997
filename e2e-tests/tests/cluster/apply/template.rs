//! Makes random JSON from a template, the same for the same seed.
//!
//! | in a template | becomes |
//! |---|---|
//! | a key that ends in `?` | that key without the `?`, or nothing |
//! | `{$oneOf: [...]}` | one of the values |
//! | `{$someOf: [...]}` | a list with any of the values, in any order |

use serde_json::{Map, Value};

/// The fields that identify list items. No client can apply an item without them.
const LIST_KEYS: [&str; 3] = ["containerPort", "name", "port"];

/// A SplitMix64 generator.
pub struct Random(pub u64);

impl Random {
    /// A number below `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    /// One of the choices.
    pub fn pick<'c, T>(&mut self, choices: &'c [T]) -> &'c T {
        &choices[self.below(choices.len())]
    }

    /// A value that the template describes.
    pub fn expand(&mut self, template: &Value) -> Value {
        if let Some(choices) = template["$oneOf"].as_array() {
            let choice = self.pick(choices);
            return self.expand(choice);
        }
        if let Some(choices) = template["$someOf"].as_array() {
            let mut items = Vec::new();
            for choice in choices {
                if self.below(3) > 0 {
                    items.insert(self.below(items.len() + 1), self.expand(choice));
                }
            }
            return items.into();
        }
        match template {
            Value::Array(items) => items.iter().map(|item| self.expand(item)).collect(),
            Value::Object(fields) => {
                let mut expanded = Map::new();
                for (key, value) in fields {
                    if !key.ends_with('?') || self.below(2) == 0 {
                        expanded.insert(key.trim_end_matches('?').to_owned(), self.expand(value));
                    }
                }
                expanded.into()
            }
            scalar => scalar.clone(),
        }
    }

    /// Removes at most one field or list item, at any depth.
    pub fn remove_part(&mut self, value: &mut Value) {
        let goes_deeper = self.below(4) > 0;
        let has_parts = |part: &Value| part.is_object() || part.is_array();
        match value {
            Value::Object(fields) if !fields.is_empty() => {
                let keys: Vec<_> = fields.keys().cloned().collect();
                let key = self.pick(&keys);
                if LIST_KEYS.contains(&key.as_str()) {
                    return;
                }
                if goes_deeper && has_parts(&fields[key]) {
                    self.remove_part(&mut fields[key]);
                } else {
                    fields.remove(key);
                }
            }
            Value::Array(items) if !items.is_empty() => {
                let index = self.below(items.len());
                if goes_deeper && has_parts(&items[index]) {
                    self.remove_part(&mut items[index]);
                } else {
                    items.remove(index);
                }
            }
            _ => {}
        }
    }
}
