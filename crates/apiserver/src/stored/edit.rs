//! Reading and changing objects by dotted paths, whatever types a manifest has put there.

use serde_json::{Map, Value};

pub trait Edit {
    /// `null` if there is nothing.
    fn at(&self, path: &str) -> &Value;

    /// No items, if there is no list.
    fn items(&self, path: &str) -> &[Value];

    fn items_mut(&mut self, path: &str) -> &mut [Value];

    /// The place of a value, with any missing maps on the way to it. The caller fills it.
    fn place(&mut self, path: &str) -> Option<&mut Value>;

    fn unset(&mut self, path: &str) -> Option<Value>;

    /// To set `null` is to unset.
    fn set(&mut self, path: &str, value: impl Into<Value>) {
        let value = value.into();
        if value.is_null() {
            self.unset(path);
        } else if let Some(place) = self.place(path) {
            *place = value;
        }
    }

    /// Sets a value only if there is none.
    fn fill(&mut self, path: &str, value: impl Into<Value>) {
        if self.at(path).is_null() {
            self.set(path, value);
        }
    }

    /// Gives a map those of these members whose keys it lacks.
    fn fill_members(&mut self, path: &str, members: Value) {
        let Value::Object(members) = members else {
            return;
        };
        for (key, value) in members {
            self.fill(path, Map::new());
            if let Some(Value::Object(map)) = self.place(path) {
                map.entry(key).or_insert(value);
            }
        }
    }

    /// Adds an item to a list, unless it is there.
    fn include(&mut self, path: &str, item: impl Into<Value>) {
        let item = item.into();
        self.fill(path, Value::Array(Vec::new()));
        if let Some(Value::Array(items)) = self.place(path)
            && !items.contains(&item)
        {
            items.push(item);
        }
    }

    /// Makes a value what it is in another object, or unset as it is there.
    fn copy_from(&mut self, other: &Value, path: &str) {
        self.set(path, other.at(path).clone());
    }

    fn fill_from(&mut self, other: &Value, path: &str) {
        if self.at(path).is_null() {
            self.copy_from(other, path);
        }
    }
}

impl Edit for Value {
    fn at(&self, path: &str) -> &Value {
        path.split('.').fold(self, |value, key| &value[key])
    }

    fn items(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    fn items_mut(&mut self, path: &str) -> &mut [Value] {
        match existing(self, path) {
            Some(Value::Array(items)) => items,
            _ => &mut [],
        }
    }

    fn place(&mut self, path: &str) -> Option<&mut Value> {
        path.split('.').try_fold(self, |value, key| {
            (value.is_object() || value.is_null()).then(|| &mut value[key])
        })
    }

    fn unset(&mut self, path: &str) -> Option<Value> {
        let (parent, key) = match path.rsplit_once('.') {
            Some((parent, key)) => (existing(self, parent)?, key),
            None => (self, path),
        };
        parent.as_object_mut()?.remove(key)
    }
}

fn existing<'v>(value: &'v mut Value, path: &str) -> Option<&'v mut Value> {
    path.split('.').try_fold(value, Value::get_mut)
}
