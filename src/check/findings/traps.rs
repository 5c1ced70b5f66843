//! The points of no return.

use foldhash::HashSet;

use super::teller::Teller;
use crate::check::report::Finding;
use crate::check::survey::{Fatal, Route};
use crate::check::walkthrough::{Rest, Walkthrough};
use crate::check::words::brief;
use crate::source::{Fault, Span};
use crate::story::{Addr, Compiled, Control};

impl Teller<'_, '_, '_> {
    pub fn tell_traps(&mut self) {
        let story = &*self.story.compiled;
        let (traps, mut known) = (self.search.traps(), HashSet::default());
        for (index, (fatal, route)) in traps.iter().enumerate() {
            if self.leaves_out(index, traps.len(), "trap", "trap") {
                break;
            }
            let played = self.replay(route).filter(|played| matches!(played.rest, Rest::Prompt));
            let span = fatal_span(story, *fatal, route, played.as_ref().map_or(&[], |played| &played.last_turn));
            if !known.insert(span) {
                continue;
            }
            match played {
                Some(played) => {
                    let diagnostic = story.diagnostic(self.trap(*fatal, span, &played.walkthrough));
                    self.findings.push(Finding { walkthrough: Some(played.walkthrough), ..Finding::new(diagnostic) });
                }
                None => self.doubt(span),
            }
        }
    }

    fn trap(&self, fatal: Fatal, span: Span, walkthrough: &Walkthrough) -> Fault {
        let lost =
            if self.search.question.goals.is_empty() { "no ending can be reached" } else { "the goal is out of reach" };
        let typed = brief(walkthrough.inputs.last().map_or("", String::as_str));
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
            Fatal::Skip(_) => (format!("Skipping ahead can trap the player: at this prompt, {lost}."), ""),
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

fn fatal_span(story: &Compiled, fatal: Fatal, route: &Route, last_turn: &[Addr]) -> Span {
    // One command may have an answer of its own for each room.
    let case = match *last_turn {
        [first, case, ..] if matches!(story.effects(first).control, Control::Switch(..)) => Some(story.spans[case]),
        _ => None,
    };
    let case = case.filter(|span| span.start < span.end);
    match fatal {
        Fatal::Option(choice) => story[story[choice].line].span,
        Fatal::Phrase(at, index) if let Control::Command(commands) = story.effects(at).control => {
            case.unwrap_or(story[commands].phrases[index as usize].span)
        }
        Fatal::Start(at) if matches!(story.effects(at).control, Control::Command(_)) => story[route.start].span,
        Fatal::Phrase(at, _) | Fatal::Other(at) | Fatal::Start(at) | Fatal::Skip(at) => story.spans[at],
    }
}
