//! Builds the schema of a built-in kind from k8s-openapi's JSON schema and `go_types.yaml`.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::node::{Encoding, GoField, ListType, Node, SchemaType, Struct};
use crate::json::ValueExt;
use crate::quantity::{MILLI, NANO};

/// One entry of `go_types.yaml`, whose header explains the keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct GoTags {
    pointers: Vec<String>,
    always_encoded: Vec<String>,
    omit_empty: Vec<String>,
    defaults: Map<String, Value>,
    merge_keys: BTreeMap<String, Vec<String>>,
    list_keys: BTreeMap<String, Vec<String>>,
    retain_keys: Vec<String>,
    replace: Vec<String>,
    atomic: Vec<String>,
}

/// The entries of `go_types.yaml`, by the end of their type's name.
static GO_TAGS: LazyLock<BTreeMap<String, GoTags>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("go_types.yaml")).expect("a test parses go_types.yaml")
});

/// Parses the JSON schema of a k8s-openapi type into its root and its structs.
pub(super) fn parse(schema: &Value) -> (Node, Vec<Struct>) {
    let mut parser = Parser {
        definitions: &schema["$defs"],
        structs: Vec::new(),
        indexes: HashMap::new(),
    };
    let root = parser.parse_named(schema["title"].as_str().unwrap_or_default(), schema);
    (root, parser.structs)
}

/// The entries of `go_types.yaml` that apply to a type: those named by an ending of its name.
fn tags_of(type_name: &str) -> Vec<&'static GoTags> {
    let dots = type_name.match_indices('.');
    dots.filter_map(|(dot, _)| GO_TAGS.get(&type_name[dot + 1..]))
        .collect()
}

/// The state of parsing one JSON schema and the definitions that it refers to.
struct Parser<'j> {
    definitions: &'j Value,
    structs: Vec<Struct>,
    /// The index in `structs` of each type that has been reached.
    indexes: HashMap<String, usize>,
}

impl Parser<'_> {
    /// Parses the schema of one value, following a `$ref`.
    fn parse(&mut self, schema: &Value) -> Node {
        if let Some(reference) = schema["$ref"].as_str() {
            let name = reference.trim_start_matches("#/$defs/");
            return self.parse_named(name, &self.definitions[name]);
        }
        let mut parse_nested = |keyword: &str| {
            let nested = &schema[keyword];
            nested.is_object().then(|| Box::new(self.parse(nested)))
        };
        let encoding = match schema["format"].as_str() {
            Some("byte") => Encoding::Bytes,
            _ => Encoding::Plain,
        };
        Node {
            declared_type: SchemaType::of(schema),
            items: parse_nested("items"),
            additional_properties: parse_nested("additionalProperties"),
            go_field: Some(GoField {
                encoding,
                is_int32: schema["format"] == "int32",
                ..GoField::default()
            }),
            ..Node::default()
        }
    }

    /// Parses the definition of a Go type.
    fn parse_named(&mut self, name: &str, definition: &Value) -> Node {
        let (package, short_name) = name.rsplit_once('.').unwrap_or_default();
        let mut node = self.parse(definition);
        let field = node.go_field.get_or_insert_default();
        match short_name {
            "Quantity" => field.encoding = Encoding::Quantity(NANO),
            "Time" => field.encoding = Encoding::Time,
            "MicroTime" => field.encoding = Encoding::MicroTime,
            // The other alternative is left alone, like any value of a wrong type.
            _ if short_name.starts_with("JSONSchemaPropsOr") => {
                let name = format!("{package}.JSONSchemaProps");
                let variant = self.parse_named(&name, &self.definitions[&name]);
                field.variant = Some(Box::new(variant));
            }
            _ if definition["properties"].is_object() => {
                node.properties = Some(self.parse_struct(name, definition));
                node.is_atomic_map = short_name == "LabelSelector";
                if let Some(required) = definition.get("required") {
                    node.keywords = json!({"required": required});
                }
            }
            _ => {}
        }
        node
    }

    /// Adds a struct unless it is known, and returns its index.
    fn parse_struct(&mut self, name: &str, definition: &Value) -> usize {
        if let Some(&index) = self.indexes.get(name) {
            return index;
        }
        // The index is reserved first, because a type may contain itself.
        let index = self.structs.len();
        self.indexes.insert(name.to_owned(), index);
        self.structs.push(Struct::default());

        let tags = tags_of(name);
        let required = definition["required"].as_items();
        let mut parsed = Struct {
            name: name.to_owned(),
            ..Struct::default()
        };
        for (key, property) in definition["properties"].members() {
            let mut node = self.parse(property);
            let is_required = required.iter().any(|name| name == key);
            apply_tags(&mut node, key, is_required, &tags);
            if name.contains(".core.") {
                mark_resource_list(&mut node);
            }
            let default = tags.iter().find_map(|tags| tags.defaults.get(key));
            if let Some(value) = default.cloned().or_else(|| encoded_zero(&node)) {
                parsed.defaults.push((key.clone(), value));
            }
            parsed.properties.insert(key.clone(), node);
        }
        self.structs[index] = parsed;
        index
    }
}

/// Sets what `go_types.yaml` says about the field `key` of a struct.
fn apply_tags(node: &mut Node, key: &String, is_required: bool, tags: &[&GoTags]) {
    let is_listed =
        |list: fn(&GoTags) -> &Vec<String>| tags.iter().any(|tags| list(tags).contains(key));
    let merge_keys = tags.iter().find_map(|tags| tags.merge_keys.get(key));
    let list_keys = tags.iter().find_map(|tags| tags.list_keys.get(key));
    node.list_type = match merge_keys.or(list_keys) {
        None => ListType::Atomic,
        Some(keys) if keys.is_empty() => ListType::Set,
        Some(keys) => ListType::Map(keys.clone()),
    };

    let field = node.go_field.get_or_insert_default();
    field.is_pointer = is_listed(|tags| &tags.pointers);
    field.is_always_encoded = is_listed(|tags| &tags.always_encoded)
        || (is_required && !is_listed(|tags| &tags.omit_empty));
    field.is_merged_by_patch = merge_keys.is_some();
    field.is_replaced_by_patch = is_listed(|tags| &tags.replace);

    // On a list, these two describe its items.
    let value = match &mut node.items {
        Some(items) => items,
        None => node,
    };
    value.is_atomic_map |= is_listed(|tags| &tags.atomic);
    value.go_field.get_or_insert_default().has_retain_keys = is_listed(|tags| &tags.retain_keys);
}

/// In the core group, every map of quantities is a `ResourceList`, which keeps only thousandths.
fn mark_resource_list(node: &mut Node) {
    if let Some(values) = &mut node.additional_properties
        && let Some(field) = &mut values.go_field
        && let Encoding::Quantity(precision) = &mut field.encoding
    {
        *precision = MILLI;
    }
}

/// The zero value that Go encodes for an unset field, unless it omits the field or encodes `null`.
fn encoded_zero(node: &Node) -> Option<Value> {
    let field = node.go_field.as_ref()?;
    let zero = (field.is_always_encoded && !field.is_pointer).then(|| node.go_zero())?;
    (!zero.is_null()).then_some(zero)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::Catalog;

    #[test]
    fn every_tag_is_about_a_field_that_exists() {
        let catalog = Catalog::built_in();
        let structs: Vec<_> = catalog
            .all()
            .flat_map(|kind| kind.schema().structs)
            .collect();
        for (type_name, tags) in GO_TAGS.iter() {
            let lists = [
                &tags.pointers,
                &tags.always_encoded,
                &tags.omit_empty,
                &tags.retain_keys,
                &tags.replace,
                &tags.atomic,
            ];
            let keys = tags.merge_keys.keys().chain(tags.list_keys.keys());
            let suffix = format!(".{type_name}");
            for field in lists
                .into_iter()
                .flatten()
                .chain(keys)
                .chain(tags.defaults.keys())
            {
                let has_field = |known: &&Struct| {
                    known.name.ends_with(&suffix) && known.properties.contains_key(field)
                };
                assert!(structs.iter().any(has_field), "{type_name}.{field}");
            }
        }
    }
}
