//! A world of 2,000 rooms and 2,000 items, and one of ten times that: what a turn, a save and compiling cost.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use raconte::{Event, Playthrough, Story};

const USUAL_ROOMS: usize = 2_000;
/// Each figure is the least of this many runs, since noise only ever adds.
const RUNS: usize = 5;

/// A corridor. Each room has a thing to take, with a handler and an action that drops it. All things share one alias,
/// and all rooms one door and one guarded exit: the shapes that would make a naive engine slow.
fn world(rooms: usize) -> String {
    let mut source =
        String::from("var(steps, 0)\nexit(on):\nless_than: steps, 1000000\nsucceed: #(steps+1)#\nitem(door):\n");
    for n in 0..rooms {
        let east = if n + 1 < rooms { "east.on" } else { "" };
        _ = write!(
            source,
            "room({n}.0.0):\ndescription: Room {n}, after !(steps)! steps.$(require_here:thing{n}; A thing is here.)$\n\
             items: door, thing{n}\nexits: {east}\nitem(thing{n}|thing):\nallow_take: yes\non_examine: It is thing {n}.\n\
             action(drop_thing{n}):\nrequire_inventory: thing{n}\ndrop: thing{n}\nsucceed: Dropped.\n"
        );
    }
    source
}

/// Runs to the prompt, and gives the last line before it.
fn last_line(play: &mut Playthrough) -> String {
    let mut last = String::new();
    loop {
        match play.next_event().unwrap() {
            Event::Line(line) => line.text().clone_into(&mut last),
            _ => return last,
        }
    }
}

fn micros<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64() * 1e6, result)
}

/// Walks through the first 2,000 rooms and takes every thing. Gives each turn's time, and the saves' sizes after ten
/// rooms and at the end.
fn walk(story: &Story) -> (Vec<f64>, [usize; 2]) {
    let mut play = Playthrough::with_seed(story, 1);
    last_line(&mut play);
    let (mut times, mut early_save) = (Vec::new(), 0);
    for n in 0..USUAL_ROOMS - 1 {
        let drop = format!("drop thing{n}");
        let turns = [
            ("x thing", "It is thing"),
            ("take thing", "Taken"),
            (&drop, "Dropped"),
            ("take thing", "Taken"),
            ("i", "You carry: "),
            ("kick door", "You can't"),
            ("east", "Room"),
        ];
        for (command, reply) in turns {
            let (time, line) = micros(|| play.answer(command).map(|()| last_line(&mut play)).unwrap());
            assert!(line.starts_with(reply), "{command}: {line}");
            times.push(time);
        }
        if n == 9 {
            early_save = play.save().len();
        }
    }
    (times, [early_save, play.save().len()])
}

fn measure(rooms: usize) -> [f64; 6] {
    let source = world(rooms);
    let compile = || micros(|| Story::from_sources([("world.tagd", &*source)]).unwrap());
    let (compiling, story) = (0..RUNS).map(|_| compile()).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    let (mut turns, saves) = walk(&story);
    for _ in 1..RUNS {
        turns.iter_mut().zip(walk(&story).0).for_each(|(least, time)| *least = least.min(time));
    }
    turns.sort_by(f64::total_cmp);
    let (median, slowest) = (turns[turns.len() / 2], turns[turns.len() - 1]);
    [source.len() as f64 / 1e3, compiling / 1e3, median, slowest, saves[0] as f64 / 1e3, saves[1] as f64 / 1e3]
}

fn main() {
    let (usual, large) = (measure(USUAL_ROOMS), measure(10 * USUAL_ROOMS));
    let rows = [
        "source, kB",
        "compile, ms",
        "median turn, µs",
        "slowest turn, µs",
        "save, 10 taken, kB",
        "save, 1,999 taken, kB",
    ];
    println!("{:22}{:>10}{:>10}{:>8}", "rooms, and items", USUAL_ROOMS, 10 * USUAL_ROOMS, "ratio");
    for (row, (usual, large)) in rows.into_iter().zip(usual.into_iter().zip(large)) {
        println!("{row:22}{usual:>10.1}{large:>10.1}{:>8.1}", large / usual);
    }
}
