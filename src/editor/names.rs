//! From the name at the cursor to the other places that have it.

use super::occurrence::{Occurrence, Role, Symbol};
use super::{Document, Location, Position};

impl Document {
    /// The name that the cursor is in or just after.
    pub(super) fn occurrence_at(&self, position: Position) -> Option<Occurrence> {
        let offset = self.ruler().offset(position);
        let touched = self.occurrences().filter(|it| (it.span.start..=it.span.end).contains(&offset));
        touched.min_by_key(|it| (it.span.end == offset, it.span.end - it.span.start)).copied()
    }

    pub(super) fn occurrences_of(&self, symbol: Symbol) -> impl Iterator<Item = &Occurrence> {
        self.analysis.occurrences().iter().filter(move |occurrence| occurrence.symbol == symbol)
    }

    /// Where the block begins; or where the variable is declared, or else each place that sets it.
    pub fn definitions(&self, position: Position) -> Vec<Location> {
        let spans = match self.occurrence_at(position).map(|occurrence| occurrence.symbol) {
            None => Vec::new(),
            Some(Symbol::Block(block)) => vec![self.analysis.story[block].span],
            Some(variable) => {
                let strongest = self.occurrences_of(variable).map(|it| it.role).fold(Role::Sets, Role::min);
                self.occurrences_of(variable).filter(|it| it.role == strongest).map(|it| it.name).collect()
            }
        };
        spans.into_iter().map(|span| self.analysis.locate(span)).collect()
    }

    pub fn references(&self, position: Position, with_definitions: bool) -> Vec<Location> {
        let all = self.occurrence_at(position).into_iter().flat_map(|at| self.occurrences_of(at.symbol));
        let wanted = all.filter(|it| with_definitions || it.role != Role::Defines);
        wanted.map(|it| self.analysis.locate(if it.name.start < it.name.end { it.name } else { it.span })).collect()
    }
}
