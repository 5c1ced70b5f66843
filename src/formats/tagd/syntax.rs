//! A world as its files state it, with all imports read.

pub(super) use super::name::Name;
use super::vocabulary::Vocabulary;
use crate::source::Span;
use crate::source::names::fold_case;
use crate::story::{Binary, Value};

/// A tab, or one of Unicode's space separators.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub(super) fn is_space_or_break(c: char) -> bool {
    c == '\n' || is_space(c)
}

pub(super) fn coordinates(text: &str) -> Option<[i64; 3]> {
    let mut parts = text.split('.').map(|part| part.trim_matches(is_space).parse().ok());
    let position = [parts.next()??, parts.next()??, parts.next()??];
    parts.next().is_none().then_some(position)
}

pub(super) fn spell_coordinates([x, y, z]: [i64; 3]) -> String {
    format!("{x}.{y}.{z}")
}

/// The form in which a room's names and coordinates are compared.
pub(super) fn room_key(name: &str) -> String {
    coordinates(name).map_or_else(|| fold_case(name).replace(is_space, "_"), spell_coordinates)
}

/// `NAME|NAME.ID`. Only `exit(ID)` has no name.
#[derive(Clone, Debug)]
pub(super) struct Names {
    pub names: Vec<Name>,
    pub id: Option<Name>,
    pub span: Span,
}

impl Names {
    /// The first name and the ID, which tell items and exits apart.
    pub fn written(&self) -> String {
        self.names.first().into_iter().chain(&self.id).map(|part| &*part.text).collect::<Vec<_>>().join(".")
    }

    pub fn key(&self) -> String {
        fold_case(&self.written())
    }
}

#[derive(Default)]
pub(super) struct World {
    pub vocabulary: Vocabulary,
    pub title: Vec<Name>,
    pub author: Vec<Name>,
    pub start_room: Option<Name>,
    pub variables: Vec<Declaration>,
    pub rooms: Vec<Room>,
    /// Every item that is mentioned, with or without a block.
    pub items: Vec<Item>,
    pub actions: Vec<Attempt>,
    pub exits: Vec<Attempt>,
    pub reads_turn: bool,
    /// Whether a fault has cost a file or a block, so that a warning of something missing may only be its echo.
    pub is_incomplete: bool,
}

pub(super) struct Declaration {
    pub variable: Name,
    pub value: Operand,
}

pub(super) struct Room {
    /// Its coordinates, if it has any, and then its names.
    pub names: Vec<Name>,
    pub position: Option<[i64; 3]>,
    pub description: Text,
    pub first_enter: Option<Text>,
    pub items: Vec<Listed<ItemId>>,
    pub exits: Vec<Listed<Names>>,
}

impl Room {
    /// Its first name, or else its coordinates.
    pub fn name(&self) -> &Name {
        self.names.get(usize::from(self.position.is_some())).unwrap_or(&self.names[0])
    }
}

/// An index into [`World::items`].
pub(super) type ItemId = usize;

pub(super) struct Item {
    /// As in its block, or else as first mentioned.
    pub names: Names,
    /// From its block and from every list.
    pub aliases: Vec<Name>,
    pub has_block: bool,
    pub allow_take: bool,
    pub handlers: Vec<(Name, Text)>,
    pub uses: Uses,
}

/// What the world's lists, conditions and effects do with an item.
#[derive(Default)]
pub(super) struct Uses {
    pub listed: bool,
    pub gained: bool,
    pub dropped: bool,
    pub disappears: bool,
    /// Where it is first required, lost or made to disappear.
    pub needed_at: Option<Span>,
}

/// An action or an exit block.
pub(super) struct Attempt {
    pub names: Names,
    pub conditions: Vec<Condition>,
    pub effects: Vec<(Effect, Span)>,
    pub succeed: Text,
    pub fail: Text,
    pub new_location: Option<Name>,
}

pub(super) enum Effect {
    Gain(ItemId),
    Lose(ItemId),
    Drop(ItemId),
    Disappear(ItemId),
    Visit(String),
}

pub(super) struct Condition {
    pub test: Test,
    pub negated: bool,
    pub span: Span,
}

impl Condition {
    /// Whether it holds a sum, which may overflow or divide by zero.
    pub fn may_fail(&self) -> bool {
        matches!(&self.test, Test::Compare(_, _, operand) if operand.may_fail())
    }
}

pub(super) enum Test {
    Carried(Vec<ItemId>),
    Here(Vec<ItemId>),
    In(Name, Vec<ItemId>),
    Compare(Name, Binary, Operand),
}

pub(super) enum Operand {
    Constant(Value),
    /// A bare variable, which a change reads only in the second pass.
    Variable(Name),
    /// `!(VARIABLE)!`.
    Shown(Name),
    Negated(Box<Operand>),
    /// A number, and what is done to it from left to right.
    Sum(Box<Operand>, Vec<(Binary, Operand)>),
}

impl Operand {
    /// Whether working it out can overflow or divide by zero.
    pub fn may_fail(&self) -> bool {
        matches!(self, Operand::Negated(_) | Operand::Sum(..))
    }
}

/// A text, or a branch of one.
#[derive(Default)]
pub(super) struct Text {
    pub parts: Vec<Part>,
    pub span: Span,
}

pub(super) enum Part {
    Words(String),
    Value(Operand, Span),
    Change(Box<Change>),
    Either(Box<Either<Text>>),
}

pub(super) struct Change {
    pub variable: Name,
    /// `None` for `=`.
    pub operator: Option<Binary>,
    pub operand: Operand,
    pub span: Span,
}

/// `$(CONDITION;THEN|ELSE)$`.
pub(super) struct Either<T> {
    pub condition: Condition,
    pub then: T,
    pub otherwise: T,
}

/// A part of an `items` or `exits` list.
pub(super) enum Listed<T> {
    Entry(T),
    Either(Box<Either<Vec<Listed<T>>>>),
}

impl<T> Listed<T> {
    /// Visits the conditions of a list, at any depth.
    pub fn conditions<'a>(list: &'a [Self], visit: &mut impl FnMut(&'a Condition)) {
        for listed in list {
            if let Listed::Either(either) = listed {
                visit(&either.condition);
                Self::conditions(&either.then, visit);
                Self::conditions(&either.otherwise, visit);
            }
        }
    }
}

/// The variables that the engine provides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Special {
    Turn,
    Random,
    YesNo,
    PlayerName,
    GameOver,
    WriteTo,
}

impl Special {
    pub const ALL: [(Special, &str); 6] = [
        (Special::Turn, "_turn"),
        (Special::Random, "_random"),
        (Special::YesNo, "_yesno"),
        (Special::PlayerName, "_name"),
        (Special::GameOver, "_game_over"),
        (Special::WriteTo, "_write_to"),
    ];

    pub fn named(name: &str) -> Option<Special> {
        Self::ALL.iter().find(|special| special.1 == name).map(|special| special.0)
    }

    /// The least and the greatest value, if each read is a draw.
    pub fn range(self) -> Option<(i64, i64)> {
        match self {
            Special::Random => Some((1, 100)),
            Special::YesNo => Some((0, 1)),
            Special::Turn | Special::PlayerName | Special::GameOver | Special::WriteTo => None,
        }
    }

    pub fn is_read_only(self) -> bool {
        self == Special::Turn || self.range().is_some()
    }
}
