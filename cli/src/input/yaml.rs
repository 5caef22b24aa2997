//! YAML events to trees.

use std::collections::HashMap;
use std::rc::Rc;

use granit_parser::{Event, Parser, ScalarStyle, Tag};
use serde_json::Value;

use super::cause::Cause;
use super::tree::{Content, MapBuilder, Member, Tree};
use super::{MOST_ALIASED_MIB, MOST_NESTING, scalar};
use crate::error::{Origin, Result};

pub fn parse(text: &str, origin: &Origin, packed_key: Option<&str>) -> Result<Vec<Rc<Tree>>> {
    let options = granit_parser::options! {
        emit_comments: false,
        strict_indentation: false,
        flow_nesting_limit: MOST_NESTING + 1,
        block_nesting_limit: MOST_NESTING + 1,
    };
    let mut builder = Builder {
        packed_key,
        ..Builder::default()
    };
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(|error| {
            let cause = match error.info() {
                info if info.contains("recursion limit") => Cause::TooDeep,
                info => Cause::Syntax("YAML", info),
            };
            origin.at(error.marker().line()).error(cause)
        })?;
        builder.line = span.start.line();
        builder
            .take(event)
            .map_err(|cause| origin.at(builder.line).error(cause))?;
    }
    Ok(builder.documents)
}

#[derive(Default)]
struct Builder<'k> {
    packed_key: Option<&'k str>,
    /// Where an error would be.
    line: usize,
    documents: Vec<Rc<Tree>>,
    open: Vec<Open>,
    anchors: HashMap<usize, Rc<Tree>>,
    aliased_weight: usize,
}

/// A container whose end is still to come.
struct Open {
    line: usize,
    anchor: usize,
    filling: Filling,
}

enum Filling {
    List(Vec<Rc<Tree>>),
    /// With the key whose value comes next.
    Map(MapBuilder, Option<Key>),
}

enum Key {
    Merge,
    Named(String, usize),
}

impl Builder<'_> {
    fn take(&mut self, event: Event<'_>) -> std::result::Result<(), Cause> {
        let line = self.line;
        let mut open = |anchor, filling| {
            self.open.push(Open {
                line,
                anchor,
                filling,
            })
        };
        match event {
            Event::SequenceStart { anchor_id, .. } => open(anchor_id, Filling::List(Vec::new())),
            Event::MappingStart { anchor_id, .. } => {
                open(anchor_id, Filling::Map(MapBuilder::default(), None))
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                if let Some(Open {
                    line,
                    anchor,
                    filling,
                }) = self.open.pop()
                {
                    let content = match filling {
                        Filling::List(items) => Content::List(items),
                        Filling::Map(map, _) => map.finish(),
                    };
                    self.add(Tree::new(line, content)?, anchor, false)?;
                }
            }
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                let content = Content::Scalar(resolve(&value, is_plain, tag.as_deref())?);
                self.add(
                    Tree::new(line, content)?,
                    anchor_id,
                    is_plain && value == "<<",
                )?;
            }
            Event::Alias { anchor_id, .. } => {
                let tree = self
                    .anchors
                    .get(&anchor_id)
                    .ok_or(Cause::AliasInItself)?
                    .clone();
                self.aliased_weight += tree.weight;
                if self.aliased_weight > MOST_ALIASED_MIB << 20 {
                    return Err(Cause::TooAliased);
                }
                self.add(tree, 0, false)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether the value that comes next stands under the packed key, and in no other that does.
    fn is_next_packed(&self) -> bool {
        let is_at_the_key = |open: &Open| matches!(&open.filling, Filling::Map(_, Some(Key::Named(key, _))) if self.packed_key == Some(key));
        (self.open.split_last())
            .is_some_and(|(last, outer)| is_at_the_key(last) && !outer.iter().any(is_at_the_key))
    }

    /// The parser numbers anchors from 1.
    fn add(
        &mut self,
        tree: Rc<Tree>,
        anchor: usize,
        is_merge_key: bool,
    ) -> std::result::Result<(), Cause> {
        if anchor > 0 {
            self.anchors.insert(anchor, tree.clone());
        }
        let tree = if self.is_next_packed() {
            tree.packed()
        } else {
            tree
        };
        match self.open.last_mut().map(|open| &mut open.filling) {
            None => self.documents.push(tree),
            Some(Filling::List(items)) => items.push(tree),
            Some(Filling::Map(map, key)) => match key.take() {
                None if is_merge_key => *key = Some(Key::Merge),
                None => *key = Some(Key::Named(key_text(&tree)?, self.line)),
                Some(Key::Named(key, line)) => {
                    self.line = line;
                    map.insert(Member {
                        key,
                        line,
                        value: tree,
                    })?;
                }
                // Of several maps, the first wins.
                Some(Key::Merge) if tree.is_list() => {
                    tree.items().iter().rev().try_for_each(|it| map.merge(it))?
                }
                Some(Key::Merge) => map.merge(&tree)?,
            },
        }
        Ok(())
    }
}

fn resolve(text: &str, is_plain: bool, tag: Option<&Tag>) -> std::result::Result<Value, Cause> {
    match tag
        .map(|tag| {
            tag.suffix_in_namespace("tag:yaml.org,2002:")
                .unwrap_or_default()
        })
        .as_deref()
    {
        None if is_plain => scalar::resolve(text),
        Some("int" | "float" | "bool" | "null") => scalar::resolve(text),
        Some("binary") => Err(Cause::NoJsonForm),
        _ => Ok(text.into()),
    }
}

fn key_text(key: &Tree) -> std::result::Result<String, Cause> {
    match key.scalar() {
        Some(Value::String(text)) => Ok(text.clone()),
        Some(Value::Null) | None => Err(Cause::OddKey),
        Some(other) => Ok(other.to_string()),
    }
}
