//! Expands a text in its two passes, and prints it. No event comes between, so temporaries hold its parts.

use foldhash::HashMap;

use super::Lowering;
use crate::formats::tagd::printing::{NOTHING, is_blank, tidy};
use crate::formats::tagd::syntax::{Change, Either, Operand, Part, Special, Test, Text};
use crate::source::Span;
use crate::story::{self, Access, Details, Expr, ExprId, Line, LineId, Op, Piece, Template, Unary, VarId, WordingId};

/// A part of a text, once the first pass is past it.
pub(super) enum Fragment<'t> {
    Words(&'t str),
    /// What to call it in a translation, and its value.
    Value(String, ExprId),
    Change,
}

/// What is left for the second pass.
enum Pending<'t> {
    /// With its operand, if that belongs to the first pass.
    Change(&'t Change, Option<ExprId>),
    Branches(ExprId, Vec<Pending<'t>>, Vec<Pending<'t>>),
}

impl Text {
    /// Whether it prints something whichever branches are taken.
    pub(super) fn always_prints(&self) -> bool {
        self.parts.iter().any(|part| match part {
            Part::Words(words) => !is_blank(words),
            Part::Value(operand, _) => operand.may_fail(),
            Part::Change(_) | Part::Either(_) => false,
        })
    }

    fn has_changes(&self) -> bool {
        self.parts.iter().any(|part| match part {
            Part::Change(_) => true,
            Part::Either(either) => either.then.has_changes() || either.otherwise.has_changes(),
            Part::Words(_) | Part::Value(..) => false,
        })
    }
}

/// What the first pass must keep for later.
#[derive(Clone, Copy)]
struct Needs {
    /// Whether the text prints anything, in [`Lowering::has_printed`].
    printing: bool,
    /// Which branches were taken, and what the variables held before the changes.
    changes: bool,
}

impl Lowering<'_> {
    /// With `notes_printing`, it raises [`Lowering::has_printed`] if anything is printed.
    pub fn print(&mut self, text: &Text, notes_printing: bool) {
        if text.parts.is_empty() {
            return;
        }
        self.temporaries = 0;
        let mut pending = Vec::new();
        let needs = Needs { printing: notes_printing, changes: text.has_changes() };
        let fragments = self.first_pass(text, needs, needs.changes, &mut pending);
        self.second_pass(&pending);
        let fragments = self.without_changes(fragments, true);
        if fragments.iter().any(|fragment| !matches!(fragment, Fragment::Words(words) if is_blank(words))) {
            let line = self.line(&fragments, self.whole_wording, text.span, false);
            self.builder.emit(Op::Say(line));
        }
    }

    /// `keeps_values` is for values that are not put into a line until after the second pass.
    fn first_pass<'t>(
        &mut self,
        text: &'t Text,
        mut needs: Needs,
        keeps_values: bool,
        pending: &mut Vec<Pending<'t>>,
    ) -> Vec<Fragment<'t>> {
        if needs.printing && text.always_prints() {
            self.builder.at = text.span;
            self.raise(self.has_printed);
            needs.printing = false;
        }
        let mut fragments = Vec::with_capacity(text.parts.len());
        for part in &text.parts {
            fragments.push(match part {
                Part::Words(words) => Fragment::Words(words),
                Part::Value(operand, span) => self.shown(operand, *span, needs, keeps_values),
                Part::Change(change) => {
                    pending.push(self.pending_change(change));
                    Fragment::Change
                }
                Part::Either(either) => self.either(either, needs, pending),
            });
        }
        fragments
    }

    fn shown<'t>(&mut self, operand: &'t Operand, span: Span, needs: Needs, keeps_values: bool) -> Fragment<'t> {
        self.builder.at = span;
        let mut value = self.operand(operand);
        // A sum gets an instruction of its own, so that its error points at it.
        if keeps_values || operand.may_fail() {
            value = self.keep(value);
        }
        if needs.printing {
            let shows = self.builder.expr(Expr::Apply(self.shows, [value].into()));
            self.only_if(shows, |this| this.raise(this.has_printed));
        }
        Fragment::Value(if let Operand::Shown(name) = operand { name.text.clone() } else { "number".into() }, value)
    }

    fn pending_change<'t>(&mut self, change: &'t Change) -> Pending<'t> {
        self.builder.at = change.span;
        let is_template = !matches!(change.operand, Operand::Constant(_) | Operand::Variable(_));
        let operand = is_template.then(|| self.operand(&change.operand));
        Pending::Change(change, operand.map(|operand| self.keep(operand)))
    }

    fn either<'t>(&mut self, either: &'t Either<Text>, needs: Needs, pending: &mut Vec<Pending<'t>>) -> Fragment<'t> {
        let mut holds = self.condition(&either.condition);
        if needs.changes {
            holds = self.keep(holds);
        }
        let (yielded, otherwise, end) = (self.temporary(), self.builder.label(), self.builder.label());
        self.builder.emit(Op::JumpUnless(holds, otherwise));
        let if_so = self.branch(&either.then, yielded, needs);
        self.builder.emit(Op::Jump(end));
        self.builder.place(otherwise);
        let if_not = self.branch(&either.otherwise, yielded, needs);
        self.builder.place(end);
        if !(if_so.is_empty() && if_not.is_empty()) {
            pending.push(Pending::Branches(holds, if_so, if_not));
        }
        let about = match &either.condition.test {
            Test::Compare(variable, ..) => Some(variable),
            Test::Carried(items) | Test::Here(items) | Test::In(_, items) => {
                items.first().map(|&item| &self.world.items[item].names.names[0])
            }
        };
        let name = about.map_or_else(|| "if".to_owned(), |name| format!("if_{}", name.text.trim_start_matches('_')));
        Fragment::Value(name, self.builder.read(yielded))
    }

    fn branch<'t>(&mut self, text: &'t Text, yielded: VarId, needs: Needs) -> Vec<Pending<'t>> {
        let mut pending = Vec::new();
        let fragments = self.first_pass(text, needs, false, &mut pending);
        self.yield_into(yielded, fragments, text.span);
        pending
    }

    fn yield_into(&mut self, yielded: VarId, fragments: Vec<Fragment<'_>>, span: Span) {
        let blank = |fragment: &Fragment<'_>| match fragment {
            Fragment::Words(words) => is_blank(words).then(|| (*words).to_owned()),
            Fragment::Change => Some(NOTHING.to_string()),
            Fragment::Value(..) => None,
        };
        let op = match (fragments.iter().map(blank).collect::<Option<String>>(), &*fragments) {
            (Some(space), _) => Op::Set(yielded, self.builder.constant(space)),
            (None, &[Fragment::Value(_, value)]) => Op::Set(yielded, value),
            (None, _) => {
                let fragments = self.without_changes(fragments, false);
                Op::Compose(yielded, self.line(&fragments, self.branch_wording, span, false))
            }
        };
        self.builder.emit(op);
    }

    fn second_pass(&mut self, pending: &[Pending<'_>]) {
        for step in pending {
            match step {
                Pending::Change(change, operand) => self.apply(change, *operand),
                Pending::Branches(holds, if_so, if_not) => {
                    for (holds, steps) in [(*holds, if_so), (self.not(*holds), if_not)] {
                        if !steps.is_empty() {
                            self.only_if(holds, |this| this.second_pass(steps));
                        }
                    }
                }
            }
        }
    }

    fn apply(&mut self, change: &Change, operand: Option<ExprId>) {
        self.builder.at = change.span;
        let variable = self.written(&change.variable, Access::Write);
        let asks = Special::named(&change.variable.text) == Some(Special::WriteTo);
        let value = match (&change.operand, operand) {
            (_, Some(kept)) => kept,
            (Operand::Variable(name), _) if asks => self.question(name),
            _ if asks => self.builder.constant(0),
            (operand, None) => self.operand(operand),
        };
        let Some(variable) = variable else { return };
        let value = change.operator.map_or(value, |operator| {
            let (before, amount) = (self.count_of(variable), self.builder.unary(Unary::LenientCount, value));
            self.builder.binary(operator, before, amount)
        });
        self.builder.emit(Op::Set(variable, value));
    }

    /// Translators should not meet changes, so a line of nothing else is dropped here. Only where such a line goes on
    /// outside its branch must play decide, and there an empty value stays.
    fn without_changes<'t>(&mut self, fragments: Vec<Fragment<'t>>, is_whole: bool) -> Vec<Fragment<'t>> {
        let (mut lines, mut line) = (Vec::new(), Vec::new());
        for fragment in fragments {
            let Fragment::Words(words) = fragment else {
                line.push(fragment);
                continue;
            };
            for (index, words) in words.split('\n').enumerate() {
                lines.extend((index > 0).then(|| std::mem::take(&mut line)));
                line.push(Fragment::Words(words));
            }
        }
        lines.push(line);
        let (last, mut kept) = (lines.len() - 1, Vec::new());
        for (index, mut line) in lines.into_iter().enumerate() {
            let had_changes = line.extract_if(.., |fragment| matches!(fragment, Fragment::Change)).count() > 0;
            if had_changes && line.iter().all(|fragment| matches!(fragment, Fragment::Words(words) if is_blank(words)))
            {
                if is_whole || (0 < index && index < last) {
                    continue;
                }
                line.push(Fragment::Value("nothing".into(), self.builder.constant("")));
            }
            kept.extend(line);
            kept.push(Fragment::Words("\n"));
        }
        kept.pop();
        kept
    }

    /// One with no words of its own counts as stock: there is nothing in it to miss or to translate.
    pub fn line(&mut self, fragments: &[Fragment<'_>], wording: WordingId, span: Span, stock: bool) -> LineId {
        self.builder.at = span;
        let (mut pieces, mut words, mut has_words) = (Vec::new(), String::new(), false);
        let mut uses = HashMap::<&str, usize>::default();
        for fragment in fragments {
            match fragment {
                Fragment::Words(more) => {
                    has_words |= !is_blank(more);
                    words.push_str(more);
                }
                Fragment::Value(name, value) => {
                    let before = std::mem::take(&mut words);
                    pieces.extend((!before.is_empty()).then(|| Piece::Words(self.builder.str(&before))));
                    let count = uses.entry(name).and_modify(|count| *count += 1).or_insert(1);
                    // No variable holds a `.`, so this cannot be another's name.
                    let name = if *count == 1 || stock { name.clone() } else { format!("{name}.{count}") };
                    pieces.push(Piece::Value { name: self.builder.str(&name), value: *value });
                }
                Fragment::Change => {}
            }
        }
        let text = if pieces.is_empty() {
            let words = if wording == self.whole_wording { tidy(&words) } else { words };
            story::Text::Constant(self.builder.str(&words))
        } else {
            pieces.extend((!words.is_empty()).then(|| Piece::Words(self.builder.str(&words))));
            story::Text::Computed(self.builder.story.templates.push(Template { pieces: pieces.into(), wording }))
        };
        let details = (stock || !has_words).then(|| Box::new(Details { stock: true, ..Details::default() }));
        self.builder.story.lines.push(Line { text, span, details, ..Line::default() })
    }
}
