//! Holds all that guided play claims to the brute force.

use super::brute::Truth;
use crate::check::guided::Guide;
use crate::check::limits::Budget;
use crate::check::lines::Lines;
use crate::check::survey::{Fatal, Question};
use crate::check::walkthrough::{Rest, replay};
use crate::story::Story;

const WORK_TO_PLAY: u64 = 60_000;
const WORK_TO_TELL: u64 = 100_000_000;
/// Of the lines, every so many have their routes cut down and played.
const LINES_FOR_EACH_ROUTE: usize = 3;

pub(super) fn claims_nothing_false(story: &Story, question: &Question<'_>, truth: &Truth) {
    let (compiled, budget) = (question.story, Budget::of_work(WORK_TO_TELL));
    let ample = Budget::of_work(u64::MAX / 2);
    let mut guide = Guide::new(question, question.slice(&question.analyse(), |_| false), &budget);
    guide.explore(&budget.at_most(WORK_TO_PLAY), |_| false);
    guide.shorten_all(&budget.at_most(WORK_TO_PLAY));

    let seen: Vec<_> = Lines::new(compiled).0.into_values().flatten().filter(|&at| guide.has_run(at)).collect();
    assert!(!truth.is_whole || seen.iter().all(|at| truth.reached.contains(at)));
    for &at in seen.iter().step_by(LINES_FOR_EACH_ROUTE) {
        let route = guide.route_to(&[at], &budget.at_most(WORK_TO_PLAY / 8), &budget).unwrap();
        assert!(replay(story, &route, &ample, |core| core.next == at).unwrap().has_arrived, "{at:?}");
    }
    for end in guide.endings().collect::<Vec<_>>() {
        let played = replay(story, &guide.route_to(&[end], &budget, &budget).unwrap(), &ample, |_| false).unwrap();
        assert!(matches!(played.rest, Rest::End(at) if at == end), "{end:?}");
    }
    for (fault, route) in guide.faults(|_| false, &budget) {
        let played = replay(story, &route, &ample, |_| false).unwrap();
        assert!(matches!(played.rest, Rest::Error(error) if error.code == fault.code), "{fault:?}");
    }
    for (fatal, route) in guide.traps(&budget) {
        assert!(matches!(replay(story, &route, &ample, |_| false).unwrap().rest, Rest::Prompt));
        let option = if let Fatal::Option(choice) = fatal { Some(compiled[compiled[choice].line].span) } else { None };
        assert!(
            !truth.is_whole || truth.traps.iter().any(|&(known, _)| option.is_none() || known == option),
            "{fatal:?}"
        );
    }
}

/// After 24 decisions, of which one way in 16 million makes each `d{n} == n * n % 3`: whether guided play shows the last
/// line, and whether it meets a fault.
fn finds_after_decisions(ending: &str) -> (bool, bool) {
    let declared: String = (0..24).map(|n| format!("VAR d{n} = 0\n")).collect();
    let decisions: String = (0..24).map(|n| format!("* [Yes]\n~ d{n} = 1\n* [No]\n-\n")).collect();
    let story = Story::from_sources([("story.ink", &*format!("{declared}{decisions}{ending}"))]).unwrap();
    let (story, budget) = (&*story.compiled, Budget::of_work(3_000_000));
    let question = Question { story, starts: &[story.start], goals: &[], repeats: false, has_game: true, saves: None };
    let mut guide = Guide::new(&question, question.slice(&question.analyse(), |_| false), &budget);
    guide.explore(&budget, |_| false);
    (guide.has_run(Lines::new(story).0.pop_last().unwrap().1[0]), guide.fault_spans().count() > 0)
}

#[test]
fn a_hunt_opens_a_lock() {
    let lock: String = (0..24).map(|n| format!("d{n} == {} && ", n * n % 3)).collect();
    assert_eq!(finds_after_decisions(&format!("{{{lock}true: Open.}}\n-> END")), (true, false));
}

#[test]
fn a_hunt_finds_the_menu_that_can_run_out() {
    let options: String = (0..24).map(|n| format!("* {{d{n} != {}}} [Go] -> END\n", n * n % 3)).collect();
    // Play would soon give up if it had seen every line.
    assert_eq!(finds_after_decisions(&format!("{{d0 > d1 && d1 > d0: Never.}}\n{options}")), (true, true));
}
