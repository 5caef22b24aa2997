//! The state of validating one object, and the checks that many fields share.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::name_formats::Format;
use crate::server::field_errors::FieldError;
use crate::server::sops::is_encrypted;
use crate::version::KubeVersion;

/// The rule that an error in `metadata`, or in a template's, breaks.
pub(super) const METADATA: &str = "invalid-metadata";
/// The rule that an error in a selector breaks.
pub(super) const SELECTOR: &str = "invalid-selector";
/// The rule that any other invalid value breaks.
pub(super) const VALUE: &str = "invalid-value";

/// Which errors an update may keep.
///
/// It may always keep one that a live stored object has, since the API server has accepted that.
/// An earlier manifest does not show as much, because it may never have been deployed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ratcheting {
    /// No other.
    None,
    /// Also one that the earlier manifest has, either because the API server allows that, or because
    /// both manifests may be partial.
    Unchanged,
    /// Any in a StatefulSet's Pod spec, if the stored spec has one. Kubernetes validates that spec
    /// only from 1.34, and only if it was valid.
    WholePodSpec,
}

/// An error, with what is needed to compare it with the stored object.
pub(super) struct Invalid<'v> {
    /// What is wrong.
    pub error: FieldError<'v>,
    /// Whether an update may keep it.
    pub ratcheting: Ratcheting,
    /// If the error is about a union, the members that are set.
    pub members: Vec<&'v str>,
}

/// The state of validating one object.
pub(super) struct Validator<'v> {
    /// The object that is validated.
    pub object: &'v Value,
    /// The stored object, or null in a creation.
    pub stored: &'v Value,
    /// The version of the API server.
    version: KubeVersion,
    /// The errors so far.
    pub errors: Vec<Invalid<'v>>,
}

impl<'v> Validator<'v> {
    /// Starts with no errors.
    pub fn new(object: &'v Value, stored: &'v Value, version: KubeVersion) -> Self {
        Validator {
            object,
            stored,
            version,
            errors: Vec::new(),
        }
    }

    /// Whether the API server's version is at least 1.`minor`.
    pub fn is_since(&self, minor: u16) -> bool {
        self.version >= KubeVersion::v1(minor)
    }

    /// Records an error, unless the value is encrypted.
    pub fn report(&mut self, error: FieldError<'v>) {
        if !is_encrypted(error.value) {
            self.errors.push(Invalid {
                error,
                ratcheting: Ratcheting::None,
                members: Vec::new(),
            });
        }
    }

    /// Records an error that quotes its value.
    pub fn refuse(
        &mut self,
        rule: &'static str,
        value: &'v Value,
        problem: impl Into<String>,
        remedy: impl Into<String>,
    ) {
        self.report(FieldError::new(rule, value, problem, remedy));
    }

    /// Runs some checks, and says which of their errors an update may keep.
    pub fn with_ratcheting(&mut self, ratcheting: Ratcheting, checks: impl FnOnce(&mut Self)) {
        let earlier = self.errors.len();
        checks(self);
        for invalid in &mut self.errors[earlier..] {
            invalid.ratcheting = ratcheting;
        }
    }

    /// Runs a check on each value at a dotted path. A list on the way, or at the end, stands for
    /// each of its items.
    pub fn each(&mut self, value: &'v Value, path: &str, check: &dyn Fn(&mut Self, &'v Value)) {
        match value {
            Value::Null => {}
            Value::Array(items) => items.iter().for_each(|item| self.each(item, path, check)),
            _ if path.is_empty() => check(self, value),
            _ => {
                let (key, rest) = path.split_once('.').unwrap_or((path, ""));
                self.each(&value[key], rest, check);
            }
        }
    }

    /// Checks the format of a string, unless it is missing or empty.
    pub fn format(&mut self, rule: &'static str, value: &'v Value, format: &Format) {
        if let Some(text) = non_empty(value)
            && !format.allows(text)
        {
            let problem = format!("is not {}", format.describe_failure(text));
            self.refuse(rule, value, problem, format.remedy);
        }
    }

    /// Checks the format of a map's key. `value` is the value under it.
    pub fn key(&mut self, rule: &'static str, key: &str, value: &'v Value, format: &Format) {
        if !format.allows(key) {
            let problem = format!("has a key that is not {}", format.describe_failure(key));
            self.errors.push(Invalid {
                error: FieldError::new(rule, value, problem, format.remedy).without_value(),
                ratcheting: Ratcheting::None,
                members: Vec::new(),
            });
        }
    }

    /// Refuses each string that repeats an earlier one. `owner` is what has the string: "container".
    pub fn unique(&mut self, values: impl Iterator<Item = &'v Value>, owner: &str) {
        let mut seen = BTreeSet::new();
        for value in values {
            if non_empty(value).is_some_and(|text| !seen.insert(text)) {
                let problem = format!("is used by more than one {owner}");
                let remedy = format!("Give each {owner} its own, or remove the duplicate.");
                self.refuse(VALUE, value, problem, remedy);
            }
        }
    }
}

/// The text of a string that is not empty. Go holds a missing string as an empty one.
pub(super) fn non_empty(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}
