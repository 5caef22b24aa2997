//! CEL that tests `managedFields`, which change with nearly every write but seldom at a guarded field.

use std::collections::BTreeSet;

use field_guard_policy::glob::Glob;

use super::criteria::TakeoverCriteria;
use super::expr::{BoolExpr, all, any, atom, bind, exists};
use super::strings::{may_match, optional_select};
use super::values::AccessorPair;

// Beyond these limits, any change to `managedFields` is sent.
const MAX_ENTRIES: u64 = 16;
const MAX_FIELDS_PER_SET: u64 = 32;

/// The field manager of the request.
const REQUEST_MANAGER: &str = r#"request.?options.?fieldManager.orValue("")"#;

/// The fields by which the API server tells entries apart.
const IDENTITY: [&str; 4] = ["manager", "operation", "subresource", "apiVersion"];

/// Tests whether `managedFields` differ and `test` passes. `test` can read the two lists as `before`
/// and `after`.
pub fn changed_and(test: BoolExpr) -> BoolExpr {
    let metadata = AccessorPair::objects().field("metadata");
    let lists = metadata.field("managedFields");
    let test = bind("after", &lists.new.value(), test);
    let test = bind("before", &lists.old.value(), test);
    any([metadata.either_is("list"), all([lists.is_unequal(), test])])
}

/// Tests whether a manager may have taken over a field, or the lists are too unusual to tell.
pub fn may_have_takeover(takeovers: &[TakeoverCriteria]) -> BoolExpr {
    let fields = takeovers.iter().flat_map(|takeover| &takeover.fields);
    let mut ancestors: BTreeSet<&[String]> = fields
        .flat_map(|keys| (1..keys.len()).map(|length| &keys[..length]))
        .collect();
    ancestors.insert(&[]);
    let is_not_a_string = atom!("type(it.orValue(\"\")) != string");
    let is_unusual = any([
        atom!("type(entry) != map"),
        exists(&identity_list("entry", []), "it", 4, is_not_a_string),
        atom!("!has(entry.fieldsV1)"),
        any(ancestors.into_iter().map(is_not_a_set_of_fields)),
    ]);
    any([
        atom!("type(before) != list"),
        atom!("type(after) != list"),
        atom!("size(after) == 0"),
        atom!("size(before) > {MAX_ENTRIES}"),
        atom!("size(after) > {MAX_ENTRIES}"),
        exists("(before + after)", "entry", 2 * MAX_ENTRIES, is_unusual),
        any(takeovers.iter().map(has_new_claim)),
    ])
}

/// Tests whether the FieldsV1 set above a guarded field cannot be followed down to it. An empty set
/// owns everything below it, and a set that names items belongs to a list.
fn is_not_a_set_of_fields(keys: &[String]) -> BoolExpr {
    // A comparison costs less than `startsWith`, and `;` is the character after `:`.
    let lacks_field_prefix = any([atom!("name < \"f:\""), atom!("name >= \"f;\"")]);
    let is_not_a_field = any([
        atom!("type(set[name]) != map"),
        all([atom!("name != \".\""), lacks_field_prefix]),
    ]);
    let cannot_be_followed = any([
        atom!("type(set) != map"),
        atom!("size(set) == 0"),
        atom!("size(set) > {MAX_FIELDS_PER_SET}"),
        exists("set", "name", MAX_FIELDS_PER_SET, is_not_a_field),
    ]);
    let set = set_at("entry", keys);
    all([
        atom!("{set}.hasValue()"),
        bind("set", &format!("dyn({set}.value())"), cannot_be_followed),
    ])
}

/// Tests whether a manager newly claims a protected field that another manager owned.
fn has_new_claim(takeover: &TakeoverCriteria) -> BoolExpr {
    let sets = |entry: &'static str| takeover.fields.iter().map(move |keys| set_at(entry, keys));
    let matches = |manager: &str, globs: &Option<Vec<Glob>>| {
        globs
            .as_ref()
            .map_or(BoolExpr::True, |globs| may_match(manager, globs))
    };
    let claims = |entry: &'static str, managers: &Option<Vec<Glob>>| {
        all([
            matches(&format!("{entry}.?manager.orValue(\"\")"), managers),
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
        claims("owner", &takeover.owners),
    ]);
    let takes_a_field = all([
        claims("taker", &takeover.takers),
        exists("before", "owner", MAX_ENTRIES, is_another_owner),
        exists("before", "stored", MAX_ENTRIES, is_unchanged).negated(),
    ]);

    // A manager also takes the fields of a client-side apply by removing that entry.
    let is_kept = atom!(
        "{} == {}",
        identity_list("kept", []),
        identity_list("owner", [])
    );
    let is_removed = all([
        claims("owner", &takeover.owners),
        exists("after", "kept", MAX_ENTRIES, is_kept).negated(),
    ]);
    let removes_an_owner = all([
        matches(REQUEST_MANAGER, &takeover.takers),
        exists("before", "owner", MAX_ENTRIES, is_removed),
    ]);
    any([
        exists("after", "taker", MAX_ENTRIES, takes_a_field),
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
fn set_at(entry: &str, keys: &[String]) -> String {
    let selections: String = keys
        .iter()
        .map(|key| optional_select(&format!("f:{key}")))
        .collect();
    format!("{entry}.?fieldsV1{selections}")
}
