//! A replacement for policy-server where that is not installed: HTTPS in front of the waPC host.

use std::io::BufReader;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use field_guard_testkit::engine::{Engine, payload};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Map, Value, json};

use super::certificates::crypto_provider;
use super::lookup::ClusterAccess;
use super::{ApiServer, Client};
use crate::http::{read_message, write_message};
use crate::module::POLICY;

const MAY_NOT_MUTATE: &str = "The policy attempted to mutate the request, but it is currently \
                              configured to not allow mutations.";

/// A running adapter. It stops when this is dropped.
pub struct Adapter {
    /// Its port on 127.0.0.1.
    pub port: u16,
    is_stopped: Arc<AtomicBool>,
    listening: Option<JoinHandle<()>>,
}

/// What the adapter's connections share.
struct Service {
    tls: Arc<ServerConfig>,
    /// The policies by ID, as in policy-server's `policies.yml`.
    policies: Map<String, Value>,
    client: Client,
}

impl Adapter {
    /// Validates each policy's settings, and starts to serve the policies.
    pub fn start(api: &ApiServer, policies: Map<String, Value>) -> Result<Adapter> {
        for (id, policy) in &policies {
            let answer = POLICY.validate_settings(policy["settings"].to_string().as_bytes());
            ensure!(answer["valid"] == true, "{id}: {answer}");
        }
        let certificates = &api.certificates;
        let key = PrivatePkcs8KeyDer::from(certificates.server_key.serialize_der());
        let tls = ServerConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth();
        let tls =
            Arc::new(tls.with_single_cert(vec![certificates.server.der().clone()], key.into())?);
        let service = Arc::new(Service {
            tls,
            policies,
            client: api.policy_server_client(),
        });

        let listener = TcpListener::bind("127.0.0.1:0")?;
        let port = listener.local_addr()?.port();
        let is_stopped = Arc::new(AtomicBool::new(false));
        let listening = thread::spawn({
            let is_stopped = is_stopped.clone();
            move || service.listen(listener, &is_stopped)
        });
        Ok(Adapter {
            port,
            is_stopped,
            listening: Some(listening),
        })
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees the flag.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
        let _ = self.listening.take().map(JoinHandle::join);
    }
}

impl Service {
    fn listen(self: Arc<Self>, listener: TcpListener, is_stopped: &AtomicBool) {
        let mut connections = Vec::new();
        let streams = listener.incoming().flatten();
        for stream in streams.take_while(|_| !is_stopped.load(Ordering::SeqCst)) {
            connections.extend(stream.try_clone());
            let service = self.clone();
            thread::spawn(move || service.serve(stream));
        }
        // The API server keeps its connections, and would go on being answered through them.
        for connection in connections {
            let _ = connection.shutdown(Shutdown::Both);
        }
    }

    fn serve(&self, stream: TcpStream) -> Result<()> {
        stream.set_nodelay(true)?;
        let mut stream = BufReader::new(StreamOwned::new(
            ServerConnection::new(self.tls.clone())?,
            stream,
        ));
        while let Some((request_line, body)) = read_message(&mut stream)? {
            let id = request_line
                .strip_prefix("POST /validate/")
                .and_then(|rest| rest.split(['?', ' ']).next());
            let (status, body) = match self.review(id.unwrap_or_default(), &body) {
                Ok(review) => ("HTTP/1.1 200 OK", review.to_string()),
                Err(error) => (
                    "HTTP/1.1 500 Internal Server Error",
                    json!({"message": error.to_string()}).to_string(),
                ),
            };
            write_message(stream.get_mut(), status, body.as_bytes())?;
        }
        Ok(())
    }

    /// Answers an AdmissionReview as policy-server would.
    fn review(&self, id: &str, body: &[u8]) -> Result<Value> {
        let policy = self.policies.get(id).context("no such policy")?;
        let request = &serde_json::from_slice::<Value>(body)?["request"];
        let (client, granted) = (self.client.clone(), policy["contextAwareResources"].clone());
        let answer = POLICY.call(
            "validate",
            &payload(&policy["settings"], request),
            ClusterAccess { client, granted },
        )?;
        let answer: Value = serde_json::from_slice(&answer.answer)?;

        let mut response = json!({
            "uid": request["uid"],
            "allowed": answer["accepted"],
            "status": {"message": answer["message"], "code": answer["code"]},
            "warnings": answer["warnings"],
            "auditAnnotations": answer["audit_annotations"],
        });
        let patch = answer
            .get("mutated_object")
            .map(|object| json_patch::diff(&request["object"], object));
        match patch.filter(|patch| !patch.is_empty()) {
            _ if policy["policyMode"] == "monitor" => {
                response["allowed"] = json!(true);
                response["status"] = Value::Null;
            }
            None => {}
            Some(patch) if policy["allowedToMutate"] == true => {
                response["patchType"] = json!("JSONPatch");
                response["patch"] = json!(BASE64_STANDARD.encode(serde_json::to_vec(&patch)?));
            }
            Some(_) => {
                response["allowed"] = json!(false);
                response["status"] = json!({"message": format!("Request rejected by policy {id}. {MAY_NOT_MUTATE}")});
            }
        }
        Ok(
            json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}),
        )
    }
}
