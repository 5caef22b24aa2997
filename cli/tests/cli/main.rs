//! Tests of the `field-guard` command, run as users run it, with a module for each subcommand.
//!
//! What the command prints is compared with `insta` snapshots: inline for single runs, and in a
//! `snapshots` folder for a [`support::Table`] of runs. After changing a message, update them with
//! `cargo insta test --accept -p field-guard --test cli`, and read the diff.

mod check;
mod cluster_access;
mod derive;
mod examples;
mod helm;
mod input;
mod kubeconfig;
mod lint;
mod manifest;
mod owners;
mod report;
mod shell;
mod support;
mod test_files;
