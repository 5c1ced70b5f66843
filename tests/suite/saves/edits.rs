//! A save opens after the story was edited.

use proptest::prelude::*;
use proptest::sample::Index;
use raconte::{Playthrough, SaveError};

use super::model::{Choice, Model, choice, model};
use super::round_trips::make_move;
use crate::support::{seeded, story, turn};

#[derive(Clone, Debug)]
enum Edit {
    AddOption(Index, Choice),
    AddLine(Index),
    MoveBlock(Index),
    Reword(Index),
}

fn edit() -> impl Strategy<Value = (Index, Edit)> {
    let edit = prop_oneof![
        (any::<Index>(), choice(5)).prop_map(|(at, choice)| Edit::AddOption(at, choice)),
        any::<Index>().prop_map(Edit::AddLine),
        any::<Index>().prop_map(Edit::MoveBlock),
        any::<Index>().prop_map(Edit::Reword),
    ];
    (any::<Index>(), edit)
}

/// Applies the edits, to the story and to the words that were typed. A block has its options changed only once,
/// since two changes to options with one target are ambiguous.
fn edited(model: &Model, edits: &[(Index, Edit)], typed: &mut [String]) -> Model {
    let (mut model, mut changed) = (model.clone(), Vec::new());
    let count = model.blocks.len();
    for (number, (which, edit)) in edits.iter().enumerate() {
        let block = which.get_mut(&mut model.blocks);
        match edit {
            Edit::AddOption(..) | Edit::Reword(_) if changed.contains(&block.id) => {}
            Edit::AddOption(at, choice) => {
                let choice = Choice { word: format!("new{number}"), target: choice.target % count, ..choice.clone() };
                block.options.insert(at.index(block.options.len() + 1), choice);
                changed.push(block.id);
            }
            // In a world, an exit's name is what it is known by, and a save may be made within one.
            Edit::Reword(_) if block.format == super::model::Format::Tagd => {}
            Edit::Reword(at) => {
                let option = at.get_mut(&mut block.options);
                let old = option.word.clone();
                option.word = format!("{old} please");
                typed.iter_mut().filter(|word| **word == old).for_each(|word| word.push_str(" please"));
                changed.push(block.id);
            }
            Edit::AddLine(at) => block.lines.insert(at.index(block.lines.len() + 1), format!("Line {number} is new.")),
            Edit::MoveBlock(to) => model.blocks.swap(which.index(count), to.index(count)),
        }
    }
    model
}

proptest! {
    #![proptest_config(seeded(200))]

    /// The measure is a player who made the same moves in the edited story.
    #[test]
    fn a_save_resumes_at_its_prompt_with_todays_options(
        model in model(),
        before in prop::collection::vec(any::<Index>(), 0..10),
        edits in prop::collection::vec(edit(), 1..5),
        after in any::<[Index; 6]>(),
    ) {
        let mut old = Playthrough::with_seed(&model.compile(), 3);
        turn(&mut old);
        let mut typed: Vec<String> = before.iter().filter_map(|pick| make_move(&mut old, pick).inspect(|_| drop(turn(&mut old)))).collect();

        let model = edited(&model, &edits, &mut typed);
        let mut replayed = Playthrough::with_seed(&model.compile(), 3);
        turn(&mut replayed);
        for words in &typed {
            replayed.answer(words).unwrap();
            turn(&mut replayed);
        }

        let mut resumed = Playthrough::new(&Model { coins_at_start: 50, ..model }.compile());
        prop_assert_eq!(resumed.restore(&old.save()), Ok(vec![]));
        let mut shown = turn(&mut resumed);
        shown.retain(|line| !line.starts_with("[background"));
        prop_assert_eq!(shown, turn(&mut replayed));
        for pick in &after {
            prop_assert_eq!(make_move(&mut resumed, pick), make_move(&mut replayed, pick));
            prop_assert_eq!(turn(&mut resumed), turn(&mut replayed));
        }
    }
}

/// What the edited story says on loading a save that the first one made after these inputs, and what it then shows.
fn reopened(file: &str, first: &str, inputs: &[&str], edited: &str) -> Result<(Vec<String>, Vec<String>), SaveError> {
    let mut play = Playthrough::new(&story(file, first));
    turn(&mut play);
    for input in inputs {
        play.answer(input).unwrap();
        turn(&mut play);
    }
    let mut resumed = Playthrough::new(&story(file, edited));
    Ok((resumed.restore(&play.save())?, turn(&mut resumed)))
}

const HUB: &str = ":start\nada: \"Ask me anything you like.\"\n";

fn hub(first: &str, inputs: &[&str], edited: &str) -> (Vec<String>, Vec<String>) {
    reopened("hub.yack", &format!("{HUB}{first}"), inputs, &format!("{HUB}{edited}")).unwrap()
}

#[test]
fn a_deleted_spent_option_does_not_spend_its_neighbour() {
    let rest = "2 \"Age?\" -> start [once]\n3 \"Bye.\" -> exit";
    let (notes, shown) = hub(&format!("1 \"Name?\" -> start [once]\n{rest}"), &["Name?"], rest);
    assert_eq!(shown, ["1) Age?", "2) Bye."]);
    assert!(matches!(&notes[..], [note] if note.contains("Name?")), "{notes:?}");
}

#[test]
fn an_ambiguous_rewording_is_dropped_and_said() {
    let edited = "1 \"Who?\" -> start [once]\n2 \"Why?\" -> start [once]\n3 \"Bye.\" -> exit";
    let (notes, shown) = hub("1 \"Name?\" -> start [once]\n3 \"Bye.\" -> exit", &["Name?"], edited);
    assert_eq!(shown, ["1) Who?", "2) Why?", "3) Bye."]);
    assert_eq!(notes.len(), 1);
}

#[test]
fn a_changed_menu_releases_only_the_marks_that_showing_it_spent() {
    let menu = "1 \"A joke.\" -> start [showonce]\n1 \"A riddle.\" -> start [showonce]\n2 \"Pass.\" -> start\n";
    let (notes, shown) = hub(menu, &["Pass."], &format!("{menu}3 \"Bye.\" -> exit"));
    assert_eq!((notes, shown), (vec![], ["1) A riddle.", "2) Pass.", "3) Bye."].map(String::from).into()));
}

#[test]
fn an_unchanged_menu_is_not_evaluated_again() {
    let menu = "1 $\"Ticket \" + ++n -> start\n2 \"Once.\" -> start [showonce]\n";
    assert_eq!(hub(menu, &[], &format!("ada: \"New.\"\n{menu}")).1, ["1) Ticket 1", "2) Once."]);
}

#[test]
fn a_prompt_that_is_gone_resumes_at_its_blocks_start() {
    let (notes, shown) = hub("1 \"Bye.\" -> exit", &[], "ada: \"Closed.\"");
    assert_eq!(shown, ["ada: Ask me anything you like.", "ada: Closed.", "[end]"]);
    assert!(notes[0].contains("from the start of `hub.yack#start`"), "{notes:?}");
}

#[test]
fn a_block_that_is_gone_is_refused_by_name() {
    let source = ":- porch\nThe door is ajar tonight.\n*- In. -> porch";
    let refusal = reopened("a.intfic", source, &[], &source.replace("porch", "stoop"));
    assert_eq!(refusal, Err(SaveError::PlaceGone("a.intfic#porch".into())));
}

#[test]
fn the_right_one_of_a_blocks_menus_is_found() {
    let first = format!("{HUB}1 \"Up.\" -> start [once]\nada: \"And now?\"\n1 \"Down.\" -> exit");
    let edited =
        first.replace("1 \"Up.", "1 \"Left.\" -> exit [false]\nada: \"Hm.\"\n1 \"Up.") + "\n2 \"Out.\" -> exit";
    assert_eq!(reopened("hub.yack", &first, &["Up."], &edited).unwrap().1, ["1) Down.", "2) Out."]);
}

#[test]
fn a_renamed_main_file_keeps_its_saves() {
    let source = format!("{HUB}1 \"Name?\" -> start [once]\n2 \"Bye.\" -> exit");
    let mut play = Playthrough::new(&story("old.yack", &source));
    turn(&mut play);
    play.choose(0).unwrap();
    turn(&mut play);
    let mut resumed = Playthrough::new(&story("new.yack", &source));
    assert_eq!(resumed.restore(&play.save()), Ok(vec![]));
    assert_eq!(turn(&mut resumed), ["1) Bye."]);
}
