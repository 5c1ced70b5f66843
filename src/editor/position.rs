//! Places as editors count them: lines from 0, and UTF-16 units within a line.

use std::path::PathBuf;
use std::sync::Arc;

use gen_lsp_types::{Position, Range};

use crate::source::{Source, Span};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub path: PathBuf,
    pub range: Range,
}

/// Turns a source's offsets into positions, and back.
pub(super) struct Ruler {
    source: Arc<Source>,
    /// Wherever UTF-16 falls further behind UTF-8: the offset after that character, and by how much in all.
    /// With these, no position needs a walk along its line, which may be very long.
    savings: Vec<(u32, u32)>,
    /// For each line, the units at its start that the editor has and the source has lost: a byte-order mark, say.
    margins: Vec<u32>,
}

impl Ruler {
    /// `shown` is the text as the editor has it, where that is not the source's.
    pub fn new(source: Arc<Source>, shown: &str) -> Self {
        let text = &source.text;
        let wide = text.char_indices().filter(|(_, c)| !c.is_ascii());
        let savings = wide.scan(0, |saved, (at, c)| {
            *saved += (c.len_utf8() - c.len_utf16()) as u32;
            Some(((at + c.len_utf8()) as u32, *saved))
        });
        let lines = shown.lines().flat_map(|line| line.split('\r')).zip(text.split('\n'));
        let margins = lines.map(|(shown, own)| shown[..shown.find(own).unwrap_or(0)].encode_utf16().count() as u32);
        Self { savings: savings.collect(), margins: margins.collect(), source }
    }

    fn margin(&self, line: u32) -> u32 {
        self.margins.get(line as usize).copied().unwrap_or(0)
    }

    fn units_before(&self, offset: u32) -> u32 {
        let passed = self.savings.partition_point(|&(after, _)| after <= offset);
        offset - passed.checked_sub(1).map_or(0, |last| self.savings[last].1)
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = self.source.text.floor_char_boundary(offset as usize) as u32;
        let line = self.source.line_starts().partition_point(|&start| start <= offset) - 1;
        let units = self.units_before(offset) - self.units_before(self.source.line_starts()[line]);
        Position { line: line as u32, character: units + self.margin(line as u32) }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// A position past its line's end, or past the last line, means that end.
    pub fn offset(&self, Position { line, character }: Position) -> u32 {
        self.advance(line, character.saturating_sub(self.margin(line)), char::len_utf16)
    }

    /// The position of a diagnostic's line and column, which count characters from 1.
    pub fn place(&self, line: u32, column: u32) -> Position {
        self.position(self.advance(line - 1, column - 1, |_| 1))
    }

    fn advance(&self, line: u32, distance: u32, width: fn(char) -> usize) -> u32 {
        let text = &self.source.text;
        let Some(&start) = self.source.line_starts().get(line as usize) else { return text.len() as u32 };
        let mut gone = 0;
        let passed = text[start as usize..].chars().take_while(|&c| {
            gone += width(c);
            c != '\n' && gone <= distance as usize
        });
        start + passed.map(char::len_utf8).sum::<usize>() as u32
    }
}
