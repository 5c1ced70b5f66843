//! Saves within tunnels, threads, functions and detours, before and after an edit.

use proptest::prelude::*;

use super::evidence::{after, compiled, resumed, saved};
use super::script::script;
use super::walks::walk;
use crate::support::{seeded, story};

pub const MARKET: &str = "LIST goods = pear, (plum), fig
VAR next = -> square
VAR nothing = (fig)
-> square
== square
~ temp day = square
The square, on day {day}. <>
{~Rain.|Sun.|Fog.} # weather: {day}
<- stall(pear)
<- stall(fig)
{ day > 1:
    * [Doze] -> square
}
* Count {count(2)} -> haggle(day) ->
    You counted on day {day}.
+ [Wait] {&Tick|Tock}.
- -> next
== stall(ware)
A stall sells {ware}.
+ [Buy a {ware}] -> haggle(LIST_VALUE(ware)) ->
    ~ goods += ware
    ~ nothing = goods - goods
    You have {goods}, of {LIST_ALL(nothing)}.
    -> square
== haggle(price)
It costs {price}.
+ [Pay] Paid {price}.
+ [Argue] -> haggle(price + 1) ->
    Back at {price}.
- {1 + count(1)} ->->
== function count(n)
{ n > 0:
    Number {n}.
    Next.
    ~ return n + count(n - 1)
}
~ return 0
";

pub const INN: &str = "title: Start\n---\n<<declare $gold = 2>>\nAda: You have [b]{$gold}[/b] coins. #mood:calm\n\
                   => Rain.\n=> Sun.\n<<detour Bar>>\n<<ring {$gold}>>\n<<jump Start>>\n===\n\
                   title: Bar\n---\n<<once>>\nWelcome in.\n<<endonce>>\nWhat will it be?\n\
                   -> Ale for [i]{$gold}[/i] <<if $gold > 0>>\n    <<set $gold -= 1>>\n\
                   -> Wine <<if $gold > 5>>\n-> A secret <<once>>\n-> Nothing\nVisit {visited_count(\"Bar\")}.\n===\n";

#[test]
fn all_that_is_under_way_is_saved_at_every_event() {
    for seed in 1..=3 {
        walk(&story("market.ink", MARKET), seed, 12);
        walk(&story("inn.yarn", INN), seed, 6);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_random_story_saves_and_undoes_at_every_event(script in script(), seed in any::<u64>()) {
        walk(&script.compile(), seed, 6);
    }
}

fn ink(source: &str, before: &[&str], edits: &[(&str, &str)], then: &[&str]) -> String {
    after("s.ink", &format!("{source}\n== title\nA story that stays itself.\n-> END"), before, edits, then)
}

#[test]
fn a_choice_added_above_the_menu_takes_no_others_branch() {
    let source = "Which way?\n* [Left] You go left.\n* [Right] You go right.\n- -> END";
    assert_eq!(
        ink(source, &[], &[("* [Left]", "* [Up] You climb.\n* [Left]")], &["2"]),
        "Which way? / 1) Up / 2) Left / 3) Right / You go left. / [end]"
    );
}

#[test]
fn a_tunnel_returns_to_its_own_call_with_its_callers_locals() {
    let source = "-> a\n== a\n~ temp x = 4\n-> ask ->\nFirst {x}.\n~ x++\n-> ask ->\nSecond {x}.\n-> END\n== ask\nReady?\n+ [Yes] ->->";
    let shown = |edit| ink(source, &["1"], &[edit], &["1"]);
    assert_eq!(shown(("-> ask ->", "-> ask ->\nNew.\n-> ask ->")), "First 4. / Ready? / 1) Yes / Second 5. / [end]");
    assert!(shown(("~ x++\n-> ask ->\nSecond {x}.\n", "")).starts_with("! The story has changed where this was saved"));
}

#[test]
fn a_temporary_that_an_edit_adds_is_never_missing_in_silence() {
    let source = "VAR gold = 2\n-> a\n== a\nBuy it?\n+ [Yes] It costs you.\n-> END";
    let shown =
        |value: &str| ink(source, &[], &[("Buy", &format!("~ temp price = {value}\nBuy")), ("you", "{price}")], &["1"]);
    assert_eq!(shown("3"), "Buy it? / 1) Yes / It costs 3. / [end]");
    assert!(shown("gold * 2").starts_with('!') && shown("gold * 2").ends_with("It costs 4. / [end]"));
}

#[test]
fn a_threads_options_are_todays_and_keep_their_frames() {
    let source = "-> a\n== a\n<- b(1)\n<- b(2)\nWell?\n+ [Stay] -> a\n== b(n)\n+ [Take {n}] Took {n}.\n-> END";
    assert_eq!(
        ink(source, &[], &[("+ [Take", "+ [Drop {n}] Dropped {n}.\n-> END\n+ [Take")], &["4"]),
        "Well? / 1) Drop 1 / 2) Take 1 / 3) Drop 2 / 4) Take 2 / 5) Stay / Took 2. / [end]"
    );
}

#[test]
fn a_story_that_gains_its_first_thread_keeps_its_tunnels() {
    let source = "-> a ->\nOut.\n-> END\n== a\nWell?\n+ [Go] ->->";
    assert_eq!(
        ink(source, &[], &[("== a", "== new\n<- title\n-> DONE\n== a")], &["1"]),
        "Well? / 1) Go / Out. / [end]"
    );
}

#[test]
fn a_sequence_takes_no_others_count() {
    let source = "-> a\n== a\n{One|Two|Three|Four}\nWell?\n+ [Again] -> a";
    let shown = |edit| ink(source, &["1"], &[edit], &["1"]).split("Again / ").nth(1).unwrap().to_owned();
    assert_eq!(shown(("{One", "{Red|Green|Blue}\n{One")), "Red / Three / Well? / 1) Again");
    assert_eq!(shown(("Three", "Drei")), "Drei / Well? / 1) Again");
    assert!(ink(source, &["1"], &[("One|Two|Three|Four", "Red|Green|Blue")], &["1"]).starts_with("! I can't tell"));
}

#[test]
fn what_a_new_release_reads_was_counted_or_is_named() {
    let source = "-> cave\n== cave\n* [Dig] -> cave\n+ [Leave] -> road\n== road\nWell?\n+ [Look] Dust.\n-> cave";
    let labelled = [("* [Dig]", "* (dig) [Dig]"), ("Dust.", "{cave} {cave.dig}")];
    assert_eq!(ink(source, &["1", "1"], &labelled, &["1"]), "Well? / 1) Look / 1 1 / 1) Leave");
    assert!(
        ink(source, &["2"], &[("Dust.", "{TURNS_SINCE(-> cave)}")], &[])
            .starts_with("! The story now asks how long ago")
    );

    let (save, renamed) =
        (saved(&[("s.ink", source)], &["2"]), source.replace("cave", "mine").replace("Dust.", "{mine}"));
    assert!(resumed(&save, &[("s.ink", &renamed)], &[]).starts_with("! The story no longer has `s.ink#cave`"));
    let listed = [("s.ink", &*renamed), ("raconte.toml", "[renamed]\ncave = 'mine'")];
    assert_eq!(resumed(&save, &listed, &["1"]), "Well? / 1) Look / 1 / 1) Dig / 2) Leave");
}

#[test]
fn a_list_keeps_its_items_by_name() {
    let source = "LIST bag = rope, lamp, key\n~ bag = (lamp, key)\nWell?\n+ [Look] {bag}\n-> END";
    assert_eq!(
        ink(source, &[], &[("rope, lamp, key", "key, map, rope, lamp")], &["1"]),
        "Well? / 1) Look / key, lamp / [end]"
    );
    let shown = ink(source, &[], &[("lamp, key", "key"), ("lamp, key", "key")], &["1"]);
    assert_eq!(shown, "! The story no longer has `bag.lamp`, which a variable held. / Well? / 1) Look / key / [end]");
}

#[test]
fn a_glued_question_is_todays() {
    let source = "Will you <>\nstay for tea?\n+ [Yes] -> END";
    assert_eq!(ink(source, &[], &[("stay for tea", "join the navy")], &[]), "Will you join the navy? / 1) Yes");
}

#[test]
fn a_node_may_move_to_another_file() {
    let (start, bar) = INN.split_at(INN.find("title: Bar").unwrap());
    let project = ("a.yarnproject", "{\"projectFileVersion\": 3, \"sourceFiles\": [\"*.yarn\"]}");
    let save = saved(&[("inn.yarn", INN)], &["A secret"]);
    let mut play = raconte::Playthrough::new(&compiled(&[project, ("start.yarn", start), ("bar.yarn", bar)]));
    assert_eq!(play.restore(&save), Ok(vec![]));
    assert_eq!(crate::support::turn(&mut play), ["1) Ale for 2", "2) Nothing"]);
}

#[test]
fn threads_that_come_and_go_bring_and_take_their_options() {
    let source = "VAR g = 0\n-> a\n== a\n~ g++\nHub.\n<- side\n+ [Leave] -> END\n== side\n+ [Buy] -> a\n== more(n)\n+ [Sing {n}] Sung {n}. -> END";
    assert_eq!(
        ink(source, &[], &[("<- side", "{g == 1:\n<- more(g + 1)\n}\n<- side")], &["1"]),
        "Hub. / 1) Sing 2 / 2) Buy / 3) Leave / Sung 2. / [end]"
    );
    assert_eq!(
        ink(source, &[], &[("<- side\n", "")], &[]),
        "! I can't find the option \"Buy\" here any more, so it is left out. / Hub. / 1) Leave"
    );
}

#[test]
fn a_local_that_changes_its_kind_or_its_name_is_kept_or_named() {
    let source = "-> a(1)\n== a(x)\n~ temp n = 5\nWell?\n+ [Go] {n} {x}\n-> END";
    let global = [("-> a(1)", "VAR n = 0\n-> a(1)"), ("temp n", "n")];
    assert_eq!(ink(source, &[], &global, &["1"]), "Well? / 1) Go / 5 1 / [end]");
    assert!(ink(source, &[], &[("a(x)", "a(w)"), ("{x}", "{w}")], &[]).contains("! The story now sets `w` earlier on"));
}

#[test]
fn a_sequence_that_had_stopped_goes_on_with_what_is_added() {
    let shown = ink("-> a\n== a\n{One|Two}\n+ [Again] -> a", &["1", "1"], &[("Two", "Two|Three")], &["1"]);
    assert!(shown.ends_with("1) Again / Three / 1) Again"), "{shown}");
}

#[test]
fn a_yarn_story_keeps_its_visits_and_its_spent_blocks() {
    let edits = [("Welcome in.", "Ah, it is you.\nWelcome in."), ("Visit {", "{visited_count(\"Start\")} and {")];
    let shown = after("inn.yarn", INN, &["Nothing"], &edits, &["Nothing"]);
    assert!(!shown.contains("Welcome") && !shown.starts_with('!'), "{shown}");
    assert!(shown.contains("/ 1 and 1. /"), "{shown}");
}

#[test]
fn the_same_options_in_another_place_are_another_menu() {
    let (door, bomb) = ("Open the door?\n++ [Yes] Opened.\n++ [No]\n", "Light the bomb?\n++ [Yes] Boom.\n++ [No]\n");
    let source = format!("-> a\n== a\nHub.\n+ [Door]\n{door}+ [Bomb]\nBoom.\n- -> END");
    let shown = ink(&source, &["1"], &[(door, "Opened.\n"), ("Boom.\n", bomb)], &[]);
    assert!(shown.starts_with('!') && shown.ends_with("Hub. / 1) Door / 2) Bomb"), "{shown}");
}

#[test]
fn a_choice_that_does_something_else_is_fresh_and_is_not_told_as_picked() {
    let source = "-> a\n== a\nWell?\n* [Trust the captain] You trust him.\n+ [Wait]\n- -> a";
    let shown = ink(source, &["1"], &[("Trust the captain] You trust", "Do not trust the captain] You shoot")], &[]);
    assert!(
        shown.starts_with('!') && shown.ends_with("it. / Well? / 1) Do not trust the captain / 2) Wait"),
        "{shown}"
    );

    let source = "-> a\n== a\nWho?\n+ [Ann]\nAnn nods.\n** [Ask about the murder] No.\n++ [Bye]\n+ [Bob]\nBob nods.\n++ [Leave]\n- -> a";
    let moved = [("** [Ask about the murder] No.\n", ""), ("++ [Leave]", "** [Ask about the murder] Yes.\n++ [Leave]")];
    assert!(ink(source, &["1", "1"], &moved, &["2"]).ends_with("1) Ask about the murder / 2) Leave"));
}

#[test]
fn options_under_a_condition_are_todays() {
    let source = "VAR g = 1\n-> a\n== a\nHub.\n{g:\n+ [A] -> END\n}\n+ [B] -> END";
    assert_eq!(ink(source, &[], &[("{g:", "{not g:")], &[]), "Hub. / 1) B");
    assert_eq!(ink(source, &[], &[("Hub.", "Hub.\n{g:\n+ [New] -> END\n}")], &[]), "Hub. / 1) New / 2) A / 3) B");
    let plain = source.replace("{g:\n+ [A] -> END\n}\n", "");
    assert_eq!(ink(&plain, &[], &[("Hub.", "Hub.\n{g:\n+ [New] -> END\n}")], &[]), "Hub. / 1) New / 2) B");
}

#[test]
fn an_enum_is_saved_by_name_and_a_type_is_kept_to() {
    let source = "title: Start\n---\n<<enum F>>\n<<case Apple>>\n<<case Pear>>\n<<endenum>>\n<<declare $f = F.Apple>>\n\
                  <<declare $k = \"b\">>\n<<set $f to F.Pear>>\nWhich fruit was it?\n-> Go\n{$f == F.Pear} {$k}\n===";
    let shown = |edit| after("s.yarn", source, &[], &[edit], &["1"]);
    assert_eq!(
        shown(("<<case Apple>>", "<<case Fig>>\n<<case Apple>>")),
        "Which fruit was it? / 1) Go / True b / [end]"
    );
    assert!(shown(("\"b\"", "2")).starts_with("! `k` can no longer hold its saved value"));
}

#[test]
fn a_label_is_evidence_but_takes_no_mark_along() {
    let source = "-> a\n== a\nWell?\n* (k) [Take the key] -> a\n* [Kick the cat] -> a\n+ [Wait] {k} -> END";
    assert_eq!(ink(source, &["1"], &[("Take the key", "Pocket it")], &[]), "Well? / 1) Kick the cat / 2) Wait");
    let moved = ink(source, &["1"], &[("(k) ", ""), ("[Kick", "(k) [Kick")], &[]);
    assert!(moved.starts_with("! `s.ink#a.k` counts as visited") && !moved.contains("Take"), "{moved}");
}

#[test]
fn a_sequence_goes_on_after_the_alternative_that_it_showed_last() {
    let source = "-> a\n== a\n{Apple|Bread|Cheese|Dates}\n+ [Again] -> a";
    for edit in [("Apple|", ""), ("Apple", "Figs|Apple"), ("Bread|", "")] {
        assert!(ink(source, &["1"], &[edit], &["1"]).ends_with("Again / Cheese / 1) Again"), "{edit:?}");
    }
}

#[test]
fn a_count_that_the_save_did_not_keep_is_named() {
    let source = "-> a\n== a\nWell?\n+ (old) [Nap]\n+ [Knock] {f()}\n* [Dig]\n+ [Look] Dust. -> END\n- Again. -> a\n== function f\nHm.";
    let note = |edits: &[(&str, &str)]| {
        let shown = ink(source, &["2", "3"], edits, &[]);
        shown.strip_prefix("! The story now counts `").map(|rest| rest.split('`').next().unwrap().to_owned())
    };
    assert_eq!(note(&[("[Knock]", "(k) [Knock]"), ("Dust.", "{k}")]).unwrap(), "s.ink#a.k");
    assert_eq!(note(&[("[Knock]", "(k) [Rap]"), ("Dust.", "{TURNS_SINCE(-> k)}")]).unwrap(), "s.ink#a.k");
    assert_eq!(note(&[("- Again", "- (g) Again"), ("Dust.", "{g}")]).unwrap(), "s.ink#a.g");
    assert_eq!(note(&[("Dust.", "{READ_COUNT(-> f)}")]).unwrap(), "s.ink#f");
    assert_eq!(note(&[("Dust.", "{TURNS()}")]).unwrap(), "turns");

    assert_eq!(note(&[("[Knock]", "(unread) [Knock]")]), None);
    assert_eq!(note(&[("Dust.", "{old}")]), None);
    assert_eq!(note(&[("* [Dig]", "+ (new) [Sing]\n* [Dig]"), ("Dust.", "{new}")]), None);
    assert_eq!(note(&[("Dust.", "{b.far}"), ("== function", "== b\n- (far) -> END\n== function")]), None);
}

#[test]
fn a_large_yarn_story_names_the_visits_that_it_did_not_count() {
    for (nodes, is_counted) in [(10, true), (1000, false)] {
        let others: String = (0..nodes).map(|n| format!("title: N{n}\n---\nThis is node number {n}.\n===\n")).collect();
        let source =
            format!("title: Start\n---\n<<detour N1>>\nWell?\n-> Go\nSeen {{visited(\"N2\")}}.\n===\n{others}");
        assert!(!after("s.yarn", &source, &[], &[("Well", "So")], &[]).contains('!'));
        let shown = after("s.yarn", &source, &[], &[("Seen", "{visited(\"N1\")} {visited(\"N3\")}")], &["1"]);
        assert_eq!(shown.starts_with("! The story now counts `s.yarn#N1`"), !is_counted, "{shown}");
        assert_eq!(shown.ends_with("True False False. / [end]") && !shown.contains('!'), is_counted, "{shown}");
    }
}

#[test]
fn a_shuffle_goes_on_with_all_that_it_has_not_shown() {
    let source = "-> a\n== a\n{shuffle once:\n- Apple pie\n- Bread roll\n- Cheese\n}\nWell?\n+ [Again] -> a";
    let shown = |edit| ink(source, &["1", "1"], &[edit], &["1", "1"]);
    let (rest, fig) =
        ("Again / Well? / 1) Again / Well? / 1) Again", "Again / Fig / Well? / 1) Again / Well? / 1) Again");
    assert!(shown(("- Cheese", "- Cheese\n- Fig")).ends_with(fig));
    assert!(shown(("Apple pie", "Apple pie, hot")).ends_with(rest));
    let replaced = shown(("Cheese", "Fig"));
    assert!(replaced.starts_with("! I can't tell") && replaced.ends_with(fig), "{replaced}");
}

#[test]
fn a_smart_variable_that_is_now_stored_is_named() {
    let source = "title: Start\n---\n<<declare $gold = 9>>\n<<declare $rich = $gold > 5>>\nAre you doing well?\n-> Go\n{$rich}\n===";
    let shown = |edit| after("s.yarn", source, &[], &[edit], &["1"]);
    assert!(shown(("$gold > 5", "false")).starts_with("! `rich` was worked out from other variables"));
    assert_eq!(shown(("> 5", "> 6")), "Are you doing well? / 1) Go / True / [end]");
}

#[test]
fn a_line_id_is_evidence_of_a_spent_option() {
    let source = "title: Start\n---\nWhat will it be, then?\n-> Tea <<once>> #line:a\n-> Gin <<once>> #line:b\n-> Wait\n<<jump Start>>\n===";
    let shown = |edits| after("s.yarn", source, &["1"], edits, &["2"]);
    let reworded = shown(&[("Tea", "A cup of your best")]);
    assert!(!reworded.contains('!') && reworded.ends_with("1) Gin / 2) Wait"), "{reworded}");
    assert!(shown(&[("Gin", "Rum"), ("Tea", "Gin")]).ends_with("then? / 1) Rum / 2) Wait"));
    assert!(shown(&[("line:a", "line:c")]).ends_with("then? / 1) Gin / 2) Wait"));
}
