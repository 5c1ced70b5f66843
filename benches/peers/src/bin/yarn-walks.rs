//! Takes the same seeded walks through Yarn stories in raconte and in the yarnspinner crate, and fails where they differ.
//!
//! Each argument is a story: a `.yarn` file, or a folder of them. One that the crate cannot compile is only played.

use std::path::Path;
use std::process::ExitCode;

use raconte::{Cue, Event, Playthrough, Story};
use yarnspinner::compiler::Compilation;
use yarnspinner::core::Type;
use yarnspinner::prelude::{Dialogue, DialogueEvent, Language, YarnCompiler, YarnFile, YarnValue};
use yarnspinner::runtime::{MemoryVariableStorage, StringTableTextProvider};

const WALKS_FROM_A_NODE: u64 = 10;
/// A walk holds so many, with one set of variables: the first at its own node, and the others at any.
const CONVERSATIONS: usize = 3;
const MOST_EVENTS: usize = 400;

#[derive(Debug, PartialEq)]
enum Step {
    Line(String),
    /// Each with whether it is available.
    Options(Vec<(String, bool)>),
    Command(String),
    Pause(u128),
    End,
    /// raconte stops a loop that asks nothing, where the crate goes on for ever.
    Loop,
    Error,
}

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for path in std::env::args().skip(1) {
        let verdict = compare(Path::new(&path)).inspect_err(|_| status = ExitCode::FAILURE);
        println!("{path}: {}", verdict.unwrap_or_else(|difference| format!("FAILED: {difference}")));
    }
    status
}

fn compare(path: &Path) -> Result<String, String> {
    let story = Story::open(path).map_err(|error| error.to_string())?;
    let scripts = story.sources().filter(|(name, _)| name.ends_with(".yarn"));
    let files = scripts.map(|(name, text)| YarnFile { file_name: name.into(), source: text.into() });
    // The crate panics at some of Yarn Spinner 3's syntax.
    let compiled =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| YarnCompiler::new().add_files(files).compile()));
    let compiled = compiled.ok().and_then(Result::ok).filter(|_| !uses_version_3(&story));
    let (nodes, mut events): (Vec<_>, _) = (story.blocks().collect(), 0);
    for (node, seed) in (0..nodes.len()).flat_map(|node| (0..WALKS_FROM_A_NODE).map(move |seed| (node, seed))) {
        // The generators differ, so in each walk every draw gives its lowest outcome, or else its highest.
        let (mut random, is_lucky) = (fastrand::Rng::with_seed(seed << 32 | node as u64), seed % 2 == 1);
        let mut ours = Playthrough::with_seed(&story, seed);
        let mut theirs = compiled.as_ref().map(|compiled| Theirs::new(compiled, is_lucky));
        if let Some(compiled) = &compiled {
            for (name, _, answer) in games_functions(compiled) {
                let answer: raconte::Value = match answer {
                    YarnValue::Number(_) => 0.into(),
                    YarnValue::Boolean(_) => false.into(),
                    YarnValue::String(_) => "".into(),
                };
                ours.bind(&name, move |_| Ok(answer.clone()));
            }
            ours.set_outcomes(vec![if is_lucky { i64::MAX } else { i64::MIN }.into(); 10_000]);
        }
        'walk: for conversation in 0..CONVERSATIONS {
            let start = &nodes[if conversation == 0 { node } else { random.usize(..nodes.len()) }];
            ours.begin(start).unwrap();
            theirs.iter_mut().for_each(|theirs| theirs.begin(start.rsplit('#').next().unwrap()));
            for _ in 0..MOST_EVENTS {
                let (step, other) = (next(&mut ours), theirs.as_mut().map(Theirs::next));
                match other {
                    _ if step == Step::Loop => break 'walk,
                    // The crate cannot go on where no option is available.
                    Some(Step::Options(options)) if options.iter().all(|option| !option.1) => break 'walk,
                    Some(other) if other != step => {
                        return Err(format!(
                            "walk {seed} from {}, in {start}: ours {step:?}, theirs {other:?}",
                            nodes[node]
                        ));
                    }
                    _ => events += 1,
                }
                match step {
                    Step::Options(options) => {
                        let available: Vec<_> = (0..options.len()).filter(|&at| options[at].1).collect();
                        let index = random.usize(..available.len());
                        ours.choose(index).unwrap();
                        theirs.iter_mut().for_each(|theirs| theirs.choose(available[index]));
                    }
                    Step::End => continue 'walk,
                    Step::Error if theirs.is_some() => break 'walk,
                    Step::Error => return Err(format!("walk {seed} from {} stops with an error", nodes[node])),
                    _ => {}
                }
            }
            break;
        }
    }
    let how = if compiled.is_some() { "the same in both" } else { "played; the crate cannot compile it" };
    Ok(format!("{events} events from {} nodes, {how}", nodes.len()))
}

/// The crate takes these for lines, headers and commands of the game's.
fn uses_version_3(story: &Story) -> bool {
    let is_new =
        |line: &str| ["=>", "when:", "<<once", "<<detour"].iter().any(|start| line.trim_start().starts_with(start));
    story.sources().any(|(_, text)| text.lines().any(is_new))
}

/// The crate prints `true` where Yarn Spinner prints `True`, and keeps the spaces round a speaker's colon.
fn plain(text: &str) -> String {
    let parts = text.split_once(':').map(|(name, words)| format!("{}:{}", name.trim_end(), words.trim_start()));
    parts.as_deref().unwrap_or(text).replace("True", "true").replace("False", "false")
}

fn next(play: &mut Playthrough) -> Step {
    match play.next_event() {
        Ok(Event::Line(line)) => {
            Step::Line(plain(&line.speaker().map_or(line.text().into(), |name| format!("{name}: {}", line.text()))))
        }
        Ok(Event::Options(options)) => {
            let mut all: Vec<_> = options.iter().map(|option| (plain(option.text()), true)).collect();
            options.unavailable().for_each(|(at, option)| all.insert(at, (plain(option.text()), false)));
            Step::Options(all)
        }
        Ok(Event::Command(text)) => Step::Command(plain(text.trim())),
        Ok(Event::Cue(Cue::Pause(time))) => Step::Pause((time.as_secs_f64() * 1e3).round() as u128),
        Ok(Event::End) => Step::End,
        Ok(other) => panic!("Yarn has no {other:?}"),
        Err(raconte::Error::Story(fault)) if fault.code == "endless-loop" => Step::Loop,
        Err(_) => Step::Error,
    }
}

/// Each with how many parameters it has, and the default of its type.
fn games_functions(compiled: &Compilation) -> impl Iterator<Item = (String, usize, YarnValue)> {
    compiled.declarations.iter().filter(|it| it.is_implicit).filter_map(|declaration| {
        let Type::Function(function) = &declaration.r#type else { return None };
        let answer = match *function.return_type {
            Some(Type::Number) => 0.into(),
            Some(Type::Boolean) => false.into(),
            _ => "".into(),
        };
        Some((declaration.name.clone(), function.parameters.len(), answer))
    })
}

struct Theirs {
    dialogue: Dialogue,
    events: std::vec::IntoIter<DialogueEvent>,
}

impl Theirs {
    fn new(compiled: &Compilation, is_lucky: bool) -> Self {
        let mut texts = StringTableTextProvider::new();
        texts.extend_base_language(compiled.string_table.iter().map(|(id, line)| (id.clone(), line.text.clone())));
        let mut dialogue = Dialogue::new(Box::new(MemoryVariableStorage::new()), Box::new(texts));
        dialogue.set_language_code(Language::new("en"));
        dialogue.add_program(compiled.program.clone().unwrap());
        let between = move |low: f32, high: f32| if is_lucky { high } else { low };
        let library = dialogue.library_mut();
        library.add_function("random_range", between).add_function("random_range_float", between);
        library
            .add_function("dice", move |sides: f32| between(1.0, sides))
            .add_function("random", move || between(0.0, 1.0));
        for (name, parameters, answer) in games_functions(compiled) {
            match (parameters, answer) {
                (0, YarnValue::Number(_)) => library.add_function(name, || 0.0_f32),
                (0, YarnValue::Boolean(_)) => library.add_function(name, || false),
                (0, YarnValue::String(_)) => library.add_function(name, String::new),
                (_, YarnValue::Number(_)) => library.add_function(name, |_: YarnValue| 0.0_f32),
                (_, YarnValue::Boolean(_)) => library.add_function(name, |_: YarnValue| false),
                (_, YarnValue::String(_)) => library.add_function(name, |_: YarnValue| String::new()),
            };
        }
        Self { dialogue, events: Vec::new().into_iter() }
    }

    fn begin(&mut self, node: &str) {
        self.events = Vec::new().into_iter();
        self.dialogue.set_node(node).unwrap();
    }

    fn choose(&mut self, position: usize) {
        self.dialogue.set_selected_option(yarnspinner::prelude::OptionId(position)).unwrap();
    }

    fn next(&mut self) -> Step {
        loop {
            match self.events.next() {
                None => match self.dialogue.continue_() {
                    Ok(events) => self.events = events.into_iter(),
                    Err(_) => return Step::Error,
                },
                Some(DialogueEvent::Line(line)) if !line.text.is_empty() => return Step::Line(plain(&line.text)),
                Some(DialogueEvent::Options(all)) => {
                    return Step::Options(all.iter().map(|it| (plain(&it.line.text), it.is_available)).collect());
                }
                Some(DialogueEvent::Command(command)) => {
                    let seconds = command.raw.strip_prefix("wait ").and_then(|rest| rest.trim().parse::<f64>().ok());
                    return seconds.map_or(Step::Command(plain(command.raw.trim())), |it| {
                        Step::Pause((it * 1e3).round() as u128)
                    });
                }
                Some(DialogueEvent::DialogueComplete) => return Step::End,
                Some(_) => {}
            }
        }
    }
}
