//! Warnings about lines that can do nothing, and about labels that will surprise.

use super::code::varies;
use super::syntax::{Action, Condition, Item, Statement};
use crate::source::names::nearest;
use crate::source::{Fault, Faults, Source};

/// A choice is compared with no more lines than this before it, so that a huge menu takes no quadratic time.
const MOST_RIVALS: usize = 100;
/// For the same reason, a line with more conditions is taken to shut out no other.
const MOST_SHARED_CONDITIONS: usize = 8;

pub(super) struct Lint<'a> {
    source: &'a Source,
    labels: Vec<&'a str>,
    /// The first statement, if it stands above all labels.
    top: Option<&'a str>,
    /// Whether anything leads here. It is true again once that has been reported, so a stretch is reported once.
    reached: bool,
    branches: Vec<Branch>,
    /// The choices that every way to this line has just passed.
    rivals: Vec<(u64, Statement<'a>)>,
}

struct Branch {
    /// Whether the way round this branch is reached.
    bypassed: bool,
    rivals_before: usize,
}

impl<'a> Lint<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, labels: Vec::new(), top: None, reached: true, branches: Vec::new(), rivals: Vec::new() }
    }

    pub fn note(&mut self, item: &Item<'a>, faults: &mut Faults) {
        match *item {
            Item::Blank => {}
            Item::Label { name, .. } => {
                if name == "exit" {
                    let message = "No jump leads to a label called `exit`: `-> exit` always ends the conversation.";
                    faults.push(Fault::warning(self.source.span(name), message).hint("Call it `done`, for example."));
                }
                self.labels.push(name);
                self.reached = true;
                self.end_menu();
            }
            Item::Statement(ref statement) => self.statement(statement, faults),
        }
    }

    fn end_menu(&mut self) {
        self.rivals.clear();
        self.branches.iter_mut().rev().take_while(|branch| branch.rivals_before > 0).for_each(|branch| {
            branch.rivals_before = 0;
        });
    }

    fn statement(&mut self, statement: &Statement<'a>, faults: &mut Faults) {
        if self.labels.is_empty() {
            self.top.get_or_insert(statement.written);
        }
        if matches!(statement.action, Action::Else | Action::EndIf) {
            let Some(Branch { bypassed, rivals_before }) = self.branches.pop() else { return };
            self.rivals.truncate(rivals_before);
            if matches!(statement.action, Action::Else) {
                self.branches.push(Branch { bypassed: self.reached, rivals_before });
                self.reached = false;
            }
            self.reached |= bypassed;
            return;
        }
        if !std::mem::replace(&mut self.reached, true) {
            let fault = Fault::warning(self.source.span(statement.written), "Nothing leads here: it follows a jump.");
            let fault = fault.hides(self.source.span(statement.written), "play always jumps away before it");
            faults.push(fault.hint("Put a label above it, give the jump a condition, or remove it."));
        }
        match statement.action {
            Action::If => self.branches.push(Branch { bypassed: true, rivals_before: self.rivals.len() }),
            Action::Choice { slot, .. } => self.choice(slot, statement, faults),
            action => {
                self.end_menu();
                self.reached = action.jump().is_none() || !statement.conditions.is_empty();
            }
        }
    }

    fn choice(&mut self, slot: u64, choice: &Statement<'a>, faults: &mut Faults) {
        let is_shared = |condition: &Condition<'_>| match *condition {
            Condition::Actor(_) => choice.conditions.contains(condition),
            Condition::Code(code) => choice.conditions.contains(condition) && !varies(code),
            _ => false,
        };
        let shuts_out = |(taken, rival): &&(u64, Statement<'_>)| {
            *taken == slot && rival.conditions.len() <= MOST_SHARED_CONDITIONS && rival.conditions.iter().all(is_shared)
        };
        let Some((_, rival)) = self.rivals.iter().rev().take(MOST_RIVALS).find(shuts_out) else {
            return self.rivals.push((slot, choice.clone()));
        };
        let line = self.source.line_at(self.source.span(rival.written).start).0;
        let message = format!("This option is never offered: line {line} always takes slot {slot} first.");
        let hint = format!("Give it another number, or give line {line} a condition such as `[once]`.");
        let (span, reason) = (self.source.span(choice.written), format!("line {line} always takes slot {slot} first"));
        faults.push(Fault::warning(span, message).hint(hint).hides(span, reason));
    }

    pub fn finish(self, faults: &mut Faults) {
        if !self.labels.contains(&"start") {
            let first = self.labels.iter().find(|name| **name != "init").filter(|_| self.top.is_none());
            let message = match (self.top, first) {
                (Some(_), _) => "There is no label `start`, so the conversation begins at the top.".to_owned(),
                (_, Some(name)) => format!("There is no label `start`, so the conversation begins at `{name}`."),
                _ => "There is no label `start`, so the conversation ends at once.".to_owned(),
            };
            let hint = match nearest("start", self.labels.iter().copied()) {
                Some(near) => format!("Should `{near}` be `start`?"),
                None => "Write `:start` on a line of its own where it should begin.".to_owned(),
            };
            let span = self.top.or(first.copied()).map_or(self.source.range(0, 0), |at| self.source.span(at));
            faults.push(Fault::warning(span, message).hint(hint));
        } else if let Some(top) = self.top {
            let fault = Fault::warning(self.source.span(top), "Nothing leads here: it stands above the first label.");
            let fault = fault.hides(self.source.span(top), "nothing leads above the first label");
            faults.push(fault.hint("Move it below `:start`, or below `:init` if it sets things up."));
        }
    }
}
