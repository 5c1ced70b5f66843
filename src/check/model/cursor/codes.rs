//! A variable's value as one or two numbers.

use std::hash::Hash;

use foldhash::HashMap;

use crate::analysis::{Analysis, Frame};
use crate::check::model::fold::{self, Fold};
use crate::check::model::key::{put, take, unzigzag, zigzag};
use crate::machine::Output;
use crate::story::{Addr, Compiled, List, Scope, Value, VarId};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Code {
    /// What kind of value it is; doubled, and one more if it is not decided or undecided as at first.
    pub(super) tag: u8,
    number: u64,
}

const INITIAL: u8 = 0;
const NULL: u8 = 1;
const FALSE: u8 = 2;
const TRUE: u8 = 3;
// From here on, a number follows.
const INTEGER: u8 = 4;
const WHOLE_FLOAT: u8 = 5;
const INTERNED: u8 = 6;

impl Code {
    pub const FIRST: Code = Code { tag: INITIAL, number: 0 };
    pub(super) const TAGS: u64 = 2 * (INTERNED as u64 + 1);

    pub(super) fn flipped_if(self, is_flipped: bool) -> Self {
        Self { tag: self.tag | u8::from(is_flipped), ..self }
    }

    pub(super) fn is_flipped(self) -> bool {
        self.tag % 2 == 1
    }

    /// Writes what follows the tag.
    #[inline]
    pub(super) fn put_rest(self, key: &mut Vec<u8>) {
        if self.tag / 2 >= INTEGER {
            put(key, self.number);
        }
    }

    #[inline]
    pub(super) fn take_rest(tag: u64, rest: &mut &[u8]) -> Self {
        Self { tag: tag as u8, number: if tag as u8 / 2 >= INTEGER { take(rest) } else { 0 } }
    }
}

/// What packing keeps between one state and the next.
pub(super) struct Codes {
    /// For each variable, its fold and the code of its first value.
    variables: List<VarId, (Fold, Code)>,
    pub(super) values: Interned<Value>,
    pub(super) outputs: Interned<Output>,
    pub(super) frames: List<Addr, Frame>,
    /// The places that play may go on from, in the state that is being packed.
    pub(super) continuations: Vec<Addr>,
}

impl Codes {
    pub fn new(story: &Compiled, analysis: &Analysis) -> Self {
        let (values, outputs) = (Interned::default(), Interned::default());
        let mut codes = Self {
            variables: List::default(),
            values,
            outputs,
            frames: analysis.calls(story).frames,
            continuations: Vec::new(),
        };
        for (id, variable) in story.variables.iter() {
            // A temporary has a demand for each of its webs.
            let fold = if variable.scope == Scope::Temporary { Fold::NONE } else { Fold::new(analysis.demand(id)) };
            codes.variables.push((fold, Code::FIRST));
            codes.variables[id].1 = codes.encode(story, analysis, id, &variable.initial);
        }
        codes
    }

    pub fn bytes(&self) -> usize {
        self.values.bytes + self.outputs.bytes
    }

    #[inline(always)]
    pub(super) fn encode(&mut self, story: &Compiled, analysis: &Analysis, variable: VarId, value: &Value) -> Code {
        let (fold, initial) = self.variables[variable];
        let (kind, number) = match *value {
            Value::Null => (NULL, 0),
            Value::Bool(flag) => (if flag { TRUE } else { FALSE }, 0),
            Value::Integer(n) => (INTEGER, zigzag(fold.integer(n))),
            Value::Float(x) => match fold.float(x) {
                x if x.to_bits() == (x as i32 as f64).to_bits() => (WHOLE_FLOAT, zigzag(x as i64)),
                x => (INTERNED, self.intern(&x.into())),
            },
            Value::List(ref list) if story[variable].scope != Scope::Temporary => {
                (INTERNED, self.intern(&fold::list(list, analysis.demand(variable)).into()))
            }
            Value::String(_) | Value::Table(_) | Value::List(_) | Value::Target(_) => (INTERNED, self.intern(value)),
        };
        let code = Code { tag: 2 * kind, number };
        if code == initial { Code::FIRST } else { code }
    }

    #[inline(always)]
    pub(super) fn decode_into(&self, value: &mut Value, story: &Compiled, variable: VarId, code: Code) {
        match code.tag / 2 {
            INITIAL => value.assign(&story[variable].initial),
            NULL => value.assign(&Value::Null),
            INTEGER => value.set_integer(unzigzag(code.number)),
            WHOLE_FLOAT => *value = Value::Float(unzigzag(code.number) as f64),
            INTERNED => value.assign(&self.values.all[code.number as usize]),
            flag => value.assign(if flag == TRUE { &Value::Bool(true) } else { &Value::Bool(false) }),
        }
    }

    #[inline(never)]
    pub(super) fn intern(&mut self, value: &Value) -> u64 {
        self.values.id(value, weight)
    }
}

pub(super) struct Interned<T> {
    pub all: Vec<T>,
    ids: HashMap<T, u32>,
    bytes: usize,
}

impl<T> Default for Interned<T> {
    fn default() -> Self {
        Self { all: Vec::new(), ids: HashMap::default(), bytes: 0 }
    }
}

impl<T: Clone + Eq + Hash> Interned<T> {
    /// `weight` tells about how many bytes an item holds outside itself.
    pub fn id(&mut self, item: &T, weight: fn(&T) -> usize) -> u64 {
        if let Some(&id) = self.ids.get(item) {
            return id.into();
        }
        self.bytes += 4 * size_of::<T>() + weight(item);
        self.ids.insert(item.clone(), self.all.len() as u32);
        self.all.push(item.clone());
        self.all.len() as u64 - 1
    }
}

fn weight(value: &Value) -> usize {
    /// The smallest node of a `BTreeMap` of these.
    const TABLE: usize = 560;
    match value {
        Value::String(text) | Value::Target(text) => text.len() + 32,
        Value::Table(table) => TABLE + table.values().map(|inner| 128 + weight(inner)).sum::<usize>(),
        Value::List(list) => 96 + 2 * size_of_val(list.members()),
        Value::Null | Value::Bool(_) | Value::Integer(_) | Value::Float(_) => 0,
    }
}
