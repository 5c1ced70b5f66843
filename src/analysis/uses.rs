//! How much of each value the course of a story depends on. It is worked out backwards from the conditions,
//! and from whatever can fail.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use foldhash::HashSet;

use super::Slot;
use super::cells::Cells;
use super::inputs::{Input, inputs, mentioned, parts};
use super::shapes::{RISKY_SIZE, Shape, Shapes};
use crate::story::{Addr, Binary, Compiled, Expr, ExprId, Holder, List, Op, ThingId, Unary, Value, VarId};

/// Below this, a float holds every whole number, and those beside it.
const LARGEST_CUT: f64 = 1e15;
const LONGEST_PERIOD: i64 = 1 << 20;
/// A cell whose uses grow this often is in a circle of copies, and is kept whole.
const MOST_CHANGES: u32 = 32;

/// All the ways in which the story depends on a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Uses {
    /// If not, the value may be forgotten. If nothing else is set, only its type matters.
    pub matters: bool,
    /// It is used in a way that the rest does not describe.
    pub whole: bool,
    /// It is tested for being true.
    pub truth: bool,
    /// The numbers that it is compared with.
    pub cuts: BTreeSet<Cut>,
    /// The texts that it is compared with.
    pub texts: BTreeSet<Arc<str>>,
    /// Some comparison asks which is greater.
    pub ordered: bool,
    /// Some comparison ignores letter case.
    pub loose: bool,
    /// Some test tells a boolean from a number.
    pub typed: bool,
    /// It is also compared with numbers that lie between the cuts.
    pub ranged: bool,
    /// It is cut to a whole number first.
    pub counted: bool,
    /// It may be added to before it is compared.
    pub rises: bool,
    pub falls: bool,
    /// Its remainder by this matters, unless that is 0.
    pub period: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cut(pub f64);

impl Eq for Cut {}

impl Ord for Cut {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Cut {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Uses {
    fn kind() -> Self {
        Self { matters: true, ..Self::default() }
    }

    fn truth() -> Self {
        Self { truth: true, ..Self::kind() }
    }

    fn whole() -> Self {
        Self { whole: true, ..Self::kind() }
    }

    fn cut(&mut self, number: f64) {
        // Adding zero turns -0 into 0.
        if number.abs() < LARGEST_CUT { _ = self.cuts.insert(Cut(number + 0.0)) } else { self.whole = true }
    }

    fn compared_with(other: &Shape, operator: Binary) -> Self {
        let ordered = !matches!(operator, Binary::Equal | Binary::NotEqual | Binary::SpeltAlike | Binary::Same);
        let loose = operator == Binary::SpeltAlike;
        let typed = operator == Binary::Same;
        let mut uses = Self { ordered, loose, typed, counted: loose, whole: ordered && other.text, ..Self::kind() };
        let Some(values) = &other.values else {
            [other.low, other.high].into_iter().for_each(|bound| uses.cut(bound));
            return Self { ranged: true, whole: uses.whole || !other.is_always_a_number(), ..uses };
        };
        for value in values {
            match value {
                Value::String(text) => {
                    uses.texts.insert(text.clone());
                    text.parse::<i64>().into_iter().filter(|_| loose).for_each(|n| uses.cut(n as f64));
                }
                Value::Float(x) if loose => uses.cut(x.trunc()),
                _ => uses.cut(value.number().unwrap_or(f64::INFINITY)),
            }
        }
        uses
    }

    fn size(&self) -> (usize, usize, i64, [bool; 10]) {
        let Self { matters, whole, truth, ordered, loose, typed, ranged, counted, rises, falls, .. } = *self;
        (
            self.cuts.len(),
            self.texts.len(),
            self.period,
            [matters, whole, truth, ordered, loose, typed, ranged, counted, rises, falls],
        )
    }

    fn repeat_every(&mut self, period: i64) {
        let (mut a, mut b) = (self.period.max(1), period);
        while b != 0 {
            (a, b) = (b, a % b);
        }
        match self.period.max(1) / a * period {
            ..=LONGEST_PERIOD if period > 0 => self.period = self.period.max(1) / a * period,
            0 => {}
            _ => self.whole = true,
        }
    }
}

/// Some uses, as they bear on an operand of the expression that has them.
#[derive(Clone, Copy)]
struct Need<'a> {
    uses: &'a Uses,
    /// The cell that has the uses, if they are those of a stored value.
    of: Option<usize>,
    /// What is added to the operand.
    shift: f64,
    /// The operand goes through arithmetic, so that being true means not being 0.
    numeric: bool,
    counted: bool,
    rises: bool,
    falls: bool,
}

impl<'a> From<&'a Uses> for Need<'a> {
    fn from(uses: &'a Uses) -> Self {
        Self { uses, of: None, shift: 0.0, numeric: false, counted: false, rises: false, falls: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Read {
    pub at: Addr,
    pub slot: Slot,
    /// The variable is read only to work out its own next value.
    pub is_carried: bool,
}

pub(super) struct Demands {
    /// By cell.
    pub uses: Vec<Uses>,
    pub things: List<ThingId, bool>,
    /// Sorted.
    pub reads: Vec<Read>,
}

impl Demands {
    pub fn new(story: &Compiled, cells: &Cells, shapes: &[Shape]) -> Self {
        let mut walk = Walk {
            story,
            cells,
            shapes: Shapes::new(story, cells, shapes),
            found: Demands {
                uses: vec![Uses::default(); shapes.len()],
                things: story.things.0.iter().map(|_| false).collect(),
                reads: Vec::new(),
            },
            at: Addr(0),
            storing: None,
            seen: HashSet::default(),
            pending: VecDeque::new(),
            is_pending: vec![false; shapes.len()],
        };
        for (at, &op) in story.ops.iter() {
            walk.go_to(at, None);
            inputs(story, op).into_iter().for_each(|input| walk.for_its_own_sake(input));
        }
        let (mut changes, mut held) = (vec![0; shapes.len()], HashSet::default());
        loop {
            while let Some(cell) = walk.pending.pop_front() {
                changes[cell] += 1;
                walk.found.uses[cell].whole |= changes[cell] > MOST_CHANGES;
                walk.is_pending[cell] = false;
                walk.for_the_sake_of(cell);
            }
            for (at, op) in story.ops.iter() {
                if matches!(op, Op::Put(_) | Op::Remove(_))
                    && let [Input::Holder(thing, variable)] = inputs(story, *op)[..]
                    && walk.found.things[thing]
                    && held.insert(at)
                {
                    walk.go_to(at, None);
                    walk.variable(variable, (&Uses::whole()).into());
                }
            }
            if walk.pending.is_empty() {
                break;
            }
        }
        walk.found.reads.sort_unstable();
        walk.found.reads.dedup_by_key(|read| (read.at, read.slot));
        walk.found
    }
}

/// What has been asked of an expression within the current instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Asked {
    Truth,
    Whole,
    CannotFail,
    MayFail,
}

struct Walk<'a> {
    story: &'a Compiled,
    cells: &'a Cells,
    shapes: Shapes<'a>,
    found: Demands,
    at: Addr,
    /// The cell for whose sake the instruction is looked at.
    storing: Option<usize>,
    seen: HashSet<(ExprId, Asked)>,
    pending: VecDeque<usize>,
    is_pending: Vec<bool>,
}

impl Walk<'_> {
    fn go_to(&mut self, at: Addr, storing: Option<usize>) {
        (self.at, self.storing, self.seen) = (at, storing, HashSet::default());
        self.shapes.at(at);
    }

    fn for_its_own_sake(&mut self, input: Input) {
        input.expr().into_iter().for_each(|expr| _ = self.may_fail(expr));
        match input {
            Input::Condition(expr) => self.need(expr, (&Uses::truth()).into()),
            Input::Shown(expr) | Input::Spelt(expr) if self.shapes.of(expr).table => {
                self.need(expr, (&Uses::kind()).into())
            }
            Input::Bound(expr) if !self.shapes.of(expr).is_always_a_number() => self.need(expr, (&Uses::kind()).into()),
            Input::Stored(expr) if self.shapes.may_fall_back(expr) => {
                for slot in mentioned(self.story, self.story[self.at]) {
                    if let Slot::Variable(variable) = slot {
                        self.variable(variable, (&Uses::whole()).into());
                    }
                }
            }
            Input::Whole(variable) => self.variable(variable, (&Uses::whole()).into()),
            Input::Shown(_) | Input::Spelt(_) | Input::Bound(_) | Input::Stored(_) | Input::Holder(..) => {}
        }
    }

    fn for_the_sake_of(&mut self, cell: usize) {
        let uses = self.found.uses[cell].clone();
        for &at in &self.cells.writers[cell] {
            self.go_to(at, Some(cell));
            for input in inputs(self.story, self.story[at]) {
                match input {
                    Input::Stored(expr) => self.need(expr, Need { of: Some(cell), ..(&uses).into() }),
                    // A text is a text, and true, whatever its parts.
                    Input::Spelt(_) if [Uses::kind(), Uses::truth()].contains(&uses) => {}
                    Input::Spelt(expr) | Input::Bound(expr) => self.need(expr, (&Uses::whole()).into()),
                    Input::Condition(_) | Input::Shown(_) | Input::Whole(_) | Input::Holder(..) => {}
                }
            }
        }
    }

    fn variable(&mut self, variable: VarId, need: Need<'_>) {
        let cell = self.cells.read(self.at, variable);
        let is_carried = self.storing == Some(cell);
        self.found.reads.push(Read { at: self.at, slot: Slot::Variable(variable), is_carried });
        let (uses, from) = (&mut self.found.uses[cell], need.uses);
        let before = uses.size();
        // A cell that is kept whole hands on no cuts, which ends any circle that shifts them.
        if need.of.is_none() || !(from.whole || need.of == Some(cell)) {
            from.cuts.iter().for_each(|cut| uses.cut(cut.0 - need.shift));
            uses.texts.extend(from.texts.iter().cloned());
            uses.ranged |= from.ranged || (need.shift != 0.0 && from.cuts.iter().any(|cut| cut.0.fract() != 0.0));
        }
        if from.truth && need.numeric {
            uses.cut(-need.shift)
        } else {
            uses.truth |= from.truth
        }
        uses.repeat_every(from.period);
        uses.matters = true;
        uses.whole |= from.whole;
        uses.ordered |= from.ordered;
        uses.loose |= from.loose;
        uses.typed |= from.typed;
        uses.counted |= from.counted || need.counted;
        uses.rises |= from.rises || need.rises;
        uses.falls |= from.falls || need.falls;
        if uses.size() != before && !std::mem::replace(&mut self.is_pending[cell], true) {
            self.pending.push_back(cell);
        }
    }

    fn need(&mut self, expr: ExprId, need: Need<'_>) {
        let (story, truth, whole) = (self.story, Uses::truth(), Uses::whole());
        let is_plain = !need.numeric && need.of.is_none();
        let asked = [(&truth, Asked::Truth), (&whole, Asked::Whole)].into_iter().find(|(uses, _)| *uses == need.uses);
        if asked.is_some_and(|(_, asked)| is_plain && !self.seen.insert((expr, asked))) {
            return;
        }
        match &story[expr] {
            Expr::Constant(_) => {}
            Expr::Variable(variable) => self.variable(*variable, need),
            Expr::Has(pair) => {
                self.found.things[pair.thing] = true;
                self.found.reads.push(Read { at: self.at, slot: Slot::Thing(pair.thing), is_carried: false });
                if let Holder::In(variable) = pair.holder {
                    self.variable(variable, (&whole).into());
                }
            }
            Expr::Unary(Unary::Not | Unary::Flag, a) => self.need(*a, (&truth).into()),
            Expr::Unary(Unary::Count | Unary::LenientCount, a) => {
                self.need(*a, Need { numeric: true, counted: true, ..need })
            }
            Expr::Unary(Unary::Present, a) => self.need(*a, (&Uses { typed: true, ..Uses::kind() }).into()),
            Expr::Unary(Unary::Number, a) => self.need(*a, need),
            Expr::Binary(operator, a, b) => self.binary(*operator, *a, *b, need),
            Expr::All(parts) | Expr::Any(parts) => {
                parts.iter().rev().skip(1).for_each(|&part| self.need(part, (&truth).into()));
                parts.iter().for_each(|&part| self.need(part, need));
            }
            Expr::If(condition, a, b) => {
                self.need(*condition, (&truth).into());
                [*a, *b].into_iter().for_each(|part| self.need(part, need));
            }
            case @ Expr::Case(variable, ..) => {
                self.variable(*variable, (&whole).into());
                parts(case).into_iter().for_each(|part| self.need(part, need));
            }
            Expr::Apply(function, parts) if story.blind_to_numbers.contains(function) => {
                parts.iter().for_each(|&part| self.need(part, (&Uses::kind()).into()))
            }
            other @ (Expr::Unary(Unary::Negate, _) | Expr::Apply(..)) => {
                parts(other).into_iter().for_each(|part| self.need(part, (&whole).into()))
            }
        }
    }

    fn binary(&mut self, operator: Binary, a: ExprId, b: ExprId, need: Need<'_>) {
        let (left, right, whole) = (self.shapes.of(a), self.shapes.of(b), Uses::whole());
        match operator {
            Binary::Add => {
                self.term(a, &right, 1.0, need);
                self.term(b, &left, 1.0, need);
            }
            Binary::Subtract => {
                self.term(a, &right, -1.0, need);
                self.need(b, (&whole).into());
            }
            Binary::Remainder if let Some(period @ 1..=LONGEST_PERIOD) = right.integer() => {
                self.need(a, Need { numeric: true, ..(&Uses { period, ..Uses::truth() }).into() });
                self.need(b, (&whole).into());
            }
            Binary::Multiply | Binary::Divide | Binary::Remainder => {
                [a, b].into_iter().for_each(|part| self.need(part, (&whole).into()))
            }
            _ => {
                // Each side is known by its place among the other's values, so only one of them may be rounded off.
                let (mut of_a, mut of_b) =
                    (Uses::compared_with(&right, operator), Uses::compared_with(&left, operator));
                if of_b.whole || right.values.is_some() {
                    of_b.whole = true
                } else {
                    of_a.whole = true
                }
                self.need(a, (&of_a).into());
                self.need(b, (&of_b).into());
            }
        }
    }

    /// One side of a sum, to which `other` is added with this sign.
    fn term(&mut self, expr: ExprId, other: &Shape, sign: f64, need: Need<'_>) {
        if !other.is_always_a_number() || !need.uses.texts.is_empty() {
            return self.need(expr, (&Uses::whole()).into());
        }
        // Shifting the cuts of a value that is kept could go round and round.
        let is_kept =
            need.of.is_some_and(|cell| cell < self.story.variables.len() || self.cells.writers[cell].len() > 1);
        let need = Need { numeric: true, ..need };
        match other.integer().map(|n| n as f64 * sign).filter(|shift| !is_kept && shift.abs() < LARGEST_CUT) {
            Some(shift) => self.need(expr, Need { shift: need.shift + shift, ..need }),
            None => {
                let (a, b) = (other.low * sign, other.high * sign);
                self.need(
                    expr,
                    Need { rises: need.rises || a.max(b) > 0.0, falls: need.falls || a.min(b) < 0.0, ..need },
                )
            }
        }
    }

    /// Whether the expression may fail. If so, all that decides whether it does is needed.
    fn may_fail(&mut self, expr: ExprId) -> bool {
        let (story, node) = (self.story, &self.story[expr]);
        let operands = parts(node);
        if operands.is_empty() || self.seen.contains(&(expr, Asked::CannotFail)) {
            return false;
        }
        if self.seen.contains(&(expr, Asked::MayFail)) {
            return true;
        }
        let last_to_fail =
            operands.iter().enumerate().filter(|&(_, &part)| self.may_fail(part)).map(|(at, _)| at).max();
        let mut needs: Vec<(ExprId, Uses)> = Vec::new();
        match (node, last_to_fail) {
            (Expr::All(_) | Expr::Any(_), Some(last)) => {
                needs.extend(operands[..last].iter().map(|&part| (part, Uses::truth())))
            }
            (Expr::If(condition, ..), Some(1..)) => needs.push((*condition, Uses::truth())),
            (Expr::Case(variable, ..), Some(_)) => self.variable(*variable, (&Uses::whole()).into()),
            (Expr::Unary(..) | Expr::Binary(..) | Expr::Apply(..), _) => {
                let takes_text = match story[expr] {
                    Expr::Unary(operator, _) => matches!(operator, Unary::Not | Unary::Flag | Unary::LenientCount),
                    Expr::Binary(operator, ..) => matches!(operator, Binary::Add | Binary::SpeltAlike),
                    _ => true,
                };
                let takes_all = matches!(
                    node,
                    Expr::Unary(Unary::Not | Unary::Present, _)
                        | Expr::Binary(Binary::Equal | Binary::NotEqual | Binary::Same, ..)
                );
                let grows = matches!(
                    node,
                    Expr::Unary(Unary::Negate, _)
                        | Expr::Binary(Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide, ..)
                );
                let overflows = grows && self.shapes.of(expr).size >= RISKY_SIZE;
                for &part in &operands {
                    let shape = self.shapes.of(part);
                    if overflows {
                        needs.push((part, Uses::whole()));
                    } else if matches!(node, Expr::Unary(Unary::Number, _)) {
                        needs.push((part, Uses { typed: true, ..Uses::kind() }));
                    } else if !takes_all && (shape.table || (shape.text && !takes_text)) {
                        needs.push((part, Uses::kind()));
                    }
                }
                if let Expr::Binary(Binary::Divide | Binary::Remainder, _, divisor) = *node
                    && !matches!(&story[divisor], Expr::Constant(value) if value.is_true())
                {
                    needs.push((divisor, Uses::truth()));
                }
            }
            _ => {}
        }
        needs.iter().for_each(|(part, uses)| self.need(*part, uses.into()));
        let fails = last_to_fail.is_some() || !needs.is_empty();
        self.seen.insert((expr, if fails { Asked::MayFail } else { Asked::CannotFail }));
        fails
    }
}
