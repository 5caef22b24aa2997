//! The effect of the JSON merge patch that a client sends for a custom resource.

use serde_json::{Map, Value};

use super::Client;
use crate::json::ValueExt;

/// Changes `live` as the client's patch for the step from `previous` to `manifest` does.
///
/// kubectl restores a value that someone else has changed. Helm does not, since it compares only the
/// two manifests. Either sends a null only when it is new in the manifest.
pub(super) fn merge(live: &mut Value, previous: &Value, manifest: &Value, client: Client) {
    let Value::Object(named) = manifest else {
        return live.clone_from(manifest);
    };
    if !live.is_object() {
        *live = Map::new().into();
    }
    let Value::Object(fields) = live else {
        return;
    };
    for (name, _) in previous
        .members()
        .filter(|(name, _)| !named.contains_key(*name))
    {
        fields.remove(name);
    }
    for (name, value) in named {
        let is_compared = client == Client::Helm || value.is_null();
        if is_compared && previous.get(name) == Some(value) {
            continue;
        }
        if value.is_null() {
            fields.remove(name);
        } else {
            let field = fields.entry(name).or_insert(Value::Null);
            merge(field, &previous[name], value, client);
        }
    }
}
