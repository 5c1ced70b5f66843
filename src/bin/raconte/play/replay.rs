//! Plays with given inputs in this process, away from the user's own saves.

use std::collections::VecDeque;
use std::path::{Component, Path, PathBuf};
use std::{env, io};

use anstream::adapter::strip_str;
use clap::Parser;
use raconte::printable;
use raconte::transcript::{Replay, Transcript};

use super::args::Args;
use super::console::Console;
use super::game::Game;
use crate::files::relative;
use crate::report::Failure;

struct Player {
    replay: Replay,
    unread: VecDeque<String>,
    /// The transcript's folder, which messages leave out of paths, so that they are the same wherever it is replayed.
    prefix: String,
}

#[derive(Parser)]
#[command(name = "$", no_binary_name = true, args_override_self = true)]
struct CommandLine {
    #[command(flatten)]
    args: Args,
}

/// The transcript of playing the story with these flags and inputs, for keeping in `folder`.
/// The story's files are named from the current folder, and any path among the flags from `folder`.
pub fn record(folder: &Path, stories: &[PathBuf], flags: &[String], inputs: &[String]) -> Result<String, Failure> {
    let stories = stories.iter().map(|story| relative(story, folder)).collect::<Result<Vec<_>, _>>()?;
    let blank = Transcript::blank(&[&stories, flags].concat(), inputs)?;
    Ok(blank.mended(&replay(&blank, folder)?))
}

/// Plays it as if `raconte play --plain` were run in the folder.
pub fn replay(transcript: &Transcript, folder: &Path) -> Result<Replay, Failure> {
    let here = folder.canonicalize().map_err(|error| Failure::file("read", folder, &error))?.join("");
    let args = named_from(&here, parse(&transcript.args)?);
    let data = tempfile::tempdir().map_err(|error| Failure::file("write", &env::temp_dir(), &error))?;
    let mut player = Player {
        replay: Replay { turns: vec![Vec::new()], stderr: String::new(), error: None, not_understood: Vec::new() },
        unread: transcript.inputs().map(|line| line[1..].trim().to_owned()).collect(),
        prefix: here.parent().map(|_| here.display().to_string()).unwrap_or_default(),
    };
    if let Err(failure) = Game::new(&args).and_then(|mut game| game.play(&mut player, Some(data.path()), &here)) {
        player.warn(&failure.drawn());
        let summary = failure.summary().replace(&player.prefix, "");
        player.replay.error = Some(printable(summary.lines().next().unwrap_or_default()).into_owned());
    }
    Ok(player.replay)
}

fn named_from(here: &Path, mut args: Args) -> Args {
    let optional = [&mut args.lang, &mut args.load, &mut args.save, &mut args.story_args.strings];
    for path in optional.into_iter().flatten().chain(&mut args.more).chain([&mut args.story]) {
        *path = here.join(&path);
    }
    let is_at_line = |target: &&mut String| target.rsplit_once(':').is_some_and(|(file, _)| here.join(file).is_file());
    if let Some(target) = args.to.as_mut().filter(is_at_line) {
        *target = here.join(target.trim_start_matches("./")).display().to_string();
    }
    args
}

fn parse(args: &[String]) -> Result<Args, Failure> {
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
        self.replay.turns.last_mut().expect("there is an opening turn").push(printable(text).replace(&self.prefix, ""));
        Ok(())
    }

    fn warn(&mut self, drawn: &str) {
        self.replay.stderr += &format!("{}\n", strip_str(drawn)).replace(&self.prefix, "");
    }

    fn not_understood(&mut self) {
        self.replay.not_understood.push(self.replay.turns.len() - 1);
    }

    fn read(&mut self, _: &dyn Fn() -> Vec<String>) -> io::Result<Option<String>> {
        let line = self.unread.pop_front();
        self.replay.turns.extend(line.iter().map(|line| vec![format!("> {}", printable(line))]));
        Ok(line)
    }
}
