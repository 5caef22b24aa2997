//! Rewrites an expression so that it spends the budget as it runs, and calls Kubernetes' functions.

use std::mem::{replace, take};

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators};

use super::ast::{RESULT, bind, call, index, integer, list, method, text, variable};
use super::metering::{LOOP, METER, PREPAY, needs_prepayment};
use super::{format_comparison, library, two_variable_macros};

const NAME_BYTES_PER_STEP: usize = 32;

/// The functions that the `cel` crate evaluates as the API server does.
const CEL_CRATE_FUNCTIONS: &str = "bool bytes charAt contains distinct double duration dyn \
    endsWith flatten format getDate getDayOfMonth getDayOfWeek getDayOfYear getFullYear getHours \
    getMilliseconds getMinutes getMonth getSeconds hasValue indexOf int join lastIndexOf \
    lists.range lowerAscii optional.none optional.of optional.ofNonZeroValue replace reverse size \
    slice sort split startsWith string strings.quote substring timestamp trim type uint \
    upperAscii value";

/// The prefixes of qualified function names, such as `sets` in `sets.contains`.
const NAMESPACES: [&str; 6] = ["format", "ip", "lists", "optional", "sets", "strings"];

/// The types that an expression can name.
const TYPE_NAMES: &str = "bool bytes double int list map null_type optional_type string type uint \
    google.protobuf.Duration google.protobuf.Timestamp net.CIDR net.IP";

/// The state of rewriting one expression.
pub struct Rewriter {
    /// The variables that are in scope.
    scope: Vec<String>,
    /// The cost of one evaluation of what has been rewritten so far, without the bodies of its
    /// loops.
    pub steps: usize,
    /// The first function or name that this evaluator does not know.
    pub unknown: Option<String>,
}

impl Rewriter {
    /// Starts on an expression that may use these variables.
    pub fn new(variables: &[&str]) -> Self {
        Rewriter {
            scope: variables.iter().map(|name| name.to_string()).collect(),
            steps: 0,
            unknown: None,
        }
    }

    /// Returns the same expression, with each value in it passed through `@meter`.
    pub fn metered(&mut self, mut part: IdedExpr) -> IdedExpr {
        self.steps += 1;
        if let Some(name) = self.global_name(&part) {
            self.check_known(TYPE_NAMES, &name);
            return part;
        }
        match &mut part.expr {
            Expr::Literal(LiteralValue::String(_) | LiteralValue::Bytes(_)) => {}
            Expr::Literal(_) | Expr::Unspecified => return part,
            Expr::Ident(name) => self.count_name(name),
            Expr::Select(select) => {
                self.count_name(&select.field);
                self.meter(&mut select.operand);
            }
            Expr::List(list) => {
                // The crate searches the optional items' positions for each item.
                self.steps += list.elements.len() * list.optional_indices.len() / 16;
                self.meter_all(&mut list.elements);
            }
            Expr::Map(map) => {
                for entry in &mut map.entries {
                    if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                        self.meter(&mut entry.key);
                        self.meter(&mut entry.value);
                    }
                }
            }
            Expr::Struct(literal) => {
                self.note_unknown(&literal.type_name);
                literal.entries.clear();
            }
            Expr::Call(call_expr) => part = self.call(take(call_expr)),
            Expr::Comprehension(comprehension) => self.comprehension(comprehension),
        }
        call(METER, [part])
    }

    fn meter(&mut self, part: &mut IdedExpr) {
        *part = self.metered(take(part));
    }

    fn meter_all(&mut self, parts: &mut [IdedExpr]) {
        parts.iter_mut().for_each(|part| self.meter(part));
    }

    /// Rewrites a call of a macro, a function or an operator.
    fn call(&mut self, mut expr: CallExpr) -> IdedExpr {
        if let Some(expansion) = two_variable_macros::expand(&expr) {
            return self.metered(expansion);
        }
        if let Some(values) = format_comparison::take_values(&mut expr) {
            return self.format_comparison(values, expr.args);
        }
        if let Some(target) = &expr.target
            && let Some(namespace) = self.global_name(target)
            && NAMESPACES.contains(&namespace.as_str())
        {
            (expr.func_name, expr.target) = (format!("{namespace}.{}", expr.func_name), None);
        }
        let name = expr.func_name;
        let is_method = expr.target.is_some();
        let mut operands = expr.args;
        operands.splice(..0, expr.target.map(|target| *target));
        self.meter_all(&mut operands);
        if is_method && operands.len() == 2 && matches!(name.as_str(), "or" | "orValue") {
            return lazy_alternative(&name, operands.remove(0), operands.remove(0));
        }
        if library::has(&name) {
            return call(library::CALL, [text(&name), list(operands)]);
        }
        // Operators, and what macros expand to, have names that a rule cannot write.
        if !name.starts_with(['@', '!', '-']) && !is_binary_operator(&name) {
            self.check_known(CEL_CRATE_FUNCTIONS, &name);
        }
        let call_with = |mut operands: Vec<IdedExpr>| {
            if is_method {
                method(operands.remove(0), &name, operands)
            } else {
                call(&name, operands)
            }
        };
        if !needs_prepayment(&name) {
            return call_with(operands);
        }
        let paid =
            (0..operands.len()).map(|position| index(variable("@operands"), integer(position)));
        let body = call_with(paid.collect());
        let prepaid = call(PREPAY, [text(&name), list(operands)]);
        bind("@operands", prepaid, body)
    }

    /// Rewrites a comparison of formatted values. `sides` are the operands of `!=`, from which the
    /// `values` have been taken.
    fn format_comparison(&mut self, values: [IdedExpr; 2], mut sides: Vec<IdedExpr>) -> IdedExpr {
        let values = values.map(|value| self.metered(value));
        let outside = self.scope.len();
        self.scope
            .extend(format_comparison::NAMES.map(str::to_owned));
        self.meter_all(&mut sides);
        self.scope.truncate(outside);
        format_comparison::unless_identical(values, call(operators::NOT_EQUALS, sides))
    }

    /// Meters a loop. The `cel` crate recognises a loop that builds a list by its form, so the
    /// accumulation is left as it is.
    fn comprehension(&mut self, expr: &mut ComprehensionExpr) {
        if expr.accu_var != RESULT {
            // This is not a loop, but a variable binding.
            self.meter(&mut expr.accu_init);
            self.scope.push(expr.accu_var.clone());
            self.meter(&mut expr.result);
            self.scope.pop();
            return;
        }
        let range = self.metered(take(&mut expr.iter_range));
        let steps_outside = replace(&mut self.steps, 1);
        self.count_name(&expr.iter_var);
        self.scope.push(expr.iter_var.clone());
        self.loop_step(&mut expr.loop_step);
        self.scope.pop();
        let steps_per_iteration = replace(&mut self.steps, steps_outside);
        expr.iter_range = call(LOOP, [range, integer(steps_per_iteration)]);
    }

    /// Meters the parts of a loop's step that do not touch its accumulator.
    fn loop_step(&mut self, part: &mut IdedExpr) {
        let is_result =
            |operand: &IdedExpr| matches!(&operand.expr, Expr::Ident(name) if name == RESULT);
        match &mut part.expr {
            Expr::Ident(name) if name == RESULT => {}
            Expr::Call(accumulation) if accumulation.args.iter().any(is_result) => {
                let appends = accumulation.func_name == operators::ADD;
                for operand in &mut accumulation.args {
                    match &mut operand.expr {
                        Expr::List(new) if appends => self.meter_all(&mut new.elements),
                        _ => self.loop_step(operand),
                    }
                }
            }
            _ => self.meter(part),
        }
    }

    /// The dotted name that an expression is, such as `sets` or `net.IP`, unless it starts with a
    /// variable.
    fn global_name(&self, part: &IdedExpr) -> Option<String> {
        match &part.expr {
            Expr::Ident(name) if !self.scope.contains(name) => Some(name.clone()),
            Expr::Select(select) if !select.test => {
                let parent = self.global_name(&select.operand)?;
                Some(format!("{parent}.{}", select.field))
            }
            _ => None,
        }
    }

    /// Adds the cost of looking up a name.
    fn count_name(&mut self, name: &str) {
        self.steps += name.len() / NAME_BYTES_PER_STEP;
    }

    /// Records a name as unknown, unless it is one of the words in `known`.
    fn check_known(&mut self, known: &str, name: &str) {
        if !known.split_whitespace().any(|word| word == name) {
            self.note_unknown(name);
        }
    }

    fn note_unknown(&mut self, name: &str) {
        self.count_name(name);
        self.unknown.get_or_insert_with(|| name.to_owned());
    }
}

/// Whether a function name is an operator's, such as `_==_` or `_[_]`.
fn is_binary_operator(name: &str) -> bool {
    name.starts_with('_') && name.contains(|c: char| c != '_' && c.is_ascii_punctuation())
}

/// Rewrites `or` and `orValue`, whose argument the API server evaluates only if it is needed.
fn lazy_alternative(name: &str, optional: IdedExpr, alternative: IdedExpr) -> IdedExpr {
    let first = || variable("@first");
    let present = match name {
        "orValue" => method(first(), "value", []),
        _ => first(),
    };
    let choice = [method(first(), "hasValue", []), present, alternative];
    bind("@first", optional, call(operators::CONDITIONAL, choice))
}
