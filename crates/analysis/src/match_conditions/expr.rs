//! A syntax tree for CEL expressions, with an upper bound on their cost.

/// A CEL expression. Build one with the functions of this module, which fold constants.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Expr {
    /// `true`.
    True,
    /// `false`.
    False,
    /// A comparison, a call or a value, which binds tighter than `&&`.
    Atom {
        /// The source text.
        source: String,
        /// An upper bound on its cost.
        cost: u64,
    },
    /// `!a`.
    Not(Box<Expr>),
    /// `a || b || …`.
    Or(Vec<Expr>),
    /// `a && b && …`.
    And(Vec<Expr>),
    /// `a ? b : c`.
    Ternary(Box<[Expr; 3]>),
    /// `[a, b, …]`.
    List(Vec<Expr>),
    /// `range.exists(variable, body)`, or another of CEL's macros.
    Loop(Box<Loop>),
}

/// A call of one of the macros that loop over a list, or over the keys of a map.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Loop {
    /// The list or the map.
    pub range: Range,
    /// `exists`, `all`, `map` or `filter`.
    pub function: &'static str,
    /// The name of the loop variable.
    pub variable: &'static str,
    /// What is evaluated for each member.
    pub body: Expr,
}

/// What a [`Loop`] iterates over.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Range {
    /// A list or a map.
    pub members: Expr,
    max_size: u64,
}

/// Builds an [`Expr::Atom`] from a format string.
macro_rules! atom {
    ($($text:tt)*) => { $crate::match_conditions::expr::Expr::atom(format!($($text)*)) };
}
pub(super) use atom;

/// Joins expressions with `||`.
pub fn any(operands: impl IntoIterator<Item = Expr>) -> Expr {
    join(operands, Expr::False, Expr::Or)
}

/// Joins expressions with `&&`.
pub fn all(operands: impl IntoIterator<Item = Expr>) -> Expr {
    join(operands, Expr::True, Expr::And)
}

/// Joins expressions with an operator. `identity` is the constant that makes no difference to it.
fn join(
    operands: impl IntoIterator<Item = Expr>,
    identity: Expr,
    operator: fn(Vec<Expr>) -> Expr,
) -> Expr {
    let mut kept = Vec::new();
    for operand in operands {
        match (operand, &identity) {
            (operand, _) if operand == identity => {}
            (decisive @ (Expr::True | Expr::False), _) => return decisive,
            (Expr::Or(nested), Expr::False) | (Expr::And(nested), Expr::True) => {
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
pub fn ternary(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    match (condition, then, otherwise) {
        (Expr::True, then, _) => then,
        (Expr::False, _, otherwise) => otherwise,
        (condition, Expr::True, otherwise) => any([condition, otherwise]),
        (condition, then, Expr::False) => all([condition, then]),
        (condition, then, Expr::True) => any([condition.negated(), then]),
        (condition, then, otherwise) => Expr::Ternary(Box::new([condition, then, otherwise])),
    }
}

/// Binds a variable by looping over a list of one value, since the API server's CEL has no `let`.
pub fn bind(variable: &'static str, value: Expr, body: Expr) -> Expr {
    match body {
        Expr::True => Expr::True,
        body => Range::of([value]).exists(variable, body),
    }
}

impl Range {
    /// A list literal.
    pub fn of(items: impl IntoIterator<Item = Expr>) -> Range {
        let items: Vec<Expr> = items.into_iter().collect();
        Range {
            max_size: items.len() as u64,
            members: Expr::List(items),
        }
    }

    /// A list or a map. The caller must ensure that it has at most `max_size` members.
    pub fn bounded(source: &str, max_size: u64) -> Range {
        Range::of_at_most(atom!("{source}"), max_size)
    }

    /// Like [`Range::bounded`], for any expression.
    pub fn of_at_most(members: Expr, max_size: u64) -> Range {
        Range { members, max_size }
    }

    /// The positions of a list of this length. CEL has no other way to pair the items of two lists.
    pub fn positions(length: u64) -> Range {
        Range::bounded(&format!("{:?}", (0..length).collect::<Vec<_>>()), length)
    }

    /// Builds `self.exists(variable, body)`.
    pub fn exists(self, variable: &'static str, body: Expr) -> Expr {
        match body {
            Expr::False => Expr::False,
            body => self.call("exists", variable, body),
        }
    }

    /// Builds `self.all(variable, body)`.
    pub fn all(self, variable: &'static str, body: Expr) -> Expr {
        match body {
            Expr::True => Expr::True,
            body => self.call("all", variable, body),
        }
    }

    /// Builds `self.map(variable, body)`.
    pub fn map(self, variable: &'static str, body: Expr) -> Expr {
        self.call("map", variable, body)
    }

    /// Builds `self.filter(variable, body)`.
    pub fn filter(self, variable: &'static str, body: Expr) -> Expr {
        self.call("filter", variable, body)
    }

    fn call(self, function: &'static str, variable: &'static str, body: Expr) -> Expr {
        Expr::Loop(Box::new(Loop {
            range: self,
            function,
            variable,
            body,
        }))
    }
}

impl Expr {
    /// Builds an [`Expr::Atom`].
    pub fn atom(source: String) -> Expr {
        let cost = source_cost(&source);
        Expr::Atom { source, cost }
    }

    /// Builds an [`Expr::Atom`] with a cost that its source does not show, such as that of searching a
    /// list in a variable.
    pub fn costly_atom(source: String, extra_cost: u64) -> Expr {
        let cost = source_cost(&source) + extra_cost;
        Expr::Atom { source, cost }
    }

    /// Builds `!self`.
    pub fn negated(self) -> Expr {
        match self {
            Expr::True => Expr::False,
            Expr::False => Expr::True,
            Expr::Not(operand) => *operand,
            other => Expr::Not(Box::new(other)),
        }
    }

    /// Returns `self` if `condition` is true, and otherwise `false`.
    pub fn only_if(self, condition: bool) -> Expr {
        if condition { self } else { Expr::False }
    }

    /// Returns `self` if `is_needed` is true, and otherwise `true`.
    pub fn required_if(self, is_needed: bool) -> Expr {
        if is_needed { self } else { Expr::True }
    }

    /// Returns an upper bound on the cost of one evaluation, in the API server's units.
    pub fn cost(&self) -> u64 {
        let sum = |operands: &[Expr], own: u64| {
            let costs = operands.iter().map(Expr::cost);
            costs.fold(own, u64::saturating_add)
        };
        match self {
            Expr::True | Expr::False => 1,
            Expr::Atom { cost, .. } => *cost,
            Expr::Not(operand) => operand.cost().saturating_add(1),
            Expr::Or(operands) | Expr::And(operands) => sum(operands, 1),
            Expr::List(items) => sum(items, COST_PER_LIST),
            Expr::Ternary(parts) => {
                let [condition, then, otherwise] = &**parts;
                let branch = then.cost().max(otherwise.cost());
                condition.cost().saturating_add(branch)
            }
            Expr::Loop(call) => call.cost(),
        }
    }
}

const COST_PER_LIST: u64 = 10;

impl Loop {
    /// Returns whether [`bind`] has built this loop.
    pub fn is_binding(&self) -> bool {
        let has_one_item = matches!(&self.range.members, Expr::List(items) if items.len() == 1);
        self.function == "exists" && has_one_item
    }

    fn cost(&self) -> u64 {
        const COST_PER_ITERATION: u64 = 6;
        // These two build their result by adding a list of one item at a time.
        let building = match self.function {
            "map" | "filter" => COST_PER_LIST,
            _ => 0,
        };
        let overhead = COST_PER_ITERATION + building;
        let iteration = self.body.cost().saturating_add(overhead);
        let iterations = iteration.saturating_mul(self.range.max_size);
        iterations.saturating_add(self.range.members.cost().saturating_add(overhead))
    }
}

/// Returns an upper bound on the cost of CEL source that has no loops.
///
/// The API server charges 1 for a name, a field selection or an operator, 10 for a list, 30 for a map,
/// and a tenth of the length of the string that a comparison or a search reads. The filter compares
/// values only inside lists, which are charged by their length alone, and it searches only short strings.
fn source_cost(source: &str) -> u64 {
    const COST_PER_MAP: usize = 30;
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
    let maps = source.matches('{').count();
    let searches = source.matches("With(").count() + source.matches("contains(").count();
    let others = words + operators + COST_PER_MAP * maps + COST_PER_SEARCH * searches;
    COST_PER_LIST * lists as u64 + (others + source.len() / 10) as u64
}
