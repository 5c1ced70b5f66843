//! Statements in their canonical form.

use std::fmt::{Display, Formatter, Result};

use super::syntax::{Action, Condition, Form, Statement, Target, Text};

impl Display for Statement<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.action.fmt(f)?;
        self.conditions.iter().try_for_each(|condition| write!(f, " [{condition}]"))
    }
}

impl Display for Action<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let word = |yes: &bool| if *yes { "YES" } else { "NO" };
        match self {
            Action::Say { actor, text, then: None } => write!(f, "{actor}: {text}"),
            Action::Say { actor, text, then: Some(target) } => write!(f, "{actor}: {text} -> {target}"),
            Action::Choice { slot, text, target } => write!(f, "{slot} {text} -> {target}"),
            Action::Jump(target) => write!(f, "-> {target}"),
            Action::Code(code) => write!(f, "!{code}"),
            Action::Block(code) => write!(f, "{{{code}}}"),
            Action::If => f.write_str("if"),
            Action::Else => f.write_str("else"),
            Action::EndIf => f.write_str("endif"),
            Action::Parrot(yes) => write!(f, "parrot {}", word(yes)),
            Action::Dialog(actor) => write!(f, "dialog {actor}"),
            Action::Limit(most) => write!(f, "limit {most}"),
            Action::Override(target) => write!(f, "override {target}"),
            Action::AllowObjects(yes) => write!(f, "allowobjects {}", word(yes)),
            Action::ShutUp => f.write_str("shutup"),
            Action::Pause(seconds) => write!(f, "pause {seconds}"),
            Action::WaitFor(None) => f.write_str("waitfor"),
            Action::WaitFor(Some(actor)) => write!(f, "waitfor {actor}"),
            Action::WaitWhile(code) => write!(f, "waitwhile {code}"),
        }
    }
}

/// Without its brackets.
impl Display for Condition<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Condition::Once => "once",
            Condition::ShowOnce => "showonce",
            Condition::TempOnce => "temponce",
            Condition::OnceEver => "onceever",
            Condition::ShowOnceEver => "showonceever",
            Condition::Actor(text) | Condition::Code(text) => text,
        })
    }
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.form {
            Form::Quoted => write!(f, "\"{}\"", self.raw),
            Form::Bare => write!(f, "\"{}\"", self.raw.replace('\\', "\\\\").replace('"', "\\\"")),
            Form::Say(id) | Form::Text(id) => write!(f, "SAY({id},\"{}\")", self.raw),
        }
    }
}

impl Display for Target<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if self.is_link { write!(f, "\"{}\"", self.raw) } else { f.write_str(self.raw) }
    }
}
