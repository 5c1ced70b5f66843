//! What must hold for any bytes at all. Each public function is a target of `fuzz/`, and panics at a fault.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::sync::LazyLock;

use raconte::transcript::{Replay, Transcript};
use raconte::yack::{Dialog, tidy};
use raconte::{Compiler, Diagnostic, Error, Event, Playthrough, Story, printable};

const TURNS: usize = 6;
/// A story may rightly talk for a million steps before it is stopped.
const EVENTS_PER_TURN: usize = 200;
/// It parts an input into files.
const FORM_FEED: u8 = 0x0c;

pub fn intfic(input: &[u8]) {
    story("story.intfic", input);
}

pub fn tagd(input: &[u8]) {
    story(if input.len().is_multiple_of(4) { "story.heritage" } else { "story.tagd" }, input);
}

pub fn scenes(input: &[u8]) {
    story("story.xml", input);
}

pub fn scenario(input: &[u8]) {
    story("story.scenario", input);
}

/// What starts with a brace is a project.
pub fn ink(input: &[u8]) {
    story("story.ink", input);
}

pub fn yarn(input: &[u8]) {
    story(if input.starts_with(b"{") { "story.yarnproject" } else { "story.yarn" }, input);
}

/// Also, neither printing a dialog nor tidying it changes its meaning, and tidying twice is as tidying once.
pub fn yack(input: &[u8]) {
    story("story.yack", input);
    let Ok(text) = str::from_utf8(input) else { return };
    let Ok(dialog) = Dialog::parse("story.yack", text) else { return };
    let tidied = tidy("story.yack", text).unwrap();
    for again in [&dialog.to_string(), &tidied] {
        assert!(Dialog::parse("again.yack", again).unwrap() == dialog, "{text:?} became {again:?}");
    }
    assert_eq!(tidy("story.yack", &tidied).unwrap(), tidied);
}

/// One line of yack's code, as a statement, a text and a condition.
pub fn expression(input: &[u8]) {
    let code = String::from_utf8_lossy(input).replace(['\n', '\r', '\x0c'], " ");
    for line in [format!("!{code}"), format!("ada: ${code}"), format!("2 \"Or.\" -> start [{code}]")] {
        let text = format!(":init\n!n <- 5\n!s <- \"é\"\n-> exit\n:start\n{line}\n1 \"Stop.\" -> exit");
        story("story.yack", text.as_bytes());
    }
}

/// A save is refused and changes nothing, or play goes on from it.
pub fn save(input: &[u8]) {
    macro_rules! saved {
        ($($folder:literal: $($name:literal)+),+) => {
            [$(Story::from_sources([$(($name, include_str!(concat!("../../saves/1/", $folder, "/", $name)))),+]).unwrap()),+]
        };
    }
    static STORIES: LazyLock<[Story; 6]> = LazyLock::new(|| {
        saved!("intfic": "story.intfic", "yack": "story.yack", "tagd": "story.tagd", "scenes": "story.xml",
            "scenario": "story.scenario", "mixed": "story.tagd" "guard.yack" "papers.intfic")
    });
    let text = String::from_utf8_lossy(input);
    let imported = raconte::intfic::import_save(&STORIES[0], &text);
    for story in &*STORIES {
        let mut play = Playthrough::with_seed(story, 1);
        let before = play.save();
        match play.restore(imported.as_deref().unwrap_or(&text)) {
            Ok(_) => wander(play, input.len()),
            Err(error) => assert_eq!(play.save(), before, "{error}"),
        }
    }
}

/// Whatever play printed, which follows a form feed here, the mended transcript matches it.
pub fn transcript(input: &[u8]) {
    let Ok(text) = raconte::decode_text("a.transcript", input.to_vec()) else { return };
    let (written, printed) = text.split_once(char::from(FORM_FEED)).unwrap_or((&text, ""));
    let Ok(transcript) = Transcript::parse(written) else { return };
    let echoes = transcript.inputs().map(|input| Some(format!("> {}", printable(input[1..].trim()))));
    let outputs = printed.split("\n>").map(|output| printable(output).into_owned());
    let turns =
        [None].into_iter().chain(echoes).zip(outputs).map(|(echo, said)| echo.into_iter().chain([said]).collect());
    let error = printed.split_once("[error: ").and_then(|(_, rest)| rest.lines().next());
    let error = error.map(|message| printable(message).into_owned());
    let stderr = error.iter().map(|message| format!("error: {message}\n")).collect();
    let turns: Vec<_> = turns.collect();
    let replay = Replay { not_understood: (1..turns.len()).collect(), turns, stderr, error };
    transcript.misfit(&replay, "");
    black_box((transcript.matches(&replay), transcript.is_cut_short(&replay)));
    let mended = transcript.mended(&replay);
    let again = Transcript::parse(&mended).unwrap();
    assert!(again.args == transcript.args && again.matches(&replay), "{written:?} became {mended:?}");
}

/// The input is the main file; each form feed starts another, with its name on the rest of that line.
fn story(main: &str, input: &[u8]) {
    let mut parts = input.split(|&byte| byte == FORM_FEED);
    let mut files = BTreeMap::from([(main, parts.next().unwrap_or_default())]);
    for (name, text) in parts.filter_map(|part| str::from_utf8(part).ok()?.split_once('\n')) {
        files.entry(name).or_insert(text.as_bytes());
    }
    match Compiler::new(files).file(main).compile() {
        Ok(story) => {
            story.warnings().iter().for_each(draw);
            wander(Playthrough::with_seed(&story, 1), input.len());
        }
        Err(error) => error.diagnostics().iter().for_each(draw),
    }
}

fn draw(diagnostic: &Diagnostic) {
    let drawn = diagnostic.to_string();
    assert_eq!(printable(&drawn), drawn, "a diagnostic holds a control character");
}

/// Plays a few turns. At each prompt, a playthrough restored from a save must answer as the unbroken one does.
fn wander(mut play: Playthrough, mut dice: usize) {
    turn(&mut play);
    for _ in 0..TURNS {
        let (save, mut restored) = (play.save(), Playthrough::with_seed(play.story(), 2));
        assert_eq!(restored.restore(&save), Ok(Vec::new()), "{save}");
        if !play.understands("1") && play.suggestions().is_empty() {
            break;
        }
        turn(&mut restored);
        let suggestions = play.suggestions();
        dice = dice.wrapping_mul(31).wrapping_add(7) % 1009;
        let typed = suggestions.get(dice % (suggestions.len() + 1)).map_or("1", |suggestion| &suggestion.text);
        assert_eq!(restored.answer(typed), play.answer(typed), "{typed:?} after {save}");
        assert_eq!(turn(&mut restored), turn(&mut play), "{typed:?} after {save}");
    }
    play.take_notices().iter().for_each(draw);
    if play.undo() {
        turn(&mut play);
    }
}

fn turn(play: &mut Playthrough) -> Vec<String> {
    let mut shown = Vec::new();
    while shown.len() < EVENTS_PER_TURN {
        match play.next_event() {
            Ok(event) => {
                shown.push(event.to_string());
                match event {
                    Event::Line(line) => _ = black_box((line.id(), line.place(), line.runs().count())),
                    Event::Options(_) | Event::Input(_) | Event::End => break,
                    _ => {}
                }
            }
            Err(Error::Story(fault)) => {
                draw(&fault);
                shown.push(fault.message);
                break;
            }
            Err(other) => panic!("{other}"),
        }
    }
    shown
}
