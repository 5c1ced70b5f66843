//! `raconte completions`: a script that teaches a shell the program's subcommands and flags.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::Cli;
use crate::report::Outcome;

/// Print a script for Tab completion in your shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte completions fish > ~/.config/fish/completions/raconte.fish")]
pub struct Args {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args) -> Outcome {
    // Given a closed pipe, the generator would panic.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "raconte", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
