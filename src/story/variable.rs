//! What a story can remember: variables, and a sparse set of (holder, thing) pairs for marks and for a world's items.

use std::sync::Arc;

use super::{BlockId, GroupId, NameId, Str, ThingId, Value, VarId};
use crate::source::{FileId, Span};

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// A name that the writer did not choose starts with `#`, and a temporary's with `##`.
    pub name: Arc<str>,
    pub scope: Scope,
    pub initial: Value,
    /// Whether the game that embeds the story may be expected to set it, if the story never does.
    pub may_be_the_games: bool,
    /// Whether its first value only stands for its type. Any other first value shows that the story has set it.
    pub is_typed: bool,
}

impl Variable {
    /// The place whose visits it counts, if it is called `#FILE#PLACE#visits`.
    pub fn counted_place(&self) -> Option<&str> {
        self.name.strip_suffix("#visits")?.rsplit('#').next().filter(|_| self.scope == Scope::Hidden)
    }

    /// The place since whose last visit it counts the turns, if it is called `#FILE#PLACE#age`.
    #[cfg(feature = "check")]
    pub fn timed_place(&self) -> Option<&str> {
        self.name.strip_suffix("#age")?.rsplit('#').next().filter(|_| self.scope == Scope::Hidden)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    /// The writer's: shared by all formats, and seen by scripts and the host.
    Story,
    /// A format's own bookkeeping. It is saved by its name, which must therefore survive edits.
    Hidden,
    /// A routine's own. It is saved by its name, and calls, threads and options may [keep](super::KeptId) it.
    Local,
    /// Always written before it is read, and never read after an event or a prompt. It is not saved.
    Temporary,
}

/// The hidden variables through which a host says how to begin a conversation. Every story has them.
impl VarId {
    /// Who picks the options when a conversation begins.
    pub const FIRST_ACTOR: VarId = VarId(0);
    /// Whether a file's setup runs on entering it: true, false, or null for the first time only. The format resets it.
    pub const RUN_SETUP: VarId = VarId(1);
    /// Whether the marks that last one conversation are kept on entering a file. The format resets it.
    pub const KEEP_MARKS: VarId = VarId(2);
}

/// How a host begins a conversation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Opening {
    /// `None` runs a file's setup only the first time.
    pub runs_setup: Option<bool>,
    pub keeps_marks: bool,
}

impl Opening {
    /// The ways to hold one again, the plainest first.
    pub const ALL: [Opening; 4] = [
        Opening { runs_setup: None, keeps_marks: false },
        Opening { runs_setup: Some(true), keeps_marks: false },
        Opening { runs_setup: None, keeps_marks: true },
        Opening { runs_setup: Some(true), keeps_marks: true },
    ];

    /// How the story is told of it.
    pub fn settings(self) -> [(VarId, Value); 2] {
        let flags = [(VarId::RUN_SETUP, self.runs_setup), (VarId::KEEP_MARKS, self.keeps_marks.then_some(true))];
        flags.map(|(variable, flag)| (variable, flag.map(Value::Bool).unwrap_or_default()))
    }
}

/// A variable's name where it stands in a source.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mention {
    pub variable: VarId,
    pub span: Span,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    Declare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pair {
    pub holder: Holder,
    pub thing: ThingId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Holder {
    Named(NameId),
    /// The name that this variable holds: the player's room, or the current actor.
    In(VarId),
}

impl From<ThingId> for Pair {
    /// The pair of a thing that needs no holder.
    fn from(thing: ThingId) -> Self {
        Pair { holder: Holder::Named(NameId::NONE), thing }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Thing {
    pub group: GroupId,
    /// Unique in its group and unit, and what a save calls it. For a mark, the words of its line, which may recur.
    pub name: Str,
    pub unit: FileId,
    pub mark: Option<Mark>,
}

/// A variable that only ever holds values of its first one's kind.
#[derive(Clone, Debug)]
pub(crate) struct Typed {
    pub variable: VarId,
    /// If it is of an enum, the names of its values. A save goes by these.
    pub cases: Arc<[(String, Value)]>,
}

/// A hidden variable that belongs to a statement with no name, such as a sequence. A save knows it by that statement.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter {
    pub variable: VarId,
    /// What a save calls counters of its kind.
    pub group: &'static str,
    pub block: BlockId,
    pub span: Span,
}

/// A count that another release may not have kept, though it had the same lines: that of a label, say.
/// A save names those that are still at their start, so that a load can tell "never" from "not counted".
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tally {
    pub variable: VarId,
    pub unit: FileId,
    pub is_read: bool,
    /// A count that rises before this one can.
    pub within: Option<VarId>,
    /// The option whose picks it counts.
    pub option: Option<(BlockId, Span)>,
    /// Whether [`Unit::counts_every_block`](super::Unit::counts_every_block) speaks for it.
    pub is_of_a_block: bool,
}

impl Tally {
    /// The hidden variable that names, one a line, those that began after the playthrough did and that nothing has read.
    pub const UNKNOWN: &str = "uncounted";

    pub fn new(variable: VarId, unit: FileId, is_read: bool) -> Self {
        Self { variable, unit, is_read, within: None, option: None, is_of_a_block: false }
    }
}

/// What a save knows a marked line by, besides its words.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub block: BlockId,
    /// The name that the line jumps to, or empty; or in brackets, a name that the line has to itself.
    pub leads_to: Str,
}
