//! Reads and edits JSON by dotted paths, without failing on values of an unexpected type.

use serde_json::{Map, Value};

/// Access to a JSON value by a dotted path such as `spec.replicas`.
///
/// A manifest may have any type anywhere, so an edit that meets a wrong type does nothing.
pub(crate) trait ValueExt {
    /// The value at a path, or null.
    fn at(&self, path: &str) -> &Value;

    /// The value at a path, if there is one.
    fn at_mut(&mut self, path: &str) -> Option<&mut Value>;

    /// The value at a path, which is created as null, with its parents, if it is missing.
    fn entry(&mut self, path: &str) -> Option<&mut Value>;

    /// Removes the value at a path.
    fn unset(&mut self, path: &str) -> Option<Value>;

    /// The items of this value, or none if it is not a list.
    fn as_items(&self) -> &[Value];

    /// The entries of this value, or none if it is not a map.
    fn members(&self) -> impl Iterator<Item = (&String, &Value)>;

    /// The items of the list at a path, or none.
    fn items(&self, path: &str) -> &[Value] {
        self.at(path).as_items()
    }

    /// The items of the list at a path, or none.
    fn items_mut(&mut self, path: &str) -> &mut [Value] {
        match self.at_mut(path) {
            Some(Value::Array(items)) => items,
            _ => &mut [],
        }
    }

    /// Takes the matching items out of the list at a path.
    fn remove_items(&mut self, path: &str, matches: impl Fn(&Value) -> bool) -> Vec<Value> {
        match self.at_mut(path) {
            Some(Value::Array(items)) => items.extract_if(.., |item| matches(item)).collect(),
            _ => Vec::new(),
        }
    }

    /// Removes the matching keys from the map at a path.
    fn remove_keys(&mut self, path: &str, matches: impl Fn(&str) -> bool) {
        if let Some(Value::Object(map)) = self.at_mut(path) {
            map.retain(|key, _| !matches(key));
        }
    }

    /// Sets the value at a path. Setting null removes it.
    fn set(&mut self, path: &str, value: impl Into<Value>) {
        let value = value.into();
        if value.is_null() {
            self.unset(path);
        } else if let Some(entry) = self.entry(path) {
            *entry = value;
        }
    }

    /// Sets the value at a path, unless there is one.
    fn set_default(&mut self, path: &str, value: impl Into<Value>) {
        if self.at(path).is_null() {
            self.set(path, value);
        }
    }

    /// Sets one key, which may contain dots, of the map at a path.
    fn set_key(&mut self, path: &str, key: &str, value: impl Into<Value>) {
        self.set_default(path, Map::new());
        if let Some(Value::Object(map)) = self.at_mut(path) {
            map.insert(key.to_owned(), value.into());
        }
    }

    /// Adds the entries of `defaults` whose keys the map at a path lacks.
    fn set_default_keys(&mut self, path: &str, defaults: Value) {
        let Value::Object(defaults) = defaults else {
            return;
        };
        for (key, value) in defaults {
            if self.at(path).get(&key).is_none() {
                self.set_key(path, &key, value);
            }
        }
    }

    /// Appends an item to the list at a path, unless the list has it.
    fn push_unique(&mut self, path: &str, item: impl Into<Value>) {
        let item = item.into();
        self.set_default(path, Value::Array(Vec::new()));
        if let Some(Value::Array(items)) = self.at_mut(path)
            && !items.contains(&item)
        {
            items.push(item);
        }
    }

    /// Gives a path the value that it has in `other`, or none if it has none there.
    fn copy_from(&mut self, other: &Value, path: &str) {
        self.set(path, other.at(path).clone());
    }

    /// Copies the value at a path from `other`, unless there is one.
    fn default_from(&mut self, other: &Value, path: &str) {
        if self.at(path).is_null() {
            self.copy_from(other, path);
        }
    }
}

impl ValueExt for Value {
    fn as_items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn members(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.as_object().into_iter().flatten()
    }

    fn at(&self, path: &str) -> &Value {
        path.split('.').fold(self, |value, key| &value[key])
    }

    fn at_mut(&mut self, path: &str) -> Option<&mut Value> {
        path.split('.').try_fold(self, Value::get_mut)
    }

    fn entry(&mut self, path: &str) -> Option<&mut Value> {
        path.split('.').try_fold(self, |value, key| {
            (value.is_object() || value.is_null()).then(|| &mut value[key])
        })
    }

    fn unset(&mut self, path: &str) -> Option<Value> {
        let (parent, key) = match path.rsplit_once('.') {
            Some((parent, key)) => (self.at_mut(parent)?, key),
            None => (self, path),
        };
        parent.as_object_mut()?.remove(key)
    }
}

/// Escapes the characters in JSON that Go escapes, and serde does not.
pub(crate) fn escape_like_go(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                escaped += &format!("\\u{:04x}", u32::from(c));
            }
            _ => escaped.push(c),
        }
    }
    escaped
}
