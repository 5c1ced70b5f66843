//! `raconte strings`: a story's words as a gettext file to translate, or as a script to record.

mod script;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use raconte::{Compiler, Folder, HostText, Role, Story, Translatable, VoiceIds, printable};

use crate::export::page;
use crate::files::read_text;
use crate::output::{self, Kind};
use crate::play::Words;
use crate::report::{Failure, Outcome, show, warning};
use crate::story_args::{StoryArgs, translated, translation_warnings};

/// Write a file to translate, or a script to record
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte strings diner.yack -o fr.po\n  raconte play diner.yack --lang fr.po\n  \
                        raconte strings diner.yack -o lines.csv")]
pub struct Args {
    /// A story's file or its folder, and any files of it that no link leads to
    #[arg(value_name = "STORY", required = true)]
    stories: Vec<PathBuf>,
    /// A translation (.po or .pot), which is merged if it exists; or a recording script (.csv)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Give the recording script in the language of this translation
    #[arg(long, value_name = "FILE.po")]
    lang: Option<PathBuf>,
    /// Note that every line has now been recorded as it stands, so that none is marked as changed
    #[arg(long)]
    recorded: bool,
    #[command(flatten)]
    story_args: StoryArgs,
}

pub fn run(args: Args) -> Outcome {
    let (compiler, output) = (args.story_args.compiler(&args.stories)?, &args.output);
    let (story, folder) = (compiler.compile()?, compiler.folder());
    output::spare_inputs(output, &story, folder, &args.lang)?;
    let mut ids = story.voice_ids();
    if args.recorded {
        ids.mark_as_recorded();
    }
    let ending = output.extension().unwrap_or_default().to_ascii_lowercase();
    let summary = match (ending.to_str(), &args.lang) {
        (Some("csv"), lang) => {
            let spoken = translated(compiler.clone(), lang.as_deref())?.compile()?;
            translation_warnings(&spoken).for_each(show);
            let (lines, changed) = (lines(&spoken, folder), ids.changed().collect());
            output::write(output, Kind::RecordingScript, script::table(&lines, &changed))?;
            let marked = if changed.is_empty() { String::new() } else { format!(", {} changed", changed.len()) };
            counted(lines.len(), "line") + &marked
        }
        (Some("po" | "pot"), None) => write_catalogue(&story, &compiler, output)?,
        (Some("po" | "pot"), Some(_)) => {
            let hint = "Leave it out: a translation is always made from the original.";
            return Err(Failure::new("`--lang` is only for a recording script.", hint));
        }
        _ => {
            let message = format!("I can't tell from its name what to write to `{}`.", output.display());
            return Err(Failure::new(message, "End it in .po for a translation, or in .csv for a recording script."));
        }
    };
    let kept = keep_ids(&ids, &story, folder, ending == "csv");
    writeln!(anstream::stdout(), "Wrote `{}`: {summary}.", printable(&output.to_string_lossy()))?;
    let remark = match kept {
        Ok(None) => return Ok(ExitCode::SUCCESS),
        Ok(Some(path)) => {
            format!("Keep `{}` with the story: by it, ids outlast edits.", printable(&path.to_string_lossy()))
        }
        Err(failure) => warning(&format!("{} Until I can, an edit changes a line's id.", failure.summary())),
    };
    writeln!(anstream::stderr(), "{remark}")?;
    Ok(ExitCode::SUCCESS)
}

/// Brings the file of ids up to date. It is begun only with a recording script, and then its path is given.
fn keep_ids(ids: &VoiceIds, story: &Story, folder: &Path, may_begin: bool) -> Result<Option<PathBuf>, Failure> {
    let (path, text) = (folder.join(ids.file()), ids.text());
    match story.sources().find(|(name, _)| *name == ids.file()) {
        Some((_, before)) if before != text => output::write(&path, Kind::Revision, text).map(|()| None),
        None if may_begin => output::write(&path, Kind::New, text).map(|()| Some(path)),
        _ => Ok(None),
    }
}

/// The lines to record, with places named from the story's folder, so that the file is the same wherever the command is run.
fn lines(story: &Story, folder: &Path) -> Vec<Translatable> {
    let within = |mut string: Translatable| {
        if let Ok(name) = Path::new(&string.place.file).strip_prefix(folder) {
            string.place.file = name.to_string_lossy().into_owned();
        }
        string
    };
    let spoken = story.strings().filter(|string| !matches!(string.role, Role::Keywords | Role::Stock));
    let mut lines: Vec<_> = spoken.map(within).collect();
    // A menu's options are compiled before the replies that stand between them, and actors read from the top.
    for of_one_file in lines.chunk_by_mut(|a, b| a.place.file == b.place.file) {
        of_one_file.sort_by_key(|line| line.place.line);
    }
    lines
}

fn write_catalogue(story: &Story, compiler: &Compiler<Folder>, path: &Path) -> Result<String, Failure> {
    let (name, before) = (path.to_string_lossy(), if path.is_file() { read_text(path)? } else { String::new() });
    let merged = story.merge_translation(&name, &before, &host_texts()).map_err(Failure::Diagnostics)?;
    translation_warnings(&compiler.clone().translation(&name, &merged.text).compile()?).for_each(show);
    if merged.text != before {
        output::write(path, Kind::Revision, &merged.text)?;
    }
    let parts =
        [(merged.translated, "translated"), (merged.fuzzy, "fuzzy"), (merged.obsolete, "more kept as obsolete")];
    let parts = parts.iter().filter(|part| part.0 > 0).map(|(count, what)| format!(", {count} {what}"));
    Ok(counted(merged.texts, "text") + &parts.collect::<String>())
}

/// The words of the terminal and of the page.
fn host_texts() -> Vec<HostText> {
    let text = |id, text: &str, note: &str| HostText { id, text: text.to_owned(), note: note.to_owned() };
    let page =
        page::words().into_iter().map(|(key, words)| text(format!("page:{key}"), &words, "Words of the web page."));
    Words::english()
        .into_iter()
        .map(|(id, words)| text(id, words, "Words of the terminal player."))
        .chain(page)
        .collect()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
