//! `raconte new`: puts a starter story in a folder, and never touches a file that is already there.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use raconte::{Format, printable};

use crate::output::{self, Kind};
use crate::report::{Failure, Outcome};

/// A file's name and its text.
type File = (&'static str, &'static str);

macro_rules! starter {
    ($format:literal: $($file:literal),+) => {
        ($format, &[$(($file, include_str!(concat!("starters/", $format, "/", $file)))),+])
    };
}

/// The files for each format, the story first.
const STARTERS: &[(&str, &[File])] = &[
    starter!("intfic": "story.intfic", "story.transcript"),
    starter!("yack": "story.yack", "story.transcript"),
    starter!("tagd": "story.tagd", "story.transcript"),
    starter!("scenes": "story.xml", "story.transcript", "night.svg"),
    starter!("scenario": "story.scenario", "story.transcript"),
    starter!("ink": "story.ink", "story.transcript"),
    starter!("yarn": "story.yarn", "story.transcript"),
];

/// Start a story, from a small one that teaches its format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte new my-story --format yack")]
pub struct Args {
    /// A new or empty folder
    #[arg(value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
    /// intfic (prose with choices), ink (inkle's language), yack (conversations), yarn (Yarn Spinner's dialogue),
    /// tagd (rooms and typed commands), scenes (a visual novel) or scenario (the simplest)
    #[arg(long, value_name = "NAME", default_value = "intfic")]
    format: Format,
}

pub fn run(Args { folder, format }: Args) -> Outcome {
    let (_, files) = STARTERS.iter().find(|(name, _)| *name == format.name()).ok_or_else(|| {
        Failure::new(format!("There is no starter story for {}.", format.name()), "Choose another `--format`.")
    })?;
    make_empty_folder(&folder)?;
    for (name, text) in *files {
        output::write(&folder.join(name), Kind::New, text)?;
    }
    let story = folder.join(files[0].0);
    let argument = as_argument(&folder);
    writeln!(
        io::stdout(),
        "Your story is {}. Open it in any text editor.\n\n\
         Next:\n  \
         raconte play {argument}     plays it here\n  \
         raconte serve {argument}    plays it in a browser, as you write\n  \
         raconte check {argument}    looks for mistakes and dead ends\n  \
         raconte test {argument}     replays story.transcript (--update accepts your changes)",
        printable(&story.to_string_lossy())
    )?;
    Ok(ExitCode::SUCCESS)
}

/// Hidden files do not count, since `git init` or a file manager may have been there first.
fn make_empty_folder(folder: &Path) -> Result<(), Failure> {
    const HINT: &str = "Name a new or empty folder. Nothing was changed.";
    fs::create_dir_all(folder).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => Failure::new(format!("`{}` is a file, not a folder.", folder.display()), HINT),
        _ => Failure::file("write", folder, &error),
    })?;
    let names = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>())
        .map_err(|error| Failure::file("read", folder, &error))?;
    match names.iter().filter(|name| !name.as_encoded_bytes().starts_with(b".")).min() {
        Some(name) => {
            Err(Failure::new(format!("`{}` is not empty: it holds `{}`.", folder.display(), name.display()), HINT))
        }
        None => Ok(()),
    }
}

/// The folder as it must be typed in a shell.
fn as_argument(folder: &Path) -> String {
    let name = folder.to_string_lossy();
    let name = printable(&name);
    let name = if name.starts_with('-') { format!("./{name}") } else { name.to_string() };
    shlex::try_quote(&name).map_or_else(|_| name.clone(), String::from)
}
