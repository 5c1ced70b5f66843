//! What is said of the story as a whole: that it has no way out, or that the check did not cover it.

use foldhash::HashSet;

use crate::analysis::Analysis;
use crate::check::limits::Stopped;
use crate::check::report::Finding;
use crate::check::search::Search;
use crate::check::survey::Question;
use crate::check::targets::is_a_conversation;
use crate::check::words::{brief, in_words};
use crate::machine::name_lines;
use crate::source::{Diagnostic, Fault, Severity, Span};
use crate::story::{Addr, Binary, BlockKind, Compiled, Control, Expr, List, Scope, Value, VarId, Write};

pub(in crate::check) const NO_ENDING: &str = "no-ending";
pub(super) const INCOMPLETE: &str = "incomplete";
/// How many variables, and how many things, an `incomplete` names.
const NAMED_CULPRITS: usize = 6;

/// Whether it is proved that no playthrough reaches a goal, or with no goals, ends.
pub(super) fn has_no_way_out(search: &Search<'_, '_>, might_run: &List<Addr, bool>) -> bool {
    let (story, goals) = (search.question.story, search.question.goals);
    if !goals.is_empty() {
        return goals.iter().all(|&goal| !might_run[goal]);
    }
    let might_end = !search.is_complete()
        && story.all_effects().any(|(at, effects)| effects.control == Control::End && might_run[at]);
    !might_end && !search.has_way_out()
}

/// `fails` says that play can run into an error.
pub(super) fn no_way_out(question: &Question<'_>, fails: bool) -> Diagnostic {
    let story = question.story;
    let fault = if let Some(&goal) = question.goals.first() {
        let block = &story[story.block_at(goal)];
        let span = if block.start == goal && block.kind != BlockKind::Hidden { block.span } else { story.spans[goal] };
        Fault::error(span, "No playthrough reaches the goal.")
            .hint("`raconte check` tells why a line is never shown. Start with the one nearest to the goal.")
    } else {
        Fault::warning(story[story.start].span, "No playthrough ever ends.").hint(if fails {
            "Wherever play stops, it stops with an error. Mend the errors that `raconte check` reports, and try again."
        } else {
            "If the story is meant to go on for ever, check it with `--goal` and a place that the player should reach."
        })
    };
    story.diagnostic(fault.code(NO_ENDING))
}

/// Why a search for one way out has stopped without one.
pub(super) fn unsolved(search: &Search<'_, '_>) -> Diagnostic {
    let ((why, remedy), states) = (limit_reached(search), in_words(search.states()));
    let target = if search.question.goals.is_empty() { "to an ending" } else { "there" };
    let message = format!("{why} after {states} states, before I found a way {target}. There may still be one.");
    let hint = format!("{remedy}, or set out from nearer with `--start` and `--set`, or `--load`.");
    Diagnostic { code: INCOMPLETE, ..Diagnostic::new(Severity::Error, message).with_hint(hint) }
}

/// `is_late` says that a search has found more than there was time to tell.
pub(super) fn incomplete(search: &mut Search<'_, '_>, unconfirmed: &[Span], is_late: bool) -> Option<Diagnostic> {
    let story = search.question.story;
    let doubts = search.doubts();
    let fault = if search.was_cut_short() || is_late {
        let mut fault = cut_short(search);
        if !doubts.is_empty() {
            fault.message += &format!(" {}", sampled(story, fault.span, &doubts));
        }
        fault
    } else if let Some(&first) = doubts.first() {
        let hint = match Doubt::at(story, first) {
            Doubt::Values => {
                "A value that is only compared with constants is tried in full. Pin the game's with `--set`."
            }
            Doubt::Seed => {
                "Errors and unseen lines are as reported. To settle the traps too, check without the seeding."
            }
            Doubt::Arguments => {
                "Name where the game begins, with `--start` or in `raconte.toml`, or lead here from the story."
            }
        };
        Fault::warning(story.spans[first], sampled(story, story.spans[first], &doubts)).hint(hint)
    } else {
        Fault::warning(
            *unconfirmed.first()?,
            "The search found a way here that does not replay, so I make no claim about it.",
        )
        .hint("This is a fault of raconte, not of the story. Please report it, with the story.")
    };
    Some(story.diagnostic(fault.code(INCOMPLETE)))
}

/// Why not all that can happen at an instruction was tried.
#[derive(Clone, Copy, PartialEq)]
enum Doubt {
    Values,
    Seed,
    Arguments,
}

impl Doubt {
    fn at(story: &Compiled, at: Addr) -> Self {
        let (block, effects) = (story.block_at(at), story.effects(at));
        let takes_arguments = story.signatures.get(&block).is_some_and(|signature| !signature.parameters.is_empty());
        if matches!(effects.write, Write::Seed) {
            Doubt::Seed
        } else if story[block].entry == at && takes_arguments && effects.consults.is_none() {
            Doubt::Arguments
        } else {
            Doubt::Values
        }
    }
}

/// A sentence for each kind of doubt.
fn sampled(story: &Compiled, here: Span, doubts: &[Addr]) -> String {
    let sentence = |kind: Doubt| {
        let spans: Vec<Span> =
            doubts.iter().filter(|&&at| Doubt::at(story, at) == kind).map(|&at| story.spans[at]).collect();
        let lines = (!spans.is_empty()).then(|| name_lines(story, here, spans.into_iter()))?;
        Some(match kind {
            Doubt::Values => {
                format!("I could try only some of the values that chance, the game or the player may give on {lines}.")
            }
            Doubt::Seed => {
                format!("I let each draw turn out any way, but the seed on {lines} may rule out the way to an ending.")
            }
            Doubt::Arguments => format!("A game may begin on {lines}, with arguments that I cannot know."),
        })
    };
    [Doubt::Values, Doubt::Seed, Doubt::Arguments].into_iter().filter_map(sentence).collect::<Vec<_>>().join(" ")
}

/// Which limit has stopped the search, and how to lift it.
fn limit_reached(search: &Search<'_, '_>) -> (&'static str, &'static str) {
    match search.budget.poll().err().or(search.stopped) {
        Some(Stopped::Asked) => ("I was stopped", "Let it run for longer"),
        Some(Stopped::Time) => ("The time ran out", "Allow more with `--time`"),
        Some(Stopped::Work) => ("The work that I may do ran out", "Allow more with `--work`"),
        Some(Stopped::Memory) | None => ("The memory ran out", "Allow more with `--memory`"),
    }
}

fn cut_short(search: &mut Search<'_, '_>) -> Fault {
    let (story, (why, remedy)) = (search.question.story, limit_reached(search));
    let states = in_words(search.states());
    let mut message = format!("{why} after {states} states, so not every way to play is covered.");
    let culprits = search.culprits();
    let first = culprits.first().and_then(|&id| story.mentions.iter().find(|mention| mention.variable == id));
    let (here, open) = (first.map_or(story[story.start].span, |mention| mention.span), search.open_faults());
    if search.has_met_all() {
        message += " No other line, ending or error is left, but there may be another trap or an endless loop.";
    } else if (1..=NAMED_CULPRITS).contains(&open.len()) {
        let lines = name_lines(story, here, open.into_iter());
        message += &format!(" I could not rule out an error, such as running out of choices, on {lines}.");
    }
    let variables = listed(culprits.iter().map(|&id| &*story[id].name).collect());
    let (marks, things): (Vec<_>, Vec<_>) =
        search.explorer.varying_things().into_iter().partition(|&id| story[id].mark.is_some());
    let [marks, things] = [marks, things].map(|ids| listed(ids.iter().map(|&id| &story[story[id].name]).collect()));
    let remembered = [
        variables.map(|names| format!("the values of {names}")),
        things.map(|names| format!("the places of {names}")),
        marks.map(|names| format!("which of the once-only lines {names} are spent")),
    ];
    let remembered: Vec<String> = remembered.into_iter().flatten().collect();
    if !remembered.is_empty() {
        message += &format!(" The story remembers too much at once: {}.", remembered.join("; and "));
    }
    let counts =
        culprits.iter().take(NAMED_CULPRITS).any(|&id| matches!(story[id].initial, Value::Null | Value::Integer(_)));
    let counters =
        if counts { " A counter needs a limit if it both rises and falls, or is used in arithmetic." } else { "" };
    Fault::warning(here, message).hint(format!("{remedy}, or check a part with `--start` and `--set`.{counters}"))
}

/// The game's variables that decide something. One that others are only compared with is likely a constant, and comes last.
pub(super) fn games_variables(story: &Compiled, analysis: &Analysis) -> Vec<String> {
    let mut compared_with = HashSet::default();
    for expr in &story.exprs.0 {
        if let Expr::Binary(Binary::Equal | Binary::NotEqual, left, right) = *expr
            && !matches!(story[left], Expr::Constant(_))
        {
            compared_with.extend(story[right].variable());
        }
    }
    let ids = story.variables.iter().map(|(id, _)| id);
    let mut deciding: Vec<VarId> = ids.filter(|&id| analysis.game.owns[id] && analysis.demand(id).matters()).collect();
    deciding.sort_by_key(|id| compared_with.contains(id));
    deciding.into_iter().map(|id| story[id].name.to_string()).collect()
}

pub(super) fn not_explored(question: &Question<'_>, findings: &[Finding]) -> Vec<String> {
    let story = question.story;
    let is_held_once =
        !question.repeats && question.starts.iter().any(|&start| is_a_conversation(story, story[start].unit));
    let remembers = story.all_effects().any(|(_, effects)| {
        matches!(effects.write, Write::Put(_)) || effects.variable().is_some_and(|id| story[id].scope == Scope::Story)
    });
    let once = "I held the conversation once. If the game holds it again, check with `--repeat`.";
    let has_dead_ends = findings.iter().any(|found| matches!(found.diagnostic.code, "trap" | "never-shown"));
    let calls_the_game = question.has_game && story.ops.iter().any(|(at, _)| story.hands_over(at));
    let writes = "If the game also sets variables that the story sets, list them under `writes` in raconte.toml.";
    let unexplored =
        [(is_held_once, once), (has_dead_ends && calls_the_game && story.project.writes.is_empty(), writes)];
    unexplored
        .into_iter()
        .filter(|&(applies, _)| applies && remembers)
        .map(|(_, sentence)| sentence.to_owned())
        .collect()
}

/// `None` if there are no names.
pub(super) fn listed(mut names: Vec<&str>) -> Option<String> {
    let mut seen = HashSet::default();
    names.retain(|name| !name.is_empty() && seen.insert(*name));
    let mut quoted: Vec<String> = names.iter().take(NAMED_CULPRITS).map(|name| format!("`{}`", brief(name))).collect();
    quoted.extend((names.len() > NAMED_CULPRITS).then(|| format!("and {} more", names.len() - NAMED_CULPRITS)));
    (!names.is_empty()).then(|| quoted.join(", "))
}
