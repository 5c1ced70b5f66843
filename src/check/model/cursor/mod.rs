//! The one state that a search plays on. Setting it to another takes time by what differs, not by the story's size.

mod codes;
mod pack;
mod unpack;

use std::rc::Rc;

use self::codes::{Code, Codes};
pub(crate) use self::pack::{continuations, kept_locals};
use crate::analysis::Analysis;
use crate::machine::{Core, Random};
use crate::story::{Compiled, Id, KeptId, List, Value, VarId};

pub(crate) struct Cursor<'a> {
    story: &'a Compiled,
    analysis: Rc<Analysis>,
    pub core: Core,
    /// Whether a goal has been reached on the way.
    pub has_won: bool,
    /// The generator, once Lua has seeded it. Until then a draw may turn out any way.
    pub random: Option<Random>,
    /// The variables that the game may have set. Which value it gave is decided when that is first read.
    pub undecided: List<VarId, bool>,
    /// The variables that may differ from the story's first state.
    touched: VariableSet,
    /// Room for those of the state before, while the next is unpacked.
    stale: VariableSet,
    /// Those that may differ from the state that was last unpacked.
    dirty: VariableSet,
    /// That state, to come back to, and the code that each of its variables has in its key.
    origin: Origin,
    codes: Codes,
}

struct Origin {
    pub core: Core,
    pub has_won: bool,
    pub random: Option<Random>,
    pub undecided: List<VarId, bool>,
    pub codes: List<VarId, Code>,
    /// The locals that its frames may put back at any time.
    pub kept: Vec<KeptId>,
}

impl<'a> Cursor<'a> {
    pub fn new(story: &'a Compiled, analysis: Rc<Analysis>) -> Self {
        let (mut core, undecided) = (Core::new(story, story.start), analysis.game.sets.clone());
        core.output.mute();
        let origin = Origin {
            core: core.clone(),
            has_won: false,
            random: None,
            undecided: undecided.clone(),
            codes: story.variables.0.iter().map(|_| Code::FIRST).collect(),
            kept: Vec::new(),
        };
        let ([touched, stale, dirty], codes) =
            ([(); 3].map(|()| VariableSet::new(story)), Codes::new(story, &analysis));
        Self { story, analysis, core, has_won: false, random: None, undecided, touched, stale, dirty, origin, codes }
    }

    /// Notes that the variable has been, or is about to be, given a value.
    #[inline]
    pub fn touch(&mut self, variable: VarId) {
        self.dirty.insert(variable);
        self.undecided[variable] = false;
    }

    pub fn touch_locals(&mut self, locals: KeptId) {
        self.story[locals].iter().for_each(|&local| self.dirty.insert(local));
    }

    pub fn set(&mut self, variable: VarId, value: Value) {
        self.touch(variable);
        self.core.store.values[variable] = value;
    }

    /// Takes on a state from outside. Of the game's variables, only these keep their values.
    pub fn load(&mut self, mut core: Core, decided: &[VarId]) {
        core.output.mute();
        self.core = core;
        for (id, variable) in self.story.variables.iter() {
            self.undecided[id] = self.analysis.game.sets[id];
            if self.core.store.values[id] != variable.initial {
                self.dirty.insert(id);
            }
        }
        decided.iter().for_each(|&variable| self.touch(variable));
    }

    /// The game may have set the variable. Where it can give only some values, it may also have left it as it is.
    pub fn loosen(&mut self, variable: VarId) {
        if !self.analysis.game.values.contains_key(&variable) {
            self.set(variable, self.story[variable].initial.clone());
        }
        self.dirty.insert(variable);
        self.undecided[variable] = true;
    }

    /// The variables that may differ from their first state.
    pub fn touched(&self) -> impl Iterator<Item = VarId> {
        let words = self.touched.0.iter().zip(&self.dirty.0).map(|(touched, dirty)| touched | dirty);
        words.enumerate().flat_map(|(index, word)| members(index, word))
    }

    /// Whether play is at the instruction, with no call pending, at which the state that was last unpacked is.
    pub fn is_at_origin(&self) -> bool {
        self.core.next == self.origin.core.next && self.core.calls.is_empty()
    }

    /// The state that was last unpacked.
    pub fn opened(&self) -> &Core {
        &self.origin.core
    }

    /// Goes back to the state that was last unpacked.
    pub fn rewind(&mut self) {
        self.go_back(true);
    }

    /// Goes back likewise if `has_moved`, and picks one of that state's options. The others need not be put back.
    #[inline]
    pub fn pick(&mut self, index: usize, has_moved: bool) {
        if has_moved {
            self.go_back(false);
        }
        let option = &self.origin.core.pending[index];
        self.core.follow(self.story, option);
        self.core.picked = Some(option.clone());
    }

    #[inline(always)]
    fn go_back(&mut self, with_options: bool) {
        let Self { core, origin, undecided, dirty, .. } = self;
        for (index, word) in dirty.0.iter_mut().enumerate() {
            for variable in members(index, std::mem::take(word)) {
                core.store.values[variable].assign(&origin.core.store.values[variable]);
                undecided[variable] = origin.undecided[variable];
            }
        }
        let Core { store, output, .. } = &origin.core;
        core.copy_course_from(&origin.core, with_options);
        core.picked = None;
        if !(core.store.others.is_empty() && store.others.is_empty()) && core.store.others != store.others {
            core.store.others.clone_from(&store.others);
        }
        if core.output.is_under_way() || output.is_under_way() {
            core.output.clone_from(output);
        }
        (self.has_won, self.random) = (origin.has_won, origin.random);
        for index in 0..self.origin.kept.len() {
            self.touch_locals(self.origin.kept[index]);
        }
    }
}

/// A bit for each variable.
struct VariableSet(pub Vec<u64>);

impl VariableSet {
    fn new(story: &Compiled) -> Self {
        Self(vec![0; story.variables.len().div_ceil(64)])
    }

    #[inline]
    pub fn insert(&mut self, variable: VarId) {
        self.0[variable.index() / 64] |= 1 << (variable.0 % 64);
    }

    #[inline]
    pub fn contains(&self, variable: VarId) -> bool {
        self.0[variable.index() / 64] >> (variable.0 % 64) & 1 == 1
    }
}

/// The variables in one word of a set.
#[inline]
fn members(index: usize, mut word: u64) -> impl Iterator<Item = VarId> {
    std::iter::from_fn(move || {
        let bit = word.trailing_zeros() as usize;
        word &= word.wrapping_sub(1);
        (bit < 64).then(|| VarId::new(index * 64 + bit))
    })
}
