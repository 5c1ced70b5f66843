//! Plays the ink programs that `compare.mjs` sends, one JSON object a line, and answers with what each walk shows.
//!
//! With `--saves`, the playthrough is replaced by a restored save of itself after every event.

use std::error::Error;
use std::io::{BufRead, Write};

use raconte::{Event, Line, Playthrough, Story};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Request {
    source: String,
    walks: Vec<Walk>,
}

#[derive(Deserialize)]
struct Walk {
    choices: Vec<usize>,
    outcomes: Vec<i64>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let saves = std::env::args().any(|argument| argument == "--saves");
    for request in std::io::stdin().lock().lines() {
        let Request { source, walks } = serde_json::from_str(&request?)?;
        let answer = match Story::from_sources([("story.ink", &*source)]) {
            Ok(story) => json!({ "walks": walks.iter().map(|walk| turns(&story, walk, saves)).collect::<Vec<_>>() }),
            Err(error) => json!({ "refusal": error.to_string() }),
        };
        writeln!(std::io::stdout(), "{answer}")?;
    }
    Ok(())
}

fn turns(story: &Story, walk: &Walk, saves: bool) -> Vec<Vec<Value>> {
    let shown = |line: Line<'_>| json!({ "text": line.text(), "tags": line.tags() });
    let mut outcomes = &walk.outcomes[..];
    let start = |outcomes: &[i64]| {
        let mut play = Playthrough::with_seed(story, 1);
        play.set_outcomes(outcomes.iter().map(|&outcome| outcome.into()));
        play
    };
    let (mut play, mut choices) = (start(outcomes), walk.choices.iter());
    let (mut turns, mut events) = (Vec::new(), Vec::new());
    loop {
        let event = match play.next_event() {
            Ok(Event::Line(line)) => json!({ "line": shown(line) }),
            Ok(Event::Options(options)) => json!({ "options": options.iter().map(shown).collect::<Vec<_>>() }),
            Ok(Event::End) => json!({ "end": true }),
            Ok(_) => continue,
            Err(error) => json!({ "error": error.to_string() }),
        };
        let (is_line, is_prompt) = (event.get("line").is_some(), event.get("options").is_some());
        events.push(event);
        if saves && (is_line || is_prompt) {
            outcomes = &outcomes[play.outcomes_used()..];
            let save = play.save();
            play = start(outcomes);
            if let Err(error) = play.restore(&save) {
                events.push(json!({ "line": { "text": format!("The save is refused: {error}"), "tags": [] } }));
            }
        }
        if !is_line {
            turns.push(std::mem::take(&mut events));
            let goes_on = is_prompt && play.next_event().is_ok();
            if !goes_on || choices.next().is_none_or(|choice| play.choose(choice - 1).is_err()) {
                return turns;
            }
        }
    }
}
