//! A compact binary form of a [`Tree`], so that 100,000 objects fit in memory.
//!
//! Each value is written as its line, a tag for its type, and its content. The bytes never leave
//! the process, so the format can change freely.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;

use super::{Content, Member, Tree};

const STRING: u8 = 0;
const OTHER_SCALAR: u8 = 1;
const LIST: u8 = 2;
const MAP: u8 = 3;
const LETTER: u8 = 4;

/// The key number which means that the key itself follows.
const NOT_INTERNED: usize = 0;
const MAX_INTERNED_KEYS: usize = 16_000;

/// The first keys seen, numbered from 1. Objects have most of their keys in common.
#[derive(Default)]
struct KeyInterner {
    numbers: HashMap<String, usize>,
    texts: Vec<String>,
}

thread_local! {
    // A tree cannot leave its thread, so it is unpacked with the keys that it was packed with.
    static KEYS: RefCell<KeyInterner> = RefCell::default();
}

impl KeyInterner {
    /// The number of a key, or [`NOT_INTERNED`] if there is no room for it.
    fn intern(&mut self, key: &str) -> usize {
        match self.numbers.get(key) {
            Some(number) => *number,
            None if self.texts.len() == MAX_INTERNED_KEYS => NOT_INTERNED,
            None => {
                self.texts.push(key.to_owned());
                self.numbers.insert(key.to_owned(), self.texts.len());
                self.texts.len()
            }
        }
    }
}

/// Encodes a tree.
pub fn pack(tree: &Tree) -> Box<[u8]> {
    let mut packer = Packer::default();
    packer.tree(tree);
    packer.bytes.as_slice().into()
}

/// Decodes what [`pack`] returned on this thread.
pub fn unpack(bytes: &[u8]) -> Rc<Tree> {
    Unpacker { bytes, line: 0 }.tree()
}

/// Writes a tree. `line` is the last line that it wrote.
#[derive(Default)]
struct Packer {
    bytes: Vec<u8>,
    line: usize,
}

impl Packer {
    fn tree(&mut self, tree: &Tree) {
        self.line(tree.line);
        if let Some(letter) = tree.letter {
            return self.bytes.extend([LETTER, letter]);
        }
        match tree.content() {
            Content::Scalar(Value::String(text)) => {
                self.bytes.push(STRING);
                self.text(text);
            }
            Content::Scalar(other) => {
                self.bytes.push(OTHER_SCALAR);
                self.text(&other.to_string());
            }
            Content::List(items) => {
                self.bytes.push(LIST);
                self.number(items.len());
                items.iter().for_each(|item| self.tree(item));
            }
            Content::Map(members) => {
                self.bytes.push(MAP);
                self.number(members.len());
                members.iter().for_each(|member| self.member(member));
            }
        }
    }

    fn member(&mut self, member: &Member) {
        let number = KEYS.with_borrow_mut(|keys| keys.intern(&member.key));
        self.number(number);
        if number == NOT_INTERNED {
            self.text(&member.key);
        }
        self.line(member.line);
        self.tree(&member.value);
    }

    /// Writes a line as twice its distance from the previous one, plus one if it is earlier, as for
    /// an alias.
    fn line(&mut self, line: usize) {
        self.number(2 * line.abs_diff(self.line) + usize::from(line < self.line));
        self.line = line;
    }

    fn text(&mut self, text: &str) {
        self.number(text.len());
        self.bytes.extend_from_slice(text.as_bytes());
    }

    /// Writes a varint: seven bits a byte, lowest first, with the top bit set if more follow.
    fn number(&mut self, mut number: usize) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }
}

/// Reads what [`Packer`] wrote, with a method for each of its methods.
struct Unpacker<'b> {
    bytes: &'b [u8],
    line: usize,
}

impl<'b> Unpacker<'b> {
    fn tree(&mut self) -> Rc<Tree> {
        let line = self.line();
        let content = match self.byte() {
            LETTER => return Tree::of_letter(line, self.byte()),
            STRING => Content::Scalar(self.text().into()),
            OTHER_SCALAR => Content::Scalar(self.text().parse().expect("it was written as JSON")),
            LIST => Content::List((0..self.number()).map(|_| self.tree()).collect()),
            _ => Content::Map((0..self.number()).map(|_| self.member()).collect()),
        };
        Tree::new(line, content).expect("it was a tree before")
    }

    fn member(&mut self) -> Member {
        let key = match self.number() {
            NOT_INTERNED => self.text().to_owned(),
            number => KEYS.with_borrow(|keys| keys.texts[number - 1].clone()),
        };
        let (line, value) = (self.line(), self.tree());
        Member { key, line, value }
    }

    fn line(&mut self) -> usize {
        let number = self.number();
        self.line = match number % 2 {
            0 => self.line + number / 2,
            _ => self.line - number / 2,
        };
        self.line
    }

    fn text(&mut self) -> &'b str {
        let length = self.number();
        let (text, rest) = self.bytes.split_at(length);
        self.bytes = rest;
        str::from_utf8(text).expect("it was a string before")
    }

    fn number(&mut self) -> usize {
        match self.byte() {
            last @ ..0x80 => last.into(),
            byte => usize::from(byte & 0x7f) | (self.number() << 7),
        }
    }

    fn byte(&mut self) -> u8 {
        let byte = self.bytes[0];
        self.bytes = &self.bytes[1..];
        byte
    }
}
