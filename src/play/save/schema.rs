//! The JSON of a save. A field may be added with a default; anything else needs a new version and a migration.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::machine::Glue;
use crate::play::state::Stage;

pub(super) const VERSION: u64 = 2;

/// See [`super::values`].
pub(super) type Json = serde_json::Value;
pub(super) type Variables<'a> = BTreeMap<Cow<'a, str>, Json>;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Save<'a> {
    pub version: u64,
    /// The main file's name.
    pub story: Cow<'a, str>,
    pub sample: Cow<'a, [u32]>,
    /// The tag of the translation that it was made in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Cow<'a, str>>,
    pub at: At,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<SavedCall<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<SavedOption<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<SavedOption<'a>>,
    /// Where each running thread was begun, and an index into `frames`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub threads: Vec<(Site, Option<usize>)>,
    /// What options and threads go back to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<SavedFrames<'a>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<SavedOutput<'a>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skips_to: Option<String>,
    pub variables: Variables<'a>,
    /// Those of the variables that a game or a script has made, and that the story did not name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub foreign: Vec<Cow<'a, str>>,
    /// The names of the values of those that are of an enum.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cases: BTreeMap<Cow<'a, str>, Cow<'a, str>>,
    /// The formats' own variables.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub internal: Variables<'a>,
    /// See [`crate::story::Tally`]. A file's name stands for all its blocks. The first saves do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub never: Option<Vec<Cow<'a, str>>>,
    /// See [`super::once`]. It has the other blocks where play has been, with only their options. The first saves do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeatable: Option<Vec<SavedBlock<'a>>>,
    /// Whether an empty list may have forgotten which lists its items came from, since the story never asked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forgets_origins: bool,
    /// See [`crate::story::Compiled::derived`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub derived: Vec<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub locals: Variables<'a>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub things: Vec<SavedThing<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<SavedMark<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stage: Stage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub music: Option<std::sync::Arc<str>>,
    /// In hexadecimal, since JavaScript would round a number.
    pub random: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_command: Option<Cow<'a, str>>,
    #[serde(default)]
    pub recap: Vec<SavedLine<'a>>,
    /// The changes of name that the story had been through, which a load must not make again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renamed: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    /// Each file that the save names, with a few hashes that no other file had.
    pub files: BTreeMap<Cow<'a, str>, Cow<'a, [u32]>>,
    pub blocks: Vec<SavedBlock<'a>>,
    /// A migrated save has today's outlines, so they do not show this.
    #[serde(skip)]
    pub predates_an_edit: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedBlock<'a> {
    /// `FILE#NAME`.
    pub name: String,
    /// See [`crate::story::Landmarks`].
    pub outline: Cow<'a, str>,
}

/// An index into [`Save::blocks`], and one into that block's outline. A migration that found no landmark gives none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Site(pub usize, pub Option<usize>);

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum At {
    Entering(String),
    Starting(String),
    Before(Site),
    After(Site),
    Prompt(SavedPrompt),
    #[default]
    End,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedPrompt {
    pub site: Site,
    /// The hash of a menu's source, unless its options are yet to be collected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<u32>,
    /// How many of the options, the first, were offered before play came to the menu's own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gathered: usize,
    /// What was answered, but not yet acted on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedCall<'a> {
    pub site: Site,
    /// What the caller gets back when the call returns.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub locals: Variables<'a>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedFrames<'a> {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<SavedCall<'a>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub locals: Variables<'a>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedOption<'a> {
    pub site: Site,
    #[serde(flatten)]
    pub words: Words<'a>,
    /// An index into [`Save::frames`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frames: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedLine<'a> {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<Site>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speaker: Option<Cow<'a, str>>,
    #[serde(flatten)]
    pub words: Words<'a>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Words<'a> {
    pub text: Cow<'a, str>,
    /// Whether they were worked out in play, and do not stand in the story as they are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub computed: bool,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub tags: Cow<'a, [String]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub markup: Vec<SavedMarkup>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedMarkup {
    pub name: String,
    pub range: (usize, usize),
    pub properties: Vec<(String, Json)>,
}

/// Text that is still being put together. See [`crate::machine::Output`].
#[derive(Serialize, Deserialize)]
pub(super) struct SavedOutput<'a> {
    pub line: SavedDraft<'a>,
    pub captures: Vec<SavedDraft<'a>>,
    pub functions: Vec<Option<(usize, usize)>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedDraft<'a> {
    pub text: Cow<'a, str>,
    pub settled: usize,
    pub tags: Cow<'a, [String]>,
    pub glue: Glue,
    pub site: Option<Site>,
}

/// Something that the writer has named, such as an item.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedThing<'a> {
    pub kind: Cow<'a, str>,
    pub file: Cow<'a, str>,
    pub name: Cow<'a, str>,
    #[serde(default = "no_holder", skip_serializing_if = "is_no_holder")]
    pub holders: Vec<Cow<'a, str>>,
}

/// What is kept for a statement with no name: that it is spent, or its counter.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedMark<'a> {
    pub kind: Cow<'a, str>,
    pub site: Site,
    pub words: Cow<'a, str>,
    /// Whether another of its kind in the file had the same words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recurs: bool,
    /// The writer's id of its line, if no other mark had that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<Cow<'a, str>>,
    /// The actors that it is spent for.
    #[serde(default = "no_holder", skip_serializing_if = "is_no_holder")]
    pub holders: Vec<Cow<'a, str>>,
    /// The holders for which showing the pending options has spent it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub just_spent: Vec<Cow<'a, str>>,
    /// A counter's value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<Json>,
    /// Where that is a list of what is left, the items that are not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub used: Vec<String>,
}

impl<'a> SavedMark<'a> {
    pub fn new(kind: Cow<'a, str>, site: Site, words: Cow<'a, str>, recurs: bool) -> Self {
        let (id, just_spent, count, used) = Default::default();
        Self { kind, site, words, recurs, id, holders: no_holder(), just_spent, count, used }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The empty name stands for nobody in particular.
pub(super) fn no_holder<'a>() -> Vec<Cow<'a, str>> {
    vec!["".into()]
}

fn is_no_holder(holders: &[Cow<'_, str>]) -> bool {
    holders == [""]
}

impl Save<'_> {
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        let calls = self.calls.iter().chain(self.frames.iter().flat_map(|frames| &frames.calls));
        let drafts = self.output.iter().flat_map(|output| output.captures.iter().chain([&output.line]));
        (self.at.site().into_iter())
            .chain(calls.map(|call| call.site))
            .chain(self.options.iter().chain(&self.withheld).map(|option| option.site))
            .chain(self.threads.iter().map(|&(fork, _)| fork))
            .chain(drafts.filter_map(|draft| draft.site))
            .chain(self.recap.iter().filter_map(|line| line.site))
            .chain(self.marks.iter().map(|mark| mark.site))
    }
}

impl At {
    pub fn site(&self) -> Option<Site> {
        match self {
            At::Before(site) | At::After(site) | At::Prompt(SavedPrompt { site, .. }) => Some(*site),
            At::Entering(_) | At::Starting(_) | At::End => None,
        }
    }
}
