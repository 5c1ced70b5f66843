//! A file's outline, and a few words on the name under the pointer.

use super::occurrence::{Role, Symbol};
use super::{Document, Kind, Position, Range};
use crate::source::Span;
use crate::story::{BlockId, Id, Note, Value, VarId};

/// How much of a block's text a hover shows.
const LINES_QUOTED: usize = 3;
const CHARACTERS_QUOTED: usize = 200;

/// A part of an outline.
#[derive(Debug)]
pub struct Entry {
    pub name: String,
    /// The format's word for it.
    pub noun: &'static str,
    pub kind: Kind,
    /// From its line up to the next entry's.
    pub range: Range,
    pub name_range: Range,
}

impl Document {
    pub fn outline(&self) -> Vec<Entry> {
        let (story, source) = (&*self.analysis.story, self.source());
        let defined = self.occurrences().filter(|it| it.role == Role::Defines).filter_map(|it| match it.symbol {
            Symbol::Block(block) if story[block].span != it.span => None,
            Symbol::Block(block) => Some((it.span, &story[story[block].name], self.noun(block), Kind::Label)),
            Symbol::Variable(variable) => Some((it.span, &*story[variable].name, "variable", Kind::Variable)),
            Symbol::Other(_) => None,
        });
        let noted = self.notes().filter_map(|(span, note)| {
            let Note::Part(noun) = note else { return None };
            Some((span, story.sources.text(span), noun, Kind::Part))
        });
        let mut parts: Vec<_> = defined.chain(noted).filter(|(_, name, ..)| !name.trim().is_empty()).collect();
        parts.sort_unstable();
        let line_start = |span: Span| source.line_at(span.start).1 as u32;
        let ends = parts.iter().skip(1).map(|next| line_start(next.0).saturating_sub(1));
        let entries = parts.iter().zip(ends.chain([source.text.len() as u32]));
        let entries = entries.map(|(&(span, name, noun, kind), end)| Entry {
            name: name.to_owned(),
            noun,
            kind,
            range: self.ruler().range(Span { start: line_start(span), end: end.max(span.end), ..span }),
            name_range: self.ruler().range(span),
        });
        entries.collect()
    }

    /// Plain text, and the name that it is about.
    pub fn hover(&self, position: Position) -> Option<(Range, String)> {
        let at = self.occurrence_at(position)?;
        let text = match at.symbol {
            Symbol::Block(block) => self.about_block(block),
            Symbol::Variable(variable) => self.about_variable(variable),
            Symbol::Other(named) => {
                let name = self.analysis.story.sources.text(at.name);
                format!("{} {name}, named {}.", named.noun, self.places(at.symbol, Role::Uses))
            }
        };
        Some((self.ruler().range(at.span), text))
    }

    fn noun(&self, block: BlockId) -> &'static str {
        let story = &self.analysis.story;
        story.unit(story[block].unit).map_or("block", |unit| unit.naming.noun)
    }

    fn places(&self, symbol: Symbol, role: Role) -> String {
        match self.occurrences_of(symbol).filter(|it| it.role == role).count() {
            0 => "nowhere".into(),
            1 => "in 1 place".into(),
            count => format!("in {count} places"),
        }
    }

    fn about_block(&self, id: BlockId) -> String {
        let (story, named) = (&*self.analysis.story, self.places(Symbol::Block(id), Role::Uses));
        let (place, lines) = (story.place(story[id].span), story.lines_of(id));
        let name = &story[story[id].name];
        let mut text = format!("{} {name} ({}:{}), named {named}.", self.noun(id), place.file, place.line);
        let own = story.lines.0[lines.start.index()..lines.end.index()].iter().filter(|line| !line.is_stock());
        for line in own.take(LINES_QUOTED) {
            let words = story.written(line);
            let cut = words.char_indices().nth(CHARACTERS_QUOTED).map(|(at, _)| at);
            text.extend(["\n\n", &words[..cut.unwrap_or(words.len())], cut.map_or("", |_| "…")]);
        }
        text
    }

    fn about_variable(&self, id: VarId) -> String {
        let variable = &self.analysis.story[id];
        let [set, read] = [Role::Sets, Role::Uses].map(|role| self.places(Symbol::Variable(id), role));
        let initial = Some(&variable.initial).filter(|value| **value != Value::Null).and_then(Value::to_setting);
        let start = initial.map(|value| format!(" It starts as {value}.")).unwrap_or_default();
        format!("variable {}, set {set} and read {read}.{start}", variable.name)
    }
}
