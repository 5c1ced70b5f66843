//! `raconte play`. One session serves every [`Console`]: a terminal, plain text, JSON, and the replay of a transcript.

mod args;
mod console;
mod game;
mod interrupt;
mod json;
mod lines;
mod recorder;
mod replay;
mod saves;
mod session;
mod terminal;
pub mod words;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub use args::Args;
use console::{Console, Plain};
use game::Game;
use json::Json;
use raconte::Compiler;
pub use replay::{record, replay};
use saves::Saves;
use terminal::Terminal;
pub use words::Words;
use words::fill;

use crate::report::{Failure, Outcome};

pub fn run(args: Args) -> Outcome {
    interrupt::catch();
    if args.json {
        let mut console = Json::new();
        let played = Game::new(&args).and_then(|game| play(game, &mut console));
        played.inspect_err(|failure| _ = console.fail(failure))?;
    } else if !args.plain && Terminal::is_there() {
        let game = Game::new(&args)?;
        let story = game.play.story().clone();
        play(game, &mut Terminal::new(!args.instant, &Words::of(&story))?)?;
    } else {
        play(Game::new(&args)?, &mut Plain::new())?;
    }
    Ok(interrupt::exit_code().unwrap_or(ExitCode::SUCCESS))
}

/// The recording is written even if play fails.
fn play(mut game: Game<'_>, console: &mut dyn Console) -> Result<(), Failure> {
    let played = game.play(console, saves::data_folder().as_deref(), Path::new(""));
    let Some(recorder) = &game.recorder else { return played };
    let recorded = recorder.write(record);
    if recorded.is_ok() {
        let _ = console.remark(&fill(Words::of(game.play.story()).recorded, &[("path", &recorder.path().display())]));
    }
    console.first_failure(played, recorded)
}

/// The file that `--load` means, which may be one that `/save NAME` wrote.
pub fn save_file(stories: &[PathBuf], path: &Path) -> PathBuf {
    let main_file = Compiler::for_paths(stories).ok().and_then(|compiler| compiler.main_file()).unwrap_or_default();
    Saves::new(saves::data_folder().as_deref(), Path::new(""), &main_file, &Words::new(|_, english| english))
        .file_or_named(path)
}
