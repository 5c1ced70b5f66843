//! `raconte export`: one file that plays anywhere, and asks no network for anything.

mod comments;
pub mod media;
pub mod pack;
pub mod page;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use base64::prelude::{BASE64_STANDARD, Engine};
use raconte::{Files, Folder, Story, printable};

use crate::output::{self, Kind};
use crate::report::{Failure, Outcome, show, tell, warning};
use crate::story_args::broken_links;
use pack::{Pack, PageArgs};

/// As Base64, more would pass the longest string that a browser can hold.
const MOST_MEDIA_BYTES: usize = 128 << 20;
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
    let mut output = output.unwrap_or_else(|| format!("{}.html", pack::story_name(&story, folder)).into());
    // Without it, a browser would not know the file for a page.
    if output.extension().is_none() && !output.exists() {
        output.set_extension("html");
    }
    let pack = Pack::new(&args, &compiler, &story)?;
    let media: Vec<_> = pack.media.values().map(|medium| folder.join(&medium.file)).collect();
    output::spare_inputs(&output, &story, folder, args.other_files().chain(&media))?;
    mention_warnings(&story);
    pack.translation_warnings.iter().take(MOST_SHOWN_WARNINGS).for_each(show);
    for name in pack.nameless_translations() {
        tell(&warning(&format!(
            "`{name}` names no language. Fill in `Language:` at its top, with a tag such as `fr`."
        )));
    }
    let page = page::exported(&pack.title, &pack, &addresses(&pack, folder)?)?;
    output::write(&output, Kind::Page, &page)?;
    let wrote = format!("Wrote {} ({} kB). Open it in a browser.", output.display(), page.len().div_ceil(1000));
    tell(&printable(&wrote));
    Ok(ExitCode::SUCCESS)
}

/// Shows a top that leads nowhere and the broken links, since players would run into them, and counts the rest.
fn mention_warnings(story: &Story) {
    raconte::check::idle_top(story).iter().for_each(show);
    let links = broken_links(story).take(MOST_SHOWN_WARNINGS);
    match story.warnings().len() - links.inspect(|link| show(link)).count() {
        0 => {}
        1 => tell(&warning("This story has 1 warning. `raconte check` shows it.")),
        count => tell(&warning(&format!("This story has {count} warnings. `raconte check` shows them."))),
    }
}

/// Each picture and sound as a `data:` address, by its name.
fn addresses<'a>(pack: &'a Pack, folder: &Path) -> Result<BTreeMap<&'a str, String>, Failure> {
    let (files, mut found, mut total) = (Folder::new(folder), BTreeMap::new(), 0);
    for (name, medium) in &pack.media {
        let shown = files.display(&medium.file);
        let bytes = match files.read(&medium.file) {
            Ok(bytes) => bytes,
            Err(_) if name.contains("://") => {
                tell(&warning(&format!("The page asks no network for `{name}`. Put a copy beside the story.")));
                continue;
            }
            Err(error) => {
                tell(&warning(&format!("The page lacks the {} `{shown}`: {error}.", medium.noun())));
                continue;
            }
        };
        total += bytes.len();
        if total > MOST_MEDIA_BYTES {
            return Err(Failure::new(
                format!("With `{shown}`, the pictures and sounds pass {} MiB.", MOST_MEDIA_BYTES >> 20),
                "Scale pictures down or save them as WebP, and save sounds as MP3.",
            ));
        }
        found.insert(name.as_str(), format!("data:{};base64,{}", medium.media_type(), BASE64_STANDARD.encode(bytes)));
    }
    Ok(found)
}
