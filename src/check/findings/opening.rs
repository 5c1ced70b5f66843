//! An ink story whose top leads nowhere. Either a game begins it at its knots, or its writer has left out the divert.

use super::verdict::listed;
use crate::check::report::Finding;
use crate::check::survey::Question;
use crate::check::targets;
use crate::source::Fault;
use crate::story::BlockId;

/// It is a finding where nothing speaks for a game, and otherwise only a note.
pub(super) fn tell_of_an_idle_top(
    question: &Question<'_>,
    lines_shown: usize,
    findings: &mut Vec<Finding>,
    notes: &mut Vec<String>,
) {
    let (story, picked) = (question.story, &question.starts[1..]);
    // Following the top takes time, so it is spared where a line is known to come from there.
    if targets::has_a_named_start(story) || question.saves.is_some() || (picked.is_empty() && lines_shown > 0) {
        return;
    }
    let name = |part: BlockId| &story[story[part].name];
    let remedy = |part| format!("write `-> {}` above the first knot.", name(part));
    if let Some(part) = targets::forgotten_start(story, question.starts) {
        let hint =
            format!("To begin here, {} If a game begins here, name it under `starts` in raconte.toml.", remedy(part));
        let fault =
            Fault::warning(story[part].span, "Play ends at once: nothing leads here from the top of the story.");
        findings.push(Finding::new(story.diagnostic(fault.hint(hint).code("no-start"))));
        return;
    }
    let picked: Vec<BlockId> = targets::parts(story).filter(|part| picked.contains(part)).collect();
    if let Some(names) = listed(picked.iter().map(|&part| name(part)).collect()) {
        let remedy = remedy(picked[0]);
        notes.push(format!(
            "Play from the top comes to no choice, so I took it that a game begins at {names}. If none does, {remedy}"
        ));
    }
}
