//! Renames a block or a variable throughout a story, and only if the story stays the same in all else.
//!
//! No format's rules for names are repeated here. The renamed story is compiled, and compared with the old one.

use super::occurrence::{Occurrence, Role, Symbol};
use super::{Analysis, Document, Location, Position, Range};
use crate::source::Span;
use crate::source::names::nfc;
use crate::story::{Compiled, Scope};

impl Document {
    /// The name that would be replaced, and where it stands; or why there is none.
    pub fn renameable(&self, position: Position) -> Result<(Range, &str), String> {
        let name = self.name_at(position)?.name;
        Ok((self.ruler().range(name), self.analysis.story.sources.text(name)))
    }

    /// The places to write the new name in; or why it will not do.
    pub fn rename(&self, position: Position, new: &str) -> Result<Vec<Location>, String> {
        let (at, story) = (self.name_at(position)?, &*self.analysis.story);
        if new.is_empty() || new.trim() != new || new.contains(char::is_control) {
            return Err("A name cannot be empty, start or end with a space, or hold a line break.".into());
        }
        if let Some(noun) = taken_by(story, at.symbol, new) {
            return Err(format!("There is already a {noun} called `{new}`. Choose another name."));
        }
        let mut places: Vec<Span> = self.spelt_alike(at).map(|it| it.name).collect();
        places.dedup();
        let unfit =
            || format!("`{new}` cannot stand everywhere that this name does, or would change how the story plays.");
        let mut renamed = self.analysis.rewritten(&places, new).ok_or_else(unfit)?;
        // A link may reach a block by another's name that is spelt the same, as a scene and its first narrative may be.
        let links = story.links.0.iter().zip(&renamed.story.links.0);
        let mut broken: Vec<_> = links.filter(|(old, new)| old.block != new.block).map(|(old, _)| old.span).collect();
        if !broken.is_empty() {
            broken.sort_unstable();
            places.retain(|place| {
                let before = broken.partition_point(|link| (link.file, link.start) <= (place.file, place.start));
                !broken[..before].last().is_some_and(|link| link.file == place.file && place.end <= link.end)
            });
            renamed = self.analysis.rewritten(&places, new).ok_or_else(unfit)?;
        }
        let takes_name = |it: &&Occurrence| it.symbol == at.symbol && renamed.story.sources.text(it.name) == new;
        let is_read_back = renamed.occurrences().iter().filter(takes_name).count() == places.len();
        if !is_read_back || !self.analysis.plays_like(&renamed) {
            return Err(unfit() + " Try letters, digits and `_`, and no word that a format keeps for itself.");
        }
        Ok(places.into_iter().map(|place| self.analysis.locate(place)).collect())
    }

    fn name_at(&self, position: Position) -> Result<Occurrence, String> {
        let at = self.occurrence_at(position).ok_or("There is no label or variable here to rename.")?;
        if self.analysis.story.has_errors() {
            return Err("Mend the story's errors first: a line that cannot be read may hold this name too.".into());
        }
        if matches!(at.symbol, Symbol::Block(_)) && !self.spelt_alike(at).any(|it| it.role == Role::Defines) {
            return Err("This leads to a file or a scene. Only labels and variables can be renamed.".into());
        }
        Ok(at)
    }

    /// The symbol's occurrences, but for those by another of its names.
    fn spelt_alike(&self, at: Occurrence) -> impl Iterator<Item = &Occurrence> {
        let story = &*self.analysis.story;
        let spelling = move |it: &Occurrence| match it.symbol {
            Symbol::Variable(_) | Symbol::Other(_) => None,
            Symbol::Block(block) => {
                Some((story.unit(story[block].unit)?.naming.canonical)(nfc(story.sources.text(it.name))))
            }
        };
        let wanted = spelling(&at);
        self.occurrences_of(at.symbol).filter(move |it| spelling(it) == wanted)
    }
}

/// The word for whatever else has this name already.
fn taken_by(story: &Compiled, symbol: Symbol, name: &str) -> Option<&'static str> {
    match symbol {
        Symbol::Variable(own) => {
            let other = story.variable_ids.get(&*nfc(name));
            other.filter(|&&other| other != own && story[other].scope == Scope::Story).map(|_| "variable")
        }
        Symbol::Other(_) => None,
        Symbol::Block(own) => {
            let unit = story.unit(story[own].unit)?;
            let scope = story[story[own].name].strip_suffix(story.sources.text(story[own].span)).unwrap_or_default();
            unit.block(&[scope, name].concat()).filter(|&other| other != own).map(|_| unit.naming.noun)
        }
    }
}

impl Analysis {
    /// `places` are in order. `None` if they overlap.
    fn rewritten(&self, places: &[Span], new: &str) -> Option<Analysis> {
        let texts = places.chunk_by(|a, b| a.file == b.file).map(|places| {
            let (old, mut text, mut from) = (&self.story.sources[places[0].file].text, String::new(), 0);
            for place in places {
                text.extend([old.get(from..place.start as usize)?, new]);
                from = place.end as usize;
            }
            Some((places[0].file, text + &old[from..]))
        });
        self.with(texts.collect::<Option<Vec<_>>>()?)
    }

    /// Whether the other has the same parts, joined in the same way, and no more faults.
    fn plays_like(&self, other: &Analysis) -> bool {
        let shape = |analysis: &Analysis| {
            let story = &analysis.story;
            (
                [story.ops.0.len(), story.lines.0.len(), story.scripts.0.len(), story.sources.0.len()],
                analysis.occurrences().iter().map(|it| (it.symbol, it.role)).collect::<Vec<_>>(),
                story.blocks.0.iter().map(|block| block.kind).collect::<Vec<_>>(),
                story.units.iter().map(|unit| unit.start).collect::<Vec<_>>(),
                story.ways.iter().map(|way| way.to).collect::<Vec<_>>(),
            )
        };
        !other.story.has_errors()
            && other.story.warnings.len() <= self.story.warnings.len()
            && shape(self) == shape(other)
    }
}
