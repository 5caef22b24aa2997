//! A mock API server on loopback, for responses that a real one cannot give on demand.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::TestDir;

/// The bearer token in the mock server's kubeconfig.
pub const TOKEN: &str = "the-token";
/// The path of the Widgets in the namespace `dev`.
pub const WIDGETS: &str = "/apis/example.com/v1/namespaces/dev/widgets";
/// The path of the CRDs.
pub const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

/// A request that the mock server received.
#[derive(Clone, Debug)]
pub struct Request {
    /// The HTTP method.
    pub method: String,
    /// The path, without the query.
    pub path: String,
    /// The query parameters, each as `name=value`.
    pub query: Vec<String>,
    /// The headers, each as `name: value` with the name in lower case.
    pub headers: Vec<String>,
    /// The JSON body, or null.
    pub body: Value,
}

/// A response of the mock server.
pub struct Response {
    code: u16,
    headers: String,
    body: String,
}

impl Request {
    /// Whether the request has this query parameter or header.
    pub fn has(&self, parameter: &str) -> bool {
        self.query
            .iter()
            .chain(&self.headers)
            .any(|given| given == parameter)
    }

    /// Whether this is a server-side apply.
    pub fn is_apply(&self) -> bool {
        self.method == "PATCH"
    }
}

impl Response {
    /// A 200 with this body.
    pub fn ok(body: Value) -> Response {
        Response::raw(200, body)
    }

    /// A Kubernetes `Status` with this code.
    pub fn failure(code: u16, message: &str) -> Response {
        Response::raw(
            code,
            json!({"kind": "Status", "code": code, "message": message}),
        )
    }

    /// A response with any body.
    pub fn raw(code: u16, body: impl ToString) -> Response {
        let (headers, body) = (String::new(), body.to_string());
        Response {
            code,
            headers,
            body,
        }
    }

    /// Adds a header, given as `Name: value`.
    pub fn with_header(mut self, header: &str) -> Response {
        self.headers += &format!("{header}\r\n");
        self
    }
}

/// A running mock server. Dropping it asserts that it received only reads and dry-runs.
pub struct MockCluster {
    /// The server's address.
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl MockCluster {
    /// Starts a server that holds `objects` by path, and writes its kubeconfig into the directory.
    ///
    /// `special` may answer a request before the default handler does.
    pub fn start(
        dir: &TestDir,
        objects: &[(&str, Value)],
        special: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static,
    ) -> MockCluster {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        dir.write(
            "kubeconfig",
            kubeconfig(&url, json!({"token": TOKEN})).to_string(),
        );
        let objects: BTreeMap<_, _> = objects
            .iter()
            .map(|(path, object)| (path.to_string(), object.clone()))
            .collect();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let answer = Arc::new(move |request: Request| {
            log.lock().unwrap().push(request.clone());
            special(&request).unwrap_or_else(|| default_response(&request, &objects))
        });
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let answer = answer.clone();
                thread::spawn(move || serve(&stream, &*answer));
            }
        });
        MockCluster { url, requests }
    }

    /// All requests so far, in order.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// The requests so far for one path.
    pub fn requests_for(&self, path: &str) -> Vec<Request> {
        self.requests()
            .into_iter()
            .filter(|request| request.path == path)
            .collect::<Vec<_>>()
    }
}

impl Drop for MockCluster {
    fn drop(&mut self) {
        for request in self.requests().iter().filter(|_| !thread::panicking()) {
            assert!(
                request.method == "GET" || request.has("dryRun=All"),
                "{request:?}"
            );
        }
    }
}

/// A kubeconfig with one context, `test`, in the namespace `dev`.
pub fn kubeconfig(server: &str, user: Value) -> Value {
    json!({
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "dev"}}],
        "clusters": [{"name": "test", "cluster": {"server": server}}],
        "users": [{"name": "test", "user": user}],
    })
}

fn default_response(request: &Request, objects: &BTreeMap<String, Value>) -> Response {
    let kind = |kind: &str, is_namespaced: bool, short: &str| json!({"kind": kind, "name": format!("{}s", kind.to_lowercase()), "namespaced": is_namespaced, "shortNames": [short]});
    let kinds = |all: &[Value]| Response::ok(json!({"resources": all}));
    let group = |version: &str| json!({"versions": [{"groupVersion": version}]});
    let stored = objects.get(&request.path);
    match (request.method.as_str(), request.path.as_str()) {
        (_, "/apis") => {
            Response::ok(json!({"groups": [group("broken.example/v1"), group("example.com/v1")]}))
        }
        (_, "/api/v1") => kinds(&[kind("Secret", true, "sec"), kind("Namespace", false, "ns")]),
        (_, "/apis/example.com/v1") => kinds(&[kind("Widget", true, "wd")]),
        (_, "/apis/broken.example/v1") => {
            Response::raw(503, "service unavailable").with_header("Retry-After: 0")
        }
        (_, "/apis/authentication.k8s.io/v1/selfsubjectreviews") => {
            Response::ok(json!({"status": {"userInfo": {"username": "me", "groups": ["mine"]}}}))
        }
        ("GET", _) => stored.map_or_else(
            || Response::failure(404, "not found"),
            |object| Response::ok(object.clone()),
        ),
        _ => {
            let mut result = stored.cloned().unwrap_or_default();
            json_patch::merge(&mut result, &request.body);
            Response::ok(result)
        }
    }
}

fn serve(mut stream: &TcpStream, answer: &dyn Fn(Request) -> Response) -> Option<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let Response {
            code,
            headers,
            body,
        } = answer(read_request(&mut reader)?);
        let length = body.len();
        let text = format!("HTTP/1.1 {code} X\r\n{headers}Content-Length: {length}\r\n\r\n{body}");
        stream.write_all(text.as_bytes()).ok()?;
    }
}

fn read_request(reader: &mut impl BufRead) -> Option<Request> {
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let (first, headers) = head.split_first()?;
    let mut words = first.split(' ');
    let (method, target) = (words.next()?, words.next()?);
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let length = headers
        .iter()
        .find_map(|header| header.strip_prefix("content-length: "));
    let mut body = Vec::new();
    let length = length.map_or(0, |length| length.parse().unwrap());
    reader.take(length).read_to_end(&mut body).ok()?;
    Some(Request {
        method: method.to_owned(),
        path: path.to_owned(),
        query: query.split('&').map(Into::into).collect(),
        headers: headers.to_vec(),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}
