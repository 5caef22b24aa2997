//! `all` and `exists`, over the items of a list or the keys of a map.

use cel::common::ast::{ComprehensionExpr, Expr, IdedExpr, operators};

use super::comparing::can_hold;
use super::terms::{Term, literal};
use super::{Reader, either};
use crate::translation::cases::Cases;
use crate::translation::fact::{Fact, Field, Scalar, Test};
use crate::translation::gap::Gap;
use crate::translation::leniency::Leniency;
use crate::translation::node::Node;
use crate::translation::place::{Step, is_plain};
use field_guard_apiserver::cel::names::unescape;

/// `exists(x, a && b)`, or `all(x, a || b)`, which is the opposite of `exists(x, !a && !b)`.
struct Quantifier<'a> {
    is_all: bool,
    variable: &'a str,
    body: &'a IdedExpr,
}

/// A variable, or one field of it.
#[derive(PartialEq)]
struct Reading<'a> {
    variable: &'a str,
    field: Option<String>,
}

impl<'a> Quantifier<'a> {
    /// From the loop that the macro was expanded to.
    fn of(expanded: &'a ComprehensionExpr) -> Option<Self> {
        let (Some(Scalar::Boolean(is_all)), Expr::Call(step)) =
            (literal(&expanded.accu_init.expr), &expanded.loop_step.expr)
        else {
            return None;
        };
        let [_, body] = &step.args[..] else {
            return None;
        };
        expanded.iter_var2.is_none().then_some(Quantifier {
            is_all,
            variable: &expanded.iter_var,
            body,
        })
    }

    /// The tests that its body joins.
    fn parts(&self) -> Vec<&'a IdedExpr> {
        let joiner = match self.is_all {
            true => operators::LOGICAL_OR,
            false => operators::LOGICAL_AND,
        };
        let (mut parts, mut open) = (Vec::new(), vec![self.body]);
        while let Some(test) = open.pop() {
            match &test.expr {
                Expr::Call(call) if call.func_name == joiner => open.extend(call.args.iter().rev()),
                _ => parts.push(test),
            }
        }
        parts
    }

    /// If a part picks items by equality: the field of the item, and what it has to equal.
    fn equation(&self, part: &'a IdedExpr) -> Option<(Option<String>, &'a IdedExpr)> {
        let operator = match self.is_all {
            true => operators::NOT_EQUALS,
            false => operators::EQUALS,
        };
        let Expr::Call(call) = &part.expr else {
            return None;
        };
        let [left, right] = &call.args[..] else {
            return None;
        };
        let own = |side: &'a IdedExpr, other| {
            let reading = Reading::of(side).filter(|it| it.variable == self.variable)?;
            (call.func_name == operator).then_some((reading.field, other))
        };
        own(left, right).or_else(|| own(right, left))
    }

    /// If a part holds an item against another variable's: the same field of that one.
    fn link(&self, part: &'a IdedExpr) -> Option<Reading<'a>> {
        let (field, other) = self.equation(part)?;
        Reading::of(other).filter(|it| it.field == field && it.variable != self.variable)
    }
}

impl<'a> Reading<'a> {
    fn of(expression: &'a IdedExpr) -> Option<Self> {
        let (holder, field) = match &expression.expr {
            Expr::Select(it) if !it.test => (&it.operand.expr, Some(unescape(&it.field))),
            other => (other, None),
        };
        match holder {
            Expr::Ident(variable) => Some(Reading { variable, field }),
            _ => None,
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn cases_of_quantifier(
        &self,
        expanded: &'a ComprehensionExpr,
        outcome: bool,
    ) -> Cases {
        let Some(quantifier) = Quantifier::of(expanded) else {
            return Gap::Items.into();
        };
        if !self.budget.affords(10 * quantifier.parts().len()) {
            return Gap::TooComplex.into();
        }
        // Whether the outcome means that some member was found, rather than that there is none.
        let is_found = outcome != quantifier.is_all;
        self.for_each(&expanded.iter_range, |range| match range {
            Term::List(items) if items.is_empty() => Cases::always_if(!is_found),
            Term::Field(range) => (self.search_for_partner(&quantifier, range, is_found))
                .or_else(|| self.search_for_literals(&quantifier, range, is_found))
                .or_else(|| self.some_member(&quantifier, range).filter(|_| is_found))
                .unwrap_or_else(|| Gap::Items.into()),
            _ => Gap::Items.into(),
        })
    }

    fn with(&self, variable: &'a str, term: Term) -> Reader<'a> {
        let mut inner = self.clone();
        inner.variables.push((variable, term));
        inner
    }

    /// Where some member makes the body of `exists` true, or that of `all` false.
    fn some_member(&self, quantifier: &Quantifier<'a>, range: &Field) -> Option<Cases> {
        let node = self.root.at(&range.place)?;
        let sought_by = self.fields_sought_by(quantifier);
        let step = match node.keys() {
            _ if node.is_map() => Step::MapValue,
            _ if !node.is_list() => return None,
            Some(keys) if sought_by.is_empty() || keys.iter().all(|it| sought_by.contains(it)) => {
                Step::ByKey(keys.into())
            }
            _ if sought_by.is_empty() => Step::ByValue,
            _ => Step::ByFields(sought_by.into()),
        };
        let member = range.side.at(&range.place.then(step));
        // A case has one name for a member of a list, and an outer quantifier may have taken it.
        let is_taken = |(_, term): &(_, Term)| match term {
            Term::Field(it) => it.place == member.place,
            Term::Key(it) => *it == member.place,
            _ => false,
        };
        if self.variables.iter().any(is_taken) {
            return None;
        }
        self.members_chosen.update(|it| it + 1);
        let term = match node.is_map() {
            true => Term::Key(member.place.clone()),
            false => Term::Field(member.clone()),
        };
        let inner = self.with(quantifier.variable, term);
        let cases = inner.cases(quantifier.body, !quantifier.is_all);
        Some(cases.and(&either(member.is(Test::Present), true), self.budget))
    }

    /// The fields by which the first search within a body looks for the partner of its item.
    fn fields_sought_by(&self, outer: &Quantifier<'a>) -> Vec<String> {
        let mut open = vec![outer.body];
        while let Some(expression) = open.pop().filter(|_| self.budget.affords(1)) {
            match &expression.expr {
                Expr::Call(call) => open.extend(call.args.iter().rev()),
                Expr::Comprehension(expanded) => {
                    let links = Quantifier::of(expanded).into_iter().flat_map(|inner| {
                        (inner.parts().into_iter()).filter_map(move |it| inner.link(it))
                    });
                    let links = links.filter(|it| it.variable == outer.variable);
                    let mut fields = Vec::from_iter(links.filter_map(|it| it.field));
                    fields.sort();
                    fields.dedup();
                    return fields;
                }
                _ => {}
            }
        }
        Vec::new()
    }

    /// A search of one object's list for the partner of an item in the other's.
    fn search_for_partner(
        &self,
        quantifier: &Quantifier<'a>,
        list: &Field,
        is_found: bool,
    ) -> Option<Cases> {
        let parts = quantifier.parts();
        let first = parts.iter().find_map(|it| quantifier.link(it))?;
        let Term::Field(item) = self.variable(first.variable)? else {
            return None;
        };
        if first.field.is_none() && parts.len() == 1 {
            return Some(self.has_equal_item(list, item, is_found));
        }
        let step = step_to(item, list)?;
        let (Step::ByKey(keys) | Step::ByFields(keys)) = step else {
            return None;
        };
        let key_in = |part: &'a IdedExpr| {
            let link = quantifier
                .link(part)
                .filter(|it| it.variable == first.variable)?;
            link.field.filter(|it| keys.contains(it))
        };
        let is_scalar = |key: &str| self.root.type_at(&item.place.field(key)).is_plain_scalar();
        let is_compared = |key: &String| parts.iter().any(|it| key_in(it).as_ref() == Some(key));
        let rest = Vec::from_iter(parts.iter().copied().filter(|it| key_in(it).is_none()));
        let has_one_partner = step.has_identity() || rest.is_empty();
        if !has_one_partner || !keys.iter().all(|it| is_compared(it) && is_scalar(it)) {
            return None;
        }
        let partner = item.counterpart();
        let inner = self.with(quantifier.variable, Term::Field(partner.clone()));
        let of_rest = inner.joined(rest, is_found, is_found != quantifier.is_all);
        let with_partner = of_rest.and(&either(partner.is(Test::Present), true), self.budget);
        Some(match is_found {
            true => with_partner,
            false => with_partner.or(either(partner.is(Test::Present), false)),
        })
    }

    /// Whether one object's list has an item that equals one in the other's.
    pub(super) fn has_equal_item(&self, list: &Field, item: &Field, has_it: bool) -> Cases {
        let is_exact =
            || Leniency::at(self.root, &item.place, self.budget).is_ok_and(|it| it.is_none());
        let has_partner = either(item.counterpart().is(Test::Present), has_it);
        match step_to(item, list) {
            Some(Step::ByValue) if is_exact() => has_partner,
            Some(Step::ByKey(_)) if has_it => either(Fact::Stays(item.place.clone()).holds(), true),
            Some(Step::ByKey(_)) => {
                has_partner.or(either(Fact::Differs(item.place.clone()).holds(), true))
            }
            _ => Gap::Items.into(),
        }
    }

    /// A search such as `exists(c, c.type == 'Ready' && c.status == 'True')`.
    fn search_for_literals(
        &self,
        quantifier: &Quantifier<'a>,
        list: &Field,
        is_found: bool,
    ) -> Option<Cases> {
        let equations = quantifier.parts().into_iter().map(|part| {
            let (field, value) = quantifier.equation(part)?;
            Some((field, literal(&value.expr)?))
        });
        Some(self.holding(list, equations.collect::<Option<_>>()?, is_found))
    }

    /// Whether a list has an item with these values in its fields. `None` stands for the item itself.
    pub(super) fn holding(
        &self,
        list: &Field,
        mut values: Vec<(Option<String>, Scalar)>,
        has_it: bool,
    ) -> Cases {
        let item = list.place.then(Step::ByPosition);
        let fits = |(field, value): &(Option<String>, Scalar)| {
            let place = field.as_ref().map_or(item.clone(), |it| item.field(it));
            can_hold(self.root.type_at(&place), value)
        };
        if !self.root.at(&list.place).is_some_and(Node::is_list) || !values.iter().all(fits) {
            return Gap::Items.into();
        }
        // A path picks items by text, so what is no text has to be the one value that is tested.
        values.sort_by_key(|(_, value)| !matches!(value, Scalar::Text(_)));
        let test = values.pop().and_then(|(field, value)| {
            let mut keys: Vec<(String, _)> = Vec::new();
            for key in values {
                match key {
                    (Some(key), Scalar::Text(text))
                        if is_plain(&key) && keys.iter().all(|it| it.0 != key) =>
                    {
                        keys.push((key, text));
                    }
                    _ => return None,
                }
            }
            Some(Test::Holding { keys, field, value })
        });
        test.map_or(Gap::Items.into(), |test| either(list.is(test), has_it))
    }
}

/// How an item is known, if it is one of the same list in the other object.
fn step_to<'f>(item: &'f Field, list: &Field) -> Option<&'f Step> {
    let (step, way) = item.place.steps().split_last()?;
    (way == list.place.steps() && item.side != list.side).then_some(step)
}
