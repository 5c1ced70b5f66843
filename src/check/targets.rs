//! Where play may set out from, and what a goal's name means.

use foldhash::HashSet;

use crate::analysis::{Aim, Border, Facts};
use crate::source::{Diagnostic, FileId, Severity, Source, Span};
use crate::story::{Addr, BlockId, BlockKind, Compiled, Control, Effects, Line, Outside, Scope, Write};

/// The story's own start comes first. The project file may list the others. Or else, unless the start was chosen,
/// each file that no link leads into starts too,
/// and so does each block of it that a game may begin at and that no link names.
pub(super) fn starts(story: &Compiled) -> Vec<BlockId> {
    let mut starts = vec![story.start];
    if !story.project.starts.is_empty() {
        let listed = story.project.starts.iter().filter_map(|start| story.find_target(start).ok());
        starts.extend(listed.filter(|&start| start != story.start));
        return starts;
    }
    if story.start_is_chosen {
        return starts;
    }
    let links = || story.links.0.iter().filter_map(|link| Some((link.from, link.block?)));
    let named: HashSet<BlockId> = links().map(|(_, block)| block).collect();
    // A file is compiled after the first that links to it, unless it was named for itself.
    let linked: HashSet<_> =
        links().filter(|&(from, block)| from < story[block].unit).map(|(_, block)| story[block].unit).collect();
    for unit in story.units.iter().filter(|unit| !linked.contains(&unit.file)) {
        let is_begun = |block: &BlockId| unit.is_held_again || !named.contains(block);
        let unnamed = unit.entrances.iter().filter(|&block| is_begun(block) && Some(*block) != unit.start);
        starts.extend(unit.start.filter(|&start| start != story.start).into_iter().chain(unnamed.copied()));
    }
    starts.extend(picked_by_a_game(story));
    starts
}

/// Where a story whose parts a game can begin offers no option from its top, a game must be picking them. These are the
/// ones that no other part leads into.
fn picked_by_a_game(story: &Compiled) -> Vec<BlockId> {
    if parts(story).next().is_none() || FromTheTop::new(story).offers_an_option {
        return Vec::new();
    }
    let part_of = |block| part_of(story, block);
    let mut entered = HashSet::default();
    for (at, effects) in story.all_effects().filter(|(_, effects)| effects.control != Control::Return) {
        let own = part_of(story.block_at(at));
        story.for_each_successor(at, |to| {
            if to != at.next() || matches!(effects.control, Control::Jump(_)) {
                entered.extend(Some(part_of(story.block_at(to))).filter(|&part| part != own));
            }
        });
    }
    parts(story).filter(|&block| !entered.contains(&part_of(block))).collect()
}

/// A block's name starts with that of the part which it lies in, or is a copy of.
fn part_of(story: &Compiled, block: BlockId) -> (FileId, &str) {
    (story[block].unit, story[story[block].name].split(['.', '(']).next().unwrap_or_default())
}

/// The parts that a game can begin besides the top, in a story that has one: ink's knots.
pub(super) fn parts(story: &Compiled) -> impl Iterator<Item = BlockId> {
    let is_a_part = |&block: &BlockId| {
        story.signatures.get(&block).is_some_and(|it| !it.is_function)
            && block != story.start
            && part_of(story, block).1 == &story[story[block].name]
    };
    let has_a_top = story.signatures.contains_key(&story.start) && story[story[story.start].name].is_empty();
    story.blocks.iter().map(|(block, _)| block).filter(move |_| has_a_top).filter(is_a_part)
}

/// The part that the top should likely lead to, if that shows nothing and nothing suggests that a game picks the parts.
pub(super) fn forgotten_start(story: &Compiled, starts: &[BlockId]) -> Option<BlockId> {
    let calls_the_game = || story.ops.iter().any(|(at, _)| story.host_call(at).is_some());
    let part = match starts {
        _ if has_a_named_start(story) => None,
        [_] => parts(story).next(),
        &[_, picked] if !calls_the_game() => {
            parts(story).find(|&part| part == picked && story.signatures[&part].parameters.is_empty())
        }
        _ => None,
    };
    part.filter(|_| shows_nothing(story))
}

pub(super) fn shows_nothing(story: &Compiled) -> bool {
    !FromTheTop::new(story).shows_text
}

pub(super) fn has_a_named_start(story: &Compiled) -> bool {
    story.start_is_chosen || !story.project.starts.is_empty()
}

/// What play from the story's own start might come to.
struct FromTheTop {
    shows_text: bool,
    offers_an_option: bool,
}

impl FromTheTop {
    fn new(story: &Compiled) -> Self {
        let aim = Aim { starts: &[story.start], repeats: false, has_game: true, border: &Border::default() };
        let is_reachable = Facts::new(story, &aim).is_reachable;
        let reachable = || story.all_effects().filter(|&(at, _)| is_reachable[at]).map(|(_, effects)| effects);
        // A line may be there only for its tags, such as a title.
        let is_text = |line: &Line| !(line.is_stock() && line.is_constant());
        Self {
            shows_text: reachable().any(|effects| effects.shows.is_some_and(|line| is_text(&story[line]))),
            offers_an_option: reachable().any(|effects| matches!(effects.write, Write::Offer(_))),
        }
    }
}

/// Whether the starts lie in several files that a game begins, or in one of several conversations.
/// It may then hold them in any order.
pub(super) fn are_several_conversations(story: &Compiled, starts: &[BlockId]) -> bool {
    let files = || starts.iter().map(|&block| story[block].unit);
    let are_several = files().any(|file| file != story[starts[0]].unit);
    let are_picked = starts.len() > 1
        && starts.iter().all(|start| story.signatures.contains_key(start))
        && forgotten_start(story, starts).is_none();
    are_picked
        || files()
            .filter_map(|file| story.unit(file))
            .any(|unit| unit.is_held_again || (are_several && !unit.entrances.is_empty()))
}

pub(super) fn is_a_conversation(story: &Compiled, file: FileId) -> bool {
    story.unit(file).is_some_and(|unit| !unit.entrances.is_empty())
}

/// The block as `--start` takes it.
pub(super) fn name(story: &Compiled, block: BlockId) -> String {
    let (own, file) = (&story[story[block].name], &story.sources[story[block].unit].name);
    let names = [own.to_owned(), story.block_path(block), file.clone()];
    names.into_iter().find(|name| !name.is_empty() && story.find_target(name) == Ok(block)).unwrap_or_default()
}

/// The instructions of which any one reaches the target.
pub(super) fn find(story: &Compiled, target: &str) -> Result<Vec<Addr>, Box<Diagnostic>> {
    let at_line = target.rsplit_once(':').and_then(|(file, line)| Some((source(story, file)?, line.parse().ok()?)));
    let found = match (story.find_target(target), at_line) {
        (Ok(block), _) => Ok(vec![story[block].start]),
        (Err(_), Some((source, line))) => on_line(story, source, line),
        (Err(unknown), None) => Err(unknown),
    };
    found.map_err(|(message, hint)| {
        Box::new(Diagnostic { code: "unknown-target", ..Diagnostic::new(Severity::Error, message).with_hint(hint) })
    })
}

/// By its name in the story's folder, or as messages name it.
fn source<'a>(story: &'a Compiled, name: &str) -> Option<&'a Source> {
    let name = name.strip_prefix("./").unwrap_or(name);
    let sources = || story.sources.0.iter().map(|source| &**source);
    sources().find(|source| source.shown == name).or_else(|| sources().find(|source| source.name == name))
}

fn on_line(story: &Compiled, source: &Source, line: u32) -> Result<Vec<Addr>, (String, String)> {
    let first = |span: Span| source.line_at(span.start).0;
    let covers = |span: Span| {
        span.file == source.id
            && span.start < span.end
            && (first(span)..=source.line_at(span.end - 1).0).contains(&line)
    };
    let texts: Vec<(Addr, Span)> = story
        .all_effects()
        .filter_map(|(at, effects)| Some((at, story[effects.shows?].span)))
        .filter(|&(_, span)| covers(span))
        .collect();
    let innermost = texts.iter().map(|&(_, span)| first(span)).max();
    let shows = texts.iter().filter(|&&(_, span)| Some(first(span)) == innermost).map(|&(at, _)| at).collect();
    let opens = story.blocks.0.iter().filter(|block| block.kind != BlockKind::Hidden && covers(block.span));
    let those = |is_wanted: &dyn Fn(Effects) -> bool| -> Vec<Addr> {
        story
            .all_effects()
            .filter(|&(at, effects)| is_wanted(effects) && covers(story.spans[at]))
            .map(|(at, _)| at)
            .collect()
    };
    // A line's conditions are tested whether or not it then does anything, so they count last.
    let does = those(&|effects| {
        let is_a_test = matches!(effects.control, Control::Branch(..)) || effects.consults == Some(Outside::Chance);
        !is_a_test && effects.variable().is_none_or(|variable| story[variable].scope != Scope::Temporary)
    });
    let found = [shows, opens.map(|block| block.start).collect(), does, those(&|_| true)]
        .into_iter()
        .find(|found| !found.is_empty());
    found.ok_or_else(|| {
        let message = format!("Nothing is shown or done on line {line} of `{}`.", source.shown);
        (message, "Give the number of a line of text, or the name of a block.".to_owned())
    })
}
