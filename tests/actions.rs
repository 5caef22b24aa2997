//! Runs each case that a single plain rule denies again, under each action and installation option.

use field_guard_testkit::case::{Case, all_cases};
use field_guard_testkit::engine::{Engine, Native, outcome, payload, words};
use serde_json::{Value, json};

/// A case that expects a denial, and the response that it gets as written.
struct Denial {
    case: Case,
    response: Value,
}

impl Denial {
    /// The case's settings, with more keys in its rule and at the top.
    fn settings(&self, in_rule: Value, at_top: Value) -> Value {
        let mut settings = self.case.settings();
        for (pointer, keys) in [("/rules/0", in_rule), ("", at_top)] {
            let map = settings.pointer_mut(pointer).unwrap().as_object_mut();
            map.unwrap().extend(keys.as_object().unwrap().clone());
        }
        settings
    }

    fn response_with(&self, in_rule: Value, at_top: Value) -> Value {
        let payload = payload(&self.settings(in_rule, at_top), &self.case.request());
        Native.validate(&payload, &self.case.cluster)
    }

    #[track_caller]
    fn assert_outcome(&self, response: &Value, expected: &str) {
        assert_eq!(
            outcome(response),
            expected,
            "{}: {response}",
            self.case.name
        );
    }
}

fn denials() -> Vec<Denial> {
    let is_plain = |settings: &Value| {
        let rule = &settings["rules"][0];
        *settings == json!({"rules": [rule]})
            && rule["action"].is_null()
            && rule["exceptions"].is_null()
    };
    let cases = all_cases().into_iter();
    let denials = cases.filter(|case| case.expect == "deny" && is_plain(&case.settings()));
    let judged = denials.map(|case| {
        let response = Native.validate(&payload(&case.settings(), &case.request()), &case.cluster);
        case.cluster.take_lookups();
        Denial { case, response }
    });
    // A request that cannot be judged is denied whatever the action.
    let denials: Vec<_> = judged
        .filter(|denial| words(&denial.response).starts_with("r: "))
        .collect();
    assert!(denials.len() > 400, "{}", denials.len());
    denials
}

#[test]
fn warn_admits_it_with_a_warning() {
    for denial in denials() {
        denial.assert_outcome(
            &denial.response_with(json!({"action": "warn"}), json!({})),
            "warn",
        );
    }
}

#[test]
fn allow_admits_it_without_a_lookup() {
    let exceptions = json!([{"name": "e", "users": "*", "action": "allow"}]);
    for denial in denials() {
        let response = denial.response_with(json!({"exceptions": exceptions}), json!({}));
        denial.assert_outcome(&response, "allow");
        assert_eq!(denial.case.cluster.take_lookups(), []);
    }
}

#[test]
fn revert_denies_it_or_stores_what_the_rule_admits() {
    let mut reverted = 0;
    for denial in denials() {
        let response = denial.response_with(json!({"action": "revert"}), json!({}));
        let Some(object) = response.get("mutated_object") else {
            denial.assert_outcome(&response, "deny");
            continue;
        };
        let mut request = denial.case.request();
        request["object"] = object.clone();
        let payload = payload(&denial.case.settings(), &request);
        let again = Native.validate(&payload, &denial.case.cluster);
        assert_eq!(again["accepted"], true, "{}: {again}", denial.case.name);

        let as_role =
            |role| denial.response_with(json!({"action": "revert"}), json!({"role": role}));
        assert_eq!(as_role("revert").get("mutated_object"), Some(object));
        denial.assert_outcome(&as_role("validate"), "deny");
        reverted += 1;
    }
    assert!(reverted > 200, "{reverted}");
}

#[test]
fn a_trial_only_warns_of_it() {
    for denial in denials() {
        denial.assert_outcome(
            &denial.response_with(json!({}), json!({"trial": true})),
            "warn",
        );
    }
}

#[test]
fn of_two_policies_the_validating_one_denies_it() {
    for denial in denials() {
        let as_role = |role| denial.response_with(json!({}), json!({"role": role}));
        assert_eq!(as_role("validate"), denial.response, "{}", denial.case.name);
        denial.assert_outcome(&as_role("revert"), "allow");
    }
}

#[test]
fn redact_changes_only_the_message() {
    for denial in denials() {
        let code = &denial.response_with(json!({"redact": true}), json!({}))["code"];
        assert_eq!(*code, denial.response["code"], "{}", denial.case.name);
    }
}
