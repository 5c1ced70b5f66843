//! intfic beyond its transcripts: diagnostics, styles and odd input.

use raconte::{Colour, Event, Meaning, Playthrough};

use crate::support::{diagnostics, played, story};

#[test]
fn every_error_is_reported_in_one_run() {
    let source = "\
:- start
=- lit = ture
=- lit
+- score + lots
+- score + 1.5
?- lit It is bright.
?- !lit => Dark.
?- lit => a => b => c
#- score = 3 => Three.
#- score => Some.
?- lit => *- Go. -> start
*- Go.
*- Go. -> a -> b -> c
*- Yes. -> @AFIRMATIVES -> start
*- ?- lit => Look. => Grope. -> start
->
:- start
";
    insta::assert_snapshot!(diagnostics(&[("story.intfic", source)]));
}

#[test]
fn warnings_leave_the_story_playable() {
    let source = "\
A note to myself.
:- start
+= score + 5
*-Go -> start
  *- Indented. -> start
-x Coloured?
=- lit = true
?- lit => Bright.
*- North. -> go, north -> celar
*- South. -> Go! -> nigth.intfic
*- West. -> night.intfic#rood
:- cellar
";
    let files = [("story.intfic", source), ("night.intfic", ":- road")];
    assert!(raconte::Story::from_sources(files).is_ok());
    insta::assert_snapshot!(diagnostics(&files));
}

#[test]
fn prose_that_starts_with_a_sign_is_no_mistyped_marker() {
    let prose =
        "- A dash.\n-- An aside.\n*Sigh*\n* * *\n---\n> LOOK\n# 1\n:-)\n? What?\n— Oui.\n-5 degrees.\n...\n\"A => b.\"";
    assert_eq!(diagnostics(&[("story.intfic", &format!(":- start\n{prose}"))]), "");
}

#[test]
fn only_quotations_take_the_colour_of_a_line_that_has_them() {
    let source = ":- a\n-y All of it.\n-b She says \"yes\", then “no”.\n-r A lone \" mark.\n?- x => no =>   Well?";
    let mut play = Playthrough::new(&story("a.intfic", source));
    let mut expect = |runs: &[(&str, Option<Colour>)], question| {
        let Event::Line(line) = play.next_event().unwrap() else { panic!("no line") };
        assert_eq!((&line.runs().collect::<Vec<_>>()[..], line.style().question), (runs, question));
    };
    let blue = Some(Colour::Blue);
    expect(&[("All of it.", Some(Colour::Yellow))], false);
    expect(&[("She says ", None), ("\"yes\"", blue), (", then ", None), ("“no”", blue), (".", None)], false);
    expect(&[("A lone \" mark.", Some(Colour::Red))], false);
    expect(&[("Well?", Some(Colour::Cyan))], true);
}

#[test]
fn conditional_effects_and_jumps_see_the_values_on_entry() {
    let source = ":- a\n=- f = true\n?- f => +- n + 1 => +- n + 10\n?- f => -> wrong\n-> b\n:- b\n#- n == 10 => Right.\n:- wrong\nWrong.";
    assert_eq!(played(&story("a.intfic", source), &[]), "Right.\n[end]");
}

#[test]
fn no_break_spaces_and_decomposed_accents_make_no_difference() {
    let clean =
        ":- café\n+- thé + 1\n=- a b = true\n*- ?- a b => Crème. -> brûlée -> déjà vu\n:- déjà vu\n#- thé >= 1 => Oui.";
    let messy = ":-\u{a0}cafe\u{301} \n+-\u{a0}the\u{301}\u{a0}+\u{a0}1\n=- a\u{a0}b = true\t\n\
                 *-\u{a0}?-\u{a0}a b\u{a0}=>\u{a0}Crème.\u{a0}->\u{a0}bru\u{302}le\u{301}e -> de\u{301}ja\u{300} vu\n:- déjà\u{a0}vu\n#- thé\u{a0}>=\u{a0}1 => Oui.";
    for typed in ["BRÛLÉE", "bru\u{302}le\u{301}e"] {
        assert_eq!(played(&story("a.intfic", messy), &[typed]), played(&story("a.intfic", clean), &[typed]));
    }
    assert!(played(&story("a.intfic", clean), &["BRÛLÉE"]).ends_with("Oui.\n[end]"));
}

#[test]
fn a_number_that_no_option_has_may_be_a_whole_keyword_but_no_part_of_one() {
    let story = story("a.intfic", ":- a\n*- Room. -> 101, floor7 -> b\n:- b\nIn.");
    assert_eq!(
        played(&story, &["7", "?", "101"]),
        "1) Room.\n> 7\nI didn't understand that.\n> ?\nI didn't understand that.\n> 101\nIn.\n[end]"
    );
}

#[test]
fn a_loop_without_a_prompt_names_its_lines() {
    let repeating = story("a.intfic", ":- a\n-> b\n\n:- b\n-> a");
    assert!(played(&repeating, &[]).ends_with("for ever without asking the player anything, through lines 2 and 5.]"));
    let counting = story("a.intfic", ":- a\n+- n + 1\n-> a");
    assert!(
        played(&counting, &[]).ends_with("1000000 steps without asking the player anything, through lines 2 and 3.]")
    );
}

#[test]
fn a_long_loop_that_ends_is_no_error() {
    let story = story("a.intfic", ":- a\n+- n + 1\n#- n < 100000 => -> a\n-> b\n:- b\nDone.");
    assert_eq!(played(&story, &[]), "Done.\n[end]");
}

#[test]
fn a_counter_that_holds_text_is_named() {
    let files = std::collections::BTreeMap::from([("a.intfic", ":- a\nHello.\n+- coins + 1")]);
    let story = raconte::Compiler::new(files).file("a.intfic").set("coins", "lots").compile().unwrap();
    assert_eq!(
        played(&story, &[]),
        "Hello.\n[error: a.intfic:3: I need a number here, but `coins` holds the text \"lots\".]"
    );
}

#[test]
fn typed_text_can_be_asked_what_it_means() {
    assert!(
        Meaning::Yes.is_said_by(" Yeah! ")
            && Meaning::Unsure.is_said_by("I don't know")
            && Meaning::West.is_said_by("LEFT")
    );
    assert!(!Meaning::Yes.is_said_by("not sure") && !Meaning::No.is_said_by(""));
}
