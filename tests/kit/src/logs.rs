//! Log lines in the forms that policy-server and the API server write. The cluster tests read real ones.

use serde_json::{Value, json};

/// The timestamp of every line.
pub const TIME: &str = "2026-03-01T10:00:00.123456Z";

/// A line of policy-server's text form that has no record.
pub const OTHER_TEXT_LINE: &str = r#"2026-03-01T10:00:00.123456Z  INFO validation{host="policy-server-0" policy_id="clusterwide-other" kind="Pod" name="web" operation="CREATE"}:policy_log{self=EvaluationContext { policy_id: "clusterwide-other" }}: policy_log: starting validation data={"line":20}"#;
/// A line of policy-server's JSON form that has no record.
pub const OTHER_JSON_LINE: &str = r#"{"timestamp":"2026-03-01T10:00:00.123456Z","level":"INFO","fields":{"message":"starting validation","data":"{\"line\":20}"},"target":"policy_log","spans":[{"host":"policy-server-0","kind":"Pod","name":"web","operation":"CREATE"}]}"#;
/// An audit event that has no record.
pub const OTHER_AUDIT_EVENT: &str = r#"{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"Metadata","stage":"ResponseComplete","requestURI":"/api/v1/namespaces/dev/pods","verb":"list","user":{"username":"dev-user","groups":["system:authenticated"]},"responseStatus":{"code":200},"requestReceivedTimestamp":"2026-03-01T10:00:00.123456Z","annotations":{"authorization.k8s.io/decision":"allow"}}"#;

/// A record in policy-server's text form.
pub fn text_line(record: &Value) -> String {
    let name = record["object"]["name"].as_str().expect("a name");
    let spans = format!(
        r#"validation{{policy_id="clusterwide-guard" name={name:?}}}:policy_log{{self=EvaluationContext {{ policy_id: "clusterwide-guard" }}}}"#
    );
    let data = json!({"fieldGuard": record});
    format!("{TIME}  WARN {spans}: policy_log: field-guard-violation data={data}")
}

/// A record in policy-server's JSON form.
pub fn json_line(record: &Value) -> String {
    let data = json!({"fieldGuard": record}).to_string();
    let fields = json!({"message": "field-guard-violation", "data": data});
    json!({"timestamp": TIME, "level": "WARN", "fields": fields, "target": "policy_log"})
        .to_string()
}

/// A record in an audit event.
pub fn audit_event(record: &Value) -> String {
    let key = "clusterwide-guard.kubewarden.admission/field-guard-violation";
    let mut event: Value = serde_json::from_str(OTHER_AUDIT_EVENT).expect("JSON");
    event["annotations"][key] = json!(record.to_string());
    event.to_string()
}
