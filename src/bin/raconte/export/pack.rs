//! All that the page needs to know of a story, as the `Pack` of `web/player/edition.js`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use raconte::{Compiler, Folder, Format, Story};
use serde::Serialize;

use crate::files::{read_text, relative};
use crate::report::Failure;
use crate::story_args::StoryArgs;

const WORDS: &str = include_str!("../../../../web/player/words.json");

/// The flags that `export` and `serve` share.
#[derive(Clone, clap::Args)]
pub struct PageArgs {
    /// A story's file, or its folder
    pub story: PathBuf,
    /// The page's title [default: made from the story's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// A style sheet to add, such as one that sets --accent or --font-story
    #[arg(long, value_name = "FILE")]
    css: Option<PathBuf>,
    /// The language that the story is in, for screen readers and fonts: fr, ja, zh-Hant
    #[arg(long, value_name = "TAG", default_value = "en", value_parser = language_tag)]
    written_in: String,
    /// Make every random draw repeat
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    story_args: StoryArgs,
}

impl PageArgs {
    pub fn compiler(&self) -> Result<Compiler<Folder>, Failure> {
        self.story_args.compiler(&[&self.story])
    }

    /// What goes into the page besides the story.
    pub fn other_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.css.iter()
    }
}

fn language_tag(tag: &str) -> Result<String, &'static str> {
    let is_part = |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let starts_well = tag.split('-').next().is_some_and(|language| (2..=3).contains(&language.len()));
    (starts_well && tag.split('-').all(is_part)).then(|| tag.to_owned()).ok_or("write a tag such as fr, ja or zh-Hant")
}

#[derive(Serialize)]
pub struct Pack {
    pub title: String,
    sources: Sources,
    css: String,
    language: String,
    words: BTreeMap<String, String>,
}

/// The `Sources` of `web/raconte.js`.
#[derive(Serialize)]
struct Sources {
    files: BTreeMap<String, String>,
    main: String,
    format: Option<&'static str>,
    start: Option<String>,
    actor: Option<String>,
    strings: Option<String>,
    set: Vec<String>,
    seed: Option<String>,
}

impl Pack {
    pub fn new(args: &PageArgs, story: &Story, folder: &Path) -> Result<Self, Failure> {
        let StoryArgs { start, set, format, actor, strings } = &args.story_args;
        let sources = Sources {
            files: story.sources().map(|(name, text)| (name.to_owned(), text.to_owned())).collect(),
            main: main_file(story).to_owned(),
            format: format.map(Format::name),
            start: start.clone(),
            actor: actor.clone(),
            strings: strings.as_ref().map(|table| relative(table, folder)).transpose()?,
            set: set.iter().filter_map(|each| Some(format!("{}={}", each.name, each.value.to_setting()?))).collect(),
            seed: args.seed.map(|seed| seed.to_string()),
        };
        let title = args.title.clone().filter(|title| !title.trim().is_empty());
        Ok(Self {
            title: title.unwrap_or_else(|| as_title(&story_name(story, folder))),
            sources,
            css: args.css.as_deref().map(read_text).transpose()?.unwrap_or_default(),
            language: args.written_in.clone(),
            words: serde_json::from_str(WORDS).expect("words.json is a table of texts"),
        })
    }
}

pub fn main_file(story: &Story) -> &str {
    story.sources().next().map_or("", |(name, _)| name)
}

/// The main file's name without its extension; or its folder's, if that is only `main` or `story`.
pub fn story_name(story: &Story, folder: &Path) -> String {
    let stem = Path::new(main_file(story)).file_stem().unwrap_or_default();
    let is_generic = stem.eq_ignore_ascii_case("main") || stem.eq_ignore_ascii_case("story");
    let folder = Path::new(".").join(folder).canonicalize().ok().filter(|_| is_generic);
    folder.as_deref().and_then(Path::file_name).unwrap_or(stem).to_string_lossy().into_owned()
}

/// `low-water` becomes `Low Water`.
fn as_title(name: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().map(|first| first.to_uppercase().chain(letters).collect::<String>())
    };
    name.split(['-', '_', ' ']).filter_map(capitalised).collect::<Vec<_>>().join(" ")
}
