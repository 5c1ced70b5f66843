//! Dense ids. Each is valid in one compiled story only; a save holds names instead.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

use foldhash::HashMap;

use super::*;

pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident => $field:ident: $item:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $id(pub u32);

        impl Id for $id {
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Compiled {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id]
            }
        }
    )*};
}

ids! {
    /// An instruction's address. While a story is built it is a label, from [`Builder::label`].
    Addr => ops: Op;
    BlockId => blocks: Block;
    ChoiceId => choices: Choice;
    CommandsId => commands: Commands;
    CueId => cues: Cue;
    DrawId => draws: Draw;
    ExprId => exprs: Expr;
    FailureId => failures: Failing;
    FunctionId => functions: Function;
    /// Things that are forgotten together, such as one file's once-marks.
    GroupId => groups: &'static str;
    HostCallId => host_calls: HostCall;
    /// Locals that a call, a thread or an option keeps.
    KeptId => kept: Box<[VarId]>;
    LineId => lines: Line;
    LinkId => links: Link;
    MenuId => menus: Menu;
    /// An interned name: a room, an actor, whatever may hold things or be switched on.
    NameId => names: Arc<str>;
    ScriptId => scripts: Script;
    /// The default is the plain style.
    StyleId => styles: (Style, Option<Heading>);
    SwitchId => switches: HashMap<NameId, Addr>;
    TemplateId => templates: Template;
    ThingId => things: Thing;
    VarId => variables: Variable;
    WordingId => wordings: Box<dyn Wording>;
}

impl Addr {
    pub fn next(self) -> Addr {
        Addr(self.0 + 1)
    }
}

impl NameId {
    /// The empty name, and any string that the story does not know.
    pub const NONE: NameId = NameId(0);
}

/// A vector that is indexed by one kind of id.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct List<I, T>(pub Vec<T>, PhantomData<I>);

impl<I, T> Default for List<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I, T> FromIterator<T> for List<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Self(items.into_iter().collect(), PhantomData)
    }
}

impl<I: Id, T> List<I, T> {
    pub fn push(&mut self, item: T) -> I {
        self.0.push(item);
        I::new(self.0.len() - 1)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The id that the next item will get.
    pub fn next_id(&self) -> I {
        I::new(self.len())
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> + Clone {
        self.0.iter().enumerate().map(|(index, item)| (I::new(index), item))
    }

    pub fn within(&self, ids: Range<I>) -> impl DoubleEndedIterator<Item = (I, &T)> + Clone {
        (ids.start.index()..ids.end.index()).map(|index| (I::new(index), &self.0[index]))
    }
}

impl<I: Id, T> Index<I> for List<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for List<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}
