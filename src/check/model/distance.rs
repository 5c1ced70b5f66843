//! How far a condition is from coming out the other way. It only steers play, so no claim rests on it.

use crate::machine::{Core, evaluate, holds};
use crate::story::{Binary, Compiled, Expr, ExprId, ListBinary, Unary};

/// 0 if the condition has this truth. Each part that must yet change adds up to 1, and the less the nearer it is.
pub(super) fn distance(story: &Compiled, core: &Core, condition: ExprId, truth: bool) -> f64 {
    let of = |part: ExprId| distance(story, core, part, truth);
    let node = &story[condition];
    if let Expr::All(parts) | Expr::Any(parts) = node {
        let each = parts.iter().copied().map(of);
        if matches!(node, Expr::All(_)) == truth { each.sum() } else { each.fold(f64::MAX, f64::min) }
    } else if let Expr::Unary(operator @ (Unary::Not | Unary::Flag | Unary::Filled), part) = *node {
        distance(story, core, part, truth != (operator == Unary::Not))
    } else if holds(story, core, condition).is_ok_and(|it| it == truth) {
        0.0
    } else {
        gap(story, core, node, truth).map_or(1.0, |gap| gap / (gap + 1.0))
    }
}

/// By how much the two sides of a comparison differ, or how many items a list lacks.
fn gap(story: &Compiled, core: &Core, comparison: &Expr, truth: bool) -> Option<f64> {
    let Expr::Binary(operator, a, b) = *comparison else { return None };
    let (left, right) = (evaluate(story, core, a).ok()?, evaluate(story, core, b).ok()?);
    if operator == Binary::List(ListBinary::Contains) && truth {
        return Some(right.list().ok()?.without(left.list().ok()?).len() as f64);
    }
    Some((left.number().ok()? - right.number().ok()?).abs() + 1.0)
}
