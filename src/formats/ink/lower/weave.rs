//! The order in which lines, choices and gathers are played.

use super::Lowering;
use crate::formats::ink::syntax::{PlaceId, PlaceKind, Statement};
use crate::source::{Fault, Span};
use crate::story::{Addr, ChoiceId, Matching, Menu, Op};

/// Where play goes when it runs off the end of something.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    /// The options so far are asked. Without any, the story has run out.
    Stop,
    /// The same, but without any it ends.
    Done,
    To(Addr),
}

/// How a weave lies to the one around it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Deeper,
    /// An included file's, whose last gather runs on into the lines after the `INCLUDE`.
    Same,
}

/// The options that are offered just before a stop.
pub(super) struct Offers {
    pub first: ChoiceId,
    pub collect: Addr,
    pub span: Span,
}

impl<'a> Lowering<'a> {
    /// Up to its first gather after any choices, a weave runs on into `fall`, even once it has offered them.
    /// Its loose ends go to its next gather, or else to `outer_gather`.
    pub(super) fn weave(&mut self, weave: &'a [Statement], fall: Exit, outer_gather: Option<Addr>) {
        self.weave_at(Level::Deeper, weave, fall, outer_gather);
    }

    fn weave_at(&mut self, level: Level, mut weave: &'a [Statement], mut fall: Exit, outer_gather: Option<Addr>) {
        loop {
            let is_gather = |statement: &Statement| matches!(statement, Statement::Gather(..));
            let length = weave.iter().skip(1).position(is_gather).map_or(weave.len(), |before| before + 1);
            let (section, rest) = weave.split_at(length);
            let first_choice = section.iter().position(|statement| matches!(statement, Statement::Choice(_)));
            let (lines, choices) = section.split_at(first_choice.unwrap_or(length));
            let own_gather = (!rest.is_empty()).then(|| self.builder.label());
            let gather = own_gather.or(outer_gather);

            self.place_labels_at_start(weave);
            if !choices.is_empty() {
                self.lines(lines, gather);
                self.choices(choices, fall, gather);
                fall = Exit::Stop;
            } else if rest.is_empty() {
                let is_loose = level == Level::Deeper && lines.first().is_some_and(is_gather);
                let exit = outer_gather.filter(|_| is_loose).map_or(fall, Exit::To);
                self.last_lines(lines, self.flow.diverts, fall, exit, gather);
            } else {
                self.lines(lines, gather);
            }
            let Some(own_gather) = own_gather else { return };
            self.rejoin(own_gather);
            self.output = super::text::Known::Nothing;
            weave = rest;
        }
    }

    /// As in ink, a divert to a gather also counts the empty gathers that lead straight into it.
    fn place_labels_at_start(&mut self, mut weave: &[Statement]) {
        if self.flow.gathers_placed > 0 {
            return;
        }
        while let [first, rest @ ..] = weave {
            weave = match first {
                Statement::Gather(_, label) => {
                    self.flow.gathers_placed += 1;
                    if let Some(label) = *label {
                        self.place_label(label);
                    }
                    rest
                }
                Statement::Deeper(deeper) if self.flow.gathers_placed > 0 => deeper,
                _ if first.is_inert() && self.flow.gathers_placed > 0 => rest,
                _ => return,
            }
        }
    }

    pub(super) fn place_label(&mut self, label: PlaceId) {
        if self.survey.places[label].is_diverted_to {
            self.open(self.places[label].doors[0]);
        }
    }

    /// Lines after which nothing follows in their weave. A deeper weave at their end runs on into `fall`.
    pub(super) fn last_lines(
        &mut self,
        lines: &'a [Statement],
        diverts: usize,
        fall: Exit,
        exit: Exit,
        gather: Option<Addr>,
    ) {
        if let [lines @ .., Statement::Deeper(deeper)] = lines {
            self.lines(lines, gather);
            return self.weave(deeper, fall, gather);
        }
        self.lines(lines, gather);
        let is_excused =
            matches!(lines.last(), Some(Statement::Todo)) || self.survey.places[self.flow.place].body.is_empty();
        if matches!(exit, Exit::Stop)
            && self.flow.diverts == diverts
            && self.is_live
            && !is_excused
            && !self.is_in_function()
        {
            self.report_loose_end();
        }
        self.leave(exit, None);
    }

    fn report_loose_end(&mut self) {
        if self.script.is_garbled {
            return;
        }
        let fault = match self.flow.block_depth {
            0 => Fault::warning(self.flow.last, "The story has nowhere to go after this line.").hint(
                "Add a choice, a divert such as `-> next_knot`, or `-> END`. A tunnel ends with `->->`, a thread with `-> DONE`.",
            ),
            _ => Fault::error(self.flow.last, "A choice within braces must end with a divert.")
                .hint("Add one, such as `-> next`. Or take the choice out of the braces, as `* {condition} Words`."),
        };
        self.builder.report(fault);
    }

    /// A branch of several lines.
    pub(super) fn block(&mut self, lines: &'a [Statement]) {
        self.flow.block_depth += 1;
        self.inner_weave(Level::Deeper, lines, None);
        self.flow.block_depth -= 1;
    }

    fn inner_weave(&mut self, level: Level, weave: &'a [Statement], gather: Option<Addr>) {
        if !weave.iter().any(|statement| matches!(statement, Statement::Choice(_) | Statement::Gather(..))) {
            return self.lines(weave, gather);
        }
        let after = self.builder.label();
        self.weave_at(level, weave, Exit::To(after), gather);
        self.rejoin(after);
        self.output = super::text::Known::Nothing;
    }

    fn lines(&mut self, lines: &'a [Statement], gather: Option<Addr>) {
        for statement in lines {
            self.flow.spills_used = 0;
            match statement {
                Statement::Words(span) => {
                    self.begin(*span);
                    self.plain_line(*span);
                }
                Statement::Divert(divert) => {
                    self.begin(divert.span);
                    self.divert(divert);
                    self.flow.last = divert.span;
                }
                Statement::Line(span, content) => {
                    self.begin(*span);
                    self.content(content);
                    self.flow.last = *span;
                }
                Statement::Logic(span, logic) => {
                    self.begin(*span);
                    self.logic(logic);
                }
                Statement::Gather(span, label) => {
                    self.begin(*span);
                    self.flow.gathers_placed -= 1;
                    if let Some(label) = *label {
                        self.tally_label(label, None);
                        self.count(label);
                    }
                }
                Statement::Deeper(deeper) => self.inner_weave(Level::Deeper, deeper, gather),
                Statement::Include(include) => {
                    self.inner_weave(Level::Same, &self.script.includes[*include].body, gather);
                    self.line_break();
                }
                Statement::Choice(_) | Statement::Declaration | Statement::Todo => {}
            }
        }
    }

    pub(super) fn begin(&mut self, statement: Span) {
        (self.builder.at, self.flow.last) = (statement, statement);
    }

    pub(super) fn leave(&mut self, exit: Exit, offers: Option<Offers>) {
        self.builder.at = self.flow.last;
        match exit {
            Exit::To(label) => self.go_on_at(label),
            Exit::Stop | Exit::Done if !self.is_live => {}
            Exit::Done => {
                self.ask(offers);
                self.emit(Op::End);
            }
            Exit::Stop if self.is_in_function() => self.return_nothing(),
            Exit::Stop if offers.is_some() => {
                self.ask(offers);
                self.fail(
                    "The story has run out of choices here.",
                    "Each is spent or hidden by its condition. Add one for when none is left, `* -> somewhere`, or a sticky one, with `+`.",
                );
            }
            Exit::Stop => {
                self.ask(None);
                self.fail(
                    "The story has nowhere to go after this line.",
                    "Add a choice, a divert such as `-> next_knot`, or `-> END`. A tunnel ends with `->->`.",
                );
            }
        }
    }

    pub(super) fn is_in_function(&self) -> bool {
        self.script.places[self.flow.place].kind == PlaceKind::Function
    }

    /// Ends the thread; or if there is none, asks the options so far. Without any, it falls through.
    pub(super) fn ask(&mut self, offers: Option<Offers>) {
        let next = self.builder.story.choices.next_id();
        let Offers { first, collect, span } =
            offers.unwrap_or_else(|| Offers { first: next, collect: self.builder.here(), span: self.builder.at });
        if self.script.has_threads {
            self.emit(Op::Join);
        }
        let menu =
            Menu { choices: first..next, matching: Matching::WholeText, otherwise: None, collect, span, is_open: true };
        let menu = self.builder.story.menus.push(menu);
        self.emit(Op::Ask(menu));
    }
}
