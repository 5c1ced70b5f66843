//! Holds the search on sets to the listing of states on random stories, and to known answers on large ones.

#[path = "../../../benches/shapes/stories.rs"]
mod shapes;

use std::collections::{BTreeMap, BTreeSet};

use super::sets::Sets;
use super::{Met, always_gets_out, rule_out, search};
use crate::analysis::Proven;
use crate::check::explicit::{Explorer, Until};
use crate::check::limits::{Budget, Limits};
use crate::check::search::Method;
use crate::check::survey::{Fatal, Question, Route};
use crate::check::tests::stories::{self, FORMATS};
use crate::check::{Checker, Report, bounds, targets};
use crate::machine::Random;
use crate::script::Chance;
use crate::source::Fault;
use crate::story::{Addr, Story};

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

/// If both searches settle the story: whether the routes on sets are as short as the listing's.
fn compare(story: &Story, goal: Option<&str>, repeats: bool, knows_lines: bool) -> Option<bool> {
    let story = &*story.compiled;
    let (starts, goals) = (targets::starts(story), goal.map_or(Vec::new(), |goal| targets::find(story, goal).unwrap()));
    let question = Question { story, starts: &starts, goals: &goals, repeats, has_game: true, saves: None };
    let analysis = question.slice(&question.analyse(), |at| knows_lines && at.0 % 3 > 0);
    let mut listing = Explorer::new(&question, analysis.clone(), &Budget::of_work(600_000));
    if !listing.explore(&Budget::of_work(600_000), Until::default()) || !listing.doubts.is_empty() {
        return None;
    }
    let budget = Budget::of_work(2_400_000);
    let mut survey = search(&question, analysis, &budget, &budget.overtime())?;
    for (at, &is_reached) in listing.reached().iter() {
        assert!(if is_reached { survey.might_run[at] } else { !survey.reached[at] });
    }
    let (found, all) = (lengths(&survey.traps), lengths(&listing.traps()));
    assert!(found.keys().all(|input| all.contains_key(input)));
    if !survey.complete {
        return None;
    }
    assert_eq!(&survey.reached, listing.reached());
    assert_eq!(survey.endings, listing.endings());
    assert_eq!(places(&survey.faults), places(&listing.faults()));
    assert!(found.keys().eq(all.keys()));
    assert!(found.iter().all(|(input, &length)| length >= all[input]));
    let mut are_shortest = found == all;
    for &ending in &survey.endings {
        let route = survey.routes.to(story, &[ending], &budget.overtime()).unwrap();
        let shortest = turns(&listing.route_to(&[ending]).unwrap());
        assert!(turns(&route) >= shortest);
        are_shortest &= turns(&route) == shortest;
    }
    Some(are_shortest)
}

#[test]
fn agrees_with_the_listing_in_every_format() {
    let cases = std::env::var("RACONTE_CASES").map_or(CASES, |cases| cases.parse().unwrap());
    let formats: Vec<&str> =
        FORMATS.into_iter().chain(["ink", "yarn"]).filter(|&format| cfg!(feature = "lua") || format != "xml").collect();
    let mut disagreements = Vec::new();
    for formats in formats.chunks(1).chain([&["intfic", "yack", "tagd"][..]]) {
        let mut settled = 0;
        for seed in 0..cases {
            let (sources, goal, repeats) =
                (stories::sources(formats, seed), (seed % 3 == 0).then_some("p2"), seed % 4 == 1);
            match std::panic::catch_unwind(|| compare(&stories::compile(&sources), goal, repeats, seed % 2 == 0)) {
                Ok(None) => {}
                Ok(Some(true)) => settled += 1,
                Ok(Some(false)) | Err(_) => {
                    disagreements.push(format!("seed {seed}, goal {goal:?}, repeats {repeats}: {sources:?}"))
                }
            }
        }
        assert!(settled * 4 >= cases, "only {settled} of {cases} stories in {formats:?} were settled");
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

/// Tells the abstractions all that the listing has found, and then all but one thing. If the listing settles the story
/// and finds no endless loop: whether they have proved that there is no more.
fn proves(story: &Story, repeats: bool, has_bounds: bool) -> Option<bool> {
    let story = &*story.compiled;
    let starts = targets::starts(story);
    let question = Question { story, starts: &starts, goals: &[], repeats, has_game: true, saves: None };
    let (analysis, budget, ample) = (question.analyse(), Budget::of_work(600_000), || Budget::of_work(2_400_000));
    let whole = question.slice(&analysis, |_| false);
    let mut listing = Explorer::new(&question, whole.clone(), &budget);
    if !listing.explore(&budget, Until::default()) || !listing.doubts.is_empty() {
        return None;
    }
    let (reached, endings, faults) = (listing.reached().clone(), listing.endings(), listing.faults());
    let loops = places(&faults).contains(&None);
    let traps: Vec<Fatal> = listing.traps().into_iter().map(|(fatal, _)| fatal).collect();
    let faults = faults.iter().filter(|(fault, _)| fault.code != "endless-loop");
    let faults: BTreeSet<_> = faults.map(|(fault, _)| fault.span).collect();
    let bounded = bounds::prove(&question, &whole, &ample()).filter(|_| has_bounds);
    let ruled_out = |unmet_line: Option<Addr>, unmet_endings: usize, unmet_faults: usize| {
        let mut proven = bounded.clone().unwrap_or_else(|| Proven::nothing(story));
        let slice = question.slice_knowing(&analysis, |at| reached[at] && Some(at) != unmet_line, Some(&proven));
        let met = Met {
            endings: endings[unmet_endings..].to_vec(),
            faults: faults.iter().skip(unmet_faults).copied().collect(),
        };
        let is_all = rule_out(&question, &slice, &met, &mut proven, u64::MAX, &ample());
        assert!(reached.iter().all(|(at, &is_reached)| proven.might_run[at] || !is_reached || !whole.is_watched(at)));
        is_all.then_some(proven)
    };
    let lines: Vec<Addr> = reached.iter().map(|(at, _)| at).filter(|&at| reached[at] && whole.is_watched(at)).collect();
    assert!(lines.is_empty() || ruled_out(Some(lines[lines.len() / 2]), 0, 0).is_none());
    assert!(endings.is_empty() || ruled_out(None, 1, 0).is_none());
    assert!(faults.is_empty() || ruled_out(None, 0, 1).is_none());

    let Some(proven) = ruled_out(None, 0, 0) else { return (!loops).then_some(false) };
    let slice = question.slice_knowing(&analysis, |_| true, Some(&proven));
    let gets_out =
        |known: &[Fatal]| always_gets_out(&question, &slice, (!endings.is_empty()).then_some(known), &ample());
    assert!(endings.is_empty() || traps.is_empty() || !gets_out(&traps[1..]));
    let is_proved = gets_out(&traps);
    assert!(!loops || !is_proved);
    (!loops).then_some(is_proved)
}

#[test]
fn an_abstraction_proves_no_more_than_the_listing() {
    let cases = std::env::var("RACONTE_CASES").map_or(CASES / 2, |cases| cases.parse().unwrap());
    for format in ["ink", "sums.ink", "yarn", "intfic", "yack", "tagd", "scenario", "scores"] {
        let mut proved = Vec::new();
        for seed in 0..cases {
            let story = match format {
                "scores" => Story::from_sources([("scores.ink", &*scores(seed))]).unwrap(),
                _ => stories::compile(&stories::sources(&[format], seed)),
            };
            let result =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| proves(&story, seed % 4 == 1, seed % 3 > 0)));
            proved.extend(result.unwrap_or_else(|_| panic!("{format}, seed {seed}")));
        }
        let count = proved.iter().filter(|&&is_proved| is_proved).count();
        println!("{format}: of {} stories, an abstraction proved {count}", proved.len());
        assert!(count > 0 && 4 * count >= proved.len(), "{format}: {proved:?}");
    }
}

fn in_the_abstract(source: &str) -> Report {
    let story = Story::from_sources([("story.ink", source)]).unwrap();
    Checker { method: Method::Abstract, ..Checker::new(&story) }.work_limit(2_000_000).check().unwrap()
}

#[test]
fn an_abstraction_leaves_out_what_has_no_end_of_values() {
    let hub = |way_out: &str| {
        in_the_abstract(&format!(
            "VAR mood = 1.5\nVAR diary = \"\"\nVAR key = false\n-> hub\n== hub\n{{diary ? \"ab\": Both.}}\n\
             + [Sulk]\n~ mood = mood / 3\n~ diary += \"a\"\n-> hub\n+ {{mood < 1}} [Search]\n~ diary += \"b\"\n-> hub\n\
             + [Ask]\n~ key = true\n-> hub\n+ {{{way_out}}} [Leave] {{not key: Never.}} -> END\n"
        ))
    };
    let sound = hub("key");
    assert!(sound.complete && count(&sound, "never-shown") == 1);
    // Sulking shuts this way for good, which no guess may hide.
    assert!(!hub("key && mood > 1").complete);
}

#[test]
fn an_abstraction_settles_a_story_whose_traps_play_has_found() {
    let report = in_the_abstract(
        "VAR mood = 1.5\n-> hub\n== hub\n+ [Sulk]\n~ mood = mood / 3 + 1.2\n-> hub\n+ {mood > 1} [Jump] -> pit\n\
         + {mood > 1.6} [Dive] -> pit\n* {mood > 1} [Ask]\n** [Who?] -> hub\n** [Why?] -> hub\n+ [Leave] -> END\n\
         == pit\n+ [Shout] -> pit\n",
    );
    assert_eq!((report.complete, count(&report, "trap"), count(&report, "runtime-error")), (true, 2, 0));
    assert!(report.has_uncounted_states);
}

#[test]
fn no_draw_is_counted_on_after_a_seed() {
    let seeded = |rest: &str| {
        in_the_abstract(&format!("-> hub\n== hub\n~ SEED_RANDOM(1)\n{{RANDOM(1, 2) == 1: -> END}}\n{rest}\n"))
    };
    assert!(seeded("+ [Again] -> hub\n+ [Stop] -> END").complete);
    assert!(!seeded("+ [Again] -> hub").complete);
}

#[test]
fn a_tunnel_that_is_left_by_a_divert_leaves_no_call_behind() {
    let source = "-> hub\n== hub\n+ [Talk] -> talk -> hub\n+ [Go] -> END\n== talk\n+ [Back] ->->\n+ [Run] -> hub\n";
    assert_eq!(compare(&Story::from_sources([("hub.ink", source)]).unwrap(), None, false, false), Some(true));
}

#[test]
fn wide_values_that_meet_are_interleaved() {
    let items: Vec<String> = (0..24).map(|n| format!("item{n}")).collect();
    let takes: String = items.iter().map(|item| format!("+ [Take]\n~ bag += {item}\n-> hub\n")).collect();
    let source = format!(
        "LIST items = {}\nVAR bag = ()\nVAR chest = ()\n-> hub\n== hub\n{takes}+ [Store]\n~ chest = bag\n-> hub\n\
         + {{bag == chest}} [Leave] {{chest - bag: Never.}} -> END\n",
        items.join(", ")
    );
    let report = on_sets("chest.ink", &source);
    assert!(report.complete && count(&report, "never-shown") == 1);
}

#[test]
fn a_list_that_is_compared_with_no_list_is_an_error() {
    for other in ["1", "true", "\"key\"", "n"] {
        let source = format!(
            "LIST bag = key, lamp\nVAR n = 0\n-> hub\n== hub\n* [Key]\n~ bag += key\n~ n++\n-> hub\n* [Lamp]\n~ bag += lamp\n-> hub\n\
             + [Look] {{bag == {other}: Same.}} -> END\n+ [Go] -> END\n"
        );
        let report = on_sets("bag.ink", &source);
        assert!(report.complete && count(&report, "runtime-error") == 1, "{other}");
    }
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

/// A purse that can be filled for ever, and then what follows it.
fn purse(options: &str) -> Report {
    let source = format!(
        ":- a\n*- Earn. -> b\n*- #- n > 0 => Spend. -> c\n{options}\n:- b\n+- n + 1\n-> a\n:- c\n+- n + -1\n-> a\n\
         :- d\nEnd.\n:- pit\n*- Shout. -> pit"
    );
    on_sets("story.intfic", &source)
}

fn on_sets(file: &str, source: &str) -> Report {
    let story = Story::from_sources([(file, source)]).unwrap();
    Checker { method: Method::Symbolic, ..Checker::new(&story) }.work_limit(2_000_000).check().unwrap()
}

fn count(report: &Report, code: &str) -> usize {
    report.findings.iter().filter(|finding| finding.diagnostic.code == code).count()
}

#[test]
fn settles_a_counter_without_bound() {
    let sound = purse("*- #- n > 2 => Go. -> d\n*- #- n < 0 => Beg. -> pit");
    assert!(sound.complete && count(&sound, "trap") == 0 && count(&sound, "never-shown") > 0);
    let flawed = purse("*- #- n > 2 => Go. -> d\n*- #- n > 30 => Boast. -> pit");
    assert!(flawed.complete && count(&flawed, "trap") == 1 && count(&flawed, "never-shown") == 0);
}

#[test]
fn claims_no_trap_where_only_spending_a_fortune_gets_out() {
    let report = purse("*- #- n < 1 => Go. -> d");
    assert!(!report.complete && count(&report, "trap") == 0 && report.endings.len() == 1);
}

#[test]
fn a_tail_recursion_is_a_loop() {
    let source = "{roll() == 2: Two.|One.}\n{roll() > 2: Never.}\n-> END\n\
                  == function roll\n~ temp die = RANDOM(1, 3)\n{die == 3:\n~ return roll()\n}\n~ return die\n";
    let report = on_sets("dice.ink", source);
    assert!(report.complete && count(&report, "never-shown") == 1);
}

#[test]
fn follows_options_that_recursive_threads_offer() {
    let source = "LIST left = (ann), (bob), (cy), (di), (ed), (flo)\n-> hall\n== hall\n<- offer(left)\n\
                  + {left == ed} [Leave] -> END\n+ [Wait] -> hall\n\
                  == offer(rest)\n~ temp one = LIST_MIN(rest)\n{not one: -> DONE}\n<- offer(rest - one)\n\
                  + [Dismiss {one}]\n~ left -= one\n-> hall\n";
    assert_eq!(compare(&Story::from_sources([("hall.ink", source)]).unwrap(), None, false, false), Some(true));
}

/// Two scores that go both ways, under random conditions. A third variable limits the turns, so that they can be listed.
fn scores(seed: u64) -> String {
    let mut random = Random(seed);
    let mut pick = |low, high| random.draw(Chance::Integer(low, high)).as_integer().unwrap();
    let [first, second, seen, out] = [(); 4].map(|()| {
        format!("{} {} {}", ["a", "b"][pick(0, 1) as usize], ["<", ">", "==", "!="][pick(0, 3) as usize], pick(-4, 4))
    });
    let mut source =
        "VAR a = 0\nVAR b = 0\nVAR turns = 0\n-> hub\n== hub\n~ turns++\n{turns > 7: -> last}\n".to_owned();
    for (option, guard) in ["true", "true", &first, &second].into_iter().enumerate() {
        let step = pick(1, 12) * if (option + seed as usize) % 4 < 2 { 1 } else { -1 };
        source += &format!("+ {{{guard}}} [Move {option}]\n  ~ {} += {step}\n  -> hub\n", ["a", "b"][option % 2]);
    }
    source + &format!("== last\n{{{seen}: Seen.}}\n+ {{{out}}} [Out] -> END\n+ [Stay] -> last\n")
}

#[test]
fn rays_agree_with_the_listing() {
    let cases = std::env::var("RACONTE_CASES").map_or(CASES / 2, |cases| cases.parse().unwrap());
    let compared = |seed| compare(&Story::from_sources([("scores.ink", &*scores(seed))]).unwrap(), None, false, false);
    let results: Vec<_> = (0..cases).map(compared).collect();
    let share = |result| results.iter().filter(|&&it| it == result).count() as f64 / cases as f64;
    // Where the nearest trap has a counter on a ray, as with seed 9, only a further one behind that input is proved.
    assert!(share(Some(true)) >= 0.75 && share(Some(false)) <= 0.05, "{results:?}");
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
