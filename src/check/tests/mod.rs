//! Holds every claim of the checker to a brute force that uses no reduction, on random stories.
//! `RACONTE_CASES=5000 cargo test --release --lib check::` tries more of them.

mod brute;
mod rules;
pub(super) mod stories;

use std::collections::BTreeMap;

use self::brute::Truth;
use self::stories::FORMATS;
use super::lines::Lines;
use super::search::Method;
use super::{Checker, Finding, Report, targets};
use crate::source::Place;
use crate::story::Story;

const CASES: u64 = 24;
/// A counter that cannot be capped never lets a search finish.
const MOST_WORK: u64 = 600_000;

fn checker<'a>(story: &'a Story, goal: Option<&str>, method: Method) -> Checker<'a> {
    let work = if method == Method::Explicit { MOST_WORK } else { 4 * MOST_WORK };
    let checker = Checker { method, ..Checker::new(story) }.work_limit(work);
    goal.into_iter().fold(checker, Checker::goal)
}

fn coded<'a>(report: &'a Report, code: &'a str) -> impl Iterator<Item = &'a Finding> {
    report.findings.iter().filter(move |finding| finding.diagnostic.code == code)
}

fn holds(outer: &Place, inner: &Place) -> bool {
    outer.file == inner.file
        && (outer.line, outer.column) <= (inner.line, inner.column)
        && (inner.end_line, inner.end_column) <= (outer.end_line, outer.end_column)
}

/// What must hold however far either got.
fn nothing_false(story: &Story, truth: &Truth, report: &Report) {
    let compiled = &*story.compiled;
    assert!(coded(report, "incomplete").all(|finding| !finding.diagnostic.message.contains("replay")));
    for (&span, shown_at) in &Lines::new(compiled).0 {
        let is_shown = shown_at.iter().any(|at| truth.reached.contains(at));
        let place = compiled.place(span);
        let mut places =
            coded(report, "never-shown").flat_map(|finding| finding.diagnostic.place.iter().chain(&finding.also));
        let is_reported = places.any(|outer| holds(outer, &place));
        assert!(!(is_shown && is_reported), "{place} is shown");
        assert!(is_shown || is_reported || !truth.is_whole || !report.complete, "{place} is never shown");
    }
    assert!(truth.nearest_way_out.is_none() || coded(report, "no-ending").count() == 0);
    assert!(!truth.is_whole || !truth.traps.is_empty() || coded(report, "trap").count() == 0);
    for place in truth.faults.iter().filter(|_| report.complete).map(|&span| Some(compiled.place(span))) {
        assert!(
            report.findings.iter().any(|found| found.diagnostic.place == place && found.walkthrough.is_some()),
            "{place:?}"
        );
    }
}

fn nothing_missed(story: &Story, truth: &Truth, report: &Report) {
    assert_eq!(coded(report, "endless-loop").count() > 0, truth.has_endless_loop);
    assert_eq!(coded(report, "no-ending").count() > 0, truth.nearest_way_out.is_none());
    assert_eq!(coded(report, "trap").count() > 0, truth.nearest_way_out.is_some() && !truth.traps.is_empty());
    let mut options = BTreeMap::new();
    for &(option, inputs) in truth.traps.iter().filter(|_| truth.nearest_way_out.is_some()) {
        let Some(option) = option else { continue };
        let fewest = options.entry(story.compiled.place(option)).or_insert(inputs);
        *fewest = inputs.min(*fewest);
    }
    let reported = coded(report, "trap").filter(|trap| trap.diagnostic.message.starts_with("This option"));
    let reported =
        reported.map(|trap| (trap.diagnostic.place.clone().unwrap(), trap.walkthrough.as_ref().unwrap().inputs.len()));
    assert_eq!(reported.collect::<BTreeMap<_, _>>(), options);
}

/// Whether both settled the story.
fn compare(story: &Story, goal: Option<&str>, methods: &[Method]) -> bool {
    let compiled = &*story.compiled;
    let (starts, goals) =
        (targets::starts(compiled), goal.map_or(Vec::new(), |goal| targets::find(compiled, goal).unwrap()));
    if targets::are_several_conversations(compiled, &starts) {
        return false;
    }
    let truth = brute::explore(compiled, &starts, &goals);
    let mut is_settled = truth.is_whole;
    for &method in methods {
        let report = checker(story, goal, method).check().unwrap();
        nothing_false(story, &truth, &report);
        is_settled &= report.complete;
        if truth.is_whole && report.complete {
            nothing_missed(story, &truth, &report);
            let solved = checker(story, goal, method).solve().ok().map(|walkthrough| walkthrough.inputs.len());
            assert!(solved == truth.nearest_way_out || (starts.len() > 1 && solved > truth.nearest_way_out));
        }
    }
    if is_settled && goal.is_none() {
        let coverage = Checker::new(story).cover().unwrap();
        assert_eq!(coverage.lines_shown, Lines::new(compiled).count(|at| truth.reached.contains(&at)));
    }
    is_settled
}

fn agrees_with_brute_force(formats: &[&str]) {
    let cases = std::env::var("RACONTE_CASES").map_or(CASES, |cases| cases.parse().unwrap());
    let mut settled = 0;
    for seed in 0..cases {
        let sources = stories::sources(formats, seed);
        let story = stories::compile(&sources);
        let goal = (seed % 3 == 0).then_some("p2");
        let compared = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            compare(&story, goal, &[Method::Explicit, Method::Symbolic])
        }));
        let text = || sources.iter().map(|(name, text)| format!("--- {name}\n{text}")).collect::<String>();
        settled += u64::from(compared.unwrap_or_else(|_| panic!("seed {seed}, goal {goal:?}\n{}", text())));
    }
    assert!(settled * 8 >= cases, "only {settled} of {cases} stories were compared in full");
}

#[test]
fn intfic() {
    agrees_with_brute_force(&["intfic"]);
}

#[test]
fn yack() {
    agrees_with_brute_force(&["yack"]);
}

#[test]
fn tagd() {
    agrees_with_brute_force(&["tagd"]);
}

#[test]
#[cfg(feature = "lua")]
fn scenes() {
    agrees_with_brute_force(&["xml"]);
}

#[test]
fn scenario() {
    agrees_with_brute_force(&["scenario"]);
}

#[test]
#[cfg(feature = "lua")]
fn mixed() {
    agrees_with_brute_force(&FORMATS);
}
