//! The flags that say how to compile a story, which most subcommands share.

use std::path::{Path, PathBuf};

use raconte::{Compiler, Diagnostic, Folder, Format, Setting, Story};

use crate::files::{read_text, relative};
use crate::report::Failure;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Story")]
pub struct StoryArgs {
    /// Start at this block, label, narrative, room, knot or node; or at FILE#NAME
    #[arg(long, value_name = "NAME")]
    pub start: Option<String>,
    /// Give a variable its starting value, or pin a call: 'has("key")=true'
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<Setting>,
    /// Read the main file as ink, yarn, intfic, yack, tagd, scenes or scenario
    #[arg(long, value_name = "NAME")]
    pub format: Option<Format>,
    /// Who picks the options in a conversation [default: player]
    #[arg(long, value_name = "NAME")]
    pub actor: Option<String>,
    /// A table of texts for yack's @123 and SAY(123, …)
    #[arg(long, value_name = "FILE")]
    pub strings: Option<PathBuf>,
}

impl StoryArgs {
    /// A compiler for these files or folders, the first being the main one.
    pub fn compiler(&self, paths: &[impl AsRef<Path>]) -> Result<Compiler<Folder>, Failure> {
        let mut compiler = Compiler::for_paths(paths)?;
        if let Some(table) = &self.strings {
            let name = name_within(compiler.folder(), table)?;
            compiler = compiler.text_table(&name);
        }
        compiler =
            self.set.iter().fold(compiler, |compiler, setting| compiler.set(&setting.name, setting.value.clone()));
        compiler = self.start.iter().fold(compiler, |compiler, start| compiler.start(start));
        compiler = self.actor.iter().fold(compiler, |compiler, actor| compiler.actor(actor));
        Ok(self.format.into_iter().fold(compiler, Compiler::format))
    }

    /// The same flags, as they would be typed in this folder.
    pub fn flags(&self, folder: &Path) -> Result<Vec<String>, Failure> {
        let strings = self.strings.as_ref().map(|table| relative(table, folder)).transpose()?;
        let format = self.format.map(|format| format.name().to_owned());
        let single = [
            ("--start", self.start.clone()),
            ("--format", format),
            ("--actor", self.actor.clone()),
            ("--strings", strings),
        ];
        let settings =
            self.set.iter().map(|set| ("--set", set.value.to_setting().map(|value| format!("{}={value}", set.name))));
        let given = single.into_iter().chain(settings).filter_map(|(flag, value)| Some((flag, value?)));
        Ok(given
            .flat_map(|(flag, value)| {
                if value.starts_with('-') { vec![format!("{flag}={value}")] } else { vec![flag.to_owned(), value] }
            })
            .collect())
    }
}

/// The compiler with the translation that `--lang` names, if any. Each subcommand declares that flag for itself,
/// since a page takes several.
pub fn translated(compiler: Compiler<Folder>, lang: Option<&Path>) -> Result<Compiler<Folder>, Failure> {
    let Some(path) = lang else { return Ok(compiler) };
    if !path.exists() {
        let with_ending = PathBuf::from(format!("{}.po", path.display()));
        let hint = match with_ending.is_file() {
            true => format!("Did you mean `{}`?", with_ending.display()),
            false => "`--lang` names a file, such as the one that `raconte strings STORY -o fr.po` writes.".into(),
        };
        return Err(Failure::new(format!("I can't find a translation called `{}`.", path.display()), hint));
    }
    Ok(compiler.translation(&path.to_string_lossy(), &read_text(path)?))
}

/// `--lang`, as it would be typed in this folder.
pub fn language_flags(lang: Option<&Path>, folder: &Path) -> Result<Vec<String>, Failure> {
    lang.map_or(Ok(Vec::new()), |path| Ok(vec!["--lang".into(), relative(path, folder)?]))
}

pub fn main_file(story: &Story) -> &str {
    story.sources().next().map_or("", |(name, _)| name)
}

pub fn broken_links(story: &Story) -> impl Iterator<Item = &Diagnostic> {
    story.warnings().iter().filter(|found| found.code == "broken-link")
}

/// The entries that the story's translation could not use.
pub fn translation_warnings(story: &Story) -> impl Iterator<Item = &Diagnostic> {
    story.warnings().iter().filter(|found| found.code == "translation-warning")
}

/// The file's name within the story's folder.
fn name_within(folder: &Path, file: &Path) -> Result<String, Failure> {
    let name = relative(file, folder)?;
    if name.starts_with("../") {
        let message = format!("`{}` lies outside the story's folder.", file.display());
        return Err(Failure::new(message, "Move it beside the story."));
    }
    Ok(name)
}
