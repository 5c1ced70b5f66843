//! Saving and loading, or a choice and an undo, change nothing that follows.

use proptest::prelude::*;
use proptest::sample::Index;
use raconte::{Event, Playthrough, Story};

use super::model::model;
use crate::support::{seeded, story, turn};

/// Types one of the things that can be typed, and gives it; or nothing, at an ending.
pub fn make_move(play: &mut Playthrough, pick: &Index) -> Option<String> {
    let suggestions = play.suggestions();
    let typed = (!suggestions.is_empty()).then(|| pick.get(&suggestions).text.clone())?;
    play.answer(&typed).unwrap();
    Some(typed)
}

/// Pulls the events that tell of the stage again after a load or an undo.
pub fn skip_stage(play: &mut Playthrough, has_stage: bool) {
    if has_stage {
        assert!(matches!(play.next_event().unwrap(), Event::Background(_)));
    }
}

fn reloaded(story: &Story, play: &Playthrough) -> Playthrough {
    let (save, mut fresh) = (play.save(), Playthrough::new(story));
    assert_eq!(fresh.restore(&save), Ok(vec![]), "{save}");
    assert_eq!(fresh.save(), save);
    skip_stage(&mut fresh, save.contains(".png"));
    fresh
}

fn recap(play: &Playthrough) -> Vec<String> {
    play.recap().map(|event| event.to_string()).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_save_between_any_two_events_changes_nothing(model in model(), picks in any::<[Index; 10]>()) {
        let story = model.compile();
        let (mut steady, mut resumed) = (Playthrough::with_seed(&story, 7), Playthrough::with_seed(&story, 7));
        for pick in &picks {
            loop {
                resumed = reloaded(&story, &resumed);
                prop_assert_eq!(recap(&resumed), recap(&steady));
                let event = steady.next_event().unwrap();
                prop_assert_eq!(resumed.next_event().unwrap().to_string(), event.to_string());
                if matches!(event, Event::Options(_) | Event::Input(_) | Event::End) {
                    break;
                }
            }
            resumed = reloaded(&story, &resumed);
            prop_assert_eq!(make_move(&mut resumed, pick), make_move(&mut steady, pick));
        }
    }

    #[test]
    fn a_move_and_an_undo_change_nothing(model in model(), picks in any::<[(Index, Index); 10]>()) {
        let story = model.compile();
        let (mut steady, mut wavering) = (Playthrough::with_seed(&story, 7), Playthrough::with_seed(&story, 7));
        for (detour, pick) in &picks {
            prop_assert_eq!(turn(&mut wavering), turn(&mut steady));
            if make_move(&mut wavering, detour).is_some() {
                turn(&mut wavering);
                prop_assert!(wavering.undo());
                turn(&mut wavering);
            }
            prop_assert_eq!(wavering.save(), steady.save());
            prop_assert_eq!(make_move(&mut wavering, pick), make_move(&mut steady, pick));
        }
    }
}

const WELL: &str = ":- well\nYou draw water.\n+- buckets + 1\n*- Again. -> well";

fn draw(play: &mut Playthrough, times: usize) {
    for _ in 0..times {
        play.choose(0).unwrap();
        while !matches!(play.next_event().unwrap(), Event::Options(_)) {}
    }
}

#[test]
fn a_save_does_not_grow_with_the_turns() {
    let mut play = Playthrough::with_seed(&story("well.intfic", WELL), 1);
    turn(&mut play);
    draw(&mut play, 10);
    let early = play.save();
    draw(&mut play, 200_000);
    assert_eq!(play.save(), early.replace("\"buckets\":11", "\"buckets\":200011"));
}

#[test]
fn undo_goes_back_128_steps_and_no_further() {
    let mut play = Playthrough::new(&story("well.intfic", WELL));
    turn(&mut play);
    draw(&mut play, 500);
    assert_eq!(std::iter::from_fn(|| play.undo().then_some(())).count(), 128);
    assert_eq!(play.variable("buckets"), (501 - 128).into());
}

#[test]
fn undo_takes_back_a_load_and_a_restart() {
    let mut play = Playthrough::new(&story("well.intfic", WELL));
    turn(&mut play);
    let first = play.save();
    draw(&mut play, 4);
    play.restore(&first).unwrap();
    assert!(play.undo());
    assert_eq!(play.variable("buckets"), 5.into());
    play.restart();
    turn(&mut play);
    assert_eq!(play.variable("buckets"), 1.into());
    assert!(play.undo());
    assert_eq!(play.variable("buckets"), 5.into());
}

#[test]
fn a_save_after_an_error_holds_the_last_prompt() {
    let story = story("draft.intfic", ":- top\nA draft of a story.\n*- Down. -> cellar");
    let mut play = Playthrough::new(&story);
    turn(&mut play);
    play.choose(0).unwrap();
    assert!(play.next_event().is_err());
    assert_eq!(turn(&mut reloaded(&story, &play)), ["1) Down."]);
}

proptest! {
    #![proptest_config(seeded(40))]

    /// So many that an undo point looks only at those that were written, unless a turn writes many.
    #[test]
    fn undo_takes_back_every_kind_of_write_among_many_variables(acts in prop::collection::vec((0..7, 0..300_i64), 60)) {
        let declared: String = (0..300).map(|n| format!("VAR v{n} = 0\n")).collect();
        let raised: String = (0..300).map(|n| format!("~ v{n}++\n")).collect();
        let source = format!(
            "{declared}-> top\n== top\n+ [Few]\n~ v7++\n~ v7++\n~ bump(v299)\n+ [All]\n{raised}- -> top\n\
             == function bump(ref n)\n~ n++\n== function outside\n~ v100++\n"
        );
        let mut play = Playthrough::with_seed(&story("many.ink", &source), 1);
        turn(&mut play);
        let (first, mut saves) = (play.save(), Vec::new());
        for (act, n) in acts {
            match act {
                0..=2 => {
                    saves.push(play.save());
                    play.choose(usize::from(act == 2)).unwrap();
                    turn(&mut play);
                }
                3 => play.set_variable(&format!("v{n}"), n).unwrap(),
                4 => _ = play.call("outside", &[]).unwrap(),
                5 if play.save() != first => {
                    saves.push(play.save());
                    play.restore(&first).unwrap();
                }
                _ => prop_assert_eq!(play.undo().then(|| play.save()), saves.pop()),
            }
        }
        while play.undo() {
            prop_assert_eq!(Some(play.save()), saves.pop());
        }
        prop_assert!(saves.is_empty());
    }
}
