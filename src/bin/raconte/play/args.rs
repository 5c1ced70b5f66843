//! The flags of `raconte play`, which are also the `$` line of a transcript.

use std::path::PathBuf;

use raconte::check::Sequel;

use crate::story_args::StoryArgs;

/// Play a story
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte play diner.yack --set coins=2\n\nType /help at any prompt.")]
pub struct Args {
    /// A story's file, or its folder
    pub story: PathBuf,
    /// More files of the same story, which no link leads to
    #[arg(value_name = "FILE")]
    pub more: Vec<PathBuf>,
    /// No colour, wrapping or delay; the default in a pipe
    #[arg(long)]
    pub plain: bool,
    /// Print each event as one line of JSON, for another program to read
    #[arg(long, conflicts_with = "plain")]
    pub json: bool,
    /// Show text at once, not letter by letter
    #[arg(long)]
    pub instant: bool,
    /// Play in the language of this translation, from `raconte strings`
    #[arg(long, value_name = "FILE.po")]
    pub lang: Option<PathBuf>,
    /// Go on from where you last left this story
    #[arg(long = "continue", conflicts_with = "load")]
    pub resume: bool,
    /// Start from this save: a file, or a name that /save gave
    #[arg(long, value_name = "SAVE")]
    pub load: Option<PathBuf>,
    /// Write a save when play stops
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Write a transcript, which `raconte test` replays
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Play a shortest way here in silence, and hand over: NAME, FILE#NAME or FILE:LINE
    #[arg(long, value_name = "TARGET", conflicts_with_all = ["resume", "outcomes", "game"])]
    pub to: Option<String>,
    /// After an ending, begin here as a game would; add +init to run `init` again, +marks to keep the once-marks
    #[arg(long, value_name = "TARGET")]
    pub then: Vec<Sequel>,
    /// Make every random draw repeat
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = seed)]
    pub seed: Option<u64>,
    /// Script the draws and the game's answers, in order: 3,true,"yes, sir"
    #[arg(long, value_name = "VALUES", allow_hyphen_values = true)]
    pub outcomes: Vec<String>,
    /// Script what the game does at its Nth call or wait: 2:door=true, '2:return 5'; or at its Nth chance, 2:skip
    #[arg(long, value_name = "N:ACT")]
    pub game: Vec<raconte::GameAct>,
    #[command(flatten)]
    pub story_args: StoryArgs,
}

impl Args {
    /// The story's files, the main one first.
    pub fn stories(&self) -> Vec<PathBuf> {
        [&self.story].into_iter().chain(&self.more).cloned().collect()
    }

    /// The flags that make play take the course that it takes now.
    pub fn course_flags(&self, seed: Option<u64>) -> Vec<String> {
        let seed = seed.map(|seed| ("--seed", seed.to_string()));
        let to = self.to.clone().map(|target| ("--to", target));
        let outcomes = self.outcomes.iter().map(|list| ("--outcomes", list.clone()));
        let outcomes = outcomes.chain(self.game.iter().map(|act| ("--game", act.to_string())));
        let then = self.then.iter().map(|sequel| ("--then", sequel.to_string()));
        seed.into_iter().chain(to).chain(outcomes).chain(then).flat_map(|(flag, value)| [flag.into(), value]).collect()
    }
}

fn seed(text: &str) -> Result<u64, &'static str> {
    text.parse().or_else(|_| text.parse().map(i64::cast_unsigned)).map_err(|_| "write a whole number that fits 64 bits")
}
