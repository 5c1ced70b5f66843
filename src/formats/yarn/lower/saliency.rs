//! Picks one of a line group or a node group.
//!
//! The pick is a draw of an item's number, which leans to those that the strategy ranks first. The item of that number
//! is played, or else the next whose conditions hold. So a script or the checker may pick any that is available.

use super::Lowering;
use crate::formats::yarn::syntax::Condition;
use crate::source::names::did_you_mean;
use crate::source::{Fault, Span};
use crate::story::{Binary, Draw, ExprId, Op, Slot, Trouble, Value};

/// The variable that names the strategy. Any other value in it means the last, which is Yarn Spinner's default.
const STRATEGY: &str = "yarn.saliency";
const STRATEGIES: [&str; 5] = ["first", "random", "best", "best_least_recent", "random_best_least_recent"];

pub(super) struct Candidate<'l, 'a> {
    /// What a save knows its count of views by.
    pub span: Span,
    pub conditions: &'l [Condition<'a>],
}

/// The lowest is picked.
fn rank(arguments: &[Value]) -> Result<Value, Trouble> {
    let [strategy, is_available, views, complexity, number] = arguments else { return Ok(Value::Null) };
    if !is_available.is_true() {
        return Ok(i64::MAX.into());
    }
    // Each has 20 bits or more of the rank.
    const MOST: i64 = (1 << 20) - 1;
    let (views, plainness) = (views.count()?.clamp(0, MOST) << 42, (MOST - complexity.count()?.min(MOST)) << 22);
    Ok(Value::Integer(match strategy.as_str() {
        Some("first") => number.count()?,
        Some("random") => 0,
        Some("best") => plainness + number.count()?,
        Some("best_least_recent") => views + plainness + number.count()?,
        _ => views + plainness,
    }))
}

impl<'l, 'a> Lowering<'l, 'a> {
    /// `play` lowers the candidate of an index. If none is available, play goes on after them all.
    pub(super) fn pick(&mut self, candidates: &[Candidate<'l, 'a>], mut play: impl FnMut(&mut Self, usize)) {
        let whole = self.builder.at;
        self.temporaries = 0;
        let available: Vec<_> = candidates.iter().map(|it| self.all_hold(it.conditions)).collect();
        let views: Vec<_> = candidates.iter().map(|it| self.builder.counter("views", it.span)).collect();
        self.builder.at = whole;
        let drawn = (candidates.len() > 1).then(|| {
            let strategy = self.variable(STRATEGY);
            let ranks = candidates.iter().enumerate().map(|(index, candidate)| {
                let complexity: usize = candidate.conditions.iter().map(Condition::complexity).sum();
                let [complexity, number] = [complexity, index].map(|it| self.builder.constant(it as i64));
                let [strategy, views] = [strategy, views[index]].map(|it| self.builder.read(it));
                self.apply("(rank)", rank, None, &[strategy, available[index], views, complexity, number])
            });
            let ranks = ranks.collect();
            let [first, last] = [1, candidates.len()].map(|it| self.builder.constant(it as i64));
            let (drawn, draw) = (self.temporary(), self.builder.story.draws.push(Draw::Between(first, last)));
            self.builder.story.leanings.insert(draw, ranks);
            self.builder.emit(Op::Draw(drawn, draw));
            drawn
        });

        let (top, after) = (self.builder.here(), self.builder.label());
        for (index, Candidate { span, conditions }) in candidates.iter().enumerate() {
            let next = self.builder.label();
            self.builder.at = *span;
            if let Some(drawn) = drawn.filter(|_| index + 1 < candidates.len()) {
                let (drawn, number) = (self.builder.read(drawn), self.builder.constant(index as i64 + 1));
                let is_reached = self.builder.binary(Binary::LessOrEqual, drawn, number);
                self.builder.emit(Op::JumpUnless(is_reached, next));
            }
            if let [first, ..] = conditions {
                self.builder.at = first.span.to(conditions[conditions.len() - 1].span);
                self.builder.emit(Op::JumpUnless(available[index], next));
            }
            self.builder.at = *span;
            for condition in conditions.iter().filter(|condition| condition.is_once) {
                self.spend(condition);
                self.builder.story.companions.push((Slot::Thing(self.marks[&condition.span].thing), views[index]));
            }
            self.add(views[index], 1);
            play(self, index);
            self.builder.emit(Op::Jump(after));
            self.builder.place(next);
        }
        if let Some(drawn) = drawn {
            self.builder.at = whole;
            let (number, first) = (self.builder.read(drawn), self.builder.constant(1));
            let has_skipped = self.builder.binary(Binary::Greater, number, first);
            self.builder.emit(Op::JumpUnless(has_skipped, after));
            self.builder.emit(Op::Set(drawn, first));
            self.builder.emit(Op::Jump(top));
        }
        self.builder.place(after);
    }

    pub(super) fn all_hold(&mut self, conditions: &[Condition<'a>]) -> ExprId {
        let parts = conditions.iter().map(|condition| self.holds(condition)).collect();
        self.all(parts)
    }

    pub(super) fn check_strategy(&mut self) {
        let given = self.known.settings.iter().rfind(|setting| setting.name == STRATEGY).map(|it| it.value.to_string());
        if let Some(name) = given.filter(|name| !STRATEGIES.contains(&&**name)) {
            let hint = did_you_mean(&name, STRATEGIES, &format!("The strategies are {}.", STRATEGIES.join(", ")));
            self.builder.report(
                Fault::error(self.builder.at, format!("There is no saliency strategy called `{name}`.")).hint(hint),
            );
        }
    }

    /// Lowers `<<set_saliency …>>`. `false` if this is some other command.
    pub(super) fn set_saliency(&mut self, command: &str) -> bool {
        let Some(name) = command.strip_prefix("set_saliency ").map(str::trim).filter(|name| STRATEGIES.contains(name))
        else {
            return false;
        };
        let (strategy, name) = (self.variable(STRATEGY), self.builder.constant(name));
        self.builder.emit(Op::Set(strategy, name));
        true
    }
}
