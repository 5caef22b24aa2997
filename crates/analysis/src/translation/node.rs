//! One schema within a CRD's, as CEL sees it.

use serde_json::Value;

use super::place::{Place, Step};

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Boolean,
    Number,
    Text,
    NumberOrText,
    /// Text that CEL compares as a point in time.
    Time,
    /// Text that CEL compares as a length of time, in more spellings than `compare: duration` reads.
    Duration,
    List,
    Object,
    Unknown,
}

impl Type {
    /// Whether two values are equal just when they are written alike.
    pub fn is_plain_scalar(self) -> bool {
        matches!(
            self,
            Type::Boolean | Type::Number | Type::Text | Type::NumberOrText
        )
    }
}

#[derive(Clone, Copy)]
pub struct Node<'s>(pub &'s Value);

impl<'s> Node<'s> {
    pub fn value_type(self) -> Type {
        if self.0["x-kubernetes-int-or-string"] == true {
            return Type::NumberOrText;
        }
        match (self.0["type"].as_str(), self.0["format"].as_str()) {
            (Some("boolean"), _) => Type::Boolean,
            (Some("integer" | "number"), _) => Type::Number,
            (Some("string"), Some("date-time")) => Type::Time,
            (Some("string"), Some("duration")) => Type::Duration,
            (Some("string"), _) => Type::Text,
            (Some("array"), _) => Type::List,
            (Some("object"), _) => Type::Object,
            _ => Type::Unknown,
        }
    }

    pub fn is_list(self) -> bool {
        self.value_type() == Type::List
    }

    pub fn may_be_a_list(self) -> bool {
        matches!(self.value_type(), Type::List | Type::Unknown)
    }

    pub fn is_map(self) -> bool {
        self.0["additionalProperties"].is_object()
    }

    /// Whether the API server stores the fields in it that the schema does not declare. For a list, it
    /// is about those in its items.
    pub fn keeps_undeclared_fields(self) -> bool {
        self.0["x-kubernetes-preserve-unknown-fields"] == true
            || self.0["additionalProperties"] == true
    }

    pub fn is_embedded_resource(self) -> bool {
        self.0["x-kubernetes-embedded-resource"] == true
    }

    /// Whether the API server drops whatever an object of this root schema has at a place.
    pub fn prunes(self, place: &Place) -> bool {
        let mut node = self;
        for (depth, step) in place.steps().iter().enumerate() {
            let is_of_a_resource = (depth == 0 || node.is_embedded_resource())
                && matches!(step, Step::Field(name) if ["apiVersion", "kind", "metadata"].contains(&&**name));
            if is_of_a_resource || (node.keeps_undeclared_fields() && node.is_list()) {
                return false;
            }
            let Some(child) = node.child(step) else {
                let is_struct = node.value_type() == Type::Object && matches!(step, Step::Field(_));
                return is_struct && !node.keeps_undeclared_fields();
            };
            node = child;
        }
        false
    }

    pub fn is_set(self) -> bool {
        self.0["x-kubernetes-list-type"] == "set"
    }

    /// The keys of a list of type `map`.
    pub fn keys(self) -> Option<Vec<String>> {
        let keys = self.0["x-kubernetes-list-map-keys"].as_array()?;
        let mut keys = Vec::from_iter(keys.iter().filter_map(|it| Some(it.as_str()?.to_owned())));
        keys.sort();
        keys.dedup();
        (self.0["x-kubernetes-list-type"] == "map" && !keys.is_empty()).then_some(keys)
    }

    pub fn description(self) -> &'s str {
        self.0["description"].as_str().unwrap_or_default()
    }

    /// Whether the schema rules out `""` and `[]`.
    pub fn is_never_empty(self) -> bool {
        let is_positive = |key: &str| self.0[key].as_u64().is_some_and(|it| it > 0);
        let listed = self.0["enum"].as_array();
        match self.value_type() {
            Type::List => is_positive("minItems"),
            Type::Text | Type::NumberOrText | Type::Unknown => {
                is_positive("minLength") || listed.is_some_and(|it| it.iter().all(|it| it != ""))
            }
            _ => true,
        }
    }

    /// The server fills a default into stored objects too, as it reads them.
    pub fn has_default_for(self, name: &str) -> bool {
        let field = &self.0["properties"][name];
        !field["default"].is_null() && field["nullable"] != true
    }

    /// Whether every valid object has the field.
    pub fn always_has(self, name: &str) -> bool {
        let mut required = self.0["required"].as_array().into_iter().flatten();
        let is_nullable = self.0["properties"][name]["nullable"] == true;
        self.has_default_for(name) || (!is_nullable && required.any(|it| it == name))
    }

    /// Whether every valid object has all the fields on the way to a place.
    pub fn surely_has(self, place: &Place) -> bool {
        let end = place
            .steps()
            .iter()
            .try_fold(self, |node, step| match step {
                Step::Field(name) if node.always_has(name) => node.child(step),
                _ => None,
            });
        end.is_some()
    }

    pub fn child(self, step: &Step) -> Option<Node<'s>> {
        let child = match step {
            Step::Field(name) if !self.is_map() => &self.0["properties"][&**name],
            Step::Field(_) | Step::MapValue => &self.0["additionalProperties"],
            _ => &self.0["items"],
        };
        child.is_object().then_some(Node(child))
    }

    pub fn at(self, place: &Place) -> Option<Node<'s>> {
        (place.steps().iter()).try_fold(self, |node, step| node.child(step))
    }

    pub fn type_at(self, place: &Place) -> Type {
        self.at(place).map_or(Type::Unknown, Node::value_type)
    }

    /// Each with the step by which the API server compares it.
    pub fn children(self) -> impl Iterator<Item = (Step, Node<'s>)> {
        let properties = self.0["properties"].as_object().into_iter().flatten();
        let fields = properties.map(|(name, it)| (Step::Field(name.as_str().into()), Node(it)));
        let member = match self.keys() {
            _ if self.is_map() => Step::MapValue,
            Some(keys) => Step::ByKey(keys.into()),
            None if self.is_set() => Step::ByValue,
            None => Step::ByPosition,
        };
        fields.chain(self.child(&member).map(|it| (member, it)))
    }

    /// Visits it and all that is under it, for as far down as `visit` says to go on.
    pub fn walk(self, way: &mut Vec<Step>, visit: &mut impl FnMut(&[Step], Node<'s>) -> bool) {
        if visit(way, self) {
            for (step, child) in self.children() {
                way.push(step);
                child.walk(way, visit);
                way.pop();
            }
        }
    }
}
