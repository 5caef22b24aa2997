//! Expands the macros with two variables, which the `cel` crate lacks, into loops with one.

use cel::IdedExpr;
use cel::common::ast::operators::{
    ADD, CONDITIONAL, EQUALS, LOGICAL_AND, LOGICAL_NOT, LOGICAL_OR, NOT_STRICTLY_FALSE,
};
use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedEntryExpr, MapEntryExpr, MapExpr,
};

use super::ast::{RESULT, bind, boolean, call, index, integer, list, node, variable};
use super::library::{KEYS, MERGE};

/// The variable that the list or map is bound to.
const RANGE: &str = "@range";

/// Expands a call such as `list.all(index, item, test)`. Returns `None` if the call is not such a
/// macro.
pub fn expand(macro_call: &CallExpr) -> Option<IdedExpr> {
    let [first, second, rest @ ..] = macro_call.args.as_slice() else {
        return None;
    };
    let (Expr::Ident(key), Expr::Ident(value)) = (&first.expr, &second.expr) else {
        return None;
    };
    let range_loop = Loop { key, value };
    let name = macro_call.func_name.as_str();
    let expansion = match (name, rest) {
        ("all", [test]) => range_loop.fold(true, LOGICAL_AND, variable(RESULT), test),
        ("exists", [test]) => {
            let none_yet = call(LOGICAL_NOT, [variable(RESULT)]);
            range_loop.fold(false, LOGICAL_OR, none_yet, test)
        }
        ("exists_one" | "existsOne", [test]) => {
            let count = call("size", [range_loop.collect(Some(test), &boolean(true))]);
            call(EQUALS, [count, integer(1)])
        }
        (_, [item] | [_, item]) => {
            let filter = rest.first().filter(|_| rest.len() == 2);
            match name {
                "transformList" => range_loop.collect(filter, item),
                "transformMap" => call(MERGE, [range_loop.collect(filter, &entry(key, item))]),
                "transformMapEntry" => call(MERGE, [range_loop.collect(filter, item)]),
                _ => return None,
            }
        }
        _ => return None,
    };
    let range = macro_call.target.as_deref()?.clone();
    Some(bind(RANGE, range, expansion))
}

/// A loop over the keys of a map, or the positions of a list.
struct Loop<'a> {
    key: &'a str,
    value: &'a str,
}

impl Loop<'_> {
    /// A loop that joins the results of `test` with an operator, while `condition` holds.
    fn fold(&self, start: bool, operator: &str, condition: IdedExpr, test: &IdedExpr) -> IdedExpr {
        let step = call(operator, [variable(RESULT), self.with_value(test)]);
        self.run(boolean(start), call(NOT_STRICTLY_FALSE, [condition]), step)
    }

    /// A loop that lists `item` for each entry that passes the filter.
    fn collect(&self, filter: Option<&IdedExpr>, item: &IdedExpr) -> IdedExpr {
        let append = call(ADD, [variable(RESULT), list(vec![self.with_value(item)])]);
        let step = match filter {
            Some(filter) => {
                let branches = [self.with_value(filter), append, variable(RESULT)];
                call(CONDITIONAL, branches)
            }
            None => append,
        };
        self.run(list(Vec::new()), boolean(true), step)
    }

    /// `body`, with the second variable bound.
    fn with_value(&self, body: &IdedExpr) -> IdedExpr {
        let value = index(variable(RANGE), variable(self.key));
        bind(self.value, value, body.clone())
    }

    fn run(&self, accu_init: IdedExpr, loop_cond: IdedExpr, loop_step: IdedExpr) -> IdedExpr {
        node(Expr::Comprehension(Box::new(ComprehensionExpr {
            iter_range: call(KEYS, [variable(RANGE)]),
            iter_var: self.key.to_owned(),
            iter_var2: None,
            accu_var: RESULT.to_owned(),
            accu_init,
            loop_cond,
            loop_step,
            result: variable(RESULT),
        })))
    }
}

/// `{key: value}`.
fn entry(key: &str, value: &IdedExpr) -> IdedExpr {
    let expr = EntryExpr::MapEntry(MapEntryExpr {
        key: variable(key),
        value: value.clone(),
        optional: false,
    });
    node(Expr::Map(MapExpr {
        entries: vec![IdedEntryExpr { id: 0, expr }],
    }))
}
