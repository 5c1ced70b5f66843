//! What ink's files say. All the files of a story go into one [`Script`], since they share their names.
//!
//! Whatever defines or uses a name is also in a flat table, so that names are resolved without a walk of the tree.

use crate::source::{FileId, Span};

/// An index into [`Script::places`].
pub(super) type PlaceId = usize;
/// An index into [`Script::references`].
pub(super) type ReferenceId = usize;

/// The place that holds all the others: the lines before the first knot.
pub(super) const TOP: PlaceId = 0;

#[derive(Default)]
pub(super) struct Script {
    /// In the order of the source, so a knot's stitches and labels follow it directly.
    pub places: Vec<Place>,
    pub flows: Vec<Flow>,
    pub includes: Vec<Include>,
    pub references: Vec<Reference>,
    /// Each flow's parameters are together, and in order.
    pub locals: Vec<Local>,
    pub globals: Vec<Global>,
    pub lists: Vec<ListDefinition>,
    pub externals: Vec<External>,
    /// What a check must prove never to be true, each with its source. `None` after an error.
    pub rules: Vec<(FileId, Option<Expression>)>,
    /// Whether some of it could not be read, so that what seems to be missing may only have been skipped.
    pub is_garbled: bool,
    pub has_threads: bool,
    pub has_fractions: bool,
}

/// Something that can be diverted to and counted.
pub(super) struct Place {
    pub name: Span,
    pub kind: PlaceKind,
    /// The stitch or knot that it lies in, or [`TOP`].
    pub parent: PlaceId,
    /// Indices into [`Script::locals`].
    pub parameters: std::ops::Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PlaceKind {
    Top,
    Knot,
    Function,
    Stitch,
    /// The name of a choice or a gather.
    Label,
}

/// The top of the main file, a knot, a function or a stitch.
pub(super) struct Flow {
    pub place: PlaceId,
    pub body: Weave,
}

pub(super) struct Include {
    pub file: Span,
    /// The file's lines before its first knot, once it has been read.
    pub body: Weave,
}

/// A name, or several with dots between, where it is used.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub path: Span,
    /// The flow that it stands in.
    pub from: PlaceId,
    pub role: Role,
    pub is_in_a_string: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Value,
    Assigned,
    /// In a list that is written out.
    Item,
    Called {
        arguments: usize,
    },
    Diverted {
        arguments: usize,
    },
    /// After the arrow of a divert target that is a value.
    Target,
    /// The same, as the argument of `READ_COUNT`.
    Counted,
    /// The same, as the argument of `TURNS_SINCE`.
    Timed,
}

/// A parameter or a temporary.
pub(super) struct Local {
    pub name: Span,
    pub flow: PlaceId,
    pub is_parameter: bool,
    pub by_reference: bool,
    /// Whether it is a parameter that is marked with `->`.
    pub is_target: bool,
}

/// A `VAR` or a `CONST`.
pub(super) struct Global {
    pub name: Span,
    pub is_constant: bool,
    /// `None` after an error.
    pub value: Option<Expression>,
}

pub(super) struct ListDefinition {
    pub name: Span,
    pub items: Vec<ItemDefinition>,
}

pub(super) struct ItemDefinition {
    pub name: Span,
    pub value: i32,
    /// Whether the list's variable starts with it.
    pub is_held: bool,
}

pub(super) struct External {
    pub name: Span,
    pub parameters: usize,
}

/// Choices and gathers of one depth, and what stands between them.
pub(super) type Weave = Vec<Statement>;

pub(super) enum Statement {
    /// A line of words and nothing else, which most are.
    Words(Span),
    /// A line that is one plain divert.
    Divert(Divert),
    Line(Span, Content),
    /// A line that starts with `~`.
    Logic(Span, Box<Logic>),
    Choice(Box<Choice>),
    Gather(Span, Option<PlaceId>),
    Deeper(Weave),
    /// An index into [`Script::includes`].
    Include(usize),
    /// It does nothing where it stands.
    Declaration,
    Todo,
}

pub(super) struct Choice {
    pub span: Span,
    pub label: Option<PlaceId>,
    pub is_sticky: bool,
    pub conditions: Vec<Expression>,
    /// Before the square brackets: shown in the option, and again once it is picked.
    pub start: Content,
    /// Within the square brackets.
    pub only_offered: Content,
    /// After them, up to any divert.
    pub only_picked: Content,
    pub diverts: Content,
}

impl Choice {
    /// Whether it is never shown, and is taken when no other is left.
    pub fn is_fallback(&self) -> bool {
        self.start.is_empty() && self.only_offered.is_empty() && self.only_picked.is_empty()
    }
}

pub(super) enum Logic {
    Return(Option<Expression>),
    Assign(ReferenceId, Expression),
    /// `+=`, `-=`, `++` or `--`.
    Change(ReferenceId, Operator, Expression),
    Call(Expression),
}

/// A line, or a part of one.
pub(super) type Content = Vec<Part>;

pub(super) enum Part {
    /// Neighbouring words are one text, with a comment or a backslash cut out.
    Words(Span),
    /// The space that a divert puts after the words before it.
    Space,
    LineBreak,
    Glue,
    /// Starts a tag, which runs up to the next tag or divert, or to the end of its content.
    Tag,
    /// Its span takes in the braces.
    Print(Box<Expression>),
    Conditional(Box<Conditional>),
    Sequence(Box<Sequence>),
    /// A branch of several lines.
    Block(Weave),
    Divert(Box<Divert>),
}

pub(super) struct Conditional {
    /// From `{` to `}`.
    pub span: Span,
    /// With one, a branch is taken if its test equals it.
    pub subject: Option<Expression>,
    /// Only the last may lack a test.
    pub branches: Vec<(Option<Expression>, Content)>,
}

pub(super) struct Sequence {
    /// From `{` to `}`.
    pub span: Span,
    pub ending: Ending,
    pub is_shuffled: bool,
    pub alternatives: Vec<Content>,
}

/// What a sequence does once it has shown all of its alternatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Stopping,
    Cycle,
    Once,
}

pub(super) struct Divert {
    pub span: Span,
    pub kind: DivertKind,
    /// Without one, `->->` goes back, and `->` is the `-> DONE` that ends the top of the story.
    pub target: Option<ReferenceId>,
    pub arguments: Vec<Expression>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DivertKind {
    Plain,
    Tunnel,
    Thread,
    /// `->->`
    Onwards,
}

pub(super) struct Expression {
    pub span: Span,
    pub kind: ExpressionKind,
}

pub(super) enum ExpressionKind {
    Whole(i32),
    Fraction(f32),
    Bool(bool),
    String(Content),
    Name(ReferenceId),
    Target(ReferenceId),
    List(std::ops::Range<ReferenceId>),
    Call(ReferenceId, Vec<Expression>),
    Not(Box<Expression>),
    Negate(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Has,
    HasNot,
    Intersect,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Expression {
    /// Whether it, or any expression within it, passes the test.
    pub fn any(&self, test: &impl Fn(&Expression) -> bool) -> bool {
        test(self)
            || match &self.kind {
                ExpressionKind::String(content) => any_expression(content, test),
                ExpressionKind::Call(_, arguments) => arguments.iter().any(|argument| argument.any(test)),
                ExpressionKind::Not(operand) | ExpressionKind::Negate(operand) => operand.any(test),
                ExpressionKind::Binary(_, operands) => operands.iter().any(|operand| operand.any(test)),
                _ => false,
            }
    }
}

/// Whether any expression in the content, outside its blocks and diverts, passes the test.
pub(super) fn any_expression(content: &[Part], test: &impl Fn(&Expression) -> bool) -> bool {
    content.iter().any(|part| match part {
        Part::Print(value) => value.any(test),
        Part::Conditional(conditional) => {
            let mut tests = conditional.branches.iter().flat_map(|(own, _)| own).chain(&conditional.subject);
            tests.any(|own| own.any(test)) || part.branches().any(|branch| any_expression(branch, test))
        }
        _ => part.branches().any(|branch| any_expression(branch, test)),
    })
}

impl Part {
    pub fn span(&self) -> Option<Span> {
        match self {
            Part::Words(span) => Some(*span),
            Part::Print(value) => Some(value.span),
            Part::Conditional(conditional) => Some(conditional.span),
            Part::Sequence(sequence) => Some(sequence.span),
            Part::Divert(divert) => Some(divert.span),
            Part::Space | Part::LineBreak | Part::Glue | Part::Tag | Part::Block(_) => None,
        }
    }

    /// Whether it, or any part in its branches, passes the test. The lines of a block are not looked into.
    pub fn any(&self, test: &impl Fn(&Part) -> bool) -> bool {
        test(self) || self.branches().flatten().any(|part| part.any(test))
    }

    /// The branches of a conditional or the alternatives of a sequence.
    pub fn branches(&self) -> impl Iterator<Item = &Content> {
        let (tested, untested): (&[_], &[_]) = match self {
            Part::Conditional(conditional) => (&conditional.branches, &[]),
            Part::Sequence(sequence) => (&[], &sequence.alternatives),
            _ => (&[], &[]),
        };
        tested.iter().map(|(_, content)| content).chain(untested)
    }
}

impl Script {
    /// The knot, function or stitch that the place is or lies in, or [`TOP`].
    pub fn flow_of(&self, place: PlaceId) -> PlaceId {
        if self.places[place].kind == PlaceKind::Label { self.places[place].parent } else { place }
    }

    /// The place, and then all that it lies in but [`TOP`].
    pub fn outwards(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> + use<'_> {
        std::iter::successors(Some(place), |&inner| Some(self.places[inner].parent)).take_while(|&each| each != TOP)
    }
}

impl Statement {
    pub fn is_inert(&self) -> bool {
        matches!(self, Statement::Declaration | Statement::Todo)
    }
}
