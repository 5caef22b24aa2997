//! A hostile CRD or `matchCondition` gets a refusal, and never hangs the command or ends it early.

use field_guard_testkit::crd_cases::crd_with_spec;
use insta::assert_snapshot;
use serde_json::{Map, Value, json};

use super::crd_rules::{CHECK, check_under_rule, with_rules, with_spec_update};
use super::crd_schemas::create;
use crate::support::{Run, Table, TestDir, policy_document};

const STEP_LIMIT: &str = "10000000 steps";

fn check_under_condition(expression: &str) -> Run {
    let conditions = json!({"matchConditions": [{"name": "c", "expression": expression}]});
    let policy = policy_document(json!({"createOnly": "spec.size"}), conditions);
    let dir = TestDir::empty();
    dir.write("policy.yaml", policy.to_string())
        .write_update(json!({"spec": {"size": 1}}), json!({"spec": {"size": 2}}))
        .check("")
}

/// Asserts that the expression hits the step limit, even where `||` would ignore an error.
#[track_caller]
fn assert_runs_out_of_steps(expression: &str) {
    let by_rule = check_under_rule(&format!("({expression}) || self != oldSelf"));
    let by_condition = check_under_condition(&format!("({expression}) || true"));
    for (run, source) in [(by_rule, "crd.json:1"), (by_condition, "matchCondition c")] {
        let error = run.exits_with(2).stderr;
        assert!(
            error.contains(source) && error.contains(STEP_LIMIT),
            "{error}"
        );
    }
}

/// A list of one value: `start`, with `step` applied to it as `x` so many times.
fn repeated(start: &str, step: &str, times: usize) -> String {
    format!("[{start}]{}", format!(".map(x, {step})").repeat(times))
}

#[test]
fn the_step_limit_is_named_in_the_error() {
    let costly = "lists.range(9000000000000000000).size() == 0";
    assert_snapshot!(check_under_rule(&format!("{costly} || self != oldSelf")), @r#"
    exit_code: 2
    ----- stderr -----
    error: crd.json:1: the CRD of Sample is too costly to check: the rule "lists.range(9000000000000000000).size() == 0 || self != oldSelf" at spec: evaluating it exceeds the limit of 10000000 steps for one request
    "#);
    assert_snapshot!(check_under_condition(costly), @"
    exit_code: 2
    ----- stderr -----
    error: new.yaml:1: the matchCondition c of p is too costly to check: evaluating it exceeds the limit of 10000000 steps for one request
    ");
}

#[test]
fn nested_comprehensions_are_refused() {
    for opening in ["all(x, ", "all(i, x, "] {
        let opening = format!("lists.range(1000).{opening}").repeat(5);
        let test = ["true"; 200].join(" || ");
        assert_runs_out_of_steps(&format!("{opening}{test}{}", ")".repeat(5)));
    }
}

#[test]
fn a_string_built_by_doubling_is_refused() {
    for step in [
        "x + x",
        "x.replace('a', x)",
        "[x, x].join(x)",
        "'%s%s'.format([x, x])",
    ] {
        assert_runs_out_of_steps(&format!("{}.size() == 0", repeated("'aa'", step, 40)));
    }
}

#[test]
fn a_list_built_by_doubling_is_refused() {
    assert_runs_out_of_steps(&format!("{}.size() == 0", repeated("[1]", "x + x", 40)));
    assert_runs_out_of_steps("lists.range(9000000000000000000).size() == 0");
    assert_runs_out_of_steps("lists.range(100000).distinct().size() == 0");
}

#[test]
fn traversing_an_exponentially_shared_list_is_refused() {
    let shared = repeated(&format!("'{}'", "a".repeat(1000)), "[x, x]", 40);
    for test in ["x == x", "x.flatten(99) == []", "'%s'.format([x]) == ''"] {
        assert_runs_out_of_steps(&format!("{shared}.all(x, {test})"));
    }
    let set =
        json!({"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"});
    let set = with_rules(set, [format!("self + [optional.of({shared})] == oldSelf")]);
    with_spec_update(set, json!(["a"]), json!(["a"]))
        .run(CHECK)
        .exits_with(1);
}

#[test]
fn formatting_an_exponentially_shared_map_is_refused() {
    let long = format!("{}[0]", repeated("'ab'", "x + x", 19));
    let shared = repeated(&long, "{'a': x, 'b': x}", 30);
    assert_runs_out_of_steps(&format!("'%s'.format({shared}) == ''"));
}

#[test]
fn a_costly_regular_expression_is_refused() {
    assert_runs_out_of_steps("'a'.matches('((a{1000}){1000}){1000}')");
    let long = repeated("'ab'", "x + x", 17);
    assert_runs_out_of_steps(&format!(
        "{long}[0].matches('[ab]*a[ab]{{1000}}[ab]{{1000}}[ab]{{1000}}c')"
    ));
    assert_runs_out_of_steps(&format!("{long}[0].findAll('.*c|.').size() == 0"));
    assert_runs_out_of_steps(&format!(
        "'a'.matches({}[0])",
        repeated(r"r'\pL'", "x + x", 12)
    ));
}

#[test]
fn deep_or_long_expressions_are_refused_before_they_fill_the_stack() {
    let mut table = Table::default();
    for (open, close) in [
        ("(", ")"),
        ("[", "]"),
        ("{1: ", "}"),
        ("size(", ")"),
        ("true?1:", ""),
        ("", ".a"),
        ("", "[0]"),
        ("", ".map(x,x)"),
        ("", "+1"),
        ("", " || true || 1"),
    ] {
        let expression = format!("{}oldSelf{}", open.repeat(9_000), close.repeat(9_000));
        table.add(
            format!("CRD rule: {open}…{close}"),
            check_under_rule(&expression).exits_with(2),
        );
        table.add(
            format!("matchCondition: {open}…{close}"),
            check_under_condition(&expression).exits_with(1),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_value_that_is_nested_far_deeper_than_its_expression_fits_the_stack() {
    let mut wrapping = format!("{}x{}", "[".repeat(40), "]".repeat(40));
    for _ in 0..9 {
        wrapping = format!("[{wrapping}].map(x, {wrapping})");
    }
    let run = check_under_rule(&format!(
        "[self].all(x, [{wrapping}].all(x, x != x)) && self != oldSelf"
    ));
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Sample dev/s (new.json:1)
      deny: samples.example.com: spec: cannot change "a" to "b" (the CRD requires "[self].all(x, [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[x]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]].map(x, [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[x]]]]]…")
      remedy: Keep the stored value, or delete the Sample and create it again.
    1 request: 1 denied
    "#);
}

#[test]
fn a_condition_may_compare_a_large_unchanged_part_many_times() {
    let comparisons = [
        "[object.?spec.items] != [oldObject.?spec.items]",
        "['%s'.format([object.spec.items])] != ['%s'.format([oldObject.spec.items])]",
    ];
    let comparisons = comparisons.repeat(200).join(" || ");
    let conditions = json!({"matchConditions": [{"name": "c", "expression": comparisons}]});
    let policy = policy_document(json!({"createOnly": "spec.size"}), conditions);
    let dir = TestDir::empty();
    dir.write("policy.yaml", policy.to_string());
    let spec = |size: u8, last: u8| {
        let mut items = vec![json!({"a": 1}); 30_000];
        items.push(json!({"a": last}));
        json!({"spec": {"size": size, "items": items}})
    };
    let run = dir.write_update(spec(1, 1), spec(2, 1)).check("");
    assert_snapshot!(run, @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Widget dev/w (new.yaml:1)
      note: p would report a violation, but is not sent this request: see its matchConditions
    1 request: 1 admitted
    ");
    let run = dir.write_update(spec(1, 1), spec(2, 2)).check("");
    assert_snapshot!(run, @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot change 1 to 2
    1 request: 1 denied
    ");
}

#[test]
fn thousands_of_rules_are_refused() {
    let under = |rules: Vec<String>, size: usize| {
        let item = json!({"type": "string"});
        let map = json!({"type": "object", "additionalProperties": with_rules(item, rules)});
        let value: Value = (0..size).map(|index| (format!("k{index}"), "a")).collect();
        with_spec_update(map, value.clone(), value).run(CHECK)
    };
    let distinct = (0..5_000).map(|index| format!("oldSelf != '{index:0>200}'"));
    assert_snapshot!(under(distinct.collect(), 1), @r#"
    exit_code: 2
    ----- stderr -----
    error: crd.json:1: the CRD of Sample is too costly to check: the rule "oldSelf != '0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000…" at spec[*]: with it, the rules exceed the limit of 200000 bytes in total
    "#);
    let padded = format!("self == oldSelf || {}", ["false"; 500].join(" || "));
    assert_snapshot!(under(vec![padded; 2_000], 100), @r#"
    exit_code: 2
    ----- stderr -----
    error: crd.json:1: the CRD of Sample is too costly to check: the rule "self == oldSelf || false || false || false || false || false || false || false || false || false || false || false || false || false || false || false || false …" at spec.k11: evaluating it exceeds the limit of 10000000 steps for one request
    "#);
}

#[test]
fn a_list_with_thousands_of_keys_is_refused() {
    let list = json!({"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": vec!["a"; 5_000]});
    let run = with_spec_update(list, json!([]), json!([])).run(CHECK);
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: crd.json:1: the CRD of Sample is too costly to check: the list at spec has more than 64 keys
    ");
}

#[test]
fn defaults_that_expand_are_refused() {
    let mut schema = json!({"type": "object"});
    for _ in 0..12 {
        let list = json!({"type": "array", "items": schema, "default": vec![Map::new(); 10]});
        schema = json!({"type": "object", "properties": {"a": list}});
    }
    let dir = with_spec_update(schema, json!({}), json!({}));
    dir.write(
        "policy.yaml",
        policy_document(json!({"createOnly": "spec"}), json!({})).to_string(),
    );
    let mut table = Table::default();
    for policy in ["", "policy.yaml"] {
        table.add(
            format!("check {policy}"),
            dir.run(&format!("{CHECK} {policy}")).exits_with(2),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn the_rules_of_a_kind_that_is_not_used_are_not_read() {
    let mut unused = crd_with_spec(with_rules(
        json!({}),
        [format!("oldSelf{}", ".a".repeat(200))],
    ));
    unused["spec"]["names"] = json!({"kind": "Other", "plural": "others"});
    let frozen = with_rules(json!({"type": "integer"}), ["self == oldSelf"]);
    let run = with_spec_update(frozen, json!(1), json!(2))
        .write("unused.json", unused.to_string())
        .run(&format!("{CHECK} --crd unused.json"));
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Sample dev/s (new.json:1)
      deny: samples.example.com: spec: cannot change 1 to 2 (the CRD requires "self == oldSelf")
      remedy: Keep the stored value, or delete the Sample and create it again.
    1 request: 1 denied
    "#);
}

#[test]
fn a_costly_schema_is_refused() {
    let list_of = |mut item: Value| {
        item["type"] = "string".into();
        json!({"type": "array", "items": item})
    };
    let strings = json!(vec!["a"; 2_000]);
    let wide = |keyword: &str, schema: Value| {
        let schemas = [vec![schema; 5_000], vec![json!({})]].concat();
        list_of(json!({keyword: schemas}))
    };
    let mut tree = json!({"minLength": 1});
    for _ in 0..12 {
        tree = json!({"oneOf": [{"not": tree}, tree]});
    }
    let options: Vec<_> = (0..50_000)
        .map(|n| n.to_string())
        .chain(["a".into()])
        .collect();
    let patterns: Vec<_> = (0..5_000)
        .map(|n| json!({"pattern": format!("a|{n}")}))
        .collect();
    let pattern = |pattern: &str| json!({"type": "string", "pattern": pattern});
    let required = json!({"type": "object", "properties": {"a": {"type": "string"}}, "required": vec!["a"; 20_000]});
    let mut table = Table::default();
    for (name, schema, value) in [
        (
            "a wide allOf",
            wide("allOf", json!({"minLength": 1})),
            &strings,
        ),
        (
            "a wide oneOf",
            wide("oneOf", json!({"maxLength": 0})),
            &strings,
        ),
        ("a deep oneOf", list_of(tree), &strings),
        ("a giant enum", list_of(json!({"enum": options})), &strings),
        (
            "thousands of patterns",
            json!({"type": "string", "allOf": patterns}),
            &json!("a"),
        ),
        (
            "a counted repetition",
            pattern("((a{1000}){1000}){1000}"),
            &json!("a"),
        ),
        (
            "thousands of classes",
            pattern(&r"\pL".repeat(5_000)),
            &json!("a"),
        ),
        (
            "a long search",
            pattern("[ab]*a[ab]{1000}[ab]{1000}c"),
            &json!("ab".repeat(400_000)),
        ),
        (
            "thousands of required fields",
            json!({"type": "array", "items": required}),
            &json!(vec![json!({"a": "a"}); 2_000]),
        ),
    ] {
        let run = create(schema, value.clone(), "--tool kubectl-server-side").exits_with(2);
        table.add(name.to_owned(), run.stderr);
    }
    assert_snapshot!(table);
}

#[test]
fn a_schema_that_is_nested_too_deeply_is_refused() {
    let nested = format!("{}{{}}{}", r#"{"not":"#.repeat(5_000), "}".repeat(5_000));
    let crd = crd_with_spec(json!("SCHEMA")).to_string();
    let dir = with_spec_update(json!({}), json!(1), json!(2));
    let run = dir
        .write("crd.json", crd.replace(r#""SCHEMA""#, &nested))
        .run(CHECK);
    assert_snapshot!(run.exits_with(2).stderr, @"
    error: crd.json:1: nested over the limit of 120 levels
    ");
}

#[test]
fn only_the_first_hundred_refusals_are_listed() {
    let numbers = json!({"type": "array", "items": {"type": "integer", "minimum": 1}});
    let set =
        json!({"type": "array", "items": {"type": "integer"}, "x-kubernetes-list-type": "set"});
    let ruled =
        json!({"type": "array", "items": with_rules(json!({"type": "integer"}), ["self > 0"])});
    let empty = json!({"type": "object", "properties": {"a": {"type": "string"}}});
    let zeros = json!(vec![0; 20_000]);
    let unknown: Value = (0..20_000).map(|n| (format!("k{n}"), 0)).collect();
    for (schema, value) in [
        (numbers, &zeros),
        (set, &zeros),
        (ruled, &zeros),
        (empty, &unknown),
    ] {
        let run = create(schema, value.clone(), "--tool kubectl").exits_with(1);
        assert_eq!(run.stdout.matches("deny: samples").count(), 100);
        assert!(
            run.stdout
                .contains("only the first 100 refusals are listed")
        );
    }
}

#[test]
fn a_long_set_or_map_is_within_the_limits() {
    let name = json!({"type": "string", "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"});
    let item = json!({"type": "object", "required": ["name"], "properties": {"name": name}});
    let map = json!({"type": "array", "items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]});
    let set = json!({"type": "array", "items": name, "x-kubernetes-list-type": "set"});
    let names = || (0..10_000).map(|n| format!("n{n}"));
    let items = names().map(|name| json!({"name": name})).collect();
    for (schema, value) in [(map, items), (set, names().collect())] {
        create(schema, value, "--tool kubectl-server-side").exits_with(0);
    }
}

#[test]
fn the_rules_and_patterns_of_an_absent_field_are_not_compiled() {
    let costly = json!({"type": "string", "pattern": "((a{1000}){1000}){1000}"});
    let costly = with_rules(costly, [format!("self{}", ".a".repeat(200))]);
    let schema = json!({"type": "object", "properties": {"a": costly, "b": {"type": "string"}}});
    create(schema.clone(), json!({"b": "b"}), "").exits_with(0);
    create(schema, json!({"a": "a"}), "").exits_with(2);
}
