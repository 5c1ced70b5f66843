//! What a demand on an operator's result demands of its operands. Whether it fails is a [question apart](super::failures).

use super::demand::{Demand, Extent, LONGEST_PERIOD, Test};
use super::values::{Kinds, ValueSet};
use crate::story::{Arithmetic, Binary, ListBinary, ListUnary, Unary, Value};

pub(super) fn unary(operator: Unary, operand: &ValueSet, demand: &Demand) -> Demand {
    // The kind of a result follows from those of its operands.
    if demand.is_only_kind() {
        return Demand::kind();
    }
    match operator {
        Unary::Filled if operand.may_hold(Kinds::TEXT) && !operand.is_open => {
            Demand::of([Test::IsTrue, Test::IsText("".into())])
        }
        Unary::Not | Unary::Flag | Unary::Filled => Demand::truth(),
        Unary::Present => Demand::precise_kind(),
        Unary::Number => demand.clone(),
        Unary::Count | Unary::LenientCount if operand.kinds == Kinds::NONE => demand.clone(),
        Unary::Count | Unary::LenientCount => demand.before_cutting(),
        Unary::Negate => Demand::exact(),
        Unary::List(ListUnary::Count | ListUnary::Number) => Demand::of([Test::Items]),
        Unary::List(ListUnary::All | ListUnary::Invert) if demand.extent == Extent::Tests => {
            Demand::of([Test::Origins])
        }
        // Among items of one number, the order of their coming decides.
        Unary::List(ListUnary::All | ListUnary::Invert | ListUnary::Least | ListUnary::Greatest) => Demand::exact(),
    }
}

/// `may_come_back` says that the result may be stored where an operand comes from.
pub(super) fn binary(
    operator: Binary,
    left: &ValueSet,
    right: &ValueSet,
    demand: &Demand,
    may_come_back: bool,
) -> (Demand, Demand) {
    if operator == Binary::List(ListBinary::Replacing) {
        let needs_origins = demand.extent == Extent::Exact || demand.tests.contains(&Test::Origins);
        let of_old = if needs_origins && left.may_be_a_list() { demand.clone() } else { Demand::default() };
        return (of_old, demand.clone());
    }
    if demand.is_only_kind() {
        return (Demand::kind(), Demand::kind());
    }
    let of_numbers = |operator| arithmetic(operator, left, right, demand, may_come_back);
    match operator {
        Binary::Add => of_numbers(Arithmetic::Add),
        Binary::Subtract => of_numbers(Arithmetic::Subtract),
        Binary::Multiply => of_numbers(Arithmetic::Multiply),
        Binary::Divide => of_numbers(Arithmetic::Divide),
        Binary::Remainder => of_numbers(Arithmetic::Remainder),
        Binary::Narrow(_) if left.is_always_a_list() && right.is_always_a_list() => {
            (demand.before_combining(), demand.before_combining())
        }
        Binary::Narrow(_) if left.may_be_a_list() || left.binary(operator, right, may_come_back).may_wrap() => {
            exactly()
        }
        Binary::Single(_) if [left, right].iter().any(|it| it.numbers.is_bounded() && it.may_be_rounded()) => exactly(),
        // Rounding keeps the order of numbers, but not their remainders.
        Binary::Narrow(_) | Binary::Single(_) if demand.period.is_some() && may_round(left, operator, right) => {
            exactly()
        }
        Binary::Narrow(operator) | Binary::Single(operator) => of_numbers(operator),
        Binary::Less | Binary::Greater | Binary::LessOrEqual | Binary::GreaterOrEqual => {
            comparison(left, operator, right)
        }
        Binary::Equal | Binary::NotEqual | Binary::SpeltAlike | Binary::Same | Binary::Equivalent => {
            comparison(left, operator, right)
        }
        Binary::List(operator) => on_lists(operator, left, right, demand),
    }
}

fn may_round(left: &ValueSet, operator: Binary, right: &ValueSet) -> bool {
    let result = left.binary(operator, right, true);
    result.may_hold(Kinds::FLOAT) && result.may_be_rounded()
}

fn exactly() -> (Demand, Demand) {
    (Demand::exact(), Demand::exact())
}

fn arithmetic(
    operator: Arithmetic,
    left: &ValueSet,
    right: &ValueSet,
    demand: &Demand,
    may_come_back: bool,
) -> (Demand, Demand) {
    // A demand on `term + other`, as one on the term.
    let of_term = |term: &ValueSet, other: &ValueSet| {
        let may_join = !other.is_numeric() || (term.may_hold(Kinds::TEXT) && demand.tests_text());
        match other.only_integer() {
            _ if may_join || demand.extent.has_peers() => Demand::exact(),
            // Where the sum may come back as the term, shifting its tests would go round for ever.
            Some(n) if !may_come_back => demand.before_adding(n),
            _ => demand.before_adding_any(other.numbers),
        }
    };
    match operator {
        Arithmetic::Add => (of_term(left, right), of_term(right, left)),
        Arithmetic::Subtract if right.is_numeric() => (of_term(left, &right.unary(Unary::Negate)), Demand::exact()),
        Arithmetic::Remainder if let Some(period @ 1..=LONGEST_PERIOD) = right.only_integer() => {
            (Demand::of_remainder(period), Demand::exact())
        }
        Arithmetic::Subtract | Arithmetic::Multiply | Arithmetic::Divide | Arithmetic::Remainder => exactly(),
    }
}

fn comparison(left: &ValueSet, operator: Binary, right: &ValueSet) -> (Demand, Demand) {
    if left.is_always_a_list() && right.is_always_a_list() {
        return (Demand::of([Test::Items]), Demand::of([Test::Items]));
    }
    if let Some(both) = Demand::of_comparing_peers(left, operator, right) {
        return (both.clone(), both);
    }
    let mut of_left = Demand::of_comparing(left, operator, right);
    let mut of_right = Demand::of_comparing(right, operator.mirrored(), left);
    // A side is known by its place among the other's values, which is enough only while the other is exact.
    if right.listed().is_some() || of_right.extent == Extent::Exact {
        of_right.extent = Extent::Exact;
    } else {
        of_left.extent = Extent::Exact;
    }
    (of_left, of_right)
}

fn on_lists(operator: ListBinary, left: &ValueSet, right: &ValueSet, demand: &Demand) -> (Demand, Demand) {
    if !left.is_always_a_list() {
        return exactly();
    }
    let items = Demand::of([Test::Items]);
    let of_bound = if right.is_always_a_list() { items.clone() } else { Demand::exact() };
    // Only the items that the right side may hold are asked about.
    let among_right = right.listed().map_or(items.clone(), |lists| {
        let lists = lists.iter().filter_map(|value| if let Value::List(list) = value { Some(list) } else { None });
        Demand::of(lists.flat_map(|list| list.members()).map(Test::holds))
    });
    match operator {
        ListBinary::Contains => (among_right, of_bound),
        ListBinary::Intersect if demand.extent == Extent::Tests => (among_right, of_bound),
        ListBinary::AtLeast | ListBinary::AtMost => (demand.before_combining(), of_bound),
        ListBinary::Nth => (items, Demand::exact()),
        ListBinary::Intersect | ListBinary::WithNumber | ListBinary::Replacing => exactly(),
    }
}
