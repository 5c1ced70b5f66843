//! All that the page needs to know of a story, as the `Pack` of `web/player/edition.js`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use raconte::{Compiler, Diagnostic, Folder, Format, Project, Story};
use serde::Serialize;

use super::comments::{without_css_comments, without_po_comments};
use super::media::{self, Medium};
use super::page;
use crate::files::{read_text, relative};
use crate::play::words::Words;
use crate::report::Failure;
use crate::story_args::{StoryArgs, main_file, translated, translation_warnings};

/// The flags that `export` and `serve` share.
#[derive(Clone, clap::Args)]
pub struct PageArgs {
    /// A story's file or its folder; several files are one story
    #[arg(required = true, value_name = "STORY")]
    pub stories: Vec<PathBuf>,
    /// The page's title [default: that of raconte.toml, or made from the story's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// A style sheet to add, such as one that sets --accent or --font-story
    #[arg(long, value_name = "FILE")]
    css: Option<PathBuf>,
    /// The language that the story is in, for screen readers and fonts: fr, ja, zh-Hant [default: that of raconte.toml, or en]
    #[arg(long, value_name = "TAG", value_parser = language_tag)]
    written_in: Option<String>,
    /// Add this translation to the page's menu of languages; the only one is also the first shown
    #[arg(long, value_name = "FILE.po")]
    lang: Vec<PathBuf>,
    /// Make every random draw repeat
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    story_args: StoryArgs,
}

impl PageArgs {
    pub fn compiler(&self) -> Result<Compiler<Folder>, Failure> {
        self.story_args.compiler(&self.stories)
    }

    /// What goes into the page besides the story.
    pub fn other_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.css.iter().chain(&self.lang)
    }
}

fn language_tag(tag: &str) -> Result<String, &'static str> {
    Project::is_language_tag(tag).then(|| tag.to_owned()).ok_or("write a tag such as fr, ja or zh-Hant")
}

#[derive(Serialize)]
pub struct Pack {
    pub title: String,
    author: Option<String>,
    theme: Option<String>,
    sources: Sources,
    stamp: String,
    css: String,
    languages: Vec<Language>,
    #[serde(skip)]
    pub media: BTreeMap<String, Medium>,
    /// The entries of the translations that could not be used.
    #[serde(skip)]
    pub translation_warnings: Vec<Diagnostic>,
}

/// The `Language` of `web/player/languages.js`.
#[derive(Serialize)]
struct Language {
    tag: String,
    translation: Option<Translation>,
    words: BTreeMap<String, String>,
    commands: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
struct Translation {
    name: String,
    text: String,
}

impl Language {
    fn new(story: &Story, tag: &str, translation: Option<Translation>) -> Self {
        let mut words = page::words();
        for (key, text) in &mut words {
            if let Some(translated) = story.host_words(&format!("page:{key}")) {
                translated.clone_into(text);
            }
        }
        let commands = Words::of(story).commands.into_iter().map(|known| (known.english, known.word)).collect();
        Self { tag: tag.to_owned(), translation, words, commands }
    }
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
    pub fn new(args: &PageArgs, compiler: &Compiler<Folder>, story: &Story) -> Result<Self, Failure> {
        let folder = compiler.folder();
        let written_in = args.written_in.as_deref().or(story.project().language()).unwrap_or("en");
        let (mut languages, mut warnings) = (vec![Language::new(story, written_in, None)], Vec::new());
        for path in &args.lang {
            let story = translated(compiler.clone(), Some(path))?.compile()?;
            warnings.extend(translation_warnings(&story).cloned());
            // Not the whole path, which would tell players of the writer's folders.
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let translation = Translation { name, text: without_po_comments(&read_text(path)?) };
            languages.push(Language::new(&story, story.language().unwrap_or_default(), Some(translation)));
        }
        let StoryArgs { start, set, format, actor, strings } = &args.story_args;
        let mut sources = Sources {
            files: compiler
                .sources_without_comments(story)
                .into_iter()
                .map(|(name, text)| (name.to_owned(), text))
                .collect(),
            main: main_file(story).to_owned(),
            format: format.map(Format::name),
            start: start.clone(),
            actor: actor.clone(),
            strings: strings.as_ref().map(|table| relative(table, folder)).transpose()?,
            set: set.iter().filter_map(|each| Some(format!("{}={}", each.name, each.value.to_setting()?))).collect(),
            seed: args.seed.map(|seed| seed.to_string()),
        };
        sources.files.insert(Project::FILE.to_owned(), story.project().for_players());
        let title = args.title.clone().filter(|title| !title.trim().is_empty());
        let title = title.or_else(|| story.project().title().map(str::to_owned)).or_else(|| own_tag(story, "title"));
        Ok(Self {
            title: title.unwrap_or_else(|| as_title(&story_name(story, folder))),
            author: own_tag(story, "author"),
            theme: own_tag(story, "theme").map(|theme| theme.to_lowercase()),
            stamp: page::stamp(&serde_json::to_vec(&sources).expect("sources are plain text")),
            media: media::of(story, &sources.files, &Folder::new(folder)),
            sources,
            css: without_css_comments(&args.css.as_deref().map(read_text).transpose()?.unwrap_or_default()),
            languages,
            translation_warnings: warnings,
        })
    }

    /// The translations whose header names no language.
    pub fn nameless_translations(&self) -> impl Iterator<Item = &str> {
        let nameless = self.languages.iter().filter(|language| language.tag.is_empty());
        nameless.filter_map(|language| Some(&*language.translation.as_ref()?.name))
    }
}

/// What a tag at the top of an ink story says, as in `# author: Ida`.
fn own_tag(story: &Story, name: &str) -> Option<String> {
    let mut tags = story.tags("").iter().filter_map(|tag| tag.split_once(':'));
    let (_, value) = tags.rfind(|(own, value)| own.trim().eq_ignore_ascii_case(name) && !value.trim().is_empty())?;
    Some(value.trim().to_owned())
}

/// The main file's name without its extension; or its folder's, if that is only `main` or `story`.
pub fn story_name(story: &Story, folder: &Path) -> String {
    let stem = Path::new(main_file(story)).file_stem().unwrap_or_default();
    let is_generic = stem.eq_ignore_ascii_case("main") || stem.eq_ignore_ascii_case("story");
    let folder = Path::new(".").join(folder).canonicalize().ok().filter(|_| is_generic);
    folder.as_deref().and_then(Path::file_name).unwrap_or(stem).to_string_lossy().into_owned()
}

/// `low-water` and `LowWater` become `Low Water`.
fn as_title(name: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().map(|first| first.to_uppercase().chain(letters).collect::<String>())
    };
    let mut spaced = String::new();
    for letter in name.chars() {
        // With two small letters before it, a capital is no `McCoy`.
        if letter.is_uppercase() && spaced.chars().rev().take(2).filter(|before| before.is_lowercase()).count() == 2 {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    spaced.split(['-', '_', ' ']).filter_map(capitalised).collect::<Vec<_>>().join(" ")
}
