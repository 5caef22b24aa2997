//! A JSON value that remembers its lines and the order of its keys.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::cause::Cause;
use super::{MOST_NESTING, packing};

/// What any value or key counts for in [`Tree::weight`], beside its text: quotes and a comma.
pub(super) const WEIGHT_OF_A_VALUE: usize = 3;

/// Aliases share their value, so a tree stays small however far it would expand.
pub struct Tree {
    pub line: usize,
    /// About how many bytes its JSON takes, with every alias expanded.
    pub(super) weight: usize,
    /// How many values it has then, itself included.
    pub(super) values: usize,
    depth: usize,
    form: Form,
}

enum Form {
    Open(Content),
    /// With the open tree, once something has looked inside.
    Packed(Box<[u8]>, OnceCell<Rc<Tree>>),
}

pub enum Content {
    Scalar(Value),
    List(Vec<Rc<Tree>>),
    Map(Vec<Member>),
}

#[derive(Clone)]
pub struct Member {
    pub key: String,
    pub line: usize,
    pub value: Rc<Tree>,
}

impl Tree {
    pub fn new(line: usize, content: Content) -> Result<Rc<Tree>, Cause> {
        let (mut weight, mut values, mut depth) = (WEIGHT_OF_A_VALUE, 1, 1);
        let mut add = |key_weight: usize, child: &Tree| {
            weight += key_weight + child.weight;
            values += child.values;
            depth = depth.max(1 + child.depth);
        };
        match &content {
            Content::List(items) => items.iter().for_each(|it| add(0, it)),
            Content::Map(members) => {
                (members.iter()).for_each(|it| add(it.key.len() + WEIGHT_OF_A_VALUE, &it.value))
            }
            Content::Scalar(value) => {
                weight += value.as_str().map_or(1, str::len);
                depth = 0;
            }
        }
        if depth > MOST_NESTING {
            return Err(Cause::TooDeep);
        }
        Ok(Rc::new(Tree {
            line,
            weight,
            values,
            depth,
            form: Form::Open(content),
        }))
    }

    /// A value that no file holds, all on one line.
    pub fn of(line: usize, value: &Value) -> Result<Rc<Tree>, Cause> {
        let member = |(key, value): (&String, &Value)| {
            let (key, value) = (key.clone(), Tree::of(line, value)?);
            Ok(Member { key, line, value })
        };
        let content = match value {
            Value::Array(items) => {
                let items = items.iter().map(|it| Tree::of(line, it));
                Content::List(items.collect::<Result<_, _>>()?)
            }
            Value::Object(members) => {
                Content::Map(members.iter().map(member).collect::<Result<_, _>>()?)
            }
            scalar => Content::Scalar(scalar.clone()),
        };
        Tree::new(line, content)
    }

    pub fn content(&self) -> &Content {
        match &self.form {
            Form::Open(content) => content,
            Form::Packed(bytes, open) => open.get_or_init(|| packing::unpack(bytes)).content(),
        }
    }

    /// The same value in a twentieth of the memory, until something looks inside. To look and
    /// keep it small, look at [`Tree::unpacked`].
    pub(super) fn packed(self: &Rc<Tree>) -> Rc<Tree> {
        match self.form {
            Form::Packed(..) => self.clone(),
            Form::Open(_) => Rc::new(Tree {
                form: Form::Packed(packing::pack(self), OnceCell::new()),
                ..**self
            }),
        }
    }

    pub(super) fn is_packed(&self) -> bool {
        matches!(self.form, Form::Packed(..))
    }

    pub(super) fn unpacked(self: &Rc<Tree>) -> Rc<Tree> {
        match &self.form {
            Form::Packed(bytes, _) => packing::unpack(bytes),
            Form::Open(_) => self.clone(),
        }
    }

    pub fn scalar(&self) -> Option<&Value> {
        match self.content() {
            Content::Scalar(value) => Some(value),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        self.scalar()?.as_str()
    }

    pub fn is_null(&self) -> bool {
        self.scalar().is_some_and(Value::is_null)
    }

    pub fn is_list(&self) -> bool {
        matches!(self.content(), Content::List(_))
    }

    pub fn items(&self) -> &[Rc<Tree>] {
        match self.content() {
            Content::List(items) => items,
            _ => &[],
        }
    }

    pub fn members(&self) -> Option<&[Member]> {
        match self.content() {
            Content::Map(members) => Some(members),
            _ => None,
        }
    }

    pub fn member(&self, key: &str) -> Option<&Member> {
        self.members()?.iter().find(|it| it.key == key)
    }

    pub fn to_json(&self) -> Value {
        match self.content() {
            Content::Scalar(value) => value.clone(),
            Content::List(items) => items.iter().map(|it| it.to_json()).collect(),
            Content::Map(members) => members
                .iter()
                .map(|it| (it.key.clone(), it.value.to_json()))
                .collect(),
        }
    }

    /// A string that holds this value's JSON, and takes a fraction of its memory.
    pub(super) fn as_json_text(&self) -> Rc<Tree> {
        let mut json = serde_json::to_string(self).expect("every key is a string");
        json.shrink_to_fit();
        Rc::new(Tree {
            depth: 0,
            form: Form::Open(Content::Scalar(json.into())),
            ..*self
        })
    }
}

impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.content() {
            Content::Scalar(value) => value.serialize(serializer),
            Content::List(items) => serializer.collect_seq(items.iter().map(|it| &**it)),
            Content::Map(members) => {
                serializer.collect_map(members.iter().map(|it| (&it.key, &*it.value)))
            }
        }
    }
}
