//! From the flags to a session, and what is kept of it afterwards.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;

use raconte::check::{Checker, Walkthrough, idle_top};
use raconte::{Playthrough, Story, Value, printable};

use super::args::Args;
use super::console::Console;
use super::interrupt;
use super::recorder::Recorder;
use super::saves::Saves;
use super::session::Session;
use super::words::{Words, fill};
use crate::files::{folder_of, read_text, same_file};
use crate::output::{self, Kind};
use crate::report::{Failure, warning};
use crate::story_args::{broken_links, language_flags, main_file, translated, translation_warnings};

/// Any more broken links are only counted, so that a draft's first lines stay on the screen.
const MOST_NAMED_LINKS: usize = 10;
/// How long `--to` seeks its way: as long as `solve` does by default.
const SEARCH_TIME: Duration = Duration::from_secs(60);

/// A story that is compiled and set up as the flags say.
pub struct Game<'a> {
    args: &'a Args,
    main_file: PathBuf,
    pub play: Playthrough,
    pub recorder: Option<Recorder>,
}

impl<'a> Game<'a> {
    pub fn new(args: &'a Args) -> Result<Self, Failure> {
        let mut paths = args.stories();
        let compiler = translated(args.story_args.compiler(&paths)?, args.lang.as_deref())?;
        let story = compiler.compile()?;
        for output in [&args.save, &args.record].into_iter().flatten() {
            output::spare_inputs(output, &story, compiler.folder(), &args.lang)?;
        }
        // If the file that is loaded turns out to be no save, the session saves beside it.
        if let Some(save) = args.save.as_ref().filter(|save| !args.load.iter().any(|load| same_file(load, save))) {
            Kind::Save.may_replace(save)?;
        }
        let main_file = compiler.folder().join(main_file(&story));

        // A transcript replays only with a seed.
        let seed = args.seed.or_else(|| args.record.as_ref().map(|_| RandomState::new().hash_one(()) % 1_000_000));
        if args.story.is_dir() {
            paths[0] = main_file.clone();
        }
        let recorder = |path| {
            let flags =
                [args.story_args.flags(folder_of(path))?, language_flags(args.lang.as_deref(), folder_of(path))?];
            Recorder::new(path, paths, [flags.concat(), args.course_flags(seed)].concat())
        };
        let recorder = args.record.as_deref().map(recorder).transpose()?;
        let mut play = seed.map_or_else(|| Playthrough::new(&story), |seed| Playthrough::with_seed(&story, seed));
        play.set_outcomes(args.outcomes.iter().flat_map(|list| outcomes(list)));
        Ok(Self { args, main_file, play, recorder })
    }

    /// Plays until the story or the input ends. Named saves are kept below `data_folder`, and a path that the player
    /// types starts at `here`.
    pub fn play(&mut self, console: &mut dyn Console, data_folder: Option<&Path>, here: &Path) -> Result<(), Failure> {
        let (args, story) = (self.args, self.play.story().clone());
        let words = &Words::of(&story);
        mention_warnings(&story, &args.story, console, words);
        let begins_at_the_top = args.load.is_none() && !args.resume && args.to.is_none() && args.then.is_empty();
        if begins_at_the_top && let Some(idle) = idle_top(&story) {
            console.warn(&(idle.coloured() + "\n"));
        }
        let saves = Saves::new(data_folder, here, &self.main_file, words);
        let load = args.load.as_deref().map(|path| saves.file_or_named(path));
        let way = args.to.as_deref().map(|target| way_to(target, &story, load.as_deref())).transpose()?;
        let mut session = Session::new(&mut self.play, console, saves, self.recorder.as_mut(), words);
        match &load {
            Some(path) => session.start_from(path, args.save.as_deref())?,
            None if args.resume => session.resume()?,
            None => session.start_afresh()?,
        }
        // A load would undo what the game does before play.
        session.playthrough().set_game_acts(args.game.iter().cloned());
        if let Some(way) = way {
            session.go(&way)?;
        }
        let played = session.run(&args.then);
        let kept = session.leave(args.save.as_deref(), played.is_ok());
        let played = played.and_then(|()| Ok(console.flush()?));
        console.first_failure(played, kept)
    }
}

fn way_to(target: &str, story: &Story, save: Option<&Path>) -> Result<Walkthrough, Failure> {
    let save = save.map(read_text).transpose()?;
    let checker = Checker::new(story).goal(target).time_limit(SEARCH_TIME).on_progress(|_| !interrupt::has_come());
    save.as_deref().into_iter().fold(checker, Checker::load).solve().map_err(|why| Failure::Diagnostics(vec![*why]))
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
    for link in broken_links(story).take(MOST_NAMED_LINKS) {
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
