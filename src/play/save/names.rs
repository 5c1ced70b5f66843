//! Finds what a save's files, blocks and variables are called today. A file is known by its lines, and anything else by
//! its name or by the story's list of changed names.

use std::borrow::Cow;
use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::only;
use super::schema::Save;
use crate::play::SaveError;
use crate::source::FileId;
use crate::story::{BlockId, Compiled, Scope, Sign};

/// What stands between the parts of a name, as in `knot.stitch` and `scene/narrative`.
const SEPARATORS: [char; 2] = ['.', '/'];

pub(super) struct Names<'a> {
    story: &'a Compiled,
    /// Each file that the save names, and which it is today.
    files: HashMap<&'a str, Option<FileId>>,
    /// The changes of name since the save was made.
    renamed: Vec<(&'a str, &'a str)>,
    /// Every `FILE#PLACE` that a hidden variable belongs to.
    counted_places: OnceCell<HashSet<&'a str>>,
}

/// The changes of name that the story has been through. An earlier release may share the list, and lack the new names.
pub(super) fn renames_in_force(story: &Compiled) -> impl Iterator<Item = (&str, &str)> {
    let all = || story.project.renamed.iter().map(|(old, new)| (&**old, &**new));
    let is_there = |name: &str| {
        story.writers_variable(name).is_some()
            || story.find_target(name).is_ok()
            || story.units.iter().any(|unit| unit.block(name).is_some())
    };
    all().filter(move |&(old, new)| is_there(new) || !is_there(old) || all().any(|(again, _)| again == new))
}

impl<'a> Names<'a> {
    pub fn new(story: &'a Compiled, save: &'a Save<'_>) -> Self {
        let files = save.files.iter().map(|(name, sample)| (&**name, &**sample));
        Self::of_files(story, &save.story, &save.renamed, files)
    }

    /// Each file comes with the hashes that only it had.
    pub fn of_files(
        story: &'a Compiled,
        main: &str,
        already_renamed: &[(Cow<'_, str>, Cow<'_, str>)],
        files: impl Iterator<Item = (&'a str, &'a [u32])>,
    ) -> Self {
        let is_news =
            |&(old, new): &(&str, &str)| !already_renamed.iter().any(|known| known.0 == old && known.1 == new);
        let renamed: Vec<_> = renames_in_force(story).filter(is_news).collect();
        let by_list = |name: &str| follow(&renamed, name, |new| story.file_called(new));
        let find = |name: &str, sample: &[u32]| {
            let mut owners = sample.iter().filter_map(|hash| *story.file_keys().owners.get(hash)?);
            let namesake = story.file_called(name);
            if namesake.is_some_and(|namesake| owners.clone().any(|owner| owner == namesake)) {
                return namesake;
            }
            let all = owners.clone();
            let heir = owners.find(|&file| all.clone().filter(|&owner| owner == file).count() * 2 >= sample.len());
            heir.or(namesake).or((name == main).then_some(FileId(0)))
        };
        let mut files: HashMap<_, _> =
            files.map(|(name, sample)| (name, by_list(name).or_else(|| find(name, sample)))).collect();

        // A file that is still itself takes no other's state.
        let is_itself = |name: &str, file: FileId| story.sources[file].name == name;
        let kept: HashSet<FileId> =
            files.iter().filter_map(|(name, file)| file.filter(|&file| is_itself(name, file))).collect();
        for (&name, file) in &mut files {
            if file.is_some_and(|file| kept.contains(&file)) && by_list(name).is_none() {
                *file = story.file_called(name);
            }
        }
        Self { story, files, renamed, counted_places: OnceCell::new() }
    }

    pub fn file(&self, name: &str) -> Option<FileId> {
        *self.files.get(name)?
    }

    pub fn files_gone(&self) -> impl Iterator<Item = &'a str> {
        self.files.iter().filter(|(_, file)| file.is_none()).map(|(&name, _)| name)
    }

    pub fn variable<'n>(&'n self, name: &'n str) -> &'n str {
        let story = self.story;
        // The line may be meant for a block of the same name.
        let is_a_blocks = |new: &str| {
            story.writers_variable(name).is_some() && story.find_target(name).is_err() && story.find_target(new).is_ok()
        };
        follow(&self.renamed, name, |new| story.writers_variable(new).map(|_| new))
            .filter(|new| !is_a_blocks(new))
            .unwrap_or(name)
    }

    /// Today's hash of the name that an option led to.
    pub fn way(&self, old: u32) -> u32 {
        let is_gone = |name: &str| self.story.units.iter().all(|unit| unit.block(name).is_none());
        let renamed = self.renamed.iter().find(|(name, _)| Sign::way_to(name) == old && is_gone(name));
        renamed.map_or(old, |(_, new)| Sign::way_to(new))
    }

    /// The file that `FILE#…` begins with, and the rest. A file's own name may hold a `#`.
    pub fn split<'p>(&self, path: &'p str) -> Option<(&'p str, &'p str)> {
        let mut cuts = path.rmatch_indices('#').map(|(at, _)| (&path[..at], &path[at + 1..]));
        cuts.find(|(file, _)| self.files.contains_key(file))
    }

    /// Today's form of `FILE#…`, or `None` if the file is gone. A name with no file stays as it is.
    pub fn path(&self, path: &str) -> Option<String> {
        let Some((file, rest)) = self.split(path) else { return Some(path.to_owned()) };
        let (place, what) = rest.split_at(rest.find('#').unwrap_or(rest.len()));
        let (file, place) = self.place(self.file(file)?, place);
        Some([&self.story.sources[file].name, "#", &place, what].concat())
    }

    /// Where a block or a label of this file is today, and what it is called.
    pub fn place<'p>(&self, file: FileId, name: &'p str) -> (FileId, Cow<'p, str>) {
        let mut latest = (file, name.to_owned());
        for _ in &self.renamed {
            let mut renamings =
                self.renamed.iter().filter_map(|&(old, new)| self.rename(latest.0, &latest.1, old, new));
            let first = renamings.clone().next();
            if let Some((file, name)) = renamings.find(|(file, name)| self.has_place(*file, name)) {
                return (file, name.into());
            }
            let Some(first) = first else { break };
            latest = first;
        }
        (file, name.into())
    }

    /// The name with the change made to some of its parts, if it has them.
    fn rename(&self, file: FileId, name: &str, old: &str, new: &str) -> Option<(FileId, String)> {
        let story = self.story;
        let is_a_variables = story.writers_variable(new).is_some() && story.writers_variable(old).is_none();
        let old = match old.rsplit_once('#') {
            Some((its, old)) => (self.file(its).or(story.file_called(its)) == Some(file)).then_some(old)?,
            None if is_a_variables && self.has_place(file, name) => return None,
            None => old,
        };
        let (file, new) = match new.rsplit_once('#') {
            Some((its, new)) => (story.file_called(its)?, new),
            None => (file, new),
        };
        let mut around = name.match_indices(old).map(|(at, _)| (&name[..at], &name[at + old.len()..]));
        let (before, after) = around.find(|(before, after)| {
            (before.is_empty() || before.ends_with(SEPARATORS)) && (after.is_empty() || after.starts_with(SEPARATORS))
        })?;
        Some((file, [before, new, after].concat()))
    }

    fn has_place(&self, file: FileId, name: &str) -> bool {
        let story = self.story;
        let counted = self.counted_places.get_or_init(|| {
            let hidden = story.variables.0.iter().filter(|variable| variable.scope == Scope::Hidden);
            hidden.filter_map(|variable| Some(variable.name[1..].rsplit_once('#')?.0)).collect()
        });
        let path = [&story.sources[file].name, "#", name].concat();
        !story.blocks_called(&path).is_empty() || counted.contains(&*path)
    }

    /// The `FILE#PLACE` of a hidden variable `FILE#PLACE#WHAT`, if the file no longer has that place.
    pub fn place_gone<'p>(&self, variable: &'p str) -> Option<&'p str> {
        let (file, rest) = self.split(variable)?;
        let (place, _) = rest.split_once('#')?;
        let (today, name) = self.place(self.file(file)?, place);
        (!self.has_place(today, &name)).then(|| &variable[..file.len() + 1 + place.len()])
    }

    /// The block that links of this name lead to.
    pub fn block(&self, path: &str) -> Result<BlockId, SaveError> {
        let story = self.story;
        let blocks = self.path(path).map_or(&[][..], |path| story.blocks_called(&path));
        let is_linked = |&block: &BlockId| {
            story.unit(story[block].unit).and_then(|unit| unit.block(&story[story[block].name])) == Some(block)
        };
        let linked = only(blocks.iter().copied().filter(is_linked));
        linked.or(blocks.first().copied()).ok_or_else(|| SaveError::PlaceGone(path.to_owned()))
    }
}

/// What the name has become, after as many changes as it takes to come to one that is there.
fn follow<'a, T>(renamed: &[(&str, &'a str)], name: &str, find: impl Fn(&'a str) -> Option<T>) -> Option<T> {
    let next = |name: &str| renamed.iter().find(|(old, _)| *old == name).map(|&(_, new)| new);
    std::iter::successors(next(name), |name| next(name)).take(renamed.len()).find_map(find)
}
