//! Infers a schema for a kind whose CRD is not given, from what its `managedFields` show.

use serde_json::{Map, Value, json};

use crate::managed_fields::{FieldSet, ManagedFields, PathElement};
use crate::schema::OwnedSchema;

/// A schema with the list keys and atomic maps that the object's owners reveal. Elsewhere it is
/// untyped, so maps are granular and lists are atomic.
pub(super) fn infer(live: &Value) -> OwnedSchema {
    let owned = ManagedFields::of(live).unwrap_or_default().all_fields();
    OwnedSchema::new(describe_object(&owned, live))
}

/// The OpenAPI schema of a value, given the fields that are owned in it.
fn describe(owned: &FieldSet, value: &Value) -> Value {
    match owned.children().next() {
        // Whoever owns an empty map may not own what is later put in it.
        None if value.as_object().is_some_and(Map::is_empty) => json!({}),
        None => json!({"x-kubernetes-map-type": "atomic"}),
        Some((PathElement::Field(_), _)) => describe_object(owned, value),
        Some((first @ PathElement::Key(_), _)) => {
            let in_any_item = owned.children().map(|(_, item)| item).collect();
            json!({
                "x-kubernetes-list-type": "map",
                "x-kubernetes-list-map-keys": first.keys().keys().collect::<Vec<_>>(),
                "items": describe(&in_any_item, &value[0]),
            })
        }
        Some((PathElement::Value(_), _)) => json!({"x-kubernetes-list-type": "set"}),
        Some((PathElement::Index(_), _)) => json!({}),
    }
}

fn describe_object(owned: &FieldSet, value: &Value) -> Value {
    let property = |(element, child): (&PathElement, _)| match element {
        PathElement::Field(name) => Some((name.clone(), describe(child, &value[name]))),
        _ => None,
    };
    let properties: Map<_, _> = owned.children().filter_map(property).collect();
    json!({"properties": properties})
}
