//! Compiles Go's regular expressions within the request's budget.
//!
//! Go tests a Unicode class such as `\pL` in one instruction, whereas `regex-automata` needs
//! thousands of states for each repetition of it. So a pattern is compiled only for the characters
//! that the text can have.

mod syntax;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use regex_automata::meta::Regex;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

use super::budget::{self, Exhausted, MAX_STEPS};

/// The cost of compiling even the smallest pattern.
const STEPS_PER_PATTERN: usize = 5_000;
/// The cost of parsing one Unicode class, which takes only three bytes to write.
const STEPS_PER_UNICODE_CLASS: usize = 20_000;
const STEPS_PER_PATTERN_BYTE: usize = 20;
const MAX_COMPILED_BYTES: usize = 8 << 20;
/// Scales the cost of a search. At worst, each byte that is searched visits each state of the
/// compiled pattern.
const COMPILED_BYTES_PER_STEP: usize = 1024;

thread_local! {
    static CACHE: RefCell<Cache> = RefCell::default();
}

/// Why a pattern cannot be searched for.
#[derive(Debug, thiserror::Error)]
pub enum RegexError {
    /// Go would refuse the pattern, or it has a feature that only Go has.
    #[error("the pattern cannot be read")]
    Unsupported,
    /// The request's budget is used up.
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
}

/// Whether a pattern matches any part of a text.
pub fn is_match(pattern: &str, text: &str) -> Result<bool, RegexError> {
    Ok(compiled_for(pattern, text)?.is_match(text))
}

/// Compiles a pattern for searching this text, and spends the cost of one search.
pub fn compiled_for(pattern: &str, text: &str) -> Result<Rc<Regex>, RegexError> {
    budget::spend_on_bytes(pattern.len())?;
    let regex = CACHE.with_borrow_mut(|cache| cache.compiled_for(pattern, text))?;
    let steps_per_byte = 1 + regex.memory_usage() / COMPILED_BYTES_PER_STEP;
    budget::spend(text.len().saturating_mul(steps_per_byte))?;
    Ok(regex)
}

/// Makes the next request pay for the patterns that it uses, even those that are cached, so that its
/// verdict does not depend on earlier requests.
pub fn begin_request() {
    CACHE.with_borrow_mut(|cache| {
        if cache.steps > MAX_STEPS {
            *cache = Cache::default();
        }
        cache.request += 1;
    });
}

/// The patterns that have been used so far.
#[derive(Default)]
struct Cache {
    patterns: HashMap<String, Pattern>,
    /// The cost of all that is cached, which is a measure of its size.
    steps: usize,
    /// The number of the current request.
    request: u64,
}

/// A parsed pattern, and its compiled forms.
struct Pattern {
    /// The syntax tree, unless the pattern cannot be read.
    tree: Option<Hir>,
    has_unicode_classes: bool,
    cost: Cost,
    compiled: HashMap<Alphabet, (Rc<Regex>, Cost)>,
}

/// The characters that a pattern is compiled for.
#[derive(PartialEq, Eq, Hash)]
enum Alphabet {
    AsciiAnd(BTreeSet<char>),
    Unicode,
}

/// A cost that each request pays once.
struct Cost {
    steps: usize,
    paid_by: Cell<Option<u64>>,
}

impl Cache {
    fn compiled_for(&mut self, source: &str, text: &str) -> Result<Rc<Regex>, RegexError> {
        if !self.patterns.contains_key(source) {
            let pattern = Pattern::parse(source, self.request)?;
            self.steps += pattern.cost.steps;
            self.patterns.insert(source.to_owned(), pattern);
        }
        let pattern = self.patterns.get_mut(source);
        let pattern = pattern.ok_or(RegexError::Unsupported)?;
        pattern.cost.pay(self.request)?;
        let tree = pattern.tree.as_ref().ok_or(RegexError::Unsupported)?;

        budget::spend_on_bytes(text.len())?;
        let alphabet = if text.is_ascii() || pattern.has_unicode_classes {
            Alphabet::AsciiAnd(text.chars().filter(|c| !c.is_ascii()).collect())
        } else {
            Alphabet::Unicode
        };
        if let Some((regex, cost)) = pattern.compiled.get(&alphabet) {
            cost.pay(self.request)?;
            return Ok(regex.clone());
        }
        let (regex, steps) = compile(tree, source.len(), &alphabet)?;
        let (regex, paid_by) = (Rc::new(regex), Cell::new(Some(self.request)));
        self.steps += steps;
        let entry = (regex.clone(), Cost { steps, paid_by });
        pattern.compiled.insert(alphabet, entry);
        Ok(regex)
    }
}

impl Pattern {
    /// Spends the cost of parsing a pattern, and parses it.
    fn parse(source: &str, request: u64) -> Result<Pattern, Exhausted> {
        let classes = source.matches("\\p").count() + source.matches("\\P").count();
        // Case-insensitive matching visits every letter of each class.
        let folded = if may_ignore_case(source) {
            source.matches(['[', '\\']).count()
        } else {
            0
        };
        let class_steps = (classes + folded / 4) * STEPS_PER_UNICODE_CLASS;
        let cost = Cost {
            steps: source.len() * STEPS_PER_PATTERN_BYTE + class_steps,
            paid_by: Cell::new(None),
        };
        cost.pay(request)?;
        Ok(Pattern {
            tree: regex_syntax::parse(&syntax::to_rust_syntax(source)).ok(),
            has_unicode_classes: classes > 0,
            cost,
            compiled: HashMap::new(),
        })
    }
}

impl Cost {
    fn pay(&self, request: u64) -> Result<(), Exhausted> {
        let is_paid = self.paid_by.replace(Some(request)) == Some(request);
        budget::spend(if is_paid { 0 } else { self.steps })
    }
}

/// Whether a pattern has something like `(?i)` or `(?si:`.
fn may_ignore_case(pattern: &str) -> bool {
    let mut groups = pattern.split("(?").skip(1);
    groups.any(|group| group.trim_start_matches(['m', 's', 'U']).starts_with('i'))
}

/// Compiles a pattern of this many bytes. Spends the cost, and also returns it.
fn compile(tree: &Hir, bytes: usize, alphabet: &Alphabet) -> Result<(Regex, usize), RegexError> {
    let mut characters = ClassUnicode::new([ClassUnicodeRange::new('\0', char::MAX)]);
    if let Alphabet::AsciiAnd(others) = alphabet {
        let others = others.iter().map(|&c| ClassUnicodeRange::new(c, c));
        characters = ClassUnicode::new(others.chain([ClassUnicodeRange::new('\0', '\x7f')]));
    }
    let steps = STEPS_PER_PATTERN + bytes * (STEPS_PER_PATTERN_BYTE + characters.ranges().len());
    budget::spend(steps)?;
    // Most patterns meet a few short strings, for which no table is worth building.
    let options = Regex::config()
        .nfa_size_limit(Some(MAX_COMPILED_BYTES))
        .hybrid_cache_capacity(1 << 16)
        .auto_prefilter(false)
        .onepass(false)
        .dfa(false);
    let built = Regex::builder()
        .configure(options)
        .build_from_hir(&restricted(tree, &characters));
    let is_too_large = built
        .as_ref()
        .is_err_and(|error| error.size_limit().is_some());
    budget::spend(if is_too_large { MAX_STEPS } else { 0 })?;
    let regex = built.map_err(|_| RegexError::Unsupported)?;
    let memory_steps = regex.memory_usage() / 4;
    budget::spend(memory_steps)?;
    Ok((regex, steps + memory_steps))
}

/// The same pattern, with only these characters in its classes, and without its captures.
fn restricted(tree: &Hir, characters: &ClassUnicode) -> Hir {
    let all = |parts: &[Hir]| {
        parts
            .iter()
            .map(|part| restricted(part, characters))
            .collect()
    };
    match tree.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut class = class.clone();
            class.intersect(characters);
            Hir::class(Class::Unicode(class))
        }
        HirKind::Repetition(repetition) => {
            Hir::repetition(repetition.with(restricted(&repetition.sub, characters)))
        }
        HirKind::Capture(capture) => restricted(&capture.sub, characters),
        HirKind::Concat(parts) => Hir::concat(all(parts)),
        HirKind::Alternation(parts) => Hir::alternation(all(parts)),
        _ => tree.clone(),
    }
}
