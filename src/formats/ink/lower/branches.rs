//! Conditionals and sequences. Both are a chain of tests, each with its branch.

use super::Lowering;
use super::text::{Known, Unique};
use crate::formats::ink::syntax::{Conditional, Content, Ending, Part, Sequence, Statement};
use crate::story::{Addr, Arithmetic, Binary, Draw, ExprId, ListDefinition, ListValue, Op, Unary, Value, VarId};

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
        let (count, position) = (sequence.alternatives.len(), self.state_of(sequence, |_| Value::from(0)));
        let mut meeting = self.meeting();
        for (index, content) in sequence.alternatives.iter().enumerate() {
            self.builder.at = sequence.span;
            let is_last = index + 1 == count;
            // The last one has no test, so that it takes a save from when there were more. It counts too, for when there are.
            let test = (!is_last || sequence.ending == Ending::Once).then(|| self.holds(position, index));
            self.branch(test, is_last, &mut meeting, |this| {
                match sequence.ending {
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
        let left = self.state_of(sequence, |this| this.list_of(shuffled));
        let all = self.builder.story[left].initial.list().cloned().unwrap_or_default();
        let (alternatives_left, drawn) = (self.builder.read(left), self.builder.temporary(0));
        let is_spent = self.builder.unary(Unary::Not, alternatives_left);
        let mut meeting = self.meeting();
        if sequence.ending == Ending::Cycle {
            self.when(is_spent, |this| this.set(left, all.clone()));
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
                let own = this.builder.constant(ListValue::new([all.members()[index].clone()]));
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

    /// The variable in which the sequence remembers what it has shown.
    fn state_of(&mut self, sequence: &Sequence, initial: impl FnOnce(&mut Self) -> Value) -> VarId {
        if let Some(&variable) = self.made.sequences.get(&sequence.span) {
            return variable;
        }
        let variable = self.builder.counter(if sequence.is_shuffled { "shuffle" } else { "sequence" }, sequence.span);
        self.builder.story.variables[variable].initial = initial(self);
        self.made.sequences.insert(sequence.span, variable);
        variable
    }

    /// A list with an item for each. They are named by their words, so that a save knows them in any order.
    fn list_of(&mut self, alternatives: &[Content]) -> Value {
        let mut names = Unique::default();
        let mut name = |content| names.make(self.first_words(content).unwrap_or_default()).into();
        let items = alternatives.iter().zip(1..).map(|(content, number)| (name(content), number)).collect();
        self.flow.shuffles += 1;
        let flow = self.survey.names.path_of(self.flow.place).replace('.', "/");
        let definition = ListDefinition::new(&format!("#{flow} shuffle {}", self.flow.shuffles), items);
        self.builder.story.lists.push(definition.clone());
        ListValue::new(definition.all()).into()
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
