//! From what a search knows to what the writer is told. A claim whose walkthrough does not replay is not made.

mod barriers;
mod blocks;
mod endings;
mod faults;
mod reasons;
mod slips;
mod teller;
mod traps;
mod unseen;
mod verdict;

pub(super) use verdict::NO_ENDING;

use self::blocks::Blocks;
use self::teller::Teller;
use super::lines::Lines;
use super::report::{Finding, Report};
use super::search::Search;
use super::walkthrough::{Rest, Walkthrough, replay};
use crate::source::{Diagnostic, Severity, Span};
use crate::story::{Addr, BlockKind, Story};

pub(super) fn report(story: &Story, search: &mut Search<'_, '_>) -> Report {
    let compiled = &*story.compiled;
    let mut might_run = search.might_run();
    let no_way_out = verdict::no_way_out(search, &might_run);
    let slips = slips::misspelt(compiled, search.analysis).into_iter().map(|fault| compiled.diagnostic(fault));
    let findings = compiled.warnings.iter().cloned().chain(slips).map(Finding::new).collect();

    let mut teller = Teller { story, search, findings, unconfirmed: Vec::new() };
    teller.tell_faults();
    if no_way_out.is_none() {
        teller.tell_traps();
    }
    let mut endings = teller.endings();
    let Teller { mut findings, unconfirmed, .. } = teller;
    let incomplete = verdict::incomplete(search, &unconfirmed);

    let has_run = search.allow_for_skips(&mut might_run);
    let lines = Lines::new(compiled);
    if unconfirmed.is_empty() {
        let unseen = unseen::never_shown(search.question, search.analysis, &lines, &might_run);
        findings.extend(unseen.into_iter().map(|fault| Finding::new(compiled.diagnostic(fault))));
    }

    let blocks = Blocks::new(compiled);
    blocks.arrange_findings(&mut findings);
    blocks.arrange_endings(&mut endings);
    let complete = incomplete.is_none();
    findings.extend(no_way_out.into_iter().chain(incomplete).map(Finding::new));
    let is_unreached = |start: Addr| might_run.0.get(start.0 as usize) == Some(&false);
    let unreached =
        compiled.blocks.iter().filter(|(_, block)| block.kind != BlockKind::Hidden && is_unreached(block.start));
    let games_variables = compiled.variables.iter().filter(|&(id, _)| search.analysis.is_the_games[id]);
    Report {
        complete,
        states: search.states(),
        lines: lines.0.len(),
        lines_shown: lines.count(|at| has_run[at]),
        endings,
        findings,
        unreached_blocks: unreached.map(|(id, _)| compiled.block_path(id)).collect(),
        games_variables: games_variables.map(|(_, variable)| variable.name.to_string()).collect(),
    }
}

/// The way to a goal or an ending, or why there is none to give.
pub(super) fn solution(story: &Story, search: &mut Search<'_, '_>) -> Result<Walkthrough, Box<Diagnostic>> {
    let (targets, must_end) = (search.ways_out(), search.question.goals.is_empty());
    if let Some(route) = search.route_to(&targets)
        && let Some(played) = replay(story, &route, |at| !must_end && targets.contains(&at))
        && (played.has_arrived || (must_end && matches!(played.rest, Rest::End(_))))
    {
        return Ok(played.walkthrough);
    }
    let unconfirmed: Vec<Span> =
        targets.iter().filter(|&&at| search.has_run(at)).map(|&at| story.compiled.spans[at]).collect();
    let why = verdict::no_way_out(search, &search.might_run()).or_else(|| verdict::incomplete(search, &unconfirmed));
    let why = why.unwrap_or_else(|| Diagnostic::new(Severity::Error, "I found no way there."));
    Err(Box::new(Diagnostic { severity: Severity::Error, ..why }))
}
