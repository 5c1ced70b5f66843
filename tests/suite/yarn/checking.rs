use raconte::check::Checker;

use super::node;
use crate::support::story;

fn findings(source: &str) -> Vec<String> {
    let report = Checker::new(&story("a.yarn", source)).work_limit(20_000_000).check().unwrap();
    let found = report.findings.iter().map(|finding| &finding.diagnostic);
    found.map(|it| format!("{} {}", it.code, it.place.as_ref().map_or(0, |place| place.line))).collect()
}

#[test]
fn what_is_the_games_brings_no_finding() {
    for source in [
        node("<<declare $hour = 0>>\nLate. <<if $hour > 20 and has(\"lamp\")>>"),
        node("<<set $name to \"\">>\n-> Type\n<<ask \"$name\">>\n<<if $name == \"\">>\n<<jump Start>>\n<<endif>>"),
        node("-> Go\n<<think>>\n<<jump {$next}>>") + "title: End\n---\nBye.\n===",
        node("Hi.")
            + "title: Shop\n---\n-> Buy\n    <<jump Buy>>\n-> Leave\n===\ntitle: Buy\n---\nSold.\n<<jump Shop>>\n===",
        node(
            "<<enum E>>\n<<case A>>\n<<case B>>\n<<endenum>>\n<<if $e != .A and $e != .B>>\n<<set $n to 1 / 0>>\n<<endif>>",
        ),
        node("<<once>>\nFirst.\n<<else>>\nAgain.\n<<endonce>>\n=> A <<once>>\n=> B"),
    ] {
        assert_eq!(findings(&source), [""; 0], "{source}");
    }
}

#[test]
fn the_storys_own_faults_are_found() {
    for (source, wanted) in [
        (node("<<set $next to \"Nowhere\">>\n-> Go\n    <<jump {$next}>>\n-> Stay"), "runtime-error 5"),
        (node("<<set $n to dice(2) - 1>>\n{1 / $n}"), "runtime-error 4"),
        (node("<<set $n to 1>>\n=> A\n=> B <<if $n > 1>>"), "never-shown 5"),
        (node("<<set $n to 1>>\n-> A\n-> B <<if $n > 1>>"), "never-shown 5"),
        (node("-> In\n    <<jump Pit>>\n-> Out") + "title: Pit\n---\n-> Shout\n<<jump Pit>>\n===", "trap 3"),
    ] {
        assert_eq!(findings(&source), [wanted], "{source}");
    }
}
