//! The code of action blocks, exit blocks and handlers, each in a block that saves can name.

use super::Lowering;
use crate::formats::tagd::syntax::{Attempt, Condition, Effect, Item, Name, Text};
use crate::formats::tagd::vocabulary::Message;
use crate::source::Span;
use crate::story::{Addr, ExprId, Op};

/// An action, as a subroutine that may raise `has_succeeded` and `has_printed`.
pub(super) struct Action {
    pub code: Addr,
    /// Unless this holds, trying it does nothing at all. `None` if that can only be found out by trying.
    pub guard: Option<ExprId>,
}

impl Lowering<'_> {
    pub fn action(&mut self, action: &Attempt) -> Action {
        let code = self.attempt_block("action", action);
        let (failure, guard) = self.conditions(&action.conditions);
        self.raise(self.has_succeeded);
        self.spend_turn();
        self.succeed(action, true);
        self.builder.emit(Op::Return);
        self.builder.place(failure);
        self.print(&action.fail, true);
        self.builder.emit(Op::Return);
        Action { code, guard: guard.filter(|_| action.fail.parts.is_empty()) }
    }

    /// A subroutine that comes back only if the way is open.
    pub fn exit(&mut self, exit: &Attempt) -> Addr {
        let code = self.attempt_block("exit", exit);
        let (failure, _) = self.conditions(&exit.conditions);
        self.succeed(exit, false);
        self.builder.emit(Op::Return);
        self.builder.place(failure);
        self.builder.emit(Op::Unwind { visits_too: true });
        self.answer(&exit.fail, Message::Blocked);
        code
    }

    /// The code of each handler.
    pub fn handlers(&mut self, item: &Item) -> Vec<Addr> {
        if !item.handlers.is_empty() {
            self.resumable_block(&format!("item({})", item.names.key()), item.names.span);
        }
        let handler = |(verb, text): &(Name, Text)| {
            self.builder.at = verb.span;
            let code = self.builder.here();
            self.spend_turn();
            self.answer(text, Message::Done);
            code
        };
        item.handlers.iter().map(handler).collect()
    }

    fn attempt_block(&mut self, kind: &str, attempt: &Attempt) -> Addr {
        let name = attempt.names.key();
        let name = if kind == "action" { name.split('.').next().unwrap_or(&name) } else { &name };
        self.resumable_block(&format!("{kind}({name})"), attempt.names.span);
        self.builder.here()
    }

    /// A save whose line has been edited away resumes at its block's start. That must not do a command's deeds again.
    pub fn resumable_block(&mut self, name: &str, span: Span) {
        self.hidden_block(name, span);
        self.builder.emit(Op::Unwind { visits_too: true });
        self.builder.emit(Op::Jump(self.prompt));
    }

    /// Prints the text, or else the message, and goes back to the prompt.
    fn answer(&mut self, text: &Text, otherwise: Message) {
        let may_be_silent = !text.always_prints();
        self.print(text, may_be_silent);
        if may_be_silent {
            self.jump_unless_raised(self.has_printed, self.messages.label(otherwise));
        }
        self.builder.emit(Op::Jump(self.prompt));
    }

    /// Tests each in turn. Gives the label for failure, and all of them as one condition if none draws or can fail.
    fn conditions(&mut self, conditions: &[Condition]) -> (Addr, Option<ExprId>) {
        let (failure, mut pure) = (self.builder.label(), Some(Vec::new()));
        for condition in conditions {
            self.temporaries = 0;
            let holds = self.condition(condition);
            self.builder.emit(Op::JumpUnless(holds, failure));
            pure = pure.filter(|_| self.temporaries == 0 && !condition.may_fail());
            pure.iter_mut().for_each(|all| all.push(holds));
        }
        (failure, pure.map(|each| self.all(each)))
    }

    fn succeed(&mut self, attempt: &Attempt, notes_printing: bool) {
        for (effect, span) in &attempt.effects {
            self.builder.at = *span;
            match *effect {
                Effect::Gain(item) => self.gain(item),
                Effect::Lose(item) => self.lose(item),
                Effect::Drop(item) => {
                    self.lose(item);
                    self.put_here(item);
                }
                Effect::Disappear(item) => {
                    let is_here = self.is_here(item);
                    self.only_if(is_here, |this| this.remove_from_here(item));
                }
                Effect::Visit(ref link) => {
                    self.raise(self.has_printed);
                    let visited = self.builder.link_to_file(link, *span);
                    self.builder.emit(Op::Visit(visited));
                }
            }
        }
        self.print(&attempt.succeed, notes_printing);
    }
}
