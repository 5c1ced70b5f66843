//! The values of a story's variables.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::ListValue;

/// In bytes. It stops a string that doubles in a loop long before memory runs out.
pub(crate) const LONGEST_STRING: usize = 1 << 20;

/// In bytes, in all variables and pending options together.
pub(crate) const MOST_TEXT: usize = 128 << 20;

/// It keeps what recurses on tables within a small stack.
pub(crate) const DEEPEST_TABLE: usize = 64;

/// What a variable holds. `==` compares exactly, so `1` is not `1.0`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Value {
    /// Never set.
    #[default]
    Null,
    /// A flag.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// A number with a fraction. A story's own arithmetic keeps it finite.
    Float(f64),
    /// Text.
    String(Arc<str>),
    /// A table from Lua.
    Table(Arc<Table>),
    /// A list from ink.
    List(ListValue),
    /// A place in the story, as ink's `-> knot.stitch` names it.
    Target(Arc<str>),
}

/// Why a value could not be worked out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Trouble {
    Overflow,
    DivisionByZero,
    StringTooLong,
    TooMuchText,
    /// The value, and what was needed in its place, such as "a number".
    Unfit(Value, &'static str),
}

/// A table's entries, in the order in which Lua's `pairs` visits them.
pub type Table = BTreeMap<TableKey, Value>;

/// A key of a [`Table`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TableKey {
    /// As in a list.
    Integer(i64),
    /// As in a record.
    String(Arc<str>),
}

impl Value {
    /// Null, `false`, zero and an empty list are false. All else is true, even the empty string.
    #[inline]
    pub fn is_true(&self) -> bool {
        match *self {
            Value::Null => false,
            Value::Bool(flag) => flag,
            Value::Integer(n) => n != 0,
            Value::Float(x) => x != 0.0,
            Value::List(ref list) => !list.is_empty(),
            Value::String(_) | Value::Table(_) | Value::Target(_) => true,
        }
    }

    /// As `*self = source.clone()`. Writing the commonest kinds in place spares a copy that stalls the processor.
    #[inline(always)]
    pub(crate) fn assign(&mut self, source: &Value) {
        match (self, source) {
            (own, &Value::Integer(n)) => own.set_integer(n),
            (own @ (Value::Null | Value::Bool(_)), &Value::Bool(flag)) => *own = Value::Bool(flag),
            (own @ (Value::Null | Value::Bool(_)), Value::Null) => *own = Value::Null,
            (own, source) => *own = source.clone(),
        }
    }

    #[inline(always)]
    pub(crate) fn set_integer(&mut self, n: i64) {
        if let Value::Integer(own) = self { *own = n } else { *self = Value::Integer(n) }
    }

    /// The value as a counter: null and `false` are 0, `true` is 1, and a float is cut. `None` for any other kind.
    pub fn as_integer(&self) -> Option<i64> {
        self.count().ok()
    }

    /// Whether a save can hold it.
    pub(crate) fn is_storable(&self) -> bool {
        fn fits(value: &Value, depth: usize) -> bool {
            match value {
                Value::Float(x) => x.is_finite(),
                Value::Table(table) => depth < DEEPEST_TABLE && table.values().all(|inner| fits(inner, depth + 1)),
                Value::Null
                | Value::Bool(_)
                | Value::Integer(_)
                | Value::String(_)
                | Value::List(_)
                | Value::Target(_) => true,
            }
        }
        fits(self, 0)
    }

    /// What a message calls it.
    pub(crate) fn described(&self) -> String {
        match self {
            Value::Null => "nothing".to_owned(),
            Value::Bool(flag) => format!("`{flag}`"),
            Value::Integer(_) | Value::Float(_) => format!("the number {self}"),
            Value::String(text) => format!("the text {text:?}"),
            Value::Table(_) => "a table".to_owned(),
            Value::List(list) => format!("the list ({list})"),
            Value::Target(_) => format!("the place `{self}`"),
        }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }
}

/// A string as it is, a number in its shortest decimal form, the names in a list, `-> target`, and `null`, `true`, `false` or `table`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => f.write_str("null"),
            Value::Bool(flag) => flag.fmt(f),
            Value::Integer(n) => n.fmt(f),
            // Adding zero turns -0 into 0.
            Value::Float(x) => (x + 0.0).fmt(f),
            Value::String(text) => f.write_str(text),
            Value::Table(_) => f.write_str("table"),
            Value::List(list) => list.fmt(f),
            Value::Target(name) => write!(f, "-> {name}"),
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Integer(a), Value::Integer(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
            (Value::String(a), Value::String(b)) => Arc::ptr_eq(a, b) || a == b,
            (Value::Table(a), Value::Table(b)) => a == b,
            (Value::List(a), Value::List(b)) => a == b,
            (Value::Target(a), Value::Target(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Value::Null => {}
            Value::Bool(flag) => flag.hash(state),
            Value::Integer(n) => n.hash(state),
            Value::Float(x) => x.to_bits().hash(state),
            Value::String(text) | Value::Target(text) => text.hash(state),
            Value::List(list) => list.hash(state),
            Value::Table(table) => table.hash(state),
        }
    }
}

macro_rules! from {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Value::$variant(value.into())
            }
        }
    )*};
}

from!(bool => Bool, i32 => Integer, i64 => Integer, f64 => Float, &str => String, String => String, Table => Table, ListValue => List);
