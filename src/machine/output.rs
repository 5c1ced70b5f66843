//! Text that is put together piece by piece: lines with glue, tags, and what functions print.

use std::sync::Arc;

use crate::story::{Compiled, Finished, LONGEST_STRING, LineId, MOST_TEXT, Text, Trouble, tidy, trim_bytes};

const BLANKS: [char; 2] = [' ', '\t'];

/// A line as it was shown. What is constant in it is borrowed from the story.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Said {
    /// `None` for a line from a save that the story no longer has.
    pub line: Option<LineId>,
    pub speaker: Option<Arc<str>>,
    pub finished: Option<Arc<Finished>>,
}

/// It is empty at every prompt and ending.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Output {
    /// The line that is given out next.
    pub line: Draft,
    /// The strings, tags and options that are being put together, the innermost last.
    pub captures: Vec<Draft>,
    /// For each function that is running, where it began; or `None` once it has printed something.
    pub functions: Vec<Option<Start>>,
    pub(super) is_muted: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Draft {
    pub text: String,
    /// The end of the last piece that is not blank. What follows it may yet be taken back.
    pub settled: usize,
    pub tags: Vec<String>,
    pub glue: Glue,
    /// The first line that gave it words.
    pub source: Option<LineId>,
}

/// Saves hold these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Glue {
    #[default]
    None,
    /// Line breaks are dropped up to the next words.
    Fresh,
    /// A tag came first, and they are dropped up to the next prompt.
    Stuck,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Start {
    /// How many captures were open.
    pub captures: usize,
    /// How long the innermost text was.
    pub length: usize,
}

impl Draft {
    fn line_break(&self) -> Option<usize> {
        self.text.as_bytes()[self.settled..].iter().position(|&byte| byte == b'\n').map(|at| self.settled + at)
    }
}

impl Output {
    /// From now on, only captured text is kept, so that no line is ever held or given out.
    pub fn mute(&mut self) {
        self.is_muted = true;
    }

    /// Whether what is appended now goes nowhere.
    pub fn is_discarding(&self) -> bool {
        self.is_muted && !self.is_capturing()
    }

    /// Whether a capture or a function has begun, and not ended.
    pub fn is_under_way(&self) -> bool {
        self.is_capturing() || !self.functions.is_empty()
    }

    /// Whether it holds nothing at all.
    pub(super) fn is_idle(&self) -> bool {
        let Draft { text, settled, tags, glue, source } = &self.line;
        let is_blank = text.is_empty() && *settled == 0 && tags.is_empty() && *glue == Glue::None && source.is_none();
        is_blank && !self.is_under_way()
    }

    pub fn is_capturing(&self) -> bool {
        !self.captures.is_empty()
    }

    /// Whether a whole line waits to see if glue follows.
    pub fn is_holding(&self) -> bool {
        self.line.line_break().is_some()
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.is_idle() {
            return;
        }
        self.line = Draft::default();
        self.captures.clear();
        self.functions.clear();
    }

    pub(super) fn innermost(&self) -> &Draft {
        self.captures.last().unwrap_or(&self.line)
    }

    fn draft(&mut self) -> &mut Draft {
        self.captures.last_mut().unwrap_or(&mut self.line)
    }

    fn function_is_silent(&self) -> bool {
        matches!(self.functions.last(), Some(Some(start)) if start.captures == self.captures.len())
    }

    /// Words end the trimming at the start of every function that is running, even of one outside their capture.
    fn settle(&mut self) {
        if self.function_is_silent() {
            self.functions.fill(None);
        }
        let draft = self.draft();
        draft.settled = draft.text.len();
    }

    /// Whether the held line must be given out before this is appended.
    pub(super) fn is_ended_by(&self, piece: &str) -> bool {
        !self.is_capturing() && self.is_holding() && !is_blank(piece)
    }

    pub(super) fn append(&mut self, piece: &str, source: LineId) -> Result<(), Trouble> {
        if self.is_discarding() {
            return Ok(());
        }
        let draft = self.draft();
        if draft.text.len() > LONGEST_STRING {
            return Err(Trouble::StringTooLong);
        }
        draft.text.push_str(piece);
        if !is_blank(piece) {
            draft.source.get_or_insert(source);
            if draft.glue == Glue::Fresh {
                draft.glue = Glue::None;
            }
            self.settle();
        }
        Ok(())
    }

    pub(super) fn line_break(&mut self) {
        let (is_dropped, is_line) = (self.function_is_silent(), !self.is_capturing());
        let draft = self.draft();
        let is_empty = is_line && draft.settled == 0 && draft.tags.is_empty();
        if !is_dropped && !is_empty && draft.glue == Glue::None && draft.line_break().is_none() {
            draft.text.push('\n');
        }
    }

    pub(super) fn glue(&mut self) {
        if self.is_discarding() {
            return;
        }
        let draft = self.draft();
        draft.text.truncate(draft.line_break().unwrap_or(draft.text.len()));
        if draft.glue == Glue::None {
            draft.glue = Glue::Fresh;
        }
        let (length, captures) = (draft.text.len(), self.captures.len());
        for start in self.functions.iter_mut().flatten().filter(|start| start.captures == captures) {
            start.length = start.length.min(length);
        }
    }

    /// Whether the held line must be given out before the innermost capture becomes a tag.
    pub(super) fn is_ended_by_tag(&self) -> bool {
        self.captures.len() == 1 && self.is_holding() && !self.innermost().text.is_empty()
    }

    pub(super) fn tag(&mut self, tag: &str) -> Result<(), Trouble> {
        if self.is_discarding() || tag.is_empty() {
            return Ok(());
        }
        let draft = self.draft();
        if tag.len().saturating_mul(draft.tags.len()) > MOST_TEXT {
            return Err(Trouble::TooMuchText);
        }
        draft.tags.push(tidy(tag).into_owned());
        // A capture keeps its tags apart, so they stop neither its glue nor the taking back of its blanks.
        let (settled, glue) = (draft.settled, draft.glue);
        self.settle();
        if let Some(capture) = self.captures.last_mut() {
            capture.settled = settled;
        } else if glue == Glue::Fresh {
            self.line.glue = Glue::Stuck;
        }
        Ok(())
    }

    pub(super) fn begin_capture(&mut self) {
        self.captures.push(Draft::default());
    }

    pub(super) fn end_capture(&mut self) -> Draft {
        self.captures.pop().unwrap_or_default()
    }

    pub(super) fn enter_function(&mut self) {
        self.functions.push(Some(Start { captures: self.captures.len(), length: self.innermost().text.len() }));
    }

    pub(super) fn leave_function(&mut self) {
        let start = self.functions.pop().flatten().map_or(0, |start| start.length);
        let draft = self.draft();
        draft.text.truncate(start.max(draft.settled));
    }

    /// Ends the line, and gives it unless it has neither words nor tags.
    pub fn take_line(&mut self, story: &Compiled) -> Option<Said> {
        let Draft { mut text, tags, source, .. } = std::mem::take(&mut self.line);
        for start in self.functions.iter_mut().flatten().filter(|start| start.captures == 0) {
            start.length = 0;
        }
        let said = said(story, trim_bytes(&text, |byte| matches!(byte, b' ' | b'\t' | b'\n')), tags, source);
        // The next line gets the room.
        text.clear();
        self.line.text = text;
        said
    }
}

fn said(story: &Compiled, words: &str, tags: Vec<String>, source: Option<LineId>) -> Option<Said> {
    if words.is_empty() && tags.is_empty() {
        return None;
    }
    let words = tidy(words);
    let is_as_written = source.is_some_and(|line| {
        matches!(story[line].text, Text::Constant(own) if story[own] == *words) && story[line].tags().iter().eq(&tags)
    });
    let finished = (!is_as_written).then(|| Arc::new(Finished { text: words.into_owned(), tags, markup: Vec::new() }));
    Some(Said { line: source, speaker: None, finished })
}

impl Draft {
    /// As the text of an option.
    pub(super) fn into_option(self) -> Finished {
        Finished { text: self.text.trim_matches(BLANKS).to_owned(), tags: self.tags, markup: Vec::new() }
    }
}

fn is_blank(piece: &str) -> bool {
    piece.bytes().all(|byte| byte == b' ' || byte == b'\t')
}
