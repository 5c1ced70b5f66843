//! Text as people type it, at a prompt and in a story.

use std::collections::BTreeMap;

use raconte::Compiler;

use crate::support::{folder, played, raconte, story};

/// A menu in each format that has one, whose second option leads to "Gone."
const MENUS: [(&str, &str); 4] = [
    ("a.intfic", ":- a\n*- Stay -> a\n*- Leave -> b\n:- b\nGone.\n"),
    ("a.yack", ":a\n1 \"Stay\" -> a\n2 \"Leave\" -> b\n:b\nada: \"Gone.\"\n"),
    ("a.scenario", "a:\nStay, Leave\n-> a, b, a\nb:\n Gone.\n"),
    (
        "a.xml",
        "<Scene name='s'><Narrative name='a'><Choice><Option text='Stay' next='a'/><Option text='Leave' next='b'/></Choice>\
         </Narrative><Narrative name='b'><Snippet>Gone.</Snippet></Narrative></Scene>",
    ),
];

#[test]
fn a_menu_takes_any_scripts_digits_and_a_stop() {
    for (name, source) in MENUS {
        for typed in ["２", "٢", "۲", "२", "๒", "2.", "2)", "２。", "leave.", "Leave!", "ＬＥＡＶＥ"] {
            let played = played(&story(name, source), &[typed]);
            assert!(played.contains("Gone."), "{name}: {played}");
        }
    }
}

#[test]
fn words_that_fit_two_options_but_for_the_stop_pick_neither() {
    let story = story("a.yack", ":a\n1 \"Yes.\" -> a\n2 \"Yes?\" -> exit\n");
    assert!(played(&story, &["yes"]).ends_with("I didn't understand that."));
    assert!(played(&story, &["yes?"]).ends_with("[end]"));
}

#[test]
fn a_command_means_the_same_with_a_stop() {
    let world =
        story("a.tagd", "room(hall):\n  description: A hall.\n  items: stamp\nitem(stamp):\n  allow_take: true\n");
    let reply = |typed: &str| played(&world, &[typed]).replace(&format!("> {typed}\n"), "");
    for (plain, typed) in
        [("take stamp", "Take the stamp."), ("look", "look !"), ("x stamp", "x \"stamp\"?"), ("look", "ｌｏｏｋ。")]
    {
        assert_eq!(reply(typed), reply(plain));
    }
    assert_ne!(reply("look"), reply("..."));
    let here = folder(&[MENUS[1]]);
    assert_eq!(
        raconte(here.path(), &["play", "."], "undo.\n／ｕｎｄｏ\n").stdout.matches("nothing to undo").count(),
        2
    );
}

#[test]
fn a_line_break_in_chinese_or_japanese_is_no_space() {
    for (written, shown) in [
        ("朝から雨が\n  降っている。", "朝から雨が降っている。"),
        ("雨 が\n……", "雨 が……"),
        ("雨。\nTokyo", "雨。Tokyo"),
        ("비가\n온다", "비가 온다"),
        ("in\n東京", "in 東京"),
    ] {
        let source =
            format!("<Scene name='s'><Narrative name='a'><Snippet>\n{written}\n</Snippet></Narrative></Scene>");
        assert_eq!(played(&story("a.xml", &source), &[]), format!("{shown}\n[end]"));
    }
}

#[test]
fn a_paragraphs_ideographic_indent_is_kept() {
    for (name, source, shown) in [
        ("a.intfic", ":- a\n　雨だ。\n", "　雨だ。"),
        ("a.yack", "bo: \"　雨だ。\"\n", "bo: 　雨だ。"),
        ("a.scenario", " 　雨だ。\n", "　雨だ。"),
        (
            "a.xml",
            "<Scene name='s'><Narrative name='a'><Snippet>\n  　雨だ。</Snippet></Narrative></Scene>",
            "　雨だ。",
        ),
        ("a.tagd", "room(a):\n  description: 　雨だ。\n    　風だ。\n", "　雨だ。\n　風だ。"),
        ("a.tagd", "room(a):\n　description: 雨だ。\n　　風だ。\n", "雨だ。\n風だ。"),
    ] {
        let played = played(&story(name, source), &[]);
        assert!(played.starts_with(shown), "{name}: {played}");
    }
}

#[test]
fn a_translation_made_before_the_spaces_were_mended_still_plays() {
    let po = "msgctxt \"a.xml#a:00000000\"\nmsgid \"雨が 降る。\"\nmsgstr \"It rains.\"\n";
    let source = "<Scene name='s'><Narrative name='a'><Snippet>雨が\n降る。</Snippet></Narrative></Scene>";
    let story = Compiler::new(BTreeMap::from([("a.xml", source)])).file("a.xml").translation("en.po", po).compile();
    assert_eq!(played(&story.unwrap(), &[]), "It rains.\n[end]");
}

#[test]
fn a_table_may_come_from_a_spreadsheet() {
    let table = "1\t\"She said \"\"no\"\".\"\tnote\n\"2\"\t\"Two\nlines\"\n3\t\"Hi,\" she said.\n4\t\"It began\n5\tand ended.\"\n";
    let dialog = "a: \"@1\"\na: \"@2\"\na: \"@3\"\na: \"@4\"\na: \"@5\"\n";
    let files = BTreeMap::from([("a.yack", dialog), ("x.tsv", table)]);
    let story = Compiler::new(files).file("a.yack").text_table("x.tsv").compile().unwrap();
    let expected = "a: She said \"no\".\na: Two\nlines\na: \"Hi,\" she said.\na: \"It began\na: and ended.\"\n[end]";
    assert_eq!(played(&story, &[]), expected);
}

#[test]
fn a_heritage_statement_may_end_in_a_semicolon() {
    let files = [
        ("a.heritage", "import(b);\nroom(0.0.0):;\n  description: !(coins)! coins;\n"),
        ("b.heritage", "var(coins, 2) ;\n"),
    ];
    let story = Compiler::new(BTreeMap::from(files)).file("a.heritage").compile().unwrap();
    assert!(played(&story, &[]).starts_with("2 coins;"));
}

#[test]
fn a_transcript_is_found_in_any_letter_case() {
    let here = folder(&[("a.yack", "bo: \"Hi.\"\n"), ("A.TRANSCRIPT", "$ a.yack\nbo: Hi.\n[end]\n")]);
    assert_eq!(raconte(here.path(), &["test"], "").stdout, "1 passed, 0 failed\n");
}
