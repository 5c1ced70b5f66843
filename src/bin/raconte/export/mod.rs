//! `raconte export`: one file that plays anywhere, and asks no network for anything.

pub mod pack;
pub mod page;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use base64::prelude::{BASE64_STANDARD, Engine};
use raconte::{Files, Folder, Story, printable};

use crate::output::{self, Kind};
use crate::report::{Failure, Outcome, show, warning};
use pack::{Pack, PageArgs};

/// As Base64, more would pass the longest string that a browser can hold.
const MOST_PICTURE_BYTES: usize = 128 << 20;
const MOST_SHOWN_WARNINGS: usize = 10;

/// Write a story as one web page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte export story.intfic -o game.html --title \"The Locked Door\"")]
pub struct Args {
    /// The page to write [default: the story's name, with .html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    page: PageArgs,
}

pub fn run(Args { output, page: args }: Args) -> Outcome {
    let compiler = args.compiler()?;
    let (story, folder) = (compiler.compile()?, compiler.folder());
    let output = output.unwrap_or_else(|| format!("{}.html", pack::story_name(&story, folder)).into());
    output::spare_inputs(&output, &story, folder, args.other_files())?;
    let pack = Pack::new(&args, &compiler, &story)?;
    mention_warnings(&story);
    pack.translation_warnings.iter().take(MOST_SHOWN_WARNINGS).for_each(show);
    for name in pack.nameless_translations() {
        tell(&warning(&format!(
            "`{name}` names no language. Fill in `Language:` at its top, with a tag such as `fr`."
        )));
    }
    let page = page::exported(&pack, &pictures(&story, folder)?)?;
    output::write(&output, Kind::Page, &page)?;
    let wrote = format!("Wrote {} ({} kB). Open it in a browser.", output.display(), page.len().div_ceil(1000));
    tell(&printable(&wrote));
    Ok(ExitCode::SUCCESS)
}

/// On standard error, so that the page itself can go to `/dev/stdout`.
fn tell(message: &str) {
    // With standard error closed, there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{message}");
}

/// Shows the broken links, since players would run into them, and counts the rest.
fn mention_warnings(story: &Story) {
    let links = story.warnings().iter().filter(|found| found.code == "broken-link").take(MOST_SHOWN_WARNINGS);
    match story.warnings().len() - links.inspect(|link| show(link)).count() {
        0 => {}
        1 => tell(&warning("This story has 1 warning. `raconte check` shows it.")),
        count => tell(&warning(&format!("This story has {count} warnings. `raconte check` shows them."))),
    }
}

/// Each picture as a `data:` address, by its name.
fn pictures<'a>(story: &'a Story, folder: &Path) -> Result<BTreeMap<&'a str, String>, Failure> {
    let (files, mut found, mut total) = (Folder::new(folder), BTreeMap::new(), 0);
    for name in story.pictures().collect::<BTreeSet<_>>() {
        match files.read(name) {
            Ok(bytes) => {
                total += bytes.len();
                if total > MOST_PICTURE_BYTES {
                    return Err(Failure::new(
                        format!("With `{}`, the pictures pass {} MiB.", files.display(name), MOST_PICTURE_BYTES >> 20),
                        "Scale them down, or save them as JPEG or WebP.",
                    ));
                }
                found.insert(name, format!("data:{};base64,{}", page::media_type(name), BASE64_STANDARD.encode(bytes)));
            }
            Err(error) => tell(&warning(&format!("The page lacks the picture `{}`: {error}.", files.display(name)))),
        }
    }
    Ok(found)
}
