//! Stands in for policy-server where that is not installed: HTTPS in front of the waPC host.

use std::io::BufReader;
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use field_guard_testkit::cluster::Lookup;
use field_guard_testkit::engine::{Engine, payload};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Map, Value, json};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::ApiServer;
use super::api_server::POLICY_SERVER_TOKEN;
use crate::http::{read_message, write_message};
use crate::module::POLICY;

pub struct Adapter {
    pub port: u16,
    is_stopped: Arc<AtomicBool>,
}

struct Service {
    tls: Arc<ServerConfig>,
    /// As in policy-server's `policies.yml`.
    policies: Map<String, Value>,
    api: ApiClient,
}

impl Adapter {
    pub fn start(api: &ApiServer, policies: Map<String, Value>) -> Result<Adapter> {
        for (id, policy) in &policies {
            let answer = POLICY.validate_settings(policy["settings"].to_string().as_bytes());
            ensure!(answer["valid"] == true, "{id}: {answer}");
        }
        let certificates = &api.certificates;
        let key = PrivatePkcs8KeyDer::from(certificates.server_key.serialize_der());
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, which loopback can do without"
        )]
        let tls =
            ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let tls = tls
            .with_safe_default_protocol_versions()?
            .with_no_client_auth();
        let tls =
            Arc::new(tls.with_single_cert(vec![certificates.server.der().clone()], key.into())?);
        let service = Arc::new(Service {
            tls,
            policies,
            api: ApiClient::new(api),
        });

        let listener = TcpListener::bind("127.0.0.1:0")?;
        let port = listener.local_addr()?.port();
        let is_stopped = Arc::new(AtomicBool::new(false));
        let adapter = Adapter {
            port,
            is_stopped: is_stopped.clone(),
        };
        thread::spawn(move || {
            for stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !is_stopped.load(Ordering::SeqCst))
            {
                let service = service.clone();
                thread::spawn(move || service.serve(stream));
            }
        });
        Ok(adapter)
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees the flag.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

impl Service {
    fn serve(&self, stream: TcpStream) -> Result<()> {
        let mut stream = BufReader::new(StreamOwned::new(
            ServerConnection::new(self.tls.clone())?,
            stream,
        ));
        while let Some((request_line, body)) = read_message(&mut stream)? {
            let id = request_line
                .strip_prefix("POST /validate/")
                .and_then(|it| it.split(['?', ' ']).next());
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

    fn review(&self, id: &str, body: &[u8]) -> Result<Value> {
        let policy = self.policies.get(id).context("no such policy")?;
        let request = &serde_json::from_slice::<Value>(body)?["request"];
        let (api, granted) = (self.api.clone(), policy["contextAwareResources"].clone());
        let answer = POLICY.call(
            "validate",
            &payload(&policy["settings"], request),
            move |it| api.get(&it, &granted),
        )?;
        let answer: Value = serde_json::from_slice(&answer)?;

        let mut response = json!({
            "uid": request["uid"],
            "allowed": answer["accepted"],
            "status": {"message": answer["message"], "code": answer["code"]},
            "warnings": answer["warnings"],
            "auditAnnotations": answer["audit_annotations"],
        });
        let patch = answer
            .get("mutated_object")
            .map(|it| json_patch::diff(&request["object"], it));
        match patch.filter(|patch| !patch.is_empty()) {
            None => {}
            Some(patch) if policy["allowedToMutate"] == true => {
                response["patchType"] = json!("JSONPatch");
                response["patch"] = json!(BASE64_STANDARD.encode(serde_json::to_vec(&patch)?));
            }
            Some(_) => {
                response["allowed"] = json!(false);
                response["status"] = json!({"message": "the policy is not allowed to mutate"});
            }
        }
        Ok(
            json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}),
        )
    }
}

/// Makes look-ups under policy-server's account, and fails in policy-server's words.
#[derive(Clone)]
struct ApiClient {
    agent: ureq::Agent,
    url: String,
}

impl ApiClient {
    fn new(api: &ApiServer) -> Self {
        let authority = Certificate::from_der(api.certificates.authority.der()).to_owned();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&[authority]))
            .build();
        let config = ureq::Agent::config_builder()
            .tls_config(tls)
            .proxy(None)
            .http_status_as_error(false);
        ApiClient {
            agent: config.build().into(),
            url: api.url.clone(),
        }
    }

    fn get(&self, lookup: &Lookup, granted: &Value) -> Result<(), String> {
        let Lookup {
            api_version,
            kind,
            namespace,
            name,
        } = lookup;
        let wanted = json!({"apiVersion": api_version, "kind": kind});
        if !granted
            .as_array()
            .is_some_and(|granted| granted.contains(&wanted))
        {
            return Err(format!(
                "Policy has not been granted access to Kubernetes {api_version}/{kind} resources."
            ));
        }
        let group = if api_version == "v1" {
            "/api/v1".to_owned()
        } else {
            format!("/apis/{api_version}")
        };
        let discovery = match self.fetch(&group)? {
            (200, discovery) => discovery,
            (code, _) => {
                return Err(format!(
                    "error finding resource {api_version} / {kind}: ApiError: code: {code}"
                ));
            }
        };
        let resource = discovery["resources"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|it| it["kind"] == *kind);
        let resource = resource.ok_or(format!("Cannot find resource {api_version}/{kind}"))?;
        let scope = match (resource["namespaced"] == true, namespace) {
            (false, _) => String::new(),
            (true, Some(namespace)) => format!("/namespaces/{namespace}"),
            (true, None) => {
                return Err(format!(
                    "Resource {api_version}/{kind} is namespaced, but no namespace was provided"
                ));
            }
        };
        match self.fetch(&format!(
            "{group}{scope}/{}/{name}",
            resource["name"].as_str().unwrap_or_default()
        ))? {
            (200, _) => Ok(()),
            (404, _) => Err(lookup.not_found()),
            (code, status) => Err(format!(
                "ApiError: {} (Status {{ code: {code} }})",
                status["message"]
            )),
        }
    }

    fn fetch(&self, path: &str) -> Result<(u16, Value), String> {
        let request = self.agent.get(format!("{}{path}", self.url));
        let response = request
            .header("Authorization", format!("Bearer {POLICY_SERVER_TOKEN}"))
            .call();
        let mut response = response.or(Err("ServiceError: client error (Connect)"))?;
        let body = serde_json::from_reader(response.body_mut().as_reader()).unwrap_or_default();
        Ok((response.status().as_u16(), body))
    }
}
