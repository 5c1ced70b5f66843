//! TAGD and HERITAGE, beyond the transcripts in `tests/cases/tagd`.

mod commands;
mod faults;
mod limits;
mod state;
mod text;

use raconte::{Playthrough, Story};

use crate::support::{played, story, turn};

fn world(source: &str) -> Story {
    story("story.tagd", source)
}

/// Plays the transcript's commands, and expects the rest of it. Its indentation is not compared.
#[track_caller]
fn plays(story: &Story, transcript: &str) {
    let lines: Vec<_> = transcript.trim().lines().map(str::trim_start).collect();
    let commands: Vec<_> = lines.iter().filter_map(|line| line.strip_prefix("> ")).collect();
    assert_eq!(played(story, &commands), lines.join("\n"));
}

/// At the prompt after these commands.
fn after(story: &Story, commands: &[&str]) -> Playthrough {
    let mut play = Playthrough::with_seed(story, 1);
    turn(&mut play);
    for command in commands {
        reply(&mut play, command);
    }
    play
}

fn reply(play: &mut Playthrough, command: &str) -> String {
    play.answer(command).unwrap();
    turn(play).join("\n")
}
