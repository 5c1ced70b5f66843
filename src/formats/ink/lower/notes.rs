//! Tells an editor what each name stands for. It knows the global variables by their mentions.

use super::Lowering;
use crate::formats::ink::names::Meaning;
use crate::formats::ink::syntax::{PlaceKind, Reference, Role, TOP};
use crate::source::Span;
use crate::story::{Access, BlockId, Named, Note};

impl Lowering<'_> {
    pub(super) fn note_names(&mut self, blocks: &[BlockId]) {
        if !self.builder.takes_notes() {
            return;
        }
        let (script, names) = (self.script, self.survey.names);
        let items = names.items.iter().map(|(&(list, _), &item)| Meaning::Item(list, item));
        let definitions = ((0..script.places.len()).map(Meaning::Place))
            .chain(names.locals.values().copied().map(Meaning::Local))
            .chain(names.globals.values().copied().filter(|global| matches!(global, Meaning::Constant(_))))
            .chain(items);
        for meaning in definitions {
            if let Some((span, named)) = names.definition(meaning).zip(self.symbol(meaning)) {
                self.builder.note(span, Note::Defines(named));
            }
        }
        for (index, external) in script.externals.iter().enumerate() {
            let note = match names.place(TOP, self.text(external.name)) {
                Some(fallback) => Some(Note::Reference(blocks[fallback])),
                None => self.symbol(Meaning::External(index, None)).map(Note::Defines),
            };
            note.into_iter().for_each(|note| self.builder.note(external.name, note));
        }
        for (&reference, &meaning) in script.references.iter().zip(self.survey.meanings) {
            self.note_reference(reference, meaning, blocks);
        }
    }

    fn note_reference(&mut self, Reference { path, from, role, .. }: Reference, meaning: Meaning, blocks: &[BlockId]) {
        let (names, text) = (self.survey.names, self.text(path));
        let mut parts = text.split('.').map(|part| names.sources[path.file].span(part.trim()));
        match meaning {
            // Completion asks what a made-up name would be.
            Meaning::Unknown if matches!(role, Role::Value | Role::Assigned | Role::Item) => {
                self.builder.variable(text, path, Access::Read);
            }
            Meaning::Unknown => self.builder.note(path, Note::UnknownBlock),
            Meaning::Place(_) | Meaning::External(_, Some(_)) => {
                for part in parts {
                    let Some(place) = names.place(from, self.text(path.to(part))) else { continue };
                    match self.script.places[place].kind {
                        PlaceKind::Label => self.note_use(part, Meaning::Place(place)),
                        _ => self.builder.note(part, Note::Reference(blocks[place])),
                    }
                }
            }
            Meaning::Item(list, _) => {
                parts.next_back().into_iter().for_each(|item| self.note_use(item, meaning));
                parts.for_each(|own| self.mention(self.lists[list].1, own, Access::Read));
            }
            _ => self.note_use(path, meaning),
        }
    }

    fn note_use(&mut self, span: Span, meaning: Meaning) {
        self.symbol(meaning).into_iter().for_each(|named| self.builder.note(span, Note::Uses(named)));
    }

    /// `None` for a block, a global variable, or a name of ink's own.
    fn symbol(&self, meaning: Meaning) -> Option<Named> {
        let (noun, number) = match meaning {
            Meaning::Local(local) if self.script.locals[local].is_parameter => ("parameter", (local, 0)),
            Meaning::Local(local) => ("temporary", (local, 0)),
            Meaning::Constant(constant) => ("constant", (constant, 0)),
            Meaning::Item(list, item) => ("item", (list, item)),
            Meaning::Place(place) if self.script.places[place].kind == PlaceKind::Label => ("label", (place, 0)),
            Meaning::External(external, None) => ("external", (external, 0)),
            _ => return None,
        };
        Some(Named { unit: self.main.id, noun, number })
    }
}
