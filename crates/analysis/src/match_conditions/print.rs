//! Prints an [`Expr`] for people to review.

use std::fmt::Write;

use super::expr::{Expr, Loop};

/// An expression that does not fit in this many columns is broken over several lines.
const LINE_WIDTH: usize = 100;

/// The indentation of the lines that an expression is broken over. `None` keeps it on one line.
type Indent = Option<usize>;

impl Expr {
    /// Returns the CEL source, broken over several lines where it is long.
    pub fn to_cel(&self) -> String {
        self.to_cel_at(0)
    }

    /// Returns the CEL source as it is written at some indentation.
    pub fn to_cel_at(&self, indent: usize) -> String {
        let mut source = String::new();
        self.write(Some(indent), &mut source);
        source
    }

    /// Appends the source to `out`.
    fn write(&self, indent: Indent, out: &mut String) {
        let indent = self.indent_if_long(indent);
        match self {
            Expr::True => out.push_str("true"),
            Expr::False => out.push_str("false"),
            Expr::Atom { source, .. } => out.push_str(source),
            Expr::Not(operand) => {
                out.push('!');
                match **operand {
                    Expr::Loop(_) => operand.write(indent, out),
                    _ => operand.write_parenthesized(indent, out),
                }
            }
            Expr::Or(operands) => write_joined(operands, "||", indent, out),
            Expr::And(operands) => write_joined(operands, "&&", indent, out),
            Expr::Ternary(parts) => write_ternary(parts, indent, out),
            Expr::List(items) => write_list(items, indent, out),
            Expr::Loop(call) => write_loop(call, indent, out),
        }
    }

    fn write_operand(&self, indent: Indent, out: &mut String) {
        match self {
            Expr::Or(_) | Expr::And(_) | Expr::Ternary(_) => self.write_parenthesized(indent, out),
            _ => self.write(indent, out),
        }
    }

    fn write_parenthesized(&self, indent: Indent, out: &mut String) {
        let indent = self.indent_if_long(indent);
        out.push('(');
        write_break(deeper(indent), "", out);
        self.write(deeper(indent), out);
        write_break(indent, "", out);
        out.push(')');
    }

    fn indent_if_long(&self, indent: Indent) -> Indent {
        indent.filter(|indent| indent + self.width() > LINE_WIDTH)
    }

    /// Returns its approximate length on one line.
    fn width(&self) -> usize {
        let sum = |operands: &[Expr], gap: usize| -> usize {
            operands.iter().map(|operand| operand.width() + gap).sum()
        };
        match self {
            Expr::True | Expr::False => 5,
            Expr::Atom { source, .. } => source.len(),
            Expr::Not(operand) => operand.width() + 3,
            Expr::Or(operands) | Expr::And(operands) => sum(operands, 4),
            Expr::Ternary(parts) => sum(&**parts, 3),
            Expr::List(items) => sum(items, 2),
            Expr::Loop(call) => {
                let names = call.function.len() + call.variable.len();
                call.range.members.width() + names + call.body.width() + 5
            }
        }
    }
}

fn write_joined(operands: &[Expr], operator: &str, indent: Indent, out: &mut String) {
    for (index, operand) in operands.iter().enumerate() {
        if index > 0 {
            write_break(indent, " ", out);
            let _ = write!(out, "{operator} ");
        }
        operand.write_operand(indent, out);
    }
}

/// Writes a chain of conditions with one line for each, like `else if`.
fn write_ternary([condition, then, otherwise]: &[Expr; 3], indent: Indent, out: &mut String) {
    condition.write_operand(indent, out);
    let is_long = |indent: &usize| indent + condition.width() + then.width() > LINE_WIDTH;
    write_break(indent.filter(is_long), " ", out);
    out.push_str("? ");
    then.write_operand(indent, out);
    write_break(indent, " ", out);
    out.push_str(": ");
    match otherwise {
        Expr::Ternary(parts) => write_ternary(parts, indent, out),
        _ => otherwise.write_operand(indent, out),
    }
}

/// Writes a list, with as many items on each line as fit.
fn write_list(items: &[Expr], indent: Indent, out: &mut String) {
    out.push('[');
    if let [only] = items {
        only.write(indent, out);
        return out.push(']');
    }
    let inner = deeper(indent);
    let mut room = 0;
    for (index, item) in items.iter().enumerate() {
        let (comma, space) = if index == 0 { ("", "") } else { (",", " ") };
        out.push_str(comma);
        let width = item.width() + 2;
        let new_line = inner.filter(|_| width > room);
        write_break(new_line, space, out);
        room = new_line.map_or(room, |indent| LINE_WIDTH.saturating_sub(indent));
        room = room.saturating_sub(width);
        item.write(inner, out);
    }
    write_break(indent, "", out);
    out.push(']');
}

/// Writes a loop. Variables that are bound one after another share one level of indentation.
fn write_loop(mut call: &Loop, indent: Indent, out: &mut String) {
    let mut closing = String::new();
    loop {
        call.range.members.write_operand(indent, out);
        let _ = write!(out, ".{}({},", call.function, call.variable);
        closing.push(')');
        match &call.body {
            Expr::Loop(next) if call.is_binding() && next.is_binding() => call = next,
            _ => break,
        }
        write_break(indent, " ", out);
    }
    write_break(deeper(indent), " ", out);
    call.body.write(deeper(indent), out);
    write_break(indent, "", out);
    out.push_str(&closing);
}

fn deeper(indent: Indent) -> Indent {
    indent.map(|indent| indent + 2)
}

/// Starts a new line, or writes `separator` if there is no `indent`.
fn write_break(indent: Indent, separator: &str, out: &mut String) {
    let _ = match indent {
        Some(indent) => write!(out, "\n{:indent$}", ""),
        None => out.write_str(separator),
    };
}
