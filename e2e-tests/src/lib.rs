//! Ways to run the built module: under a waPC host, in policy-server, and behind an API server.

pub mod cluster;
pub mod command;
pub mod http;
pub mod module;
pub mod policy_server;
pub mod programs;
pub mod wapc;
