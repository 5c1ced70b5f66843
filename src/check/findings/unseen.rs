//! The text that no playthrough shows: one finding for each cause.

use foldhash::HashMap;

use super::barriers::{Barrier, Barriers, barriers};
use super::causes::{Causes, Writers};
use super::reasons::{Reasons, Stretch};
use crate::analysis::Analysis;
use crate::check::bounds;
use crate::check::limits::Limits;
use crate::check::lines::Lines;
use crate::check::report::Finding;
use crate::check::survey::Question;
use crate::machine::name_lines;
use crate::source::{Fault, Span};
use crate::story::{Addr, BlockKind, Compiled, Id, List};

/// For the bounds, which here only make the hints better. It comes after the limits, and so must be short.
const WORK_TO_EXPLAIN: u64 = 5_000_000;

/// Adds the findings. One takes the place of a warning of compiling that has told of the same.
pub(super) fn tell_never_shown(
    question: &Question<'_>,
    analysis: &Analysis,
    lines: &Lines,
    might_run: &List<Addr, bool>,
    findings: &mut Vec<Finding>,
) {
    let story = question.story;
    if lines.count(|at| might_run[at]) == lines.0.len() {
        return;
    }
    let (barriers, writers) = (barriers(story, analysis, might_run), Writers::new(story));
    let stretches = stretches(story, lines, might_run, &barriers);
    let budget = Limits { work: Some(WORK_TO_EXPLAIN), ..Limits::default() }.start();
    let digest = bounds::digest(question, analysis, stretches.iter().filter_map(|it| it.barrier.at), &budget);
    let causes = Causes { story, analysis, writers: &writers, digest: digest.as_ref(), barriers: &barriers, might_run };
    let mut reasons = Reasons::new(question, analysis, &writers, digest.as_ref());
    let mut unseen = Vec::new();
    let (mut warnings, others): (Vec<_>, Vec<_>) =
        findings.drain(..).partition(|found| found.diagnostic.hides.is_some());
    for (chief, rest) in by_cause(stretches, &causes) {
        let (reason, mut hint) = take_warning(story, &chief, &mut warnings).unwrap_or_else(|| reasons.why(&chief));
        if !rest.is_empty() {
            let count: usize = rest.iter().map(|stretch| stretch.lines).sum();
            let places = name_lines(story, chief.span, rest.iter().map(|stretch| stretch.span));
            let more = if count == 1 { "one more line".to_owned() } else { format!("{count} more lines") };
            hint += &format!(" The same cause hides {more}: see {places}.");
        }
        let fault = Fault::warning(chief.span, format!("{} never shown: {reason}.", chief.subject(story)));
        let finding = Finding::new(story.diagnostic(fault.hint(hint).code("never-shown")));
        unseen.push(Finding { also: rest.iter().map(|stretch| story.place(stretch.span)).collect(), ..finding });
    }
    findings.extend(others.into_iter().chain(warnings).chain(unseen));
}

fn stretches(story: &Compiled, lines: &Lines, might_run: &List<Addr, bool>, barriers: &Barriers) -> Vec<Stretch> {
    let mut is_entered = vec![false; story.blocks.len()];
    for &at in lines.0.values().flatten().filter(|&&at| might_run[at]) {
        is_entered[story.block_at(at).index()] = true;
    }
    let (mut stretches, mut follows_unseen) = (Vec::<Stretch>::new(), false);
    for (&span, shown_at) in &lines.0 {
        if shown_at.iter().any(|&at| might_run[at]) {
            follows_unseen = false;
            continue;
        }
        let (first, block) = (shown_at[0], story.block_at(shown_at[0]));
        let own = &story[block];
        let is_whole_block = own.kind != BlockKind::Hidden
            && !might_run[own.start]
            && !is_entered[block.index()]
            && own.span.file == span.file;
        let Some((barrier, distance)) = barriers[if is_whole_block { own.start } else { first }] else { continue };
        match stretches.last_mut() {
            Some(last)
                if follows_unseen && (last.block, last.barrier, last.span.file) == (block, barrier, span.file) =>
            {
                (last.span.end, last.lines) = (last.span.end.max(span.end), last.lines + 1);
            }
            _ => {
                let span =
                    Span { start: if is_whole_block { own.span.start.min(span.start) } else { span.start }, ..span };
                stretches.push(Stretch { span, first, lines: 1, block, is_whole_block, barrier, distance });
            }
        }
        follows_unseen = true;
    }
    stretches
}

/// For each cause, the stretch that is nearest to it, and the others.
fn by_cause(stretches: Vec<Stretch>, causes: &Causes<'_>) -> Vec<(Stretch, Vec<Stretch>)> {
    let mut roots: HashMap<Barrier, _> = HashMap::default();
    let (mut groups, mut indices) = (Vec::<Vec<Stretch>>::new(), HashMap::default());
    for stretch in stretches {
        let (_, cause) = *roots.entry(stretch.barrier).or_insert_with(|| causes.root(stretch.barrier));
        let index = *indices.entry(cause).or_insert(groups.len());
        groups.resize_with(indices.len(), Vec::new);
        groups[index].push(stretch);
    }
    let split = |mut group: Vec<Stretch>| {
        let nearness =
            |stretch: &Stretch| (roots[&stretch.barrier].0 != stretch.barrier, stretch.barrier, stretch.distance);
        let chief = (0..group.len()).min_by_key(|&index| nearness(&group[index])).unwrap_or(0);
        (group.remove(chief), group)
    };
    groups.into_iter().map(split).collect()
}

/// The reason and the hint of a warning that is about this stretch.
fn take_warning(story: &Compiled, stretch: &Stretch, warnings: &mut Vec<Finding>) -> Option<(String, String)> {
    let own = [stretch.span, story[stretch.block].span, story.spans[stretch.barrier.closed]];
    let meets = |hidden: Span| {
        own.iter().any(|own| own.file == hidden.file && own.start < hidden.end && hidden.start < own.end)
    };
    let index =
        warnings.iter().position(|found| found.diagnostic.hides.as_ref().is_some_and(|hides| meets(hides.0)))?;
    let warning = warnings.remove(index).diagnostic;
    Some((warning.hides?.1, warning.hint.unwrap_or_default()))
}
