//! The circuits of the operators on lists.

use super::bitvector::BitVector;
use super::members::{Member, Members};
use super::sets::{Set, Sets};
use super::term::{Leaf, Missing, Term};
use crate::story::{Arithmetic, Binary, ListBinary, ListItem, ListUnary, ListValue, Unary};

pub(super) fn unary(operator: Unary, list: &Members, sets: &Sets<'_>) -> Term {
    match operator {
        Unary::Not => Term::flag(sets.not(&list.is_filled(sets)), sets),
        Unary::Flag | Unary::Filled => Term::flag(list.is_filled(sets), sets),
        Unary::List(ListUnary::Count) => {
            Term::of(Leaf::Integer(BitVector::count(list.items().into_iter().map(|(_, when)| when), sets)))
        }
        Unary::List(ListUnary::Number) => Term::of(Leaf::Integer(end_number(list, true, 0, sets))),
        Unary::List(ListUnary::Least) => one_item(at_end(list, false, sets), sets),
        Unary::List(ListUnary::Greatest) => one_item(at_end(list, true, sets), sets),
        Unary::List(ListUnary::All) => Term::of(Leaf::List(all(list, sets))),
        Unary::List(ListUnary::Invert) => {
            Term::of(Leaf::List(filtered(&all(list, sets), |item| sets.not(&list.holds(item)), sets)))
        }
        // These ask only whether it is a list.
        Unary::Negate | Unary::Count | Unary::LenientCount | Unary::Present | Unary::Number => {
            Term::of(operator.apply(&ListValue::default().into()).into())
        }
    }
}

/// `None` if the operator has no circuit for these operands.
pub(super) fn binary(operator: Binary, list: &Members, right: &Leaf, sets: &Sets<'_>) -> Option<Term> {
    match right.members() {
        Some(other) => with_list(operator, list, &other, sets),
        None => with_number(operator, list, &right.integer()?, sets),
    }
}

fn with_list(operator: Binary, list: &Members, other: &Members, sets: &Sets<'_>) -> Option<Term> {
    let includes = |a: &Members, b: &Members| {
        sets.not(&sets.any(b.items().into_iter().map(|(item, when)| sets.minus(&when, &a.holds(item)))))
    };
    let flag = |holds: Set| Some(Term::flag(holds, sets));
    let result = match operator {
        Binary::Narrow(Arithmetic::Add) => {
            Members::of_items(list.items().into_iter().chain(other.items()), sets).with_origins(list)
        }
        Binary::Narrow(Arithmetic::Subtract) => {
            filtered(list, |item| sets.not(&other.holds(item)), sets).with_origins(&list.origins(sets))
        }
        Binary::List(ListBinary::Intersect) => filtered(list, |item| other.holds(item), sets),
        Binary::List(ListBinary::Replacing) => other.with_origins(&list.origins(sets)),
        Binary::List(ListBinary::AtLeast) => {
            return with_number(operator, list, &end_number(other, false, 0, sets), sets);
        }
        Binary::List(ListBinary::AtMost) => {
            let greatest = list.items().last().map_or(0, |(item, _)| item.number());
            return with_number(operator, list, &end_number(other, true, greatest, sets), sets);
        }
        Binary::List(ListBinary::Contains) => return flag(sets.and(&includes(list, other), &other.is_filled(sets))),
        Binary::Equal | Binary::Same | Binary::Equivalent => {
            return flag(sets.and(&includes(list, other), &includes(other, list)));
        }
        Binary::NotEqual => return flag(sets.not(&sets.and(&includes(list, other), &includes(other, list)))),
        Binary::Less => return flag(is_below(list, other, true, sets)),
        Binary::LessOrEqual => return flag(is_below(list, other, false, sets)),
        Binary::Greater => return flag(is_below(other, list, true, sets)),
        Binary::GreaterOrEqual => return flag(is_below(other, list, false, sets)),
        Binary::Add
        | Binary::Subtract
        | Binary::Multiply
        | Binary::Divide
        | Binary::Remainder
        | Binary::SpeltAlike
        | Binary::Narrow(_)
        | Binary::Single(_)
        | Binary::List(_) => return None,
    };
    Some(Term::of(Leaf::List(result)))
}

fn with_number(operator: Binary, list: &Members, number: &BitVector, sets: &Sets<'_>) -> Option<Term> {
    let range = |is_within: &dyn Fn(i128) -> Set| {
        filtered(list, |item| is_within(item.number().into()), sets).with_origins(&list.origins(sets))
    };
    let shifted = |by: i128| {
        let moved = |(item, when): (&ListItem, Set)| {
            Some((Member::Item(item.definition.numbered(i64::try_from(i128::from(item.number()) + by).ok()?)?), when))
        };
        Members::new(list.items().into_iter().filter_map(moved), sets)
    };
    let result = match operator {
        Binary::Narrow(Arithmetic::Add) if number.bits.is_empty() => shifted(number.low),
        Binary::Narrow(Arithmetic::Subtract) if number.bits.is_empty() => shifted(-number.low),
        Binary::List(ListBinary::AtLeast) => range(&|own| number.below(own + 1, sets)),
        Binary::List(ListBinary::AtMost) => range(&|own| sets.not(&number.below(own, sets))),
        Binary::List(ListBinary::WithNumber) => {
            return Some(one_item(filtered(list, |item| number.equals(item.number().into(), sets), sets), sets));
        }
        Binary::List(ListBinary::Nth) => {
            // It counts up from minus the rank, and so comes to 0 at the item.
            let (mut count, mut items) = (number.negated(sets), list.items());
            for (_, when) in &mut items {
                count = count.plus(&BitVector::count([when.clone()], sets), sets);
                *when = sets.and(when, &count.equals(0, sets));
            }
            Members::of_items(items, sets)
        }
        Binary::Add
        | Binary::Subtract
        | Binary::Multiply
        | Binary::Divide
        | Binary::Remainder
        | Binary::Less
        | Binary::LessOrEqual
        | Binary::Greater
        | Binary::GreaterOrEqual
        | Binary::Equal
        | Binary::NotEqual
        | Binary::SpeltAlike
        | Binary::Same
        | Binary::Equivalent
        | Binary::Narrow(_)
        | Binary::Single(_)
        | Binary::List(_) => return None,
    };
    Some(Term::of(Leaf::List(result)))
}

/// Its items, each in the states that `keeps` gives, and no origins.
fn filtered(list: &Members, keeps: impl Fn(&ListItem) -> Set, sets: &Sets<'_>) -> Members {
    Members::of_items(list.items().into_iter().map(|(item, when)| (item, sets.and(&when, &keeps(item)))), sets)
}

fn all(list: &Members, sets: &Sets<'_>) -> Members {
    let items = |(origin, when): (Member, Set)| {
        origin.item().definition.all().map(|item| (Member::Item(item), when.clone())).collect::<Vec<_>>()
    };
    Members::new(list.origins(sets).0.into_iter().flat_map(items), sets)
}

/// Its items of the least number, or of the greatest.
fn at_end(list: &Members, is_greatest: bool, sets: &Sets<'_>) -> Members {
    let (mut items, mut has_earlier) = (list.items(), Set::Empty);
    if is_greatest {
        items.reverse();
    }
    for equals in items.chunk_by_mut(|a, b| a.0.number() == b.0.number()) {
        let has_these = sets.any(equals.iter().map(|(_, when)| when.clone()));
        equals.iter_mut().for_each(|(_, when)| *when = sets.minus(when, &has_earlier));
        has_earlier = sets.or(&has_earlier, &has_these);
    }
    Members::of_items(items, sets)
}

fn end_number(list: &Members, is_greatest: bool, if_empty: i32, sets: &Sets<'_>) -> BitVector {
    let mut number = BitVector::constant(if_empty.into());
    for (item, when) in at_end(list, is_greatest, sets).items() {
        number = BitVector::choose(&when, &BitVector::constant(item.number().into()), &number, sets);
    }
    number
}

/// The first of some items of one number, which is known only if there is no second.
fn one_item(equals: Members, sets: &Sets<'_>) -> Term {
    let ties = equals.ties(sets);
    Term::new([(sets.not(&ties), Leaf::List(equals)), (ties, Leaf::Missing(Missing::Unknown))], sets)
}

/// As [`ListValue::is_below`].
fn is_below(list: &Members, other: &Members, strictly: bool, sets: &Sets<'_>) -> Set {
    let [[low, high], [other_low, other_high]] =
        [list, other].map(|list| [false, true].map(|is_greatest| end_number(list, is_greatest, 0, sets)));
    let by_ends = if strictly {
        high.minus(&other_low, sets).below(0, sets)
    } else {
        sets.and(&low.minus(&other_low, sets).below(1, sets), &high.minus(&other_high, sets).below(1, sets))
    };
    sets.and(&other.is_filled(sets), &sets.or(&by_ends, &sets.not(&list.is_filled(sets))))
}
