//! A save that cannot be opened is refused with the reason, and the game goes on.

use proptest::prelude::*;
use proptest::sample::Index;
use raconte::{Event, Playthrough, SaveError, intfic};

use super::flows::{INN, MARKET};
use super::model::model;
use super::round_trips::make_move;
use crate::support::{seeded, story, turn};

const PORCH: &str =
    ":- start\nThe door is ajar tonight.\n+- knocks + 1\n*- Knock. -> start\n*- Leave. -> road\n:- road\nGone.";

fn at_the_porch() -> Playthrough {
    let mut play = Playthrough::new(&story("story.txt", PORCH));
    turn(&mut play);
    play
}

fn refusal(save: &str) -> SaveError {
    let mut play = at_the_porch();
    let before = play.save();
    let refusal = play.restore(save).unwrap_err();
    assert_eq!(play.save(), before);
    refusal
}

#[test]
fn every_truncation_is_damage() {
    let save = at_the_porch().save();
    for length in 0..save.len() {
        assert!(matches!(refusal(&save[..length]), SaveError::Damaged(_)), "{length}");
    }
}

#[test]
fn a_newer_format_is_named_whatever_its_shape() {
    assert_eq!(refusal(r#"{"version": 3, "everything": "else"}"#), SaveError::Newer(3));
    assert_eq!(refusal(&at_the_porch().save().replace("\"version\":2", "\"version\":7")), SaveError::Newer(7));
}

#[test]
fn another_story_is_told_by_its_text_not_its_names() {
    let mut other = Playthrough::new(&story("story.txt", ":- start\nA ship lies at the quay.\n*- Board. -> start"));
    turn(&mut other);
    assert_eq!(refusal(&other.save()), SaveError::OtherStory("story.txt".into()));
}

#[test]
fn the_intfic_crates_save_resumes_at_the_prompt() {
    let mut play = at_the_porch();
    let ron = |block| {
        format!(r#"(name: "A", progress: ("story.txt", "{block}"), flags: {{"wet": true}}, counters: {{"knocks": 4}})"#)
    };
    play.restore(&intfic::import_save(play.story(), &ron("start")).unwrap()).unwrap();
    assert_eq!(turn(&mut play), ["1) Knock.", "2) Leave."]);
    assert_eq!((play.variable("knocks"), play.variable("wet")), (4.into(), true.into()));
    assert_eq!(intfic::import_save(play.story(), &ron("attic")), Err(SaveError::PlaceGone("story.txt#attic".into())));
    assert!(matches!(intfic::import_save(play.story(), "(name: "), Err(SaveError::Damaged(_))));
}

proptest! {
    #![proptest_config(seeded(150))]

    /// One JSON token takes another's place, so the result is often well-formed and wrong.
    #[test]
    fn a_tampered_save_is_refused_whole_or_plays_on(model in model(), picks in any::<[Index; 4]>(), swaps in any::<[(Index, Index); 2]>()) {
        let mut play = Playthrough::with_seed(&model.compile(), 1);
        for pick in &picks {
            turn(&mut play);
            make_move(&mut play, pick);
        }
        turn(&mut play);
        let save = play.save();
        let mut tokens: Vec<&str> = save.split('"').collect();
        for (to, from) in swaps {
            let strings = tokens.len() / 2;
            tokens[2 * to.index(strings) + 1] = tokens[2 * from.index(strings) + 1];
        }
        match play.restore(&tokens.join("\"")) {
            Err(_) => prop_assert_eq!(play.save(), save),
            Ok(_) => for pick in &picks {
                turn(&mut play);
                make_move(&mut play, pick);
            },
        }
    }
}

/// Sites, frames and lengths are numbers.
#[test]
fn a_save_with_any_digit_changed_is_refused_whole_or_plays_on() {
    for story in [story("market.ink", MARKET), story("inn.yarn", INN)] {
        let mut play = Playthrough::with_seed(&story, 1);
        for event in 0..12 {
            if let Event::Options(_) = play.next_event().unwrap() {
                play.choose(event % 2).unwrap();
            }
            let save = play.save();
            let is_alone =
                |&at: &usize| matches!(save.as_bytes()[at - 1..], [b'[' | b',' | b':', _, b',' | b']' | b'}', ..]);
            for at in save.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).filter(is_alone) {
                let mut tampered = Playthrough::with_seed(&story, 1);
                let (before, digit) = (tampered.save(), ((at + event) % 10).to_string());
                match tampered.restore(&[&save[..at], &digit, &save[at + 1..]].concat()) {
                    Ok(_) => assert!(!turn(&mut tampered).is_empty()),
                    Err(_) => assert_eq!(tampered.save(), before),
                }
            }
        }
    }
}

#[test]
fn a_few_short_lines_do_not_make_two_stories_one() {
    let mut play = Playthrough::new(&story("a.ink", "Hello there.\n+ [Yes] A\n+ [No]\n- -> END"));
    turn(&mut play);
    let mut other = Playthrough::new(&story("b.ink", "Utterly other.\n+ [Yes] B\n+ [No]\n- -> END"));
    assert_eq!(other.restore(&play.save()), Err(SaveError::OtherStory("a.ink".into())));
}
