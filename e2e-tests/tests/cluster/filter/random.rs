//! For random settings and writes, the filter changes no answer, and saves many calls.

use std::fs;

use field_guard_e2e::cluster::{Client, Reply, Webhook};
use field_guard_e2e::command::manifest;
use serde_json::{Value, json};

use super::cases::{self, FilterCase, RandomWrite, WriteVerb};
use super::widgets::{WIDGETS, install_schemaless_widgets};
use crate::objects::schemaless_crd;
use crate::test_cluster::TestCluster;

/// One write under one case's settings.
struct CaseWrite<'c> {
    case: usize,
    name: String,
    write: &'c RandomWrite,
}

/// Sends each write with and without the filter, and compares the answers.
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
            .map(|pair| pair.dry_run(&client))
            .collect::<Vec<_>>()
    };
    let replies_and_calls = |flags: &[&str]| {
        let mut webhook =
            Webhook::install(&cluster.api, &policies(&cases, &crd_flag, flags)).unwrap();
        let replies = try_all();
        // With the server down, exactly the writes that are sent to it fail.
        webhook.stop();
        (
            replies,
            try_all()
                .iter()
                .filter(|reply| reply.is_failed_call())
                .count(),
        )
    };
    let (unfiltered, all_calls) = replies_and_calls(&["--no-filter"]);
    let (filtered, calls) = replies_and_calls(&[]);

    for ((pair, unfiltered), filtered) in pairs.iter().zip(&unfiltered).zip(&filtered) {
        let CaseWrite { case, write, .. } = pair;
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
    assert_many_violations(&unfiltered);
    eprintln!("filter: {all_calls} writes are sent without the filter, and {calls} with it");
    assert!(calls < all_calls * 4 / 5);
}

fn assert_many_violations(unfiltered: &[Reply]) {
    let count = |predicate: &dyn Fn(&Reply) -> bool| {
        unfiltered.iter().filter(|reply| predicate(reply)).count()
    };
    let warning_of = |word: &str| count(&|reply| reply.warnings.concat().contains(word));
    let (denied, reverted) = (count(&Reply::is_denial), warning_of("(reverted)"));
    let warned = count(&|reply| reply.is_success() && !reply.warnings.is_empty()) - reverted;
    let takeovers = count(&|reply| reply.summary().contains("is owned by"));
    let all = unfiltered.len();
    eprintln!(
        "filter: {all} writes: {denied} denied, {warned} warned of, {reverted} reverted, \
         {takeovers} takeovers among those"
    );
    assert!(denied + warned + reverted > all / 8);
    assert!(
        [denied, warned, reverted, takeovers]
            .iter()
            .all(|&count| count > all / 100)
    );
}

fn pairs_of(cases: &[FilterCase]) -> Vec<CaseWrite<'_>> {
    let mut pairs = Vec::new();
    for (case, FilterCase { writes, .. }) in cases.iter().enumerate() {
        for (index, write) in writes.iter().enumerate() {
            let name = format!("w-{case}-{index}");
            pairs.push(CaseWrite { case, name, write });
        }
    }
    pairs
}

/// All cases' policies, each for the objects with its label. Every other one is given the CRD.
fn policies(cases: &[FilterCase], crd_flag: &str, flags: &[&str]) -> Vec<Value> {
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

impl CaseWrite<'_> {
    fn object(&self, value: &Value) -> Value {
        let metadata = json!({"name": self.name, "labels": {"case": self.case.to_string()}});
        json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata, "spec": value, "status": value})
    }

    fn store(&self, client: &Client) {
        if self.write.verb == WriteVerb::Create {
            return;
        }
        for subresource in ["", "/status"] {
            let path = format!("{WIDGETS}/{}{subresource}?fieldManager=first", self.name);
            client
                .apply(&path, &self.object(&self.write.stored))
                .succeeds();
        }
    }

    /// Sends the write as a dry-run, so that each installation sees the same stored object.
    fn dry_run(&self, client: &Client) -> Reply {
        const QUERY: &str = "dryRun=All&fieldManager=second";
        let path = format!("{WIDGETS}/{}", self.name);
        let mut object = self.object(&self.write.incoming);
        match self.write.verb {
            WriteVerb::Create => client.post(&format!("{WIDGETS}?{QUERY}"), &object),
            WriteVerb::Replace => {
                object["metadata"] = client.get(&path).succeeds()["metadata"].take();
                client.put(&format!("{path}?{QUERY}"), &object)
            }
            WriteVerb::Apply => client.apply(&format!("{path}?{QUERY}&force=true"), &object),
            WriteVerb::ApplyStatus => {
                client.apply(&format!("{path}/status?{QUERY}&force=true"), &object)
            }
            WriteVerb::Delete => client.delete(&format!("{path}?dryRun=All")),
        }
    }
}

fn denier_of(reply: &Reply) -> Option<&str> {
    let (start, _) = reply.text.split_once(" denied the request")?;
    start.rsplit(' ').next()
}

/// All that a client learns from a reply, without timestamps and the order that follows from them.
fn answer_in(reply: &Reply) -> Value {
    let body = reply.json();
    let entries = body["metadata"]["managedFields"]
        .as_array()
        .into_iter()
        .flatten();
    let owner = |entry: &Value| {
        json!([entry["manager"], entry["subresource"], entry["fieldsV1"]]).to_string()
    };
    let mut owners: Vec<_> = entries.map(owner).collect();
    owners.sort();
    let mut warnings = reply.warnings.clone();
    warnings.sort();
    json!({"code": reply.code, "message": body["message"], "warnings": warnings, "spec": body["spec"], "status": body["status"], "owners": owners})
}
