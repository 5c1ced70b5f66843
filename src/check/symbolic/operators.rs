//! Operators on terms. Each takes its meaning from the machine's own, tried on every combination of values.
//! Only where an operand is in bits and the operator has a circuit is it read a second time, here.

use super::bitvector::BitVector;
use super::list_operators;
use super::sets::{Set, Sets};
use super::term::{Leaf, MOST_CASES, Missing, Term};
use crate::analysis::Interval;
use crate::story::{Arithmetic, Binary, ListBinary, Unary, Value};

pub(super) fn unary(operator: Unary, operand: &Term, sets: &Sets<'_>) -> Term {
    operand.and_then(sets, |when, leaf| {
        let circuit = match leaf {
            Leaf::Integer(number) => unary_circuit(operator, number, sets),
            Leaf::List(list) => Some(list_operators::unary(operator, list, sets)),
            Leaf::Constant(_) | Leaf::Missing(_) => None,
        };
        circuit.unwrap_or_else(|| Term::apply(&[alone(when, leaf)], |values| operator.apply(&values[0]), sets))
    })
}

pub(super) fn binary(operator: Binary, left: &Term, right: &Term, sets: &Sets<'_>) -> Term {
    if left.0.len() * right.0.len() > MOST_CASES {
        return Term::missing(Missing::Unknown);
    }
    left.and_then(sets, |when, a| {
        right.and_then(sets, |and_when, b| match (a, b) {
            (Leaf::Constant(a), Leaf::Constant(b)) => Term::of(operator.apply(a, b).into()),
            _ => binary_circuit(operator, a, b, sets).unwrap_or_else(|| {
                let operands = [alone(when, a), alone(and_when, b)];
                Term::apply(&operands, |values| operator.apply(&values[0], &values[1]), sets)
            }),
        })
    })
}

fn alone(when: &Set, leaf: &Leaf) -> Term {
    Term(vec![(when.clone(), leaf.clone())])
}

/// What the operator does to two integers, and the interval within which it does just that.
pub(super) fn arithmetic(operator: Binary) -> Option<(Arithmetic, Interval)> {
    let wide = |arithmetic| Some((arithmetic, Interval::new(i64::MIN, i64::MAX)));
    match operator {
        Binary::Add => wide(Arithmetic::Add),
        Binary::Subtract => wide(Arithmetic::Subtract),
        Binary::Multiply => wide(Arithmetic::Multiply),
        Binary::Divide => wide(Arithmetic::Divide),
        Binary::Remainder => wide(Arithmetic::Remainder),
        Binary::Narrow(arithmetic) => Some((arithmetic, Interval::new(i32::MIN, i32::MAX))),
        Binary::Single(arithmetic) => Some((arithmetic, Interval::new(-Value::EXACT_SINGLE, Value::EXACT_SINGLE))),
        Binary::Less
        | Binary::LessOrEqual
        | Binary::Greater
        | Binary::GreaterOrEqual
        | Binary::Equal
        | Binary::NotEqual
        | Binary::SpeltAlike
        | Binary::Same
        | Binary::Equivalent
        | Binary::List(_) => None,
    }
}

fn unary_circuit(operator: Unary, number: &BitVector, sets: &Sets<'_>) -> Option<Term> {
    let leaf = Leaf::Integer(number.clone());
    match operator {
        Unary::Not => Some(Term::flag(number.equals(0, sets), sets)),
        Unary::Flag | Unary::Filled => Some(Term::flag(sets.not(&number.equals(0, sets)), sets)),
        Unary::Count | Unary::LenientCount | Unary::Number => Some(Term::of(leaf)),
        Unary::Present => Some(Term::constant(true)),
        Unary::Negate => binary_circuit(Binary::Subtract, &Leaf::Constant(0.into()), &leaf, sets),
        Unary::List(_) => None,
    }
}

/// Whether it compares a value in bits with one that no value of its kind is equal or near to.
fn is_decided_by_kinds(operator: Binary, in_bits: &Leaf, other: &Leaf) -> bool {
    let is_equality = matches!(operator, Binary::Equal | Binary::NotEqual | Binary::Same | Binary::Equivalent);
    let is_ordering = matches!(operator, Binary::Less | Binary::LessOrEqual | Binary::Greater | Binary::GreaterOrEqual);
    match (in_bits, other) {
        (_, Leaf::Constant(Value::String(_))) if operator == Binary::Equivalent => false,
        (Leaf::List(_), _) => (is_equality || is_ordering) && other.members().is_none(),
        (Leaf::Integer(_), Leaf::Constant(Value::Bool(_))) => operator == Binary::Same,
        (Leaf::Integer(_), Leaf::Constant(value)) => {
            is_equality && !matches!(value, Value::Integer(_) | Value::Float(_))
        }
        _ => false,
    }
}

/// One of the two is in bits.
fn binary_circuit(operator: Binary, left: &Leaf, right: &Leaf, sets: &Sets<'_>) -> Option<Term> {
    if let Some(term) = left.members().and_then(|list| list_operators::binary(operator, &list, right, sets)) {
        return Some(term);
    }
    if operator == Binary::List(ListBinary::Replacing) {
        return Some(Term::of(right.clone()));
    }
    if is_decided_by_kinds(operator, left, right) || is_decided_by_kinds(operator, right, left) {
        return Some(Term::of(operator.apply(&left.sample()?, &right.sample()?).into()));
    }
    let counted = |leaf: &Leaf| match leaf {
        Leaf::Constant(Value::Null) => Some(BitVector::constant(0)),
        Leaf::Constant(Value::Bool(flag)) => Some(BitVector::constant((*flag).into())),
        _ => leaf.integer(),
    };
    let (a, b) = (counted(left)?, counted(right)?);
    let difference = || a.minus(&b, sets);
    if let Some((arithmetic, exact)) = arithmetic(operator) {
        let result = match arithmetic {
            Arithmetic::Add => a.plus(&b, sets),
            Arithmetic::Subtract => difference(),
            Arithmetic::Multiply if b.bits.is_empty() => a.times(b.low, sets)?,
            Arithmetic::Multiply if a.bits.is_empty() => b.times(a.low, sets)?,
            Arithmetic::Multiply | Arithmetic::Divide | Arithmetic::Remainder => return None,
        };
        let is_exact = [&a, &b, &result].iter().all(|it| exact.contains(it.low) && exact.contains(it.high));
        return is_exact.then(|| Term::of(Leaf::Integer(result)));
    }
    let holds = match operator {
        Binary::Less => difference().below(0, sets),
        Binary::LessOrEqual => difference().below(1, sets),
        Binary::Greater => sets.not(&difference().below(1, sets)),
        Binary::GreaterOrEqual => sets.not(&difference().below(0, sets)),
        Binary::Equal | Binary::SpeltAlike | Binary::Same | Binary::Equivalent => difference().equals(0, sets),
        Binary::NotEqual => sets.not(&difference().equals(0, sets)),
        Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide | Binary::Remainder => return None,
        Binary::Narrow(_) | Binary::Single(_) | Binary::List(_) => return None,
    };
    Some(Term::flag(holds, sets))
}
