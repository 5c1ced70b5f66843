//! Text as XML means it, which still knows where each of its parts stands in the file.

use std::borrow::Cow;
use std::ops::Range;

use crate::source::prose::run_together;
use crate::source::{Source, Span};

/// `&#x10FFFF;`, with room for leading zeros.
const LONGEST_REFERENCE: usize = 16;

/// An attribute's value or an element's content, with references replaced and comments left out.
#[derive(Clone, Debug)]
pub(super) struct Excerpt<'a> {
    pub text: Cow<'a, str>,
    /// All of it, as it is written.
    pub span: Span,
    /// Whether the tags of elements stand in it.
    pub has_tags: bool,
    /// Wherever the text stops following the file byte for byte: the offset in the one, and in the other.
    anchors: Vec<(u32, u32)>,
}

impl<'a> Excerpt<'a> {
    /// The value of an attribute, which XML makes one line. It must be well-formed.
    pub fn value(source: &'a Source, range: Range<usize>) -> Self {
        Self::decode(source, range, &['&', '\n', '\t'])
    }

    /// The content of an element, with the tags of those that it holds. It must be well-formed.
    pub fn content(source: &'a Source, range: Range<usize>) -> Self {
        Self::decode(source, range, &['&', '<'])
    }

    /// A whole source that is no XML.
    pub fn plain(source: &'a Source) -> Self {
        Self::decode(source, 0..source.text.len(), &[])
    }

    fn decode(source: &'a Source, range: Range<usize>, special: &[char]) -> Self {
        let (span, mut rest) = (source.range(range.start, range.end), &source.text[range]);
        if !rest.contains(special) {
            return Self { text: rest.into(), span, has_tags: false, anchors: Vec::new() };
        }
        let mut decoded = Self { text: String::new().into(), span, has_tags: false, anchors: Vec::new() };
        let mut has_tags = false;
        let mut append = |part: &str, written: &str| decoded.append(part, source.span(written).start);
        let until = |text: &'a str, end: &str| text.split_once(end).unwrap_or((text, &text[text.len()..]));
        while let Some(at) = rest.find(special) {
            let (plain, markup) = rest.split_at(at);
            append(plain, plain);
            rest = if let Some(inside) = markup.strip_prefix("<![CDATA[") {
                let (data, after) = until(inside, "]]>");
                append(data, data);
                after
            } else if let Some(inside) = markup.strip_prefix("<!--") {
                until(inside, "-->").1
            } else if let Some(inside) = markup.strip_prefix("<?") {
                until(inside, "?>").1
            } else if markup.starts_with('<') {
                let (tag, after) = markup.split_at(markup.find('>').map_or(markup.len(), |end| end + 1));
                append(tag, tag);
                has_tags = true;
                after
            } else if let Some(inside) = markup.strip_prefix('&') {
                let (name, after) = until(inside, ";");
                append(referenced(name).unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut [0; 4]), markup);
                after
            } else {
                append(" ", markup);
                &markup[1..]
            };
        }
        append(rest, rest);
        Self { has_tags, ..decoded }
    }

    fn append(&mut self, part: &str, written_at: u32) {
        if !part.is_empty() {
            self.anchors.push((self.text.len() as u32, written_at));
            self.text.to_mut().push_str(part);
        }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// Where the byte at this offset of the text stands in the file.
    pub fn place(&self, offset: usize) -> u32 {
        let passed = self.anchors.partition_point(|&(own, _)| own as usize <= offset);
        let (own, written) = passed.checked_sub(1).map_or((0, self.span.start), |last| self.anchors[last]);
        written + (offset as u32 - own)
    }

    /// Where a slice of the text stands in the file.
    pub fn locate(&self, source: &Source, part: &str) -> Span {
        let offset = self.offset_of(part);
        let start = self.place(offset) as usize;
        let Some((last, _)) = part.char_indices().next_back() else { return source.range(start, start) };
        let last = self.place(offset + last) as usize;
        let written = &source.text[last..];
        let is_reference = written.starts_with('&') && self.place(offset + part.len()) as usize != last + 1;
        let length =
            match is_reference.then(|| written.bytes().take(LONGEST_REFERENCE).position(|byte| byte == b';')).flatten()
            {
                Some(semicolon) => semicolon + 1,
                None => written.chars().next().map_or(0, char::len_utf8),
            };
        source.range(start, last + length)
    }

    /// Where a slice of the text starts in it.
    pub fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// With each run of spaces, tabs and line breaks made one space, and both ends trimmed.
    /// A line break within Chinese or Japanese is no space.
    /// A no-break space is prose, except at either end of a line of the file.
    pub fn folded(self, source: &Source) -> Self {
        let is_space = |c: char| matches!(c, ' ' | '\t' | '\n' | '\r');
        let (mut lines, mut words) = (self.text.split('\n').peekable(), Vec::new());
        let is_typed = |c: &str| source.text[self.place(self.offset_of(c)) as usize..].starts_with('\u{a0}');
        let mut is_first = true;
        while let Some(mut line) = lines.next() {
            let (starts, ends) = (!std::mem::take(&mut is_first), lines.peek().is_some());
            while starts && (line.starts_with(is_space) || (line.starts_with('\u{a0}') && is_typed(line))) {
                line = &line[line.chars().next().map_or(0, char::len_utf8)..];
            }
            while ends && (line.ends_with(is_space) || (line.ends_with('\u{a0}') && is_typed(&line[line.len() - 2..])))
            {
                line = &line[..line.char_indices().next_back().map_or(0, |(at, _)| at)];
            }
            let line = line.trim_matches(is_space);
            match line.contains("  ") || line.contains(['\t', '\r']) {
                true => words.extend(line.split(is_space).filter(|word| !word.is_empty())),
                false => words.extend(Some(line).filter(|line| !line.is_empty())),
            }
        }
        if let (Cow::Borrowed(all), [only]) = (&self.text, &words[..]) {
            let text = &all[self.offset_of(only)..][..only.len()];
            return Self { text: text.into(), span: source.span(text), has_tags: self.has_tags, anchors: Vec::new() };
        }
        let mut folded =
            Self { text: String::new().into(), span: self.span, has_tags: self.has_tags, anchors: Vec::new() };
        let mut last_end = 0;
        for word in words {
            let start = self.offset_of(word);
            let gap = self.place(last_end) as usize..self.place(start) as usize;
            let is_a_break = || source.text.get(gap).is_some_and(|gap| gap.contains('\n'));
            if !(folded.text.is_empty() || (run_together(&folded.text, word) && is_a_break())) {
                folded.text.to_mut().push(' ');
            }
            last_end = start + word.len();
            let shift = folded.text.len();
            folded.append(word, self.place(start));
            let later = &self.anchors[self.anchors.partition_point(|&(own, _)| own as usize <= start)..];
            let within = later.iter().take_while(|&&(own, _)| (own as usize) < start + word.len());
            folded.anchors.extend(within.map(|&(own, written)| (own - start as u32 + shift as u32, written)));
        }
        folded
    }
}

fn referenced(name: &str) -> Option<char> {
    match name {
        "lt" => Some('<'),
        "gt" => Some('>'),
        "amp" => Some('&'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        _ => char::from_u32(match name.strip_prefix("#x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        }),
    }
}
