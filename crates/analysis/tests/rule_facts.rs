//! Checks `rule_facts` against what the policy does with random rules and requests.

use field_guard_analysis::rule_facts::{ObjectPart, may_deny, may_revert, operations_for};
use field_guard_policy::settings::{Operation, Settings};
use field_guard_testkit::engine::{Engine, Native, outcome};
use field_guard_testkit::generate::{self, seeded};
use field_guard_testkit::request::{one_rule, request};
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_rule_acts_only_as_its_facts_say(rule in generate::rule(), (old, new) in generate::owned_update()) {
        let written = one_rule(rule);
        let settings = Settings::parse(written.to_string().as_bytes()).unwrap();
        let rule = &settings.rules[0];
        for (operation, old, new) in [
            (Operation::Create, None, Some(new.clone())),
            (Operation::Update, Some(old.clone()), Some(new)),
            (Operation::Delete, Some(old), None),
        ] {
            let verdict = outcome(&Native.judge(&written, &request(old, new)));
            prop_assert!(verdict == "allow" || operations_for(rule, ObjectPart::Main).contains(&operation));
            prop_assert!(verdict != "deny" || may_deny(&settings, rule, operation));
            prop_assert!(verdict != "revert" || may_revert(&settings, rule));
        }
    }
}
