//! Checks and maps a version of the story, briefly, and gives up when a newer one arrives.

use std::time::Duration;

use raconte::Story;
use raconte::check::{Checker, Finding};
use serde::Serialize;

/// It runs after every save, on the writer's own computer.
const TIME_LIMIT: Duration = Duration::from_secs(5);
const MEMORY_LIMIT: usize = 512 << 20;
/// A larger picture would make the page slow after every save.
const MOST_MAPPED_BLOCKS: usize = 2000;

/// The `Review` of `web/player/panel.js`.
#[derive(Serialize)]
pub struct Review {
    findings: Vec<Finding>,
    complete: bool,
}

pub fn review(story: &Story, is_wanted: impl Fn() -> bool) -> Review {
    // Only a goal can make it fail, and it has none.
    let mut report = checker(story, is_wanted).check().unwrap_or_default();
    for finding in report.findings.iter_mut().filter(|finding| finding.diagnostic.code == "incomplete") {
        finding.diagnostic.hint = Some("The preview checks only briefly. Run `raconte check` for the rest.".into());
    }
    Review { findings: report.findings, complete: report.complete }
}

/// As SVG.
pub fn map(story: &Story, is_wanted: impl Fn() -> bool) -> Option<String> {
    let is_legible = story.blocks().nth(MOST_MAPPED_BLOCKS).is_none();
    (is_legible && is_wanted()).then(|| Some(checker(story, is_wanted).map().ok()?.svg()))?
}

fn checker<'a>(story: &'a Story, is_wanted: impl Fn() -> bool + 'a) -> Checker<'a> {
    Checker::new(story).time_limit(TIME_LIMIT).memory_limit(MEMORY_LIMIT).on_progress(move |_| is_wanted())
}
