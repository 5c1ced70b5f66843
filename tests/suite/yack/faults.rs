//! Errors and warnings, as a writer sees them.

use std::collections::BTreeMap;

use raconte::Compiler;

use crate::support::diagnostics;

#[test]
fn every_error_is_reported_in_one_run() {
    let source = r#":start
parot yes
ada "Hello."
ada : "Hello."
"Hello."
coins = 3
2nd: "Hello."
ada: Hello.
ada: “Hello.”
ada: "Hello.”
ada: "Hello.
ada: "A \tab."
ada: "Say "hi" to her."
ada: "Bye." [once] -> exit
ada: SAY("Hello.")
ada: $
1 "Hello."
1 "Hello." -> shop.yack [once]
parrot maybe
limit 1.5
pause soon
dialog 3
waitwhile [once]
shutup []
shutup [a[0]
: name
== two words ==
else
endif
if
else [once]
else
{ f(
:later
ada: "Fine."
"#;
    insta::assert_snapshot!(diagnostics(&[("errors.yack", source)]));
}

#[test]
fn warnings() {
    let source = r#"ada: "Above."
:start
1 "One." -> twice [g.a]
1 "Shut out." -> twcie [once] [g.a]
!say(“hi”)
-> exit
ada: "After a jump."
ada: "Reported with the line above."
:twice
if [g.a]
    -> start
else
    ada: "Bye." -> exit
endif
ada: "Both branches jump."
:twice
:exit
"#;
    insta::assert_snapshot!(diagnostics(&[("warnings.yack", source), ("other.yack", ":Start\nada: \"Hello.\"")]));
}

#[test]
fn a_choice_that_may_win_is_not_reported() {
    for lines in [
        "1 \"A\" -> exit [once]\n1 \"B\" -> exit [once]",
        "1 \"A\" -> exit [a > 1] [b > 1]\n1 \"B\" -> exit [a > 1]",
        "1 \"A\" -> exit [randomodds(0.5)]\n1 \"B\" -> exit [randomodds(0.5)]",
        "if [a]\n1 \"A\" -> exit\nelse\n1 \"B\" -> exit\nendif",
        "if [a]\n1 \"A\" -> exit\nendif\n1 \"B\" -> exit",
        "1 \"A\" -> next\n:next\n1 \"B\" -> exit",
    ] {
        assert_eq!(diagnostics(&[("a.yack", &format!(":start\n{lines}"))]), "", "{lines}");
    }
}

#[test]
fn an_id_that_the_table_lacks_is_reported_at_its_place() {
    let source = ":start\na: \"@1 @2\"\na: SAY(3,\"Three\")\na: \"$\\\"\\\" + SAY(4, 0)\"";
    let files = BTreeMap::from([("a.yack", source), ("en.tsv", "id\ttext\n1\tOne")]);
    let story = Compiler::new(files).file("a.yack").text_table("en.tsv").compile().unwrap();
    let found: Vec<_> =
        story.warnings().iter().map(|found| format!("{} {}", found.place.as_ref().unwrap(), found.message)).collect();
    let lacks = |place: &str, id: u8| format!("a.yack:{place} The text table has no entry {id}.");
    assert_eq!(found, [lacks("2:9", 2), lacks("3:8", 3), lacks("4:13", 4)]);
}

#[test]
fn floods_of_open_blocks_are_reported_quickly() {
    for line in ["{\n:a\n", "if [once]\n1 \"A\" -> exit\n"] {
        assert!(diagnostics(&[("a.yack", &line.repeat(20_000))]).contains("more errors are not shown"));
    }
}
