//! Names that lead to blocks, within a file and between files.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{Addr, BlockId, Compiled, Str, VarId};
use crate::source::names::{did_you_mean, nfc};
use crate::source::{Fault, FileId, Span, resolve};

/// A file that was compiled by itself, with the names that lead into it.
pub(crate) struct Unit {
    pub file: FileId,
    pub naming: Naming,
    pub names: HashMap<Box<str>, BlockId>,
    /// Where the file starts by itself. Only a file with errors has none.
    pub start: Option<BlockId>,
    /// The blocks at which a game may begin a conversation. Empty for a file that is played from its start alone.
    pub entrances: Vec<BlockId>,
    /// Whether those are conversations of their own, which a game holds in any order and again, even if a link names them.
    pub is_held_again: bool,
    /// Other files that were compiled with it, and whose names lead to its blocks as its own does.
    pub members: Vec<FileId>,
    /// Whether it counts the visits to all its blocks, in a format that does not always.
    pub counts_every_block: bool,
}

/// Code that gives variables their first values, when play first enters its file.
pub(crate) struct Setup {
    pub start: BlockId,
    /// The code runs as a setup while this is true, and its last deed is to raise `has_run`.
    pub is_running: VarId,
    pub has_run: VarId,
    /// The writer's variables that it may set.
    pub sets: Vec<VarId>,
}

/// How one format speaks of its blocks, and compares their names.
#[derive(Clone, Copy)]
pub(crate) struct Naming {
    /// "block", "label", "narrative" or "room".
    pub noun: &'static str,
    /// A hint that says how to define a block of this name.
    pub how_to_define: fn(&str) -> String,
    /// Whether a jump is `-> NAME` among plain text, where a mistyped one passes for text.
    pub has_arrows: bool,
    /// The form in which names are compared. It is given NFC.
    pub canonical: fn(Cow<'_, str>) -> Cow<'_, str>,
}

/// A target as the writer wrote it.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub span: Span,
    /// The unit that it stands in.
    pub from: FileId,
    /// The other file's name in the story's folder, if it names one.
    pub file: Option<Box<str>>,
    /// Empty for wherever the other file starts.
    pub name: Str,
    pub label: Addr,
    /// What it leads to, once the story is built. `None` is a broken link.
    pub block: Option<BlockId>,
    /// A file that the writer may have meant, if the one named is missing.
    pub near_file: Option<Box<str>>,
    /// Whether it is broken after so many others that no near name is sought for it.
    pub is_in_a_flood: bool,
}

impl Unit {
    pub fn block(&self, name: &str) -> Option<BlockId> {
        if name.is_empty() { self.start } else { self.names.get(&*(self.naming.canonical)(nfc(name))).copied() }
    }

    /// The message and the hint for a name that the unit lacks.
    fn lacks(&self, name: &str, file: Option<&str>, suggests: bool) -> (String, String) {
        let within = file.map(|file| format!(" in `{file}`")).unwrap_or_default();
        let known = suggests.then(|| self.names.keys().map(|name| &**name)).into_iter().flatten();
        let hint = did_you_mean(name, known, &(self.naming.how_to_define)(name));
        (format!("I can't find a {} called `{name}`{within}.", self.naming.noun), hint)
    }
}

impl Compiled {
    pub fn unit(&self, file: FileId) -> Option<&Unit> {
        // Each unit's file is read just before it is compiled, so both are in the same order.
        let unit = self.units[..self.units.partition_point(|unit| unit.file <= file)].last()?;
        (unit.file == file || unit.members.binary_search(&file).is_ok()).then_some(unit)
    }

    pub fn unit_named(&self, name: &str) -> Option<&Unit> {
        self.unit(self.sources.named(name)?)
    }

    /// The block that a host or a command line means by `NAME`, `FILE` or `FILE#NAME`; or a message and a hint.
    pub fn find_target(&self, target: &str) -> Result<BlockId, (String, String)> {
        let main = &self.units[0];
        if let Some(block) = main.block(target) {
            return Ok(block);
        }
        let (file, name) = target.split_once('#').unwrap_or((target, ""));
        match resolve("", file).and_then(|file| self.unit_named(&file)) {
            Some(unit) => unit.block(name).ok_or_else(|| unit.lacks(name, Some(file), true)),
            None if name.is_empty() => Err(main.lacks(target, Some(&self.sources[main.file].name), true)),
            None => {
                let files = self.units.iter().map(|unit| self.sources[unit.file].name.as_str());
                let hint = did_you_mean(file, files, "Name it among the story's files, or link to it.");
                Err((format!("`{file}` is not a file of this story."), hint))
            }
        }
    }

    /// What to say of a broken link, as an error.
    pub fn broken_link(&self, link: &Link) -> Fault {
        let unit = link.file.as_deref().map_or(self.unit(link.from), |file| self.unit_named(file));
        let (message, hint) = match unit {
            Some(unit) => unit.lacks(&self[link.name], link.file.as_deref(), !link.is_in_a_flood),
            None => (
                format!("I can't find a file called `{}`.", link.file.as_deref().unwrap_or_default()),
                match &link.near_file {
                    Some(near) => format!("Did you mean `{near}`?"),
                    None => "Create that file, or correct its name. It is relative to the file that names it.".into(),
                },
            ),
        };
        Fault::error(link.span, message).hint(hint).code(Fault::BROKEN_LINK)
    }
}
