//! `raconte man`: one manual page that holds the help of every subcommand.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Command, CommandFactory};
use clap_mangen::Man;

use crate::Cli;
use crate::report::Outcome;

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte man > raconte.1 && man ./raconte.1")]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let mut out = io::stdout().lock();
    let page = Man::new(program.clone());
    page.render_title(&mut out)?;
    page.render_name_section(&mut out)?;
    page.render_synopsis_section(&mut out)?;
    page.render_options_section(&mut out)?;
    for command in program.get_subcommands().filter(|command| !command.is_hide_set()) {
        write_section(command, &mut out)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// What would be the sections of the command's own page become subsections.
fn write_section(command: &Command, out: &mut impl Write) -> io::Result<()> {
    let (page, mut roff) = (Man::new(command.clone()), Vec::new());
    page.render_synopsis_section(&mut roff)?;
    page.render_description_section(&mut roff)?;
    page.render_options_section(&mut roff)?;
    if command.get_after_help().is_some() {
        page.render_extra_section(&mut roff)?;
    }
    let body = String::from_utf8_lossy(&roff).replace("\n.SH EXTRA", "\n.PP").replace("\n.SH ", "\n.SS ");
    write!(out, ".SH \"RACONTE {}\"\n{body}", command.get_name().to_uppercase())
}
