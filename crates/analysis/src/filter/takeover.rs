//! Tests on `managedFields`, which change with nearly every write, though seldom at a guarded field.

use std::collections::BTreeSet;

use crate::questions::Takeover;
use field_guard_policy::glob::Glob;

use super::test::{Test, all, any, exists, plain, with};
use super::text::{may_match, step};
use super::values::Pair;

/// With more than these, any change of `managedFields` is sent.
const MOST_ENTRIES: u64 = 16;
const MOST_FIELDS_OF_A_SET: u64 = 32;

/// The manager that the client writes as.
const WRITER: &str = r#"request.?options.?fieldManager.orValue("")"#;

/// What the API server tells entries apart by.
const IDENTITY: [&str; 4] = ["manager", "operation", "subresource", "apiVersion"];

/// Passes if `managedFields` differ, and `test` passes. That may use the lists `before` and `after`.
pub fn owners_change(test: Test) -> Test {
    let metadata = Pair::of_objects().field("metadata");
    let lists = metadata.field("managedFields");
    let named = with(
        "before",
        &lists.old.value(),
        with("after", &lists.new.value(), test),
    );
    any([metadata.either_is("list"), all([lists.is_unequal(), named])])
}

/// Passes if a manager may have taken a field, or if the lists are too odd to tell.
pub fn may_be_any_of(takeovers: &[Takeover]) -> Test {
    let places = takeovers.iter().flat_map(|it| &it.places);
    let above: BTreeSet<&[String]> = places
        .flat_map(|keys| (1..keys.len()).map(|length| &keys[..length]))
        .collect();
    let is_odd = any([
        plain!("type(entry) != map"),
        exists(
            &fields_of("entry", []),
            "it",
            4,
            plain!("type(it.orValue(\"\")) != string"),
        ),
        plain!("!has(entry.fieldsV1)"),
        any([&[][..]].into_iter().chain(above).map(is_no_plain_set)),
    ]);
    any([
        plain!("type(before) != list"),
        plain!("type(after) != list"),
        plain!("size(after) == 0"),
        plain!("size(before) > {MOST_ENTRIES}"),
        plain!("size(after) > {MOST_ENTRIES}"),
        exists("(before + after)", "entry", 2 * MOST_ENTRIES, is_odd),
        any(takeovers.iter().map(is_claimed_anew)),
    ])
}

/// Above a guarded field, a set that names no field owns all that is below it, and one that names
/// items belongs to a list. Only a set of fields can be followed.
fn is_no_plain_set(keys: &[String]) -> Test {
    // A comparison costs less than `startsWith`, and `;` follows `:`.
    let is_no_field = any([
        plain!("type(set[name]) != map"),
        all([
            plain!("name != \".\""),
            any([plain!("name < \"f:\""), plain!("name >= \"f;\"")]),
        ]),
    ]);
    let is_not_plain = any([
        plain!("type(set) != map"),
        plain!("size(set) == 0"),
        plain!("size(set) > {MOST_FIELDS_OF_A_SET}"),
        exists("set", "name", MOST_FIELDS_OF_A_SET, is_no_field),
    ]);
    let set = set_at("entry", keys);
    all([
        plain!("{set}.hasValue()"),
        with("set", &format!("dyn({set}.value())"), is_not_plain),
    ])
}

fn is_claimed_anew(takeover: &Takeover) -> Test {
    let sets = |entry: &'static str| takeover.places.iter().map(move |keys| set_at(entry, keys));
    let claims = |entry: &'static str, managers: &Option<Vec<Glob>>| {
        let manager = format!("{entry}.?manager.orValue(\"\")");
        all([
            (managers.as_ref()).map_or(Test::Always, |it| may_match(&manager, it)),
            any(sets(entry).map(|set| plain!("{set}.hasValue()"))),
        ])
    };
    let is_the_same = plain!(
        "{} == {}",
        fields_of("stored", sets("stored")),
        fields_of("taker", sets("taker"))
    );
    let is_new = exists("before", "stored", MOST_ENTRIES, is_the_same).negated();
    let is_another = plain!("[owner.?manager] != [taker.?manager]");
    let owns = all([is_another, claims("owner", &takeover.owners)]);
    let takes = all([
        claims("taker", &takeover.takers),
        exists("before", "owner", MOST_ENTRIES, owns),
        is_new,
    ]);
    // A writer also takes the fields of a client-side apply by removing its entry.
    let is_kept = plain!("{} == {}", fields_of("kept", []), fields_of("owner", []));
    let is_removed = all([
        claims("owner", &takeover.owners),
        exists("after", "kept", MOST_ENTRIES, is_kept).negated(),
    ]);
    let removes_an_owner = all([
        (takeover.takers.as_ref()).map_or(Test::Always, |takers| may_match(WRITER, takers)),
        exists("before", "owner", MOST_ENTRIES, is_removed),
    ]);
    any([
        exists("after", "taker", MOST_ENTRIES, takes),
        removes_an_owner,
    ])
}

/// A list of an entry's identity, and then of some more.
fn fields_of(entry: &str, more: impl IntoIterator<Item = String>) -> String {
    let identity = IDENTITY.iter().map(|key| format!("{entry}{}", step(key)));
    format!("[{}]", Vec::from_iter(identity.chain(more)).join(", "))
}

fn set_at(entry: &str, keys: &[String]) -> String {
    let steps: String = keys.iter().map(|key| step(&format!("f:{key}"))).collect();
    format!("{entry}.?fieldsV1{steps}")
}
