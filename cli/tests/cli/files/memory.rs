//! Memory stays near the size of the input.

use super::{HEAD, desk};

#[test]
fn what_no_api_server_would_accept_is_refused_before_its_end() {
    let text = "x".repeat(1 << 20);
    let item = format!("- {{metadata: 1, text: {text}}}\n");
    let cases = [
        (format!("{HEAD}spec:\n{}[", item.repeat(5)), "new.yaml:8: "),
        (
            format!("{{\"spec\": \"{}\", ", text.repeat(4)),
            "new.yaml:1: ",
        ),
        (
            format!("{HEAD}spec: &a {text}\nstatus: [*a, *a, *a]\n"),
            "new.yaml:5: ",
        ),
    ];
    let desk = desk();
    for (content, place) in cases {
        desk.put("new.yaml", content)
            .run("check policy.yaml --new new.yaml")
            .gives(2, &[place, "over the limit of 4 MiB"]);
    }
}

#[test]
fn a_small_file_cannot_stand_for_a_large_object() {
    let level = |n: usize| format!("  a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    let levels = String::from_iter((1..5).map(level));
    desk()
        .put(
            "new.yaml",
            format!("{HEAD}spec:\n  a0: &a0 [{{a: 1}}, {{a: 1}}]\n{levels}"),
        )
        .run("check policy.yaml --new new.yaml")
        .gives(2, &["over the limit of 99 times what is written"]);
}

#[cfg(target_os = "linux")]
mod peak {
    use std::io::Read;

    use serde_json::json;

    use crate::Desk;

    /// The most memory that a check of so many pairs has held, and the size of its two files.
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
        let old =
            json!({"kind": "List", "items": Vec::from_iter((0..count).map(object))}).to_string();
        let new = String::from_iter((0..count).map(|n| format!("---\n{}\n", object(n))));
        let desk = Desk::with_rule(json!({"createOnly": "spec.selector"}));
        desk.put("old.json", &old).put("new.yaml", &new);
        let mut command = desk.command("check policy.yaml --old old.json --new new.yaml -o json");
        let mut child = command.spawn().unwrap();
        // The output starts once all is judged, and is more than a pipe holds, so the command waits.
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        assert!(child.wait_with_output().unwrap().status.success());
        let peak = status.lines().find_map(|it| it.strip_prefix("VmHWM:"));
        let kib: usize = peak.unwrap().trim_end_matches("kB").trim().parse().unwrap();
        (kib << 10, old.len() + new.len())
    }

    /// Trees would take over fifteen times their text.
    #[test]
    fn more_objects_take_under_four_times_their_text() {
        let ((few, few_bytes), (many, many_bytes)) = (peak_and_size(400), peak_and_size(2400));
        let (growth, text) = (many.saturating_sub(few), many_bytes - few_bytes);
        assert!(growth < 4 * text, "{growth} bytes for {text} of text");
    }
}
