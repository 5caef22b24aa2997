//! Runs the files in `tests/cases`, whose README gives the format.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::cluster::{FakeCluster, Lookup};
use crate::engine::{Engine, outcome, payload, words};
use crate::{files, request};

const FORBIDDEN: u16 = 403;

/// Settings, a request and the expected answer. `tests/cases/README.md` describes each key.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Case {
    /// What the case shows. It is unique within its file.
    pub name: String,
    /// The example whose settings the case uses, if any.
    pub example: Option<String>,
    settings: Option<Value>,
    rule: Option<Value>,
    rules: Option<Vec<Value>>,
    file: Option<String>,
    old: Option<Value>,
    new: Option<Value>,
    old_owners: Option<BTreeMap<String, Value>>,
    new_owners: Option<BTreeMap<String, Value>>,
    #[serde(default)]
    request: Map<String, Value>,
    /// The objects that the policy can look up.
    #[serde(default)]
    pub cluster: FakeCluster,
    /// The time of the request, if the clock can be read.
    pub now: Option<String>,
    /// The expected verdict: `allow`, `warn`, `revert`, `deny` or `invalid`.
    pub expect: String,
    #[serde(default)]
    names: Vec<String>,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    hides: Vec<String>,
    text: Option<String>,
    code: Option<u16>,
    lookups: Option<usize>,
    listed: Option<Vec<String>>,
    masks: Option<BTreeSet<String>>,
    audit: Option<String>,
    #[serde(default)]
    result: Map<String, Value>,
    result_owners: Option<BTreeMap<String, Value>>,
    writer: Option<String>,
    #[serde(default)]
    takes_nothing: Vec<String>,
}

/// The cases of one file, given without its extension.
pub fn cases_in(file: &str) -> Vec<Case> {
    let list = files::yaml(&files::read(format!("tests/cases/{file}.yaml")));
    let mut cases: Vec<Case> =
        serde_json::from_value(list).unwrap_or_else(|error| panic!("{file}: {error}"));
    assert!(!cases.is_empty(), "{file} has no cases");
    for case in &mut cases {
        if let Some(time) = &case.now {
            case.cluster = case.cluster.clone().at(time);
        }
    }
    cases
}

/// Every case, named `file::case`.
pub fn all_cases() -> Vec<Case> {
    let in_file = |path: std::path::PathBuf| {
        let file = files::stem(&path);
        cases_in(&file).into_iter().map(move |case| Case {
            name: format!("{file}::{}", case.name),
            ..case
        })
    };
    files::list("tests/cases", "yaml")
        .into_iter()
        .flat_map(in_file)
        .collect()
}

fn require(holds: bool, failure: impl std::fmt::Display) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| failure.to_string())
}

/// Whether a violation is at the path or under it. `spec.ab` and `x.spec.a` do not name `spec.a`.
fn has_violation_at(words: &str, path: &str) -> bool {
    words.match_indices(path).any(|(start, _)| {
        let (before, after) = (&words[..start], &words[start + path.len()..]);
        let opens_a_violation = before.ends_with(": ") || before.ends_with("; ");
        opens_a_violation && after.starts_with([' ', ':', '.', '['])
    })
}

impl Case {
    /// The case's settings in full.
    pub fn settings(&self) -> Value {
        match (&self.settings, &self.rule, &self.rules, &self.example) {
            (Some(settings), None, None, None) => settings.clone(),
            (None, Some(rule), None, None) => request::one_rule(rule.clone()),
            (None, None, Some(rules), None) => {
                json!({"rules": rules.iter().cloned().map(request::widget_rule).collect::<Vec<_>>()})
            }
            (None, None, None, Some(example)) => files::example_settings(example),
            _ => panic!(
                "{}: give one of settings, rule, rules and example",
                self.name
            ),
        }
    }

    /// The case's admission request in full.
    pub fn request(&self) -> Value {
        let object = |object: &Option<Value>, owners: &Option<BTreeMap<String, Value>>| {
            let mut object = object.clone()?;
            if let Some(owners) = owners {
                let entries = owners
                    .iter()
                    .map(|(manager, set)| request::managed_by(manager, set.clone()));
                object["metadata"]["managedFields"] = entries.collect();
            }
            Some(object)
        };
        let mut request = match &self.file {
            Some(file) => files::recorded(file),
            None => request::request(
                object(&self.old, &self.old_owners),
                object(&self.new, &self.new_owners),
            ),
        };
        request
            .as_object_mut()
            .expect("a request is a map")
            .extend(self.request.clone());
        request
    }

    /// Runs the case, and returns the engine's answer or what is wrong with it.
    pub fn run(&self, engine: &dyn Engine) -> Result<Value, String> {
        let settings = self.settings();
        let validity = engine.validate_settings(settings.to_string().as_bytes());
        require(validity["valid"] == (self.expect != "invalid"), &validity)?;
        if self.expect == "invalid" {
            return self.check_text(&validity).map(|()| validity);
        }
        let request = self.request();
        let response = engine.validate(&payload(&settings, &request), &self.cluster);
        let checked = self.check(&request, &response);
        checked
            .map_err(|failure| format!("{failure}\n  got {response}"))
            .map(|()| response)
    }

    fn check(&self, request: &Value, response: &Value) -> Result<(), String> {
        require(
            outcome(response) == self.expect,
            format!("expected {}", self.expect),
        )?;
        self.check_text(response)?;
        if self.expect == "deny" {
            require(
                !self.names.is_empty() || self.text.is_some(),
                "a denial's case needs names or text, or it would pass for any reason",
            )?;
            let code = self.code.unwrap_or(FORBIDDEN);
            require(response["code"] == code, format!("expected code {code}"))?;
        }
        self.check_lookups()?;
        let clock_reads = self.cluster.take_clock_reads();
        require(
            clock_reads <= 1,
            format!("the clock is read {clock_reads} times"),
        )?;
        let audit = response["audit_annotations"]["exceptions"]
            .as_str()
            .unwrap_or_default();
        require(
            self.audit.as_ref().is_none_or(|expected| expected == audit),
            format!("unexpected audit annotation {audit:?}"),
        )?;

        let object = &response["mutated_object"];
        require(
            self.expect != "deny" || object.is_null(),
            "a denial with a mutation",
        )?;
        require(
            self.expect != "revert" || !words(response).is_empty(),
            "a silent revert",
        )?;
        for (key, expected) in &self.result {
            require(
                object[key] == *expected,
                format!("expected {key} to be {expected}"),
            )?;
        }
        if let Some(expected) = &self.result_owners {
            let entries = object["metadata"]["managedFields"]
                .as_array()
                .into_iter()
                .flatten();
            let owners = entries.map(|entry| {
                (
                    entry["manager"].as_str().unwrap_or_default().to_owned(),
                    entry["fieldsV1"].clone(),
                )
            });
            require(
                owners.collect::<BTreeMap<_, _>>() == *expected,
                format!("expected the owners {expected:?}"),
            )?;
        }
        if let Some(writer) = &self.writer {
            let before = request::owned_by(&request["oldObject"], writer);
            for field in request::owned_by(object, writer)
                .iter()
                .filter(|field| !before.contains(field))
            {
                let is_taken = self.takes_nothing.iter().any(|part| field.contains(part));
                require(!is_taken, format!("{writer} took {field}"))?;
            }
        }
        Ok(())
    }

    fn check_lookups(&self) -> Result<(), String> {
        let exchanges = self.cluster.take_lookups();
        let lookups = || exchanges.iter().map(|(lookup, _)| lookup);
        let addresses: Vec<_> = lookups().map(Lookup::address).collect();
        require(
            self.lookups
                .is_none_or(|expected| expected == addresses.len()),
            format!("{} lookups: {addresses:?}", addresses.len()),
        )?;
        require(
            addresses.iter().collect::<BTreeSet<_>>().len() == addresses.len(),
            format!("an object is looked up twice: {addresses:?}"),
        )?;
        let lists = lookups().filter(|lookup| lookup.is_a_list());
        let listed: Vec<&str> = lists
            .map(|list| list.namespace.as_deref().unwrap_or("*"))
            .collect();
        require(
            self.listed
                .as_ref()
                .is_none_or(|expected| *expected == listed),
            format!("these namespaces are listed: {listed:?}"),
        )?;
        let masks = lookups().flat_map(Lookup::effective_masks);
        let masks: BTreeSet<_> = masks.map(str::to_owned).collect();
        require(
            self.masks
                .as_ref()
                .is_none_or(|expected| *expected == masks),
            format!("unexpected field masks: {masks:?}"),
        )
    }

    fn check_text(&self, response: &Value) -> Result<(), String> {
        let words = words(response);
        for path in &self.names {
            require(
                has_violation_at(&words, path),
                format!("no violation is at {path} in {words:?}"),
            )?;
        }
        for wanted in &self.says {
            require(
                words.contains(wanted),
                format!("{wanted:?} is not in {words:?}"),
            )?;
        }
        for unwanted in &self.hides {
            require(
                !words.contains(unwanted),
                format!("{unwanted:?} is in {words:?}"),
            )?;
        }
        require(
            self.text.as_ref().is_none_or(|expected| *expected == words),
            format!("unexpected text: {words}"),
        )
    }
}
