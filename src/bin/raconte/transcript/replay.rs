//! Plays with given inputs in this process, away from the user's own saves.

use std::collections::VecDeque;
use std::path::{Component, Path};
use std::{env, io};

use anstream::adapter::strip_str;
use clap::Parser;
use raconte::printable;

use super::Replay;
use crate::play::{self, Console, Game};
use crate::report::Failure;

struct Player {
    replay: Replay,
    unread: VecDeque<String>,
}

#[derive(Parser)]
#[command(name = "$", no_binary_name = true, args_override_self = true)]
struct CommandLine {
    #[command(flatten)]
    args: play::Args,
}

/// For as long as it runs, the folder is the process's current one: so paths, and the places in errors,
/// are just what they would be for someone who played there.
pub(super) fn run(folder: &Path, args: &[String], inputs: VecDeque<String>) -> Result<Replay, Failure> {
    let args = parse(args)?;
    let data = tempfile::tempdir().map_err(|error| Failure::file("write", &env::temp_dir(), &error))?;
    let replay = Replay { turns: vec![Vec::new()], stderr: String::new(), error: None };
    let mut player = Player { replay, unread: inputs };
    let enter = |folder: &Path| env::set_current_dir(folder).map_err(|error| Failure::file("read", folder, &error));
    let home = env::current_dir().map_err(|error| Failure::file("read", Path::new("."), &error))?;
    enter(&home.join(folder))?;
    let played = Game::new(&args).and_then(|game| game.play(&mut player, Some(&home.join(data.path()))));
    enter(&home)?;
    if let Err(failure) = played {
        player.warn(&failure.drawn());
        player.replay.error = Some(printable(failure.summary().lines().next().unwrap_or_default()).into_owned());
    }
    Ok(player.replay)
}

fn parse(args: &[String]) -> Result<play::Args, Failure> {
    let hint = "The `$` line holds the arguments of `raconte play`.";
    let CommandLine { mut args } = CommandLine::try_parse_from(args).map_err(|error| {
        let explained = error.to_string();
        let reason = explained.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Failure::new(format!("I can't follow its `$` line: {reason}."), hint)
    })?;
    args.record = None;
    let stays_below =
        |path: &Path| path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    if !args.save.as_deref().is_none_or(stays_below) {
        return Err(Failure::new("Its `--save` leads out of the transcript's folder.", "Name a file beside it."));
    }
    Ok(args)
}

impl Console for Player {
    fn say(&mut self, text: &str) -> io::Result<()> {
        self.replay.turns.last_mut().expect("there is an opening turn").push(printable(text).into_owned());
        Ok(())
    }

    fn warn(&mut self, drawn: &str) {
        self.replay.stderr += &format!("{}\n", strip_str(drawn));
    }

    fn read(&mut self, _: &dyn Fn() -> Vec<String>) -> io::Result<Option<String>> {
        let line = self.unread.pop_front();
        self.replay.turns.extend(line.iter().map(|line| vec![format!("> {}", printable(line))]));
        Ok(line)
    }
}
