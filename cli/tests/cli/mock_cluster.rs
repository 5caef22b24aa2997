//! A small API server on loopback, for what a real one cannot be made to do on demand.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::Desk;

pub const TOKEN: &str = "the-token";
pub const WIDGETS: &str = "/apis/example.com/v1/namespaces/dev/widgets";
pub const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: Vec<String>,
    /// Each as `name: value`, with the name in lower case.
    pub headers: Vec<String>,
    pub body: Value,
}

pub struct Answer {
    code: u16,
    headers: String,
    body: String,
}

impl Request {
    pub fn has(&self, parameter: &str) -> bool {
        self.query
            .iter()
            .chain(&self.headers)
            .any(|it| it == parameter)
    }

    pub fn is_apply(&self) -> bool {
        self.method == "PATCH"
    }
}

impl Answer {
    pub fn ok(body: Value) -> Answer {
        Answer::raw(200, body)
    }

    pub fn failure(code: u16, message: &str) -> Answer {
        Answer::raw(
            code,
            json!({"kind": "Status", "code": code, "message": message}),
        )
    }

    pub fn raw(code: u16, body: impl ToString) -> Answer {
        let (headers, body) = (String::new(), body.to_string());
        Answer {
            code,
            headers,
            body,
        }
    }

    pub fn with(mut self, header: &str) -> Answer {
        self.headers += &format!("{header}\r\n");
        self
    }
}

/// When it is dropped, it asserts that it got nothing but reads and dry-runs.
pub struct MockCluster {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl MockCluster {
    /// It holds `objects`, by path. `special` may answer a request first.
    pub fn start(
        desk: &Desk,
        objects: &[(&str, Value)],
        special: impl Fn(&Request) -> Option<Answer> + Send + Sync + 'static,
    ) -> MockCluster {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        desk.put(
            "kubeconfig",
            kubeconfig(&url, json!({"token": TOKEN})).to_string(),
        );
        let objects = BTreeMap::from_iter(objects.iter().map(|it| (it.0.to_owned(), it.1.clone())));
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let answer = Arc::new(move |request: Request| {
            log.lock().unwrap().push(request.clone());
            special(&request).unwrap_or_else(|| usual_answer(&request, &objects))
        });
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let answer = answer.clone();
                thread::spawn(move || serve(&stream, &*answer));
            }
        });
        MockCluster { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn requests_for(&self, path: &str) -> Vec<Request> {
        Vec::from_iter(self.requests().into_iter().filter(|it| it.path == path))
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

pub fn kubeconfig(server: &str, user: Value) -> Value {
    json!({
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "dev"}}],
        "clusters": [{"name": "test", "cluster": {"server": server}}],
        "users": [{"name": "test", "user": user}],
    })
}

fn usual_answer(request: &Request, objects: &BTreeMap<String, Value>) -> Answer {
    let kind = |kind: &str, is_namespaced: bool, short: &str| json!({"kind": kind, "name": format!("{}s", kind.to_lowercase()), "namespaced": is_namespaced, "shortNames": [short]});
    let kinds = |all: &[Value]| Answer::ok(json!({"resources": all}));
    let group = |it: &str| json!({"versions": [{"groupVersion": it}]});
    let stored = objects.get(&request.path);
    match (request.method.as_str(), request.path.as_str()) {
        (_, "/apis") => {
            Answer::ok(json!({"groups": [group("broken.example/v1"), group("example.com/v1")]}))
        }
        (_, "/api/v1") => kinds(&[kind("Secret", true, "sec"), kind("Namespace", false, "ns")]),
        (_, "/apis/example.com/v1") => kinds(&[kind("Widget", true, "wd")]),
        (_, "/apis/broken.example/v1") => {
            Answer::raw(503, "service unavailable").with("Retry-After: 0")
        }
        (_, "/apis/authentication.k8s.io/v1/selfsubjectreviews") => {
            Answer::ok(json!({"status": {"userInfo": {"username": "me", "groups": ["mine"]}}}))
        }
        ("GET", _) => stored.map_or_else(
            || Answer::failure(404, "not found"),
            |it| Answer::ok(it.clone()),
        ),
        _ => {
            let mut result = stored.cloned().unwrap_or_default();
            json_patch::merge(&mut result, &request.body);
            Answer::ok(result)
        }
    }
}

fn serve(mut stream: &TcpStream, answer: &dyn Fn(Request) -> Answer) -> Option<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let Answer {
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
    let head = Vec::from_iter(lines.take_while(|it| !it.is_empty()));
    let (first, headers) = head.split_first()?;
    let mut words = first.split(' ');
    let (method, target) = (words.next()?, words.next()?);
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let length = headers
        .iter()
        .find_map(|it| it.strip_prefix("content-length: "));
    let mut body = Vec::new();
    let length = length.map_or(0, |it| it.parse().unwrap());
    reader.take(length).read_to_end(&mut body).ok()?;
    Some(Request {
        method: method.to_owned(),
        path: path.to_owned(),
        query: query.split('&').map(Into::into).collect(),
        headers: headers.to_vec(),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}
