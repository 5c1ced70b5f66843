//! A release that reads what an earlier one did not: the load has the right value, or says that it cannot know.

use raconte::Playthrough;

use super::evidence::{after, compiled, resumed, saved};

const INN: &str = "-> inn\n== inn\nThe landlord looks up.\n+ [Knock] Rap. -> inn\n* [Dig] -> inn\n+ [Leave] -> road\n\
                   == road\nThe road runs north.\n+ [Look] Dust.\n-> inn";
const ONCE: &str = "! \"Knock\" can now be picked only once. The save doesn't say if it was, so it counts as new.";

/// The save as a release with the edited story would write it again.
fn passed_through(save: &str, name: &str, source: &str) -> String {
    let mut play = Playthrough::new(&compiled(&[(name, source)]));
    assert_eq!(play.restore(save), Ok(vec![]));
    play.save()
}

#[test]
fn a_node_that_was_never_tracked_has_its_visits_once_it_is() {
    let source = "title: Start\n---\n<<detour Bar>>\n<<detour Bar>>\n<<set $n to \"Bar\">>\nWhere have you been?\n-> Say\n\
                  {visited_count(\"Bar\")} {visited_count($n)}\n===\ntitle: Bar\ntracking: never\n---\nAle.\n===";
    let shown = |edits| after("s.yarn", source, &[], edits, &["1"]);
    assert_eq!(shown(&[]), "Ale. / Ale. / Where have you been? / 1) Say / 0 0 / [end]");
    assert_eq!(shown(&[("tracking: never\n", "")]), "Ale. / Ale. / Where have you been? / 1) Say / 2 2 / [end]");
}

#[test]
fn a_sticky_choice_that_is_now_once_only_is_named_wherever_the_save_was_made() {
    for (choice, look) in [("* (k) [Knock]", "{inn.k}"), ("* (k) [Knock]", "Dust."), ("* [Knock]", "Dust.")] {
        for before in [&["Knock"][..], &["Knock", "Leave"], &["Knock", "Dig", "Leave"]] {
            let shown = after("s.ink", INN, before, &[("+ [Knock]", choice), ("Dust.", look)], &[]);
            assert!(shown.starts_with(ONCE) && shown.matches('!').count() == 1, "{shown}");
        }
    }
    let reworded = after("s.ink", INN, &["Leave"], &[("+ [Knock]", "* (k) [Ring]"), ("Dust.", "{inn.k}")], &[]);
    assert!(reworded.starts_with("! \"Ring\" can now be picked only once."), "{reworded}");

    let labelled = INN.replace("[Knock]", "(k) [Knock]");
    let counted = after("s.ink", &labelled, &["Knock"], &[("+ (k)", "* (k)")], &[]);
    assert!(counted.starts_with("! `s.ink#inn.k` counts as visited") && !counted.contains("Knock"), "{counted}");

    let at_the_top =
        "The landlord looks up.\n+ [Knock]\n+ [Nod]\n- -> road\n== road\nThe road runs north.\n+ [On] -> END";
    assert!(after("s.ink", at_the_top, &["Knock"], &[("+ [Knock]", "* [Knock]")], &[]).starts_with(ONCE));
}

#[test]
fn nothing_is_said_of_a_choice_that_is_known_to_be_unpicked() {
    let is_quiet = |source, edits| !after("s.ink", source, &["Leave"], edits, &[]).contains('!');
    assert!(is_quiet(INN, &[("[Dig]", "(dig) [Dig]"), ("Dust.", "{inn.dig}")]));
    assert!(is_quiet(INN, &[("* [Dig]", "* (new) [Sing] -> inn\n* [Dig]"), ("Dust.", "{inn.new}")]));
    assert!(is_quiet(INN, &[("Knock", "Ring"), ("Dig", "Dig deep")]));
    let (labelled, unvisited) = (INN.replace("[Knock]", "(k) [Knock]"), INN.to_owned() + "\n== far\n+ [Wave] -> END");
    assert!(is_quiet(&labelled, &[("+ (k)", "* (k)"), ("Dust.", "{inn.k}")]));
    assert!(is_quiet(&unvisited, &[("+ [Wave]", "* (w) [Wave]"), ("Dust.", "{far.w}")]));
}

#[test]
fn a_save_that_does_not_list_its_sticky_choices_doubts_a_new_label() {
    let mut save: serde_json::Value = serde_json::from_str(&saved(&[("s.ink", INN)], &["Knock", "Leave"])).unwrap();
    save.as_object_mut().unwrap().remove("repeatable").unwrap();
    let edited = INN.replace("+ [Knock]", "* (k) [Knock]").replace("Dust.", "{inn.k}");
    assert!(resumed(&save.to_string(), &[("s.ink", &edited)], &[]).starts_with("! The story now counts `s.ink#inn.k`"));
    assert!(!resumed(&save.to_string(), &[("s.ink", INN)], &[]).contains('!'));
}

#[test]
fn an_option_that_gains_once_is_named_in_other_formats() {
    let yarn = "title: Start\n---\nThe landlord looks up.\n-> Knock\n-> Nod\n<<jump Road>>\n===\n\
                title: Road\n---\nThe road runs north.\n-> On\n===";
    for before in [&[][..], &["Knock"]] {
        assert!(after("s.yarn", yarn, before, &[("Knock", "Knock <<once>>")], &[]).starts_with(ONCE));
    }
    let yack = ":start\nada: \"The landlord looks up.\"\n1 \"Knock\" -> start\n2 \"Bye\" -> exit";
    let shown = after("s.yack", yack, &["1"], &[("-> start", "-> start [once]")], &[]);
    assert!(shown.starts_with(ONCE), "{shown}");
}

#[test]
fn an_item_of_a_group_that_gains_once_is_spent_if_it_was_shown() {
    let source = "title: Start\n---\n=> It is raining again.\nAnd what now?\n-> Wait\n<<jump Start>>\n===";
    let shown = after("s.yarn", source, &[], &[("again.", "again. <<once>>")], &["1"]);
    assert!(!shown.contains('!') && shown.ends_with("1) Wait / And what now? / 1) Wait"), "{shown}");
}

#[test]
fn the_age_of_a_spent_choice_that_gains_a_label_is_named() {
    let edits = [("[Dig]", "(dig) [Dig]"), ("Dust.", "{TURNS_SINCE(-> inn.dig)}")];
    assert!(after("s.ink", INN, &["Dig", "Leave"], &edits, &[]).starts_with("! The story now asks how long ago"));
}

#[test]
fn a_count_that_began_late_is_named_by_the_first_release_to_read_it() {
    let labelled = INN.replace("[Knock]", "(k) [Knock]");
    let read = labelled.replace("Dust.", "{inn.k}");
    let save = passed_through(&saved(&[("s.ink", INN)], &["Knock", "Leave"]), "s.ink", &labelled);
    let save = passed_through(&save, "s.ink", &labelled);
    let mut play = Playthrough::new(&compiled(&[("s.ink", &read)]));
    assert!(play.restore(&save).unwrap()[0].starts_with("The story now counts `s.ink#inn.k`"));
    assert_eq!(play.restore(&play.save()), Ok(vec![]));
}

#[test]
fn a_world_that_now_reads_its_turns_says_so() {
    let source = "room(0.0.0):\n    description: A hall with a great clock.\nroom(0.1.0):\n    description: A yard.\n";
    let timed = source.replace("clock.", "clock. It shows !(_turn)!.");
    let shown = |old: &str| resumed(&saved(&[("w.tagd", old)], &["wait", "wait"]), &[("w.tagd", &timed)], &["look"]);
    assert!(shown(source).starts_with("! The story now counts `_turn`"));
    assert!(!shown(&timed).contains('!'));
}

#[test]
fn an_emptied_list_whose_origins_are_now_asked_for_is_named() {
    let source = "LIST bag = (rope), lamp\n~ bag = ()\nWhat do you lack?\n+ [Look] Dust.\n-> END";
    let asks = source.replace("Dust.", "{LIST_INVERT(bag)}");
    let shown = |old| resumed(&saved(&[("s.ink", old)], &[]), &[("s.ink", &asks)], &["1"]);
    assert!(shown(source).starts_with("! The story now asks which lists `bag` had its items from"));
    assert_eq!(shown(&asks), "What do you lack? / 1) Look / rope, lamp / [end]");
}
