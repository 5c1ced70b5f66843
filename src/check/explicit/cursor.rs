//! The one state that the search plays on, and its packed form. Packing keeps only what may still matter, so it also
//! decides which states are the same. Both directions take time by what differs from the story's first state.

use foldhash::HashMap;

use super::graph::Kind;
use crate::analysis::Analysis;
use crate::check::model::Fold;
use crate::machine::{Core, Offered};
use crate::story::{Addr, BlockId, ChoiceId, Compiled, Id, List, NameId, Scope, Slot, ThingId, Value, VarId};

/// What a packed variable holds. Only an integer and an interned value take further bytes.
const NULL: u64 = 0;
const FALSE: u64 = 1;
const TRUE: u64 = 2;
const INTEGER: u64 = 3;
const INTERNED: u64 = 4;
const UNDECIDED: u64 = 5;
const TAGS: u64 = 6;

pub(super) struct Cursor<'a> {
    story: &'a Compiled,
    analysis: &'a Analysis,
    pub core: Core,
    /// Whether a goal has been reached on the way.
    pub has_won: bool,
    /// The variables that hold whatever the game likes, until they are read.
    pub undecided: List<VarId, bool>,
    /// A bit for each variable that may differ from its first state.
    touched: Vec<u64>,
    folds: List<VarId, Fold>,
    interned: Vec<Value>,
    interned_ids: HashMap<Value, u32>,
    interned_bytes: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(story: &'a Compiled, analysis: &'a Analysis) -> Self {
        let fold = |(id, variable): (VarId, &crate::story::Variable)| {
            if variable.scope == Scope::Temporary { Fold::NONE } else { Fold::new(analysis.demand(id)) }
        };
        Self {
            story,
            analysis,
            core: Core::new(story, story.start),
            has_won: false,
            undecided: analysis.is_the_games.clone(),
            touched: vec![0; story.variables.len().div_ceil(64)],
            folds: story.variables.iter().map(fold).collect(),
            interned: Vec::new(),
            interned_ids: HashMap::default(),
            interned_bytes: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.interned_bytes
    }

    /// Notes that the variable has been, or is about to be, given a value.
    #[inline]
    pub fn touch(&mut self, variable: VarId) {
        self.touched[variable.index() / 64] |= 1 << (variable.0 % 64);
        self.undecided[variable] = false;
    }

    pub fn set(&mut self, variable: VarId, value: Value) {
        self.touch(variable);
        self.core.store.values[variable] = value;
    }

    pub fn loosen(&mut self, variable: VarId) {
        self.set(variable, Value::Null);
        self.undecided[variable] = true;
    }

    /// The variables that may differ from their first state.
    pub fn touched(&self) -> impl Iterator<Item = VarId> {
        self.touched.iter().enumerate().flat_map(|(index, &word)| bits(index, word))
    }

    #[inline]
    fn is_live(&self, slot: Slot) -> bool {
        let (live, core) = (&self.analysis.live, &self.core);
        live.has(core.next, slot)
            || core.calls.iter().any(|call| live.has(call.next(), slot))
            || core.skips_to.is_some_and(|block| live.has(self.story[block].start, slot))
    }

    pub fn pack(&mut self, kind: Kind, key: &mut Vec<u8>) {
        let story = self.story;
        key.clear();
        let Core { next, calls, skips_to, pending, store, .. } = &self.core;
        let has = [self.has_won, !calls.is_empty() || skips_to.is_some(), !store.others.is_empty()];
        key.push(kind as u8 | u8::from(has[0]) << 3 | u8::from(has[1]) << 4 | u8::from(has[2]) << 5);
        put(key, next.0.into());
        if has[1] {
            put(key, skips_to.map_or(0, |block| u64::from(block.0) + 1));
            put(key, calls.len() as u64);
            calls.iter().for_each(|call| put(key, call.0.into()));
        }
        put(key, pending.len() as u64);
        let mut last = 0;
        for offered in pending {
            let choice = i64::from(offered.choice.0);
            put(key, zigzag(choice - std::mem::replace(&mut last, choice)));
        }

        let mut last = 0;
        for index in 0..self.touched.len() {
            for variable in bits(index, self.touched[index]) {
                let is_spent = kind == Kind::Prompt && story[variable].scope == Scope::Temporary;
                if !is_spent
                    && self.is_live(Slot::Variable(variable))
                    && let Some((tag, more)) = self.code(variable)
                {
                    put(key, u64::from(variable.0 - std::mem::replace(&mut last, variable.0)) * TAGS + tag + 1);
                    more.into_iter().for_each(|more| put(key, more));
                }
            }
        }
        key.push(0);
        if has[2] {
            put(key, self.core.store.others.len() as u64);
            for (name, value) in self.core.store.others.clone() {
                [Value::String(name), value].into_iter().for_each(|part| put(key, self.intern(part)));
            }
        }

        let mut last = 0;
        for &(thing, holder) in self.core.pairs.iter().filter(|(thing, _)| self.is_live(Slot::Thing(*thing))) {
            let step = u64::from(thing.0 - std::mem::replace(&mut last, thing.0));
            put(key, step << 1 | u64::from(holder != NameId::NONE));
            if holder != NameId::NONE {
                put(key, holder.0.into());
            }
        }
    }

    /// The variable's tag and what follows it, unless it is as at first.
    #[inline]
    fn code(&mut self, variable: VarId) -> Option<(u64, Option<u64>)> {
        let (value, is_the_games) = (&self.core.store.values[variable], self.analysis.is_the_games[variable]);
        if self.undecided[variable] {
            return (!is_the_games).then_some((UNDECIDED, None));
        }
        if !is_the_games && *value == self.story[variable].initial {
            return None;
        }
        let fold = self.folds[variable];
        Some(match *value {
            Value::Null => (NULL, None),
            Value::Bool(flag) => (if flag { TRUE } else { FALSE }, None),
            Value::Integer(n) => (INTEGER, Some(zigzag(fold.integer(n)))),
            Value::Float(x) if self.analysis.demand(variable).period.is_none() => {
                let (floor, cap) = (fold.floor.map_or(f64::MIN, |n| n as f64), fold.cap.map_or(f64::MAX, |n| n as f64));
                (INTERNED, Some(self.intern(x.clamp(floor, cap).into())))
            }
            _ => (INTERNED, Some(self.intern(value.clone()))),
        })
    }

    fn intern(&mut self, value: Value) -> u64 {
        let id = self.interned_ids.entry(value).or_insert_with_key(|value| {
            self.interned_bytes += 4 * size_of::<Value>() + weight(value);
            self.interned.push(value.clone());
            self.interned.len() as u32 - 1
        });
        (*id).into()
    }

    pub fn unpack(&mut self, key: &[u8]) {
        for index in 0..self.touched.len() {
            for variable in bits(index, std::mem::take(&mut self.touched[index])) {
                self.core.store.values[variable] = self.story[variable].initial.clone();
                self.undecided[variable] = self.analysis.is_the_games[variable];
            }
        }
        let mut rest = unpack_place(key, &mut self.core);
        let key_has_others = key[0] & 1 << 5 != 0;
        self.has_won = key[0] & 1 << 3 != 0;
        self.core.picked = None;
        self.core.pending.clear();
        let mut choice = 0;
        for _ in 0..take(&mut rest) {
            choice += unzigzag(take(&mut rest));
            self.core.pending.push(Offered { choice: ChoiceId(choice as u32), finished: None, frames: None });
        }

        let mut variable = VarId(0);
        while let Some(code) = take(&mut rest).checked_sub(1) {
            variable.0 += (code / TAGS) as u32;
            match code % TAGS {
                NULL => self.set(variable, Value::Null),
                UNDECIDED => self.loosen(variable),
                INTEGER => self.set(variable, unzigzag(take(&mut rest)).into()),
                INTERNED => self.set(variable, self.interned[take(&mut rest) as usize].clone()),
                flag => self.set(variable, (flag == TRUE).into()),
            }
        }
        self.core.store.others.clear();
        for _ in 0..if key_has_others { take(&mut rest) } else { 0 } {
            let [name, value] = [(); 2].map(|()| &self.interned[take(&mut rest) as usize]);
            self.core.store.others.insert(name.as_str().unwrap_or_default().into(), value.clone());
        }

        self.core.pairs.clear();
        let mut thing = ThingId(0);
        while !rest.is_empty() {
            let code = take(&mut rest);
            thing.0 += (code >> 1) as u32;
            self.core.pairs.push((thing, NameId(if code & 1 == 1 { take(&mut rest) as u32 } else { 0 })));
        }
    }
}

/// Unpacks only the instruction, the calls and the skip, and gives the rest of the key.
#[inline]
pub(super) fn unpack_place<'k>(key: &'k [u8], core: &mut Core) -> &'k [u8] {
    let mut rest = &key[1..];
    (core.next, core.skips_to) = (Addr(take(&mut rest) as u32), None);
    core.calls.clear();
    if key[0] & 1 << 4 != 0 {
        core.skips_to = take(&mut rest).checked_sub(1).map(|block| BlockId(block as u32));
        for _ in 0..take(&mut rest) {
            core.calls.push(Addr(take(&mut rest) as u32));
        }
    }
    rest
}

/// About how many bytes a value holds outside itself.
fn weight(value: &Value) -> usize {
    /// The smallest node of a `BTreeMap` of these.
    const TABLE: usize = 560;
    match value {
        Value::String(text) => text.len() + 32,
        Value::Table(table) => TABLE + table.values().map(|inner| 128 + weight(inner)).sum::<usize>(),
        _ => 0,
    }
}

fn bits(index: usize, mut word: u64) -> impl Iterator<Item = VarId> {
    std::iter::from_fn(move || {
        let bit = word.trailing_zeros() as usize;
        word &= word.wrapping_sub(1);
        (bit < 64).then(|| VarId::new(index * 64 + bit))
    })
}

#[inline]
fn put(key: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        key.push(number as u8 | 0x80);
        number >>= 7;
    }
    key.push(number as u8);
}

#[inline]
fn take(rest: &mut &[u8]) -> u64 {
    let (mut number, mut shift) = (0, 0);
    while let Some(&byte) = rest.split_off_first() {
        number |= u64::from(byte & 0x7f) << shift;
        shift += 7;
        if byte < 0x80 {
            break;
        }
    }
    number
}

fn zigzag(n: i64) -> u64 {
    (n << 1 ^ n >> 63).cast_unsigned()
}

fn unzigzag(code: u64) -> i64 {
    (code >> 1).cast_signed() ^ -(code & 1).cast_signed()
}
