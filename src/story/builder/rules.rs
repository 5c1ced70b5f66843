//! Compiles rules to ordinary instructions, so that every search tests them without knowing of them.
//!
//! The rules are one routine, which is called before each line, prompt and ending. A rule that holds there runs an
//! instruction that does nothing, so a rule is proved in the same way as a line that is never shown.

use std::sync::Arc;

use super::Builder;
use crate::source::names::did_you_mean;
use crate::source::{Fault, Source, Span};
use crate::story::rule::{Rule, RuleRoutine};
use crate::story::{
    Access, Addr, Binary, BlockId, BlockKind, Control, EventKind, Expr, ExprId, HostCallId, Id, Op, Origin, Outside,
    Scope, Unary, VarId, Write,
};

/// What a builder holds while it compiles a story with rules.
pub(super) struct Rules {
    /// Those that are yet to be lowered, the next one last.
    waiting: Vec<Arc<Source>>,
    /// Where the first rule starts, and where the next one will.
    entry: Addr,
    next: Addr,
    block: VarId,
    /// Whether an option is pending, since a menu without one is no prompt.
    has_offered: VarId,
    /// How many visits are pending, since the end of one is no ending.
    visits: VarId,
    /// Whether nothing can have changed since the routine was last called.
    is_fresh: bool,
    /// Each `at("TARGET")`, and the expression that stands for it until all blocks are known.
    targets: Vec<(String, Span, ExprId)>,
    open: Option<OpenRule>,
}

/// The rule that is being lowered, and what the story had before it.
struct OpenRule {
    span: Span,
    start: Addr,
    mentions: usize,
    may_be_the_games: Vec<bool>,
}

impl Builder {
    /// Has the rules tested in all that is emitted from now on. Each is a source of the story.
    pub fn watch(&mut self, mut sources: Vec<Arc<Source>>) {
        sources.reverse();
        let (has_offered, visits, first) = (self.hidden("rules: offered"), self.hidden("rules: visits"), self.label());
        (self.story.variables[has_offered].initial, self.story.variables[visits].initial) = (false.into(), 0.into());
        self.rules = Some(Box::new(Rules {
            waiting: sources,
            entry: first,
            next: first,
            block: self.intern_variable("##rules: block", Scope::Temporary),
            has_offered,
            visits,
            is_fresh: false,
            targets: Vec::new(),
            open: None,
        }));
    }

    /// The rules that are yet to be lowered, in order.
    pub fn waiting_rules(&self) -> Vec<Arc<Source>> {
        self.rules.iter().flat_map(|rules| rules.waiting.iter().rev().cloned()).collect()
    }

    pub fn is_in_a_rule(&self) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.open.is_some())
    }

    /// Opens the next waiting rule. Emit what its expression needs, and then call [`Builder::end_rule`].
    pub fn begin_rule(&mut self) {
        let Some(rules) = &mut self.rules else { return };
        let Some(source) = rules.waiting.pop() else { return };
        let (span, label) = (source.span(source.text.trim()), rules.next);
        let may_be_the_games = self.story.variables.0.iter().map(|variable| variable.may_be_the_games).collect();
        rules.open = Some(OpenRule {
            span,
            start: self.story.ops.next_id(),
            mentions: self.story.mentions.len(),
            may_be_the_games,
        });
        self.block(&format!("({})", source.name), span, BlockKind::Hidden);
        self.place(label);
    }

    /// Within a rule, whether play is in the block or file of this name.
    pub fn at_target(&mut self, target: &str, span: Span) -> ExprId {
        let answer = self.expr(Expr::Any([].into()));
        if let Some(rules) = &mut self.rules {
            rules.targets.push((target.to_owned(), span, answer));
        }
        answer
    }

    pub fn end_rule(&mut self, is_broken: ExprId) {
        let next = self.label();
        let Some(rules) = &mut self.rules else { return };
        let Some(open) = rules.open.take() else { return };
        let (entry, block) = (rules.entry, rules.block);
        rules.next = next;
        self.at = open.span;
        self.admit(&open);
        self.push(Op::JumpUnless(is_broken, next));
        let broken_at = self.story.ops.next_id();
        self.push(Op::Jump(next));
        let routine = RuleRoutine { entry, block, own: open.start..broken_at.next() };
        self.story.rules.push(Rule { span: open.span, broken_at, routine: Some(routine) });
    }

    /// Reports a rule that does more than read, or reads what the story does not have.
    fn admit(&mut self, rule: &OpenRule) {
        let story = &mut self.story;
        story
            .variables
            .0
            .iter_mut()
            .zip(&rule.may_be_the_games)
            .for_each(|(variable, &was)| variable.may_be_the_games = was);
        let code = || story.ops.within(rule.start..story.ops.next_id()).map(|(at, _)| story.effects(at));
        let mentions = &story.mentions[rule.mentions..];
        let is_outside = |consults| match consults {
            Outside::Chance | Outside::Function => true,
            Outside::Script(script) => story[script].language == crate::story::Language::Host,
        };
        let is_answer =
            |id| code().any(|effects| matches!(effects.write, Write::Variable(own, Origin::Expr(_)) if own == id));
        let unknown =
            mentions.iter().find(|it| it.variable.index() >= rule.may_be_the_games.len() && !is_answer(it.variable));
        let fault = if mentions.iter().any(|mention| mention.access != Access::Read) {
            Fault::error(rule.span, "A rule may not set a variable.").hint("To compare, write `==`.")
        } else if code().any(|effects| effects.consults.is_some_and(is_outside)) {
            Fault::error(rule.span, "I can't work this rule out from the story's variables.").hint(
                r#"Write a condition such as `gold < 0` or `dead && at("talk")`. It may not draw, set a variable or call the game."#,
            )
        } else if let Some(unknown) = unknown {
            let name = &story[unknown.variable].name;
            let known =
                story.variables.0[..rule.may_be_the_games.len()].iter().filter(|known| known.scope == Scope::Story);
            let hint =
                did_you_mean(name, known.map(|known| &*known.name), "A rule reads the variables that the story has.");
            Fault::error(unknown.span, format!("The story has no variable called `{name}`.")).hint(hint)
        } else {
            return;
        };
        self.report(fault);
    }

    /// Emits the instruction, with what the rules need around it.
    pub(super) fn emit_watched(&mut self, op: Op) {
        let Some(rules) = self.rules.as_ref().filter(|rules| rules.open.is_none()) else { return self.push(op) };
        let (has_offered, visits) = (rules.has_offered, rules.visits);
        let effects = self.story.effects_of(op);
        let shows_a_line = effects.shows.is_some() && effects.event.is_some();
        let count = self.read(visits);
        match effects.event {
            Some(EventKind::Menu) => {
                let is_a_prompt = self.read(has_offered);
                self.test_rules_if(is_a_prompt);
                self.store(has_offered, false);
            }
            Some(EventKind::End) => {
                let is_an_ending = self.unary(Unary::Not, count);
                self.test_rules_if(is_an_ending);
            }
            _ if shows_a_line || effects.is_prompt() => self.test_rules(),
            _ => {}
        }
        if let Control::Visit(_) = effects.control {
            self.step(visits, Binary::Add);
        }
        self.push(op);
        if let Control::Visit(_) = effects.control {
            self.step(visits, Binary::Subtract);
        } else if op == (Op::Unwind { visits_too: true }) {
            self.store(visits, 0);
        } else if let Write::Offer(_) = effects.write {
            self.store(has_offered, true);
        }
        let changes_nothing = shows_a_line || matches!(effects.write, Write::Output(_));
        if !changes_nothing {
            self.rules_may_have_changed();
        }
    }

    /// Play may come here from elsewhere, or a variable may have been set.
    pub(super) fn rules_may_have_changed(&mut self) {
        if let Some(rules) = &mut self.rules {
            rules.is_fresh = false;
        }
    }

    fn test_rules(&mut self) {
        let Some(rules) = self.rules.as_mut().filter(|rules| !rules.is_fresh) else { return };
        rules.is_fresh = true;
        let (block, entry) = (rules.block, rules.entry);
        self.store(block, self.story.blocks.len() as i64 - 1);
        self.push(Op::Call(entry));
    }

    fn test_rules_if(&mut self, condition: ExprId) {
        let over = self.label();
        self.push(Op::JumpUnless(condition, over));
        self.test_rules();
        self.place(over);
    }

    fn store(&mut self, variable: VarId, value: impl Into<crate::story::Value>) {
        let value = self.constant(value);
        self.push(Op::Set(variable, value));
    }

    fn step(&mut self, variable: VarId, operator: Binary) {
        let (before, one) = (self.read(variable), self.constant(1));
        let after = self.binary(operator, before, one);
        self.push(Op::Set(variable, after));
    }

    /// Comes before a call of the host, in case that is `assert(x)`.
    pub(super) fn test_assertion(&mut self, call: HostCallId) {
        let call = &self.story[call];
        let Some(&holds) = call.arguments.first().filter(|_| &self.story[call.function] == "assert") else { return };
        let (fails, over) = (self.unary(Unary::Not, holds), self.label());
        self.push(Op::JumpUnless(fails, over));
        self.story.rules.push(Rule { span: self.at, broken_at: self.story.ops.next_id(), routine: None });
        self.push(Op::Jump(over));
        self.place(over);
    }

    /// Ends the routine, and fills in each `at`. All blocks are known by now.
    pub(super) fn close_rules(&mut self) {
        let Some(rules) = self.rules.take() else { return };
        self.block("(rules)", self.at, BlockKind::Hidden);
        self.place(rules.next);
        self.push(Op::Return);
        for routine in self.story.rules.iter_mut().filter_map(|rule| rule.routine.as_mut()) {
            routine.entry = self.labels[rules.entry.index()];
        }
        for (target, span, answer) in rules.targets {
            match self.story.find_target(&target) {
                Ok(block) => self.story.exprs[answer] = self.is_at(rules.block, &target, block),
                Err((message, hint)) => self.report(Fault::error(span, message).hint(hint)),
            }
        }
    }

    /// Whether the block whose number the variable holds is the target, or lies within it; or the player is in that room.
    fn is_at(&mut self, number: VarId, target: &str, block: BlockId) -> Expr {
        let (story, own) = (&self.story, self.story[block].clone());
        let is_a_file = story.unit_named(target).is_some();
        let name = story[own.name].to_owned();
        let is_a_part = |other: &str| other.strip_prefix(&*name).is_some_and(|rest| rest.starts_with('.'));
        let within = story.blocks.iter().filter(|(id, other)| {
            *id == block || (other.unit == own.unit && (is_a_file || is_a_part(&story[other.name])))
        });
        let within: Vec<i64> = within.map(|(id, _)| id.index() as i64).collect();
        let room = story
            .commands
            .0
            .iter()
            .map(|commands| commands.room)
            .next()
            .filter(|_| matches!(own.kind, BlockKind::Room { .. }));

        let (number, mut ways) = (self.read(number), Vec::new());
        for run in within.chunk_by(|a, b| a + 1 == *b) {
            let (first, last) = (self.constant(run[0]), self.constant(run[run.len() - 1]));
            let bounds =
                [self.binary(Binary::GreaterOrEqual, number, first), self.binary(Binary::LessOrEqual, number, last)];
            ways.push(self.expr(Expr::All(bounds.into())));
        }
        if let Some(room) = room.filter(|_| !is_a_file) {
            let (room, name) = (self.read(room), self.constant(name));
            ways.push(self.binary(Binary::Equal, room, name));
        }
        Expr::Any(ways.into())
    }
}
