use super::node;
use crate::support::{diagnostics, played, story};

const MANY: usize = 5_000;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn what_is_past_a_limit_is_refused_once() {
    let doubling = |value: &str, count| {
        let doubled = lines(count, |n| format!("<<declare $v{} = $v{n} + $v{n}>>", n + 1));
        format!("<<declare $v0 = {value}>>\n{doubled}{{$v{count}}}")
    };
    for (source, message) in [
        (node(&format!("{{{}1}}", "(".repeat(MANY))), "nests more than 64"),
        (node(&format!("{{{}true}}", "!".repeat(MANY))), "nests more than 64"),
        (node(&format!("{{$n{}}}", " + 1".repeat(300))), "too long"),
        (node(&"<<if true>>\n".repeat(MANY)), "within over 100"),
        (node(&lines(300, |n| " ".repeat(n) + "-> A")), "within over 100"),
        (node(&doubling("$n + 1", MANY)), "stands for too much"),
        (node(&doubling("$n + 1", 20)), "too long"),
        ("title: A\nwhen: has_any_content(\"A\")\n---\n===".to_owned(), "stands for too much"),
        (node(&"[b]".repeat(MANY)), "Over 100 markers"),
    ] {
        let said = diagnostics(&[("a.yarn", &source)]);
        assert!(said.contains(message) && said.matches("hint:").count() == 1, "{message}: {said}");
    }
}

#[test]
fn a_story_plays_up_to_the_limits() {
    let sum = format!("{{{}1{}}}", "-(".repeat(32), ")".repeat(32));
    let source = node(&format!("{}{sum}\n{}", "<<if true>>\n".repeat(99), "<<endif>>\n".repeat(99)));
    assert_eq!(played(&story("a.yarn", &source), &[]), "1\n[end]");
}

#[test]
fn long_lines_groups_and_chains_play() {
    let chain = format!("<<if false>>\n{}<<else>>\nElse.\n<<endif>>", "<<elseif false>>\n".repeat(MANY));
    let group = lines(MANY, |n| format!("=> Item {n} <<if {n} == 7>>"));
    let source = node(&format!("{chain}\n{group}{}", "[b]{\"\"}[/b]".repeat(MANY) + "Long."));
    assert_eq!(played(&story("a.yarn", &source), &[]), "Else.\nItem 7\nLong.\n[end]");
}
