//! Creates the two halves of a three-way strategic merge patch.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde_json::{Map, Value, json};

use super::merge::sort_like;
use super::{
    Client, DELETE_FROM_SET, DIRECTIVE, MergeKey, PatchError, PatchFault, RETAIN_KEYS, SET_ORDER,
    go_sort,
};
use crate::schema::Schema;

type Fields = Map<String, Value>;

/// Which differences go into a patch.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Differences {
    /// What the manifest adds to the live object, or changes in it.
    Changes,
    /// What the previous manifest has and this one lacks.
    Deletions,
}

/// The state of creating one half of a patch.
pub(super) struct Diff {
    wanted: Differences,
    client: Client,
    /// Whether a list had two items with one merge key.
    pub has_met_duplicates: bool,
}

/// The part of a patch that is about one merged list.
#[derive(Default)]
struct ListPatch {
    /// The items that are added, and the patches of those that change.
    items: Vec<Value>,
    /// The merge keys of the items that are deleted.
    deleted: Vec<Value>,
    sets_order: bool,
}

impl Diff {
    pub fn new(wanted: Differences, client: Client) -> Self {
        Diff {
            wanted,
            client,
            has_met_duplicates: false,
        }
    }

    /// The patch from one struct or map to another.
    pub fn of_maps(
        &mut self,
        from: &Fields,
        to: &Fields,
        schema: Schema,
    ) -> Result<Fields, PatchError> {
        let mut patch = Map::new();
        for (name, value) in to {
            self.add_field(&mut patch, name, from.get(name), value, schema)
                .map_err(|error| error.in_field(name))?;
        }
        let mut dropped = from.iter().filter(|(name, _)| !to.contains_key(*name));
        if self.wanted == Differences::Deletions {
            patch.extend(dropped.clone().map(|(name, _)| (name.clone(), Value::Null)));
        }
        if schema.go_field().is_some_and(|field| field.has_retain_keys)
            && (!patch.is_empty() || dropped.any(|(_, value)| !value.is_null()))
        {
            let named = to.iter().filter(|(_, value)| !value.is_null());
            let names: Vec<_> = named.map(|(name, _)| name.as_str()).collect();
            if !names.is_empty() {
                patch.insert(RETAIN_KEYS.to_owned(), names.into());
            }
        }
        Ok(patch)
    }

    /// Adds the difference in one field to the patch of its `parent`.
    fn add_field(
        &mut self,
        patch: &mut Fields,
        name: &str,
        from: Option<&Value>,
        to: &Value,
        parent: Schema,
    ) -> Result<(), PatchError> {
        let wants_changes = self.wanted == Differences::Changes;
        let schema = || parent.field_or_untyped(name);
        match (from, to) {
            (Some(from @ Value::Object(_)), Value::Object(_))
            | (Some(from @ Value::Array(_)), Value::Array(_))
                if self.fails_on_unknown(name, parent) && from != to =>
            {
                return Err(PatchFault::UnknownField.into());
            }
            (Some(Value::Object(from)), Value::Object(fields)) => {
                let schema = schema();
                if !schema
                    .go_field()
                    .is_some_and(|field| field.is_replaced_by_patch)
                {
                    let nested = self.of_maps(from, fields, schema)?;
                    patch.extend((!nested.is_empty()).then(|| (name.to_owned(), nested.into())));
                } else if wants_changes {
                    patch.insert(name.to_owned(), to.clone());
                }
                return Ok(());
            }
            (Some(Value::Array(from)), Value::Array(items)) => {
                let list = schema();
                if let Some(key) = MergeKey::of(list) {
                    self.of_lists(from, items, key, list)?
                        .add_to(patch, name, items, key);
                    return Ok(());
                }
            }
            _ => {}
        }
        if wants_changes && from != Some(to) {
            patch.insert(name.to_owned(), to.clone());
        }
        Ok(())
    }

    /// Whether the client fails to compare a field, because it looks it up in a Go type that lacks it.
    /// Only two manifests can both have such a field.
    fn fails_on_unknown(&self, name: &str, parent: Schema) -> bool {
        self.client == Client::Helm
            && self.wanted == Differences::Deletions
            && parent.is_go_struct()
            && parent.field(name).is_none()
    }

    /// The patch from one merged list to another. Both are sorted by key, and then paired.
    fn of_lists(
        &mut self,
        from: &[Value],
        to: &[Value],
        key: MergeKey,
        list: Schema,
    ) -> Result<ListPatch, PatchError> {
        let wants_changes = self.wanted == Differences::Changes;
        let mut patch = ListPatch::default();
        if from.is_empty() {
            patch
                .items
                .extend(to.iter().filter(|_| wants_changes).cloned());
            return Ok(patch);
        }
        let (sorted_from, sorted_to) = (self.sorted(from, key)?, self.sorted(to, key)?);
        let (mut olds, mut news) = (sorted_from.iter().peekable(), sorted_to.iter().peekable());
        loop {
            let order = match (olds.peek(), news.peek()) {
                (Some((old, _)), Some((new, _))) => old.cmp(new),
                (Some(_), None) => Ordering::Less,
                (None, _) => Ordering::Greater,
            };
            let old = olds.next_if(|_| order.is_le()).map(|(_, item)| *item);
            let new = news.next_if(|_| order.is_ge()).map(|(_, item)| *item);
            match (old, new) {
                (Some(old), Some(new)) => patch.items.extend(self.of_items(old, new, key, list)?),
                (Some(old), None) if !wants_changes => patch.deleted.push(key.of_item(old).clone()),
                (None, Some(new)) if wants_changes => patch.items.push(new.clone()),
                (None, None) => break,
                _ => {}
            }
        }
        sort_like(&mut patch.items, to, key);
        let is_reordered = match key {
            // Kubernetes has sorted the live set in place by the time that it compares their order.
            MergeKey::Value => sorted_from.iter().map(|(_, item)| *item).ne(to),
            MergeKey::Field(name) => from
                .iter()
                .map(|item| &item[name])
                .ne(to.iter().map(|item| &item[name])),
        };
        patch.sets_order =
            !patch.items.is_empty() || !patch.deleted.is_empty() || (wants_changes && is_reordered);
        Ok(patch)
    }

    /// The patch between two items with the same key. `None` if there is no difference.
    fn of_items(
        &mut self,
        from: &Value,
        to: &Value,
        key: MergeKey,
        list: Schema,
    ) -> Result<Option<Value>, PatchError> {
        let (Value::Object(old), Value::Object(new), MergeKey::Field(name)) = (from, to, key)
        else {
            return Ok(None);
        };
        let patch = self.of_maps(old, new, list.items_or_untyped());
        let mut patch = patch.map_err(|error| error.in_item(name, &to[name]))?;
        if patch.is_empty() {
            return Ok(None);
        }
        patch.insert(name.to_owned(), to[name].clone());
        Ok(Some(patch.into()))
    }

    /// A list's items, each with its key as text, in the order that Kubernetes sorts them into.
    fn sorted<'v>(
        &mut self,
        items: &'v [Value],
        key: MergeKey,
    ) -> Result<Vec<(Cow<'v, str>, &'v Value)>, PatchError> {
        if let MergeKey::Field(name) = key
            && items.iter().any(|item| item.get(name).is_none())
        {
            return Err(PatchFault::NoMergeKey(name.to_owned()).into());
        }
        let with_text = |item: &'v Value| match key.of_item(item) {
            Value::String(text) => (Cow::from(text), item),
            other => (other.to_string().into(), item),
        };
        let mut sorted: Vec<_> = items.iter().map(with_text).collect();
        go_sort::sort(&mut sorted, |(text, _)| text);
        self.has_met_duplicates |= sorted.windows(2).any(|pair| pair[0].0 == pair[1].0);
        Ok(sorted)
    }
}

impl ListPatch {
    /// Writes this patch and its directives into that of the list's parent. `order` is the manifest's list.
    fn add_to(mut self, parent: &mut Fields, name: &str, order: &[Value], key: MergeKey) {
        if self.sets_order && !order.is_empty() {
            let only_key = |item: &Value| match key {
                MergeKey::Value => item.clone(),
                MergeKey::Field(key) => json!({key: item[key]}),
            };
            parent.insert(
                format!("{SET_ORDER}{name}"),
                order.iter().map(only_key).collect(),
            );
        }
        if let MergeKey::Field(key) = key {
            let directive = |value| json!({key: value, DIRECTIVE: "delete"});
            self.items.extend(self.deleted.into_iter().map(directive));
        } else if !self.deleted.is_empty() {
            parent.insert(format!("{DELETE_FROM_SET}{name}"), self.deleted.into());
        }
        if !self.items.is_empty() {
            parent.insert(name.to_owned(), self.items.into());
        }
    }
}
