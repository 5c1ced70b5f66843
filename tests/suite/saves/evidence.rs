//! Edits that a load must not be fooled by.

use std::collections::BTreeMap;

use raconte::{Compiler, Playthrough, Story};

use crate::support::turn;

pub type Files<'a> = &'a [(&'a str, &'a str)];

pub fn compiled(files: Files<'_>) -> Story {
    let all: BTreeMap<_, _> = files.iter().copied().collect();
    Compiler::new(&all).file(files[0].0).rules([""; 0]).compile().unwrap_or_else(|error| panic!("{error}"))
}

pub fn saved(files: Files<'_>, inputs: &[&str]) -> String {
    let mut play = Playthrough::with_seed(&compiled(files), 1);
    turn(&mut play);
    for input in inputs {
        play.answer(input).unwrap();
        turn(&mut play);
    }
    play.save()
}

/// The notes, each after a `!`; the recap; and all that the inputs then bring.
pub fn resumed(save: &str, files: Files<'_>, inputs: &[&str]) -> String {
    let mut play = Playthrough::new(&compiled(files));
    let mut lines: Vec<String> = play.restore(save).unwrap().iter().map(|note| format!("! {note}")).collect();
    lines.extend(play.recap().map(|event| event.to_string()));
    lines.extend(turn(&mut play));
    for input in inputs {
        play.answer(input).unwrap();
        lines.extend(turn(&mut play));
    }
    lines.retain(|line| !line.is_empty());
    lines.join(" / ")
}

/// The same, for a story of one file in which some texts are replaced.
pub fn after(file: &str, source: &str, before: &[&str], edits: &[(&str, &str)], then: &[&str]) -> String {
    let edited = edits.iter().fold(source.to_owned(), |source, (old, new)| {
        assert!(source.contains(old), "{old}");
        source.replacen(old, new, 1)
    });
    resumed(&saved(&[(file, source)], before), &[(file, &edited)], then)
}

const TEA: &str = "<Snippet>Do you want tea?</Snippet><Choice><Option text='Yes'/><Option text='No'/></Choice>";
const NAVY: &str = "<Snippet>Do you join the navy?</Snippet><Choice><Option text='Yes'/><Option text='No'/></Choice>";

fn scene(items: &str) -> String {
    format!("<Scene name='s'><Narrative name='a'>{items}<Snippet>That is all.</Snippet></Narrative></Scene>")
}

#[test]
fn a_deleted_question_is_not_taken_for_its_equal() {
    assert_eq!(
        after("s.xml", &scene(&[TEA, NAVY].concat()), &[], &[(TEA, "")], &[]),
        "! The story has changed where this was saved, so it goes on from the start of `s.xml#s/a`. \
         / Do you join the navy? / 1) Yes / 2) No"
    );
}

#[test]
fn equal_menus_are_told_apart_by_their_questions() {
    let shown = after("s.xml", &scene(TEA), &[], &[(TEA, &[NAVY, TEA].concat())], &["1"]);
    assert_eq!(shown, "Do you want tea? / 1) Yes / 2) No / That is all. / [end]");
}

const STAY: &str = ":start\nada: \"Hello.\"\nada: \"Stay for tea?\"\n1 \"Yes\" -> stay\n2 \"No\" -> go\n\
                    :stay\nada: \"You stay.\" -> exit\n:go\nada: \"You leave.\"";

#[test]
fn the_lines_before_the_prompt_are_todays() {
    let shown = |edits| after("s.yack", STAY, &[], edits, &[]).replace(" / 1) Yes / 2) No", "").replace("ada: ", "");
    let turned_round =
        [("Stay for tea?", "Are you leaving?"), ("s\" -> stay", "s\" -> go"), ("o\" -> go", "o\" -> stay")];
    assert_eq!(shown(&turned_round), "Hello. / Are you leaving?");
    assert_eq!(shown(&[("1 \"Yes", "ada: \"Or are you off?\"\n1 \"Yes")]), "Hello. / Stay for tea? / Or are you off?");
    assert_eq!(shown(&[("ada: \"Stay for tea?\"\n", "")]), "Hello.");
    assert_eq!(shown(&[("ada: \"Hello.\"\n", ""), ("1 \"Yes", "ada: \"Hello.\"\n1 \"Yes")]), "Stay for tea? / Hello.");
    assert_eq!(shown(&[("\"Stay for tea?\"", "$\"Tea for \" + (1 + 1) + \"?\"")]), "Hello. / Tea for 2?");
    assert_eq!(shown(&[("1 \"Yes", "ada: \"Never said.\" [false]\n1 \"Yes")]), "Hello. / Stay for tea?");
}

#[test]
fn a_rooms_computed_description_is_todays() {
    let world = "var(gold,3)\nroom(a):\ndescription: You have !(gold)! coins.\nroom(b):\ndescription: A room that stays as it is.";
    assert_eq!(after("s.tagd", world, &[], &[("coins", "crowns")], &[]), "You have 3 crowns.");
}

#[test]
fn an_answer_is_not_given_to_another_question() {
    let mut play = Playthrough::new(&compiled(&[("s.yack", STAY)]));
    turn(&mut play);
    play.choose(0).unwrap();
    assert_eq!(
        resumed(&play.save(), &[("s.yack", &STAY.replace("Stay for tea?", "Are you a spy?"))], &[]),
        "! The last question has changed since it was answered, so it is asked again. \
         / ada: Hello. / ada: Are you a spy? / 1) Yes / 2) No"
    );
}

const GUARD: (&str, &str) = ("g.yack", ":start\nparrot NO\nguard: \"Who goes there?\"\n1 \"Bye\" -> exit");
const LETS_IN: &str = "action(talk):\nequals: gold, 0\nvisit: g.yack\nsucceed: He lets you in.\n";
const ARRESTS: &str = "action(talk):\nequals: gold, 999\nvisit: g.yack\nsucceed: He arrests you.\n";

#[test]
fn a_visit_returns_into_its_own_action_or_none() {
    let gate = |actions: &[&str]| format!("var(gold,0)\nroom(gate):\ndescription: Gate.\n{}", actions.concat());
    let shown = |old: &[&str], new: &[&str], then: &[&str]| {
        let save = saved(&[("s.tagd", &gate(old)), GUARD], &["talk"]);
        resumed(&save, &[("s.tagd", &gate(new)), GUARD], then)
    };
    for new in [&[ARRESTS, LETS_IN][..], &[LETS_IN], &[ARRESTS, ARRESTS, LETS_IN]] {
        assert_eq!(shown(&[LETS_IN, ARRESTS], new, &["1"]), "guard: Who goes there? / 1) Bye / He lets you in.");
    }
    let goes_back =
        "! The story has changed where this was saved, so it goes on from the room that you were in. / Gate.";
    assert_eq!(shown(&[LETS_IN, ARRESTS], &[ARRESTS], &["look"]), goes_back);
    assert_eq!(shown(&[LETS_IN], &[ARRESTS], &["look"]), goes_back);
    assert_eq!(shown(&[LETS_IN], &[&LETS_IN.replace("talk", "chat")], &["look"]), goes_back);
}

#[test]
fn a_renamed_file_keeps_its_state() {
    let wages = ":init\n!gold = 0\n:start\nparrot NO\nguard: \"Wages.\"\n!gold += 10\n1 \"Bye\" -> exit";
    let gate = |file: &str| format!("room(gate):\ndescription: Gold !(gold)!.\naction(talk):\nvisit: {file}");
    let save = saved(&[("s.tagd", &gate("g.yack")), ("g.yack", wages)], &["talk", "1", "talk"]);
    let shown = resumed(&save, &[("s.tagd", &gate("guard.yack")), ("guard.yack", wages)], &["1", "talk", "1", "look"]);
    assert!(shown.starts_with("guard: Wages.") && shown.ends_with("Gold 30."), "{shown}");

    let save = saved(&[("s.tagd", &gate("g.yack")), ("g.yack", wages)], &["talk", "1", "look"]);
    let other = wages.replace("Wages", "Halt").replace("Bye", "Sorry");
    let shown = resumed(&save, &[("s.tagd", &gate("spy.yack")), ("spy.yack", &other)], &[]);
    assert!(shown.starts_with("! The story no longer has the file `g.yack`"), "{shown}");
    let listed = ("raconte.toml", "[renamed]\n\"g.yack\" = \"spy.yack\"");
    let shown = resumed(&save, &[("s.tagd", &gate("spy.yack")), ("spy.yack", &other), listed], &["talk", "1", "look"]);
    assert!(shown.starts_with("Gold 10.") && shown.ends_with("Gold 20."), "{shown}");
}

const SHOP: &str = ":init\n!coins = 5\n!debt = 1\n:start\nparrot NO\n!coins += 1\n!debt = null\n1 \"Buy\" -> buy\n\
                    :buy\nada: $\"\" + coins + \" \" + price + \" \" + debt";

#[test]
fn a_variable_that_init_now_sets_gets_its_value() {
    let shown = |source, edit| after("s.yack", source, &[], &[edit], &["1"]);
    assert_eq!(shown(SHOP, ("!debt = 1", "!debt = 1\n!price = coins * 2")), "1) Buy / ada: 6 10 null / [end]");
    let without_init = SHOP.split_once("= 1\n").unwrap().1;
    assert_eq!(
        shown(without_init, (":start", ":init\n!coins = 5\n!price = 3\n:start")),
        "1) Buy / ada: 1 3 null / [end]"
    );
    assert!(shown(SHOP, ("!debt = 1", "!price = market()")).starts_with("! The story now sets `price` earlier on"));
}

const DOOR: &str =
    ":- a\n=- has_key = true\n-> b\n:- b\nA door.\n*- Try it. -> c\n:- c\n?- has_key => It opens. => It is locked.";

#[test]
fn a_variable_that_is_gone_is_named_and_a_games_own_is_not() {
    let mut play = Playthrough::new(&compiled(&[("s.intfic", DOOR)]));
    play.set_variable("difficulty", 2).unwrap();
    turn(&mut play);
    assert_eq!(
        resumed(&play.save(), &[("s.intfic", &DOOR.replace("has_key", "brass_key"))], &[]),
        "! The story no longer has the variable `has_key`, so its saved value has no effect. / A door. / 1) Try it."
    );
}

#[test]
fn changed_names_are_followed_once() {
    let new = DOOR.replace("has_key", "key").replace("> b\n:- b", "> hall\n=- has_key = false\n:- hall");
    let new = [("s.intfic", &*new), ("raconte.toml", "[renamed]\nhas_key = 'brass'\nbrass = 'key'\nb = 'hall'")];
    for save in [saved(&[("s.intfic", DOOR)], &[]), saved(&new, &[])] {
        assert_eq!(resumed(&save, &new, &["1"]), "A door. / 1) Try it. / It opens. / [end]");
    }
}

#[test]
fn a_renamed_room_keeps_its_player_and_its_things() {
    let world = "room(hall):\ndescription: A long and draughty hall.\nitems: pen\nitem(pen):\nallow_take: yes";
    let save = saved(&[("s.tagd", world)], &["take pen"]);
    let new = [("s.tagd", &*world.replace("(hall)", "(lobby)")), ("raconte.toml", "[renamed]\nhall = 'lobby'")];
    let shown = resumed(&save, &new, &["look"]);
    assert!(!shown.contains('!') && shown.ends_with("A long and draughty hall."), "{shown}");
}

#[test]
fn a_mark_follows_a_rewording_and_no_replacement() {
    let source = ":start\nada: \"Hello, stranger.\" [once]\nada: \"Well?\"\n1 \"Chat\" -> start";
    let shown = |words| after("s.yack", source, &["1"], &[("Hello, stranger.", words)], &["1"]);
    assert!(shown("Take this key.").starts_with('!') && shown("Take this key.").contains("ada: Take this key."));
    for reworded in ["Hello there, stranger!", "Hello, strnager."] {
        assert!(!shown(reworded).contains("Hello"), "{}", shown(reworded));
    }
}
