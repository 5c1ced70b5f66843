//! Stories with too many states to list, where what matters lies deep.

use raconte::check::{Checker, Finding, Report};
use raconte::{Playthrough, Story};

use crate::support::{story, turn};

const WORK: u64 = 6_000_000;

/// A hub whose answers build a text, so that no search can merge its states. It can be left after 40 of them.
fn maze(beyond: &str) -> Story {
    let hub = ":start\n!w = \"\"\n:hub\nx: \"Strange.\" [w == \"z\" + w]\n1 \"A.\" -> a\n2 \"B.\" -> b\n3 \"Idle.\" -> idle\n4 \"On.\" -> beyond [n >= 40]\n\
        :a\n!w = w + \"a\"\n!n++\n-> hub\n:b\n!w = w + \"b\"\n!n++\n-> hub\n:idle\n!w = w + \"c\"\n-> hub\n:beyond\n";
    story("s.yack", &format!("{hub}{beyond}"))
}

fn only<'a>(report: &'a Report, code: &str) -> &'a Finding {
    let found: Vec<_> = report.findings.iter().filter(|found| found.diagnostic.code == code).collect();
    assert_eq!(found.len(), 1, "{:#?}", report.findings);
    found[0]
}

#[test]
fn deep_endings_errors_and_traps_are_found_with_short_ways() {
    let story = maze(
        "1 \"Leave.\" -> exit\n2 \"Share.\" -> share\n3 \"Jump.\" -> pit\n:share\nx: $6 / k\n-> exit\n:pit\n!k = 0\n1 \"Shout.\" -> pit",
    );
    let report = Checker::new(&story).work_limit(WORK).check().unwrap();
    assert!(!report.complete);
    let ways = [&only(&report, "runtime-error").walkthrough, &report.endings[0].walkthrough];
    assert_eq!(ways.map(|way| way.as_ref().unwrap().inputs.len()), [42, 42]);
    let trap = only(&report, "trap").walkthrough.as_ref().unwrap();
    assert_eq!((trap.steps.len(), trap.steps.last().unwrap().as_str()), (42, "Jump."));
    assert_eq!(report.lines_unknown.iter().map(|place| place.line).collect::<Vec<_>>(), [4]);
}

#[test]
fn solve_goes_deep() {
    let story = maze("x: \"Out.\"");
    let walkthrough = Checker::new(&story).work_limit(WORK).goal("beyond").solve().unwrap();
    let mut play = Playthrough::new(&story);
    walkthrough.play(&mut play).unwrap();
    assert_eq!((walkthrough.inputs.len(), turn(&mut play)), (41, vec!["x: Out.".to_owned(), "[end]".to_owned()]));
    let coverage = Checker::new(&story).work_limit(WORK).cover().unwrap();
    assert_eq!((coverage.lines_shown, coverage.complete), (5, false));
}

#[test]
fn what_only_picks_among_lines_that_were_seen_need_not_be_listed() {
    let decisions: String = (0..60).map(|n| format!("* [Yes]\n~ d{n} = 1\n* [No]\n-\n")).collect();
    let declared: String = (0..60).map(|n| format!("VAR d{n} = 0\n")).collect();
    let epilogue: String = (0..60).map(|n| format!("{{d{n}: You did {n}.|You did not {n}.}}\n")).collect();
    let story = story("s.ink", &format!("{declared}{decisions}{epilogue}{{d0 > 1: Never.}}\n-> END"));
    let report = Checker::new(&story).work_limit(WORK).check().unwrap();
    assert!(report.complete && report.states < 1000.0, "{report:?}");
    assert!(only(&report, "never-shown").diagnostic.hint.as_ref().unwrap().contains("`d0`"));
}

#[test]
fn a_loop_that_draws_needs_no_outcomes() {
    let story = story("s.yack", ":start\n!n++\n!r = random(1, 2)\n-> start [r == 3 || n > 0]");
    let report = Checker::new(&story).work_limit(WORK).check().unwrap();
    assert!(only(&report, "endless-loop").walkthrough.as_ref().unwrap().args.concat().len() < 1000);
}

#[test]
fn a_very_long_way_is_the_last_to_be_written() {
    let story = maze("x: \"Out.\"\nx: \"Weary.\" [n >= 1100]");
    let ways = Checker::new(&story).work_limit(4 * WORK).cover().unwrap().walkthroughs;
    let lengths: Vec<usize> = ways.iter().map(|way| way.inputs.len()).collect();
    assert!(lengths[0] < 1000 && lengths[lengths.len() - 1] > 1100, "{lengths:?}");
}
