//! What a player may answer, as tables that the machine matches typed text against.

use foldhash::HashMap;

use super::{Addr, CommandsId, ExprId, KeptId, LineId, MenuId, Str, VarId};
use crate::source::Span;

/// What an instruction waits for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Prompt {
    Menu(MenuId),
    Command(CommandsId),
    /// Any text, for this variable.
    Text(VarId),
}

/// An option of a menu.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choice {
    pub line: LineId,
    pub target: Addr,
    /// The target as the writer named it.
    pub leads_to: Str,
    /// Separated by commas. Only [`Matching::Loose`] reads them.
    pub keywords: Str,
    /// The marks that offering it has spent, in [`Compiled::spent_marks`](super::Compiled::spent_marks). They are released
    /// if a save's menu must be collected anew.
    pub spent_by_offering: std::ops::Range<u32>,
    /// Whether its text and tags are those of the innermost capture, which offering it ends.
    pub is_captured: bool,
    /// If given, picking it goes back to the calls that were pending when it was offered, and to these locals.
    pub keeps: Option<KeptId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Menu {
    /// The options that may be pending here.
    pub choices: std::ops::Range<super::ChoiceId>,
    /// Whether any other option whose offer leads here may be pending too. What is withheld here is a fallback.
    pub is_open: bool,
    pub matching: Matching,
    /// Where an answer that picks no option leads. Without it, such an answer is not understood.
    pub otherwise: Option<Addr>,
    /// Where a save resumes if `span` has changed: code that offers today's options and asks, and does nothing else.
    pub collect: Addr,
    /// All the source that decides which options there are.
    pub span: Span,
}

/// An option's number always picks it. This says what else does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Matching {
    /// Its whole text, in any letter case and with straight or curly quotes.
    WholeText,
    /// Punctuation aside: its text, target or a keyword; then a word list that it names; then any part of its keywords.
    Loose(&'static [WordList]),
}

/// The many ways to say one thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WordList {
    /// The keyword by which an option takes them all.
    pub keyword: &'static str,
    /// Simplified, with commas between them and the plainest first.
    pub words: &'static str,
}

impl WordList {
    pub fn has(&self, simplified: &str) -> bool {
        self.words.split(',').any(|words| words == simplified)
    }
}

impl Matching {
    pub fn list(self, keyword: &str) -> Option<&'static WordList> {
        let Matching::Loose(lists) = self else { return None };
        lists.iter().find(|list| list.keyword.eq_ignore_ascii_case(keyword))
    }
}

/// The commands of a parser game.
pub(crate) struct Commands {
    /// Rewrites what the player types into the form of the tables' keys: words with one space between.
    pub normalise: Box<dyn Fn(&str) -> String + Send + Sync>,
    /// Tried in order. The first phrase that fits and whose guard holds answers.
    pub tables: Vec<PhraseTable>,
    pub phrases: Vec<Phrase>,
    /// The normal form that repeats the last command, and where to go if there was none.
    pub again: Option<(String, Addr)>,
    /// Where anything else leads. It must change nothing, since it is no move.
    pub otherwise: Addr,
    /// The variable that holds the name of the block that the player is in, or null before play enters one.
    pub room: VarId,
}

pub(crate) struct PhraseTable {
    pub fit: Fit,
    /// Indices into [`Commands::phrases`], in the order in which they are tried.
    pub entries: HashMap<Box<str>, Vec<u32>>,
}

/// How a key must fit a command. A longer key is tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fit {
    Whole,
    /// The key, and then one or more words.
    Prefix,
    /// One or more words, and then the key.
    Suffix,
}

#[derive(Clone, Debug)]
pub(crate) struct Phrase {
    pub target: Addr,
    /// The phrase is passed over unless this holds. It must not be able to fail.
    pub guard: Option<ExprId>,
    /// Something to type that fits. Together, the samples must lead to every change of state that any input can.
    pub sample: Str,
    /// The sample is offered for completion while this holds. A hidden action has none.
    pub suggested: Option<(Suggests, ExprId)>,
    /// What defines the phrase.
    pub span: Span,
}

/// What a suggested command is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Suggests {
    /// An option's text or keyword.
    Option,
    /// A command that needs no object, such as `look`.
    Verb,
    /// A way out of the room.
    Exit,
    /// Something to do with a thing in reach.
    Thing,
}
