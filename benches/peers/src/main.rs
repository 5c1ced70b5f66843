//! Runs one story in raconte, bladeink and yarnspinner. `docs/performance.md` has the method and the results.

mod engines;
mod ink;
mod passages;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use engines::Player;
use raconte::{Playthrough, Story};
use serde_json::{Value, json};

const PASSAGES: usize = 10_000;
/// Each measure is the best of its rounds, since noise only ever slows a round. The engines take turns, so that a noisy
/// spell does not fall on one alone.
const PASSES: usize = 8;
const MEASURING: Duration = Duration::from_millis(400);
const TURNS_A_ROUND: usize = 5_000;
const SAVES_A_ROUND: usize = 500;

/// Each is played by a process of its own, from this file, so that its peak memory is its own.
const ENGINES: [(&str, &str); 6] = [
    ("raconte, intfic", "story.intfic"),
    ("raconte, yack", "story.yack"),
    ("bladeink, JSON", "story.json"),
    ("bladeink, binary image", "story.inkb"),
    ("yarnspinner", "peer.yarn"),
    ("raconte, Yarn", "story.yarn"),
];

fn main() {
    match std::env::args().skip(1).collect::<Vec<_>>().iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => print_table(&compare()),
        ["--json"] => println!("{:#}", compare()),
        ["--play", file] => println!("{}", play(Path::new(file))),
        ref arguments if arguments.contains(&"--ink") => with_ink(arguments),
        _ => eprintln!("usage: raconte-peers [--json] [--only] [--ink FILE...]"),
    }
}

/// `--only` leaves the generated story out.
fn with_ink(arguments: &[&str]) {
    let files: Vec<_> = arguments.iter().copied().filter(|argument| !argument.starts_with("--")).collect();
    let (inks, generated) = (ink::compare(&files), (!arguments.contains(&"--only")).then(compare));
    if arguments.contains(&"--json") {
        let both = generated.iter().chain([&inks]).filter_map(Value::as_object).flat_map(Clone::clone);
        return println!("{:#}", Value::Object(both.collect()));
    }
    generated.iter().for_each(print_table);
    ink::print_table(&inks);
}

fn best_seconds<T>(mut round: impl FnMut() -> T) -> f64 {
    let (start, mut best) = (Instant::now(), Duration::MAX);
    while best == Duration::MAX || start.elapsed() < MEASURING {
        let before = Instant::now();
        let result = black_box(round());
        best = best.min(before.elapsed());
        drop(result);
    }
    best.as_secs_f64()
}

fn play(file: &Path) -> Value {
    let text = || fs::read_to_string(file).unwrap();
    let start = Instant::now();
    let mut player: Box<dyn Player> = match file.extension().unwrap().to_str().unwrap() {
        "json" => Box::new(bladeink::story::Story::new(&text()).unwrap()),
        "inkb" => Box::new(bladeink::story::Story::new_from_image(fs::read(file).unwrap().leak()).unwrap()),
        "yarn" if file.ends_with("peer.yarn") => Box::new(engines::compile_yarn(&text())),
        _ => Box::new(Playthrough::new(&Story::open(file).unwrap())),
    };
    let load_seconds = start.elapsed().as_secs_f64();

    let mut walk = fastrand::Rng::with_seed(2);
    let mut round = |read: &mut dyn FnMut(&str)| {
        for _ in 0..TURNS_A_ROUND {
            player.read(read);
            player.choose(walk.usize(..3));
        }
    };
    let mut all_text = DefaultHasher::new();
    round(&mut |text| text.hash(&mut all_text));
    let turns =
        TURNS_A_ROUND as f64 / best_seconds(|| round(&mut |text| _ = black_box(text.as_bytes().last().copied())));

    player.read(&mut |_| {});
    let saves = player
        .save_and_restore()
        .then(|| best_seconds(|| (0..SAVES_A_ROUND).filter(|_| player.save_and_restore()).count()));
    json!({
        "text_hash": all_text.finish(),
        "turns_a_second": turns,
        "load_seconds": load_seconds,
        "save_and_restore_us": saves.map(|seconds| seconds * 1e6 / SAVES_A_ROUND as f64),
        "peak_mb": peak_megabytes(),
    })
}

/// Only Linux says.
fn peak_megabytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: f64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}

fn play_apart(file: &Path) -> Value {
    let child = Command::new(std::env::current_exe().unwrap()).arg("--play").arg(file).output().unwrap();
    assert!(child.status.success(), "{}: {}", file.display(), String::from_utf8_lossy(&child.stderr));
    serde_json::from_slice(&child.stdout).unwrap()
}

fn keep_best(row: &mut Value, measures: &Value) {
    for (key, new) in measures.as_object().unwrap() {
        let more_is_better = key.ends_with("_a_second");
        if row[key].is_null() || (new.as_f64() > row[key].as_f64()) == more_is_better {
            row[key] = new.clone();
        }
    }
}

fn compare() -> Value {
    let story = passages::passages(PASSAGES);
    let [intfic, yack, ink, yarn] =
        [passages::intfic, passages::yack, passages::ink, passages::yarn].map(|write| write(&story));
    let ink_json = engines::compile_ink(&ink);
    let image = bladeink::image::compile_json_to_image(ink_json.as_bytes()).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let contents = [intfic.as_bytes(), yack.as_bytes(), ink_json.as_bytes(), &image, yarn.as_bytes(), yarn.as_bytes()];
    let paths = ENGINES.map(|(_, file)| folder.path().join(file));
    paths.iter().zip(contents).for_each(|(path, content)| fs::write(path, content).unwrap());

    let mut rows = ENGINES.map(|(engine, _)| json!({ "engine": engine }));
    let speed = |source: &str, seconds: f64| json!({ "compile_mb_a_second": source.len() as f64 / seconds / 1e6 });
    for _ in 0..PASSES {
        let ours = |name: &str, text: &str| speed(text, best_seconds(|| Story::from_sources([(name, text)]).unwrap()));
        let inks = speed(&ink, best_seconds(|| engines::compile_ink(&ink)));
        let speeds = [ours("story.intfic", &intfic), ours("story.yack", &yack), inks.clone(), inks];
        for ((row, path), speed) in rows.iter_mut().zip(&paths).zip(speeds) {
            keep_best(row, &speed);
            keep_best(row, &play_apart(path));
        }
        keep_best(&mut rows[5], &ours("story.yarn", &yarn));
        keep_best(&mut rows[5], &play_apart(&paths[5]));
    }
    // yarnspinner takes too long to compile for more than the one round that loading it is.
    let yarns = play_apart(&paths[4]);
    keep_best(&mut rows[4], &speed(&yarn, yarns["load_seconds"].as_f64().unwrap()));
    keep_best(&mut rows[4], &yarns);
    assert!(
        rows.iter().all(|row| row["text_hash"] == rows[0]["text_hash"]),
        "the engines read different text: {rows:#?}"
    );

    let (ours, peers) = rows[..5].split_at(2);
    let in_yarn = |key: &str| rows[5][key].as_f64().unwrap() / rows[4][key].as_f64().unwrap();
    let extreme = |rows: &[Value], key: &str, pick: fn(f64, f64) -> f64| {
        rows.iter().filter_map(|row| row[key].as_f64()).fold(f64::NAN, pick)
    };
    let more_is_better = |key: &str| extreme(ours, key, f64::min) / extreme(peers, key, f64::max);
    let less_is_better = |key: &str| extreme(peers, key, f64::min) / extreme(ours, key, f64::max);
    json!({
        "turns_ratio": more_is_better("turns_a_second"),
        "compile_ratio": more_is_better("compile_mb_a_second"),
        "memory_ratio": less_is_better("peak_mb"),
        "save_ratio": less_is_better("save_and_restore_us"),
        "yarn_turns_ratio": in_yarn("turns_a_second"),
        "yarn_compile_ratio": in_yarn("compile_mb_a_second"),
        "engines": rows,
    })
}

fn print_table(result: &Value) {
    let cell = |value: &Value, places: usize| value.as_f64().map_or("-".into(), |number| format!("{number:.places$}"));
    let print =
        |name: &str, cells: [String; 4]| println!("{name:28}{}", cells.map(|cell| format!("{cell:>18}")).concat());
    print("", ["turns/s", "compile, MB/s", "peak MB", "save+restore, µs"].map(String::from));
    for row in result["engines"].as_array().unwrap() {
        let columns = [("turns_a_second", 0), ("compile_mb_a_second", 1), ("peak_mb", 1), ("save_and_restore_us", 1)];
        print(row["engine"].as_str().unwrap(), columns.map(|(key, places)| cell(&row[key], places)));
    }
    let ratios = ["turns_ratio", "compile_ratio", "memory_ratio", "save_ratio"];
    print("our worse over their best", ratios.map(|key| cell(&result[key], 1) + "x"));
    let [turns, compiling] = ["yarn_turns_ratio", "yarn_compile_ratio"].map(|key| cell(&result[key], 1) + "x");
    print("Yarn, ours over theirs", [turns, compiling, String::new(), String::new()]);
}
