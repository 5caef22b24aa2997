//! A JSON value that remembers its lines and the order of its keys.

use std::collections::HashMap;
use std::rc::Rc;

use field_guard_policy::internal::text::quoted;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::MOST_NESTING;
use super::cause::Cause;

/// What any value counts for in [`Tree::weight`], beside its text.
const WEIGHT_OF_A_VALUE: usize = 16;

/// Aliases share their value, so a tree stays small however far it would expand.
pub struct Tree {
    pub line: usize,
    /// About how many bytes it takes with every alias expanded.
    pub weight: usize,
    depth: usize,
    pub content: Content,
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
        let add = |(weight, depth): (usize, usize), (own, tree): (usize, &Rc<Tree>)| {
            (weight + own + tree.weight, depth.max(1 + tree.depth))
        };
        let (weight, depth) = match &content {
            Content::Scalar(value) => (value.as_str().map_or(0, str::len), 0),
            Content::List(items) => items.iter().map(|it| (0, it)).fold((0, 1), add),
            Content::Map(members) => members
                .iter()
                .map(|it| (it.key.len(), &it.value))
                .fold((0, 1), add),
        };
        if depth > MOST_NESTING {
            return Err(Cause::TooDeep);
        }
        let weight = weight + WEIGHT_OF_A_VALUE;
        Ok(Rc::new(Tree {
            line,
            weight,
            depth,
            content,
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

    pub fn scalar(&self) -> Option<&Value> {
        match &self.content {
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
        matches!(self.content, Content::List(_))
    }

    pub fn items(&self) -> &[Rc<Tree>] {
        match &self.content {
            Content::List(items) => items,
            _ => &[],
        }
    }

    pub fn members(&self) -> Option<&[Member]> {
        match &self.content {
            Content::Map(members) => Some(members),
            _ => None,
        }
    }

    pub fn member(&self, key: &str) -> Option<&Member> {
        self.members()?.iter().find(|it| it.key == key)
    }

    pub fn to_json(&self) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::List(items) => items.iter().map(|it| it.to_json()).collect(),
            Content::Map(members) => members
                .iter()
                .map(|it| (it.key.clone(), it.value.to_json()))
                .collect(),
        }
    }

    /// A string that holds this value's JSON, and takes a fraction of its memory.
    pub(super) fn packed(&self) -> Rc<Tree> {
        let mut json = serde_json::to_string(self).expect("every key is a string");
        json.shrink_to_fit();
        Rc::new(Tree {
            depth: 0,
            content: Content::Scalar(json.into()),
            ..*self
        })
    }
}

impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.content {
            Content::Scalar(value) => value.serialize(serializer),
            Content::List(items) => serializer.collect_seq(items.iter().map(|it| &**it)),
            Content::Map(members) => {
                serializer.collect_map(members.iter().map(|it| (&it.key, &*it.value)))
            }
        }
    }
}

/// A map that is being read.
#[derive(Default)]
pub struct MapBuilder {
    members: Vec<Member>,
    /// Each key's index, and the line on which the map itself gives it.
    keys: HashMap<String, (usize, Option<usize>)>,
}

impl MapBuilder {
    pub fn insert(&mut self, member: Member) -> Result<(), Cause> {
        let line = member.line;
        let key = member.key.clone();
        match self.put(member).replace(line) {
            Some(first) => Err(Cause::DuplicateKey(quoted(&key), first)),
            None => Ok(()),
        }
    }

    /// Takes in another map's members. As in kubectl, they replace even the keys written earlier.
    pub fn merge(&mut self, other: &Tree) -> Result<(), Cause> {
        for member in other.members().ok_or(Cause::OddMerge)? {
            self.put(member.clone());
        }
        Ok(())
    }

    fn put(&mut self, member: Member) -> &mut Option<usize> {
        let (index, own_line) = self
            .keys
            .entry(member.key.clone())
            .or_insert((self.members.len(), None));
        match self.members.get_mut(*index) {
            Some(earlier) => *earlier = member,
            None => self.members.push(member),
        }
        own_line
    }

    pub fn finish(self) -> Content {
        Content::Map(self.members)
    }
}
