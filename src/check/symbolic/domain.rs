//! The values that each variable is given room for. It is a guess: a search that finds another value widens it.

use super::term::Atom;
use super::word::width;
use crate::analysis::Analysis;
use crate::check::model::Outcomes;
use crate::story::{Addr, Binary, Compiled, Draw, Expr, ExprId, Language, List, Op, Scope, Unary, Value, VarId};

/// A counter climbs one search step at a time, so a wider range is tried only while searches are quick.
const WIDEST_RANGE: i128 = 1 << 17;
const WIDEST_QUICK_RANGE: i128 = 1 << 32;
/// Each widening multiplies a range by this, so that all the earlier searches cost less than the last.
const GROWTH: i128 = 8;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Domain {
    /// All but the integers.
    pub listed: Vec<Value>,
    /// The least and the greatest integer.
    pub range: Option<(i128, i128)>,
    pub may_be_undecided: bool,
}

impl Domain {
    pub fn flag() -> Domain {
        Domain { listed: vec![false.into(), true.into()], ..Domain::default() }
    }

    fn of(value: &Value) -> Domain {
        let mut domain = Domain::default();
        domain.add(value);
        domain
    }

    fn between(low: i128, high: i128) -> Domain {
        let clamp = |n: i128| n.clamp(i64::MIN.into(), i64::MAX.into());
        Domain { range: Some((clamp(low), clamp(high))), ..Domain::default() }
    }

    pub fn add(&mut self, value: &Value) {
        match *value {
            Value::Integer(n) => self.cover(n.into(), n.into()),
            _ if self.listed.contains(value) => {}
            _ => self.listed.push(value.clone()),
        }
    }

    fn cover(&mut self, low: i128, high: i128) {
        self.range = Some(self.range.map_or((low, high), |(least, most)| (least.min(low), most.max(high))));
    }

    fn join(&mut self, other: &Domain) {
        other.listed.iter().for_each(|value| self.add(value));
        other.range.into_iter().for_each(|(low, high)| self.cover(low, high));
    }

    /// The bounds of what arithmetic reads.
    fn bounds(&self) -> (i128, i128) {
        let mut numbers = Domain { range: self.range, ..Domain::default() };
        self.listed.iter().filter_map(Value::as_integer).for_each(|n| numbers.add(&n.into()));
        numbers.range.unwrap_or((0, 0))
    }

    /// Makes room for these values, and for more integers beyond them.
    pub fn widen(&mut self, atoms: &[Atom], is_quick: bool) {
        for atom in atoms {
            let (low, high) = match atom {
                Atom::Integer(word) => (word.low, word.high),
                Atom::Known(Value::Integer(n)) => (i128::from(*n), i128::from(*n)),
                Atom::Known(value) => {
                    self.add(value);
                    continue;
                }
                Atom::Failed | Atom::Beyond | Atom::Undecided(_) => continue,
            };
            let (least, most) = *self.range.get_or_insert((low, high));
            let size = 1 << width(most - least);
            if size < if is_quick { WIDEST_QUICK_RANGE } else { WIDEST_RANGE } {
                let more = size * (GROWTH - 1);
                let (top, more) = (least + size - 1, if low < least && high >= least + size { more / 2 } else { more });
                let low = if low < least { low.min(least - more) } else { least };
                self.join(&Domain::between(low, if high > top { high.max(top + more) } else { top }));
            }
        }
    }
}

/// Follows the code once from top to bottom, which is exact for a story that never goes back.
pub(super) fn guess(story: &Compiled, analysis: &Analysis) -> List<VarId, Domain> {
    let mut domains: List<VarId, Domain> =
        story.variables.0.iter().map(|variable| Domain::of(&variable.initial)).collect();
    // A temporary starts afresh with each use, so only its latest value bears on what is worked out from it.
    let mut latest = domains.clone();
    for (at, _) in story.ops.iter() {
        let Some(variable) = story.effects(at).variable().filter(|&id| analysis.demand_on_stored(at, id).matters())
        else {
            continue;
        };
        let stored = stored_by(story, analysis, at, variable, &latest);
        domains[variable].join(&stored);
        match story[variable].scope {
            Scope::Temporary => latest[variable] = stored,
            Scope::Story | Scope::Hidden | Scope::Local => latest[variable].join(&stored),
        }
    }
    let scripts = story.scripts.0.iter().filter(|script| script.language == Language::Host);
    let named_by_the_game: foldhash::HashSet<_> =
        scripts.flat_map(|script| script.variables.iter().flatten()).collect();
    for (id, variable) in story.variables.iter().filter(|(_, variable)| variable.scope != Scope::Temporary) {
        let (demand, domain) = (analysis.demand(id), &mut domains[id]);
        if analysis.is_the_games[id] || named_by_the_game.contains(&id) {
            domain.may_be_undecided = true;
            Outcomes::of_the_game(demand).values.iter().for_each(|value| domain.add(value));
        }
        let Some((low, high)) = domain.range else { continue };
        let counted = i128::from(variable.initial.as_integer().unwrap_or(0));
        let thresholds = demand.thresholds();
        let (least, most) = if thresholds.is_empty() { (counted, counted) } else { (thresholds.low, thresholds.high) };
        let beyond = i128::from(demand.period.unwrap_or(0)) + 1;
        let low = if demand.falls { low.min(least - beyond).max(low - WIDEST_RANGE) } else { low };
        let high = if demand.rises { high.max(most + beyond).min(high + WIDEST_RANGE) } else { high };
        domain.cover(low, high);
    }
    domains
}

fn stored_by(story: &Compiled, analysis: &Analysis, at: Addr, variable: VarId, known: &List<VarId, Domain>) -> Domain {
    let demand = analysis.demand_on_stored(at, variable);
    let outcomes = match story[at] {
        Op::Set(_, value) => return of_expr(story, value, known),
        Op::Draw(_, draw) => match story[draw] {
            Draw::Odds(_) | Draw::Among(_) => return Domain::flag(),
            Draw::Between(a, b) => {
                let [(low, _), (_, high)] = [a, b].map(|bound| of_expr(story, bound, known).bounds());
                return Domain::between(low.min(high), low.max(high));
            }
        },
        Op::Read(_) => Outcomes::of_typing(demand),
        Op::CallHost(_) | Op::Run(_) => Outcomes::of_the_game(demand),
        _ => return Domain::default(),
    };
    let mut domain = Domain::default();
    outcomes.values.iter().for_each(|value| domain.add(value));
    domain
}

fn of_expr(story: &Compiled, expr: ExprId, known: &List<VarId, Domain>) -> Domain {
    let of = |part: ExprId| of_expr(story, part, known);
    let any_of = |parts: &[ExprId]| {
        let mut domain = Domain::default();
        parts.iter().for_each(|&part| domain.join(&of(part)));
        domain
    };
    match &story[expr] {
        Expr::Constant(value) => Domain::of(value),
        Expr::OptionCount => Domain::flag(),
        Expr::Variable(variable) => known[*variable].clone(),
        Expr::If(_, then, otherwise) => any_of(&[*then, *otherwise]),
        node @ (Expr::All(_) | Expr::Any(_) | Expr::Case(..)) => any_of(&node.parts()),
        Expr::Apply(..) => Domain::default(),
        Expr::Unary(operator @ (Unary::Count | Unary::LenientCount | Unary::Number | Unary::Negate), a) => {
            let (low, high) = of(*a).bounds();
            if *operator == Unary::Negate { Domain::between(-high, -low) } else { Domain::between(low, high) }
        }
        Expr::Binary(operator @ (Binary::Add | Binary::Subtract | Binary::Remainder), a, b) => {
            let ((a, b), (c, d)) = (of(*a).bounds(), of(*b).bounds());
            let (low, high) = match operator {
                Binary::Add => (a + c, b + d),
                Binary::Subtract => (a - d, b - c),
                _ => (a.clamp(1 - d.max(1), 0), d.max(1) - 1),
            };
            Domain::between(low, high.min(low + WIDEST_RANGE))
        }
        // A product would soon guess far too much, so it is left to widening.
        Expr::Binary(Binary::Multiply | Binary::Divide, a, _) => {
            let (low, high) = of(*a).bounds();
            Domain::between(low.min(0), high.max(0))
        }
        Expr::Has(_) | Expr::Unary(..) | Expr::Binary(..) => Domain::flag(),
    }
}
