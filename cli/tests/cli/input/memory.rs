//! Memory stays near the size of the input.

use insta::assert_snapshot;

use super::{HEAD, dir};
use crate::support::Table;

#[test]
fn an_oversized_object_is_refused_before_it_is_fully_read() {
    let text = "x".repeat(1 << 20);
    let item = format!("- {{metadata: 1, text: {text}}}\n");
    let cases = [
        ("a YAML list", format!("{HEAD}spec:\n{}[", item.repeat(5))),
        (
            "a JSON string",
            format!("{{\"spec\": \"{}\", ", text.repeat(4)),
        ),
        (
            "aliases",
            format!("{HEAD}spec: &a {text}\nstatus: [*a, *a, *a]\n"),
        ),
    ];
    let dir = dir();
    let mut table = Table::default();
    for (name, content) in cases {
        table.add(
            name.to_string(),
            dir.write("new.yaml", content)
                .run("check policy.yaml --new new.yaml")
                .exits_with(2),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn aliases_cannot_expand_a_small_file_to_a_large_object() {
    let level = |n: usize| format!("  a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    let levels: String = (1..5).map(level).collect();
    let run = dir()
        .write(
            "new.yaml",
            format!("{HEAD}spec:\n  a0: &a0 [{{a: 1}}, {{a: 1}}]\n{levels}"),
        )
        .run("check policy.yaml --new new.yaml");
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: new.yaml:8: aliases expand to over the limit of 99 times what is written
    ");
}

#[cfg(target_os = "linux")]
mod peak {
    use std::io::Read;

    use serde_json::json;

    use crate::support::TestDir;

    /// The peak memory of a check of `count` pairs, and the size of its two files.
    fn peak_and_size(count: usize) -> (usize, usize) {
        let object = |n: usize| {
            let container = json!({"name": "web", "image": "example.com/shop/web:1.2.3", "ports": [{"containerPort": 8080}], "env": [{"name": "MODE", "value": "production"}]});
            let labels = json!({"app": format!("web-{n}")});
            json!({
                "apiVersion": "example.com/v1", "kind": "Widget",
                "metadata": {"name": format!("web-{n}"), "namespace": "dev", "labels": labels},
                "spec": {"replicas": 2, "selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}}},
            })
        };
        let old = json!({"kind": "List", "items": (0..count).map(object).collect::<Vec<_>>()})
            .to_string();
        let new: String = (0..count)
            .map(|n| format!("---\n{}\n", object(n)))
            .collect();
        let dir = TestDir::with_rule(json!({"createOnly": "spec.selector"}));
        dir.write("old.json", &old).write("new.yaml", &new);
        let mut command = dir.command("check policy.yaml --old old.json --new new.yaml -o json");
        let mut child = command.spawn().unwrap();
        // The output starts after the last verdict, and overfills the pipe, so the command waits.
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        assert!(child.wait_with_output().unwrap().status.success());
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kib: usize = peak.unwrap().trim_end_matches("kB").trim().parse().unwrap();
        (kib << 10, old.len() + new.len())
    }

    /// Parsed trees would take over fifteen times the size of their text.
    #[test]
    fn more_objects_take_under_four_times_their_text() {
        let ((few, few_bytes), (many, many_bytes)) = (peak_and_size(400), peak_and_size(2400));
        let (growth, text) = (many.saturating_sub(few), many_bytes - few_bytes);
        assert!(growth < 4 * text, "{growth} bytes for {text} of text");
    }
}
