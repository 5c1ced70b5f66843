//! Plays `.testplan` files, the form in which Yarn Spinner keeps its own tests.
//!
//! `RACONTE_YARN_PLANS` names a folder of them, such as Yarn Spinner's `Tests/TestCases`, in place of `tests/yarn`.

use std::fs;
use std::path::{Path, PathBuf};

use raconte::{Compiler, Event, Line, Playthrough, Story, Value};

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/yarn");
    let entries = std::env::var_os("RACONTE_YARN_PLANS").map_or(own, PathBuf::from).join(folder).read_dir().unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    assert!(!paths.is_empty());
    paths
}

#[test]
fn every_plan_passes() {
    let plans = files("", "testplan");
    let failed: Vec<_> =
        plans.iter().filter_map(|plan| Some(format!("{}: {}", plan.display(), run(plan).err()?))).collect();
    assert!(failed.is_empty(), "{}", failed.join("\n"));
    println!("{} plans pass", plans.len());
}

#[test]
fn every_parse_failure_is_an_error() {
    let failures = files("ParseFailures", "yarn");
    let accepted: Vec<_> = failures.iter().filter(|path| Story::open(path).is_ok()).collect();
    assert!(accepted.is_empty(), "{accepted:#?}");
    println!("{} files are refused", failures.len());
}

fn bind_functions(play: &mut Playthrough) {
    play.bind("assert", |arguments| if arguments[0].is_true() { Ok(true.into()) } else { Err("It is false.".into()) });
    play.bind("add_three_operands", |arguments| Ok(arguments.iter().filter_map(Value::as_integer).sum::<i64>().into()));
    play.bind("dummy_number", |_| Ok(1.into()));
    play.bind("dummy_bool", |_| Ok(true.into()));
    play.bind("dummy_string", |_| Ok("string".into()));
    play.bind("get_quest_status", |_| Ok("InProgress".into()));
}

/// A plan lists options that cannot be picked, even where play goes on without asking because none can.
fn without_idle_menus(plan: &str) -> Vec<&str> {
    let mut steps = Vec::<&str>::new();
    for step in plan.lines().map(str::trim).filter(|step| !step.is_empty() && !step.starts_with('#')) {
        if step == "select: 0" {
            while steps.pop_if(|last| last.starts_with("option:") && last.ends_with("[disabled]")).is_some() {}
        } else {
            steps.push(step);
        }
    }
    steps
}

fn run(plan: &Path) -> Result<(), String> {
    let script = plan.with_extension("yarn");
    let story =
        Compiler::for_paths([&script]).and_then(|compiler| compiler.compile()).map_err(|error| error.to_string())?;
    let (source, plan) = (fs::read_to_string(script).unwrap(), fs::read_to_string(plan).unwrap());
    let mut play = Playthrough::with_seed(&story, 1);
    bind_functions(&mut play);
    // The steps that the latest event still has to be matched with, each with its tags; and which options are available.
    let (mut given, mut available) = (Vec::new(), Vec::new());
    for step in without_idle_menus(plan.trim_start_matches('\u{feff}')) {
        let (kind, operand) = step.split_once(": ").unwrap_or((step, ""));
        let done = match kind {
            "---" => play.begin("Start"),
            "node" => play.begin(operand),
            "saliency" => play.set_variable("yarn.saliency", operand.trim_end_matches("ly_seen")),
            "set" => {
                let (name, value) = operand.split_once(" = ").unwrap();
                play.set_variable(name, Value::from_setting(value))
            }
            "select" if !given.is_empty() => return Err(format!("There are more options: {given:?}")),
            "select" => {
                let position = operand.parse::<usize>().unwrap() - 1;
                play.choose(available.iter().position(|&it| it == position).ok_or("That option is unavailable.")?)
            }
            _ => {
                if given.is_empty() {
                    (given, available) = next_steps(&mut play)?;
                }
                let (found, tags) = given.remove(0);
                let (words, after) = step.split_at(step.rfind('`').map_or(step.len(), |at| at + 1));
                let wanted =
                    if after.contains("[disabled]") { format!("{words} [disabled]") } else { words.to_owned() };
                // One of Yarn Spinner's plans lists a tag that its script's line does not have.
                let text = words.split('`').nth(1).unwrap_or_default();
                let is_written = |tag: &&str| source.lines().any(|line| line.contains(text) && line.contains(tag));
                let mut wanted_tags = after.split_whitespace().filter(|it| it.starts_with('#')).filter(is_written);
                if found != wanted || !wanted_tags.all(|tag| tags.iter().any(|own| *own == tag[1..])) {
                    return Err(format!("The plan has {step}, but play gave {found} {tags:?}"));
                }
                Ok(())
            }
        };
        done.map_err(|error| error.to_string())?;
    }
    Ok(())
}

type Step = (String, Vec<String>);

fn next_steps(play: &mut Playthrough) -> Result<(Vec<Step>, Vec<usize>), String> {
    let step = |kind: &str, line: Line<'_>, after: &str| {
        let speaker = line.speaker().map(|name| format!("{name}: ")).unwrap_or_default();
        let tags = line.tags().iter().cloned().chain([line.id()]).collect();
        (format!("{kind}: `{speaker}{}`{after}", line.text()), tags)
    };
    let only = match play.next_event().map_err(|error| error.to_string())? {
        Event::Options(options) => {
            let mut steps: Vec<_> = options.iter().map(|option| step("option", option, "")).collect();
            options.unavailable().for_each(|(at, option)| steps.insert(at, step("option", option, " [disabled]")));
            let available = (0..steps.len()).filter(|&at| steps[at].0.ends_with('`')).collect();
            return Ok((steps, available));
        }
        Event::Line(line) => step("line", line, ""),
        Event::Command(text) => (format!("command: `{text}`"), Vec::new()),
        Event::End => ("stop".to_owned(), Vec::new()),
        other => (other.to_string(), Vec::new()),
    };
    Ok((vec![only], Vec::new()))
}
