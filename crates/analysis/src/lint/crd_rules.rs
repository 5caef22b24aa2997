//! The changes that CRDs refuse by their own validation rules, translated once for each kind.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use field_guard_apiserver::kinds::Kind;
use field_guard_policy::path::Path;
use field_guard_policy::settings::Allow;

use crate::translation::{Budget, Change, Direction, Node, Translator};

/// One change that a CRD's validation rule refuses.
pub struct CrdRefusal {
    /// The field.
    pub field: Path,
    /// The change, as the word in `allow` that would permit it.
    pub change: Allow,
    /// The rule's CEL expression.
    pub expression: String,
}

/// Translates a CRD's rules when a lint first asks for them, since that is costly.
#[derive(Default)]
pub struct CrdRuleCache {
    translator: RefCell<Translator>,
    budgets: RefCell<HashMap<[String; 2], Budget>>,
    /// By group, version and kind.
    refusals: RefCell<HashMap<[String; 3], Rc<[CrdRefusal]>>>,
}

impl CrdRuleCache {
    /// The changes that a kind's CRD refuses. There are none for a built-in kind.
    pub fn refusals(&self, kind: &Kind) -> Rc<[CrdRefusal]> {
        let translate = || {
            let Some(schema) = kind.custom_schema() else {
                return Rc::from([]);
            };
            let mut budgets = self.budgets.borrow_mut();
            let budget = budgets.entry([&kind.group, &kind.name].map(String::clone));
            let budget = budget.or_insert_with(Budget::for_a_crd);
            let mut refused = Vec::new();
            for translation in self.translator.borrow_mut().translate(Node(schema), budget) {
                refused.extend(translation.refusals.iter().filter_map(|refusal| {
                    Some(CrdRefusal {
                        field: refusal.place.as_path()?,
                        change: match (refusal.change, refusal.direction) {
                            (Change::Modified, Direction::Any) => Allow::Change,
                            (Change::Modified, Direction::Up) => Allow::Increase,
                            (Change::Modified, Direction::Down) => Allow::Decrease,
                            (Change::Set, _) => Allow::Set,
                            (Change::Unset, _) => Allow::Unset,
                            (Change::Added, _) => Allow::Add,
                            (Change::Removed, _) => Allow::Remove,
                        },
                        expression: translation.rule.to_owned(),
                    })
                }));
            }
            refused.into()
        };
        let name = [&kind.group, &kind.version, &kind.name].map(String::clone);
        Rc::clone(
            self.refusals
                .borrow_mut()
                .entry(name)
                .or_insert_with(translate),
        )
    }
}
