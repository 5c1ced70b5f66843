//! Holds the search on sets to the listing of states on random stories, and to known answers on large ones.

#[path = "../../../benches/shapes/stories.rs"]
mod shapes;

use std::collections::{BTreeMap, BTreeSet};

use super::search;
use super::sets::Sets;
use crate::check::explicit::{Explorer, Until};
use crate::check::limits::{Budget, Limits};
use crate::check::search::Method;
use crate::check::survey::{Fatal, Question, Route};
use crate::check::tests::stories::{self, FORMATS};
use crate::check::{Checker, targets};
use crate::source::Fault;
use crate::story::Story;

const CASES: u64 = 40;

fn turns(route: &Route) -> usize {
    route.inputs.len() + route.sequels.len()
}

/// The places of the errors, and whether there is an endless loop, whose place either search may pick.
fn places(faults: &[(Fault, Route)]) -> BTreeSet<Option<(u32, u32)>> {
    faults
        .iter()
        .map(|(fault, _)| (fault.code != "endless-loop").then_some((fault.span.file.0, fault.span.start)))
        .collect()
}

/// Where chance leads to several first prompts that are traps, either search may name any of them.
fn lengths(traps: &[(Fatal, Route)]) -> BTreeMap<Option<Fatal>, usize> {
    let input = |fatal: Fatal| Some(fatal).filter(|fatal| !matches!(fatal, Fatal::Start(_)));
    let mut lengths: Vec<_> = traps.iter().map(|(fatal, route)| (input(*fatal), turns(route))).collect();
    lengths.sort_unstable();
    lengths.into_iter().rev().collect()
}

/// Whether both searches settled the story.
fn compare(story: &Story, goal: Option<&str>, repeats: bool, knows_lines: bool) -> bool {
    let story = &*story.compiled;
    let (starts, goals) = (targets::starts(story), goal.map_or(Vec::new(), |goal| targets::find(story, goal).unwrap()));
    let question = Question { story, starts: &starts, goals: &goals, repeats, has_game: true, saves: None };
    let analysis = question.slice(&question.analyse(), |at| knows_lines && at.0 % 3 > 0);
    let mut listing = Explorer::new(&question, analysis.clone(), &Budget::of_work(600_000));
    if !listing.explore(&Budget::of_work(600_000), Until::default()) || !listing.doubts.is_empty() {
        return false;
    }
    let budget = Budget::of_work(2_400_000);
    let Some(mut survey) = search(&question, analysis, &budget, &budget.overtime()) else { return false };
    assert!(story.ops.iter().all(|(at, _)| !survey.reached[at] || listing.reached()[at]));
    if survey.complete {
        assert_eq!(&survey.reached, listing.reached());
        assert_eq!(survey.endings, listing.endings());
        assert_eq!(places(&survey.faults), places(&listing.faults()));
        assert_eq!(lengths(&survey.traps), lengths(&listing.traps()));
        for &ending in &survey.endings {
            assert_eq!(
                survey.routes.to(story, &[ending], &budget.overtime()).as_ref().map(turns),
                listing.route_to(&[ending]).as_ref().map(turns)
            );
        }
    }
    survey.complete
}

#[test]
fn agrees_with_the_listing_in_every_format() {
    let cases = std::env::var("RACONTE_CASES").map_or(CASES, |cases| cases.parse().unwrap());
    let formats: Vec<&str> = FORMATS.into_iter().filter(|&format| cfg!(feature = "lua") || format != "xml").collect();
    let mut disagreements = Vec::new();
    for formats in formats.chunks(1).chain([&["intfic", "yack", "tagd"][..]]) {
        let mut settled = 0;
        for seed in 0..cases {
            let (sources, goal, repeats) =
                (stories::sources(formats, seed), (seed % 3 == 0).then_some("p2"), seed % 4 == 1);
            match std::panic::catch_unwind(|| compare(&stories::compile(&sources), goal, repeats, seed % 2 == 0)) {
                Ok(is_settled) => settled += u64::from(is_settled),
                Err(_) => disagreements.push(format!("seed {seed}, goal {goal:?}, repeats {repeats}: {sources:?}")),
            }
        }
        assert!(settled * 4 >= cases, "only {settled} of {cases} stories in {formats:?} were settled");
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn settles_each_shape_at_a_small_size() {
    for shape in shapes::SHAPES.iter().filter(|shape| !matches!(shape.name, "market" | "fortune" | "term")) {
        for flawed in [false, true] {
            let text = (shape.write)(
                (shape.usual_size / 10).clamp(4, 40) * if shape.name == "friends" { 2 } else { 1 },
                flawed,
            );
            let story = Story::from_sources([(shape.file, &*text)]).unwrap();
            let report = Checker { method: Method::Symbolic, ..Checker::new(&story) }.check().unwrap();
            let found = report.findings.iter().filter(|finding| finding.diagnostic.code == "trap").count();
            assert_eq!((report.complete, found > 0), (true, flawed), "{}", shape.name);
        }
    }
}

#[test]
fn counts_more_states_than_could_be_listed() {
    let story = Story::from_sources([("story.intfic", &*(shapes::SHAPES[2].write)(40, true))]).unwrap();
    let report = Checker { method: Method::Symbolic, ..Checker::new(&story) }.check().unwrap();
    let codes: BTreeSet<_> = report.findings.iter().map(|finding| finding.diagnostic.code).collect();
    assert!(report.complete && report.states > 1e12);
    assert_eq!(codes, ["never-shown", "trap"].into());
}

#[test]
fn a_counter_without_bound_leaves_it_incomplete() {
    let source = ":- a\n*- Earn. -> b\n*- #- n > 0 => Spend. -> c\n*- #- n > 2 => Go. -> d\n\
                  :- b\n+- n + 1\n-> a\n:- c\n+- n + -1\n-> a\n:- d\nEnd.";
    let compiled = Story::from_sources([("story.intfic", source)]).unwrap();
    let story = &*compiled.compiled;
    let question = Question { story, starts: &[story.start], goals: &[], repeats: false, has_game: true, saves: None };
    let budget = Budget::of_work(8_000_000);
    let survey = search(&question, question.analyse().into(), &budget, &budget.overtime()).unwrap();
    assert!(!survey.complete && survey.traps.is_empty() && survey.faults.is_empty());
    assert_eq!((survey.endings.len(), &*story[survey.culprits[0]].name), (1, "n"));
}

#[test]
fn the_budget_ends_an_operation_halfway() {
    let most = std::cell::Cell::new(0);
    let watcher = Box::new(|progress: crate::check::Progress| {
        most.set(progress.bytes.max(most.get()));
        true
    });
    let budget = Limits { memory: 1 << 20, watcher: Some(watcher), ..Limits::default() }.start();
    let sets = Sets::new(&budget);
    // Each half has some hundreds of nodes, and both together hundreds of thousands.
    let [a, b] = [0..8, 8..16].map(|bits| sets.all(bits.map(|bit| sets.agree(&sets.bit(bit), &sets.bit(bit + 16)))));
    assert!(budget.check().is_ok());
    sets.and(&a, &b);
    assert!(budget.check().is_err());
    assert!(most.get() < 2 << 20);
}
