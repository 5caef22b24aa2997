//! A boolean CEL expression: how it is put together, laid out, and what it can cost.

use std::fmt::Write;

/// What does not fit in this many columns is broken over lines.
const WIDTH: usize = 90;

#[derive(Clone, PartialEq)]
pub enum Test {
    Always,
    Never,
    /// A comparison or a call, which binds tighter than `&&`.
    Plain(String),
    Not(Box<Test>),
    Any(Vec<Test>),
    All(Vec<Test>),
    /// A condition, what counts if it holds, and what counts otherwise.
    Choice(Box<[Test; 3]>),
    /// `opening` is `list.exists(name,`. The list has no more than `rounds` items.
    Exists {
        opening: String,
        rounds: u64,
        body: Box<Test>,
    },
}

/// A [`Test::Plain`], from a format string.
macro_rules! plain {
    ($($text:tt)*) => { $crate::filter::test::Test::Plain(format!($($text)*)) };
}
pub(super) use plain;

pub fn any(tests: impl IntoIterator<Item = Test>) -> Test {
    let mut kept = Vec::new();
    for test in tests {
        match test {
            Test::Always => return Test::Always,
            Test::Never => {}
            Test::Any(inner) => kept.extend(inner),
            other => kept.push(other),
        }
    }
    joined(kept, Test::Never, Test::Any)
}

pub fn all(tests: impl IntoIterator<Item = Test>) -> Test {
    let mut kept = Vec::new();
    for test in tests {
        match test {
            Test::Never => return Test::Never,
            Test::Always => {}
            Test::All(inner) => kept.extend(inner),
            other => kept.push(other),
        }
    }
    joined(kept, Test::Always, Test::All)
}

fn joined(mut tests: Vec<Test>, of_none: Test, of_many: fn(Vec<Test>) -> Test) -> Test {
    tests.dedup();
    match tests.len() {
        0 | 1 => tests.pop().unwrap_or(of_none),
        _ => of_many(tests),
    }
}

pub fn choice(condition: Test, then: Test, otherwise: Test) -> Test {
    match (then, otherwise) {
        (Test::Always, otherwise) => any([condition, otherwise]),
        (then, Test::Never) => all([condition, then]),
        (then, otherwise) => Test::Choice(Box::new([condition, then, otherwise])),
    }
}

/// Whether some item of a list, or key of a map, passes. The caller makes sure of `rounds`.
pub fn exists(list: &str, name: &str, rounds: u64, body: Test) -> Test {
    match body {
        Test::Never => Test::Never,
        body => Test::Exists {
            opening: format!("{list}.exists({name},"),
            rounds,
            body: Box::new(body),
        },
    }
}

/// Gives a value a name, for which the API server's CEL has no other way.
pub fn with(name: &str, value: &str, body: Test) -> Test {
    match body {
        Test::Always => Test::Always,
        body => exists(&format!("[{value}]"), name, 1, body),
    }
}

impl Test {
    pub fn negated(self) -> Test {
        match self {
            Test::Always => Test::Never,
            Test::Never => Test::Always,
            test => Test::Not(Box::new(test)),
        }
    }

    /// No evaluation costs more than this, in the API server's units.
    pub fn cost(&self) -> u64 {
        let sum = |tests: &[Test]| tests.iter().map(Test::cost).fold(1, u64::saturating_add);
        match self {
            Test::Always | Test::Never => 1,
            Test::Plain(text) => cost_of(text),
            Test::Not(test) => test.cost().saturating_add(1),
            Test::Any(tests) | Test::All(tests) => sum(tests),
            Test::Choice(parts) => {
                let [condition, then, otherwise] = &**parts;
                (condition.cost()).saturating_add(then.cost().max(otherwise.cost()))
            }
            Test::Exists {
                opening,
                rounds,
                body,
            } => {
                const COST_OF_A_ROUND: u64 = 6;
                let round = body.cost().saturating_add(COST_OF_A_ROUND);
                cost_of(opening).saturating_add(round.saturating_mul(*rounds))
            }
        }
    }

    /// As CEL, broken over lines where it is long.
    pub fn laid_out(&self) -> String {
        let mut text = String::new();
        self.write(Some(0), &mut text);
        text
    }

    /// With no `indent`, it breaks no line.
    fn write(&self, indent: Option<usize>, out: &mut String) {
        let indent = indent.filter(|it| it + self.width() > WIDTH);
        let inner = indent.map(|it| it + 2);
        match self {
            Test::Always => out.push_str("true"),
            Test::Never => out.push_str("false"),
            Test::Plain(text) => out.push_str(text),
            Test::Not(test) => {
                out.push('!');
                test.write_in_brackets(indent, out);
            }
            Test::Any(tests) => write_joined(tests, "||", indent, out),
            Test::All(tests) => write_joined(tests, "&&", indent, out),
            Test::Choice(parts) => {
                let [condition, then, otherwise] = &**parts;
                condition.write_operand(indent, out);
                for (sign, branch) in [("? ", then), (": ", otherwise)] {
                    write_gap(indent, " ", out);
                    out.push_str(sign);
                    branch.write_operand(indent, out);
                }
            }
            Test::Exists { opening, body, .. } => {
                out.push_str(opening);
                write_gap(inner, " ", out);
                body.write(inner, out);
                write_gap(indent, "", out);
                out.push(')');
            }
        }
    }

    fn write_operand(&self, indent: Option<usize>, out: &mut String) {
        match self {
            Test::Any(_) | Test::All(_) | Test::Choice(_) => self.write_in_brackets(indent, out),
            _ => self.write(indent, out),
        }
    }

    fn write_in_brackets(&self, indent: Option<usize>, out: &mut String) {
        let indent = indent.filter(|it| it + self.width() > WIDTH);
        let inner = indent.map(|it| it + 2);
        out.push('(');
        write_gap(inner, "", out);
        self.write(inner, out);
        write_gap(indent, "", out);
        out.push(')');
    }

    /// About how long it is on one line.
    fn width(&self) -> usize {
        let sum = |tests: &[Test]| tests.iter().map(|it| it.width() + 4).sum();
        match self {
            Test::Always | Test::Never => 5,
            Test::Plain(text) => text.len(),
            Test::Not(test) => test.width() + 3,
            Test::Any(tests) | Test::All(tests) => sum(tests),
            Test::Choice(parts) => sum(&**parts),
            Test::Exists { opening, body, .. } => opening.len() + body.width() + 2,
        }
    }
}

fn write_joined(tests: &[Test], operator: &str, indent: Option<usize>, out: &mut String) {
    for (index, test) in tests.iter().enumerate() {
        if index > 0 {
            write_gap(indent, " ", out);
            let _ = write!(out, "{operator} ");
        }
        test.write_operand(indent, out);
    }
}

fn write_gap(indent: Option<usize>, within_a_line: &str, out: &mut String) {
    let _ = match indent {
        Some(indent) => write!(out, "\n{:indent$}", ""),
        None => out.write_str(within_a_line),
    };
}

/// The API server charges 1 for a name, a step or an operator, 10 for a list, and a tenth of the
/// length of the text that a comparison or a search reads. The filter compares values only inside
/// lists, which is charged by their length alone, and searches only short texts.
fn cost_of(text: &str) -> u64 {
    const COST_OF_A_SEARCH: usize = 40;
    let words = text.split(|it: char| !it.is_ascii_alphanumeric());
    let words = words.filter(|it| !it.is_empty()).count();
    let signs = text.matches([',', '=', '<', '>', '!']).count();
    // A bracket that follows a name or another step is a step, and any other opens a list.
    let is_step =
        |before: &str| before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == ']');
    let lists = (text.match_indices('['))
        .filter(|(position, _)| !is_step(&text[..*position]))
        .count();
    let searches = text.matches("With(").count() + text.matches("contains(").count();
    (words + signs + 10 * lists + COST_OF_A_SEARCH * searches + text.len() / 10) as u64
}
