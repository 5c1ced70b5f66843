//! How fast the checker lists states, and how much memory each takes: `cargo bench --bench check`.
//! Every story here has under a million states, so that the search on sets plays no part.

use std::fmt::Write;
use std::time::Instant;

use raconte::Story;
use raconte::check::Checker;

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

fn main() {
    let stories =
        [("counters.intfic", counters(1500)), ("decisions.intfic", decisions(19)), ("topics.yack", topics(300))];
    println!("{:<18} {:>10} {:>16} {:>14}", "story", "states", "states a second", "bytes a state");
    for (name, text) in stories {
        let story = Story::from_sources([(name, text.as_str())]).unwrap();
        let (began, mut bytes_a_state) = (Instant::now(), 0.0);
        let watch = |progress: raconte::check::Progress| {
            bytes_a_state = progress.bytes as f64 / progress.states;
            true
        };
        let report = Checker::new(&story).on_progress(watch).check().unwrap();
        assert!(report.complete && report.lines_shown == report.lines, "{:?}", report.findings);
        let rate = report.states / began.elapsed().as_secs_f64();
        println!("{name:<18} {:>10} {rate:>16.0} {bytes_a_state:>14.0}", report.states);
    }
}
