//! The writer's own lines, as the instructions that show them.

use std::collections::BTreeMap;

use crate::source::Span;
use crate::story::{Addr, Compiled, Text, Write};

/// Each line by its place, with the instructions that show it. A line may be compiled twice.
pub(super) struct Lines(pub BTreeMap<Span, Vec<Addr>>);

impl Lines {
    pub fn new(story: &Compiled) -> Self {
        let mut lines: BTreeMap<Span, Vec<Addr>> = BTreeMap::new();
        for (at, effects) in story.all_effects() {
            let Some(line) = effects.shows.map(|line| &story[line]) else { continue };
            let is_blank =
                line.details.is_none() && matches!(line.text, Text::Constant(words) if story[words].trim().is_empty());
            // An option that can never be picked counts as never shown, although a game may grey it out.
            if !line.is_stock() && !is_blank && !matches!(effects.write, Write::Withhold(_)) {
                lines.entry(line.span).or_default().push(at);
            }
        }
        Self(lines)
    }

    /// How many have an instruction that runs.
    pub fn count(&self, runs: impl Fn(Addr) -> bool) -> usize {
        self.0.values().filter(|shown_at| shown_at.iter().any(|&at| runs(at))).count()
    }
}
