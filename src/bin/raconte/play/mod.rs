//! `raconte play`.

use std::io::{BufRead, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use raconte::{Error, Event, Playthrough, Value, printable};

use crate::report::{Outcome, show};
use crate::story_args::StoryArgs;

/// Play a story
#[derive(clap::Args)]
pub struct Args {
    /// A story's file, or its folder
    story: PathBuf,
    /// No colour, wrapping or delay; the default in a pipe
    #[arg(long)]
    plain: bool,
    /// Make every random draw repeat
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Script the draws and the game's answers, in order
    #[arg(long, value_name = "VALUES", value_delimiter = ',', allow_hyphen_values = true)]
    outcomes: Vec<String>,
    #[command(flatten)]
    story_args: StoryArgs,
}

pub fn run(args: Args) -> Outcome {
    let story = args.story_args.compiler(&[&args.story])?.compile()?;
    let mut play = args.seed.map_or_else(|| Playthrough::new(&story), |seed| Playthrough::with_seed(&story, seed));
    play.set_outcomes(args.outcomes.iter().map(|outcome| Value::from_setting(outcome)));
    let (mut out, mut lines) = (std::io::stdout().lock(), std::io::stdin().lock().lines());
    let mut saved = String::new();
    loop {
        play.take_notices().iter().for_each(show);
        let event = play.next_event()?;
        writeln!(out, "{}", printable(&event.to_string()))?;
        match event {
            Event::End => return Ok(ExitCode::SUCCESS),
            Event::Options(_) | Event::Input(_) => loop {
                let Some(typed) = lines.next().transpose()? else { return Ok(ExitCode::SUCCESS) };
                writeln!(out, "> {}", printable(&typed))?;
                match typed.split(' ').next() {
                    Some("/save") => saved = play.save(),
                    Some("/load") => break drop(play.restore(&saved)),
                    Some("/undo") => break drop(play.undo()),
                    Some("/restart") => break play.restart(),
                    _ => match play.answer(&typed) {
                        Err(Error::NotUnderstood) => writeln!(out, "{}", Error::NotUnderstood)?,
                        answered => break answered?,
                    },
                }
            },
            _ => {}
        }
    }
}
