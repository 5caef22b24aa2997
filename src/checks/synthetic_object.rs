//! Synthetic objects that hold a single value, for judging a change when the real objects are not
//! available.

use crate::json::{SyntaxError, Tokens};
use crate::quote::quoted;

/// The JSON of an object that has only the maps leading to one field, with or without a value
/// there.
pub struct SyntheticObject(String);

impl SyntheticObject {
    /// An object with `value_json` under `keys`.
    pub fn new(keys: &[&str], value_json: Option<&str>) -> SyntheticObject {
        let mut json = value_json.map(str::to_owned);
        for key in keys.iter().rev() {
            let member = json.map(|inner| format!("{}:{inner}", quoted(key)));
            json = Some(format!("{{{}}}", member.unwrap_or_default()));
        }
        SyntheticObject(json.unwrap_or_default())
    }

    /// Adds a name and a namespace.
    pub fn with_name(self, name: &str, namespace: &str) -> SyntheticObject {
        let members = self.0.strip_prefix('{').filter(|members| *members != "}");
        let namespace = match namespace {
            "" => String::new(),
            namespace => format!(",\"namespace\":{}", quoted(namespace)),
        };
        let rest = members.map_or_else(|| "}".to_owned(), |members| format!(",{members}"));
        SyntheticObject(format!(
            "{{\"metadata\":{{\"name\":{}{namespace}}}{rest}",
            quoted(name)
        ))
    }

    /// Tokenizes the object. This fails only for a value that is nested too deeply.
    pub fn tokens(&self) -> Result<Tokens<'_>, SyntaxError> {
        Tokens::parse(&self.0)
    }
}
