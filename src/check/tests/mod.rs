//! Holds every claim of the checker to a brute force that uses no reduction, on random stories.
//! `RACONTE_CASES=5000 cargo test --release --lib check::` tries more of them.

mod brute;
mod guided;
mod rules;
pub(super) mod stories;

use std::collections::{BTreeMap, BTreeSet};

use self::brute::Truth;
use self::stories::FORMATS;
use super::explicit::{Explorer, Until};
use super::limits::Budget;
use super::lines::Lines;
use super::search::Method;
use super::survey::Question;
use super::walkthrough::{Rest, replay};
use super::{Checker, Finding, Report, Walkthrough, targets};
use crate::source::Place;
use crate::story::{Addr, Story};

const CASES: u64 = 16;
/// A counter that cannot be capped never lets a search finish.
const MOST_WORK: u64 = 600_000;

/// What is asked of one story.
#[derive(Clone, Copy, Debug)]
struct Asked {
    goal: Option<&'static str>,
    repeats: bool,
    has_game: bool,
}

fn checker(story: &Story, asked: Asked, method: Method) -> Checker<'_> {
    let Asked { goal, repeats, has_game } = asked;
    let work = if method == Method::Explicit { MOST_WORK } else { 4 * MOST_WORK };
    let checker = Checker { method, repeats, has_game, ..Checker::new(story) }.work_limit(work);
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

fn turns(walkthrough: &Walkthrough) -> usize {
    walkthrough.inputs.len() + walkthrough.args.iter().filter(|arg| *arg == "--then").count()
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
        let is_settled = truth.is_whole && report.complete && !truth.has_idle_override;
        assert!(is_shown || is_reported || !is_settled, "{place} is never shown");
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

fn nothing_missed(story: &Story, truth: &Truth, report: &Report, is_played: bool) {
    assert_eq!(coded(report, "endless-loop").count() > 0, truth.has_endless_loop);
    assert_eq!(coded(report, "no-ending").count() > 0, truth.nearest_way_out.is_none());
    assert_eq!(coded(report, "trap").count() > 0, truth.nearest_way_out.is_some() && !truth.traps.is_empty());
    // A walkthrough skips only where it must, and so need not be the shortest. Nor need one that play has found.
    let length = |turns: usize| Some(turns).filter(|_| !truth.may_skip && !is_played);
    let mut options = BTreeMap::new();
    for &(option, turns) in truth.traps.iter().filter(|_| truth.nearest_way_out.is_some()) {
        let Some(option) = option else { continue };
        let fewest = options.entry(story.compiled.place(option)).or_insert(length(turns));
        *fewest = length(turns).min(*fewest);
    }
    let mut reported = BTreeMap::new();
    for trap in coded(report, "trap") {
        let place = trap.diagnostic.place.clone().unwrap();
        if trap.diagnostic.message.starts_with("This option") {
            reported.insert(place, length(turns(trap.walkthrough.as_ref().unwrap())));
        } else {
            // A prompt stands where its first option does, and one place gets one finding.
            options.remove(&place);
        }
    }
    assert_eq!(reported, options);
}

/// Searches the slice that is left once these lines are known to be shown.
fn the_slice_loses_nothing(story: &Story, question: &Question<'_>, truth: &Truth, known: impl Fn(Addr) -> bool) {
    let (compiled, budget) = (question.story, Budget::of_work(MOST_WORK));
    let mut explorer = Explorer::new(question, question.slice(&question.analyse(), &known), &budget);
    let is_settled = explorer.explore(&budget, Until::default()) && explorer.doubts.is_empty();
    let might_run = explorer.might_run();
    let lines = Lines::new(compiled);
    assert!(lines.0.values().flatten().all(|at| might_run[*at] || !truth.reached.contains(at)));
    if !is_settled || !truth.is_whole || truth.has_idle_override {
        return;
    }
    for &at in lines.0.values().flatten().filter(|&&at| !known(at)) {
        assert_eq!([explorer.reached()[at], might_run[at]], [truth.reached.contains(&at); 2], "{at:?}");
    }
    assert_eq!(BTreeSet::from_iter(explorer.endings()), truth.endings);
    for &end in &truth.endings {
        let played =
            replay(story, &explorer.route_to(&[end]).unwrap(), &Budget::of_work(u64::MAX / 2), |_| false).unwrap();
        assert!(matches!(played.rest, Rest::End(at) if at == end), "{end:?}");
    }
    let faults = explorer.faults().into_iter().filter(|(fault, _)| fault.code != "endless-loop");
    assert_eq!(faults.map(|(fault, _)| fault.span).collect::<BTreeSet<_>>(), truth.faults);
    assert_eq!(explorer.traps().is_empty(), truth.traps.is_empty());
}

/// Whether the brute force settled the story; and whether the listing, and the search on sets, did so too.
fn compare(story: &Story, asked: Asked) -> [bool; 3] {
    let compiled = &*story.compiled;
    let (starts, goals) =
        (targets::starts(compiled), asked.goal.map_or(Vec::new(), |it| targets::find(compiled, it).unwrap()));
    let repeats = asked.repeats || targets::are_several_conversations(compiled, &starts);
    let question =
        Question { story: compiled, starts: &starts, goals: &goals, repeats, has_game: asked.has_game, saves: None };
    let truth = brute::explore(&question);
    guided::claims_nothing_false(story, &question, &truth);
    the_slice_loses_nothing(story, &question, &truth, |_| true);
    the_slice_loses_nothing(story, &question, &truth, |at| truth.reached.contains(&at) && at.0 % 5 != 0);

    let [listed, on_sets] = [Method::Explicit, Method::Symbolic].map(|method| {
        let report = checker(story, asked, method).check().unwrap();
        nothing_false(story, &truth, &report);
        if truth.is_whole && report.complete {
            nothing_missed(story, &truth, &report, false);
            let solved = checker(story, asked, method).solve().ok().map(|walkthrough| turns(&walkthrough));
            assert_eq!(solved.is_some(), truth.nearest_way_out.is_some());
            // A skip is no input, and the story's own start is preferred to a nearer one.
            assert!(
                solved == truth.nearest_way_out
                    || truth.may_skip
                    || (starts.len() > 1 && solved > truth.nearest_way_out)
            );
        }
        truth.is_whole && report.complete
    });
    if asked.goal.is_none() {
        let report = checker(story, asked, Method::Abstract).check().unwrap();
        nothing_false(story, &truth, &report);
        if truth.is_whole && report.complete {
            nothing_missed(story, &truth, &report, true);
        }
    }
    if listed && asked.goal.is_none() {
        let coverage = checker(story, asked, Method::Either).cover().unwrap();
        assert_eq!(coverage.lines_shown, Lines::new(compiled).count(|at| truth.reached.contains(&at)));
    }
    [truth.is_whole, listed, on_sets]
}

/// `on_sets` is the share of the stories, in hundredths, that the search on sets must take and settle.
fn agrees_with_brute_force(formats: &[&str], on_sets: u64) {
    let cases = std::env::var("RACONTE_CASES").map_or(CASES, |cases| cases.parse().unwrap());
    let (mut settled, mut failures) = ([0; 3], 0);
    for seed in 0..cases {
        let sources = stories::sources(formats, seed);
        let story = stories::compile(&sources);
        let asked = Asked { goal: (seed % 3 == 0).then_some("p2"), repeats: seed % 5 == 4, has_game: seed % 7 != 6 };
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compare(&story, asked))) {
            Ok(each) => settled.iter_mut().zip(each).for_each(|(count, is_settled)| *count += u64::from(is_settled)),
            Err(_) => {
                println!("seed {seed}, {asked:?}");
                sources.iter().for_each(|(name, text)| println!("--- {name}\n{text}"));
                failures += 1;
            }
        }
    }
    println!("{formats:?}: of {cases} stories, the brute force, the listing and the sets settled {settled:?}");
    assert_eq!(failures, 0);
    // The usual seeds are a little easier than most.
    let listed = if cases == CASES { 80 } else { 70 };
    assert!(100 * settled[1] >= listed * cases && 100 * settled[2] >= on_sets * cases, "too few were compared in full");
}

#[test]
fn intfic() {
    agrees_with_brute_force(&["intfic"], 85);
}

#[test]
fn yack() {
    agrees_with_brute_force(&["yack"], 25);
}

#[test]
fn several_conversations() {
    agrees_with_brute_force(&["yack", "2.yack"], 25);
}

#[test]
fn tagd() {
    agrees_with_brute_force(&["tagd"], 75);
}

#[test]
#[cfg(feature = "lua")]
fn scenes() {
    agrees_with_brute_force(&["xml"], 25);
}

#[test]
#[cfg(feature = "lua")]
fn seeded_draws() {
    agrees_with_brute_force(&["seeded.xml"], 0);
}

#[test]
fn scenario() {
    agrees_with_brute_force(&["scenario"], 85);
}

#[test]
fn ink() {
    agrees_with_brute_force(&["ink"], 75);
}

#[test]
fn yarn() {
    agrees_with_brute_force(&["yarn"], 80);
}

#[test]
#[cfg(feature = "lua")]
fn mixed() {
    agrees_with_brute_force(&FORMATS, 40);
}

#[cfg(feature = "lua")]
#[test]
fn a_replay_pays_for_its_lua_and_ends_with_the_budget() {
    let source = r#"<Scene name="s"><Narrative name="a"><Choice><Option text="On"/><Option text="Off"/></Choice>
        <Func>local random = 0 for i = 1, 5000 do random = random + 1 end</Func><Goto next="a"/></Narrative></Scene>"#;
    let story = Story::from_sources([("s.xml", source)]).unwrap();
    let inputs = vec!["1".to_owned(); 20];
    let route = super::survey::Route { start: story.compiled.start, inputs, ..Default::default() };
    let played = replay(&story, &route, &Budget::of_work(1_000_000), |_| false).unwrap();
    assert!(!played.walkthrough.draws());
    let budget = Budget::of_work(60_000);
    assert!(replay(&story, &route, &budget, |_| false).is_none() && budget.work() < 90_000);
}
