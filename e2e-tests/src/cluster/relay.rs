//! A TCP relay between the real policy-server and the API server, which can make a lookup slow.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use serde_json::Value;

use super::ApiServer;
use super::api_server::POLICY_SERVER_TOKEN;

/// A running relay. Until it is dropped, policy-server's kubeconfig points at it.
pub struct Relay {
    next_delay: Arc<Mutex<Duration>>,
    kubeconfig: PathBuf,
    original: String,
}

impl Relay {
    /// Starts the relay, and points policy-server's kubeconfig at it.
    pub fn start(api: &ApiServer) -> Result<Relay> {
        let kubeconfig = api.folder().join(POLICY_SERVER_TOKEN);
        let original = fs::read_to_string(&kubeconfig)?;
        let mut config: Value = serde_json::from_str(&original)?;
        let url = &mut config["clusters"][0]["cluster"]["server"];
        let address = url.as_str().and_then(|url| url.strip_prefix("https://"));
        let address = address.context("the kubeconfig has no server")?.to_owned();
        let listener = TcpListener::bind("127.0.0.1:0")?;
        *url = format!("https://{}", listener.local_addr()?).into();
        fs::write(&kubeconfig, config.to_string())?;

        let next_delay = Arc::new(Mutex::new(Duration::ZERO));
        thread::spawn({
            let next_delay = next_delay.clone();
            move || {
                for client in listener.incoming().flatten() {
                    let (address, next_delay) = (address.clone(), next_delay.clone());
                    thread::spawn(move || forward(client, &address, &next_delay));
                }
            }
        });
        Ok(Relay {
            next_delay,
            kubeconfig,
            original,
        })
    }

    /// Holds back the next bytes that policy-server sends.
    pub fn delay_next_request(&self, delay: Duration) {
        *self.next_delay.lock().unwrap() = delay;
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        fs::write(&self.kubeconfig, &self.original).expect("the kubeconfig is writable");
    }
}

fn forward(mut client: TcpStream, address: &str, next_delay: &Mutex<Duration>) -> io::Result<()> {
    let mut server = TcpStream::connect(address)?;
    let (mut from_server, mut to_client) = (server.try_clone()?, client.try_clone()?);
    thread::spawn(move || io::copy(&mut from_server, &mut to_client));
    let mut buffer = [0; 4096];
    loop {
        let length = client.read(&mut buffer)?;
        if length == 0 {
            return server.shutdown(Shutdown::Both);
        }
        let delay = std::mem::take(&mut *next_delay.lock().unwrap());
        thread::sleep(delay);
        server.write_all(&buffer[..length])?;
    }
}
