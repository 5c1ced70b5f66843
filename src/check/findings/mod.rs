//! From what a search knows to what the writer is told. A claim whose walkthrough does not replay is not made.

mod barriers;
mod blocks;
mod causes;
mod endings;
mod faults;
mod opening;
mod reasons;
mod rules;
mod slips;
mod teller;
mod traps;
mod unseen;
mod verdict;

pub use opening::idle_top;
pub(super) use rules::refuse_failing_rules;
pub(super) use verdict::NO_ENDING;

use self::blocks::Blocks;
use self::teller::Teller;
use super::lines::Lines;
use super::report::{Finding, Report};
use super::search::Search;
use super::walkthrough::{Rest, Walkthrough, replay};
use crate::source::{Diagnostic, Severity, Span};
use crate::story::{Addr, BlockKind, Compiled, List, Story};

pub(super) fn report(story: &Story, search: &mut Search<'_, '_>) -> Report {
    let compiled = &*story.compiled;
    let mut might_run = search.might_run();
    let has_no_way_out = verdict::has_no_way_out(search, &might_run);
    let slips = slips::misspelt(compiled, search.analysis).into_iter().map(|fault| compiled.diagnostic(fault));
    let findings = compiled.warnings.iter().cloned().chain(slips).map(Finding::new).collect();

    let mut teller = Teller::new(story, search, findings);
    teller.tell_faults();
    let fails = teller.findings.iter().any(|finding| finding.walkthrough.is_some());
    teller.tell_broken_rules();
    if !has_no_way_out {
        teller.tell_traps();
    }
    let mut endings = teller.endings();
    let Teller { mut findings, unconfirmed, has_left_out, .. } = teller;
    let incomplete = verdict::incomplete(search, &unconfirmed, has_left_out);

    let has_run = compiled.ops.iter().map(|(at, _)| search.has_run(at)).collect::<List<Addr, bool>>();
    let lines = Lines::new(compiled);
    if !unconfirmed.is_empty() {
        might_run.0.fill(true);
    }
    unseen::tell_never_shown(search.question, search.analysis, &lines, &might_run, &mut findings);
    let runs = |runs: &List<Addr, bool>, shown_at: &[Addr]| shown_at.iter().any(|&at| runs[at]);
    let unknown = lines.0.iter().filter(|(_, shown_at)| runs(&might_run, shown_at) && !runs(&has_run, shown_at));

    let lines_shown = lines.count(|at| has_run[at]);
    let mut not_explored = verdict::not_explored(search.question, &findings);
    opening::tell_of_an_idle_top(search.question, lines_shown, &mut findings, &mut not_explored);

    let blocks = Blocks::new(compiled);
    blocks.arrange_findings(&mut findings);
    blocks.arrange_endings(&mut endings);
    let no_way_out = has_no_way_out.then(|| verdict::no_way_out(search.question, fails));
    let complete = incomplete.is_none();
    findings.extend(no_way_out.into_iter().chain(incomplete).map(Finding::new));
    let is_entered = compiled.entered_blocks(&might_run);
    let unreached = compiled.blocks.iter().filter(|&(id, block)| block.kind != BlockKind::Hidden && !is_entered[id]);
    let [rules_proved, rules_unknown] = rules::proved_and_unknown(compiled, &has_run, &might_run);
    Report {
        not_explored,
        allowed: Vec::new(),
        goals: Vec::new(),
        old_saves: None,
        from_a_save: false,
        rules_proved,
        rules_unknown,
        complete,
        states: search.states(),
        has_uncounted_states: search.has_uncounted_states(),
        lines: lines.0.len(),
        lines_shown,
        lines_never_shown: lines.0.len() - lines.count(|at| might_run[at]),
        lines_unknown: unknown.map(|(&span, _)| compiled.place(span)).collect(),
        endings,
        findings,
        unreached_blocks: unreached.map(|(id, _)| compiled.block_path(id)).collect(),
        games_variables: verdict::games_variables(compiled, search.analysis),
    }
}

/// The errors and the broken rules, and whether play has borne them all out.
pub(super) fn faults_alone(story: &Story, search: &mut Search<'_, '_>) -> (Vec<Finding>, bool) {
    let mut teller = Teller::new(story, search, Vec::new());
    teller.tell_faults();
    teller.tell_broken_rules();
    (teller.findings, teller.unconfirmed.is_empty() && !teller.has_left_out)
}

/// The rules that a complete search has not seen broken.
pub(super) fn proved_rules(search: &Search<'_, '_>) -> Vec<String> {
    let story = search.question.story;
    let has_run = story.ops.iter().map(|(at, _)| search.has_run(at)).collect();
    let [proved, _] = rules::proved_and_unknown(story, &has_run, &has_run);
    proved
}

/// Adds findings to a report, in their order.
pub(super) fn insert(story: &Compiled, report: &mut Report, more: Vec<Finding>) {
    let is_last = |finding: &mut Finding| [NO_ENDING, verdict::INCOMPLETE].contains(&finding.diagnostic.code);
    let last: Vec<Finding> = report.findings.extract_if(.., is_last).collect();
    report.findings.extend(more);
    Blocks::new(story).arrange_findings(&mut report.findings);
    report.findings.extend(last);
}

/// The way to a goal or an ending, or why there is none to give.
pub(super) fn solution(story: &Story, search: &mut Search<'_, '_>) -> Result<Walkthrough, Box<Diagnostic>> {
    let (targets, must_end) = (search.ways_out(), search.question.goals.is_empty());
    if let Some(route) = search.route_to(&targets)
        && let Some(played) =
            replay(story, &route, &search.budget.overtime(), |core| !must_end && targets.contains(&core.next))
        && (played.has_arrived || (must_end && matches!(played.rest, Rest::End(_))))
    {
        return Ok(played.walkthrough);
    }
    let unconfirmed: Vec<Span> =
        targets.iter().filter(|&&at| search.has_run(at)).map(|&at| story.compiled.spans[at]).collect();
    let is_late = search.budget.overtime().poll().is_err();
    let might_run = search.might_run();
    let why = if verdict::has_no_way_out(search, &might_run) {
        verdict::no_way_out(search.question, !search.faults().is_empty())
    } else if search.was_cut_short() || is_late {
        verdict::unsolved(search)
    } else {
        verdict::incomplete(search, &unconfirmed, false)
            .unwrap_or_else(|| Diagnostic::new(Severity::Error, "I found no way there."))
    };
    Err(Box::new(Diagnostic { severity: Severity::Error, ..why }))
}
