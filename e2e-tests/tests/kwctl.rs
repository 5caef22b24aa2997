//! Tests of the annotated module under the real kwctl. They are ignored where kwctl is not on PATH.

use std::fs;
use std::process::{Command, ExitCode, Output};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use field_guard_e2e::command::as_stream;
use field_guard_e2e::module::POLICY_WASM;
use field_guard_e2e::policy_server::offline_trust_config;
use field_guard_e2e::programs::{find, isolated, output_of};
use field_guard_testkit::case::{Case, cases_in};
use field_guard_testkit::cluster::{Exchange, Lookup};
use field_guard_testkit::engine::{Engine, Native, payload};
use field_guard_testkit::{files, runner};
use libtest_mimic::Arguments;
use serde_json::{Value, json};
use tempfile::TempDir;

fn main() -> ExitCode {
    let test = |name: &str, body: fn(&Kwctl)| match find("kwctl") {
        Some(_) => runner::test(name, move || body(&Kwctl::annotate())),
        None => runner::ignored(name, "kwctl is not on PATH".to_owned()),
    };
    let tests = vec![
        test(
            "the examples give their cases' answers",
            each_example_gives_its_cases_answers,
        ),
        test(
            "conditions read other objects",
            conditions_read_other_objects_through_the_real_host_call,
        ),
        test(
            "invalid settings are refused",
            invalid_settings_are_refused_with_their_message,
        ),
        test(
            "artifacthub-pkg.yml is up to date",
            the_artifact_hub_entry_is_what_make_regenerates,
        ),
    ];
    runner::run(&Arguments::from_args(), tests)
}

/// A folder that holds `annotated.wasm`.
struct Kwctl(TempDir);

impl Kwctl {
    /// Annotates the module, and asserts that kwctl gives no warning.
    fn annotate() -> Kwctl {
        let kwctl = Kwctl(TempDir::new().unwrap());
        kwctl.write("policy.wasm", &*POLICY_WASM);
        kwctl.write("metadata.yml", files::read("metadata.yml"));
        let output = kwctl
            .command("annotate -m metadata.yml -o annotated.wasm policy.wasm")
            .output()
            .unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
        kwctl
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = isolated("kwctl", self.0.path()).unwrap();
        command.arg("--no-color").args(arguments.split(' '));
        command
    }

    fn run(&self, policy: &str, request: &Value, lookups: &[Exchange]) -> Output {
        self.write("request.json", request.to_string());
        self.write(
            "lookups.yml",
            lookups.iter().map(recording).collect::<Value>().to_string(),
        );
        let arguments = "run -r request.json --allow-context-aware --replay-host-capabilities-interactions lookups.yml";
        let mut command = self.command(&format!("{arguments} {policy}"));
        command
            .arg("--sigstore-trust-config")
            .arg(offline_trust_config(self.0.path()).unwrap());
        command.output().unwrap()
    }

    /// Writes an example's policies with the local module, and returns them. RBAC documents are
    /// left out, since kwctl refuses them.
    fn write_example(&self, name: &str) -> Vec<Value> {
        let mut policies = files::example_policies(name);
        for policy in &mut policies {
            policy["spec"]["module"] =
                json!(format!("file://{}/annotated.wasm", self.0.path().display()));
        }
        self.write("policy.yaml", as_stream(&policies));
        policies
    }
}

/// A lookup in the format that kwctl replays.
fn recording((lookup, answer): &Exchange) -> Value {
    let Lookup {
        api_version,
        kind,
        namespace,
        name,
        field_masks,
    } = lookup;
    let field_masks = Some(field_masks).filter(|masks| !masks.is_empty());
    let mut request = json!({"api_version": api_version, "kind": kind, "field_masks": field_masks});
    let call = match (lookup.is_a_list(), namespace) {
        (false, _) => {
            (request["name"], request["disable_cache"]) = (json!(name), json!(true));
            "KubernetesGetResource"
        }
        (true, Some(_)) => "KubernetesListResourceNamespace",
        (true, None) => "KubernetesListResourceAll",
    };
    if namespace.is_some() {
        request["namespace"] = json!(namespace);
    }
    let response = match answer {
        Ok(object) => json!({"type": "Success", "payload": object}),
        Err(message) => json!({"type": "Error", "message": message}),
    };
    json!({"type": "Exchange", "request": format!("!{call} {request}"), "response": response})
}

/// Compares kwctl's AdmissionResponse with the native answer, which `tests/cases.rs` checks.
fn assert_same(case: &Case, response: &Value, expected: &Value) {
    let context = format!("{}: {response}", case.name);
    assert_eq!(response["allowed"], expected["accepted"], "{context}");
    assert_eq!(
        response["status"]["message"], expected["message"],
        "{context}"
    );
    assert_eq!(response["status"]["code"], expected["code"], "{context}");
    assert_eq!(response["warnings"], expected["warnings"], "{context}");
    assert_eq!(
        response["auditAnnotations"], expected["audit_annotations"],
        "{context}"
    );
    let patched = response["patch"].as_str().map(|patch| {
        let patch: json_patch::Patch =
            serde_json::from_slice(&BASE64_STANDARD.decode(patch).unwrap()).unwrap();
        let mut object = case.request()["object"].take();
        json_patch::patch(&mut object, &patch).unwrap();
        object
    });
    assert_eq!(
        patched.as_ref(),
        expected.get("mutated_object"),
        "{context}"
    );
}

fn each_example_gives_its_cases_answers(kwctl: &Kwctl) {
    // kwctl's clock cannot be set.
    for case in cases_in("examples")
        .into_iter()
        .filter(|case| case.now.is_none())
    {
        let policies = kwctl.write_example(case.example.as_ref().unwrap());
        // kwctl shows each policy the request as it was sent, not as an earlier policy left it.
        let answer_of = |policy: &Value| {
            let payload = payload(&policy["spec"]["settings"], &case.request());
            Native.validate(&payload, &case.cluster)
        };
        let expected: Vec<Value> = policies.iter().map(answer_of).collect();
        let output = kwctl.run("policy.yaml", &case.request(), &case.cluster.take_lookups());
        let responses = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
        let responses: Vec<Value> = responses.map(Result::unwrap).collect();
        assert_eq!(responses.len(), policies.len(), "{}: {output:?}", case.name);
        for (response, expected) in responses.iter().zip(&expected) {
            assert_same(&case, response, expected);
        }
    }
}

/// kwctl's replay is strict, so this also compares the module's host calls, and their field masks,
/// with those of the native build.
fn conditions_read_other_objects_through_the_real_host_call(kwctl: &Kwctl) {
    let mut cases = cases_in("other-objects");
    let topics = ["mask", "every field", "missing object"];
    cases.retain(|case| topics.iter().any(|topic| case.name.contains(topic)));
    assert!(cases.len() > 4);
    let lists = cases_in("lists").into_iter();
    cases.extend(lists.filter(|case| case.name.contains("namespace") && case.expect != "invalid"));
    for case in cases {
        let expected = Native.validate(&payload(&case.settings(), &case.request()), &case.cluster);
        let lookups = case.cluster.take_lookups();
        let grant =
            |(lookup, _): &Exchange| json!({"apiVersion": lookup.api_version, "kind": lookup.kind});
        let mut policy = kwctl.write_example("frozen-labels").remove(0);
        policy["spec"]["settings"] = case.settings();
        policy["spec"]["contextAwareResources"] = lookups.iter().map(grant).collect();
        kwctl.write("policy.yaml", as_stream(&[policy]));
        let output = kwctl.run("policy.yaml", &case.request(), &lookups);
        let response = serde_json::from_slice(&output.stdout);
        let response = response.unwrap_or_else(|_| panic!("{}: {output:?}", case.name));
        assert_same(&case, &response, &expected);
    }
}

fn invalid_settings_are_refused_with_their_message(kwctl: &Kwctl) {
    let request = files::recorded("template-deleted.json");
    for case in cases_in("invalid-settings") {
        kwctl.write("settings.json", case.settings().to_string());
        let output = kwctl.run("-s settings.json annotated.wasm", &request, &[]);
        let message = case.run(&Native).unwrap()["message"].take();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && stderr.contains(message.as_str().unwrap()),
            "{}: {stderr}",
            case.name
        );
    }
}

fn the_artifact_hub_entry_is_what_make_regenerates(kwctl: &Kwctl) {
    kwctl.write("questions-ui.yml", files::read("questions-ui.yml"));
    kwctl.write("Makefile", files::read("Makefile"));
    let mut make = isolated("make", kwctl.0.path()).unwrap();
    make.env("PATH", std::env::var_os("PATH").unwrap());
    let with_kwctl = format!("TOOLS={}", files::root().join(".tools").display());
    output_of(make.args(["artifacthub-pkg.yml", &with_kwctl])).unwrap();
    let mut fresh = files::yaml(&files::read(kwctl.0.path().join("artifacthub-pkg.yml")));
    let committed = files::yaml(&files::read("artifacthub-pkg.yml"));
    fresh["createdAt"] = committed["createdAt"].clone();
    assert_eq!(committed, fresh, "run make artifacthub-pkg.yml");
}
