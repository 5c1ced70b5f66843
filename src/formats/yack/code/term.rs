//! An expression of the built-in language, as a tree.

use crate::story::{Binary, Unary, Value};

/// A run of this many operators is worked out in parts, to stay within the machine's depth.
pub(crate) const LONGEST_CHAIN: usize = 32;

#[derive(Debug)]
pub(crate) enum Term<'a> {
    Literal(Value),
    Variable(&'a str),
    /// `++` or `--`.
    Step {
        variable: &'a str,
        by: i64,
        gives_old: bool,
    },
    Unary(Unary, Box<Term<'a>>),
    /// Operators that apply from left to right. A long sum is flat, so that it takes no stack.
    Chain(Box<Term<'a>>, Vec<(Operator, Term<'a>)>),
    If(Box<[Term<'a>; 3]>),
    Call(Call<'a>),
    /// Only the search for words makes these.
    Sentence(Box<Sentence<'a>>),
}

#[derive(Debug)]
pub(crate) struct Call<'a> {
    pub function: &'a str,
    pub arguments: Vec<Term<'a>>,
    pub written: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operator {
    Binary(Binary),
    And,
    Or,
}

/// A string that is joined from words and values.
#[derive(Debug, Default)]
pub(crate) struct Sentence<'a> {
    /// The number in `SAY(123, "…")`.
    pub id: Option<String>,
    pub parts: Vec<Part<'a>>,
}

#[derive(Debug)]
pub(crate) enum Part<'a> {
    Words(String),
    /// With what a translator may call it.
    Value(String, Term<'a>),
}

impl Term<'_> {
    /// Whether it is one expression of the machine: it changes nothing, asks nobody, and needs no temporaries.
    pub fn is_pure(&self) -> bool {
        match self {
            Term::Literal(_) | Term::Variable(_) => true,
            Term::Step { .. } | Term::Call(_) | Term::Sentence(_) => false,
            Term::Unary(_, operand) => operand.is_pure(),
            Term::Chain(first, rest) => {
                rest.len() < LONGEST_CHAIN && first.is_pure() && rest.iter().all(|(_, term)| term.is_pure())
            }
            Term::If(parts) => parts.iter().all(Term::is_pure),
        }
    }
}
