//! What is said of the story as a whole: that it has no way out, or that the check did not cover it.

use foldhash::HashSet;

use crate::check::limits::Stopped;
use crate::check::search::Search;
use crate::machine::name_lines;
use crate::source::{Diagnostic, Fault, Span};
use crate::story::{Addr, BlockKind, Control, List};

pub(in crate::check) const NO_ENDING: &str = "no-ending";
const INCOMPLETE: &str = "incomplete";
/// How many variables, and how many things, an `incomplete` names.
const NAMED_CULPRITS: usize = 6;

pub(super) fn no_way_out(search: &Search<'_, '_>, might_run: &List<Addr, bool>) -> Option<Diagnostic> {
    let (story, goals) = (search.question.story, search.question.goals);
    let fault = if let Some(&goal) = goals.first() {
        goals.iter().all(|&goal| !might_run[goal]).then_some(())?;
        let block = &story[story.block_at(goal)];
        let span = if block.start == goal && block.kind != BlockKind::Hidden { block.span } else { story.spans[goal] };
        Fault::error(span, "No playthrough reaches the goal.")
            .hint("`raconte check` tells why a line is never shown. Start with the one nearest to the goal.")
    } else {
        let might_end = !search.is_complete()
            && story.all_effects().any(|(at, effects)| effects.control == Control::End && might_run[at]);
        (!might_end && !search.has_way_out()).then_some(())?;
        Fault::warning(story[story.start].span, "No playthrough ever ends.").hint(
            "If the story is meant to go on for ever, check it with `--goal` and a place that the player should reach.",
        )
    };
    Some(story.diagnostic(fault.code(NO_ENDING)))
}

pub(super) fn incomplete(search: &mut Search<'_, '_>, unconfirmed: &[Span]) -> Option<Diagnostic> {
    let story = search.question.story;
    let fault = if search.was_cut_short() {
        let (why, remedy) = match search.stopped {
            Some(Stopped::Asked) => ("I was stopped", "Let it run for longer"),
            Some(Stopped::Time) => ("The time ran out", "Allow more with `--time`"),
            Some(Stopped::Work) => ("The work that I may do ran out", "Allow more work"),
            Some(Stopped::Memory) | None => ("The memory ran out", "Allow more with `--memory`"),
        };
        let culprits = search.culprits();
        let things = search.explorer.varying_things();
        let lists = [
            listed("the variables", culprits.iter().map(|&id| &*story[id].name).collect()),
            listed("the things and once-marks", things.iter().map(|&id| &story[story[id].name]).collect()),
        ];
        let lists = lists.into_iter().flatten().collect::<Vec<_>>().join("; and by ");
        let multiply = if lists.is_empty() { lists } else { format!(" The states are multiplied by {lists}.") };
        let states = search.states();
        let states = if states < 1e15 { format!("{states:.0}") } else { format!("{states:.1e}") };
        let message = format!("{why} after {states} states, so not every way to play is covered.{multiply}");
        let first = culprits.first().and_then(|&id| story.mentions.iter().find(|mention| mention.variable == id));
        Fault::warning(first.map_or(story[story.start].span, |mention| mention.span), message).hint(format!(
            "{remedy}, or check a part with `--start` and `--set`. A counter needs a limit if it both rises and falls, or is used in arithmetic."
        ))
    } else if let Some(&first) = search.explorer.doubts.first().filter(|_| !search.is_complete()) {
        let here = story.spans[first];
        let lines = name_lines(story, here, search.explorer.doubts.iter().map(|&at| story.spans[at]));
        Fault::warning(
            here,
            format!("I could try only some of the values that chance, the game or the player may give on {lines}."),
        )
        .hint("A value that is only compared with constants is tried in full. Pin the game's with `--set`.")
    } else {
        Fault::warning(
            *unconfirmed.first()?,
            "The search found a way here that does not replay, so I make no claim about it.",
        )
        .hint("This is a fault of raconte, not of the story. Please report it, with the story.")
    };
    Some(story.diagnostic(fault.code(INCOMPLETE)))
}

/// `None` if there are no names.
fn listed(kind: &str, mut names: Vec<&str>) -> Option<String> {
    let mut seen = HashSet::default();
    names.retain(|name| seen.insert(*name));
    let mut quoted: Vec<String> = names.iter().take(NAMED_CULPRITS).map(|name| format!("`{name}`")).collect();
    quoted.extend((names.len() > NAMED_CULPRITS).then(|| format!("and {} more", names.len() - NAMED_CULPRITS)));
    (!names.is_empty()).then(|| format!("{kind} {}", quoted.join(", ")))
}
