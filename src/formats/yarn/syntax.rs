//! What a Yarn file says. Names and words are slices of its source.

use std::ops::Range;

use crate::source::names::is_name_char;
use crate::source::{Source, Span};
use crate::story::Value;

pub(super) struct Node<'a> {
    pub source: &'a Source,
    pub title: &'a str,
    pub subtitle: Option<&'a str>,
    /// A node with any of these is a member of the group that its title names.
    pub when: Vec<Condition<'a>>,
    pub tags: Vec<&'a str>,
    /// Whether its visits are counted, if its header says.
    pub is_tracked: Option<bool>,
    pub body: Vec<Statement<'a>>,
    /// Its `===`.
    pub end: Span,
}

pub(super) struct Statement<'a> {
    pub span: Span,
    pub action: Action<'a>,
}

pub(super) enum Action<'a> {
    Say(Speech<'a>),
    Options(Vec<Item<'a>>),
    LineGroup(Vec<Item<'a>>),
    /// `if` or `once`, and what follows. The first whose condition holds is played.
    Branches(Vec<Branch<'a>>),
    Set(Variable<'a>, Expression<'a>),
    /// With the name of a type, if there is an `as`.
    Declare(Variable<'a>, Expression<'a>, Option<&'a str>),
    Enum(&'a str, Vec<Case<'a>>),
    Call(Expression<'a>),
    Jump(Target<'a>),
    Detour(Target<'a>),
    Return,
    Stop,
    /// The seconds.
    Wait(Expression<'a>),
    /// One for the game.
    Command(Text<'a>),
}

#[derive(Clone, Copy)]
pub(super) struct Variable<'a> {
    /// Without its `$`.
    pub name: &'a str,
    pub span: Span,
}

pub(super) struct Speech<'a> {
    pub text: Text<'a>,
    pub condition: Option<Box<Condition<'a>>>,
    /// Without their `#`.
    pub tags: Vec<&'a str>,
}

/// An option, or one of a line group.
pub(super) struct Item<'a> {
    pub span: Span,
    pub speech: Speech<'a>,
    pub body: Vec<Statement<'a>>,
}

pub(super) struct Branch<'a> {
    pub condition: Condition<'a>,
    pub body: Vec<Statement<'a>>,
}

/// With neither part, it always holds.
pub(super) struct Condition<'a> {
    pub span: Span,
    pub is_once: bool,
    pub test: Option<Expression<'a>>,
}

pub(super) struct Case<'a> {
    pub name: &'a str,
    pub raw: Option<Expression<'a>>,
}

pub(super) enum Target<'a> {
    Named(&'a str),
    Computed(Expression<'a>),
}

pub(super) struct Text<'a> {
    /// With its escapes, markup and braces.
    pub written: &'a str,
    /// Each with its place in `written`, braces included.
    pub values: Vec<(Range<usize>, Expression<'a>)>,
}

/// Its terms in postfix order, so that no pass recurses on one. It is never empty.
pub(super) struct Expression<'a>(pub Vec<Term<'a>>);

pub(super) struct Term<'a> {
    /// With its operands.
    pub span: Span,
    pub kind: Kind<'a>,
}

pub(super) enum Kind<'a> {
    Literal(Value),
    /// Without its `$`.
    Variable(&'a str),
    /// An enum, unless it is left to be inferred, and one of its cases.
    Member(Option<&'a str>, &'a str),
    /// A function, and how many arguments it is given.
    Call(&'a str, usize),
    Not,
    Negate,
    Binary(Operator),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Condition<'_> {
    pub fn always(span: Span) -> Self {
        Self { span, is_once: false, test: None }
    }

    /// How particular it is, as saliency ranks it.
    pub fn complexity(&self) -> usize {
        let is_logic = |term: &&Term<'_>| {
            matches!(term.kind, Kind::Not | Kind::Binary(Operator::And | Operator::Or | Operator::Xor))
        };
        usize::from(self.is_once) + self.test.as_ref().map_or(0, |test| 1 + test.0.iter().filter(is_logic).count())
    }
}

impl<'a> Text<'a> {
    /// What stands before, between and after its values.
    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        let starts = std::iter::once(0).chain(self.values.iter().map(|(range, _)| range.end));
        let ends = self.values.iter().map(|(range, _)| range.start).chain([self.written.len()]);
        starts.zip(ends).map(|(start, end)| &self.written[start..end])
    }

    /// The names after each `$` that stands outside braces.
    pub fn bare_variables(&self) -> impl Iterator<Item = &'a str> {
        let after_signs = self.words().flat_map(|words| words.split('$').skip(1));
        after_signs.filter_map(|after| after.split(|c| !is_name_char(c)).next())
    }
}

impl Target<'_> {
    /// Unless it is worked out.
    pub fn title(&self) -> Option<&str> {
        match self {
            Target::Named(title) => Some(title),
            Target::Computed(title) => title.literal()?.as_str(),
        }
    }
}

impl<'a> Speech<'a> {
    /// The first tag that starts so, such as `line:`.
    pub fn tag(&self, prefix: &str) -> Option<&'a str> {
        self.tags.iter().copied().find(|tag| tag.starts_with(prefix))
    }
}

impl<'a> Expression<'a> {
    /// The outermost term.
    pub fn root(&self) -> &Term<'a> {
        &self.0[self.0.len() - 1]
    }

    pub fn literal(&self) -> Option<&Value> {
        if let Kind::Literal(value) = &self.root().kind { Some(value) } else { None }
    }

    /// The variables that it reads.
    pub fn variables(&self) -> impl Iterator<Item = Variable<'a>> {
        self.0.iter().filter_map(|term| match term.kind {
            Kind::Variable(name) => Some(Variable { name, span: term.span }),
            _ => None,
        })
    }
}

impl<'a> Statement<'a> {
    /// The lines or options that it has itself.
    pub fn speeches(&self) -> impl Iterator<Item = &Speech<'a>> {
        let (own, items) = match &self.action {
            Action::Say(speech) => (Some(speech), &[][..]),
            Action::Options(items) | Action::LineGroup(items) => (None, &items[..]),
            _ => (None, &[][..]),
        };
        own.into_iter().chain(items.iter().map(|item| &item.speech))
    }
}

/// Visits each statement and all within it, in the order of the source.
pub(super) fn walk<'n, 'a>(body: &'n [Statement<'a>], visit: &mut impl FnMut(&'n Statement<'a>)) {
    for statement in body {
        visit(statement);
        match &statement.action {
            Action::Options(items) | Action::LineGroup(items) => items.iter().for_each(|item| walk(&item.body, visit)),
            Action::Branches(branches) => branches.iter().for_each(|branch| walk(&branch.body, visit)),
            _ => {}
        }
    }
}

impl Kind<'_> {
    /// How many operands it takes.
    pub fn arity(&self) -> usize {
        match *self {
            Kind::Literal(_) | Kind::Variable(_) | Kind::Member(..) => 0,
            Kind::Not | Kind::Negate => 1,
            Kind::Binary(_) => 2,
            Kind::Call(_, count) => count,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Number,
    String,
    Bool,
    /// An index into the story's enums.
    Enum(usize),
}
