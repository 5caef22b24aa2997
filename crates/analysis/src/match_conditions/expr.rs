//! A syntax tree for boolean CEL expressions, with a pretty-printer and an upper bound on their cost.

use std::fmt::Write;

/// An expression that does not fit in this many columns is broken over several lines.
const LINE_WIDTH: usize = 90;

/// A boolean CEL expression. Build one with the functions of this module, which fold constants.
#[derive(Clone, PartialEq)]
pub enum BoolExpr {
    /// `true`.
    True,
    /// `false`.
    False,
    /// The source text of a comparison or a call, which binds tighter than `&&`.
    Atom(String),
    /// `!a`.
    Not(Box<BoolExpr>),
    /// `a || b || …`.
    Or(Vec<BoolExpr>),
    /// `a && b && …`.
    And(Vec<BoolExpr>),
    /// `a ? b : c`.
    Ternary(Box<[BoolExpr; 3]>),
    /// `list.exists(name, body)`.
    Exists {
        /// The source text before the body: `list.exists(name,`.
        opening: String,
        /// An upper bound on the length of the list.
        max_iterations: u64,
        /// The predicate.
        body: Box<BoolExpr>,
    },
}

/// Builds a [`BoolExpr::Atom`] from a format string.
macro_rules! atom {
    ($($text:tt)*) => { $crate::match_conditions::expr::BoolExpr::Atom(format!($($text)*)) };
}
pub(super) use atom;

/// Joins expressions with `||`.
pub fn any(operands: impl IntoIterator<Item = BoolExpr>) -> BoolExpr {
    join(operands, BoolExpr::False, BoolExpr::Or)
}

/// Joins expressions with `&&`.
pub fn all(operands: impl IntoIterator<Item = BoolExpr>) -> BoolExpr {
    join(operands, BoolExpr::True, BoolExpr::And)
}

/// Joins expressions with an operator. `identity` is the constant that makes no difference to it.
fn join(
    operands: impl IntoIterator<Item = BoolExpr>,
    identity: BoolExpr,
    operator: fn(Vec<BoolExpr>) -> BoolExpr,
) -> BoolExpr {
    let mut kept = Vec::new();
    for operand in operands {
        match (operand, &identity) {
            (operand, _) if operand == identity => {}
            (decisive @ (BoolExpr::True | BoolExpr::False), _) => return decisive,
            (BoolExpr::Or(nested), BoolExpr::False) | (BoolExpr::And(nested), BoolExpr::True) => {
                kept.extend(nested)
            }
            (other, _) => kept.push(other),
        }
    }
    kept.dedup();
    match kept.len() {
        0 | 1 => kept.pop().unwrap_or(identity),
        _ => operator(kept),
    }
}

/// Builds `condition ? then : otherwise`.
pub fn ternary(condition: BoolExpr, then: BoolExpr, otherwise: BoolExpr) -> BoolExpr {
    match (then, otherwise) {
        (BoolExpr::True, otherwise) => any([condition, otherwise]),
        (then, BoolExpr::False) => all([condition, then]),
        (then, otherwise) => BoolExpr::Ternary(Box::new([condition, then, otherwise])),
    }
}

/// Builds `range.exists(name, body)`. The caller must ensure that `range`, a list or a map, has at
/// most `max_iterations` members.
pub fn exists(range: &str, name: &str, max_iterations: u64, body: BoolExpr) -> BoolExpr {
    match body {
        BoolExpr::False => BoolExpr::False,
        body => BoolExpr::Exists {
            opening: format!("{range}.exists({name},"),
            max_iterations,
            body: Box::new(body),
        },
    }
}

/// Binds a variable by looping over a list of one value, since the API server's CEL has no `let`.
pub fn bind(name: &str, value: &str, body: BoolExpr) -> BoolExpr {
    match body {
        BoolExpr::True => BoolExpr::True,
        body => exists(&format!("[{value}]"), name, 1, body),
    }
}

impl BoolExpr {
    /// Builds `!self`.
    pub fn negated(self) -> BoolExpr {
        match self {
            BoolExpr::True => BoolExpr::False,
            BoolExpr::False => BoolExpr::True,
            other => BoolExpr::Not(Box::new(other)),
        }
    }

    /// Returns an upper bound on the cost of one evaluation, in the API server's units.
    pub fn cost(&self) -> u64 {
        const COST_PER_ITERATION: u64 = 6;
        match self {
            BoolExpr::True | BoolExpr::False => 1,
            BoolExpr::Atom(source) => source_cost(source),
            BoolExpr::Not(operand) => operand.cost().saturating_add(1),
            BoolExpr::Or(operands) | BoolExpr::And(operands) => operands
                .iter()
                .map(BoolExpr::cost)
                .fold(1, u64::saturating_add),
            BoolExpr::Ternary(parts) => {
                let [condition, then, otherwise] = &**parts;
                condition
                    .cost()
                    .saturating_add(then.cost().max(otherwise.cost()))
            }
            BoolExpr::Exists {
                opening,
                max_iterations,
                body,
            } => {
                let iteration = body.cost().saturating_add(COST_PER_ITERATION);
                source_cost(opening).saturating_add(iteration.saturating_mul(*max_iterations))
            }
        }
    }

    /// Returns the CEL source, broken over several lines where it is long.
    pub fn to_cel(&self) -> String {
        let mut source = String::new();
        self.write(Some(0), &mut source);
        source
    }

    /// Appends the source to `out`. If `indent` is `None`, it stays on one line.
    fn write(&self, indent: Option<usize>, out: &mut String) {
        let (indent, inner) = self.indents(indent);
        match self {
            BoolExpr::True => out.push_str("true"),
            BoolExpr::False => out.push_str("false"),
            BoolExpr::Atom(source) => out.push_str(source),
            BoolExpr::Not(operand) => {
                out.push('!');
                operand.write_parenthesized(indent, out);
            }
            BoolExpr::Or(operands) => write_joined(operands, "||", indent, out),
            BoolExpr::And(operands) => write_joined(operands, "&&", indent, out),
            BoolExpr::Ternary(parts) => {
                let [condition, then, otherwise] = &**parts;
                condition.write_operand(indent, out);
                for (operator, branch) in [("? ", then), (": ", otherwise)] {
                    write_break(indent, " ", out);
                    out.push_str(operator);
                    branch.write_operand(indent, out);
                }
            }
            BoolExpr::Exists { opening, body, .. } => {
                out.push_str(opening);
                write_break(inner, " ", out);
                body.write(inner, out);
                write_break(indent, "", out);
                out.push(')');
            }
        }
    }

    fn write_operand(&self, indent: Option<usize>, out: &mut String) {
        match self {
            BoolExpr::Or(_) | BoolExpr::And(_) | BoolExpr::Ternary(_) => {
                self.write_parenthesized(indent, out);
            }
            _ => self.write(indent, out),
        }
    }

    fn write_parenthesized(&self, indent: Option<usize>, out: &mut String) {
        let (indent, inner) = self.indents(indent);
        out.push('(');
        write_break(inner, "", out);
        self.write(inner, out);
        write_break(indent, "", out);
        out.push(')');
    }

    /// Returns the indentation of the expression and of its parts. Both are `None` if it fits on a line.
    fn indents(&self, indent: Option<usize>) -> (Option<usize>, Option<usize>) {
        let indent = indent.filter(|indent| indent + self.width() > LINE_WIDTH);
        (indent, indent.map(|indent| indent + 2))
    }

    /// Returns its approximate length on one line.
    fn width(&self) -> usize {
        let sum = |operands: &[BoolExpr]| operands.iter().map(|operand| operand.width() + 4).sum();
        match self {
            BoolExpr::True | BoolExpr::False => 5,
            BoolExpr::Atom(source) => source.len(),
            BoolExpr::Not(operand) => operand.width() + 3,
            BoolExpr::Or(operands) | BoolExpr::And(operands) => sum(operands),
            BoolExpr::Ternary(parts) => sum(&**parts),
            BoolExpr::Exists { opening, body, .. } => opening.len() + body.width() + 2,
        }
    }
}

fn write_joined(operands: &[BoolExpr], operator: &str, indent: Option<usize>, out: &mut String) {
    for (index, operand) in operands.iter().enumerate() {
        if index > 0 {
            write_break(indent, " ", out);
            let _ = write!(out, "{operator} ");
        }
        operand.write_operand(indent, out);
    }
}

/// Starts a new line, or writes `separator` if there is no `indent`.
fn write_break(indent: Option<usize>, separator: &str, out: &mut String) {
    let _ = match indent {
        Some(indent) => write!(out, "\n{:indent$}", ""),
        None => out.write_str(separator),
    };
}

/// Returns an upper bound on the cost of CEL source that has no loops.
///
/// The API server charges 1 for a name, a field selection or an operator, 10 for a list, and a tenth
/// of the length of the string that a comparison or a search reads. The filter compares values only
/// inside lists, which are charged by their length alone, and it searches only short strings.
fn source_cost(source: &str) -> u64 {
    const COST_PER_SEARCH: usize = 40;
    let words = source
        .split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .count();
    let operators = source.matches([',', '=', '<', '>', '!']).count();
    // A bracket after a name or after another bracket is an index. Any other opens a list.
    let is_index =
        |before: &str| before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == ']');
    let lists = source
        .match_indices('[')
        .filter(|(position, _)| !is_index(&source[..*position]))
        .count();
    let searches = source.matches("With(").count() + source.matches("contains(").count();
    (words + operators + 10 * lists + COST_PER_SEARCH * searches + source.len() / 10) as u64
}
