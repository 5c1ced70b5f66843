//! `check --never`, and `assert`.

use serde_json::{Value, json};

use crate::support::{folder, raconte};

const INN: &str = r#":init
!gold = 5
!osk_dead = NO
-> exit
:start
1 "Buy a round." -> round [gold > 0]
2 "Gossip." -> osk_talk
3 "Fight." -> fight [once]
4 "Leave." -> exit
:round
!gold -= 3
!gold -= 0
-> start
:fight
!gold -= 100
!gold += 100
!osk_dead = YES
-> start
:osk_talk
osk: "Well?"
-> start
"#;

fn report(files: &[(&str, &str)], rules: &[&str]) -> Value {
    let args: Vec<&str> =
        ["check", "--json", files[0].0].into_iter().chain(rules.iter().flat_map(|rule| ["--never", rule])).collect();
    let ran = raconte(folder(files).path(), &args, "");
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr))
}

/// The line and the walkthrough of each broken rule.
fn broken(report: &Value) -> Value {
    let findings = report["findings"].as_array().unwrap().iter().filter(|found| found["code"] == "broken-rule");
    findings.map(|found| json!([found["line"], found["walkthrough"]])).collect()
}

#[test]
fn a_broken_rule_stands_at_the_statement_that_made_it_true() {
    let report = report(&[("inn.yack", INN)], &["gold < 0", "osk_dead && at(\"osk_talk\")", "gold < -50"]);
    assert_eq!(broken(&report), json!([[7, ["3", "2"]], [11, ["1", "1"]]]));
    assert!(report["findings"][1]["hint"].as_str().unwrap().starts_with("By then `gold` is -1."));
    assert_eq!(report["rules_proved"], json!(["gold < -50"]));
}

#[test]
fn the_summary_lists_what_is_proved_and_the_project_file_gives_rules() {
    let folder = folder(&[("inn.yack", INN), ("raconte.toml", "[check]\nnever = ['gold > 5']")]);
    let ran = raconte(folder.path(), &["check", "inn.yack"], "");
    assert!(ran.status == 0 && ran.stdout.contains("Proved never broken: `gold > 5`."), "{}", ran.stdout);
    let ran = raconte(folder.path(), &["check", "inn.yack", "--never", "gold < 0"], "");
    assert!(ran.status == 1 && !ran.stdout.contains("gold > 5"), "{}", ran.stdout);
}

#[test]
fn a_rule_that_names_nothing_is_wrong_usage() {
    let scene = "<Scene name=\"s\"><Narrative name=\"n\"><Func>userdata.gold = 'x'</Func></Narrative></Scene>";
    let folder = folder(&[
        ("inn.yack", INN),
        ("s.xml", scene),
        ("t/s.yack", INN),
        ("t/raconte.toml", "[check]\nnever = ['glod']"),
    ]);
    for (story, rule, words) in [
        ("inn.yack", "glod < 0", "Did you mean `gold`?"),
        ("inn.yack", "at(\"osk_tlak\")", "Did you mean `osk_talk`?"),
        ("inn.yack", "gold = 0", "write `==`"),
        ("inn.yack", "gold <", "can't work this rule out"),
        ("inn.yack", "random(1, 2) == 1", "can't work this rule out"),
        ("inn.yack", " ", "empty"),
        ("inn.yack", "10 / (gold - 2) > 9", "cannot always be worked out"),
        ("s.xml", "gold < 0", "write `userdata.gold`"),
        ("s.xml", "userdata.glod", "Did you mean `gold`?"),
    ] {
        let ran = raconte(folder.path(), &["check", story, "--never", rule], "");
        assert!(ran.status == 2 && ran.stderr.contains(words), "{rule}: {}{}", ran.stdout, ran.stderr);
    }
    let ran = raconte(folder.path(), &["check", "t"], "");
    assert!(ran.status == 2 && ran.stderr.contains("raconte.toml:2"), "{}", ran.stderr);
}

#[test]
fn a_rule_is_not_tested_where_nothing_is_shown_or_asked() {
    let world =
        "var(gold, 0)\nroom(a):\naction(talk):\n    visit: t.yack\n    succeed: Done. #(gold=0)##(_game_over=1)#";
    let talk = ":start\n!gold = -1\n1 \"Never.\" -> exit [gold > 0]\n!gold = 0\n1 \"Go.\" -> go\n:go\n!gold = -2";
    let report = report(&[("main.tagd", world), ("t.yack", talk)], &["gold < 0", "at(\"t.yack\")"]);
    assert_eq!((&report["rules_proved"], broken(&report).as_array().unwrap().len()), (&json!(["gold < 0"]), 1));
    assert_eq!(report["endings"][0]["line"], 5);
}

#[test]
fn an_unbound_assert_is_a_rule() {
    let source = ":start\n!n++\n!assert(n < 3)\n!assert(n > 0)\n1 \"Again.\" -> start\n2 \"Bye.\" -> exit";
    let report = report(&[("s.yack", source)], &[]);
    assert_eq!((broken(&report), &report["rules_proved"]), (json!([[3, ["1", "1"]]]), &json!(["assert(n > 0)"])));
}

#[test]
fn a_rule_of_an_ink_story_is_in_ink() {
    let source = "LIST bag = (rope), lamp\nVAR gold = 1\n-> hub\n=== hub\n+ [Pay] -> pay\n+ [Cave] -> cave.deep\n* [Stop] -> END\n\
        === pay\n~ bag -= rope\n~ gold = 0\nPaid.\n-> hub\n=== cave\n= deep\nDark.\n-> hub";
    let rules = ["at(\"cave\") and bag !? rope", "pay > 0 && gold > 0", "bag ? lamp"];
    let report = report(&[("s.ink", source)], &rules);
    assert_eq!((broken(&report), &report["rules_proved"]), (json!([[6, ["1", "2"]]]), &json!(rules[1..])));
    let ran = raconte(folder(&[("s.ink", source)]).path(), &["check", "s.ink", "--never", "glod < 0"], "");
    assert!(ran.status == 2 && ran.stderr.contains("Did you mean `gold`?"), "{}", ran.stderr);
}

#[test]
fn a_rule_with_a_misspelt_node_is_not_proved() {
    let folder = folder(&[("s.yarn", "title: Start\n---\nHi.\n===\n")]);
    let ran = raconte(folder.path(), &["check", "s.yarn", "--never", "visited(\"Strat\")"], "");
    assert_eq!(ran.status, 2, "{}", ran.stdout);
}

#[test]
fn a_rule_that_a_lent_variable_breaks_is_placed_at_the_call() {
    let story = "VAR gold = 0\n* [Pay]\n~ lower(gold)\n- Done.\n-> END\n== function lower(ref x)\n~ x = x - 1";
    assert_eq!(broken(&report(&[("s.ink", story)], &["gold < 0"]))[0][0], 3);
}
