//! An intfic block as it was written. Every `&str` is a slice of the source, and so knows its place.

use crate::story::{Binary, Style};

pub(super) struct Block<'a> {
    pub name: &'a str,
    /// Each with its whole line.
    pub statements: Vec<(&'a str, Statement<'a>)>,
    pub options: Vec<Choice<'a>>,
}

pub(super) enum Statement<'a> {
    Text(&'a str, Style),
    SetFlag(&'a str, bool),
    Add(&'a str, i64),
    Jump(&'a str),
    If(Box<Conditional<'a>>),
}

pub(super) struct Conditional<'a> {
    pub condition: Condition<'a>,
    pub then: Option<Statement<'a>>,
    pub otherwise: Option<Statement<'a>>,
}

pub(super) struct Condition<'a> {
    pub variable: &'a str,
    /// `None` tests a flag.
    pub comparison: Option<(Binary, i64)>,
}

pub(super) struct Choice<'a> {
    pub line: &'a str,
    pub conditions: Vec<Condition<'a>>,
    pub text: &'a str,
    pub keywords: &'a str,
    pub target: &'a str,
}

impl<'a> Statement<'a> {
    /// Visits the statement and all those within it, each before its branches.
    pub fn walk(&self, visit: &mut impl FnMut(&Statement<'a>)) {
        visit(self);
        if let Statement::If(conditional) = self {
            conditional.then.iter().chain(&conditional.otherwise).for_each(|branch| branch.walk(visit));
        }
    }
}
