//! Counters without bounds. Past its bits, such a counter holds a *ray*: some integer that is at least, or at most, a bound.
//!
//! Why that claims nothing false: an operator gives a value for a ray only if every integer on it gives that value, and
//! is [vague](Missing::Vague) otherwise. When a ray moves back into the counter's range, it may land anywhere from its
//! bound on, and that edge is *loose*. So the exact edges alone reach only what play does, and all edges together reach
//! all that play does. A verdict is complete where the two agree.
//!
//! As elsewhere, a counter is trusted not to be added to so often that it overflows.

use super::bitvector::BitVector;
use super::sets::{Set, Sets};
use super::term::{Leaf, Missing, Side, Term};
use crate::story::{Arithmetic, Binary};

/// `None` unless one operand is a ray and the other an integer, and the operator adds, subtracts or compares.
pub(super) fn binary(
    operator: Binary,
    arithmetic: Option<Arithmetic>,
    left: &Leaf,
    right: &Leaf,
    sets: &Sets<'_>,
) -> Option<Term> {
    let (side, a, b) = match (left, right) {
        (Leaf::Ray(side, bound), _) => (*side, bound.clone(), right.integer()?),
        (_, Leaf::Ray(side, bound)) if arithmetic == Some(Arithmetic::Add) => (*side, left.integer()?, bound.clone()),
        (_, Leaf::Ray(side, bound)) => (side.opposite(), left.integer()?, bound.clone()),
        _ => return None,
    };
    match arithmetic {
        Some(Arithmetic::Add) => return Some(ray(side, a.plus(&b, sets), sets)),
        Some(Arithmetic::Subtract) => return Some(ray(side, a.minus(&b, sets), sets)),
        Some(Arithmetic::Multiply | Arithmetic::Divide | Arithmetic::Remainder) => return None,
        None if matches!(operator, Binary::List(_)) => return None,
        None => {}
    }
    // The difference is a ray too. Where it lies wholly on one side of 0, any such difference gives the answer.
    let answer = operator.apply(&if side == Side::Above { 1 } else { -1 }.into(), &0.into());
    Some(where_clear_of_zero(side, &a.minus(&b, sets), answer.into(), sets))
}

/// No ray holds 0, so each is true.
fn ray(side: Side, bound: BitVector, sets: &Sets<'_>) -> Term {
    where_clear_of_zero(side, &bound, Leaf::Ray(side, bound.clone()), sets)
}

fn where_clear_of_zero(side: Side, bound: &BitVector, leaf: Leaf, sets: &Sets<'_>) -> Term {
    let is_clear: Set = side.beyond(bound, 0, sets);
    Term::new([(sets.not(&is_clear), Leaf::Missing(Missing::Vague)), (is_clear, leaf)], sets)
}
