//! Runs a search from the command line: its limits, its progress, and Ctrl-C.

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::builder::ArgPredicate;
use indicatif::{HumanBytes, ProgressBar};
use raconte::check::{Checker, Progress, in_words};
use raconte::{Diagnostic, Story};

use crate::report::show;

/// A run that is done sooner shows no progress.
const QUIET_TIME: Duration = Duration::from_secs(1);
const REDRAW_TIME: Duration = Duration::from_millis(100);
/// What shells report for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Search")]
pub struct SearchArgs {
    /// Let the game hold the conversation again, with or without `init` and the once-marks
    #[arg(long)]
    repeat: bool,
    /// Take it that there is no game: leave each external function to its fallback
    #[arg(long)]
    fallbacks: bool,
    /// Stop searching after this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    #[arg(default_value_if("work", ArgPredicate::IsPresent, None))]
    time: Option<Duration>,
    /// Stop after this many millions of steps, and not by the clock, so that every machine gives the same report
    #[arg(long, value_name = "MILLIONS", value_parser = clap::value_parser!(u64).range(1..))]
    work: Option<u64>,
    /// Stop searching at this much memory
    #[arg(long, value_name = "MIB", default_value_t = 2048, value_parser = clap::value_parser!(u64).range(1..))]
    memory: u64,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("write a number of seconds, such as 10 or 0.5")
}

impl SearchArgs {
    /// Asks the question. A first Ctrl-C ends the search with what it knows, and a second the program.
    pub fn run<'a, T>(&self, story: &'a Story, goals: &[String], ask: impl FnOnce(Checker<'a>) -> T) -> T {
        // If this fails, a signal ends the program in the ordinary way.
        let _ = ctrlc::set_handler(|| {
            if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(INTERRUPTED);
            }
        });
        let (bar, mut next_drawing) = (ProgressBar::new_spinner(), Instant::now() + QUIET_TIME);
        let drawn = bar.clone();
        let watch = move |progress: Progress| {
            if Instant::now() >= next_drawing {
                next_drawing = Instant::now() + REDRAW_TIME;
                let (states, bytes) = (in_words(progress.states), HumanBytes(progress.bytes as u64));
                drawn.set_message(format!(
                    "{states} states in {} s, {bytes}. Ctrl-C stops and reports.",
                    drawn.elapsed().as_secs()
                ));
                drawn.tick();
            }
            !IS_INTERRUPTED.load(Ordering::Relaxed)
        };
        let memory = usize::try_from(self.memory.saturating_mul(1 << 20)).unwrap_or(usize::MAX);
        let checker = Checker::new(story).memory_limit(memory).on_progress(watch);
        let checker = if self.fallbacks { checker.fallbacks() } else { checker };
        let checker = self.time.into_iter().fold(checker, Checker::time_limit);
        let checker =
            self.work.map(|millions| millions.saturating_mul(1_000_000)).into_iter().fold(checker, Checker::work_limit);
        let checker = goals.iter().fold(checker, |checker, goal| checker.goal(goal));
        let answer = ask(if self.repeat { checker.repeat() } else { checker });
        bar.finish_and_clear();
        answer
    }
}

/// Tells of a goal that names nothing.
pub fn wrong_usage(diagnostic: &Diagnostic) -> ExitCode {
    show(diagnostic);
    ExitCode::from(2)
}

/// The user's flags and then a walkthrough's, whose `--start` replaces the user's.
pub fn joined(flags: &[String], own: &[String]) -> Vec<String> {
    let start = |flags: &[String]| flags.iter().position(|flag| flag == "--start");
    let mut all = flags.to_vec();
    if let Some(at) = start(own).and(start(flags)) {
        all.drain(at..at + 2);
    }
    all.extend_from_slice(own);
    all
}
