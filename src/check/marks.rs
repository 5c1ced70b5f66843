//! What a map shows of a check.

use super::lines::Lines;
use super::report::{Finding, Report};
use crate::map::Marks;
use crate::story::{Addr, BlockId, Compiled, List};

pub(super) fn marks(story: &Compiled, starts: &[BlockId], report: &Report, might_run: List<Addr, bool>) -> Marks {
    let unseen = Lines::new(story).0.into_values().filter(|shown_at| !shown_at.iter().any(|&at| might_run[at]));
    let mut marks = Marks {
        is_complete: report.complete,
        starts: starts.to_vec(),
        with_unseen_text: unseen.map(|shown_at| story.block_at(shown_at[0])).collect(),
        endings: report.endings.iter().map(|ending| (ending.place.clone(), ending.block.clone())).collect(),
        trapping: Vec::new(),
        failing: Vec::new(),
        points_of_no_return: Vec::new(),
        might_run,
    };
    for Finding { diagnostic, block, walkthrough, .. } in &report.findings {
        let arrival = walkthrough.as_ref().and_then(|walkthrough| walkthrough.leads_to.clone());
        match diagnostic.code {
            "trap" => {
                marks.trapping.extend(arrival.or(block.clone()));
                marks.points_of_no_return.extend(diagnostic.place.clone());
            }
            "endless-loop" | "runtime-error" => marks.failing.extend(block.clone().or(arrival)),
            _ => {}
        }
    }
    marks
}
