//! The flags that say how to compile a story, which most subcommands share.

use std::path::{Path, PathBuf};

use raconte::{Compiler, Folder, Format, Setting};

use crate::report::Failure;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Story")]
pub struct StoryArgs {
    /// Start at this block, label, narrative or room; or at FILE#NAME
    #[arg(long, value_name = "NAME")]
    pub start: Option<String>,
    /// Give a variable its starting value, or pin a call: 'has("key")=true'
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<Setting>,
    /// Read the main file as intfic, yack, tagd, scenes or scenario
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
}

/// The file's name within the story's folder.
fn name_within(folder: &Path, file: &Path) -> Result<String, Failure> {
    let real =
        |path: &Path| Path::new(".").join(path).canonicalize().map_err(|error| Failure::file("read", path, &error));
    match real(file)?.strip_prefix(real(folder)?) {
        Ok(name) => Ok(name.to_string_lossy().into_owned()),
        Err(_) => Err(Failure::new(
            format!("`{}` lies outside the story's folder.", file.display()),
            "Move it beside the story.",
        )),
    }
}
