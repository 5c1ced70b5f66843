//! `raconte strings`: a story's words as a gettext file to translate, or as a script to record.

mod script;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use raconte::{Compiler, Folder, HostText, Story, Translatable, printable};

use crate::files::read_text;
use crate::output::{self, Kind};
use crate::play::Words;
use crate::report::{Failure, Outcome, show};
use crate::story_args::{StoryArgs, translated, translation_warnings};

const PAGE_WORDS: &str = include_str!("../../../../web/player/words.json");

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
    #[command(flatten)]
    story_args: StoryArgs,
}

pub fn run(args: Args) -> Outcome {
    let (compiler, output) = (args.story_args.compiler(&args.stories)?, &args.output);
    let story = translated(compiler.clone(), args.lang.as_deref())?.compile()?;
    output::spare_inputs(output, &story, compiler.folder(), &args.lang)?;
    let ending = output.extension().unwrap_or_default().to_ascii_lowercase();
    let summary = match (ending.to_str(), &args.lang) {
        (Some("csv"), _) => {
            translation_warnings(&story).for_each(show);
            counted(script::write(&strings(&story, compiler.folder()), output)?, "line")
        }
        (Some("po" | "pot"), None) => write_catalogue(&story, compiler, output)?,
        (Some("po" | "pot"), Some(_)) => {
            let hint = "Leave it out: a translation is always made from the original.";
            return Err(Failure::new("`--lang` is only for a recording script.", hint));
        }
        _ => {
            let message = format!("I can't tell from its name what to write to `{}`.", output.display());
            return Err(Failure::new(message, "End it in .po for a translation, or in .csv for a recording script."));
        }
    };
    writeln!(anstream::stdout(), "Wrote `{}`: {summary}.", printable(&output.to_string_lossy()))?;
    Ok(ExitCode::SUCCESS)
}

/// With places named from the story's folder, so that the file is the same wherever the command is run.
fn strings(story: &Story, folder: &Path) -> Vec<Translatable> {
    let within = |mut string: Translatable| {
        if let Ok(name) = Path::new(&string.place.file).strip_prefix(folder) {
            string.place.file = name.to_string_lossy().into_owned();
        }
        string
    };
    story.strings().map(within).collect()
}

fn write_catalogue(story: &Story, compiler: Compiler<Folder>, path: &Path) -> Result<String, Failure> {
    let (name, before) = (path.to_string_lossy(), if path.is_file() { read_text(path)? } else { String::new() });
    let merged = story.merge_translation(&name, &before, &host_texts()).map_err(Failure::Diagnostics)?;
    translation_warnings(&compiler.translation(&name, &merged.text).compile()?).for_each(show);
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
    let page: BTreeMap<String, String> = serde_json::from_str(PAGE_WORDS).expect("words.json is a table of texts");
    let page = page.iter().map(|(key, words)| text(format!("page:{key}"), words, "Words of the web page."));
    Words::english()
        .into_iter()
        .map(|(id, words)| text(id, words, "Words of the terminal player."))
        .chain(page)
        .collect()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
