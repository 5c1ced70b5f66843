use raconte::{Compiler, Value};

use super::{after, plays, world};
use crate::support::played;

fn printed(text: &str) -> String {
    played(&world(&format!("var(n, 1)\nvar(empty, \"\")\nroom(a):\ndescription: {text}")), &[])
}

#[test]
fn a_line_of_templates_that_yield_nothing_is_dropped_but_a_blank_one_stays() {
    for (text, expected) in [
        ("A\n#(n=2)# #(n=3)#\nB", "A\nB"),
        ("A\n!(empty)! $(equals:n,0;no)$\nB", "A\nB"),
        ("A\n$(equals:n,1;#(n=2)# #(n=3)#)$\nB", "A\nB"),
        ("$(equals:n,1;A\n#(n=2)#)$\nB", "A\nB"),
        ("$(equals:n,1;A\n#(n=2)#)$ B", "A\nB"),
        ("A\n$(equals:n,1;#(n=2)#\nB)$", "A\nB"),
        ("$(equals:n,1;A\n#(n=2)#\nB)$", "A\nB"),
        ("A\n\n#(n=2)#\n\n\nB", "A\n\nB"),
        ("\n\n#(n=2)#\n\nA \t !(empty)! B\u{a0}C\n\n", "A B\u{a0}C"),
        ("#(n=2)#", ""),
    ] {
        assert_eq!(printed(text), expected, "{text:?}");
    }
}

#[test]
fn bars_and_closers_are_plain_where_they_mean_nothing() {
    assert_eq!(printed("a||b | c)$ (d)!"), "a||b | c)$ (d)!");
    assert_eq!(printed("$(equals:n,0;a|b|c||d (e); f)$"), "b|c|d (e); f");
    assert_eq!(printed("$(equals:n,1;a|||b)$(c)"), "a|(c)");
    assert_eq!(printed("$( ! equals : empty , \";)$\" ; a )$."), "a .");
}

#[test]
fn a_repeated_text_is_joined_by_one_line_break() {
    assert_eq!(printed("A\nitems: x\ndescription:\nB"), "A\nB");
}

#[test]
fn arithmetic_reaches_both_ends_of_the_range_and_fails_past_them() {
    assert_eq!(printed("@(-9223372036854775808 % -1)@ @(--n)@ @(1 - -1)@"), "0 1 2");
    assert_eq!(printed("A\n@(9223372036854775807 + n)@"), "[error: story.tagd:5: This number has grown too large.]");
    assert_eq!(printed("A\nB\n#(n/0)#"), "[error: story.tagd:6: This divides by zero.]");
    assert_eq!(printed("$(equals:n,0;@(1/0)@ #(n/0)#|A)$"), "A");
}

#[test]
fn changes_follow_the_branches_of_the_first_pass() {
    let source = "var(a,0)\nvar(b,0)\nvar(c,0)\nroom(r):\n\
                  description: #(a=1)#$(equals:a,0;#(b=a)#$(equals:b,0;#(c=!(a)!)#|#(c=9)#)$|#(b=9)#)$";
    let play = after(&world(source), &[]);
    assert_eq!(["a", "b", "c"].map(|name| play.variable(name)), [1, 1, 0].map(Value::from));
}

#[test]
fn a_copy_takes_the_value_that_was_set_from_outside() {
    let source = "var(a, 1)\nvar(b, a)\nvar(c, _name)\nvar(d, _random)\nroom(r):\ndescription: !(a)! !(b)! !(c)! !(d)!";
    let compiler = Compiler::new(std::collections::BTreeMap::from([("s.tagd", source)])).file("s.tagd");
    plays(&compiler.set("a", 5).set("_name", "Ada").set("d", 0).compile().unwrap(), "5 5 Ada 0");
}

#[test]
fn a_random_start_is_drawn_once() {
    let story = world("var(a, _random)\nvar(b, a)\nroom(r):\ndescription: !(a)! !(b)!\nexits: r");
    let drawn = after(&story, &[]).variable("a").as_integer().unwrap();
    assert!((1..=100).contains(&drawn));
    plays(&story, &format!("{drawn} {drawn}\n> r\n{drawn} {drawn}"));
}

#[test]
fn a_file_plays_alike_however_it_was_saved() {
    let clean = "var(é, 1)\nroom(café):\n description: A !(é)!\n items: thé\nitem(thé):\n on_goûter: Bon.\n";
    let rough = "\u{feff}var(e\u{301},\u{a0}1) \r\n\u{3000}room(cafe\u{301}):\t\r\ndescription:\u{a0}A !(é)!\r\n\
                 items: thé\r\nitem(the\u{301}):\r\non_gou\u{302}ter: Bon.";
    for source in [clean, rough] {
        plays(&world(source), "A 1\n> GOÛTER THE\u{301}\nBon.");
    }
}
