//! The text that no playthrough shows, in stretches.

use super::barriers::barriers;
use super::reasons::{Reasons, Stretch};
use crate::analysis::Analysis;
use crate::check::lines::Lines;
use crate::check::survey::Question;
use crate::source::{Fault, Span};
use crate::story::{Addr, BlockKind, List};

pub(super) fn never_shown(
    question: &Question<'_>,
    analysis: &Analysis,
    lines: &Lines,
    might_run: &List<Addr, bool>,
) -> Vec<Fault> {
    let story = question.story;
    if lines.count(|at| might_run[at]) == lines.0.len() {
        return Vec::new();
    }
    let barriers = barriers(story, analysis, might_run);
    let mut is_entered = vec![false; story.blocks.len()];
    for at in lines.0.values().flatten().filter(|&&at| might_run[at]) {
        is_entered[story.block_at(*at).0 as usize] = true;
    }
    let (mut stretches, mut goes_on) = (Vec::<Stretch>::new(), false);
    for (&span, shown_at) in &lines.0 {
        let (first, block) = (shown_at[0], story.block_at(shown_at[0]));
        let follows = std::mem::replace(&mut goes_on, !shown_at.iter().any(|&at| might_run[at]));
        if !goes_on {
            continue;
        }
        let own = &story[block];
        let is_whole_block = own.kind != BlockKind::Hidden
            && !might_run[own.start]
            && !is_entered[block.0 as usize]
            && own.span.file == span.file;
        let barrier = barriers[if is_whole_block { own.start } else { first }];
        match stretches.last_mut() {
            Some(last) if follows && (last.block, last.barrier, last.span.file) == (block, barrier, span.file) => {
                (last.span.end, last.lines) = (last.span.end.max(span.end), last.lines + 1);
            }
            _ => {
                let start = if is_whole_block { own.span.start.min(span.start) } else { span.start };
                stretches.push(Stretch {
                    span: Span { start, ..span },
                    first,
                    lines: 1,
                    block,
                    is_whole_block,
                    barrier,
                });
            }
        }
    }
    let mut reasons = Reasons::new(question, analysis);
    stretches.iter().map(|stretch| reasons.fault(stretch)).collect()
}
