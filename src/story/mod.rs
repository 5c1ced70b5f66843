//! A compiled story: instructions and the tables that they point into. Nothing here changes in play,
//! and nothing names a format.

mod block;
mod builder;
mod effects;
mod expr;
mod glue;
mod hash;
mod ids;
mod keys;
mod landmarks;
mod line;
mod link;
mod list;
mod markup;
mod narrow;
mod note;
mod op;
mod project;
mod prompt;
mod rule;
mod setting;
mod store;
mod value;
mod variable;

use std::num::NonZeroU32;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

pub(crate) use block::{Block, BlockKind, Signature, Way};
pub(crate) use builder::Builder;
pub(crate) use effects::{Control, Effects, EventKind, Operand, Origin, Outside, Slot, Write};
pub(crate) use expr::{Binary, Expr, Function, ListBinary, ListUnary, Promise, Unary};
pub(crate) use hash::hash;
pub(crate) use ids::*;
pub(crate) use keys::{BY_LINE_ID, Keys, TELLING_LENGTH};
pub(crate) use landmarks::{Kind, Landmark, Landmarks, Sign, Subject};
pub use line::{Colour, Style};
pub(crate) use line::{Details, Finished, Heading, Line, Piece, Template, Text, Wording, tidy, trim_bytes};
pub(crate) use link::{Link, Naming, Setup, Unit};
pub(crate) use list::ListDefinition;
pub use list::{ListItem, ListValue};
pub(crate) use markup::emphasised;
pub use markup::{Emphasis, Markup};
pub(crate) use narrow::Arithmetic;
pub(crate) use note::{Named, Note};
pub use op::Side;
pub(crate) use op::{Cue, Draw, Failing, HostCall, Language, Op, Out, Purpose, Script};
pub use project::Project;
pub(crate) use project::{Allowance, Entry};
pub use prompt::Suggests;
pub(crate) use prompt::{Choice, Commands, Fit, Matching, Menu, Phrase, PhraseTable, Prompt, WordList};
pub(crate) use rule::{Rule, RuleRoutine};
pub use setting::Setting;
pub(crate) use store::{Store, Values};
pub(crate) use value::{DEEPEST_TABLE, LONGEST_STRING, MOST_TEXT, Trouble};
pub use value::{Table, TableKey, Value};
pub(crate) use variable::{
    Access, Counter, Holder, Mark, Mention, Opening, Pair, Scope, Tally, Thing, Typed, Variable,
};

use crate::source::{Diagnostic, Fault, FileId, Place, Sources, Span};

/// A compiled story. It never changes, is cheap to clone, and serves any number of playthroughs on any threads.
#[derive(Clone)]
pub struct Story {
    pub(crate) compiled: Arc<Compiled>,
}

impl Story {
    /// What compiling found that does not stop play, broken links included.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.compiled.warnings
    }

    /// Each file that went into the story, as its name within the story's folder and its text. The main file is first.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.compiled.sources.0.iter().map(|source| (source.name.as_str(), source.text.as_str()))
    }

    /// The pictures that the story may show, by their names within the story's folder.
    pub fn pictures(&self) -> impl Iterator<Item = &str> {
        self.compiled.pictures.iter().map(|path| &**path)
    }

    /// The music and sounds that the story may play, by their names within the story's folder.
    pub fn sounds(&self) -> impl Iterator<Item = &str> {
        self.compiled.sounds.iter().map(|path| &**path)
    }

    /// The tags at the head of an ink knot or stitch, or the `tags` of a Yarn node. With `""`, those of the story itself.
    pub fn tags(&self, target: &str) -> &[String] {
        let signature = self.compiled.find_target(target).ok().and_then(|block| self.compiled.signatures.get(&block));
        signature.map_or(&[], |signature| &signature.tags)
    }

    /// The list that holds the items called `NAME` or `LIST.NAME`. The error is a name that means none, or several.
    pub fn list<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<ListValue, &'a str> {
        let items = names.into_iter().map(|name| self.compiled.list_item(name).ok_or(name));
        items.collect::<Result<Vec<_>, _>>().map(ListValue::new)
    }

    /// Every block, label, narrative and room, as `FILE#NAME`.
    pub fn blocks(&self) -> impl Iterator<Item = String> {
        let named = self.compiled.blocks.iter().filter(|(_, block)| block.kind != BlockKind::Hidden);
        named.map(|(id, _)| self.compiled.block_path(id))
    }
}

impl std::fmt::Debug for Story {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Story").field(&self.compiled.sources[FileId(0)].name).finish()
    }
}

/// A string of the story: a span of a source where it stands there as it is, so that constant text is never copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Str {
    /// The file's id plus one. That leaves 0 for the tag of a [`Text`], and so makes every line smaller.
    home: NonZeroU32,
    start: u32,
    end: u32,
}

impl Str {
    /// Stands for [`Compiled::made_text`].
    const MADE: NonZeroU32 = NonZeroU32::MAX;

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

impl Default for Str {
    fn default() -> Self {
        Span::default().into()
    }
}

impl From<Span> for Str {
    fn from(Span { file, start, end }: Span) -> Self {
        Self { home: NonZeroU32::MIN.saturating_add(file.0), start, end }
    }
}

/// All of a story's tables. `story[id]` reads any of them, and `story[str]` a string.
#[derive(Default)]
pub(crate) struct Compiled {
    pub sources: Sources,
    /// The name of each source's format, for hosts. An imported file has that of the file that imports it.
    pub formats: Vec<&'static str>,
    /// The strings that stand in no source as they are.
    made_text: String,
    pub warnings: Vec<Diagnostic>,
    pub project: Project,

    pub ops: List<Addr, Op>,
    /// Where each instruction comes from.
    pub spans: List<Addr, Span>,
    pub exprs: List<ExprId, Expr>,
    pub functions: List<FunctionId, Function>,
    /// Of any other function, the checker knows nothing: it may fail on any value.
    pub promises: HashMap<FunctionId, Promise>,
    pub switches: List<SwitchId, HashMap<NameId, Addr>>,
    pub draws: List<DrawId, Draw>,
    /// For a draw of a number from 1, the rank of each. The generator gives one of the lowest; a script may give any.
    pub leanings: HashMap<DrawId, Box<[ExprId]>>,
    pub cues: List<CueId, Cue>,
    pub host_calls: List<HostCallId, HostCall>,
    pub kept: List<KeptId, Box<[VarId]>>,
    pub failures: List<FailureId, Failing>,
    pub scripts: List<ScriptId, Script>,
    /// The code that an [`Op::Set`] was compiled from. It runs in the instruction's place if that fails, and nearly
    /// always fails too, in its own language's words. The rest are rarities, such as a string that spells a number.
    pub fallbacks: HashMap<Addr, ScriptId>,

    pub lines: List<LineId, Line>,
    pub styles: List<StyleId, (Style, Option<Heading>)>,
    pub templates: List<TemplateId, Template>,
    /// The placeholders whose names do not say all, with what the writer wrote for each. In the order of their templates.
    pub placeholders: Vec<(TemplateId, Str, Str)>,
    pub wordings: List<WordingId, Box<dyn Wording>>,
    pub pictures: Vec<Arc<str>>,
    pub sounds: Vec<Arc<str>>,

    pub choices: List<ChoiceId, Choice>,
    pub spent_marks: Vec<Pair>,
    pub menus: List<MenuId, Menu>,
    pub commands: List<CommandsId, Commands>,

    pub rules: Vec<Rule>,

    pub variables: List<VarId, Variable>,
    pub variable_ids: HashMap<Arc<str>, VarId>,
    pub mentions: Vec<Mention>,
    /// The variables whose names the story hands to the game, which may therefore set them too.
    pub named_to_the_game: Vec<VarId>,
    /// The statements that fail only on a wrong value from the game, which is no fault of the story.
    pub trusting: Vec<Span>,
    /// In the order of their blocks.
    pub counters: Vec<Counter>,
    pub typed: Vec<Typed>,
    /// Hidden variables that change whenever something else does. A save that has only the other is older than they are.
    pub companions: Vec<(Slot, VarId)>,
    pub tallies: Vec<Tally>,
    /// Whether a list that is emptied remembers which lists its items came from.
    pub keeps_origins: bool,
    /// The names that read as variables, but are worked out each time and so hold nothing.
    pub derived: Vec<Str>,
    /// The ids that the writer has given to the lines of marks.
    pub mark_ids: HashMap<ThingId, Str>,
    pub names: List<NameId, Arc<str>>,
    pub name_ids: HashMap<Arc<str>, NameId>,
    pub lists: Vec<Arc<ListDefinition>>,
    pub things: List<ThingId, Thing>,
    /// What a save calls each group of things.
    pub groups: List<GroupId, &'static str>,

    /// In the order of their instructions.
    pub blocks: List<BlockId, Block>,
    pub signatures: HashMap<BlockId, Signature>,
    pub ways: Vec<Way>,
    pub links: List<LinkId, Link>,
    /// The files that were compiled by themselves, not imported. The main file is first.
    pub units: Vec<Unit>,
    pub start: BlockId,
    /// Whether the caller has named it, and so rules out any other.
    pub start_is_chosen: bool,
    pub setups: Vec<Setup>,
    /// `None` unless an editor has asked for them.
    pub notes: Option<Vec<(Span, Note)>>,

    /// The tag of the translation's language, and its words for the host by their ids.
    pub language: Option<String>,
    pub host_words: HashMap<String, String>,
    pub speaker_names: HashMap<String, String>,
    /// The ids that lines have kept through edits, where they would now get others.
    pub lasting_ids: HashMap<LineId, String>,

    keys: OnceLock<Keys>,
    glue_ahead: OnceLock<List<Addr, bool>>,
}

impl std::ops::Index<Str> for Compiled {
    type Output = str;

    #[inline]
    fn index(&self, Str { home, start, end }: Str) -> &str {
        let text = if home == Str::MADE { &self.made_text } else { &self.sources[FileId(home.get() - 1)].text };
        &text[start as usize..end as usize]
    }
}

impl Compiled {
    /// Keeps a copy of a string.
    pub fn keep(&mut self, text: &str) -> Str {
        let start = self.made_text.len() as u32;
        self.made_text.push_str(text);
        Str { home: Str::MADE, start, end: self.made_text.len() as u32 }
    }

    pub fn place(&self, span: Span) -> Place {
        Place::of(span, &self.sources)
    }

    pub fn diagnostic(&self, fault: Fault) -> Diagnostic {
        Diagnostic::placed(fault, &self.sources)
    }

    /// The name that a string or a target spells. Any other value is [`NameId::NONE`].
    pub fn name_of(&self, value: &Value) -> NameId {
        let (Value::String(name) | Value::Target(name)) = value else { return NameId::NONE };
        self.name_ids.get(name).copied().unwrap_or(NameId::NONE)
    }

    /// The one item that is called `NAME` or `LIST.NAME`.
    pub fn list_item(&self, name: &str) -> Option<ListItem> {
        let (list, name) = name.split_once('.').map_or((None, name), |(list, name)| (Some(list), name));
        let lists = self.lists.iter().filter(|definition| list.is_none_or(|list| *definition.name == *list));
        let mut found = lists.filter_map(|definition| definition.named(name));
        found.next().filter(|_| found.next().is_none())
    }

    /// Worked out on first use, since plain play needs none of them.
    pub fn keys(&self) -> &Keys {
        self.keys.get_or_init(|| Keys::new(self))
    }
}
