//! The built-in language, and code that is opaque to it.

use raconte::{Compiler, Story};

use super::talk;
use crate::support::{diagnostics, played};

fn value(code: &str) -> String {
    let said = talk(&format!("a: $\"\" + ({code})"), &[]);
    said.trim_start_matches("a: ").trim_end_matches("\n[end]").to_owned()
}

#[test]
fn operands_go_from_left_to_right() {
    for (code, expected) in [
        ("n + \" \" + ++n + \" \" + n++ + \" \" + n", "null 1 1 2"),
        ("format(\"%s %s %s\", n, ++n, n)", "null 1 1"),
        ("(0 && n++) + \" \" + (1 || n++) + \" \" + n", "0 1 null"),
        ("(1 && ++n) + (0 or ++n) * 10", "21"),
        ("(n ? ++n : --n) + \" \" + n", "-1 -1"),
        ("1 ? 2 : 1 / 0", "2"),
        ("YACK( x )++ + YACK(x) + ::YACK(x)", "2"),
    ] {
        assert_eq!(value(code), expected, "{code}");
    }
    assert_eq!(talk("!n = 1\n!n += n++\na: $n", &[]), "a: 2\n[end]");
}

#[test]
fn format_leaves_what_it_does_not_know() {
    assert_eq!(value(r#"format("%f|%.0f|%d|%d|%x|100%", 1, 2.6, -0.5, YES)"#), "1.000000|3|0|true|%x|100%");
}

#[test]
fn randomfrom_gives_each_of_its_arguments() {
    let said = talk("a: $randomfrom(1, 2, 3, 4, 5)\n-> start [++n < 100]", &[]);
    let distinct: std::collections::BTreeSet<_> = said.lines().collect();
    assert_eq!(Vec::from_iter(distinct), ["[end]", "a: 1", "a: 2", "a: 3", "a: 4", "a: 5"]);
}

#[test]
fn counting_a_string_is_an_error() {
    assert!(talk("!s = \"x\"\n!s++", &[]).starts_with("[error: talk.yack:3: I need a number here, but `s` holds"));
}

#[test]
fn an_error_in_a_block_names_its_own_line() {
    assert_eq!(talk("{\n a = 1\n b = a / 0\n}", &[]), "[error: talk.yack:4: This divides by zero.]");
}

#[test]
fn a_long_sum_has_no_limit_and_is_still_skipped_when_it_should_be() {
    assert_eq!(value(&["1"; 5000].join(" + ")), "5000");
    assert_eq!(value(&format!("0 && 1 / 0{}", " + 1".repeat(100))), "0");
}

#[test]
fn deep_code_is_refused_without_overflowing_the_stack() {
    for (open, close) in [("(", ")"), ("!", ""), ("f(", ")"), ("1 ? 1 : ", ""), ("n++ + (", ")")] {
        let nested = |depth: usize| format!(":start\n!x = {}1{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(diagnostics(&[("a.yack", &nested(49))]), "");
        assert!(diagnostics(&[("a.yack", &nested(20_000))]).contains("nested over 100 deep"), "{open}");
    }
}

#[test]
fn whatever_is_amiss_in_code_only_makes_it_opaque() {
    for code in
        [r#"f("\q")"#, r#"f("open"#, "a & b", "f().x", "x = 99999999999999999999", "a = b = 1", "return(1)", "1e"]
    {
        assert_eq!(talk(&format!("!{code}"), &[]), format!("[call: {code}]\n[end]"));
    }
}

#[test]
fn a_comment_ends_one_line_code() {
    assert_eq!(talk("!f(\"//\") // see -> there [never]", &[]), "[call: f(\"//\")]\n[end]");
}

#[test]
fn a_pin_wins_over_a_built_in_and_covers_opaque_calls() {
    let source = ":start\na: $random(1, n++) + \" \" + n\na: $has(bag[0])\n!drop(bag[0])";
    let compiler = Compiler::new(std::collections::BTreeMap::from([("a.yack", source)])).file("a.yack");
    let story = compiler.set("random(1,n ++)", 9).set("has(bag[0])", "key").set("drop(bag[0])", 0).compile().unwrap();
    assert_eq!(played(&story, &[]), "a: 9 null\na: key\n[end]");
}

#[test]
fn accents_and_no_break_spaces_make_no_difference() {
    let source = ":start\n!cafe\u{301}\u{a0}= 1\n->\u{a0}the\u{301}\u{a0}[café]\n:other\na: \"No.\"\n:thé\nzoe\u{308}:\u{a0}$café";
    assert_eq!(played(&Story::from_sources([("a.yack", source)]).unwrap(), &[]), "zoë: 1\n[end]");
}
