//! `raconte play`. One [`Session`] serves every [`Console`]: a terminal, plain text, and the replay of a transcript.

mod command;
mod console;
mod interrupt;
mod json;
mod lines;
mod recorder;
mod saves;
mod session;
mod terminal;
mod words;

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use raconte::check::{Checker, Sequel, Walkthrough};
use raconte::{Playthrough, Story, Value, printable};

pub use console::Console;
use console::Plain;
use json::Json;
use recorder::Recorder;
use saves::Saves;
use session::Session;
use terminal::Terminal;
pub use words::Words;
use words::fill;

use crate::files::{folder_of, same_file};
use crate::output::{self, Kind};
use crate::report::{Failure, Outcome, warning};
use crate::story_args::{StoryArgs, language_flags, translated, translation_warnings};

/// Any more broken links are only counted, so that a draft's first lines stay on the screen.
const MOST_NAMED_LINKS: usize = 10;
/// How long `--to` seeks its way: as long as `solve` does by default.
const SEARCH_TIME: Duration = Duration::from_secs(60);

/// Play a story
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte play diner.yack --set coins=2\n\nType /help at any prompt.")]
pub struct Args {
    /// A story's file, or its folder
    story: PathBuf,
    /// More files of the same story, which no link leads to
    #[arg(value_name = "FILE", conflicts_with = "record")]
    more: Vec<PathBuf>,
    /// No colour, wrapping or delay; the default in a pipe
    #[arg(long)]
    plain: bool,
    /// Print each event as one line of JSON, for another program to read
    #[arg(long, conflicts_with = "plain")]
    json: bool,
    /// Show text at once, not letter by letter
    #[arg(long)]
    instant: bool,
    /// Play in the language of this translation, from `raconte strings`
    #[arg(long, value_name = "FILE.po")]
    lang: Option<PathBuf>,
    /// Go on from where you last left this story
    #[arg(long = "continue", conflicts_with = "load")]
    resume: bool,
    /// Start from this save
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Write a save when play stops
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Write a transcript, which `raconte test` replays
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Play a shortest way here in silence, and hand over: NAME, FILE#NAME or FILE:LINE
    #[arg(long, value_name = "TARGET", conflicts_with_all = ["load", "resume", "outcomes"])]
    to: Option<String>,
    /// After an ending, begin here as a game would; add +init to run `init` again, +marks to keep the once-marks
    #[arg(long, value_name = "TARGET")]
    then: Vec<Sequel>,
    /// Make every random draw repeat
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = seed)]
    seed: Option<u64>,
    /// Script the draws and the game's answers, in order: 3,true,"yes, sir"
    #[arg(long, value_name = "VALUES", allow_hyphen_values = true)]
    outcomes: Vec<String>,
    #[command(flatten)]
    story_args: StoryArgs,
}

pub fn run(args: Args) -> Outcome {
    interrupt::catch();
    let data_folder = saves::data_folder();
    if args.json {
        let mut console = Json::new();
        let played = Game::new(&args).and_then(|game| game.play(&mut console, data_folder.as_deref()));
        played.inspect_err(|failure| _ = console.fail(failure))?;
    } else {
        let game = Game::new(&args)?;
        let story = game.play.story().clone();
        let words = Words::of(&story);
        let mut console: Box<dyn Console> = match !args.plain && Terminal::is_there() {
            true => Box::new(Terminal::new(!args.instant, &words)?),
            false => Box::new(Plain::new()),
        };
        game.play(&mut *console, data_folder.as_deref())?;
    }
    Ok(interrupt::exit_code().unwrap_or(ExitCode::SUCCESS))
}

/// A story that is compiled and set up as the flags say.
pub struct Game<'a> {
    args: &'a Args,
    main_file: PathBuf,
    play: Playthrough,
    recorder: Option<Recorder>,
}

impl<'a> Game<'a> {
    pub fn new(args: &'a Args) -> Result<Self, Failure> {
        let paths: Vec<_> = [&args.story].into_iter().chain(&args.more).collect();
        let compiler = translated(args.story_args.compiler(&paths)?, args.lang.as_deref())?;
        let story = compiler.compile()?;
        for output in [&args.save, &args.record].into_iter().flatten() {
            output::spare_inputs(output, &story, compiler.folder(), &args.lang)?;
        }
        // If the file that is loaded turns out to be no save, the session saves beside it.
        if let Some(save) = args.save.as_ref().filter(|save| !args.load.iter().any(|load| same_file(load, save))) {
            Kind::Save.may_replace(save)?;
        }
        let main_file = compiler.folder().join(story.sources().next().map_or("", |(name, _)| name));

        // A transcript replays only with a seed.
        let seed = args.seed.or_else(|| args.record.as_ref().map(|_| RandomState::new().hash_one(()) % 1_000_000));
        let recorder = |path| {
            let flags = [language_flags(args.lang.as_deref(), folder_of(path))?, args.course_flags(seed)].concat();
            Recorder::new(path, &main_file, &args.story_args, flags)
        };
        let recorder = args.record.as_deref().map(recorder).transpose()?;
        let mut play = seed.map_or_else(|| Playthrough::new(&story), |seed| Playthrough::with_seed(&story, seed));
        play.set_outcomes(args.outcomes.iter().flat_map(|list| outcomes(list)));
        if let Some(target) = &args.to {
            way_to(target, &story)?.play(&mut play)?;
            play.take_notices();
        }
        Ok(Self { args, main_file, play, recorder })
    }

    /// Plays until the story or the input ends. Named saves are kept below `data_folder`.
    pub fn play(self, console: &mut dyn Console, data_folder: Option<&Path>) -> Result<(), Failure> {
        let (args, story) = (self.args, self.play.story().clone());
        let words = &Words::of(&story);
        mention_warnings(&story, &args.story, console, words);
        let saves = Saves::new(data_folder, &self.main_file, words);
        let mut session = Session::new(self.play, console, saves, self.recorder, words);
        match &args.load {
            Some(path) => session.start_from(path),
            None if args.resume => session.resume(),
            None => session.start_afresh()?,
        }
        let played = session.run(&args.then);
        let kept = session.leave(args.save.as_deref(), played.is_ok());
        match (played.and_then(|()| Ok(console.flush()?)), kept) {
            (Ok(()) | Err(Failure::ClosedPipe), kept) => kept,
            (Err(failure), kept) => {
                if let Err(also) = kept {
                    console.warn(&also.drawn());
                }
                Err(failure)
            }
        }
    }
}

impl Args {
    /// The flags that make play take the course that it takes now.
    fn course_flags(&self, seed: Option<u64>) -> Vec<String> {
        let seed = seed.map(|seed| ("--seed", seed.to_string()));
        let to = self.to.clone().map(|target| ("--to", target));
        let outcomes = self.outcomes.iter().map(|list| ("--outcomes", list.clone()));
        let then = self.then.iter().map(|sequel| ("--then", sequel.to_string()));
        seed.into_iter().chain(to).chain(outcomes).chain(then).flat_map(|(flag, value)| [flag.into(), value]).collect()
    }
}

fn way_to(target: &str, story: &Story) -> Result<Walkthrough, Failure> {
    let checker = Checker::new(story).goal(target).time_limit(SEARCH_TIME).on_progress(|_| !interrupt::has_come());
    checker.solve().map_err(|why| Failure::Diagnostics(vec![*why]))
}

fn seed(text: &str) -> Result<u64, &'static str> {
    text.parse().or_else(|_| text.parse().map(i64::cast_unsigned)).map_err(|_| "write a whole number that fits 64 bits")
}

/// The values between the commas that stand outside quotes.
fn outcomes(list: &str) -> impl Iterator<Item = Value> {
    let (mut quoted, mut escaped) = (false, false);
    let separates = move |c| {
        quoted ^= c == '"' && !escaped;
        escaped = quoted && c == '\\' && !escaped;
        c == ',' && !quoted
    };
    list.split(separates).filter(|outcome| !outcome.is_empty()).map(Value::from_setting)
}

/// Names the broken links, since play may run into them, and counts the story's other warnings.
/// The translation's are shown in full, since `check` does not read it.
fn mention_warnings(story: &Story, path: &Path, console: &mut dyn Console, words: &Words) {
    let mut others = story.warnings().len();
    for link in story.warnings().iter().filter(|found| found.code == "broken-link").take(MOST_NAMED_LINKS) {
        let place = link.place.as_ref().map_or(String::new(), |place| format!("{place}: "));
        console.warn(&warning(&format!("{place}{} {}", link.message, link.hint.as_deref().unwrap_or_default())));
        others -= 1;
    }
    for fault in translation_warnings(story) {
        console.warn(&(fault.coloured() + "\n"));
        others -= 1;
    }
    if others > 0 {
        let path = path.to_string_lossy();
        let path = shlex::try_quote(&path).unwrap_or_else(|_| printable(&path));
        let template = if others == 1 { words.one_warning } else { words.warnings };
        console.warn(&warning(&fill(template, &[("count", &others), ("story", &path)])));
    }
}
