//! The changes that CRDs refuse by their own validation rules, translated once for each kind.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use field_guard_apiserver::kinds::Kind;
use field_guard_policy::path::Path;
use field_guard_policy::settings::Allow;

use crate::crd_translation::Translator;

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
    /// By group, version and kind.
    refusals: RefCell<HashMap<[String; 3], Rc<[CrdRefusal]>>>,
}

impl CrdRuleCache {
    /// The changes that a kind's CRD refuses. There are none for a built-in kind.
    pub fn refusals(&self, kind: &Kind) -> Rc<[CrdRefusal]> {
        let translate = || {
            let changes = self.translator.borrow_mut().refused_changes(kind);
            changes
                .into_iter()
                .map(|refused| CrdRefusal {
                    field: refused.path,
                    change: refused.change,
                    expression: refused.rule.to_owned(),
                })
                .collect()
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
