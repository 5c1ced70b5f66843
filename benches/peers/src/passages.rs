//! One large story, written in each engine's language.

use std::fmt::Write;

const WORDS: [&str; 14] = [
    "lamp", "river", "stone", "letter", "winter", "door", "quiet", "road", "ember", "harbour", "glass", "orchard",
    "signal", "thread",
];

/// Five lines, a sixth that is shown after ten visits anywhere, and three ways on.
pub struct Passage {
    lines: [String; 5],
    late: String,
    ways: [usize; 3],
}

pub fn passages(count: usize) -> Vec<Passage> {
    let mut random = fastrand::Rng::with_seed(1);
    let passage = |n: usize| {
        let ways = [(n + 1) % count, random.usize(..count), random.usize(..count)];
        let mut sentence = || format!("The {}.", [(); 10].map(|()| WORDS[random.usize(..WORDS.len())]).join(" "));
        Passage { lines: [(); 5].map(|()| sentence()), late: sentence(), ways }
    };
    (0..count).map(passage).collect()
}

/// The text of the passages, from patterns for a passage, a line and a way.
fn write(passages: &[Passage], head: &str, passage: &str, line: &str, way: &str) -> String {
    passages.iter().enumerate().fold(head.to_owned(), |mut text, (n, Passage { lines, late, ways })| {
        let lines: String = lines.iter().map(|words| line.replace("TEXT", words)).collect();
        let way = |(k, to): (usize, &usize)| way.replace('K', &k.to_string()).replace("TO", &format!("p{to}"));
        let ways: String = ways.iter().enumerate().map(way).collect();
        let whole = passage
            .replace("NAME", &format!("p{n}"))
            .replace("LINES", &lines)
            .replace("LATE", late)
            .replace("WAYS", &ways);
        writeln!(text, "{whole}").expect("a string takes any write");
        text
    })
}

pub fn intfic(passages: &[Passage]) -> String {
    write(
        passages,
        "",
        ":- NAME\nLINES#- visits > 10 => LATE\n+- visits + 1\nWAYS",
        "TEXT\n",
        "*- Take way K. -> wayK -> TO\n",
    )
}

pub fn yack(passages: &[Passage]) -> String {
    let passage = ":NAME\nLINESn: \"LATE\" [visits > 10]\n!visits += 1\nWAYS";
    write(passages, ":start\nparrot no\n", passage, "n: \"TEXT\"\n", "K \"Take way K.\" -> TO\n")
}

pub fn ink(passages: &[Passage]) -> String {
    let passage = "=== NAME ===\nLINES{visits > 10: LATE}\n~ visits = visits + 1\nWAYS";
    write(passages, "VAR visits = 0\n-> p0\n", passage, "TEXT\n", "+ [Take way K.] -> TO\n")
}

pub fn yarn(passages: &[Passage]) -> String {
    let head = "title: Start\n---\n<<declare $visits = 0>>\n<<jump p0>>\n===\n";
    let passage =
        "title: NAME\n---\nLINES<<if $visits > 10>>\nLATE\n<<endif>>\n<<set $visits to $visits + 1>>\nWAYS===";
    write(passages, head, passage, "TEXT\n", "-> Take way K.\n    <<jump TO>>\n")
}
