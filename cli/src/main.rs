//! The `field-guard` command: try a change, lint settings, and generate the manifest.

mod admission;
mod annotations;
mod check;
mod command_line;
mod derive;
mod error;
mod filter;
mod flags;
mod input;
mod kinds;
mod lint;
mod manifest;
mod needs;
mod objects;
mod output;
mod policy;
mod server;
mod stored;
mod translation;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use command_line::{Cli, Command};
use error::Result;
use output::Output;

const FAULT_FOUND: u8 = 1;
const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    let mut output = Output::default();
    let result =
        run(Cli::parse().command, &mut output).and_then(|passed| output.print().map(|()| passed));
    match result {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(FAULT_FOUND),
        Err(error) => {
            output::print_error(&error);
            ExitCode::from(BAD_INPUT)
        }
    }
}

/// Whether all is admitted or clean.
fn run(command: Command, output: &mut Output) -> Result<bool> {
    match command {
        Command::Check(args) => check::run(&args, output),
        Command::Derive(args) => derive::run(&args, output),
        Command::Lint(args) => lint::run(&args, output),
        Command::Manifest(args) => manifest::run(&args, output).map(|()| true),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "field-guard", &mut script);
            output.verbatim(&String::from_utf8_lossy(&script));
            Ok(true)
        }
    }
}
