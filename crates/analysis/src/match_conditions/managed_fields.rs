//! CEL that tests `managedFields`, which change with nearly every write but seldom at a guarded field.

use std::collections::BTreeSet;

use field_guard_policy::checks::KUBECTL_MANAGERS;
use field_guard_policy::glob::{Glob, Globs};
use field_guard_policy::managed_fields::Alias;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{Ownership, Rule};

use super::expr::{Expr, Range, all, any, atom, bind};
use super::fields::or_value;
use super::strings::{may_match, optional_select};

// Beyond these limits, any change to `managedFields` is sent.
const MAX_ENTRIES: u64 = 16;
const MAX_FIELDS_PER_SET: u64 = 32;

/// The field manager of the request.
const REQUEST_MANAGER: &str = r#"request.?options.?fieldManager.orValue("")"#;

/// The fields by which the API server tells entries apart.
const IDENTITY: [&str; 4] = ["manager", "operation", "subresource", "apiVersion"];

/// Tests whether `managedFields` differ and `test` passes. `test` can read the two lists as `before`
/// and `after`.
pub fn changed_and(test: Expr) -> Expr {
    let entries_of = |object| atom!("{object}.?metadata.?managedFields.orValue([])");
    let test = all([atom!("[before] != [after]"), test]);
    let test = bind("after", entries_of("object"), test);
    bind("before", entries_of("oldObject"), test)
}

/// Returns the entries in the variable `before` or `after`, once their number has been tested.
fn entries_in(variable: &str) -> Range {
    Range::bounded(variable, MAX_ENTRIES)
}

/// Tests whether a manager may have taken over a field, or the lists are too unusual to tell.
pub fn may_have_takeover(rule: &Rule, entries: &[Ownership]) -> Expr {
    let fields: Vec<_> = entries
        .iter()
        .map(|entry| protected_fields(rule, entry))
        .collect();
    let mut ancestors: BTreeSet<&[&str]> = fields
        .iter()
        .flatten()
        .flat_map(|keys| (1..keys.len()).map(|length| &keys[..length]))
        .collect();
    ancestors.insert(&[]);
    let has_unusual_length = any([
        atom!("entries == null"),
        atom!("size(entries) == 0"),
        atom!("size(entries) > {MAX_ENTRIES}"),
    ]);
    let is_unusual = any([
        atom!("entry.?fieldsV1.orValue(null) == null"),
        cannot_follow(&ancestors),
    ]);
    any([
        Range::of([atom!("before"), atom!("after")]).exists("entries", has_unusual_length),
        Range::bounded("(before + after)", 2 * MAX_ENTRIES).exists("entry", is_unusual),
        any(entries
            .iter()
            .zip(&fields)
            .map(|(entry, fields)| has_new_claim(entry, fields))),
    ])
}

/// Returns the keys of each field that an entry protects, as `managedFields` names them. Whatever is
/// nested in these fields is protected too.
fn protected_fields<'r>(rule: &Rule, entry: &'r Ownership) -> Vec<Vec<&'r str>> {
    let literal_prefix =
        |path: &'r Path| path.steps().iter().map_while(Step::literal_key).collect();
    let mut fields: Vec<Vec<&str>> = entry.path.iter().map(literal_prefix).collect();
    if rule.api_groups.matches("") && rule.kinds.matches("Secret") {
        // A manager that writes `stringData` owns the key under that name, and not under `data`.
        let under_string_data = |keys: &Vec<&'r str>| {
            let (first, rest) = keys.split_first()?;
            Some([&[Alias::STRING_DATA.written_name(first)?], rest].concat())
        };
        let aliases: Vec<_> = fields.iter().filter_map(under_string_data).collect();
        fields.extend(aliases);
    }
    fields
}

/// Tests whether a manager may be one of `managers`, for which all of kubectl's names count as one.
/// `None` matches any manager.
fn may_be_manager(manager: &str, managers: &Option<Globs>) -> Expr {
    let Some(managers) = managers else {
        return Expr::True;
    };
    let mut globs = managers.to_vec();
    if KUBECTL_MANAGERS.iter().any(|name| managers.matches(name)) {
        let missing = KUBECTL_MANAGERS
            .iter()
            .filter(|name| !managers.matches(name));
        globs.extend(missing.map(|name| Glob::literal_of(name)));
    }
    may_match(manager, &globs)
}

/// Tests whether one of the FieldsV1 sets above the guarded fields cannot be followed down to them. An
/// empty set owns everything below it, and a set that names items belongs to a list.
fn cannot_follow(ancestors: &BTreeSet<&[&str]>) -> Expr {
    // FieldsV1 is free-form JSON to the API server, so a mutating webhook can put a list there.
    let set_in_entry = |keys: &[&str]| or_value(&set_at("entry", keys), "null");
    let parents: BTreeSet<&[&str]> = ancestors
        .iter()
        .filter_map(|keys| Some(keys.split_last()?.1))
        .collect();
    let is_list = |keys| atom!("type({}) == list", set_in_entry(keys));

    // A comparison costs less than `startsWith`, and `;` is the character after `:`.
    let lacks_field_prefix = any([atom!("key < \"f:\""), atom!("key >= \"f;\"")]);
    let is_not_a_field = any([
        atom!("type(set[key]) != map"),
        all([atom!("key != \".\""), lacks_field_prefix]),
    ]);
    let is_not_a_set_of_fields = any([
        atom!("type(set) != map"),
        atom!("size(set) == 0"),
        atom!("size(set) > {MAX_FIELDS_PER_SET}"),
        Range::bounded("set", MAX_FIELDS_PER_SET).exists("key", is_not_a_field),
    ]);
    let sets = Range::of(ancestors.iter().map(|keys| Expr::atom(set_in_entry(keys))));
    any([
        any(parents.into_iter().map(is_list)),
        sets.exists("set", all([atom!("set != null"), is_not_a_set_of_fields])),
    ])
}

/// Tests whether a manager newly claims a protected field that another manager owned.
fn has_new_claim(ownership: &Ownership, fields: &[Vec<&str>]) -> Expr {
    let sets = |entry: &'static str| fields.iter().map(move |keys| set_at(entry, keys));
    let claims = |entry: &'static str, managers: &Option<Globs>| {
        all([
            may_be_manager(&format!("{entry}.?manager.orValue(\"\")"), managers),
            any(sets(entry).map(|set| atom!("{set}.hasValue()"))),
        ])
    };

    let is_unchanged = atom!(
        "{} == {}",
        identity_list("stored", sets("stored")),
        identity_list("taker", sets("taker"))
    );
    let is_another_owner = all([
        atom!("[owner.?manager] != [taker.?manager]"),
        claims("owner", &ownership.owned_by),
    ]);
    let takes_a_field = all([
        claims("taker", &ownership.taken_by),
        entries_in("before").exists("owner", is_another_owner),
        entries_in("before")
            .exists("stored", is_unchanged)
            .negated(),
    ]);

    // A manager also takes the fields of a client-side apply by removing that entry.
    let is_kept = atom!(
        "{} == {}",
        identity_list("kept", []),
        identity_list("owner", [])
    );
    let is_removed = all([
        claims("owner", &ownership.owned_by),
        entries_in("after").exists("kept", is_kept).negated(),
    ]);
    let removes_an_owner = all([
        may_be_manager(REQUEST_MANAGER, &ownership.taken_by),
        entries_in("before").exists("owner", is_removed),
    ]);
    any([
        entries_in("after").exists("taker", takes_a_field),
        removes_an_owner,
    ])
}

/// Returns a CEL list of an entry's identifying fields, followed by `extra`.
fn identity_list(entry: &str, extra: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = IDENTITY
        .iter()
        .map(|key| format!("{entry}{}", optional_select(key)))
        .chain(extra)
        .collect();
    format!("[{}]", items.join(", "))
}

/// Returns the CEL for an entry's optional FieldsV1 set under `keys`.
fn set_at(entry: &str, keys: &[&str]) -> String {
    let selections: String = keys
        .iter()
        .map(|key| optional_select(&format!("f:{key}")))
        .collect();
    format!("{entry}.?fieldsV1{selections}")
}
