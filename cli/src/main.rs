//! The `field-guard` command. Each subcommand's flags and output are in a module of its own.

mod annotations;
mod check;
mod cluster_flags;
mod command_line;
mod derive;
mod flags;
mod helm;
mod lint;
mod manifest;
mod output;
mod owners;
mod report;
mod testing;

use std::panic::resume_unwind;
use std::process::ExitCode;
use std::thread;

use clap::{CommandFactory, Parser};
use field_guard_manifests::error::Result;

use command_line::{Cli, Command};
use output::Output;

/// The exit code for a denial, a lint error, a failed test or a violation in a trial.
const EXIT_FAILED: u8 = 1;
/// The exit code for input that cannot be read or judged.
const EXIT_BAD_INPUT: u8 = 2;

/// The stack size of the thread that does the work. A CEL expression within the limits can nest a
/// value 50,000 deep. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

/// The allocator. `check` makes many small JSON values, and with glibc's allocator its time per
/// object grows with the size of the input.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(run_and_print)
        .expect("the system can start a thread")
        .join()
        .unwrap_or_else(|panic| resume_unwind(panic))
}

/// Runs the command line, and prints its output or its error.
fn run_and_print() -> ExitCode {
    let mut output = Output::default();
    let result =
        run(Cli::parse().command, &mut output).and_then(|passed| output.print().map(|()| passed));
    match result {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(EXIT_FAILED),
        Err(error) => {
            output::print_error(&error);
            ExitCode::from(EXIT_BAD_INPUT)
        }
    }
}

/// Runs a subcommand, and returns whether it passed.
fn run(command: Command, output: &mut Output) -> Result<bool> {
    match command {
        Command::Check(args) => check::run(&args, output),
        Command::Derive(args) => derive::run(&args, output),
        Command::Helm(args) => helm::run(&args, output),
        Command::Lint(args) => lint::run(&args, output),
        Command::Manifest(args) => manifest::run(&args, output).map(|()| true),
        Command::Owners(args) => owners::run(&args, output).map(|()| true),
        Command::Report(args) => report::run(&args, output),
        Command::Test(args) => testing::run(&args, output),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "field-guard", &mut script);
            output.verbatim(&String::from_utf8_lossy(&script));
            Ok(true)
        }
    }
}
