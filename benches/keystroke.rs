//! From a keystroke to its diagnostics, through the protocol, in stories of 100,000 words in each format.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const WORDS: usize = 100_000;
const KEYSTROKES: usize = 21;
/// Longer than this, and a writer sees the marks lag behind the typing.
const TARGET: Duration = Duration::from_millis(50);
/// Twenty words. Each part of a story has it twice.
const PROSE: &str = "The café was shut and the rain had not stopped so we walked on along the quay without a word";

/// A file's extension, what comes before and after its parts, and the part of this number that leads to that name.
type Shape = (&'static str, [&'static str; 2], fn(usize, &str) -> String);

const SHAPES: &[Shape] = &[
    ("intfic", ["", ""], |n, to| format!(":- p{n}\n{PROSE}\n?- seen => {PROSE}\n=- seen = true\n*- On -> {to}\n")),
    ("yack", [":start\n", ""], |n, to| {
        format!(":p{n}\nada: \"{PROSE}\"\nbo: \"{PROSE}\" [seen]\n!seen = 1\n1 \"On\" -> {to}\n")
    }),
    ("tagd", ["var(seen, 0)\n", ""], |n, to| {
        format!("room(p{n}):\ndescription: {PROSE} $(equals:seen,1;{PROSE})$ #(seen=1)#\nexits: on|{to}\n")
    }),
    ("xml", ["<Scene name=\"all\">\n", "</Scene>\n"], |n, to| {
        format!(
            "<Narrative name=\"p{n}\">\n<Snippet>{PROSE}</Snippet>\n<Snippet if=\"userdata.seen\">{PROSE}</Snippet>\n\
             <Func>userdata.seen = true</Func>\n<Choice><Option text=\"On\" next=\"{to}\"/></Choice>\n</Narrative>\n"
        )
    }),
    ("ink", ["VAR seen = false\n-> p0\n", ""], |n, to| {
        format!("== p{n}\n{PROSE}\n{{seen: {PROSE}}}\n~ seen = true\n+ [On] -> {to}\n")
    }),
    ("yarn", ["", ""], |n, to| {
        format!(
            "title: p{n}\n---\nAda: {PROSE}\nBo: {PROSE} <<if $seen>>\n<<set $seen to true>>\n-> On\n    <<jump {to}>>\n===\n"
        )
    }),
    ("scenario", ["", ""], |n, to| format!("p{n}:\n {PROSE}\n {PROSE}\non,stay\n->{to},p{n},p{n}\n")),
];

/// Its last link is to `last`.
fn story((_, [before, after], part): Shape, last: &str) -> String {
    let parts = WORDS.div_ceil(2 * PROSE.split(' ').count());
    let most: String = (1..parts).map(|next| part(next - 1, &format!("p{next}"))).collect();
    [before, &most, &part(parts - 1, last), after].concat()
}

struct Server(Child, BufReader<ChildStdout>);

impl Server {
    fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_raconte"));
        let mut child = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self(child, output)
    }

    /// The next message after this one, and how long it took to come.
    fn exchange(&mut self, message: &Value) -> (Value, Duration) {
        let (body, start) = (message.to_string(), Instant::now());
        write!(self.0.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        let header: Vec<_> = self.1.by_ref().lines().take(2).map(Result::unwrap).collect();
        let length = header[0].trim_start_matches("Content-Length: ").parse().unwrap();
        (serde_json::from_reader(self.1.by_ref().take(length)).unwrap(), start.elapsed())
    }
}

fn main() {
    println!("{:10}{:>8}{:>12}{:>12}{:>20}", "format", "kB", "median ms", "worst ms", "median / 50 ms");
    for &shape in SHAPES {
        let (folder, mut server) = (tempfile::tempdir().unwrap(), Server::start());
        let uri = format!("file://{}/story.{}", folder.path().display(), shape.0);
        let texts = [story(shape, "p0"), story(shape, "p0x")];
        server.exchange(&json!({ "id": 0, "method": "initialize", "params": {} }));
        let opened = json!({ "textDocument": { "uri": uri, "text": texts[0] } });
        server.exchange(&json!({ "method": "textDocument/didOpen", "params": opened }));
        // The keystrokes break and mend the last link in turn.
        let keystroke = |count: usize| {
            let params = json!({ "textDocument": { "uri": uri }, "contentChanges": [{ "text": texts[count % 2] }] });
            let (reply, time) = server.exchange(&json!({ "method": "textDocument/didChange", "params": params }));
            assert_eq!(reply["params"]["diagnostics"].as_array().unwrap().len(), count % 2, "{reply}");
            time
        };
        let mut times: Vec<_> = (1..=KEYSTROKES).map(keystroke).collect();
        times.sort();
        let [median, worst] = [times[KEYSTROKES / 2], times[KEYSTROKES - 1]];
        let [median_ms, worst_ms] = [median, worst].map(|time| time.as_secs_f64() * 1e3);
        let (size, share) = (texts[0].len() / 1000, median.div_duration_f64(TARGET));
        println!("{:10}{size:8}{median_ms:12.1}{worst_ms:12.1}{share:20.2}", shape.0);
        server.0.wait().unwrap();
    }
}
