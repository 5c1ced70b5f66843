//! Finds the names of `raconte.toml` in the compiled story, with an error for each that it lacks.

use std::ops::RangeInclusive;

use foldhash::HashSet;

use crate::source::names::{did_you_mean, nearest};
use crate::source::{Diagnostic, Fault, Source, resolve};
use crate::story::{BlockId, BlockKind, Compiled, Entry, Project, Scope};

/// Past this many wrong names, no more are sought: each costs a search for a near one.
const MOST_ERRORS: usize = 100;

/// A message and a hint.
type Unknown = (String, String);

pub(super) fn find(project: &mut Project, story: &Compiled) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let mut seek = |entry: &Entry, search: &mut dyn FnMut() -> Result<(), Unknown>| {
        if errors.len() < MOST_ERRORS
            && let Err((message, hint)) = search()
        {
            errors.push(Fault::error(entry.span, message).hint(hint));
        }
    };
    for start in &project.starts {
        seek(start, &mut || story.find_target(start).map(drop));
    }
    for goal in &project.goals {
        seek(goal, &mut || lines(story, goal).map(drop));
    }
    for (name, _) in &project.writes {
        seek(name, &mut || is_variable(story, name).then_some(()).ok_or_else(|| no_such_variable(story, name)));
    }
    for allowance in &mut project.allowances {
        if let Some(at) = &allowance.at {
            seek(at, &mut || lines(story, at).map(|lines| allowance.lines = Some(lines)));
        }
    }
    let renamed_again: HashSet<&str> = project.renamed.iter().map(|(old, _)| &**old).collect();
    for (old, new) in &project.renamed {
        // An earlier release, which may share this file, has only the old name.
        let is_known = renamed_again.contains(&**new) || is_named(story, new) || is_named(story, old);
        seek(new, &mut || is_known.then_some(()).ok_or_else(|| no_such_name(story, new)));
    }
    errors.sort_by_key(|fault| fault.span);
    errors.into_iter().map(|fault| Diagnostic::placed(fault, &project.source)).collect()
}

fn variables(story: &Compiled) -> impl Iterator<Item = &str> {
    story.variables.0.iter().filter(|variable| variable.scope == Scope::Story).map(|variable| &*variable.name)
}

fn is_variable(story: &Compiled, name: &str) -> bool {
    story.variable_ids.get(name).is_some_and(|&id| story[id].scope == Scope::Story)
}

fn no_such_variable(story: &Compiled, name: &str) -> Unknown {
    let hint = did_you_mean(name, variables(story), "Take it out, unless the story is about to use it.");
    (format!("The story has no variable called `{name}`."), hint)
}

fn is_named(story: &Compiled, name: &str) -> bool {
    is_variable(story, name)
        || story.units.iter().any(|unit| unit.block(name).is_some())
        || file(story, name).is_some()
        || story.find_target(name).is_ok()
}

fn no_such_name(story: &Compiled, name: &str) -> Unknown {
    if let Some(unknown) = story.find_target(name).err().filter(|_| name.contains('#')) {
        return unknown;
    }
    let blocks = story.units.iter().flat_map(|unit| unit.names.keys().map(|name| &**name));
    let known = variables(story).chain(blocks).chain(story.sources.0.iter().map(|source| &*source.name));
    let hint = did_you_mean(name, known, "Write the old name on the left, and today's on the right.");
    (format!("The story has no variable, block or file called `{name}`."), hint)
}

fn file<'a>(story: &'a Compiled, name: &str) -> Option<&'a Source> {
    Some(&story.sources[story.sources.named(&resolve("", name)?)?])
}

/// The file, as messages name it, and the lines that `FILE`, `FILE:LINE`, `NAME` or `FILE#NAME` covers.
fn lines(story: &Compiled, place: &str) -> Result<(String, RangeInclusive<u32>), Unknown> {
    if let Some(source) = file(story, place) {
        return Ok((source.shown.clone(), 1..=u32::MAX));
    }
    let by_name = story.find_target(place).map(|block| lines_of_block(story, block));
    let at_line = place.rsplit_once(':').and_then(|(name, line)| Some((name, line.parse::<u32>().ok()?)));
    let (Err(_), Some((name, line))) = (&by_name, at_line) else {
        return by_name.map_err(|(message, hint)| (message, elsewhere(story, place).unwrap_or(hint)));
    };
    let Some(source) = file(story, name) else {
        let files = story.sources.0.iter().map(|source| &*source.name);
        let hint = did_you_mean(name, files, "Name it from the folder of this project file.");
        return Err((format!("`{name}` is not a file of this story."), hint));
    };
    let last = source.line_at(source.text.len() as u32).0;
    if !(1..=last).contains(&line) {
        return Err((
            format!("`{name}` has no line {line}."),
            "A block's name lasts longer than a line's number.".into(),
        ));
    }
    Ok((source.shown.clone(), line..=line))
}

/// A hint for the name of a block in another file than the main one, or of a file that is spelt wrongly.
fn elsewhere(story: &Compiled, name: &str) -> Option<String> {
    if name.contains('#') {
        return None;
    }
    let mut paths = story.units.iter().filter_map(|unit| unit.block(name)).map(|block| story.block_path(block));
    let near_file = || nearest(name, story.sources.0.iter().map(|source| &*source.name));
    let meant = paths.next().or_else(|| near_file().map(str::to_owned))?;
    Some(format!("Did you mean `{meant}`?"))
}

/// From its name to the next block's, passing over those within it, which are called `NAME.…`.
fn lines_of_block(story: &Compiled, id: BlockId) -> (String, RangeInclusive<u32>) {
    let (block, inner) = (&story[id], format!("{}.", &story[story[id].name]));
    let later = story.blocks.0.iter().filter(|other| {
        other.kind != BlockKind::Hidden
            && other.span.file == block.span.file
            && other.span.start > block.span.start
            && !story[other.name].starts_with(&inner)
    });
    let source = &story.sources[block.span.file];
    let first = source.line_at(block.span.start).0;
    let next = later.map(|other| other.span.start).min().map_or(u32::MAX, |start| source.line_at(start).0);
    (source.shown.clone(), first..=(next - 1).max(first))
}
