//! Kubeconfigs, each given to both kubectl and the command.
//!
//! No user here may list nodes, so the server's refusal shows who it took the client for.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::{fs, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::helpers::{run, with};
use crate::test_cluster::TestCluster;

/// The token of [`ACCOUNT`].
const TOKEN: &str = "policy-server";
const ACCOUNT: &str = "system:serviceaccount:kubewarden:policy-server";
/// A kubeconfig that is not in the working directory, so that relative paths are put to the test.
const FLAG: &str = "--kubeconfig kube/config";

/// Each way to give credentials leads to the same user as in kubectl.
pub fn credentials(cluster: &TestCluster) {
    let ann = cluster.api.certificates.client("ann").unwrap();
    let old = cluster.api.certificates.client_v1("old").unwrap();
    write(cluster, "token", &format!("{TOKEN}\r\n"));
    write(cluster, "old.crt", &old.certificate);
    write(cluster, "old.key", &old.key);
    let plugin = |status: Value| {
        let version = "client.authentication.k8s.io/v1beta1";
        let output = json!({"apiVersion": version, "kind": "ExecCredential", "status": status});
        let env = json!([{"name": "OUTPUT", "value": output.to_string()}]);
        json!({"apiVersion": version, "command": "/bin/sh", "args": ["-c", r#"printf %s "$OUTPUT""#], "env": env})
    };
    let with_token =
        plugin(json!({"token": TOKEN, "clientCertificateData": "", "clientKeyData": ""}));
    let with_certificate =
        plugin(json!({"clientCertificateData": old.certificate, "clientKeyData": old.key}));
    let (certificate, key) = (wrapped(&ann.certificate), wrapped(&ann.key));
    for (user, name) in [
        (json!({"tokenFile": "token"}), ACCOUNT),
        (json!({"tokenFile": "token", "token": "admin"}), ACCOUNT),
        (json!({"tokenFile": "lost", "token": TOKEN}), ACCOUNT),
        (json!({"token": TOKEN, "exec": with_certificate}), ACCOUNT),
        (
            json!({"token": "", "tokenFile": "", "username": "", "password": "", "client-key": "", "as": "", "exec": with_token}),
            ACCOUNT,
        ),
        (json!({"exec": with_certificate}), "old"),
        (
            json!({"client-certificate": "old.crt", "client-key": "old.key", "client-key-data": ""}),
            "old",
        ),
        (
            json!({"client-certificate-data": certificate, "client-key-data": key, "exec": plugin(json!({}))}),
            "ann",
        ),
        (
            json!({"token": "admin", "as": "bob", "as-uid": "7", "as-groups": ["a"], "as-user-extra": {"example.com/b": ["c"]}}),
            "bob",
        ),
    ] {
        write_kubeconfig(cluster, json!({"certificate-authority": "../ca.crt"}), user);
        assert_both_are(cluster, name);
    }

    let user = json!({"client-certificate": "old.crt", "client-key-data": key});
    write_kubeconfig(cluster, json!({"certificate-authority": "../ca.crt"}), user);
    assert!(kubectl(cluster).contains("does not match"));
    assert_says(cluster, "the client key does not belong");
}

/// A server is trusted if kubectl trusts it, and only then.
pub fn servers(cluster: &TestCluster) {
    let named = |name: &str, authority: &str| json!({"tls-server-name": name, "certificate-authority": format!("../{authority}.crt")});
    let authority = wrapped(&cluster.api.certificates.authority.pem());
    let (proxy, logins) = start_proxy(cluster);
    for server in [
        json!({"certificate-authority-data": authority, "certificate-authority": "", "tls-server-name": "", "proxy-url": ""}),
        json!({"certificate-authority-data": "", "insecure-skip-tls-verify": true}),
        json!({"certificate-authority": "../server.crt"}),
        json!({"certificate-authority": "../ca.crt", "proxy-url": format!("http://me:p%40ss@{proxy}")}),
        named("own-ca.test", "own-ca.test"),
        named("sub-ca.test", "sub-ca.test"),
    ] {
        write_kubeconfig(cluster, server, json!({"token": TOKEN}));
        assert_both_are(cluster, ACCOUNT);
    }
    let logins: Vec<_> = logins.try_iter().collect();
    let expected = BASE64_STANDARD.encode("me:p@ss");
    assert!(
        logins.len() >= 2 && logins.iter().all(|login| *login == expected),
        "{logins:?}"
    );

    for (server, message) in [
        (
            json!({"certificate-authority": "../own-ca.test.crt"}),
            "not signed by a trusted CA",
        ),
        (named("unknown.test", "ca"), "not valid for name"),
        (
            named("misnamed.test", "misnamed.test"),
            "not valid for name",
        ),
        (named("expired.test", "expired.test"), "certificate expired"),
        (named("own-ca.test", "ca"), "is marked as a CA"),
    ] {
        write_kubeconfig(cluster, server, json!({"token": TOKEN}));
        let refusal = kubectl(cluster);
        assert!(refusal.contains("x509: "), "{message}: {refusal}");
        assert_says(cluster, message);
    }

    // The one difference: Go also accepts a CA certificate that a trusted CA has signed.
    write_kubeconfig(cluster, named("sub-ca.test", "ca"), json!({"token": TOKEN}));
    assert!(kubectl(cluster).contains(ACCOUNT));
    assert_says(cluster, "is marked as a CA; add that very certificate");
}

/// Asserts that the server takes both kubectl and the command for this user.
#[track_caller]
fn assert_both_are(cluster: &TestCluster, user: &str) {
    let refusal = format!("User \"{user}\" cannot list resource \"nodes\"");
    let said = kubectl(cluster);
    let kubeconfig = fs::read_to_string(cluster.api.folder().join("kube/config")).unwrap();
    assert!(said.contains(&refusal), "{said}{kubeconfig}");
    assert_says(cluster, &refusal);
}

#[track_caller]
fn assert_says(cluster: &TestCluster, text: &str) {
    run(cluster, &format!("owners nodes {FLAG}"), 2, &[text]);
}

/// kubectl's error when it lists nodes.
fn kubectl(cluster: &TestCluster) -> String {
    let arguments = format!("{FLAG} get --raw /api/v1/nodes");
    cluster.admin.run(&arguments).stderr
}

fn write_kubeconfig(cluster: &TestCluster, server: Value, user: Value) {
    let kubeconfig = json!({
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": with(json!({"server": cluster.api.url()}), server)}],
        "users": [{"name": "u", "user": user}],
    });
    write(cluster, "config", &kubeconfig.to_string());
}

/// Writes a file into the kubeconfig's folder.
fn write(cluster: &TestCluster, name: &str, content: &str) {
    let folder = cluster.api.folder().join("kube");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(name), content).unwrap();
}

/// Base64 in lines of 76 characters, as the `base64` command prints it.
fn wrapped(text: &str) -> String {
    let lines = text.as_bytes().chunks(57);
    lines
        .map(|line| BASE64_STANDARD.encode(line) + "\n")
        .collect()
}

/// Starts an HTTP proxy that leads only to the API server. Returns its address, and the login that
/// each client sends.
fn start_proxy(cluster: &TestCluster) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let target = cluster.api.url().replace("https://", "");
    let (sender, logins) = mpsc::channel();
    thread::spawn(move || -> io::Result<()> {
        for client in listener.incoming() {
            let mut client = client?;
            let lines = BufReader::new(&client).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let login = head.iter().find_map(|line| line.split_once(": Basic "));
            let _ = sender.send(login.unwrap_or_default().1.to_owned());
            let server = TcpStream::connect(&target)?;
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            let upstream = (client.try_clone()?, server.try_clone()?);
            for (mut from, mut to) in [upstream, (server, client)] {
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
        Ok(())
    });
    (address, logins)
}
