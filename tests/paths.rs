//! The path language's spellings and refusals.

use field_guard_policy::path::Path;
use field_guard_testkit::{fuzz, generate};
use proptest::prelude::*;

#[test]
fn every_spelling_reads_as_the_plain_one() {
    let owner = r#"metadata.labels["example.com/owner"]"#;
    for (spelling, plain) in [
        (".spec.x", "spec.x"),
        ("$.spec.x", "spec.x"),
        ("{.spec.x}", "spec.x"),
        (" { $.spec.x } ", "spec.x"),
        ("$['spec'][\"x\"]", "spec.x"),
        ("spec.x.*", "spec.x[*]"),
        ("spec.x[\"*\"]", "spec.x[*]"),
        ("spec.x.[0]", "spec.x[0]"),
        ("spec.x[ = * ]", "spec.x[=*]"),
        ("spec.x[=a]", "spec.x[=a]"),
        ("spec.x[ = 'a' ]", "spec.x[=a]"),
        ("spec.x[=\"*\"]", "spec.x[=*]"),
        ("spec.x[=\"example.com/*\"]", "spec.x[=example.com/*]"),
        ("spec.x[='a, b]']", r#"spec.x[="a, b]"]"#),
        ("spec.x[name='app']", "spec.x[name=app]"),
        (
            "spec.x[protocol=*, port=\"80\"]",
            "spec.x[port=80,protocol=*]",
        ),
        ("spec.x[name='*']", r#"spec.x[name="*"]"#),
        ("spec.x[mountPath=/var/log]", "spec.x[mountPath=/var/log]"),
        ("spec.x[a=*,2b=*]", "spec.x[2b=*,a=*]"),
        ("spec.$ref", r#"spec["$ref"]"#),
        ("spec.a\\.b.c", r#"spec["a.b"].c"#),
        (r#"spec["a\u0020b"]"#, r#"spec["a b"]"#),
        (
            "spec[\"a\u{ad}\u{e0041}\"]",
            r#"spec["a\u00ad\udb40\udc41"]"#,
        ),
        ("metadata.labels['example.com/owner']", owner),
        ("metadata.labels.example\\.com/owner", owner),
        ("metadata.labels.example.com/owner", owner),
        ("{.metadata.labels.example\\.com/owner}", owner),
        (
            "metadata.annotations.example.com/*",
            r#"metadata.annotations["example.com/*"]"#,
        ),
        ("metadata.labels.*", "metadata.labels[*]"),
    ] {
        let path: Path = spelling.parse().unwrap();
        assert_eq!(path.to_string(), plain);
        assert_eq!(path, plain.parse().unwrap());
    }
}

#[test]
fn a_malformed_path_is_refused_with_its_cause() {
    for (path, cause) in [
        ("", "it is empty"),
        ("$", "it is empty"),
        ("/spec/containers/0/image", "write spec.containers[0].image"),
        (
            "/metadata/labels/example.com~1owner",
            r#"write metadata.labels["example.com/owner"]"#,
        ),
        ("spec/imageName", "steps are joined by dots"),
        ("spec.nodeSelector.kubernetes.io/os", "goes in brackets"),
        (
            "spec.c[?(@.name=='a')].env[?(@.name == \"B\")]",
            "write spec.c[name=a].env[name=B]",
        ),
        ("spec.c[?(@.port>1)]", "write [field=value] or [field=*]"),
        ("$..image", "\"..\" is not supported"),
        ("metadata.labels.a..b", "\"..\" is not supported"),
        ("spec.", "a field name is missing"),
        ("spec[0", "a bracket is never closed"),
        ("spec[\"a]", "a quote is never closed"),
        ("spec[]", "brackets hold"),
        ("spec[-1]", "brackets hold"),
        ("spec[0:2]", "brackets hold"),
        ("spec[name]", "brackets hold"),
        ("spec[name==a]", "brackets hold"),
        ("spec[=]", "brackets hold"),
        ("spec[=a", "a bracket is never closed"),
        ("spec[=\"a]", "a quote is never closed"),
        ("spec[99999999999999999999999]", "brackets hold"),
        ("spec[name=a*]", "quote a value that contains a star"),
        ("spec[a=*,a=*]", "named twice"),
        ("spec[0]a", "\"a\" is not allowed here"),
        ("spec.a, spec.b", "\",\" is not allowed here"),
        ("spec[\"\\q\"]", "unknown escape"),
        (r#"spec["\udb40"]"#, "unknown escape"),
        (r#"spec["\udb40\u0041"]"#, "unknown escape"),
    ] {
        let message = path.parse::<Path>().unwrap_err().to_string();
        assert!(message.contains(cause), "{path}: {message}");
    }
}

proptest! {
    #![proptest_config(generate::seeded(2000))]

    #[test]
    fn any_text_of_a_set_prints_in_a_form_that_parses_back(text in r#"([a*=, .\]\['é]|\\\*|\\\\|\\"|\\n){0,6}"#) {
        let path = format!("spec.x[=\"{text}\"]");
        prop_assert!(path.parse::<Path>().is_ok(), "{}", path);
        fuzz::path(path.as_bytes());
    }
}
