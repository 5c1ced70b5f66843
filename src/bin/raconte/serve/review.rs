//! Checks a version of the story in the background, briefly, and gives up when a newer one arrives.

use std::time::Duration;

use raconte::Story;
use raconte::check::{Checker, Finding};
use serde::Serialize;

/// It runs after every save, on the writer's own computer.
const TIME_LIMIT: Duration = Duration::from_secs(5);
const MEMORY_LIMIT: usize = 512 << 20;

/// The `Review` of `web/player/panel.js`.
#[derive(Serialize)]
pub struct Review {
    findings: Vec<Finding>,
    complete: bool,
}

impl Review {
    pub fn of(story: &Story, is_wanted: impl Fn() -> bool) -> Self {
        let checker = Checker::new(story).time_limit(TIME_LIMIT).memory_limit(MEMORY_LIMIT);
        // Only a goal can make it fail, and it has none.
        let report = checker.on_progress(|_| is_wanted()).check().unwrap_or_default();
        Self { findings: report.findings, complete: report.complete }
    }
}
