//! Tests for the permitted changes of one value, which is in the variables `old` and `new`.

use field_guard_policy::settings::Allow;
use field_guard_policy::value::Compare;

use super::Entry;
use crate::match_conditions::expr::{Expr, Range, all, any, atom, ternary};
use crate::match_conditions::fields::{MAX_MEMBERS_SEARCHED, Pair, is_map};
use crate::match_conditions::shape::Shape;

/// The quantities that CEL reads exactly as the policy does. It rounds finer ones, and caps larger ones.
const PLAIN_QUANTITY: &str = "^([0-9]{1,18}|[0-9]{1,6}([.][0-9]{1,6})?([mkMGTP]|[KMGT]i)?)$";
/// An upper bound on the length of such a quantity. Matching a longer string would cost by its length.
const MAX_QUANTITY_CHARS: usize = 18;
/// The API server's cost of matching a string of that length against [`PLAIN_QUANTITY`].
const COST_OF_MATCHING: u64 = 40;
/// The scalars that `zeroIsUnset` is about.
const ZEROS: [&str; 3] = [r#""""#, "0", "false"];

/// How often a value's test can run for one request. That limits what the test may cost.
#[derive(Clone, Copy)]
pub enum Runs {
    /// The value is outside any list or map that a wildcard matches.
    Once,
    /// The test is inside a loop.
    ForEachMember,
}

impl Runs {
    /// The most keys of a map whose values are tested for their order. For a value that is not known
    /// to be a map, a loop inside a loop is not worth its cost.
    fn max_keys(self, shape: &Shape<'_>) -> u64 {
        match self {
            _ if !shape.may_be_map() => 0,
            Runs::Once if shape.is_map() => MAX_MEMBERS_SEARCHED,
            Runs::Once => 16,
            Runs::ForEachMember if shape.is_map() => 8,
            Runs::ForEachMember => 0,
        }
    }
}

impl Entry<'_> {
    /// Tests the change of a field, whose value is null if it is absent.
    pub(super) fn permits_value(self, shape: &Shape<'_>, runs: Runs) -> Expr {
        // Go clients write "" for a string that nobody has set.
        let may_replace_empty_string = !self.0.empty_is_value && may_be_string(shape);
        // Since Kubernetes 1.37, comparing a list or a map with a string fails, but not the reverse.
        let is_first_string = all([atom!(r#""" == old"#), is_string("new", shape)]);
        let is_set = any([
            self.is_unset("old", shape),
            is_first_string.only_if(may_replace_empty_string),
        ]);
        let is_unset = self.is_unset("new", shape);
        any([
            is_set.only_if(self.allows(Allow::Set)),
            is_unset.only_if(self.allows(Allow::Unset)),
            self.permits_modification(shape, runs),
        ])
    }

    /// Tests for a permitted change from one value to another.
    pub(super) fn permits_modification(self, shape: &Shape<'_>, runs: Runs) -> Expr {
        if self.allows(Allow::Change) {
            let is_scalar = all([
                atom!("side != null"),
                atom!("type(side) != list").required_if(shape.may_be_list()),
                atom!("type(side) != map").required_if(shape.may_be_map()),
                self.is_ignored_zero("side").negated(),
            ]);
            let are_scalars = Pair::BOUND.both().all("side", is_scalar);
            return are_scalars.only_if(!shape.is_list() && !shape.is_map());
        }
        let max_keys = runs.max_keys(shape);
        if max_keys == 0 {
            let is_in_order = self.is_in_order("[old, new]", "old", "new", shape);
            return is_in_order.only_if(!shape.is_list());
        }
        // `increase` applies to each scalar under the path, as in `resources.requests`.
        let members = if shape.is_map() {
            shape.any_field()
        } else {
            Shape::default()
        };
        let is_in_order = self.is_in_order("both", "both[0]", "both[1]", &members);
        if is_in_order == Expr::False {
            return Expr::False;
        }
        let are_small_maps = all([
            is_map("old", shape),
            is_map("new", shape),
            atom!("size(old) == size(new)"),
            atom!("size(old) <= {max_keys}"),
        ]);
        let keys = Range::bounded("old", max_keys);
        let member_pairs = keys.map("key", atom!("[old[key], dyn(new[?key].orValue(null))]"));
        if shape.is_map() {
            let pairs = Range::of_at_most(member_pairs, max_keys);
            return all([are_small_maps, pairs.all("both", is_in_order)]);
        }
        let pairs = ternary(are_small_maps, member_pairs, atom!("[[old, new]]"));
        Range::of_at_most(pairs, max_keys).all("both", is_in_order)
    }

    /// Tests whether two numbers or quantities are equal, or differ in a permitted direction. `both` is
    /// the source of a list of the two.
    fn is_in_order(self, both: &str, old: &str, new: &str, shape: &Shape<'_>) -> Expr {
        let may_increase = self.allows(Allow::Increase) && self.0.max_step.is_none();
        let may_decrease = self.allows(Allow::Decrease) && self.0.max_step_down.is_none();
        let operator = match (may_increase, may_decrease) {
            (true, true) => None,
            (true, false) => Some(">="),
            (false, true) => Some("<="),
            (false, false) => return Expr::False,
        };
        let (is_ordered, comparison) = if self.0.compare == Compare::Quantity {
            let quantity = |value| format!("quantity({})", as_string(value, shape));
            let order = format!("{}.compareTo({})", quantity(new), quantity(old));
            let comparison = operator.map(|operator| atom!("{order} {operator} 0"));
            (is_plain_quantity("side", shape), comparison)
        } else if self.0.compare == Compare::Exact {
            let comparison = operator.map(|operator| atom!("{new} {operator} {old}"));
            (is_exact_number("side", shape), comparison)
        } else {
            return Expr::False;
        };
        if is_ordered == Expr::False {
            return Expr::False;
        }
        let is_ordered = all([is_ordered, self.is_ignored_zero("side").negated()]);
        let are_ordered = Range::bounded(both, 2).all("side", is_ordered);
        all([are_ordered, comparison.unwrap_or(Expr::True)])
    }

    /// Tests whether a value counts as unset.
    fn is_unset(self, variable: &str, shape: &Shape<'_>) -> Expr {
        let mut values = vec!["null"];
        if shape.may_be_list() && !self.0.empty_is_value {
            values.push("[]");
        }
        if self.0.zero_is_unset {
            values.extend(ZEROS);
        }
        is_any_of(variable, &values)
    }

    /// Tests whether a value is a scalar that `zeroIsUnset` makes unset.
    fn is_ignored_zero(self, variable: &str) -> Expr {
        is_any_of(variable, &ZEROS).only_if(self.0.zero_is_unset)
    }
}

/// Tests whether a variable equals one of some literals. The items of a list must all have one type.
fn is_any_of(variable: &str, literals: &[&str]) -> Expr {
    if let [only] = literals {
        return atom!("{variable} == {only}");
    }
    let items: Vec<String> = literals.iter().map(|item| format!("dyn({item})")).collect();
    atom!("{variable} in [{}]", items.join(", "))
}

fn may_be_string(shape: &Shape<'_>) -> bool {
    !(shape.is_integer() || shape.is_list() || shape.is_map())
}

fn is_string(variable: &str, shape: &Shape<'_>) -> Expr {
    if shape.is_string() {
        atom!("{variable} != null")
    } else {
        atom!("type({variable}) == string")
    }
}

/// Returns the source of a string or an integer as a string.
fn as_string(value: &str, shape: &Shape<'_>) -> String {
    if shape.is_string() {
        value.to_owned()
    } else {
        format!("string({value})")
    }
}

fn is_plain_quantity(variable: &str, shape: &Shape<'_>) -> Expr {
    let text = as_string(variable, shape);
    let is_integer = atom!("type({variable}) == int").only_if(!shape.is_string());
    all([
        any([is_string(variable, shape), is_integer]),
        atom!("size({text}) <= {MAX_QUANTITY_CHARS}"),
        Expr::costly_atom(
            format!(r#"{text}.matches("{PLAIN_QUANTITY}")"#),
            COST_OF_MATCHING,
        ),
    ])
}

/// Tests for a number that CEL compares exactly with any other such number. It would round a large
/// integer to compare it with a large float.
fn is_exact_number(variable: &str, shape: &Shape<'_>) -> Expr {
    if shape.is_integer() {
        return atom!("{variable} != null");
    }
    let is_small_float = all([
        atom!("type({variable}) == double"),
        atom!("{variable} * {variable} < 1e30"),
    ]);
    any([atom!("type({variable}) == int"), is_small_float]).only_if(!shape.is_string())
}
