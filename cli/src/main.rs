//! The `field-guard` command: try a change, lint settings, and generate the manifest.

mod annotations;
mod check;
mod command_line;
mod derive;
mod flags;
mod lint;
mod manifest;
mod output;
mod owners;
mod testing;

use std::panic::resume_unwind;
use std::process::ExitCode;
use std::thread;

use clap::{CommandFactory, Parser};

use command_line::{Cli, Command};
use field_guard_manifests::error::Result;
use output::Output;

const FAULT_FOUND: u8 = 1;
const BAD_INPUT: u8 = 2;

/// A CEL expression within the limits can nest a value 50,000 deep. Only what is used takes memory.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    let worker = thread::Builder::new().stack_size(STACK_BYTES);
    match worker.spawn(run_and_print) {
        Ok(worker) => worker.join().unwrap_or_else(|panic| resume_unwind(panic)),
        // Where address space is scarce, the usual stack does for all but a hostile expression.
        Err(_) => run_and_print(),
    }
}

fn run_and_print() -> ExitCode {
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
        Command::Owners(args) => owners::run(&args, output).map(|()| true),
        Command::Test(args) => testing::run(&args, output),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "field-guard", &mut script);
            output.verbatim(&String::from_utf8_lossy(&script));
            Ok(true)
        }
    }
}
