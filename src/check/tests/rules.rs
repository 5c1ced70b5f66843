//! Holds rules to a brute force that plays the story as it is without them, and works each rule out in Rust.

use std::collections::{BTreeMap, HashSet, VecDeque};

use super::stories::{self, FORMATS};
use crate::Compiler;
use crate::check::{Checker, targets};
use crate::machine::{Core, Idle, Stop, step};
use crate::play::input::{apply, interpret};
use crate::story::{BlockKind, Compiled, Control, EventKind, Scope, Story, Value};

const CASES: u64 = 30;
const MOST_STATES: usize = 4000;
/// Enough generators to give each outcome of the stories' small draws.
const SEEDS: u64 = 24;

/// A rule in yack and in Lua, the variables that it needs, and what it means.
struct Rule(&'static str, &'static str, &'static [&'static str], fn(&Moment<'_>) -> bool);

const RULES: [Rule; 5] = [
    Rule("n > 1", "userdata.n > 1", &["n"], |now| now.number("n") > 1),
    Rule("m > n + 1", "userdata.m > userdata.n + 1", &["m", "n"], |now| now.number("m") > now.number("n") + 1),
    Rule("a && !b", "userdata.a and not userdata.b", &["a", "b"], |now| now.flag("a") && !now.flag("b")),
    Rule("a && at(\"p1\")", "userdata.a and at('p1')", &["a"], |now| now.flag("a") && now.is_at("p1")),
    Rule("at(\"p2\")", "at('p2')", &[], |now| now.is_at("p2")),
];

/// The state in which an instruction shows a line, asks or ends.
struct Moment<'a>(&'a Compiled, &'a Core);

impl Moment<'_> {
    fn flag(&self, name: &str) -> bool {
        self.1.store.get(self.0, name).is_true()
    }

    fn number(&self, name: &str) -> i64 {
        self.1.store.get(self.0, name).count().unwrap()
    }

    fn is_at(&self, name: &str) -> bool {
        let (story, block) = (self.0, self.0.find_target(name).unwrap());
        let is_in_the_room = || self.1.store.values[story.commands.0[0].room] == name.into();
        story.block_at(self.1.next) == block
            || (matches!(story[block].kind, BlockKind::Room { .. }) && is_in_the_room())
    }
}

/// The fewest inputs that break each rule, and whether every state was tried.
fn brute_force(story: &Compiled, rules: &[&Rule]) -> (Vec<Option<usize>>, bool) {
    let mut pending: VecDeque<_> =
        targets::starts(story).into_iter().map(|start| (Core::new(story, start), 0)).collect();
    let (mut nearest, mut seen) = (vec![None; rules.len()], HashSet::new());
    while let Some((before, inputs)) = pending.pop_front() {
        if !seen.insert(before.clone()) {
            continue;
        } else if seen.len() > MOST_STATES {
            return (nearest, false);
        }
        let effects = story.effects(before.next);
        for seed in 0..if effects.consults.is_some() { SEEDS } else { 1 } {
            let mut core = before.clone();
            let stop = step(story, &mut core, &mut Idle(seed));
            // A line counts even if working out its text fails.
            if effects.event == Some(EventKind::Line) || matches!(stop, Ok(Some(Stop::Prompt | Stop::End))) {
                for (rule, nearest) in rules.iter().zip(&mut nearest) {
                    *nearest = nearest.or(rule.3(&Moment(story, &before)).then_some(inputs));
                }
            }
            match stop {
                Ok(Some(Stop::End)) | Err(_) => {}
                Ok(Some(Stop::Prompt)) => {
                    pending.extend(answered(story, core).into_iter().map(|core| (core, inputs + 1)))
                }
                _ => pending.push_front((core, inputs)),
            }
        }
    }
    (nearest, true)
}

fn answered(story: &Compiled, mut core: Core) -> Vec<Core> {
    for (id, _) in story.variables.iter().filter(|(_, variable)| variable.scope == Scope::Temporary) {
        core.store.values[id] = Value::Null;
    }
    let mut inputs: Vec<String> = (1..=core.pending.len()).map(|number| number.to_string()).collect();
    inputs.extend(["zzz", "red"].map(str::to_owned));
    if let Control::Command(commands) = story.effects(core.next).control {
        inputs.extend(story[commands].phrases.iter().map(|phrase| story[phrase.sample].to_owned()));
    }
    let answer = |typed: &String| {
        let mut next = core.clone();
        apply(story, &mut next, &interpret(story, &core, typed, None)?);
        next.picked = None;
        Some(next)
    };
    inputs.iter().filter_map(answer).collect()
}

/// With all that the game would give pinned.
fn compile(sources: &[(String, String)], rules: &[&str]) -> Story {
    let files: BTreeMap<&str, &str> = sources.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let compiler = sources.iter().fold(Compiler::new(files), |compiler, (name, _)| compiler.file(name));
    let compiler = compiler.set("g.x", true).set("g.y", 1).set("g.z", 2).set("asks()", true).set("count()", 2);
    compiler.rules(rules.iter().copied()).compile().unwrap()
}

/// How many rules were broken, and how many proved, by both.
fn compare(sources: &[(String, String)]) -> [u64; 2] {
    let plain = compile(sources, &[]);
    let story = &*plain.compiled;
    let has = |name: &&str| story.variable_ids.contains_key(*name);
    let has_parts = ["p1", "p2"].iter().all(|part| story.find_target(part).is_ok());
    let rules: Vec<&Rule> = RULES.iter().filter(|rule| has_parts && rule.2.iter().all(has)).collect();
    let texts: Vec<&str> =
        rules.iter().map(|rule| if sources[0].0.ends_with("xml") { rule.1 } else { rule.0 }).collect();
    let is_the_games = sources.iter().any(|(_, text)| text.contains("list[") || text.contains("override"));
    if is_the_games || targets::are_several_conversations(story, &targets::starts(story)) {
        return [0, 0];
    }
    let (nearest, is_whole) = brute_force(story, &rules);
    let report = Checker::new(&compile(sources, &texts)).work_limit(100_000).check().unwrap();
    let mut settled = [0, 0];
    for (text, nearest) in texts.iter().zip(nearest) {
        let is_about = |message: &str| message.contains(&format!("`{text}`"));
        let finding = report
            .findings
            .iter()
            .find(|found| found.diagnostic.code == "broken-rule" && is_about(&found.diagnostic.message));
        let found = finding.map(|finding| finding.walkthrough.as_ref().unwrap().inputs.len());
        let is_proved = report.rules_proved.iter().any(|proved| proved == text);
        assert!(!(is_proved && nearest.is_some()), "{text} is broken");
        assert!(found.is_none() || nearest.is_some() || !is_whole, "{text} is never broken");
        if report.complete && (is_whole || nearest.is_some()) {
            assert_eq!((found, is_proved), (nearest, nearest.is_none()), "{text}");
            settled[usize::from(is_proved)] += 1;
        }
    }
    settled
}

#[test]
fn rules_agree_with_a_brute_force() {
    let cases = std::env::var("RACONTE_CASES").map_or(CASES, |cases| cases.parse().unwrap());
    let formats: Vec<&str> = FORMATS.into_iter().filter(|&format| cfg!(feature = "lua") || format != "xml").collect();
    let (mut broken, mut proved) = (0, 0);
    for seed in 0..cases {
        let kind = seed as usize % (formats.len() + 1);
        let sources = stories::sources(formats.get(kind..=kind).unwrap_or(&formats), seed);
        let text = || sources.iter().map(|(name, text)| format!("--- {name}\n{text}")).collect::<String>();
        let settled =
            std::panic::catch_unwind(|| compare(&sources)).unwrap_or_else(|_| panic!("seed {seed}\n{}", text()));
        (broken, proved) = (broken + settled[0], proved + settled[1]);
    }
    // The usual seeds break a little more than most.
    let one_in = if cases == CASES { 3 } else { 5 };
    assert!(broken.min(proved) * one_in >= cases, "only {broken} broken and {proved} proved in {cases} stories");
}
