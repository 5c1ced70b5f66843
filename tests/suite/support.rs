//! What many tests share.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use raconte::{Error, Event, Playthrough, Story};

pub fn story(name: &str, source: &str) -> Story {
    Story::from_sources([(name, source)]).unwrap()
}

/// Every error and warning of the files, drawn as a writer sees them.
pub fn diagnostics(files: &[(&str, &str)]) -> String {
    let found = match Story::from_sources(files.iter().copied()) {
        Ok(story) => story.warnings().to_vec(),
        Err(error) => error.diagnostics().to_vec(),
    };
    found.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n")
}

/// The events up to and including the next prompt, ending or error, as plain play prints them.
pub fn turn(play: &mut Playthrough) -> Vec<String> {
    let mut lines = Vec::new();
    loop {
        let event = match play.next_event() {
            Ok(event) => event,
            Err(Error::Story(fault)) => {
                let place =
                    fault.place.as_ref().map_or(String::new(), |place| format!("{}:{}", place.file, place.line));
                lines.push(format!("[error: {place}: {}]", fault.message));
                return lines;
            }
            Err(other) => panic!("{other}"),
        };
        lines.extend(event.to_string().lines().map(str::to_owned));
        if matches!(event, Event::Options(_) | Event::Input(_) | Event::End) {
            return lines;
        }
    }
}

/// The transcript of a playthrough with these inputs.
pub fn played(story: &Story, inputs: &[&str]) -> String {
    let mut play = Playthrough::with_seed(story, 1);
    let mut lines = turn(&mut play);
    for input in inputs {
        lines.push(format!("> {input}"));
        match play.answer(input) {
            Ok(()) => lines.extend(turn(&mut play)),
            Err(error) => lines.push(error.to_string()),
        }
    }
    lines.join("\n")
}

/// A temporary folder with these files.
pub fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The program, set to run in the folder and to keep its saves there.
pub fn program(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_raconte"));
    command.current_dir(folder).env("XDG_DATA_HOME", folder.join(".data")).env_remove("CLICOLOR_FORCE");
    command
}

/// Runs the program in the folder, with this text as its standard input.
pub fn raconte(folder: &Path, args: &[&str], input: &str) -> Ran {
    let mut command = program(folder);
    let mut child =
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may rightly end before it has read everything.
        scope.spawn(move || drop(stdin.write_all(input.as_bytes())));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().expect("no signal"), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// So many cases of a property test, or as many as `RACONTE_CASES` says; the same ones in every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let cases = std::env::var("RACONTE_CASES").map_or(cases, |count| count.parse().unwrap());
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
