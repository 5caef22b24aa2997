//! The policy's JSON scanner reads what `serde_json` reads, and nothing else.

use field_guard_testkit::fuzz;
use field_guard_testkit::generate::{self, seeded};
use proptest::prelude::*;
use proptest::sample::{Index, select};

#[test]
fn on_edge_cases() {
    let edges = [
        "",
        " ",
        "0",
        "-0",
        "-",
        "01",
        "1.",
        ".5",
        "+1",
        "1e",
        "1E+2",
        "-1.5e-3",
        "1e999",
        "0x1",
        "1 2",
        "18446744073709551615",
        "18446744073709551616",
        "-9223372036854775809",
        "tru",
        "True",
        "nullx",
        "NaN",
        "[",
        "[,]",
        "[1,]",
        "[1 2]",
        "[]]",
        "[}",
        "{",
        "{,}",
        r#"{"a"}"#,
        r#"{"a":}"#,
        r#"{"a":1,}"#,
        r#"{1:1}"#,
        r#"{"a":1,"a":2}"#,
        "\t[ {\r\n} ,\n[ ] ] ",
        "\u{a0}1",
        r#""abc"#,
        r#""\""#,
        r#""\\""#,
        r#""\x""#,
        r#""\/\b\f\n\r\t""#,
        r#""\u12""#,
        r#""\ud83d\ude00""#,
        r#""\ud83d""#,
        "\"a\nb\"",
        "\"0123456\n\"",
        "\"01234567\u{1f}\"",
        "\"é😀\u{7f} long enough to span words\"",
    ];
    for text in edges {
        fuzz::json(text.as_bytes());
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn on_slightly_damaged_text(
        value in generate::value(),
        text in ".{0,20}",
        at: Index,
        damage in select(vec!["", "", "\"", "\\", ",", ":", "{", "}", "[", "]", " ", "\n", "0", "-", ".", "e"]),
        removed in 0..2usize,
    ) {
        let mut bytes = serde_json::json!([text, value]).to_string().into_bytes();
        let at = at.index(bytes.len());
        bytes.splice(at..at + removed, damage.bytes());
        fuzz::json(&bytes);
    }
}
