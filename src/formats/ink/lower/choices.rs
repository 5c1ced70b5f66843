//! Offers a run of choices, and plays the one that is taken.

use super::Lowering;
use super::text::{Known, Within};
use super::weave::{Exit, Offers};
use crate::formats::ink::syntax::{self, Part, Statement, any_expression};
use crate::story::{Addr, Binary, Choice, Expr, ExprId, Mark, Op, Out, Pair, Slot, Str, Thing, Unary};

impl<'a> Lowering<'a> {
    /// Each choice is followed by its own lines.
    pub(super) fn choices(&mut self, section: &'a [Statement], fall: Exit, gather: Option<Addr>) {
        let bodies = section.chunk_by(|_, next| !matches!(next, Statement::Choice(_)));
        let choices = bodies.filter_map(|body| match body {
            [Statement::Choice(choice), lines @ ..] => Some((&**choice, lines)),
            _ => None,
        });
        // An option that is asked at once needs no frames of its own.
        let keeps = (self.script.has_threads || matches!(fall, Exit::To(_))).then_some(self.flow.locals);
        let (first, collect) = (self.builder.story.choices.next_id(), self.builder.here());
        let mut offered = Vec::with_capacity(choices.clone().count());
        for (choice, lines) in choices {
            self.begin(choice.span);
            if self.is_in_function() {
                self.error(choice.span, "A function can't offer choices.", "Make it a tunnel, which ends with `->->`.");
            }
            let option = Choice { target: self.builder.label(), keeps, ..Choice::default() };
            offered.push((choice, lines, option.target, self.offer(choice, lines, option)));
        }
        let span = offered.first().map_or(self.flow.last, |(choice, ..)| choice.span).to(self.flow.last);
        self.leave(fall, Some(Offers { first, collect, span }));

        for (choice, lines, target, mark) in offered {
            let diverts = self.flow.diverts;
            self.take(choice, target, mark);
            self.last_lines(lines, diverts, Exit::Stop, gather.map_or(Exit::Stop, Exit::To), gather);
        }
    }

    /// Gives the mark of a choice that can be taken only once.
    fn offer(&mut self, choice: &'a syntax::Choice, lines: &[Statement], mut option: Choice) -> Option<Pair> {
        self.flow.spills_used = 0;
        option.leads_to = self.leads_to(choice, lines);
        let plain = self.plain_option(choice);
        option.is_captured = plain.is_none();
        let mark = (!choice.is_sticky).then(|| self.mark(choice, option.leads_to));

        // As in ink, the words are worked out even for an option that is not shown, so their sequences move on.
        let words_act =
            option.is_captured && [&choice.start, &choice.only_offered].iter().any(|it| self.content_acts(it));
        let captured = words_act.then(|| self.capture_option(choice));
        let hidden = self.builder.label();
        let condition = self.is_offered(choice, mark);
        if let Some(condition) = condition {
            self.emit(Op::JumpUnless(condition, hidden));
        }
        option.line = plain.or(captured).unwrap_or_else(|| self.capture_option(choice));
        let id = self.builder.story.choices.push(option);
        self.builder.at = choice.span;
        self.emit(if choice.is_fallback() { Op::Withhold(id) } else { Op::Offer(id) });

        if words_act && condition.is_some() {
            let (after, unused) = (self.builder.label(), self.builder.temporary(0));
            self.go_on_at(after);
            self.rejoin(hidden);
            self.emit(Op::Captured(unused));
            self.rejoin(after);
        } else {
            self.rejoin(hidden);
        }
        mark
    }

    fn content_acts(&self, content: &[Part]) -> bool {
        content.iter().any(|part| part.any(&|each| matches!(each, Part::Sequence(_))))
            || any_expression(content, &|expression| self.survey.acts(expression))
    }

    fn capture_option(&mut self, choice: &'a syntax::Choice) -> crate::story::LineId {
        self.emit(Op::Output(Out::Capture));
        let line = self.captured(Within::Option, |this| this.choice_text(&choice.start, &choice.only_offered));
        line.unwrap_or_else(|| self.blank(""))
    }

    fn is_offered(&mut self, choice: &'a syntax::Choice, mark: Option<Pair>) -> Option<ExprId> {
        let mut conditions = self.values(&choice.conditions);
        for condition in &mut conditions {
            *condition = self.truth(*condition);
        }
        if let Some(mark) = mark {
            // Where the story reads the count, asking that too leaves the checker one thing to follow.
            let counted = choice.label.filter(|&label| self.survey.places[label].is_counted);
            let is_new = match counted.and_then(|label| self.places[label].visits) {
                Some(visits) => {
                    let (visits, none) = (self.builder.read(visits), self.builder.constant(0));
                    self.builder.binary(Binary::Equal, visits, none)
                }
                None => {
                    let is_spent = self.builder.expr(Expr::Has(mark));
                    self.builder.unary(Unary::Not, is_spent)
                }
            };
            if conditions.is_empty() {
                return Some(is_new);
            }
            conditions.insert(0, is_new);
        }
        match conditions[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(self.builder.expr(Expr::All(conditions.into()))),
        }
    }

    /// A save knows the choice by its words, and by its label or else where it leads.
    fn mark(&mut self, choice: &syntax::Choice, leads_to: Str) -> Pair {
        if let Some(&thing) = self.made.marks.get(&choice.span) {
            return thing.into();
        }
        let words = self.span_of(choice.start.iter().chain(&choice.only_offered));
        let name = self.builder.str(words.map_or("", |words| self.text(words).trim()));
        let label = choice.label.map(|label| format!("({})", self.text(self.script.places[label].name)));
        let leads_to = label.map_or(leads_to, |label| self.builder.str(&label));
        let mark = Some(Mark { block: self.flow.block, leads_to });
        let thing = self.builder.story.things.push(Thing { group: self.marks, name, unit: self.main.id, mark });
        let visits = choice.label.and_then(|label| self.places[label].visits);
        self.builder.story.companions.extend(visits.map(|visits| (Slot::Thing(thing), visits)));
        if self.flow.shares_lines {
            self.made.marks.insert(choice.span, thing);
        }
        thing.into()
    }

    /// The name in the divert that ends the choice's line, or its last line.
    fn leads_to(&mut self, choice: &syntax::Choice, lines: &[Statement]) -> Str {
        let divert = match (&choice.diverts[..], lines.last()) {
            ([.., Part::Divert(divert)], _) => Some(&**divert),
            (_, Some(Statement::Divert(divert))) => Some(divert),
            (_, Some(Statement::Line(_, content))) if let [.., Part::Divert(divert)] = &content[..] => Some(&**divert),
            _ => None,
        };
        let target = divert.and_then(|divert| divert.target);
        target.map_or_else(Str::default, |target| self.script.references[target].path.into())
    }

    fn take(&mut self, choice: &'a syntax::Choice, target: Addr, mark: Option<Pair>) {
        self.begin(choice.span);
        self.open(target);
        if !choice.is_fallback() {
            self.output = Known::Empty;
            self.next_turn.into_iter().for_each(|routine| self.emit(Op::Call(routine)));
        }
        if let Some(label) = choice.label {
            self.place_label(label);
            self.tally_label(label, Some(choice));
            self.count(label);
        }
        mark.into_iter().for_each(|mark| self.emit(Op::Put(mark)));
        self.choice_text(&choice.start, &choice.only_picked);
        self.content(&choice.diverts);
        if self.is_live {
            self.line_break();
        }
    }
}
