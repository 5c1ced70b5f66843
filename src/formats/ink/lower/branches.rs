//! Conditionals and sequences. Both are a chain of tests, each with its branch.

use std::sync::Arc;

use super::Lowering;
use super::text::Known;
use crate::formats::ink::syntax::{Conditional, Content, Ending, Part, Sequence, Statement};
use crate::story::{
    Addr, Arithmetic, Binary, Draw, ExprId, ListDefinition, ListValue, Op, Scope, Unary, Value, VarId, hash,
};

/// Where the branches meet again.
struct Meeting {
    label: Addr,
    /// What holds of the output after every branch so far.
    output: Known,
}

impl<'a> Lowering<'a> {
    pub(super) fn conditional(&mut self, conditional: &'a Conditional) {
        let mut tests = conditional.branches.iter().flat_map(|(test, _)| test);
        let subject = conditional.subject.as_ref().map(|subject| {
            let subject = self.operand(subject);
            if tests.any(|test| self.survey.acts(test)) { self.spill(subject) } else { subject }
        });
        let mut meeting = self.meeting();
        let spills_used = self.flow.spills_used;
        for (test, content) in &conditional.branches {
            self.flow.spills_used = spills_used;
            let test = test.as_ref().map(|test| {
                self.builder.at = test.span;
                match subject {
                    Some(subject) => {
                        let value = self.operand(test);
                        self.builder.binary(Binary::Equivalent, subject, value)
                    }
                    None => {
                        let value = self.value(test);
                        self.truth(value)
                    }
                }
            });
            let is_last = conditional.branches.last().is_some_and(|(_, last)| std::ptr::eq(last, content));
            self.branch(test, is_last, &mut meeting, |this| _ = this.content(content));
        }
        self.meet(meeting);
    }

    fn meeting(&mut self) -> Meeting {
        Meeting { label: self.builder.label(), output: Known::Empty }
    }

    fn branch(&mut self, test: Option<ExprId>, is_last: bool, meeting: &mut Meeting, lower: impl FnOnce(&mut Self)) {
        let (next, output) = (self.builder.label(), self.output);
        test.into_iter().for_each(|test| self.emit(Op::JumpUnless(test, next)));
        lower(self);
        if self.is_live {
            meeting.output = meeting.output.min(self.output);
        }
        if !is_last {
            self.go_on_at(meeting.label);
        }
        if test.is_some() {
            self.output = output;
        }
        self.rejoin(next);
    }

    fn meet(&mut self, meeting: Meeting) {
        self.output = meeting.output.min(self.output);
        self.rejoin(meeting.label);
    }

    pub(super) fn sequence(&mut self, sequence: &'a Sequence) {
        if sequence.is_shuffled {
            return self.shuffle(sequence);
        }
        let (count, position) = (sequence.alternatives.len(), self.state_of(sequence, "sequence", Value::from(0)));
        let mut meeting = self.meeting();
        for (index, content) in sequence.alternatives.iter().enumerate() {
            self.builder.at = sequence.span;
            let is_last = index + 1 == count;
            // The last one has no test, so that it takes a save from when there were more.
            let test = (!is_last || sequence.ending == Ending::Once).then(|| self.holds(position, index));
            self.branch(test, is_last, &mut meeting, |this| {
                match sequence.ending {
                    Ending::Stopping if is_last => {}
                    Ending::Cycle if is_last => this.set(position, 0),
                    _ => this.set(position, index as i64 + 1),
                }
                this.content(content);
            });
        }
        self.meet(meeting);
    }

    /// Its variable holds the alternatives that this pass has left.
    fn shuffle(&mut self, sequence: &'a Sequence) {
        let (shuffled, last) = match (sequence.ending, &sequence.alternatives[..]) {
            (Ending::Stopping, [shuffled @ .., last]) => (shuffled, Some(last)),
            (_, all) => (all, None),
        };
        let numbers = self.numbers_up_to(shuffled.len());
        let all = ListValue::new(numbers.all());
        let left = self.state_of(sequence, "shuffle", all.clone().into());
        let (alternatives_left, drawn) = (self.builder.read(left), self.builder.temporary(0));
        let is_spent = self.builder.unary(Unary::Not, alternatives_left);
        let mut meeting = self.meeting();
        if sequence.ending == Ending::Cycle {
            self.when(is_spent, |this| this.set(left, all));
        } else {
            let is_last = shuffled.is_empty();
            self.branch(Some(is_spent).filter(|_| !is_last), is_last, &mut meeting, |this| {
                last.into_iter().for_each(|last| _ = this.content(last));
            });
        }
        if !shuffled.is_empty() {
            self.builder.at = sequence.span;
            let draw = self.builder.story.draws.push(Draw::Among(alternatives_left));
            self.emit(Op::Draw(drawn, draw));
        }
        for (index, content) in shuffled.iter().enumerate() {
            self.builder.at = sequence.span;
            let is_last = index + 1 == shuffled.len();
            let test = (!is_last).then(|| self.holds(drawn, index + 1));
            self.branch(test, is_last, &mut meeting, |this| {
                let own = this.builder.constant(ListValue::new([numbers.item(index)]));
                let others = this.builder.binary(Binary::Narrow(Arithmetic::Subtract), alternatives_left, own);
                this.emit(Op::Set(left, others));
                this.content(content);
            });
        }
        self.meet(meeting);
    }

    fn holds(&mut self, variable: VarId, number: usize) -> ExprId {
        let (value, number) = (self.builder.read(variable), self.builder.constant(number as i64));
        self.builder.binary(Binary::Equal, value, number)
    }

    fn numbers_up_to(&mut self, count: usize) -> Arc<ListDefinition> {
        let lists = &mut self.builder.story.lists;
        let numbers = self.made.shuffles.entry(count).or_insert_with(|| {
            let items = (1..=count as i32).map(|number| (number.to_string().into(), number)).collect();
            let numbers = ListDefinition::new(&format!("#shuffle of {count}"), items);
            lists.push(numbers.clone());
            numbers
        });
        numbers.clone()
    }

    /// It is named after the sequence's first words, so that a save finds it wherever it is moved within its flow.
    fn state_of(&mut self, sequence: &Sequence, kind: &str, initial: Value) -> VarId {
        if let Some(&variable) = self.made.sequences.get(&sequence.span) {
            return variable;
        }
        let words = sequence.alternatives.iter().find_map(|content| self.first_words(content)).unwrap_or_default();
        let key = hash(&[words]);
        let rank = self.flow.sequences.entry(key).or_default();
        let name = format!(" {key:08x}.{rank}");
        *rank += 1;
        let variable = self.own_variable(self.flow.place, &[kind, &name], Scope::Hidden, initial);
        self.made.sequences.insert(sequence.span, variable);
        variable
    }

    fn first_words(&self, content: &Content) -> Option<&'a str> {
        let span = content.iter().find_map(|part| match part {
            Part::Block(lines) => lines.iter().find_map(|statement| match statement {
                Statement::Words(span) => Some(*span),
                Statement::Line(_, content) => content.iter().find(|part| matches!(part, Part::Words(_)))?.span(),
                _ => None,
            }),
            Part::Words(words) => Some(*words),
            _ => None,
        });
        Some(self.text(span?).trim())
    }
}
