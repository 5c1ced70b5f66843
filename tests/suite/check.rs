//! `check` and `solve`, as a writer and a program use them.

use raconte::check::{Checker, Report};
use raconte::{Playthrough, Story};
use serde_json::{Value, json};

use crate::support::{folder, raconte, story, turn};

const CELLAR: &str = "\
:- hall
The front door is locked.
*- Take the key. -> key
*- Go down. -> cellar
*- ?- has_key => Unlock the door. -> garden
:- key
=- has_key = true
-> hall
:- cellar
The hatch falls shut.
?- has_kye => The key is no use here.
*- Shout. -> cellar
*- ?- has_key => Unlock the hatch. -> hall
:- garden
You are out.
:- attic
Dust.
More dust.
";

/// Two counters that rise and fall, and a text that keeps the search on sets away.
const BOUNDLESS: &str = ":start\n!w = w + \"a\"\n1 \"Up.\" -> up\n2 \"Down.\" -> down\n3 \"Bye.\" -> exit\n\
    :up\n!n++\n-> start\n:down\n!n--\nx: \"Never.\" [w == n]\n-> start\nx: \"Lost.\"\n";

fn checked(name: &str, source: &str) -> Report {
    Checker::new(&story(name, source)).check().unwrap()
}

/// The checker's own findings, as code and line.
fn found(report: &Report) -> Vec<(&'static str, u32)> {
    let own = report.findings.iter().map(|finding| &finding.diagnostic).filter(|found| found.code != "load-warning");
    own.map(|found| (found.code, found.place.as_ref().unwrap().line)).collect()
}

#[test]
fn a_misspelt_variable_does_not_pass_for_the_games() {
    let source = ":start\n!knows_word = true\n!door_1 = true\na: \"In.\" [knows_wrod]\na: \"Out.\" [door_2 && weather]";
    let report = checked("s.yack", source);
    assert_eq!(found(&report), [("misspelt", 4)]);
    let hint = report.findings[0].diagnostic.hint.as_deref();
    assert_eq!(hint, Some("Did you mean `knows_word`? That is set on line 2, and never read."));
}

#[test]
fn errors_come_before_the_warnings_that_follow_from_them() {
    let source = ":- a\n*- ?- coin => Pay. -> c\n*- Look. -> b\n:- b\n=- coin = true\n-> aa\n:- c\nOut.";
    assert_eq!(found(&checked("s.intfic", source))[..2], [("broken-link", 6), ("never-shown", 2)]);
}

/// Plays each finding's walkthrough as the JSON gives it, and gives the last line that play prints.
fn played_findings(files: &[(&str, &str)], flags: &[&str]) -> Vec<String> {
    let folder = folder(files);
    let ran = raconte(folder.path(), &[&["check", "--json", files[0].0], flags].concat(), "");
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let texts = |list: &Value| -> Vec<String> { serde_json::from_value(list.clone()).unwrap() };
    let walked = report["findings"].as_array().unwrap().iter().filter(|finding| finding["walkthrough"].is_array());
    let play = |finding: &Value| {
        let args = texts(&finding["args"]);
        let args: Vec<&str> = ["play", files[0].0].into_iter().chain(args.iter().map(String::as_str)).collect();
        let played = raconte(folder.path(), &args, &texts(&finding["walkthrough"]).join("\n"));
        let error = played.stderr.lines().find(|line| line.starts_with("error"));
        error.or(played.stdout.lines().last()).unwrap().to_owned()
    };
    walked.map(play).collect()
}

#[test]
fn the_report_shows_a_trap_and_gives_reasons() {
    let ran = raconte(folder(&[("cellar.intfic", CELLAR)]).path(), &["check", "cellar.intfic"], "");
    assert_eq!(ran.status, 1);
    insta::assert_snapshot!(ran.stdout);
}

#[test]
fn json_has_places_and_walkthroughs() {
    let ran = raconte(folder(&[("cellar.intfic", CELLAR)]).path(), &["check", "cellar.intfic", "--json"], "");
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let (trap, ending, attic) = (&report["findings"][0], &report["endings"][0], &report["findings"][2]);
    assert_eq!(report["complete"], true);
    assert_eq!(
        [&trap["code"], &trap["line"], &trap["walkthrough"], &trap["args"]],
        [&json!("trap"), &json!(4), &json!(["2"]), &json!([])]
    );
    assert_eq!([&ending["line"], &ending["walkthrough"]], [&json!(15), &json!(["1", "3"])]);
    assert_eq!(
        [&attic["line"], &attic["end_line"], &attic["block"]],
        [&json!(16), &json!(18), &json!("cellar.intfic#attic")]
    );
}

#[test]
fn exit_statuses() {
    let files = [
        ("clean.intfic", ":- a\nHello."),
        ("unseen.intfic", ":- a\nHello.\n:- b\nLost."),
        ("broken.intfic", ":- a\nHello.\n:- b\n-> c"),
        ("bad.intfic", ":- a\n=- x = perhaps"),
        ("boundless.yack", BOUNDLESS),
    ];
    let folder = folder(&files);
    let status = |args: &[&str]| raconte(folder.path(), &[&["check"], args].concat(), "").status;
    assert_eq!(status(&["clean.intfic", "--deny-warnings"]), 0);
    assert_eq!(status(&["unseen.intfic"]), 0);
    assert_eq!(status(&["unseen.intfic", "--deny-warnings"]), 1);
    assert_eq!(status(&["unseen.intfic", "--goal", "b"]), 1);
    assert_eq!(status(&["broken.intfic"]), 1);
    assert_eq!(status(&["bad.intfic", "--json"]), 1);
    assert_eq!(status(&["clean.intfic", "--goal", "nowhere"]), 2);
    assert_eq!(status(&["clean.intfic", "--time", "soon"]), 2);
    assert_eq!(status(&["boundless.yack", "--memory", "1"]), 3);
}

#[test]
fn a_goal_makes_losing_a_trap() {
    let source =
        ":- a\n*- Win. -> won\n*- Stray. -> b\n:- b\n*- Lose. -> lost\n:- won\nWon.\n*- On. -> b\n:- lost\nLost.";
    assert_eq!(found(&checked("s.intfic", source)), []);
    for goal in ["won", "s.intfic:7"] {
        assert_eq!(found(&Checker::new(&story("s.intfic", source)).goal(goal).check().unwrap()), [("trap", 3)]);
    }
}

#[test]
fn an_incomplete_run_claims_only_what_it_has_proved() {
    let mut polls = 0..3;
    let story = story("s.yack", BOUNDLESS);
    let report = Checker::new(&story).on_progress(|_| polls.next().is_some()).check().unwrap();
    assert!(!report.complete);
    assert_eq!(found(&report), [("never-shown", 13), ("incomplete", 2)]);
    assert!(report.findings.last().unwrap().diagnostic.message.contains("`n`"));
}

#[test]
fn counters_and_large_draws_are_settled() {
    let source = ":start\n!n++\nx: $n\nx: \"Seventh.\" [n % 7 == 0]\nx: \"Rare.\" [random(1, 1000000000) == 77]\n\
        x: \"Never.\" [random(0.0, 1.0) > 1.5]\n1 \"Again.\" -> start\n2 \"Bye.\" -> exit [n > 20]";
    let report = checked("s.yack", source);
    assert_eq!((report.complete, found(&report)), (true, vec![("never-shown", 6)]));
}

#[test]
fn a_value_that_is_only_printed_can_still_fail() {
    let source = ":start\n!n++\nx: $10 / (n - 3)\n1 \"Again.\" -> start\n2 \"Bye.\" -> exit";
    assert_eq!(played_findings(&[("s.yack", source)], &[]), ["error: This divides by zero."]);
    assert_eq!(found(&checked("s.yack", ":start\n!n = 9223372036854775807\n!n++"))[0], ("runtime-error", 3));
}

#[test]
fn a_walkthrough_scripts_chance_and_the_game() {
    let source = ":start\n!list[0] = mood\n1 \"Go.\" -> go\n:go\n\
        -> pit [g.level > 4] [random(1, 100) > 96] [has(\"rope\")] [mood == \"sour, very\"]\n-> exit\n:pit\n1 \"Shout.\" -> pit";
    assert_eq!(played_findings(&[("s.yack", source)], &[]), ["1) Shout."]);
}

#[test]
fn a_loop_is_endless_only_if_no_outcome_leaves_it() {
    assert_eq!(found(&checked("s.yack", ":start\n-> start [randomodds(0.99)]\nx: \"Out.\"")), []);
    let source = ":start\n1 \"Spin.\" -> a\n2 \"Bye.\" -> exit\n:a\n-> a [randomodds(0.5)]\n-> a";
    assert!(matches!(found(&checked("s.yack", source))[..], [("endless-loop", 5 | 6)]));
}

#[test]
fn a_game_may_begin_at_an_unnamed_label_skip_and_come_again() {
    let source = ":start\noverride skipped\nx: \"Again.\" [met]\n!met = YES\n-> exit\n:skipped\nx: \"Skipped.\"\n-> exit\n:door\nx: \"Knock.\"";
    let report = checked("s.yack", source);
    assert_eq!(found(&report), [("never-shown", 3)]);
    assert!(report.findings[0].diagnostic.hint.as_ref().unwrap().contains("--repeat"));
    assert_eq!(found(&Checker::new(&story("s.yack", source)).repeat().check().unwrap()), []);

    let second_time = ":start\n1 \"Bye.\" -> exit [onceever]\n2 \"Hm.\" -> start";
    assert_eq!(played_findings(&[("s.yack", second_time)], &["--repeat"]), ["1) Hm."]);
}

#[test]
fn several_conversations_share_their_variables() {
    let files = [("a.yack", ":start\n!met = YES"), ("b.yack", ":start\n-> exit [!met]\n1 \"Stay.\" -> start")];
    assert_eq!(played_findings(&files, &["b.yack"]), ["1) Stay."]);
}

#[test]
fn each_fatal_exit_and_each_ending_of_a_world_has_its_own_place() {
    let source = "room(0.0.0):\nexits: east, down\nroom(1.0.0):\nexits: west, down, east, up\nroom(0.0.-1):\nroom(1.0.-1):\n\
        room(2.0.0):\nfirst_enter: Won. #(_game_over=1)#\nroom(1.0.1):\nfirst_enter: Lost. #(_game_over=1)#";
    let report = checked("s.tagd", source);
    assert_eq!(found(&report), [("trap", 2), ("trap", 4)]);
    assert_eq!(report.endings.iter().map(|ending| ending.place.line).collect::<Vec<_>>(), [8, 10]);
}

#[test]
fn lua_is_run_for_real_and_says_when_it_cannot_be_listed() {
    let scene = |items: &str| format!("<Scene name=\"s\"><Narrative name=\"n\">\n{items}\n</Narrative></Scene>");
    let dice = "<Func>local t = {} for i = 1, 2 do t[i] = math.random(6) end userdata.sum = t[1] + t[2]</Func>\n\
        <Snippet if=\"userdata.sum == 12\">Sixes.</Snippet>\n<Snippet if=\"userdata.sum == 13\">Never.</Snippet>";
    assert_eq!(found(&checked("s.xml", &scene(dice))), [("never-shown", 4)]);
    let fraction = "<Snippet if=\"math.floor(math.random() * 1000) == 123\">Rare.</Snippet>";
    assert_eq!(found(&checked("s.xml", &scene(fraction))), [("incomplete", 2)]);
}

#[test]
fn a_walkthrough_hands_over_at_its_target() {
    let story = Story::from_sources([("cellar.intfic", CELLAR)]).unwrap();
    let mut play = Playthrough::new(&story);
    Checker::new(&story).goal("garden").solve().unwrap().play(&mut play).unwrap();
    assert_eq!(turn(&mut play), ["You are out.", "[end]"]);
    assert_eq!(Checker::new(&story).goal("attic").solve().unwrap_err().code, "no-ending");
}

#[test]
fn solve_writes_transcripts_that_pass_and_spares_other_files() {
    let mine = "$ ../cellar.intfic\n...\n";
    let folder = folder(&[("cellar.intfic", CELLAR), ("tests/cellar-1.transcript", mine)]);
    let solved = raconte(folder.path(), &["solve", "cellar.intfic"], "").stdout;
    assert_eq!(
        solved.lines().filter(|line| line.starts_with(['$', '>', '['])).collect::<Vec<_>>(),
        ["$ cellar.intfic", "> 1", "> 3", "[end]"]
    );

    assert!(
        raconte(folder.path(), &["solve", "cellar.intfic", "--all", "tests"], "")
            .stdout
            .contains("8 lines, all that can be shown")
    );
    assert_eq!(std::fs::read_to_string(folder.path().join("tests/cellar-1.transcript")).unwrap(), mine);
    assert!(folder.path().join("tests/cellar-2.transcript").exists());
    assert_eq!(raconte(folder.path(), &["test", "tests"], "").status, 0);
}

#[test]
fn the_summary_names_what_it_took_to_be_the_games() {
    let folder = crate::support::folder(&[("s.yack", ":start\n!has_key = YES\nada: \"Open.\" [has_kye]")]);
    let ran = crate::support::raconte(folder.path(), &["check", "s.yack"], "");
    assert!(ran.stdout.contains("The story never sets `has_kye`, so"), "{}", ran.stdout);
}
