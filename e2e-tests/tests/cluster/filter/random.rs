//! For random settings and writes, the filter changes no answer, and saves many calls.

use std::fs;

use field_guard_e2e::cluster::{Client, Reply, Webhook};
use field_guard_e2e::command::manifest;
use serde_json::{Value, json};

use super::cases::{self, Case, Verb, Write};
use super::widgets::{WIDGETS, install_schemaless_widgets};
use crate::objects::schemaless_crd;
use crate::test_cluster::TestCluster;

/// One write under one case's settings.
struct Pair<'c> {
    case: usize,
    name: String,
    write: &'c Write,
}

pub fn the_filter_changes_no_answer(cluster: &TestCluster) {
    install_schemaless_widgets(cluster);
    let crd = cluster.api.folder().join("crd.json");
    fs::write(&crd, schemaless_crd("Widget").to_string()).unwrap();
    let crd_flag = format!("--crd={}", crd.display());

    let (client, cases) = (cluster.api.client(), cases::all());
    let pairs = pairs_of(&cases);
    pairs.iter().for_each(|pair| pair.store(&client));
    let try_all = || {
        pairs
            .iter()
            .map(|pair| pair.try_out(&client))
            .collect::<Vec<_>>()
    };
    let replies_and_calls = |flags: &[&str]| {
        let mut webhook =
            Webhook::install(&cluster.api, &policies(&cases, &crd_flag, flags)).unwrap();
        let replies = try_all();
        // With nothing to answer, just those writes fail that are sent.
        webhook.stop();
        (
            replies,
            try_all().iter().filter(|it| it.is_failed_call()).count(),
        )
    };
    let (unfiltered, all_calls) = replies_and_calls(&["--no-filter"]);
    let (filtered, calls) = replies_and_calls(&[]);

    for ((pair, unfiltered), filtered) in pairs.iter().zip(&unfiltered).zip(&filtered) {
        let Pair { case, write, .. } = pair;
        let context = format!(
            "{}\n{:?} of {} to {}",
            cases[*case].settings, write.verb, write.stored, write.incoming
        );
        let is_answered = unfiltered.is_success() || unfiltered.is_denial();
        assert!(is_answered, "{context}\n{}", unfiltered.summary());
        // Validating policies are called at once, and the client hears only the first that denies.
        let deniers = [filtered, unfiltered].map(denier_of);
        if !matches!(deniers, [Some(one), Some(other)] if one != other) {
            assert_eq!(answer_in(filtered), answer_in(unfiltered), "{context}");
        }
    }
    // Equal answers prove nothing if the policy never objects, or if the filter sends everything.
    assert_many_objections(&unfiltered);
    eprintln!("  {all_calls} are sent without the filter, and {calls} with it");
    assert!(calls < all_calls * 4 / 5);
}

fn assert_many_objections(unfiltered: &[Reply]) {
    let count = |is_it: &dyn Fn(&Reply) -> bool| unfiltered.iter().filter(|it| is_it(it)).count();
    let warning_of = |word: &str| count(&|it| it.warnings.concat().contains(word));
    let (denied, reverted) = (count(&Reply::is_denial), warning_of("(reverted)"));
    let warned = count(&|it| it.is_success() && !it.warnings.is_empty()) - reverted;
    let takeovers = count(&|it| it.summary().contains("is owned by"));
    let all = unfiltered.len();
    eprintln!(
        "  {all} writes: {denied} denied, {warned} warned of, {reverted} reverted, \
         {takeovers} takeovers among those"
    );
    assert!(denied + warned + reverted > all / 8);
    assert!(
        [denied, warned, reverted, takeovers]
            .iter()
            .all(|&it| it > all / 100)
    );
}

fn pairs_of(cases: &[Case]) -> Vec<Pair<'_>> {
    let mut pairs = Vec::new();
    for (case, Case { writes, .. }) in cases.iter().enumerate() {
        for (index, write) in writes.iter().enumerate() {
            let name = format!("w-{case}-{index}");
            pairs.push(Pair { case, name, write });
        }
    }
    pairs
}

/// All cases' policies, each for the objects with its label. Every other one is given the CRD.
fn policies(cases: &[Case], crd_flag: &str, flags: &[&str]) -> Vec<Value> {
    let mut all = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let mut flags = flags.to_vec();
        flags.extend((index % 2 == 0).then_some(crd_flag));
        for mut document in manifest(&format!("case-{index}"), &case.settings, &flags) {
            document["spec"]["objectSelector"] =
                json!({"matchLabels": {"case": index.to_string()}});
            all.push(document);
        }
    }
    all
}

impl Pair<'_> {
    fn object(&self, value: &Value) -> Value {
        let metadata = json!({"name": self.name, "labels": {"case": self.case.to_string()}});
        json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata, "spec": value, "status": value})
    }

    fn store(&self, client: &Client) {
        if self.write.verb == Verb::Create {
            return;
        }
        for subresource in ["", "/status"] {
            let path = format!("{WIDGETS}/{}{subresource}?fieldManager=first", self.name);
            client
                .apply(&path, &self.object(&self.write.stored))
                .succeeds();
        }
    }

    /// A dry-run, so that each installation meets the same stored object.
    fn try_out(&self, client: &Client) -> Reply {
        const QUERY: &str = "dryRun=All&fieldManager=second";
        let path = format!("{WIDGETS}/{}", self.name);
        let mut object = self.object(&self.write.incoming);
        match self.write.verb {
            Verb::Create => client.post(&format!("{WIDGETS}?{QUERY}"), &object),
            Verb::Replace => {
                object["metadata"] = client.get(&path).succeeds()["metadata"].take();
                client.put(&format!("{path}?{QUERY}"), &object)
            }
            Verb::Apply => client.apply(&format!("{path}?{QUERY}&force=true"), &object),
            Verb::ApplyStatus => {
                client.apply(&format!("{path}/status?{QUERY}&force=true"), &object)
            }
            Verb::Delete => client.delete(&format!("{path}?dryRun=All")),
        }
    }
}

fn denier_of(reply: &Reply) -> Option<&str> {
    let (start, _) = reply.text.split_once(" denied the request")?;
    start.rsplit(' ').next()
}

/// All that a client learns from a reply, less the times and the order that follows from them.
fn answer_in(reply: &Reply) -> Value {
    let body = reply.json();
    let entries = body["metadata"]["managedFields"]
        .as_array()
        .into_iter()
        .flatten();
    let owner = |it: &Value| json!([it["manager"], it["subresource"], it["fieldsV1"]]).to_string();
    let mut owners: Vec<_> = entries.map(owner).collect();
    owners.sort();
    let mut warnings = reply.warnings.clone();
    warnings.sort();
    json!({"code": reply.code, "message": body["message"], "warnings": warnings, "spec": body["spec"], "status": body["status"], "owners": owners})
}
