//! The points of no return.

use foldhash::HashSet;

use super::teller::Teller;
use crate::check::report::Finding;
use crate::check::survey::{Fatal, Route};
use crate::check::walkthrough::{Rest, Walkthrough, replay};
use crate::source::{Fault, Span};
use crate::story::{Addr, Compiled, Control};

impl Teller<'_, '_, '_> {
    pub fn tell_traps(&mut self) {
        let story = &*self.story.compiled;
        let (traps, mut known) = (self.search.traps(), HashSet::default());
        for (fatal, route) in self.first_of(traps, "trap", "traps") {
            let mut case = CommandCase::default();
            let played = replay(self.story, &route, |at| {
                case.watch(story, at);
                false
            });
            let span = fatal_span(story, fatal, &route, case.found);
            if !known.insert(span) {
                continue;
            }
            match played.filter(|played| matches!(played.rest, Rest::Prompt)) {
                Some(played) => {
                    let diagnostic = story.diagnostic(self.trap(fatal, span, &played.walkthrough));
                    self.findings.push(Finding { walkthrough: Some(played.walkthrough), ..Finding::new(diagnostic) });
                }
                None => self.unconfirmed.push(span),
            }
        }
    }

    fn trap(&self, fatal: Fatal, span: Span, walkthrough: &Walkthrough) -> Fault {
        let lost =
            if self.search.question.goals.is_empty() { "no ending can be reached" } else { "the goal is out of reach" };
        let typed = walkthrough.inputs.last().map_or("", String::as_str);
        let (message, remedy) = match fatal {
            Fatal::Option(_) => (
                format!("This option can trap the player: after it, {lost}."),
                ", or offer the option only while it is safe",
            ),
            Fatal::Phrase(..) => (
                format!("The command `{typed}` can trap the player: after it, {lost}."),
                ", or let it succeed only while it is safe",
            ),
            Fatal::Other(_) => (format!("An answer such as `{typed}` can trap the player here: after it, {lost}."), ""),
            Fatal::Start(_) => {
                let when =
                    if walkthrough.inputs.is_empty() { "the very start" } else { "a later conversation's start" };
                (format!("The player can be trapped from {when}: at this prompt, {lost}."), "")
            }
        };
        let block = walkthrough
            .leads_to
            .as_deref()
            .and_then(|path| Some(path.split_once('#')?.1))
            .filter(|name| !name.is_empty());
        let from = block.map(|name| format!(" from `{name}`")).unwrap_or_default();
        Fault::error(span, message).code("trap").hint(format!("Add a way on{from}{remedy}."))
    }
}

/// Finds where the last command has led, if it is one that each room answers for itself.
#[derive(Default)]
struct CommandCase {
    /// Of the last two instructions.
    recent: [Option<Control>; 2],
    found: Option<Addr>,
}

impl CommandCase {
    fn watch(&mut self, story: &Compiled, at: Addr) {
        if let [Some(Control::Command(_)), Some(first)] = self.recent {
            self.found = matches!(first, Control::Switch(..)).then_some(at);
        }
        self.recent = [self.recent[1], Some(story.effects(at).control)];
    }
}

fn fatal_span(story: &Compiled, fatal: Fatal, route: &Route, case: Option<Addr>) -> Span {
    let case = case.map(|at| story.spans[at]).filter(|span| span.start < span.end);
    match fatal {
        Fatal::Option(choice) => story[story[choice].line].span,
        Fatal::Phrase(at, index) if let Control::Command(commands) = story.effects(at).control => {
            case.unwrap_or(story[commands].phrases[index as usize].span)
        }
        Fatal::Start(at) if matches!(story.effects(at).control, Control::Command(_)) => story[route.start].span,
        Fatal::Phrase(at, _) | Fatal::Other(at) | Fatal::Start(at) => story.spans[at],
    }
}
