//! Rewrites an expression so that it counts its own work, and finds Kubernetes' functions.

use std::mem::{replace, take};

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators};

use super::hooks::{AFFORD, LOOP, METER, is_costly};
use super::nodes::{RESULT, bind, call, index, integer, list, method, text, variable};
use super::{library, printing, two_variables};

const BYTES_OF_NAME_A_STEP: usize = 32;

/// What the crate evaluates as the API server does, apart from operators.
const FUNCTIONS_OF_THE_CRATE: &str = "bool bytes charAt contains distinct double duration dyn \
    endsWith flatten format getDate getDayOfMonth getDayOfWeek getDayOfYear getFullYear getHours \
    getMilliseconds getMinutes getMonth getSeconds hasValue indexOf int join lastIndexOf \
    lists.range lowerAscii optional.none optional.of optional.ofNonZeroValue replace reverse size \
    slice sort split startsWith string strings.quote substring timestamp trim type uint \
    upperAscii value";

/// What stands before the dot in a function's name.
const NAMESPACES: [&str; 6] = ["format", "ip", "lists", "optional", "sets", "strings"];

const TYPE_NAMES: &str = "bool bytes double int list map null_type optional_type string type uint \
    google.protobuf.Duration google.protobuf.Timestamp net.CIDR net.IP";

pub struct Rewriter {
    /// The variables that the present part can see.
    scope: Vec<String>,
    /// What one pass costs over the parts so far, without the bodies of their loops.
    pub steps: usize,
    pub unknown: Option<String>,
}

impl Rewriter {
    pub fn new(variables: &[&str]) -> Self {
        Rewriter {
            scope: variables.iter().map(|it| it.to_string()).collect(),
            steps: 0,
            unknown: None,
        }
    }

    /// The same expression, with each value in it passing the meter.
    pub fn metered(&mut self, mut part: IdedExpr) -> IdedExpr {
        self.steps += 1;
        if let Some(name) = self.global_name(&part) {
            self.expect_among(TYPE_NAMES, &name);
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
                list.elements.iter_mut().for_each(|it| self.meter(it))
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
            Expr::Call(it) => part = self.call(take(it)),
            Expr::Comprehension(it) => self.comprehension(it),
        }
        call(METER, [part])
    }

    fn meter(&mut self, part: &mut IdedExpr) {
        *part = self.metered(take(part));
    }

    fn call(&mut self, mut it: CallExpr) -> IdedExpr {
        if let Some(expansion) = two_variables::expand(&it) {
            return self.metered(expansion);
        }
        if let Some(values) = printing::take_values(&mut it) {
            return self.comparison_of_printed(values, it.args);
        }
        let namespace = it.target.as_ref().and_then(|it| self.global_name(it));
        if let Some(namespace) = namespace.filter(|it| NAMESPACES.contains(&it.as_str())) {
            (it.func_name, it.target) = (format!("{namespace}.{}", it.func_name), None);
        }
        let name = it.func_name;
        let is_method = it.target.is_some();
        let operands = it.target.map(|it| *it).into_iter().chain(it.args);
        let mut operands = Vec::from_iter(operands.map(|it| self.metered(it)));
        if is_method && operands.len() == 2 && matches!(name.as_str(), "or" | "orValue") {
            return lazy_alternative(&name, operands.remove(0), operands.remove(0));
        }
        if library::has(&name) {
            return call(library::CALL, [text(&name), list(operands)]);
        }
        // Operators, and what macros expand to, have names that a rule cannot write.
        if !name.starts_with(['@', '!', '-']) && !is_binary_operator(&name) {
            self.expect_among(FUNCTIONS_OF_THE_CRATE, &name);
        }
        let call_with = |mut operands: Vec<IdedExpr>| match is_method {
            true => method(operands.remove(0), &name, operands),
            false => call(&name, operands),
        };
        if !is_costly(&name) {
            return call_with(operands);
        }
        let paid = (0..operands.len()).map(|it| index(variable("@operands"), integer(it)));
        let body = call_with(paid.collect());
        bind(
            "@operands",
            call(AFFORD, [text(&name), list(operands)]),
            body,
        )
    }

    /// `sides` are the operands of `!=`, from which the `values` have been taken.
    fn comparison_of_printed(&mut self, values: [IdedExpr; 2], sides: Vec<IdedExpr>) -> IdedExpr {
        let values = values.map(|value| self.metered(value));
        let outside = self.scope.len();
        self.scope.extend(printing::NAMES.map(str::to_owned));
        let sides: Vec<IdedExpr> = sides.into_iter().map(|side| self.metered(side)).collect();
        self.scope.truncate(outside);
        printing::unless_identical(values, call(operators::NOT_EQUALS, sides))
    }

    /// The crate knows a loop that builds a list by its shape, so its frame stays as it is.
    fn comprehension(&mut self, it: &mut ComprehensionExpr) {
        if it.accu_var != RESULT {
            // This is no loop: it only gives a name to a value.
            self.meter(&mut it.accu_init);
            self.scope.push(it.accu_var.clone());
            self.meter(&mut it.result);
            self.scope.pop();
            return;
        }
        let range = self.metered(take(&mut it.iter_range));
        let steps_outside = replace(&mut self.steps, 1);
        self.count_name(&it.iter_var);
        self.scope.push(it.iter_var.clone());
        self.loop_step(&mut it.loop_step);
        self.scope.pop();
        let steps_a_round = replace(&mut self.steps, steps_outside);
        it.iter_range = call(LOOP, [range, integer(steps_a_round)]);
    }

    fn loop_step(&mut self, part: &mut IdedExpr) {
        let is_result = |it: &IdedExpr| matches!(&it.expr, Expr::Ident(name) if name == RESULT);
        match &mut part.expr {
            Expr::Ident(name) if name == RESULT => {}
            Expr::Call(frame) if frame.args.iter().any(is_result) => {
                let appends = frame.func_name == operators::ADD;
                for operand in &mut frame.args {
                    match &mut operand.expr {
                        Expr::List(new) if appends => {
                            new.elements.iter_mut().for_each(|it| self.meter(it))
                        }
                        _ => self.loop_step(operand),
                    }
                }
            }
            _ => self.meter(part),
        }
    }

    /// A name such as `sets` or `net.IP`, which starts with no variable.
    fn global_name(&self, part: &IdedExpr) -> Option<String> {
        match &part.expr {
            Expr::Ident(name) if !self.scope.contains(name) => Some(name.clone()),
            Expr::Select(it) if !it.test => {
                Some(format!("{}.{}", self.global_name(&it.operand)?, it.field))
            }
            _ => None,
        }
    }

    fn count_name(&mut self, name: &str) {
        self.steps += name.len() / BYTES_OF_NAME_A_STEP;
    }

    fn expect_among(&mut self, known: &str, name: &str) {
        if !known.split_whitespace().any(|it| it == name) {
            self.note_unknown(name);
        }
    }

    fn note_unknown(&mut self, name: &str) {
        self.count_name(name);
        self.unknown.get_or_insert_with(|| name.to_owned());
    }
}

/// Such as `_==_` and `_[_]`.
fn is_binary_operator(name: &str) -> bool {
    name.starts_with('_') && name.contains(|it: char| it != '_' && it.is_ascii_punctuation())
}

/// The API server evaluates the alternative of an optional only if it is needed.
fn lazy_alternative(name: &str, optional: IdedExpr, alternative: IdedExpr) -> IdedExpr {
    let first = || variable("@first");
    let present = match name {
        "orValue" => method(first(), "value", []),
        _ => first(),
    };
    let choice = [method(first(), "hasValue", []), present, alternative];
    bind("@first", optional, call(operators::CONDITIONAL, choice))
}
