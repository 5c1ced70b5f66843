//! An ink story whose top leads nowhere. Either a game begins it at its knots, or its writer has left out the divert.

use super::verdict::listed;
use crate::check::report::Finding;
use crate::check::survey::Question;
use crate::check::targets;
use crate::play::{Event, Playthrough};
use crate::source::{Diagnostic, Fault};
use crate::story::{BlockId, Compiled, Story};

/// A top may call the game without end.
const MOST_EVENTS: usize = 100;

/// The warning `no-start`, if play from the top of this ink story shows nothing, and `raconte.toml` does not allow that.
/// It is for a host that begins there itself, so unlike a check it does not ask whether a game might pick the knots.
pub fn idle_top(story: &Story) -> Option<Diagnostic> {
    let (mut play, story) = (Playthrough::with_seed(story, 1), &*story.compiled);
    let first = targets::parts(story).next()?;
    // Following every way from the top takes time, so it is spared where one play shows something.
    for _ in 0..MOST_EVENTS {
        let event = play.next_event().ok()?;
        if matches!(event, Event::End) {
            break;
        } else if matches!(event, Event::Options(_)) || matches!(event, Event::Line(line) if !line.text().is_empty()) {
            return None;
        }
    }
    if !targets::shows_nothing(story) {
        return None;
    }
    let picked = targets::starts(story).get(1).copied().filter(|&start| targets::parts(story).any(|it| it == start));
    let warning = no_start(story, picked.unwrap_or(first));
    (!story.project.allowances.iter().any(|allowance| allowance.covers(&warning))).then_some(warning)
}

fn no_start(story: &Compiled, part: BlockId) -> Diagnostic {
    let hint = format!(
        "To begin here, {} If a game begins here, name it under `starts` in raconte.toml.",
        remedy(story, part)
    );
    let fault = Fault::warning(story[part].span, "Play ends at once: nothing leads here from the top of the story.");
    story.diagnostic(fault.hint(hint).code("no-start"))
}

fn remedy(story: &Compiled, part: BlockId) -> String {
    format!("write `-> {}` above the first knot.", &story[story[part].name])
}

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
    if let Some(part) = targets::forgotten_start(story, question.starts) {
        return findings.push(Finding::new(no_start(story, part)));
    }
    let picked: Vec<BlockId> = targets::parts(story).filter(|part| picked.contains(part)).collect();
    if let Some(names) = listed(picked.iter().map(|&part| &story[story[part].name]).collect()) {
        let remedy = remedy(story, picked[0]);
        notes.push(format!(
            "Play from the top comes to no choice, so I took it that a game begins at {names}. If none does, {remedy}"
        ));
    }
}
