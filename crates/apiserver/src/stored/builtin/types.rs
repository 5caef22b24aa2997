//! The Go types of a built-in kind, put together from its schema and `types.yaml`.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::defaults::{self, Defaulter};
use crate::kinds::Kind;

/// The structs of one kind. The first is the kind itself.
pub struct Types(Vec<Struct>);

pub struct Struct {
    /// As in `io.k8s.api.core.v1.PodSpec`.
    name: String,
    pub fields: BTreeMap<String, Field>,
    /// The fields that get a value if they have none: their default, or else their zero.
    pub fillings: Vec<(String, Value)>,
    pub defaulter: Option<Defaulter>,
}

pub struct Field {
    pub of: Type,
    /// Whether `false`, `0` and `""` differ from no value.
    pub is_pointer: bool,
    /// For a list that an apply merges. With no keys, it merges by value.
    pub merge_keys: Option<Vec<String>>,
    pub is_union: bool,
    pub is_atom: bool,
}

pub enum Type {
    Struct(usize),
    List(Box<Type>),
    Map(Box<Type>),
    Text,
    Number,
    Boolean,
    Bytes,
    Time,
    MicroTime,
    IntOrString,
    Quantity,
    /// A quantity in a list of resources, which is rounded up to thousandths.
    Resource,
    Json,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Facts {
    pointers: Vec<String>,
    always_written: Vec<String>,
    omitted_if_empty: Vec<String>,
    defaults: Map<String, Value>,
    merge_keys: BTreeMap<String, Vec<String>>,
    unions: Vec<String>,
    atoms: Vec<String>,
}

static FACTS: LazyLock<BTreeMap<String, Facts>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("types.yaml")).expect("a test reads types.yaml")
});

impl Types {
    pub const KIND: &Type = &Type::Struct(0);

    pub fn of(kind: &Kind) -> Arc<Types> {
        static KNOWN: Mutex<BTreeMap<String, Arc<Types>>> = Mutex::new(BTreeMap::new());
        let schema = kind.schema().as_json();
        let name = schema["title"].as_str().unwrap_or_default();
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(types) = known.get(name) {
            return Arc::clone(types);
        }
        let types = Arc::new(Types::read(name, schema));
        known.insert(name.to_owned(), Arc::clone(&types));
        types
    }

    fn read(name: &str, schema: &Value) -> Types {
        let mut types = Types(Vec::new());
        types.add_struct(name, schema, &schema["$defs"]);
        // The status is the server's, and no manifest says what it will be.
        if let Some(kind) = types.0.first_mut() {
            kind.fields.remove("status");
            kind.fillings.retain(|(name, _)| name != "status");
        }
        types
    }

    pub fn as_struct(&self, of: &Type) -> Option<&Struct> {
        match of {
            Type::Struct(index) => self.0.get(*index),
            _ => None,
        }
    }

    /// `None` for the members of a map, and for a field that is newer than the schema.
    pub fn field(&self, of: &Type, name: &str) -> Option<&Field> {
        self.as_struct(of)?.fields.get(name)
    }

    fn add_struct(&mut self, name: &str, schema: &Value, definitions: &Value) -> Type {
        if let Some(index) = self.0.iter().position(|it| it.name == name) {
            return Type::Struct(index);
        }
        // It gets its place before its fields are read, since a type may contain itself.
        let index = self.0.len();
        self.0.push(Struct {
            name: name.to_owned(),
            fields: BTreeMap::new(),
            fillings: Vec::new(),
            defaulter: defaults::of(|short| is_called(name, short)),
        });
        let facts = FACTS.iter().filter(|(short, _)| is_called(name, short));
        let facts: Vec<&Facts> = facts.map(|(_, it)| it).collect();
        let required = schema["required"].as_array();
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            let is_in =
                |list: fn(&Facts) -> &Vec<String>| facts.iter().any(|it| list(it).contains(key));
            let of = match self.add_type(property, definitions) {
                Type::Map(values)
                    if matches!(*values, Type::Quantity) && name.contains(".core.") =>
                {
                    Type::Map(Box::new(Type::Resource))
                }
                other => other,
            };
            let is_pointer = is_in(|it| &it.pointers);
            let is_required = required.is_some_and(|it| it.iter().any(|it| it == key));
            let is_always_written = is_in(|it| &it.always_written)
                || (is_required && !is_pointer && !is_in(|it| &it.omitted_if_empty));
            let default = facts.iter().find_map(|it| it.defaults.get(key)).cloned();
            let filling = default.or_else(|| of.zero().filter(|_| is_always_written));
            let is_selector = (self.as_struct(&of)).is_some_and(|it| it.is("LabelSelector"));
            let field = Field {
                of,
                is_pointer,
                merge_keys: facts.iter().find_map(|it| it.merge_keys.get(key)).cloned(),
                is_union: is_in(|it| &it.unions),
                is_atom: is_selector || is_in(|it| &it.atoms),
            };
            let added = &mut self.0[index];
            added.fields.insert(key.clone(), field);
            added.fillings.extend(filling.map(|it| (key.clone(), it)));
        }
        Type::Struct(index)
    }

    fn add_type(&mut self, schema: &Value, definitions: &Value) -> Type {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.add_named_type(reference.trim_start_matches("#/$defs/"), definitions);
        }
        let mut inner = |key: &str| Box::new(self.add_type(&schema[key], definitions));
        match schema["type"].as_str().unwrap_or_default() {
            "array" => Type::List(inner("items")),
            "object" if schema["additionalProperties"].is_object() => {
                Type::Map(inner("additionalProperties"))
            }
            "string" if schema["format"] == "byte" => Type::Bytes,
            "string" => Type::Text,
            "integer" | "number" => Type::Number,
            "boolean" => Type::Boolean,
            _ => Type::Json,
        }
    }

    fn add_named_type(&mut self, name: &str, definitions: &Value) -> Type {
        let (package, short) = name.rsplit_once('.').unwrap_or_default();
        match short {
            "Quantity" => Type::Quantity,
            "IntOrString" => Type::IntOrString,
            "Time" => Type::Time,
            "MicroTime" => Type::MicroTime,
            // The other alternative is left alone, as any value of a wrong type is.
            _ if short.starts_with("JSONSchemaPropsOr") => {
                self.add_named_type(&format!("{package}.JSONSchemaProps"), definitions)
            }
            _ if definitions[name]["properties"].is_object() => {
                self.add_struct(name, &definitions[name], definitions)
            }
            _ => Type::Json,
        }
    }
}

impl Struct {
    pub fn is(&self, short_name: &str) -> bool {
        is_called(&self.name, short_name)
    }

    pub fn filling(&self, field: &str) -> Option<&Value> {
        let found = self.fillings.iter().find(|(name, _)| name == field);
        found.map(|(_, value)| value)
    }
}

impl Type {
    /// What Go writes for a value that nobody has set, unless that is `null`.
    pub fn zero(&self) -> Option<Value> {
        match self {
            Type::Struct(_) => Some(Map::new().into()),
            Type::Text | Type::Bytes => Some("".into()),
            Type::Number | Type::IntOrString => Some(0.into()),
            Type::Boolean => Some(false.into()),
            Type::Quantity | Type::Resource => Some("0".into()),
            Type::List(_) | Type::Map(_) | Type::Time | Type::MicroTime | Type::Json => None,
        }
    }
}

fn is_called(name: &str, short_name: &str) -> bool {
    (name.strip_suffix(short_name)).is_some_and(|package| package.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::builtin;

    #[test]
    fn every_fact_is_about_a_field_that_exists() {
        let kinds: Vec<_> = builtin::all().iter().map(Types::of).collect();
        let structs = || kinds.iter().flat_map(|it| &it.0);
        for (name, facts) in FACTS.iter() {
            let lists = [
                &facts.pointers,
                &facts.always_written,
                &facts.omitted_if_empty,
                &facts.unions,
                &facts.atoms,
            ];
            let keys = facts.defaults.keys().chain(facts.merge_keys.keys());
            for field in lists.into_iter().flatten().chain(keys) {
                let exists = structs().any(|it| it.is(name) && it.fields.contains_key(field));
                assert!(exists, "{name}.{field}");
            }
        }
        for (name, _) in defaults::ALL {
            assert!(structs().any(|it| it.is(name)), "{name}");
        }
    }
}
