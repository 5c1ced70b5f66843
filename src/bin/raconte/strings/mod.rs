//! `raconte strings`: a story's words as a gettext file to translate, or as a script to record.

mod catalogue;
mod likeness;
mod merge;
mod script;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use raconte::{Compiler, Folder, Story, Translatable, printable};

use crate::files::read_text;
use crate::output::{self, Kind};
use crate::report::{Failure, Outcome, show};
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
    #[command(flatten)]
    story_args: StoryArgs,
}

pub fn run(args: Args) -> Outcome {
    let (compiler, output) = (args.story_args.compiler(&args.stories)?, &args.output);
    let story = translated(compiler.clone(), args.lang.as_deref())?.compile()?;
    output::spare_inputs(output, &story, compiler.folder(), &args.lang)?;
    let strings = strings(&story, compiler.folder());
    let ending = output.extension().unwrap_or_default().to_ascii_lowercase();
    let summary = match (ending.to_str(), &args.lang) {
        (Some("csv"), _) => {
            translation_warnings(&story).for_each(show);
            script::write(&strings, output)?
        }
        (Some("po" | "pot"), None) => write_catalogue(&story, &strings, compiler, output)?,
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

fn write_catalogue(
    story: &Story,
    strings: &[Translatable],
    compiler: Compiler<Folder>,
    path: &Path,
) -> Result<String, Failure> {
    let name = path.to_string_lossy();
    let compile_with = |po_text: &str| compiler.clone().translation(&name, po_text).compile();
    let before = if path.is_file() { read_text(path)? } else { String::new() };
    // The library refuses whatever the merge could not read back in full.
    compile_with(&before)?;
    let mut file = catalogue::parse(&before)?;
    catalogue::complete_header(&mut file, story, path);
    file.items = merge::merge(catalogue::entries(strings), file.items);
    let after = catalogue::print(&file);
    translation_warnings(&compile_with(&after)?).for_each(show);
    if after != before {
        output::write(path, Kind::Revision, after)?;
    }
    Ok(catalogue::progress(&file))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
