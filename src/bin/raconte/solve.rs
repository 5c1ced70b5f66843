//! `raconte solve`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use raconte::check::{Checker, Walkthrough};
use raconte::{Compiler, Story};

use crate::check::{INCOMPLETE, SearchArgs, joined, wrong_usage};
use crate::files::{read_text, relative};
use crate::output::{self, Kind};
use crate::play;
use crate::report::{Failure, Outcome, show};
use crate::story_args::{StoryArgs, language_flags, translated};

/// The first line of each transcript of `--all`. Only a file that starts so is ever replaced or removed.
const MARK: &str = "# Written by `raconte solve --all`, which will replace it.\n";

/// Print a shortest way through a story, as a transcript
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte solve story.intfic --to wedding\n  raconte solve story.intfic --all tests")]
pub struct Args {
    /// A story's file or its folder; several files are one story
    #[arg(required = true, value_name = "STORY")]
    stories: Vec<PathBuf>,
    /// Go here, and not to an ending: NAME, FILE#NAME or FILE:LINE
    #[arg(long, value_name = "TARGET")]
    to: Vec<String>,
    /// Set out from this save: a file, or a name that /save gave
    #[arg(long, value_name = "SAVE", conflicts_with = "all")]
    load: Option<PathBuf>,
    /// Write transcripts that together show every line into this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "to")]
    all: Option<PathBuf>,
    /// Write the transcripts in the language of this translation
    #[arg(long, value_name = "FILE.po")]
    lang: Option<PathBuf>,
    #[command(flatten)]
    search_args: SearchArgs,
    #[command(flatten)]
    story_args: StoryArgs,
}

pub fn run(mut args: Args) -> Outcome {
    args.load = args.load.take().map(|path| play::save_file(&args.stories, &path));
    let story = translated(args.story_args.compiler(&args.stories)?, args.lang.as_deref())?.compile()?;
    if let Some(folder) = &args.all {
        return write_all(&args, &story, folder);
    }
    let save = args.load.as_deref().map(read_text).transpose()?;
    match args
        .search_args
        .run(&story, &args.to, |checker| save.as_deref().into_iter().fold(checker, Checker::load).solve())
    {
        Ok(walkthrough) => {
            write!(anstream::stdout(), "{}", record(&args, &walkthrough, Path::new("."))?)?;
            Ok(ExitCode::SUCCESS)
        }
        Err(why) if why.code == "unknown-target" => Ok(wrong_usage(&why)),
        Err(why) => {
            show(&why);
            Ok(if why.code == "incomplete" { INCOMPLETE.into() } else { ExitCode::FAILURE })
        }
    }
}

fn record(args: &Args, walkthrough: &Walkthrough, folder: &Path) -> Result<String, Failure> {
    let mut flags = joined(&args.story_args.flags(folder)?, &walkthrough.args);
    flags.extend(language_flags(args.lang.as_deref(), folder)?);
    if let Some(save) = &args.load {
        flags.extend(["--load".to_owned(), relative(save, folder)?]);
    }
    if walkthrough.draws() {
        flags.extend(["--seed", "1"].map(str::to_owned));
    }
    play::record(folder, &args.stories, &flags, &walkthrough.inputs)
}

/// Whether an earlier run wrote the transcript for this story, and not for another of the same name.
fn is_written_for(transcript: &Path, story: &Path) -> bool {
    let text = fs::read_to_string(transcript).unwrap_or_default();
    let mut lines = text.lines();
    if lines.next() != MARK.lines().next() {
        return false;
    }
    let args = lines.next().and_then(|line| shlex::split(line.strip_prefix("$ ")?)).unwrap_or_default();
    // A folder and its main file are one story.
    let main_file = |path: &Path| Compiler::for_paths([path]).ok()?.main_file()?.canonicalize().ok();
    let its_own = args.first().and_then(|name| main_file(&transcript.with_file_name("").join(name)));
    its_own.is_some() && its_own == main_file(story)
}

fn write_all(args: &Args, story: &Story, folder: &Path) -> Outcome {
    fs::create_dir_all(folder).map_err(|error| Failure::file("write", folder, &error))?;
    let coverage = args.search_args.run(story, &[], Checker::cover).map_err(|why| Failure::Diagnostics(vec![*why]))?;
    let main = story.sources().next().map_or("", |(name, _)| name);
    let stem = Path::new(main).file_stem().unwrap_or_default().to_string_lossy();
    let is_ours = |path: &Path| is_written_for(path, &args.stories[0]);
    let mut paths = (1..)
        .map(|number| folder.join(format!("{stem}-{number}.transcript")))
        .filter(|path| !path.exists() || is_ours(path));
    for (walkthrough, path) in coverage.walkthroughs.iter().zip(&mut paths) {
        output::write(&path, Kind::Transcript, MARK.to_owned() + &record(args, walkthrough, folder)?)?;
    }
    // What an earlier run left would fail as soon as the story changes.
    for stale in paths.take_while(|path| path.exists()).filter(|_| coverage.complete) {
        fs::remove_file(&stale).map_err(|error| Failure::file("write", &stale, &error))?;
    }

    let (count, lines) = (coverage.walkthroughs.len(), coverage.lines_shown);
    let (transcripts, show) = if count == 1 { ("transcript", "It shows") } else { ("transcripts", "They show") };
    let extent =
        if coverage.complete { "all that can be shown" } else { "but the search was incomplete, so there may be more" };
    let (folder, s) = (folder.to_string_lossy(), if lines == 1 { "" } else { "s" });
    writeln!(
        anstream::stdout(),
        "Wrote {count} {transcripts} to `{}`. {show} {lines} line{s}, {extent}.",
        raconte::printable(&folder)
    )?;
    Ok(if coverage.complete { ExitCode::SUCCESS } else { INCOMPLETE.into() })
}
