//! Each format at its usual size and at ten times that: time and memory must grow no faster than the story.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use raconte::{Event, Playthrough, Story};

/// Each figure is the least of this many runs, since noise only ever adds.
const RUNS: usize = 7;
const TURNS: usize = 50_000;
const WORDS: &str = "The lamp on the harbour road burns all winter, and nobody comes to the door.";

/// A file's name, its usual number of passages, and its head, passage and tail: a passage with `@` for its number,
/// `TO` for another's, and `...` for words.
type Shape = (&'static str, usize, [&'static str; 3]);

const SHAPES: &[Shape] = &[
    (
        "story.intfic",
        10_000,
        [
            "",
            ":- p@\n...\n...\n...\n...\n...\n#- n > 10 => ...\n+- n + 1\n*- On. -> on -> pTO\n*- Stay. -> stay -> p@\n",
            "",
        ],
    ),
    (
        "story.yack",
        10_000,
        [
            ":start\n",
            ":p@\na: \"...\"\na: \"...\"\na: \"...\"\na: \"...\"\na: \"...\"\na: \"...\" [n > 10]\n!n += 1\n1 \"On.\" -> pTO\n2 \"Stay.\" -> p@\n",
            "",
        ],
    ),
    (
        "story.tagd",
        2_000,
        [
            "var(n, 0)\n",
            "room(p@):\ndescription: ...\n...\n$(more_than:n,10;...)$ #(n+1)#\nitems: thing@\nexits: on|pTO\nitem(thing@):\nallow_take: yes\non_examine: ...\n",
            "",
        ],
    ),
    (
        "story.xml",
        2_000,
        [
            "<Scene name='s'>\n",
            "<Narrative name='p@'>\n<Snippet>...</Snippet>\n<Snippet>...</Snippet>\n<Func>userdata.n = math.min((userdata.n or 0) + 1, 99)</Func>\n<Snippet if='userdata.n > 10'>...</Snippet>\n<Choice><Option text='On.' next='pTO'/><Option text='Stay.' next='p@'/></Choice>\n</Narrative>\n",
            "</Scene>",
        ],
    ),
    (
        "story.ink",
        5_000,
        [
            "VAR n = 0\n-> p0\n",
            "== p@\n...\n...\n...\n...\n...\n{n > 10: ...}\n~ n++\n+ [On.] -> pTO\n+ [Stay.] -> p@\n",
            "",
        ],
    ),
    (
        "story.yarn",
        10_000,
        [
            "",
            "title: p@\n---\nA: ...\nA: ...\nA: ...\nA: ...\nA: ...\nA: ... <<if $n > 10>>\n<<set $n += 1>>\n-> On.\n    <<jump pTO>>\n-> Stay.\n    <<jump p@>>\n===\n",
            "",
        ],
    ),
    ("story.scenario", 10_000, ["", "p@:\n ...\n ...\n ...\n ...\n ...\n ...\nON,STAY\n-> pTO,p@,p@\n", ""]),
];

fn main() {
    if let Some(file) = env::args().skip_while(|arg| arg != "--measure").nth(1) {
        return measure(Path::new(&file));
    }
    let folder = tempfile::tempdir().unwrap();
    println!("{:16}{:>10}{:>14}{:>12}{:>12}", "", "source MB", "compile ms", "turn µs", "peak MB");
    for &(name, usual, [head, passage, tail]) in SHAPES {
        let [small, large] = [usual, 10 * usual].map(|count| {
            let passage = passage.replace("...", WORDS);
            let one = |n: usize| passage.replace('@', &n.to_string()).replace("TO", &((n + 7919) % count).to_string());
            let path = folder.path().join(name);
            fs::write(&path, format!("{head}{}{tail}", (0..count).map(one).collect::<String>())).unwrap();
            let least = |a: [f64; 4], b: [f64; 4]| [0, 1, 2, 3].map(|column| a[column].min(b[column]));
            (0..RUNS).map(|_| measure_apart(&path)).fold([f64::MAX; 4], least)
        });
        let growth = [0, 1, 2, 3].map(|column| large[column] / small[column]);
        for (label, [size, compile, turn, peak]) in [(name, small), ("  ten times", large), ("  ratio", growth)] {
            println!("{label:16}{size:>10.1}{compile:>14.1}{turn:>12.2}{peak:>12.1}");
        }
    }
}

/// In a new process, so that the peak is this story's, and so that neither size finds memory that is already mapped.
fn measure_apart(file: &Path) -> [f64; 4] {
    let child = Command::new(env::current_exe().unwrap()).arg("--measure").arg(file).output().unwrap();
    serde_json::from_slice(&child.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&child.stderr)))
}

fn measure(file: &Path) {
    let began = Instant::now();
    let story = Story::open(file).unwrap();
    let compile = began.elapsed().as_secs_f64();
    let (mut play, began) = (Playthrough::new(&story), Instant::now());
    for _ in 0..TURNS {
        loop {
            match play.next_event().unwrap() {
                Event::Options(_) => break play.choose(0).unwrap(),
                Event::Input(_) => break play.answer("go on").unwrap(),
                event => _ = std::hint::black_box(event),
            }
        }
    }
    let turns = began.elapsed().as_secs_f64();
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next()?.parse::<f64>().ok());
    let size = file.metadata().unwrap().len() as f64;
    println!("{:?}", [size / 1e6, compile * 1e3, turns * 1e6 / TURNS as f64, peak.unwrap_or(0.0) * 1024.0 / 1e6]);
}
