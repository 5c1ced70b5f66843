//! Checks large stories of many shapes, and asserts the findings. `cargo bench --bench shapes -- house:20` runs one size.

mod stories;

use std::time::{Duration, Instant};

use raconte::Story;
use raconte::check::Checker;

use self::stories::{SHAPES, Shape};

const TIME_LIMIT: Duration = Duration::from_secs(60);
const MEMORY_LIMIT: usize = 1 << 30;

fn main() {
    println!(
        "{:10}{:>6}{:>8}{:>10}{:>9}{:>6}{:>6}{:>12}",
        "", "size", "flawed", "states", "seconds", "work", "MiB", "way out"
    );
    let asked: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for shape in SHAPES {
        let sizes = asked.iter().filter_map(|arg| arg.strip_prefix(shape.name));
        let sizes = sizes.map(|size| size.trim_start_matches(':').parse().unwrap_or(shape.usual_size));
        for size in sizes.chain(asked.is_empty().then_some(shape.usual_size)) {
            [false, true].into_iter().for_each(|flawed| measure(shape, size, flawed));
        }
    }
}

fn measure(shape: &Shape, size: usize, flawed: bool) {
    let story = Story::from_sources([(shape.file, &*(shape.write)(size, flawed))]).unwrap();
    let (began, mut bytes, mut work) = (Instant::now(), 0, 0);
    let checker = Checker::new(&story).time_limit(TIME_LIMIT).memory_limit(MEMORY_LIMIT).on_progress(|progress| {
        (bytes, work) = (progress.bytes.max(bytes), progress.work / 1_000_000);
        true
    });
    let report = checker.check().unwrap();
    let seconds = began.elapsed().as_secs_f64();
    let count = |code| report.findings.iter().filter(|finding| finding.diagnostic.code == code).count();
    let found = (count("trap") > 0, count("never-shown"));
    assert!(found == (flawed, flawed.into()) || (!report.complete && (flawed || found == (false, 0))), "{found:?}");
    let way_out = report.endings.iter().filter_map(|ending| Some(ending.walkthrough.as_ref()?.inputs.len())).min();
    let way_out = way_out.map_or("none".to_owned(), |inputs| format!("{inputs} inputs"));
    let (name, states, mebibytes, note) =
        (shape.name, report.states, bytes >> 20, if report.complete { "" } else { "  incomplete" });
    println!("{name:10}{size:6}{flawed:>8}{states:10.1e}{seconds:9.1}{work:6}{mebibytes:6}{way_out:>12}{note}");
}
