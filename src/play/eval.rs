//! Works out expressions and computed texts.

use std::sync::Arc;

use super::state::Core;
use crate::source::{Fault, Span};
use crate::story::{Compiled, Expr, ExprId, Finished, LONGEST_STRING, Piece, Text, Trouble, Value, VarId};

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

pub(crate) fn evaluate(story: &Compiled, core: &Core, expr: ExprId) -> Result<Value, Box<Failure>> {
    let value = |part: &ExprId| evaluate(story, core, *part);
    let blame = |trouble: Trouble, parts: &[ExprId]| {
        let variables =
            parts.iter().filter_map(|&part| if let Expr::Variable(id) = story[part] { Some(id) } else { None });
        let mut culprits =
            variables.filter(|&id| matches!(&trouble, Trouble::Unfit(unfit, _) if *unfit == core.store.values[id]));
        Box::new(Failure { culprit: culprits.next(), trouble: trouble.clone() })
    };
    let first_that_is = |truth: bool, parts: &[ExprId]| {
        let mut last = Value::Bool(!truth);
        for part in parts {
            last = value(part)?;
            if last.is_true() == truth {
                break;
            }
        }
        Ok(last)
    };
    match &story[expr] {
        Expr::Constant(constant) => Ok(constant.clone()),
        Expr::Variable(variable) => Ok(core.store.values[*variable].clone()),
        Expr::Has(pair) => Ok(core.pairs.binary_search(&core.resolve(story, *pair)).is_ok().into()),
        Expr::Unary(operator, a) => operator.apply(&value(a)?).map_err(|trouble| blame(trouble, &[*a])),
        Expr::Binary(operator, a, b) => {
            operator.apply(&value(a)?, &value(b)?).map_err(|trouble| blame(trouble, &[*a, *b]))
        }
        Expr::All(parts) => first_that_is(false, parts),
        Expr::Any(parts) => first_that_is(true, parts),
        Expr::If(condition, then, otherwise) => value(if value(condition)?.is_true() { then } else { otherwise }),
        Expr::Case(variable, cases, otherwise) => {
            value(cases.get(&story.name_of(&core.store.values[*variable])).unwrap_or(otherwise))
        }
        Expr::Apply(function, parts) => {
            let arguments = parts.iter().map(value).collect::<Result<Vec<_>, _>>()?;
            (story[*function].0)(&arguments).map_err(|trouble| blame(trouble, parts))
        }
    }
}

/// The text as it is shown now, or `None` if it is constant.
pub(crate) fn render(story: &Compiled, core: &Core, text: Text) -> Result<Option<Arc<Finished>>, Box<Failure>> {
    let Text::Computed(template) = text else { return Ok(None) };
    let wording = &story[story[template].wording];
    let mut text = String::new();
    let mut computed = 0;
    for piece in &story[template].pieces {
        match *piece {
            Piece::Words(words) => text.push_str(&story[words]),
            Piece::Value { value, .. } => {
                let before = text.len();
                let culprit = if let Expr::Variable(id) = story[value] { Some(id) } else { None };
                let written = wording.write(&evaluate(story, core, value)?, &mut text);
                written.map_err(|trouble| Failure { trouble, culprit })?;
                computed += text.len() - before;
            }
        }
        if computed > LONGEST_STRING {
            return Err(Trouble::StringTooLong.into());
        }
    }
    Ok(Some(Arc::new(wording.finish(text))))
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
            Trouble::Unfit(value, needed) => {
                let found = value.as_str().map_or_else(|| "a table".to_owned(), |text| format!("the text {text:?}"));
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
