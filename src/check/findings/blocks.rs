//! Puts findings in the order of the source, and names the block that each stands in.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::check::report::{Ending, Finding};
use crate::source::{Place, Severity, Span};
use crate::story::{Block, BlockId, BlockKind, Compiled};

pub(super) struct Blocks<'a> {
    story: &'a Compiled,
    files: HashMap<&'a str, usize>,
    /// By the file and the line on which each starts.
    starts: BTreeMap<(usize, u32), BlockId>,
}

impl<'a> Blocks<'a> {
    pub fn new(story: &'a Compiled) -> Self {
        // Code that no line asks for is placed at its file's start, or on a line of another block.
        let is_written = |block: &Block| {
            block.kind != BlockKind::Hidden
                || (block.span.start < block.span.end && !story[block.name].starts_with('('))
        };
        let start = |span: Span| (span.file.0 as usize, story.sources[span.file].line_at(span.start).0);
        Self {
            story,
            files: story.sources.0.iter().enumerate().map(|(index, source)| (source.shown.as_str(), index)).collect(),
            starts: story
                .blocks
                .iter()
                .filter(|(_, block)| is_written(block))
                .map(|(id, block)| (start(block.span), id))
                .collect(),
        }
    }

    /// Errors come first, since warnings often only follow from them.
    pub fn arrange_findings(&self, findings: &mut [Finding]) {
        for finding in &mut *findings {
            finding.block = finding.diagnostic.place.as_ref().and_then(|place| self.at(place));
        }
        findings.sort_by_cached_key(|Finding { diagnostic, .. }| {
            let order = diagnostic.place.as_ref().map_or((usize::MAX, 0, 0), |place| self.order(place));
            (diagnostic.severity != Severity::Error, order)
        });
    }

    pub fn arrange_endings(&self, endings: &mut [Ending]) {
        for ending in &mut *endings {
            ending.block = self.at(&ending.place);
        }
        endings.sort_by_cached_key(|ending| self.order(&ending.place));
    }

    fn order(&self, place: &Place) -> (usize, u32, u32) {
        (self.files.get(place.file.as_str()).copied().unwrap_or(usize::MAX), place.line, place.column)
    }

    fn at(&self, place: &Place) -> Option<String> {
        let (file, line, _) = self.order(place);
        let (_, &block) = self.starts.range((file, 0)..=(file, line)).next_back()?;
        (self.story[block].kind != BlockKind::Hidden).then(|| self.story.block_path(block))
    }
}
