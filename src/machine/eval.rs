//! Works out expressions and computed texts.

use std::sync::Arc;

use super::state::Core;
use crate::source::{Fault, Span};
use crate::story::{
    Binary, Compiled, Expr, ExprId, Finished, LONGEST_STRING, LineId, MOST_TEXT, Piece, TemplateId, Text, Trouble,
    Unary, Value, VarId,
};

/// Trouble, with the variable that caused it if that is plain to see.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    trouble: Trouble,
    culprit: Option<VarId>,
}

impl From<Trouble> for Box<Failure> {
    fn from(trouble: Trouble) -> Self {
        Box::new(Failure { trouble, culprit: None })
    }
}

type Evaluated<T = Value> = Result<T, Box<Failure>>;

#[inline]
pub(crate) fn evaluate(story: &Compiled, core: &Core, expr: ExprId) -> Evaluated {
    // Most expressions add or compare two whole numbers.
    if let Some((operator, a, b)) = on_integers(story, core, expr)
        && let Some(value) = operator.on_integers(a, b)
    {
        return Ok(value);
    }
    evaluate_any(story, core, expr)
}

/// The value, if it is no more than arithmetic on two whole numbers.
#[inline(always)]
pub(super) fn plain_sum(story: &Compiled, core: &Core, expr: ExprId) -> Option<i64> {
    on_integers(story, core, expr).and_then(|(operator, a, b)| operator.reckon(a, b))
}

#[inline(always)]
fn on_integers(story: &Compiled, core: &Core, expr: ExprId) -> Option<(Binary, i64, i64)> {
    let Expr::Binary(operator, a, b) = story[expr] else { return None };
    Some((operator, plain_integer(story, core, a)?, plain_integer(story, core, b)?))
}

#[inline(always)]
fn plain_integer(story: &Compiled, core: &Core, mut expr: ExprId) -> Option<i64> {
    if let Expr::Unary(Unary::Count, counted) = story[expr] {
        expr = counted;
    }
    if let Expr::Constant(Value::Integer(n)) = story[expr] {
        return Some(n);
    }
    let Expr::Variable(variable) = story[expr] else { return None };
    if let Value::Integer(n) = core.store.values[variable] { Some(n) } else { None }
}

/// Whether the value is true. It spares making the values of a condition's parts.
#[inline(always)]
pub(crate) fn holds(story: &Compiled, core: &Core, expr: ExprId) -> Evaluated<bool> {
    match plain_truth(story, core, expr) {
        Some(truth) => Ok(truth),
        None => holds_any(story, core, expr),
    }
}

/// Most conditions are a flag, a mark or a comparison of two whole numbers, or the opposite of one.
#[inline]
fn plain_truth(story: &Compiled, core: &Core, expr: ExprId) -> Option<bool> {
    let (expr, is_negated) = if let Expr::Unary(Unary::Not, a) = story[expr] { (a, true) } else { (expr, false) };
    let truth = if let Expr::Variable(variable) = story[expr] {
        core.store.values[variable].is_true()
    } else if let Expr::Has(pair) = story[expr] {
        core.has(story, pair)
    } else if let Expr::Unary(Unary::Flag, a) = story[expr]
        && let Expr::Variable(variable) = story[a]
        && let value @ (Value::Null | Value::Bool(_)) = &core.store.values[variable]
    {
        value.is_true()
    } else {
        on_integers(story, core, expr).and_then(|(operator, a, b)| operator.compare(a, b))?
    };
    Some(truth != is_negated)
}

#[inline(never)]
fn holds_any(story: &Compiled, core: &Core, expr: ExprId) -> Evaluated<bool> {
    let first_that_is = |truth: bool, parts: &[ExprId]| {
        for &part in parts {
            if holds(story, core, part)? == truth {
                return Ok(truth);
            }
        }
        Ok(!truth)
    };
    match story[expr] {
        Expr::Unary(Unary::Not, a) => Ok(!holds(story, core, a)?),
        Expr::All(ref parts) => first_that_is(false, parts),
        Expr::Any(ref parts) => first_that_is(true, parts),
        Expr::Constant(_)
        | Expr::Variable(_)
        | Expr::Has(_)
        | Expr::OptionCount
        | Expr::Unary(..)
        | Expr::Binary(..)
        | Expr::If(..)
        | Expr::Case(..)
        | Expr::Apply(..) => Ok(evaluate_any(story, core, expr)?.is_true()),
    }
}

#[inline(never)]
fn evaluate_any(story: &Compiled, core: &Core, expr: ExprId) -> Evaluated {
    match story[expr] {
        Expr::Binary(operator, a, b) => {
            let (mut left, mut right) = (None, None);
            let (left, right) = (operand(story, core, a, &mut left)?, operand(story, core, b, &mut right)?);
            operator.apply(left, right).map_err(|trouble| blame(story, core, trouble, &[a, b]))
        }
        Expr::Unary(operator, a) => {
            operator.apply(operand(story, core, a, &mut None)?).map_err(|trouble| blame(story, core, trouble, &[a]))
        }
        Expr::Constant(ref constant) => Ok(constant.clone()),
        Expr::Variable(variable) => Ok(core.store.values[variable].clone()),
        Expr::Has(pair) => Ok(core.has(story, pair).into()),
        Expr::OptionCount => Ok(((core.pending.len() + core.withheld.len()) as i64).into()),
        Expr::All(ref parts) => first_that_is(story, core, false, parts),
        Expr::Any(ref parts) => first_that_is(story, core, true, parts),
        Expr::If(condition, then, otherwise) => {
            evaluate(story, core, if holds(story, core, condition)? { then } else { otherwise })
        }
        Expr::Case(variable, ref cases, otherwise) => {
            evaluate(story, core, cases.get(&story.name_of(&core.store.values[variable])).copied().unwrap_or(otherwise))
        }
        Expr::Apply(function, ref parts) => {
            let arguments = parts.iter().map(|&part| evaluate(story, core, part)).collect::<Evaluated<Vec<_>>>()?;
            (story[function].0)(&arguments).map_err(|trouble| blame(story, core, trouble, parts))
        }
    }
}

/// Most operands are constants or variables, which need no call and no copy.
#[inline(always)]
fn operand<'a>(story: &'a Compiled, core: &'a Core, expr: ExprId, room: &'a mut Option<Value>) -> Evaluated<&'a Value> {
    Ok(match &story[expr] {
        Expr::Constant(constant) => constant,
        Expr::Variable(variable) => &core.store.values[*variable],
        Expr::Has(_)
        | Expr::OptionCount
        | Expr::Unary(..)
        | Expr::Binary(..)
        | Expr::All(_)
        | Expr::Any(_)
        | Expr::If(..)
        | Expr::Case(..)
        | Expr::Apply(..) => room.insert(evaluate(story, core, expr)?),
    })
}

fn first_that_is(story: &Compiled, core: &Core, truth: bool, parts: &[ExprId]) -> Evaluated {
    let mut last = Value::Bool(!truth);
    for &part in parts {
        last = evaluate(story, core, part)?;
        if last.is_true() == truth {
            break;
        }
    }
    Ok(last)
}

#[cold]
fn blame(story: &Compiled, core: &Core, trouble: Trouble, parts: &[ExprId]) -> Box<Failure> {
    let culprit = parts.iter().find_map(|&part| match (&story[part], &trouble) {
        (&Expr::Variable(id), Trouble::Unfit(unfit, _)) if *unfit == core.store.values[id] => Some(id),
        _ => None,
    });
    Box::new(Failure { culprit, trouble })
}

/// The text as it is shown now, or `None` if it is constant.
#[inline(always)]
pub(crate) fn render(story: &Compiled, core: &Core, text: Text) -> Evaluated<Option<Arc<Finished>>> {
    if let Text::Computed(template) = text { fill(story, core, template).map(Some) } else { Ok(None) }
}

fn fill(story: &Compiled, core: &Core, template: TemplateId) -> Evaluated<Arc<Finished>> {
    let mut text = String::new();
    let mut computed = 0;
    for piece in &story[template].pieces {
        match *piece {
            Piece::Words(words) => text.push_str(&story[words]),
            Piece::Value { value, .. } => {
                let before = text.len();
                write_value(story, core, template, value, &mut text)?;
                computed += text.len() - before;
            }
            Piece::Gap { .. } => {}
        }
        if computed > LONGEST_STRING {
            return Err(Trouble::StringTooLong.into());
        }
    }
    Ok(Arc::new(story[story[template].wording].finish(text)))
}

pub(super) fn write_value(
    story: &Compiled,
    core: &Core,
    template: TemplateId,
    value: ExprId,
    text: &mut String,
) -> Evaluated<()> {
    let culprit = if let Expr::Variable(id) = story[value] { Some(id) } else { None };
    let written = story[story[template].wording].write(&evaluate(story, core, value)?, text);
    written.map_err(|trouble| Box::new(Failure { trouble, culprit }))
}

/// As [`render`], with the tags that the line always has.
#[inline(always)]
pub(crate) fn render_line(story: &Compiled, core: &Core, line: LineId) -> Evaluated<Option<Arc<Finished>>> {
    let mut finished = render(story, core, story[line].text)?;
    if let Some(own) = finished.as_mut().filter(|_| !story[line].tags().is_empty()) {
        Arc::make_mut(own).tags.extend_from_slice(story[line].tags());
    }
    Ok(finished)
}

pub(crate) fn runtime_error(span: Span, message: impl Into<String>) -> Fault {
    Fault::error(span, message).code("runtime-error")
}

impl Failure {
    pub fn at(&self, story: &Compiled, span: Span) -> Fault {
        let (message, hint) = match &self.trouble {
            Trouble::Overflow => (
                "This number has grown too large.".to_owned(),
                "Whole numbers go up to 9223372036854775807. Is something counted up again and again?",
            ),
            Trouble::DivisionByZero => (
                "This divides by zero.".to_owned(),
                "Test the divisor first. A variable that was never set counts as 0.",
            ),
            Trouble::StringTooLong => (
                format!("This text has grown past {} MiB.", LONGEST_STRING >> 20),
                "Is something added to it again and again?",
            ),
            Trouble::TooMuchText => (
                format!("The story's variables and options hold over {} MiB of text.", MOST_TEXT >> 20),
                "Is a long text copied again and again?",
            ),
            Trouble::Unfit(value, needed) => {
                let found = value.described();
                let name = self.culprit.map(|variable| &story[variable].name).filter(|name| !name.starts_with('#'));
                let message = match name {
                    Some(name) => format!("I need {needed} here, but `{name}` holds {found}."),
                    None => format!("I need {needed} here, not {found}."),
                };
                (message, "Look at where that value is set. All files of a story share their variables.")
            }
        };
        runtime_error(span, message).hint(hint)
    }
}
