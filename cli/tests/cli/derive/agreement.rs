//! Derived settings agree with the CEL evaluator that runs the CRD's own rules.

use field_guard_testkit::crd_cases::sample;
use serde_json::{Value, json};

use super::random::Random;
use super::{Derived, crd, shapes};

/// How many updates the CRD admitted and refused, and whether it was translated in full.
#[derive(Default)]
struct Tally {
    admitted: usize,
    refused: usize,
    is_exact: bool,
}

/// Compares verdicts on random updates. The settings may admit more only if a comment says so.
fn compare(crd: &Value, updates: usize, random: &mut Random) -> Tally {
    let derived = Derived::from(crd, "");
    let settings = &derived.run.stdout;
    assert!(
        derived.run.code < 2 && !settings.contains("invalid settings"),
        "{crd}\n{:?}",
        derived.run
    );
    let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for index in 0..updates {
        let mut object = random.value(schema);
        let named = |object: &Value| {
            let mut named = sample(&format!("s{index:04}"), object["spec"].clone());
            named["status"] = object.get("status").cloned().unwrap_or(json!({}));
            named
        };
        old.push(named(&object));
        for _ in 0..=random.below(3) {
            object["spec"] = random.edited(&object["spec"], &schema["properties"]["spec"]);
        }
        new.push(named(&object));
    }
    let dir = &derived.dir;
    dir.write("old.json", json!(old).to_string())
        .write("new.json", json!(new).to_string());
    let results = |policy: &str| {
        // This tool lets the API server drop the `status` of a CRD that declares none.
        let arguments = format!(
            "check {policy} --old old.json --new new.json --crd crd.json --tool helm-client-side -o json"
        );
        dir.run(&arguments).json()["results"].take()
    };
    let theirs = results("");
    let ours = (derived.run.code == 0).then(|| results("policy.yaml"));

    let is_exact =
        !settings.contains("# Not translated") && !settings.contains("# Translated in part");
    let mut tally = Tally {
        is_exact,
        ..Tally::default()
    };
    for index in 0..updates {
        let is_admitted = theirs[index]["allowed"].as_bool().unwrap();
        let we_admit = ours
            .as_ref()
            .is_none_or(|results| results[index]["allowed"] == true);
        let has_empty_list = json!([old[index], new[index]]).to_string().contains("[]");
        let may_miss = !is_exact || (has_empty_list && settings.contains("empty list as unset"));
        assert!(
            we_admit == is_admitted || (we_admit && may_miss),
            "the CRD admits: {is_admitted}\n{schema}\n{settings}\nold: {}\nnew: {}\n{}",
            old[index],
            new[index],
            theirs[index],
        );
        tally.admitted += usize::from(is_admitted);
        tally.refused += usize::from(!is_admitted);
    }
    tally
}

#[test]
fn every_shape_gets_the_same_verdicts_as_its_crd() {
    let random = &mut Random::seeded();
    for shape in shapes() {
        let tally = compare(&crd(&shape), 200, random);
        assert!(
            tally.is_exact && tally.admitted > 0 && tally.refused > 0,
            "{}",
            shape["name"]
        );
    }
}

/// CEL expressions, in which `$` is replaced by `self` or `oldSelf`.
const EXPRESSIONS: [&str; 24] = [
    "has($.text)",
    "has($.count)",
    "has($.tags)",
    "has($.inner)",
    "$.text == 'x'",
    "$.text in ['', 'y']",
    "$.?flag.orValue(false)",
    "$.count > 0",
    "$.?inner.size.hasValue()",
    "size($.tags) == 0",
    "'x' in $.tags",
    "self.text == oldSelf.text",
    "self.?text == oldSelf.?text",
    "self.?count.orValue(1) >= oldSelf.?count.orValue(1)",
    "self.count <= oldSelf.count",
    "self.flag == oldSelf.flag",
    "self.inner == oldSelf.inner",
    "self.?inner.size == oldSelf.?inner.size",
    "self.count == oldSelf.inner.size",
    "has(self.inner) == has(oldSelf.inner)",
    "self.tags == oldSelf.tags",
    "oldSelf.tags.all(t, t in self.tags)",
    "oldSelf.disks.all(d, self.disks.exists(e, e.name == d.name))",
    "oldSelf.disks.all(d, self.disks.all(e, e.name != d.name || e.?size == d.?size))",
];

fn random_expression(depth: usize, random: &mut Random) -> String {
    if depth == 0 || random.below(4) == 0 {
        let test = random
            .pick(&EXPRESSIONS)
            .replace('$', random.pick(&["self", "oldSelf"]));
        return format!("{}({test})", random.pick(&["", "", "!"]));
    }
    let [a, b, c] = [(); 3].map(|()| random_expression(depth - 1, random));
    match random.below(6) {
        0 => format!("({a} ? {b} : {c})"),
        1 | 2 => format!("({a} && {b})"),
        _ => format!("({a} || {b})"),
    }
}

/// One or two rules for `spec`, and some on its fields, so that their entries overlap.
fn random_crd(random: &mut Random) -> Value {
    let disk = json!({"required": ["name"], "properties": {"name": "string", "size": "integer"}});
    let mut fields = json!({
        "text": {"type": "string"},
        "count": {"type": "integer"},
        "flag": {"type": "boolean"},
        "inner": {"properties": {"size": "integer", "text": "string"}},
        "tags": {"type": "array", "items": "string", "x-kubernetes-list-type": random.pick(&["set", "atomic"])},
        "disks": {"type": "array", "items": disk, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]},
    });
    let mut required = Vec::new();
    for (name, field) in fields.as_object_mut().unwrap() {
        if random.below(6) == 0 {
            field["rule"] = "self == oldSelf".into();
        }
        if random.below(8) == 0 {
            let rule = "!oldSelf.hasValue() || self == oldSelf.value()";
            field["rule"] = json!({"rule": rule, "optionalOldSelf": true});
        }
        if field["type"] == "integer" && random.below(3) == 0 {
            field["default"] = 1.into();
        }
        required.extend((random.below(3) == 0).then(|| name.clone()));
    }
    // `derive` translates only transition rules, which are those that read `oldSelf`.
    let rule = |random: &mut Random| loop {
        let guard = random.pick(&["", "", "self == oldSelf || "]);
        let rule = format!("{guard}{}", random_expression(2, random));
        if rule.contains("oldSelf") {
            break json!({"rule": rule});
        }
    };
    let rules: Vec<_> = (0..=random.below(2)).map(|_| rule(random)).collect();
    crd(
        &json!({"spec": {"properties": fields, "required": required, "x-kubernetes-validations": rules}}),
    )
}

#[test]
fn random_rules_never_give_a_false_denial_or_a_silent_gap() {
    let random = &mut Random::seeded();
    let crds = field_guard_testkit::generate::seeded(60).cases;
    let tallies: Vec<_> = (0..crds)
        .map(|_| compare(&random_crd(random), 100, random))
        .collect();
    let is_useful = |tally: &&Tally| tally.is_exact && tally.admitted > 0 && tally.refused > 0;
    let useful = tallies.iter().filter(is_useful).count();
    println!("{useful} of {crds} CRDs were translated exactly, and both admitted and refused");
    assert!(useful * 10 >= tallies.len(), "only {useful}");
}
