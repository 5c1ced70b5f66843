//! How fast the checker lists states, and how much memory each takes: `cargo bench --bench check`.
//! Every story here has under a million states, so that the search on sets plays no part. Once guided play has seen
//! every line, the first two have few states left, so the report's own count says nothing of the speed.

use std::fmt::Write;
use std::time::Instant;

use raconte::Story;
use raconte::check::{Checker, Progress};

/// Two counters that rise, and are compared with numbers up to `days`.
fn counters(days: usize) -> String {
    format!(
        ":- town\n+- days + 1\n#- days > {days} => Winter.\n*- Train. -> train\n*- Rest. -> town\n\
         *- #- skill >= {} => Sail. -> sea\n:- train\n+- skill + 1\n-> town\n:- sea\nThe end.\n",
        days / 4
    )
}

/// Decisions that are all read at the end.
fn decisions(count: usize) -> String {
    let mut text = String::new();
    for n in 0..count {
        let next = n + 1;
        _ = writeln!(
            text,
            ":- ask{n}\n*- Yes. -> yes{n}\n*- No. -> ask{next}\n:- yes{n}\n=- did{n} = true\n-> ask{next}"
        );
    }
    _ = writeln!(text, ":- ask{count}");
    (0..count).for_each(|n| _ = writeln!(text, "?- did{n} => You did. => You did not."));
    text
}

/// Hubs of eight topics that can be raised once each.
fn topics(hubs: usize) -> String {
    let mut text = String::from(":start\n");
    for hub in 0..hubs {
        _ = writeln!(text, ":hub{hub}\nlimit 9");
        (0..8).for_each(|topic| _ = writeln!(text, "{topic} \"Ask.\" -> topic{hub}_{topic} [once]"));
        _ = writeln!(text, "9 \"Leave.\" -> hub{}", hub + 1);
        (0..8).for_each(|topic| _ = writeln!(text, ":topic{hub}_{topic}\nada: \"Well.\" -> hub{hub}"));
    }
    text + &format!(":hub{hubs}\n")
}

/// The time in which the count of states was rising, and by how much it rose. Guided play adds to neither.
#[derive(Default)]
struct Listing {
    last: Option<(Instant, f64)>,
    seconds: f64,
    states: f64,
    bytes_a_state: f64,
}

impl Listing {
    fn note(&mut self, progress: Progress) {
        if let Some((then, states)) = self.last.replace((Instant::now(), progress.states))
            && progress.states > states
        {
            self.seconds += then.elapsed().as_secs_f64();
            self.states += progress.states - states;
            self.bytes_a_state = progress.bytes as f64 / progress.states;
        }
    }
}

fn main() {
    let stories =
        [("counters.intfic", counters(1500)), ("decisions.intfic", decisions(19)), ("topics.yack", topics(300))];
    println!(
        "{:<18} {:>14} {:>16} {:>14} {:>14}",
        "story", "states listed", "states a second", "bytes a state", "whole check"
    );
    for (name, text) in stories {
        let story = Story::from_sources([(name, text.as_str())]).unwrap();
        let (began, mut listing) = (Instant::now(), Listing::default());
        let watch = |progress| {
            listing.note(progress);
            true
        };
        let report = Checker::new(&story).on_progress(watch).check().unwrap();
        assert!(report.complete && report.lines_shown == report.lines, "{:?}", report.findings);
        let (Listing { states, seconds, bytes_a_state, .. }, whole) = (listing, began.elapsed().as_secs_f64());
        println!("{name:<18} {states:>14} {:>16.0} {bytes_a_state:>14.0} {whole:>12.2} s", states / seconds);
    }
}
