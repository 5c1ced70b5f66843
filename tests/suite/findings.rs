//! What `check` tells a writer: each cause once, with the right reason.

use raconte::Story;
use raconte::check::{Checker, Finding, Report};

use crate::support::{folder, raconte, story};

fn checked(name: &str, source: &str) -> Report {
    Checker::new(&story(name, source)).check().unwrap()
}

/// The one finding, as its code and line, and its message with its hint.
fn only(report: &Report) -> ((&'static str, u32), String) {
    let [Finding { diagnostic, .. }] = &report.findings[..] else { panic!("{:#?}", report.findings) };
    let words = format!("{} {}", diagnostic.message, diagnostic.hint.as_ref().unwrap());
    ((diagnostic.code, diagnostic.place.as_ref().unwrap().line), words)
}

fn also(finding: &Finding) -> Vec<u32> {
    finding.also.iter().map(|place| place.line).collect()
}

#[test]
fn a_slip_is_found_beside_a_name_that_is_read_too() {
    let (found, words) =
        only(&checked("s.yack", ":start\n!has_key = YES\na: \"Got.\" [has_key]\na: \"Opens.\" [has_kye]"));
    assert_eq!(found, ("misspelt", 4));
    assert_eq!(words, "The story never sets `has_kye`. Did you mean `has_key`? That is set on line 2.");
    let (found, words) = only(&checked("s.yack", ":start\n!g.gold = 1\na: \"Rich.\" [g.gold]\n!g.glod = 0"));
    assert_eq!((found, words.contains("never reads `g.glod`")), (("misspelt", 4), true));
}

#[test]
fn names_that_differ_in_meaning_are_no_slips() {
    for (set, read) in [
        ("CornerShop.clerk_mutterTID", "CornerShop.clerkGreeting"),
        ("met_ron", "met_don"),
        ("lever_a", "lever_b"),
        ("CornerShop.hat", "CornerShop.hut"),
        ("is_door_locked", "is_door_unlocked"),
    ] {
        let report = checked("s.yack", &format!(":start\n!{set} = 1\na: \"Hm.\" [{read}]"));
        assert!(report.findings.is_empty(), "{:?}", report.findings);
    }
}

#[test]
fn the_games_variables_are_those_that_decide_something() {
    let report =
        checked("s.yack", ":start\n!playSound(bell)\n!walk(ray)\na: \"Here.\" [room == Bank]\na: \"Wet.\" [g.rain]");
    assert_eq!(report.games_variables, ["room", "g.rain", "Bank"]);
}

#[test]
fn a_reason_is_the_true_one() {
    let (_, words) = only(&checked(
        "s.yack",
        ":start\n1 \"A\" -> exit [once]\n7 \"W\" -> exit [yackChoices() == 0]\n9 \"Bye\" -> exit",
    ));
    assert!(words.contains("its condition never holds") && !words.contains("slot"), "{words}");
    let (_, words) = only(&checked("s.yack", ":start\n!n = 1\n1 \"A\" -> exit [n]\n1 \"B\" -> exit"));
    assert!(words.contains("other options always take its place"), "{words}");
    let (_, words) = only(&checked("s.yack", ":start\na: \"First time.\" [n == 0]\n!n += 1"));
    assert!(words.contains("an unset variable is not 0") && !words.contains("--repeat"), "{words}");
}

#[test]
fn a_tag_that_names_a_variable_is_warned_of() {
    let (found, words) =
        only(&checked("s.yack", ":start\na: \"{wave}You have {gold} crowns.\"\n!gold = 3\n!play(wave)"));
    assert_eq!(found, ("load-warning", 2));
    let example = words.split('`').find(|part| part.starts_with('$')).unwrap();
    let mended = story("s.yack", &format!(":start\n!gold = 3\na: {example}"));
    assert_eq!(crate::support::turn(&mut raconte::Playthrough::new(&mended))[0], "a: Before 3 after.");
}

#[test]
fn what_compiling_warns_of_is_not_told_twice() {
    for (name, source, line, reason) in [
        ("s.yack", ":start\n-> a\n:a\nx: \"Old.\"\n-> exit\n:a\nx: \"New.\"", 3, "line 6 has a label of the same name"),
        ("s.yack", ":start\n1 \"A\" -> exit\n1 \"B\" -> exit", 3, "line 2 always takes slot 1 first"),
        ("s.yack", ":start\n-> exit\n!n = 1\nx: \"Lost.\"", 4, "jumps away"),
        ("s.yack", "x: \"Lost.\"\n:start\nx: \"Hi.\"", 1, "above the first label"),
    ] {
        let (found, words) = only(&checked(name, source));
        assert!(found == ("never-shown", line) && words.contains(reason), "{found:?} {words}");
    }
}

#[test]
fn one_cause_is_one_finding() {
    let source = ":- hall\n?- has_map => You know the way.\n*- Leave. -> out\n*- ?- has_key => Unlock. -> vault\n\
        :- vault\nGold.\n=- has_map = true\n-> tunnel\n:- out\n?- has_key => You keep the key.\nFree.\n:- tunnel\nDark.";
    let report = checked("s.intfic", source);
    let (found, words) = only(&report);
    assert_eq!((found, also(&report.findings[0])), (("never-shown", 4), vec![2, 5, 10, 12]));
    assert!(words.contains("`has_key` is never set") && words.contains("hides 4 more lines"), "{words}");

    let orphans = checked("s.intfic", ":- a\nHi.\n:- c\nThird.\n:- b\nSecond.\n-> c\n:- d\nApart.");
    let lines = orphans.findings.iter().map(|found| (found.diagnostic.place.as_ref().unwrap().line, also(found)));
    assert_eq!(lines.collect::<Vec<_>>(), [(5, vec![3]), (8, vec![])]);
}

#[test]
fn the_end_of_a_visit_tells_endings_apart() {
    let world = "room(a):\naction(talk):\n    visit: t.yack\n    succeed: #(_game_over=1)#";
    let talk =
        ":start\n1 \"Win.\" -> win\n2 \"Lose.\" -> lose\n:win\na: \"Won.\"\n-> exit\n:lose\na: \"Lost.\"\n-> exit";
    let report = Checker::new(&Story::from_sources([("main.tagd", world), ("t.yack", talk)]).unwrap()).check().unwrap();
    let endings =
        report.endings.iter().map(|ending| (ending.place.line, ending.walkthrough.as_ref().unwrap().inputs.join(" ")));
    assert_eq!(endings.collect::<Vec<_>>(), [(6, "talk 1".to_owned()), (9, "talk 2".to_owned())]);

    let low_water = Story::open(concat!(env!("CARGO_MANIFEST_DIR"), "/stories/low-water")).unwrap();
    assert_eq!(Checker::new(&low_water).check().unwrap().endings.len(), 5);
}

#[test]
fn two_stories_of_one_name_keep_their_transcripts() {
    let folder = folder(&[("a/story.intfic", ":- a\nOne."), ("b/story.intfic", ":- b\nTwo.")]);
    for story in ["a", "b", "a/story.intfic"] {
        assert_eq!(raconte(folder.path(), &["solve", story, "--all", "t"], "").status, 0);
    }
    let read = |number| {
        std::fs::read_to_string(folder.path().join(format!("t/story-{number}.transcript"))).unwrap_or_default()
    };
    assert!(read(1).contains("One.") && read(2).contains("Two.") && read(3).is_empty());
}

#[test]
fn a_map_that_mermaid_would_refuse_is_warned_of() {
    let chain = |links: usize| {
        (0..links).map(|n| format!(":- b{n}\n-> b{}\n", n + 1)).collect::<String>() + &format!(":- b{links}\nEnd.")
    };
    let folder = folder(&[("small.intfic", &chain(500)), ("large.intfic", &chain(501))]);
    assert_eq!(raconte(folder.path(), &["map", "small.intfic", "-o", "s.mmd"], "").stderr, "");
    let stderr = raconte(folder.path(), &["map", "large.intfic", "-o", "l.mmd"], "").stderr;
    assert!(stderr.contains("501 links, where Mermaid takes 500"), "{stderr}");
}

#[test]
fn a_limit_of_work_gives_the_same_partial_report_each_time() {
    let source = ":start\n!w = w + \"a\"\n1 \"Up.\" -> up\n2 \"Down.\" -> down\n3 \"Bye.\" -> exit\n\
        :up\n!n++\n-> start\n:down\n!n--\nx: \"Never.\" [w == n]\n-> start\nx: \"Lost.\"\n";
    let folder = folder(&[("s.yack", source)]);
    let [first, second] = [(); 2].map(|()| raconte(folder.path(), &["check", "s.yack", "--work", "1"], ""));
    assert_eq!((first.status, &first.stdout), (3, &second.stdout));
    let summary = "Of 5 lines: 3 seen, 1 proved never shown, 1 unknown.\n  Unknown in s.yack: 11\n";
    assert!(first.stdout.ends_with(summary), "{}", first.stdout);
}

#[test]
fn reasons_speak_of_visits_sequences_and_functions() {
    for (source, line, reason) in [
        ("{cave: Wet.}\n-> cave\n=== cave\nDark.\n-> END", 1, "`cave` counts the visits to line 3"),
        ("{Once.|Twice.}\n-> END", 1, "often enough"),
        (
            "Hi.\n-> END\n=== function greet\nHello.",
            3,
            "The function `greet` is never shown: nothing that play can reach calls it",
        ),
        ("-> a\n=== a\nHi.\n- -> END\n* [Late] -> END", 5, "play always leaves before it, on line 4"),
        ("-> a\n=== a\n+ [Go] -> END\n* ->\n  None left.\n  -> END", 5, "always has an option"),
    ] {
        let (found, words) = only(&checked("s.ink", source));
        assert!(found == ("never-shown", line) && words.contains(reason), "{found:?} {words}");
    }
}

#[test]
fn a_slip_is_found_beside_a_declared_name() {
    let source = "title: Start\n---\n<<declare $has_key = false>>\n<<set $has_kye = true>>\n<<if $has_key>>\nOpen.\n<<endif>>\n===\n";
    assert_eq!(only(&checked("s.yarn", source)).0, ("misspelt", 4));
}

#[test]
fn a_loose_end_that_play_runs_into_is_told_once() {
    let report = checked("s.ink", "* [Stop] -> END\n* [On] -> a\n=== a\nHi.");
    assert_eq!(only(&report).0, ("runtime-error", 4));
}

#[test]
fn a_constant_that_hides_many_lines_is_one_cause() {
    let report = checked("s.ink", "CONST DEBUG = false\nHi.\n{DEBUG: One.}\n* Go.\n- {DEBUG: Two.}\n-> END");
    let (found, words) = only(&report);
    assert_eq!((found, also(&report.findings[0])), (("never-shown", 3), vec![5]));
    assert!(words.contains("`DEBUG` is always false."), "{words}");
}

#[test]
fn a_missing_first_divert_is_told() {
    let (found, words) = only(&checked("s.ink", "=== start\nHi.\n* Go. -> out\n=== out\nBye.\n-> END"));
    assert_eq!((found, words.contains("write `-> start` above")), (("no-start", 1), true));
    let circle = checked("s.ink", "=== hall\n+ Go. -> yard\n=== yard\n+ Back. -> hall\n* Out. -> END");
    assert!(circle.findings.iter().any(|found| found.diagnostic.code == "no-start"), "{:?}", circle.findings);
}

#[test]
fn knots_that_a_game_picks_are_named_and_not_faulted() {
    let report = checked("s.ink", "=== smith\nIron.\n-> END\n=== baker\nBread.\n-> END");
    assert!(report.findings.is_empty(), "{:?}", report.findings);
    assert!(report.not_explored[0].contains("a game begins at `smith`, `baker`"), "{:?}", report.not_explored);
}

#[test]
fn a_story_that_only_stops_with_errors_is_not_taken_to_be_endless() {
    let story = story("s.ink", "-> a\n=== a\n* One.\n* Two.\n- Loose.");
    let report = Checker::new(&story).check().unwrap();
    let no_ending = &report.findings.last().unwrap().diagnostic;
    assert_eq!(no_ending.code, "no-ending");
    assert!(no_ending.hint.as_ref().unwrap().contains("stops with an error"), "{no_ending}");
    assert_eq!(Checker::new(&story).solve().unwrap_err().hint, no_ending.hint);
}

#[test]
fn solving_that_is_cut_short_speaks_of_the_way() {
    let story = story("s.ink", "VAR n = 0\n- (top)\n+ Up.\n~ n++\n-> top\n* {n * n == 7} Out. -> END");
    let why = Checker::new(&story).work_limit(20_000).solve().unwrap_err();
    assert!(why.code == "incomplete" && why.message.contains("before I found a way to an ending"), "{why}");
}

#[test]
fn what_a_function_prints_into_an_option_is_also_covered_where_it_is_said() {
    let source = "* [Bet {words(1)}] -> bet(1)\n* [Bet {words(2)}] -> bet(2)\n=== bet(n)\nI bet {words(n)}.\n-> END\n\
                  === function words(n)\n{n == 1:one|two}";
    let story = story("s.ink", source);
    let mut inputs: Vec<_> =
        Checker::new(&story).cover().unwrap().walkthroughs.into_iter().map(|it| it.inputs).collect();
    inputs.retain(|inputs| !inputs.is_empty());
    inputs.sort();
    assert_eq!(inputs, [["1"], ["2"]]);
}

#[test]
fn a_loop_that_draws_is_found_far_into_a_large_story() {
    let source = "VAR code = 0\nVAR turns = 0\n- (ask)\n+ Left.\n~ code = code * 2\n+ Right.\n~ code = code * 2 + 1\n-\n\
                  ~ turns++\n{turns < 28: -> ask}\n{code == turns: Odd.}\n* Leave. -> END\n* Roll. -> roll\n\
                  === roll\n{RANDOM(1, 3) < turns: -> roll}\n-> END";
    let report = Checker::new(&story("s.ink", source)).work_limit(2_000_000).check().unwrap();
    let loops: Vec<_> = report.findings.iter().filter(|found| found.diagnostic.code == "endless-loop").collect();
    assert_eq!(loops.len(), 1, "{:?}", report.findings);
    assert_eq!(loops[0].walkthrough.as_ref().unwrap().steps.last().unwrap(), "Roll.");
}

#[test]
fn a_misplaced_not_is_named_as_the_cause() {
    let (_, words) =
        only(&checked("s.ink", "VAR tool = 1\n* [Take] Taken.\n~ tool = 3\n- {not tool == 2: No bucket.}\n-> END"));
    assert!(words.contains("write `a != b`"), "{words}");
    let (_, words) = only(&checked("s.intfic", ":- start\n=- boiled = true\n-> next\n:- next\n?- not boiled => Cold."));
    assert!(words.contains("`#- boiled == 0`"), "{words}");
}

#[test]
fn a_score_that_never_moves_is_one_cause() {
    let source = "VAR bold = 50\n* [Dare]\n~ bold += (100 - bold) * 20 / 100\n* [Wait]\n\
                  - {bold > 55: Brave.}\nOn.\n{bold > 58: Rash.}\n-> END";
    let report = checked("s.ink", source);
    let (found, words) = only(&report);
    assert_eq!((found, also(&report.findings[0])), (("never-shown", 5), vec![7]));
    assert!(words.contains("`bold` is always 50, although it is set on line 3. `a * b / c` means"), "{words}");
    assert!(checked("s.ink", &source.replace("(100 - bold) * 20", "((100 - bold) * 20)")).findings.is_empty());
}

#[test]
fn a_hint_gives_the_limits_that_close_the_way() {
    let hint = |test: &str| {
        let start = "LIST clues = mud, ash, hair\nVAR love = 0\n* [Look]\n~ clues += mud\n~ love += 7\n* [Sniff]\n~ clues += ash\n- ";
        only(&checked("s.ink", &format!("{start}{test}\n-> END"))).1
    };
    assert!(hint("{clues == LIST_ALL(clues): All.}").contains("`clues` never holds `hair`."));
    assert!(hint("{love > 9: Wed.}").contains("There `love` is never below 0 or above 7."));
    // The two are never held together, and `hair` has nothing to do with that.
    assert!(!hint("{clues ? (mud, ash): Both.}").contains("never holds `"));
}

#[test]
fn a_test_of_where_the_player_came_from_is_a_condition() {
    let source = "-> hall\n== hall\n{came_from(-> cellar): Dusty.}\n+ [Down] -> cellar\n+ [Out] -> END\n\
                  == cellar\n+ [Up] -> hall\n== function came_from(-> place)\n~ return TURNS_SINCE(place) == 0";
    assert!(only(&checked("s.ink", source)).1.contains("its condition never holds"));
}

#[test]
fn a_condition_that_stands_twice_in_a_line_is_one_cause() {
    let source = "~ temp many = RANDOM(1, 2)\nHe takes {many:the cards|the deck} and cuts {many:them|it}.\n-> END";
    assert_eq!(only(&checked("s.ink", source)).0, ("never-shown", 2));
}
