//! Objects that hold a single value, for judging a change whose real objects are not at hand.

use crate::json::{SyntaxError, Tokens};
use crate::quote::quoted;

/// The JSON of an object that has the maps on the way to one place, and a value there or none.
pub struct StandIn(String);

impl StandIn {
    pub fn new(keys: &[&str], value_json: Option<&str>) -> StandIn {
        let mut json = value_json.map(str::to_owned);
        for key in keys.iter().rev() {
            let member = json.map(|inner| format!("{}:{inner}", quoted(key)));
            json = Some(format!("{{{}}}", member.unwrap_or_default()));
        }
        StandIn(json.unwrap_or_default())
    }

    /// The same, with the name and the namespace of another object.
    pub fn named(self, name: &str, namespace: &str) -> StandIn {
        let members = self.0.strip_prefix('{').filter(|it| *it != "}");
        let namespace = match namespace {
            "" => String::new(),
            namespace => format!(",\"namespace\":{}", quoted(namespace)),
        };
        let rest = members.map_or_else(|| "}".to_owned(), |it| format!(",{it}"));
        StandIn(format!(
            "{{\"metadata\":{{\"name\":{}{namespace}}}{rest}",
            quoted(name)
        ))
    }

    /// It fails only for a value that is nested too deep.
    pub fn tokens(&self) -> Result<Tokens<'_>, SyntaxError> {
        Tokens::parse(&self.0)
    }
}
