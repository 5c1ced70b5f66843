//! The `raconte` program: one module for each subcommand.

mod check;
mod completions;
mod export;
mod files;
mod fmt;
mod lsp;
mod man;
mod map;
mod new;
mod output;
mod play;
mod report;
mod serve;
mod solve;
mod story_args;
mod strings;
mod test;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Plays, checks and publishes interactive stories.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Play(play::Args),
    Check(check::Args),
    Solve(solve::Args),
    Map(map::Args),
    Test(test::Args),
    Export(export::Args),
    Serve(serve::Args),
    New(new::Args),
    Fmt(fmt::Args),
    Strings(strings::Args),
    Lsp(lsp::Args),
    Completions(completions::Args),
    Man(man::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Play(args) => play::run(args),
        Command::Check(args) => check::run(args),
        Command::Solve(args) => solve::run(args),
        Command::Map(args) => map::run(args),
        Command::Test(args) => test::run(args),
        Command::Export(args) => export::run(args),
        Command::Serve(args) => serve::run(args),
        Command::New(args) => new::run(args),
        Command::Fmt(args) => fmt::run(args),
        Command::Strings(args) => strings::run(args),
        Command::Lsp(args) => lsp::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Man(args) => man::run(args),
    };
    outcome.unwrap_or_else(report::Failure::report)
}
