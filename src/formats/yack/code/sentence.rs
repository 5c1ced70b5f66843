//! Finds the words within code, so that they can be translated like any line. What the code gives stays the same.
//!
//! Words are the strings that a `$` text may show, and those that `SAY`, `TEXT` or `TR` mark anywhere. A string that is
//! compared, stored or handed to the game is no word.

use std::mem;

use super::format::{Portion, portions};
use super::plain_name;
use super::term::{Call, Operator, Part, Sentence, Term};
use crate::story::{Binary, Value};

/// Each may need a temporary. A longer sum or pattern is not made into one sentence.
const MOST_PARTS: usize = 64;

/// What only the rest of the story can tell.
pub(crate) trait Context {
    fn is_pinned(&self, call: &Call<'_>) -> bool;

    /// The text table's entry, for this call.
    fn entry(&mut self, id: &str, call: &Call<'_>) -> Option<String>;
}

/// Replaces each part of the term that holds words by a sentence.
pub(crate) fn find(term: &mut Term<'_>, is_shown: bool, context: &mut impl Context) {
    let sentence = match term {
        Term::Literal(Value::String(text)) if is_shown && !text.trim().is_empty() => Some(Sentence::of(text)),
        Term::Literal(_) | Term::Variable(_) | Term::Step { .. } | Term::Sentence(_) => None,
        Term::Unary(_, operand) => return find(operand, false, context),
        Term::If(parts) => {
            return parts.iter_mut().enumerate().for_each(|(index, part)| find(part, is_shown && index > 0, context));
        }
        Term::Chain(first, rest) => {
            let mut is_passed_on = is_shown;
            for (operator, operand) in rest.iter_mut().rev() {
                is_passed_on &= matches!(operator, Operator::And | Operator::Or | Operator::Binary(Binary::Add));
                find(operand, is_passed_on, context);
            }
            find(first, is_passed_on, context);
            is_shown.then(|| sum(first, rest)).flatten()
        }
        Term::Call(call) if context.is_pinned(call) => None,
        Term::Call(call) => in_call(call, is_shown, context),
    };
    if let Some(sentence) = sentence {
        *term = Term::Sentence(Box::new(sentence));
    }
}

/// Once a string has come, every further `+` joins.
fn sum<'a>(first: &mut Term<'a>, rest: &mut Vec<(Operator, Term<'a>)>) -> Option<Sentence<'a>> {
    let is_string = |term: &Term<'_>| matches!(term, Term::Sentence(_) | Term::Literal(Value::String(_)));
    let adds_from = rest.iter().rposition(|(operator, _)| !matches!(operator, Operator::Binary(Binary::Add)));
    let joins_from = match adds_from.map_or(0, |other| other + 1) {
        0 if is_string(first) => 0,
        from => from + rest[from..].iter().position(|(_, operand)| is_string(operand))?,
    };
    if rest.len() - joins_from >= MOST_PARTS {
        return None;
    }
    let joined = rest.split_off(joins_from);
    let start = if rest.is_empty() { take(first) } else { Term::Chain(Box::new(take(first)), mem::take(rest)) };
    let mut sentence = Sentence::default();
    [start].into_iter().chain(joined.into_iter().map(|(_, operand)| operand)).for_each(|term| sentence.join(term));
    Some(sentence)
}

fn in_call<'a>(call: &mut Call<'a>, is_shown: bool, context: &mut impl Context) -> Option<Sentence<'a>> {
    for (index, argument) in call.arguments.iter_mut().enumerate() {
        let is_shown = match call.function {
            "SAY" | "TEXT" => index == 1,
            "TR" => index == 0,
            "randomfrom" | "format" => is_shown,
            _ => false,
        };
        find(argument, is_shown, context);
    }
    match (call.function, &mut call.arguments[..]) {
        ("TR", [Term::Sentence(sentence)]) => Some(mem::take(sentence)),
        ("SAY" | "TEXT", [Term::Literal(Value::Integer(id)), Term::Sentence(own)]) => {
            let (id, own) = (id.to_string(), own.constant()?.to_owned());
            let words = context.entry(&id, call).unwrap_or(own);
            Some(Sentence { id: Some(id), ..Sentence::of(&words) })
        }
        ("format", [Term::Sentence(pattern), values @ ..]) => formatted(pattern, values, call.written),
        _ => None,
    }
}

/// Each `%d` and the like becomes a value, by a `format` of its own.
fn formatted<'a>(pattern: &Sentence<'_>, values: &mut [Term<'a>], written: &'a str) -> Option<Sentence<'a>> {
    let text = pattern.constant()?;
    let gaps = portions(text).filter(|portion| matches!(portion, Portion::Gap { .. })).count();
    if gaps != values.len() || gaps >= MOST_PARTS {
        return None;
    }
    let (mut sentence, mut values) = (Sentence { id: pattern.id.clone(), parts: Vec::new() }, values.iter_mut());
    for portion in portions(text) {
        match portion {
            Portion::Words(words) => sentence.add_words(words),
            Portion::Gap { written: gap, .. } => {
                let value = take(values.next()?);
                let (name, arguments) = (name_of(&value), vec![Term::Literal(gap.into()), value]);
                sentence.parts.push(Part::Value(name, Term::Call(Call { function: "format", arguments, written })));
            }
        }
    }
    Some(sentence)
}

impl<'a> Sentence<'a> {
    fn of(words: &str) -> Self {
        Self { id: None, parts: vec![Part::Words(words.to_owned())] }
    }

    /// Its words, if it has nothing else.
    pub fn constant(&self) -> Option<&str> {
        if let [Part::Words(words)] = &self.parts[..] { Some(words) } else { None }
    }

    fn add_words(&mut self, more: &str) {
        match self.parts.last_mut() {
            Some(Part::Words(words)) => words.push_str(more),
            _ => self.parts.push(Part::Words(more.to_owned())),
        }
    }

    /// A sentence with an id of its own stays one.
    fn join(&mut self, term: Term<'a>) {
        match term {
            Term::Literal(Value::String(words)) => self.add_words(&words),
            Term::Sentence(inner) if inner.id.is_none() && self.parts.len() + inner.parts.len() <= MOST_PARTS => {
                for part in inner.parts {
                    match part {
                        Part::Words(words) => self.add_words(&words),
                        value => self.parts.push(value),
                    }
                }
            }
            term => self.parts.push(Part::Value(name_of(&term), term)),
        }
    }
}

fn take<'a>(term: &mut Term<'a>) -> Term<'a> {
    mem::replace(term, Term::Literal(Value::Null))
}

/// What a translator calls the term's value.
fn name_of(term: &Term<'_>) -> String {
    match term {
        Term::Variable(name) | Term::Step { variable: name, .. } | Term::Call(Call { function: name, .. }) => {
            plain_name(name).into_owned()
        }
        Term::If(_) | Term::Sentence(_) => "words".to_owned(),
        Term::Literal(_) | Term::Unary(..) | Term::Chain(..) => "value".to_owned(),
    }
}
