//! The orders of quantities, durations and versions are total and exact.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use field_guard_policy::testing;
use field_guard_policy::testing::Compare;
use field_guard_testkit::generate::seeded;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

fn order(compare: Compare, a: &str, b: &str) -> Option<Ordering> {
    testing::order(compare, &json!(a).to_string(), &json!(b).to_string()).unwrap()
}

/// Asserts that the spellings in each group are equal, that the groups ascend, and that the
/// unparsable strings have no order.
fn assert_ascending(compare: Compare, groups: &[&[&str]], unparsable: &[&str]) {
    let ranked = || {
        (0..)
            .zip(groups)
            .flat_map(|(rank, group)| group.iter().map(move |text| (rank, text)))
    };
    for (rank, a) in ranked() {
        for (other_rank, b) in ranked() {
            assert_eq!(
                order(compare, a, b),
                Some(i32::cmp(&rank, &other_rank)),
                "{a} and {b}"
            );
        }
        for text in unparsable {
            assert_eq!(order(compare, a, text), None, "{a} and {text}");
            assert_eq!(order(compare, text, text), Some(Equal));
        }
    }
}

#[test]
fn quantities() {
    let (longest, too_long) = ("9".repeat(128), "9".repeat(129));
    let groups: &[&[&str]] = &[
        &["-1Ki", "-1024"],
        &["-1m"],
        &["0", "-0", "+0.0Gi", "0e9"],
        &["1e-64"],
        &["1n", "0.001u"],
        &["100m", ".1", "1e-1"],
        &["1", "1.", "+1", "1000m", "01"],
        &["1k", "1E3", "1e+3"],
        &["1.5Gi", "1536Mi", "1610612736"],
        &["9007199254740992", "8Pi"],
        &["9007199254740993"],
        &["1E", "1000P"],
        &["9Ei", "10376293541461622784"],
        &["1e64"],
        &[&longest],
    ];
    let unparsable = [
        "", ".", "Gi", "1K", "1GB", "1 Gi", " 1", "1e", "1e65", "1e-65", "1e1.5", "1e3k", "--1",
        "0x1", &too_long,
    ];
    assert_ascending(Compare::Quantity, groups, &unparsable);
}

#[test]
fn durations() {
    let groups: &[&[&str]] = &[
        &["-9223372036854775808ns"],
        &["-1h30m", "-90m"],
        &["0", "-0", "0s", "0.9ns"],
        &["1us", "1µs", "1μs", "1000ns"],
        &[".1h", "6m", "+360.s"],
        &[
            "20m",
            "0.3333333333333333333h",
            "0.33333333333333333333333333h",
        ],
        &["48h", "48h0m0s", "0s47h60m"],
        &["48h1ns"],
        &["2562047h47m16.854775807s"],
    ];
    assert_ascending(
        Compare::Duration,
        groups,
        &["", "1", "1d", "h", "1h ", "1h-1m", "1H", "2562048h"],
    );
}

#[test]
fn versions() {
    let groups: &[&[&str]] = &[
        &["1.0.0-alpha", "v1-alpha"],
        &["1.0.0-alpha.2", "1.0.0-alpha.02"],
        &["1.0.0-alpha.10"],
        &["1", "v1.0", "1.0.0"],
        &["1.2", "1.02", "01.2.00"],
        &["1.9"],
        &["1.10.0"],
        &["1.10.0+acme.2", "v1.10+acme.2"],
        &["1.10.0+acme.10"],
        &["1.10.0+k3s1", "1.10.0+k3s01"],
        &["1.10.0+rke2r9"],
        &["1.10.0+rke2r9.1"],
        &["1.10.0+rke2r10"],
        &["1.10.0+rke2r100000000000000000000"],
        &["1.10.1"],
        &["22.04", "22.4"],
        &["22.10"],
    ];
    assert_ascending(
        Compare::Version,
        groups,
        &[
            "", "v", "latest", "1.2.3.4", "1.", "1.x", "1-", "1+", "1+a..b", "1+é",
        ],
    );
}

/// A string with a unit, and its value in a unit small enough for whole numbers.
fn measured(units: &'static [(&str, i128)]) -> impl Strategy<Value = (String, i128)> {
    let thousandths = prop_oneof![
        -2_000_000..2_000_000i128,
        select(vec![0, 1, 1_000, 1_024, 60_000, 1_000_000, 1_024_000])
    ];
    (thousandths, select(units)).prop_map(|(count, (suffix, unit))| {
        let sign = if count < 0 { "-" } else { "" };
        (
            format!(
                "{sign}{}.{:03}{suffix}",
                count.abs() / 1000,
                count.abs() % 1000
            ),
            count * unit,
        )
    })
}

const QUANTITY_UNITS: &[(&str, i128)] = &[
    ("m", 1),
    ("", 1_000),
    ("k", 1_000_000),
    ("e3", 1_000_000),
    ("Ki", 1_000 << 10),
    ("Mi", 1_000 << 20),
    ("E", 10i128.pow(21)),
    ("Ei", 1_000 << 60),
];
const DURATION_UNITS: &[(&str, i128)] = &[
    ("us", 1),
    ("ms", 1_000),
    ("s", 1_000_000),
    ("m", 60_000_000),
    ("h", 3_600_000_000),
];

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn quantities_order_as_their_values(a in measured(QUANTITY_UNITS), b in measured(QUANTITY_UNITS)) {
        prop_assert_eq!(order(Compare::Quantity, &a.0, &b.0), Some(a.1.cmp(&b.1)));
    }

    #[test]
    fn durations_order_as_their_values(a in measured(DURATION_UNITS), b in measured(DURATION_UNITS)) {
        prop_assert_eq!(order(Compare::Duration, &a.0, &b.0), Some(a.1.cmp(&b.1)));
    }

    #[test]
    fn versions_order_as_their_parts(a in [0..2u8, 8..12u8, 0..2u8, 8..12u8], b in [0..2u8, 8..12u8, 0..2u8, 8..12u8]) {
        let text = |[major, minor, patch, build]: [u8; 4]| format!("v{major}.{minor}.{patch}+b.{build}");
        prop_assert_eq!(order(Compare::Version, &text(a), &text(b)), Some(a.cmp(&b)));
    }
}

#[test]
fn numbers_order_by_value_under_every_compare() {
    for (a, b, expected) in [
        ("1", "1.0", Equal),
        ("0", "-0.0", Equal),
        ("1e21", "1000000000000000000000", Equal),
        ("-1", "18446744073709551615", Less),
        ("9007199254740993", "9007199254740992.0", Greater),
        ("1e-300", "0", Greater),
    ] {
        for compare in [
            Compare::Exact,
            Compare::Quantity,
            Compare::Duration,
            Compare::Version,
        ] {
            assert_eq!(
                testing::order(compare, a, b).unwrap(),
                Some(expected),
                "{a:?} and {b:?}"
            );
        }
    }
}
