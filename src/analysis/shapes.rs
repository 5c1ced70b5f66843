//! Which values each cell and expression may have.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::cells::Cells;
use super::inputs::{parts, touched, written};
use crate::story::{Addr, Binary, Compiled, Draw, Expr, ExprId, Id, Language, List, Op, Purpose, Unary, Value, VarId};

/// How many possible values are kept one by one.
const MOST_VALUES: usize = 16;
/// To be added to this often is endless counting, whose overflow is not sought.
const ENDLESS: f64 = 1e6;
/// How large a number from the game is taken to be.
const GAMES_SIZE: f64 = 1e9;
/// From this size on, arithmetic may overflow.
pub(super) const RISKY_SIZE: f64 = 4e18;
/// After so many changes, a cell's bounds are given up; after four times as many, its size.
const MOST_CHANGES: u32 = 4;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Shape {
    /// All that it can be, if they are few.
    pub values: Option<Vec<Value>>,
    pub text: bool,
    pub table: bool,
    /// The bounds of what arithmetic reads. `low` is above `high` if it is never a number.
    pub low: f64,
    pub high: f64,
    /// How large a number or how long a text it can be, short of endless counting.
    pub size: f64,
}

impl Shape {
    const NEVER: Shape =
        Shape { values: Some(Vec::new()), text: false, table: false, low: f64::MAX, high: f64::MIN, size: 0.0 };
    const FROM_THE_GAME: Shape =
        Shape { values: None, text: true, table: false, low: f64::NEG_INFINITY, high: f64::INFINITY, size: GAMES_SIZE };
    const FROM_LUA: Shape = Shape { values: None, table: true, size: f64::INFINITY, ..Shape::FROM_THE_GAME };

    fn of(values: impl IntoIterator<Item = Value>) -> Self {
        values.into_iter().fold(Shape::NEVER, |all, value| {
            let one = match (&value, value.number()) {
                (_, Ok(number)) => Shape::between(number, number),
                (Value::String(text), _) => Shape { text: true, size: text.len() as f64, ..Shape::NEVER },
                _ => Shape { table: true, ..Shape::NEVER },
            };
            all.or(&Shape { values: Some(vec![value]), ..one })
        })
    }

    fn between(low: f64, high: f64) -> Self {
        Shape { values: None, text: false, table: false, low, high, size: low.abs().max(high.abs()) }
    }

    fn flag() -> Self {
        Shape::of([false.into(), true.into()])
    }

    fn or(mut self, other: &Shape) -> Self {
        self.values = self.values.zip(other.values.as_ref()).and_then(|(mut values, others)| {
            for other in others {
                if !values.contains(other) {
                    values.push(other.clone());
                }
            }
            (values.len() <= MOST_VALUES).then_some(values)
        });
        (self.text, self.table) = (self.text || other.text, self.table || other.table);
        (self.low, self.high, self.size) =
            (self.low.min(other.low), self.high.max(other.high), self.size.max(other.size));
        self
    }

    pub fn may_be(&self, truth: bool) -> bool {
        self.values.as_ref().is_none_or(|values| values.iter().any(|value| value.is_true() == truth))
    }

    pub fn is_bounded(&self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    pub fn is_always_a_number(&self) -> bool {
        !self.text && !self.table
    }

    /// Its one value, if that is a whole number.
    pub fn integer(&self) -> Option<i64> {
        if let Some(&[Value::Integer(n)]) = self.values.as_deref() { Some(n) } else { None }
    }
}

/// Works out the shapes of one instruction's expressions at a time.
pub(super) struct Shapes<'a> {
    story: &'a Compiled,
    cells: &'a Cells,
    of_cells: &'a [Shape],
    at: Addr,
    known: HashMap<ExprId, Shape>,
}

impl<'a> Shapes<'a> {
    pub fn new(story: &'a Compiled, cells: &'a Cells, of_cells: &'a [Shape]) -> Self {
        Self { story, cells, of_cells, at: Addr(0), known: HashMap::default() }
    }

    pub fn at(&mut self, at: Addr) -> &mut Self {
        if at != self.at {
            (self.at, self.known) = (at, HashMap::default());
        }
        self
    }

    pub fn of(&mut self, expr: ExprId) -> Shape {
        if let Some(known) = self.known.get(&expr) {
            return known.clone();
        }
        let story = self.story;
        let mut any_of = |parts: &[ExprId], start: Shape| parts.iter().fold(start, |all, &part| all.or(&self.of(part)));
        let shape = match &story[expr] {
            Expr::Constant(value) => return Shape::of([value.clone()]),
            Expr::Variable(variable) => return self.of_cells[self.cells.read(self.at, *variable)].clone(),
            Expr::Has(_) => return Shape::flag(),
            Expr::All(parts) | Expr::Any(parts) if parts.is_empty() => Shape::flag(),
            Expr::All(parts) => self.first_that_is(false, parts),
            Expr::Any(parts) => self.first_that_is(true, parts),
            Expr::If(_, a, b) => any_of(&[*a, *b], Shape::NEVER),
            case @ Expr::Case(..) => any_of(&parts(case), Shape::NEVER),
            Expr::Apply(_, parts) => {
                let given = any_of(parts, Shape::NEVER);
                Shape { table: given.table, size: given.size.max(GAMES_SIZE), ..Shape::FROM_THE_GAME }
            }
            Expr::Unary(operator, a) => unary(*operator, self.of(*a)),
            Expr::Binary(operator, a, b) => binary(*operator, &self.of(*a), &self.of(*b), self.is_stored_back(*a)),
        };
        self.known.insert(expr, shape.clone());
        shape
    }

    fn first_that_is(&mut self, truth: bool, parts: &[ExprId]) -> Shape {
        let mut all = Shape::NEVER;
        for (index, &part) in parts.iter().enumerate() {
            let shape = self.of(part);
            all = match &shape.values {
                Some(values) if index + 1 < parts.len() => {
                    all.or(&Shape::of(values.iter().filter(|value| value.is_true() == truth).cloned()))
                }
                _ => all.or(&shape),
            };
            if !shape.may_be(!truth) {
                break;
            }
        }
        all
    }

    /// Whether this is just the variable that the instruction sets.
    fn is_stored_back(&self, expr: ExprId) -> bool {
        match self.story[expr] {
            Expr::Unary(Unary::Count | Unary::LenientCount | Unary::Number, inner) => self.is_stored_back(inner),
            Expr::Variable(variable) => written(self.story, self.story[self.at]) == Some(variable),
            _ => false,
        }
    }

    /// Whether the instruction may fail at this expression, and the code that it was compiled from then succeed.
    pub fn may_fall_back(&mut self, expr: ExprId) -> bool {
        let story = self.story;
        let is_rare = story.fallbacks.contains_key(&self.at)
            && match story[expr] {
                Expr::Unary(Unary::Number, a) => self.of(a).text,
                Expr::Binary(Binary::Divide | Binary::Remainder, _, b) => self.of(b).may_be(false),
                Expr::Binary(..) | Expr::Unary(Unary::Negate, _) => self.of(expr).size >= RISKY_SIZE,
                Expr::Apply(..) => true,
                _ => false,
            };
        is_rare
            || (story.fallbacks.contains_key(&self.at)
                && parts(&story[expr]).into_iter().any(|part| self.may_fall_back(part)))
    }

    /// What the instruction stores.
    fn stored(&mut self) -> Shape {
        let text = |size| Shape { values: None, text: true, size, ..Shape::NEVER };
        match self.story[self.at] {
            Op::Set(_, value) if self.may_fall_back(value) => Shape::FROM_LUA,
            Op::Set(_, value) => self.of(value),
            Op::Draw(_, draw) => match self.story[draw] {
                Draw::Odds(_) => Shape::flag(),
                Draw::Between(a, b) => Shape { values: None, text: false, table: false, ..self.of(a).or(&self.of(b)) },
            },
            Op::Compose(..) | Op::Read(_) => text(ENDLESS),
            Op::Run(script) if self.story[script].language == Language::Lua => match self.story[script].purpose {
                Purpose::Condition(_) => Shape::FROM_THE_GAME,
                Purpose::Text(_) | Purpose::Statement => Shape::FROM_LUA,
            },
            _ => Shape::FROM_THE_GAME,
        }
    }
}

fn unary(operator: Unary, a: Shape) -> Shape {
    match (&a.values, operator) {
        (Some(values), _) => Shape::of(values.iter().filter_map(|value| operator.apply(value).ok())),
        (None, Unary::Not | Unary::Flag | Unary::Present) => Shape::flag(),
        (None, Unary::Number) => Shape { text: false, table: false, ..a },
        (None, Unary::Negate) => Shape { size: a.size, ..Shape::between(-a.high, -a.low) },
        (None, Unary::LenientCount) if a.text => {
            Shape { text: false, size: a.size.max(GAMES_SIZE), ..Shape::FROM_THE_GAME }
        }
        (None, Unary::Count | Unary::LenientCount) => {
            Shape { size: a.size, ..Shape::between(a.low.trunc(), a.high.trunc()) }
        }
    }
}

fn binary(operator: Binary, a: &Shape, b: &Shape, counts_on: bool) -> Shape {
    let (unbounded, negative) = (Shape::between(f64::NEG_INFINITY, f64::INFINITY), a.low < 0.0 || b.low < 0.0);
    let shape = match operator {
        Binary::Add | Binary::Subtract => {
            let (low, high) = if operator == Binary::Add { (b.low, b.high) } else { (-b.high, -b.low) };
            let size = match (a.is_bounded() && !a.text, b.is_bounded() && !b.text) {
                (false, step_is_bounded) if step_is_bounded || counts_on => a.size.max(b.size * ENDLESS),
                (true, false) => b.size.max(a.size * ENDLESS),
                _ => a.size + b.size,
            };
            let text = operator == Binary::Add && (a.text || b.text);
            match a.low > a.high || b.low > b.high {
                true => Shape { values: None, text, size, ..Shape::NEVER },
                false => Shape { text, size, ..Shape::between(a.low + low, a.high + high) },
            }
        }
        Binary::Multiply => {
            let size = a.size.max(1.0) * b.size.max(1.0);
            let most = a.low.abs().max(a.high.abs()).max(1.0) * b.low.abs().max(b.high.abs()).max(1.0);
            Shape { size, ..Shape::between(if negative { -most } else { 0.0 }, most) }
        }
        Binary::Divide => Shape { size: a.size, low: if negative { unbounded.low } else { 0.0 }, ..unbounded },
        Binary::Remainder => {
            let most = b.low.abs().max(b.high.abs());
            Shape { size: a.size.min(b.size), ..Shape::between(if a.low < 0.0 { -most } else { 0.0 }, most) }
        }
        _ => Shape::flag(),
    };
    let (Some(left), Some(right)) = (&a.values, &b.values) else { return shape };
    let results: Vec<_> = left.iter().flat_map(|a| right.iter().map(|b| operator.apply(a, b))).collect();
    let exact = Shape::of(results.iter().flatten().cloned());
    // The size must still show an overflow, although that leaves no value.
    if results.iter().all(Result::is_ok) { exact } else { Shape { size: shape.size, ..exact } }
}

pub(super) fn of_cells(story: &Compiled, cells: &Cells, is_the_games: &List<VarId, bool>, repeats: bool) -> Vec<Shape> {
    let mut shapes = vec![Shape::NEVER; cells.writers.len()];
    for (id, variable) in story.variables.iter() {
        shapes[id.index()] =
            if is_the_games[id] { Shape::FROM_THE_GAME } else { Shape::of([variable.initial.clone()]) };
    }
    for id in [VarId::RUN_SETUP, VarId::KEEP_MARKS].into_iter().filter(|_| repeats) {
        shapes[id.index()] = Shape::flag().or(&shapes[id.index()]);
    }
    for &op in &story.ops.0 {
        if let Op::Run(script) = op
            && story[script].purpose == Purpose::Statement
        {
            let any = if story[script].language == Language::Lua { Shape::FROM_LUA } else { Shape::FROM_THE_GAME };
            touched(story, op).into_iter().for_each(|id| shapes[id.index()] = any.clone().or(&shapes[id.index()]));
        }
    }

    let mut pending: VecDeque<usize> = (0..shapes.len()).collect();
    let (mut is_pending, mut changes) = (vec![true; shapes.len()], vec![0; shapes.len()]);
    while let Some(cell) = pending.pop_front() {
        is_pending[cell] = false;
        let (mut of, before) = (Shapes::new(story, cells, &shapes), &shapes[cell]);
        let mut shape = cells.writers[cell].iter().fold(before.clone(), |all, &at| all.or(&of.at(at).stored()));
        if shape == *before {
            continue;
        }
        changes[cell] += 1;
        if changes[cell] > MOST_CHANGES {
            shape.values = None;
            shape.low = if shape.low < before.low { f64::NEG_INFINITY } else { shape.low };
            shape.high = if shape.high > before.high { f64::INFINITY } else { shape.high };
        }
        if changes[cell] > 4 * MOST_CHANGES && shape.size > before.size {
            shape.size = f64::INFINITY;
        }
        shapes[cell] = shape;
        for next in cells.readers[cell].iter().filter_map(|&at| Some(cells.written(at, written(story, story[at])?))) {
            if !std::mem::replace(&mut is_pending[next], true) {
                pending.push_back(next);
            }
        }
    }
    shapes
}
