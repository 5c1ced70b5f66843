//! `check` explores whatever a player or a game can really do, and each walkthrough that it gives can be played.

use raconte::check::{Checker, Report};
use raconte::{Compiler, Folder, Story};

use crate::support::{folder, raconte, story};

fn checked(name: &str, source: &str) -> Report {
    Checker::new(&story(name, source)).work_limit(2_000_000).check().unwrap()
}

/// Each finding's code, with the flags of its walkthrough.
fn found(report: &Report) -> Vec<String> {
    let flags = |finding: &raconte::check::Finding| finding.walkthrough.clone().map_or(Vec::new(), |way| way.args);
    report.findings.iter().map(|it| [vec![it.diagnostic.code.to_owned()], flags(it)].concat().join(" ")).collect()
}

fn assert_faultless(name: &str, source: &str) -> Report {
    let report = checked(name, source);
    assert!(report.complete && report.findings.is_empty(), "{:?}", report.findings);
    report
}

#[test]
fn a_skip_is_a_move() {
    let before = ":start\noverride skip\nada: \"Long speech.\" -> exit\n:skip\n";
    assert_eq!(found(&checked("a.yack", &format!("{before}1 \"Again\" -> skip"))), ["trap --game 1:skip"]);
    assert_eq!(found(&checked("a.yack", &format!("{before}!x = 1 / 0"))), ["runtime-error --game 1:skip"]);
}

#[test]
#[cfg(feature = "lua")]
fn a_seed_of_lua_decides_the_draws() {
    let source = r#"<Scene name="s"><Narrative name="a"><Choice><Option text="Roll"/></Choice>
        <Func>math.randomseed(42); userdata.r = math.random(6)</Func><Goto next="a" if="userdata.r ~= 6"/>
        </Narrative></Scene>"#;
    assert_eq!(found(&checked("a.xml", source)), ["no-ending"]);
}

#[test]
fn a_seed_of_ink_leaves_open_what_hangs_on_a_draw() {
    let before = "- (top)\n+ [Roll]\n- ~ SEED_RANDOM(42)\n";
    assert_eq!(found(&checked("a.ink", &format!("{before}{{RANDOM(1, 6) < 6: -> top}}\n-> END"))), ["incomplete"]);
    assert_faultless("a.ink", &format!("{before}You roll {{RANDOM(1, 6)}}.\n-> END"));
}

#[test]
fn the_game_may_give_a_fraction() {
    let source = ":start\n-> exit [g.health <= 0]\n-> exit [g.health >= 1]\n:hurt\n1 \"Groan\" -> hurt";
    assert_eq!(found(&checked("a.yack", source)), ["trap --set g.health=0.5"]);
}

#[test]
fn the_game_may_change_its_variables_whenever_it_has_control() {
    for control in ["!openDoor()", "waitwhile g.busy", "pause 1", "!bag[0] = 1"] {
        assert_faultless(
            "a.yack",
            &format!(":start\n1 \"Pull\" -> pull\n2 \"Go\" -> exit [g.open]\n:pull\n{control}\n-> start"),
        );
    }
    let twice = story("a.yack", ":start\nada: \"Changed.\" [was && !g.open]\n!was = g.open");
    assert_eq!(found(&Checker::new(&twice).repeat().check().unwrap()), [""; 0]);
}

#[test]
fn a_change_in_mid_play_is_replayed_by_its_flag() {
    let source = ":start\n-> exit [g.open]\n!knock()\n!x = 1 / 0 [g.open]";
    assert_eq!(found(&checked("a.yack", source)), ["runtime-error --game 1:g.open=true"]);
    let folder = folder(&[("a.yack", source)]);
    let play = |act| raconte(folder.path(), &["play", "a.yack", "--game", act], "");
    assert!(play("1:g.open=true").stderr.contains("divides by zero"));
    assert!(!play("2:g.open=true").stderr.contains("divides by zero"));
    assert!(play("g.open").stderr.contains("N:NAME=VALUE"));
}

#[test]
fn two_values_of_the_game_are_equal_or_not() {
    assert_faultless("a.yack", ":start\na: \"Here.\" [room == Bank]\na: \"Away.\" [room != Bank && Bank == 3]");
    assert_faultless("a.yack", ":start\na: \"Between.\" [1 < g.a && g.a < g.b && g.b < g.c && g.c < 2]");
    let report = checked("a.yack", ":start\na: \"Both.\" [room == Bank && Bank == Inn && room != Inn]");
    assert_eq!((report.complete, found(&report)), (true, vec!["never-shown".to_owned()]));
}

#[test]
fn the_project_says_what_else_the_game_writes() {
    let source = ":start\n!hired = 1\n!tell()\na: \"Two.\" [hired == 2]\na: \"Three.\" [hired == 3]";
    let sources = [("a.yack", source), ("raconte.toml", "[game.writes]\nhired = [2]")];
    let report = Checker::new(&Story::from_sources(sources).unwrap()).check().unwrap();
    assert_eq!((report.complete, report.lines_shown, report.lines), (true, 1, 2));
}

#[test]
fn a_variable_that_another_file_declares_is_not_the_games() {
    let sources = [
        ("a.yack", ":start\n-> \"b.tagd\" [price == 3]\na: \"Other.\""),
        ("b.tagd", "var(price, 3)\nroom(a):\ndescription: A."),
    ];
    let report = Checker::new(&Story::from_sources(sources).unwrap()).check().unwrap();
    assert!(report.games_variables.is_empty() && found(&report).contains(&"never-shown".to_owned()));
}

#[test]
fn a_player_may_type_a_huge_number() {
    let source = "var(n, 1)\nroom(a):\ndescription: A.\naction(name):\nsucceed: How many? #(_write_to=n)#\n\
                  action(w):\nsucceed: That costs @(100 * n)@. #(_game_over=1)#";
    assert_eq!(found(&checked("a.tagd", source))[0], "runtime-error");
}

#[test]
fn a_chosen_start_is_the_only_one() {
    let source = ":start\nada: \"Hello.\" -> exit\n:orphan\nada: \"Nobody comes here.\"";
    assert_faultless("a.yack", source);
    let folder = folder(&[("a.yack", source)]);
    let chosen = Compiler::new(Folder::new(folder.path())).file("a.yack").start("start").compile().unwrap();
    assert_eq!(found(&Checker::new(&chosen).check().unwrap()), ["never-shown"]);
}

#[test]
fn with_no_option_at_its_top_a_game_picks_the_knots() {
    let knots = "=== gift\n~ happy = true\n-> END\n=== talk\n{happy: Thanks.}\n-> END";
    assert_faultless("a.ink", &format!("VAR happy = false\n{knots}"));
    let played = checked("a.ink", &format!("VAR happy = false\n* Hello. -> END\n{knots}"));
    assert!(found(&played).contains(&"never-shown".to_owned()));
    let with_arguments = checked("a.ink", "=== greet(mood)\n{mood > 1: Hello.}\n-> END");
    assert!(!found(&with_arguments).contains(&"never-shown".to_owned()) && !with_arguments.complete);
}

#[test]
fn a_fallback_is_one_of_the_games_answers() {
    let source = "EXTERNAL gold()\n* Pay.\n- {10 / (gold() <= 3)}\n-> END\n=== function gold()\n~ return 0";
    let story = story("a.ink", source);
    assert_eq!(found(&Checker::new(&story).check().unwrap()), ["runtime-error --game 1:return 4"]);
    assert_eq!(found(&Checker::new(&story).fallbacks().check().unwrap()), [""; 0]);
}

#[test]
fn a_recursion_that_chance_or_the_player_ends_is_settled() {
    let ties = "* Roll.\n- {roll(1) > 1: Won.|Lost.}\n-> END\n=== function roll(bonus)\n~ temp die = RANDOM(1, 3)\n\
                {die == 2:\n~ return roll(bonus)\n}\n~ return die * bonus";
    assert_faultless("a.ink", ties);
    assert_faultless("a.ink", "-> hall\n=== hall\n+ Again. -> hall -> END\n+ Leave. -> END");
    let endless = checked("a.ink", "* Go.\n- {fall()}\n-> END\n=== function fall()\n~ return fall()");
    assert_eq!(found(&endless)[0], "runtime-error");
}

#[test]
fn what_is_only_printed_makes_no_states() {
    let source = "VAR gold = 0\nVAR bag = ()\nLIST things = a, b, c, d, e, f, g, h\n- (top)\n{show(gold * 3)} {bag}\n\
                  + [Earn.]\n~ gold += 7\n~ bag += LIST_RANDOM(LIST_ALL(a))\n-> top\n+ [Go.] -> END\n\
                  === function show(x)\nYou have {x}.";
    let report = assert_faultless("a.ink", source);
    assert!(report.states < 10.0, "{}", report.states);
}

#[test]
fn a_loop_through_fallbacks_is_endless() {
    assert_eq!(found(&checked("a.ink", "* Go.\n- -> a\n=== a\n+ -> a"))[0], "endless-loop");
}

#[test]
fn a_counter_that_soon_wraps_or_is_rounded_is_not_folded() {
    let wraps = "VAR x = 0\n- (top)\n{x < 0: Wrapped. -> END}\n+ [More.]\n~ x += 100000000\n-> top";
    assert_faultless("a.ink", wraps);
    let rounds = "title: Start\n---\n<<declare $x = 0>>\n-> More.\n    <<set $x += 3000003>>\n    <<jump Start>>\n\
                  -> Odd. <<if $x % 3 == 1>>\n===";
    assert!(!found(&checked("a.yarn", rounds)).contains(&"never-shown".to_owned()));
}

#[test]
fn the_game_gives_a_list_where_the_story_needs_one() {
    let source =
        "EXTERNAL mood()\nLIST moods = calm, angry\n* Look.\n- ~ temp now = mood()\n{now > calm: Angry.}\n-> END";
    assert_eq!(found(&checked("a.ink", source)), ["incomplete"]);
    let either = source.replace("-> END", "{moods(mood()) == calm: Calm.}\n-> END");
    assert_eq!(found(&checked("a.ink", &either)), ["incomplete"]);
}

#[test]
fn a_text_that_doubles_is_followed_to_its_limit() {
    for doubled in ["s + s", "\"{s}{s}\""] {
        let source = format!("VAR s = \"ab\"\n- (top)\n+ [Echo]\n~ s = {doubled}\n-> top\n+ [Leave] -> END");
        assert_eq!(found(&Checker::new(&story("s.ink", &source)).check().unwrap()), ["runtime-error"]);
    }
    assert_faultless("s.ink", "VAR s = \"\"\n- (top)\n+ [Note]\n~ s = \"a\" + s\n-> top\n+ [Leave] -> END");
}

#[test]
fn a_call_can_fail_although_its_result_is_not_used() {
    assert_eq!(
        found(&checked("s.ink", "* Hi.\n~ f(0)\n* Bye.\n- -> END\n== function f(x)\n~ return 7 / x")),
        ["runtime-error"]
    );
}

#[test]
fn a_number_that_outgrows_its_bits_soon_is_followed() {
    let repeating = |start: &str, step: &str| {
        let source =
            format!("VAR x = {start}\n- (top)\n+ [Again]\n~ x = {step}\n{{x < 0: Wrapped.}}\n-> top\n+ [Stop] -> END");
        Checker::new(&story("s.ink", &source)).work_limit(400_000).check().unwrap()
    };
    for (start, step) in [("2147483640", "x + 1"), ("2147483646", "x / 1 + 5"), ("2146", "INT(x / 0.001) * 2000")] {
        assert_eq!(repeating(start, step).lines_shown, 3, "{step}");
    }
    let errors = repeating("1.0", "x / 0.001").findings;
    assert!(errors.iter().any(|found| found.diagnostic.message == "This number has grown too large."), "{errors:?}");
    assert!(repeating("5", "x + 1").complete);
}
