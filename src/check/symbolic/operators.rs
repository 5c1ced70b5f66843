//! Operators on terms. Each takes its meaning from the machine's own, tried on every combination of values.
//! Only where an operand is in bits and the operator has a circuit is it read a second time, here.

use super::bitvector::BitVector;
use super::sets::{Set, Sets};
use super::term::{Leaf, MOST_CASES, Missing, Term};
use super::{list_operators, rays};
use crate::analysis::Interval;
use crate::story::{Arithmetic, Binary, ListBinary, Unary, Value};

pub(super) fn unary(operator: Unary, operand: &Term, sets: &Sets<'_>) -> Term {
    operand.and_then(sets, |when, leaf| {
        let circuit = match leaf {
            Leaf::Integer(number) => unary_circuit(operator, number, sets),
            Leaf::List(list) => Some(list_operators::unary(operator, list, sets)),
            Leaf::Ray(..) if matches!(operator, Unary::Count | Unary::LenientCount | Unary::Number) => {
                Some(Term::of(leaf.clone()))
            }
            Leaf::Ray(..) if operator != Unary::Negate => Some(Term::of(operator.apply(&1.into()).into())),
            Leaf::Ray(..) | Leaf::Constant(_) | Leaf::Missing(_) => None,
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
fn arithmetic(operator: Binary) -> Option<(Arithmetic, Interval)> {
    let exact = if let Binary::Narrow(_) = operator {
        Interval::new(i32::MIN, i32::MAX)
    } else if let Binary::Single(_) = operator {
        Interval::new(-Value::EXACT_SINGLE, Value::EXACT_SINGLE)
    } else {
        Interval::new(i64::MIN, i64::MAX)
    };
    Some((operator.arithmetic()?, exact))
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

/// Whether it compares a value in bits with one of another kind, so that all its values give one answer or one error.
fn is_decided_by_kinds(operator: Binary, in_bits: &Leaf, other: &Leaf) -> bool {
    let is_equality = matches!(operator, Binary::Equal | Binary::NotEqual | Binary::Same | Binary::Equivalent);
    let is_ordering = matches!(operator, Binary::Less | Binary::LessOrEqual | Binary::Greater | Binary::GreaterOrEqual);
    match (in_bits, other) {
        (Leaf::List(_), _) => (is_equality || is_ordering) && other.members().is_none(),
        (_, Leaf::Constant(Value::String(_))) if operator == Binary::Equivalent => false,
        (Leaf::Integer(_) | Leaf::Ray(..), Leaf::Constant(Value::Bool(_))) => operator == Binary::Same,
        (Leaf::Integer(_) | Leaf::Ray(..), Leaf::Constant(value)) => {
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
    if let Some(term) = rays::binary(operator, operator.arithmetic(), left, right, sets) {
        return Some(term);
    }
    let counted = |leaf: &Leaf| match leaf {
        Leaf::Constant(Value::Null) => Some(BitVector::constant(0)),
        Leaf::Constant(Value::Bool(flag)) => Some(BitVector::constant((*flag).into())),
        Leaf::Constant(_) | Leaf::Integer(_) | Leaf::List(_) | Leaf::Ray(..) | Leaf::Missing(_) => leaf.integer(),
    };
    let (a, b) = (counted(left)?, counted(right)?);
    let difference = || a.minus(&b, sets);
    if let Some((arithmetic, exact)) = arithmetic(operator) {
        let result = match arithmetic {
            Arithmetic::Add => a.plus(&b, sets),
            Arithmetic::Subtract => difference(),
            Arithmetic::Multiply if b.bits.is_empty() => a.times(b.low, sets)?,
            Arithmetic::Multiply if a.bits.is_empty() => b.times(a.low, sets)?,
            Arithmetic::Divide | Arithmetic::Remainder
                if matches!(operator, Binary::Narrow(_)) && b.bits.is_empty() && b.low > 0 =>
            {
                let [quotient, remainder] = a.divided(b.low, sets);
                if arithmetic == Arithmetic::Divide { quotient } else { remainder }
            }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::limits::Budget;
    use crate::check::symbolic::members::{Member, Members};
    use crate::check::symbolic::sets::Bit;
    use crate::machine::Random;
    use crate::script::Chance;
    use crate::story::{ListDefinition, ListUnary};

    /// The bits of one operand.
    const BITS: Bit = 7;

    fn operands(first: Bit, sets: &Sets<'_>) -> Vec<Term> {
        let definitions = [("A", [1, 2, 4].as_slice()), ("B", &[2, 3])].map(|(name, numbers)| {
            ListDefinition::new(name, numbers.iter().map(|&n| (n.to_string().into(), n)).collect())
        });
        let members =
            definitions.iter().flat_map(|it| it.all().map(Member::Item).chain([Member::origin_of(&it.item(0))]));
        let list = Members(members.zip((first..).map(|bit| sets.bit(bit))).collect());
        let number = BitVector::new(-2, (first..first + 3).map(|bit| sets.bit(bit)).collect());
        let constants = [Value::Null, true.into(), 2.into(), "2".into()].map(Term::constant);
        [Leaf::List(list), Leaf::Integer(number)].map(Term::of).into_iter().chain(constants).collect()
    }

    /// `Err` if it is missing, and `None` if it is not known.
    fn value_in(term: &Term, state: &Set, sets: &Sets<'_>) -> Option<Result<Value, ()>> {
        let (mut values, absent) = Term::combinations(&[Term(term.within(state, sets).collect())], sets);
        match absent.first() {
            Some((_, leaf)) => (leaf.missing() == Some(Missing::Error)).then_some(Err(())),
            None => Some(Ok(values.remove(0).1.remove(0))),
        }
    }

    /// An empty list's origins come in any order.
    fn plain(value: Value) -> (String, Option<Value>) {
        let all = value.list().ok().map(|list| list.all().canonical().into());
        (if all.is_some() { value.to_string() } else { format!("{value:?}") }, all)
    }

    #[test]
    fn long_division_agrees_with_the_machine() {
        let budget = Budget::of_work(u64::MAX);
        let sets = &Sets::new(&budget);
        for (low, divisor) in [-70, -20, 0, 9].into_iter().flat_map(|low| [1_i64, 2, 7, 10, 100].map(|it| (low, it))) {
            let number = BitVector::new(low.into(), (0..6).map(|bit| sets.bit(bit)).collect());
            for operator in [Arithmetic::Divide, Arithmetic::Remainder].map(Binary::Narrow) {
                let result = binary(operator, &Term::of(Leaf::Integer(number.clone())), &Term::constant(divisor), sets);
                for n in low..low + 64_i64 {
                    let expected = operator.apply(&n.into(), &divisor.into()).map_err(|_| ());
                    assert_eq!(value_in(&result, &number.equals(n.into(), sets), sets), Some(expected));
                }
            }
        }
    }

    #[test]
    fn each_circuit_agrees_with_the_machine() {
        use {Arithmetic::*, ListBinary::*, ListUnary::*};
        let budget = Budget::of_work(u64::MAX);
        let (sets, mut random, bits) = (&Sets::new(&budget), Random(1), Vec::from_iter(0..2 * BITS));
        let mut state = || {
            let is_set = |_: &&Bit| random.draw(Chance::Odds(0.3)).is_true();
            sets.only(&bits.iter().filter(is_set).copied().collect::<Vec<_>>(), &bits)
        };
        let mut compared = 0;
        let mut compare = |name: &dyn std::fmt::Debug,
                           operands: &[&Term],
                           circuit: &dyn Fn(&[Term]) -> Term,
                           machine: &dyn Fn(&[Value]) -> Option<Value>| {
            let state = state();
            let values: Option<Vec<Value>> = operands.iter().map(|it| value_in(it, &state, sets)?.ok()).collect();
            let within: Vec<Term> = operands.iter().map(|it| Term(it.within(&state, sets).collect())).collect();
            if let Some((values, result)) = values.zip(value_in(&circuit(&within), &state, sets)) {
                assert_eq!(result.ok().map(plain), machine(&values).map(plain), "{name:?} of {values:?}");
                compared += 1;
            }
        };
        let (lefts, rights) = (operands(0, sets), operands(BITS, sets));
        let unaries = [Unary::Not, Unary::Negate, Unary::Flag, Unary::Count, Unary::Present, Unary::Filled];
        for operator in unaries.into_iter().chain([Count, Least, Greatest, All, Invert, Number].map(Unary::List)) {
            for operand in lefts[..2].iter().cycle().take(24) {
                compare(&operator, &[operand], &|it| unary(operator, &it[0], sets), &|it| operator.apply(&it[0]).ok());
            }
        }
        let binaries = [Binary::Less, Binary::LessOrEqual, Binary::Greater, Binary::GreaterOrEqual, Binary::Add]
            .into_iter()
            .chain([Binary::Equal, Binary::NotEqual, Binary::Same, Binary::Equivalent, Binary::Single(Subtract)])
            .chain([Add, Subtract, Multiply, Divide, Remainder].map(Binary::Narrow))
            .chain([Contains, Intersect, AtLeast, AtMost, WithNumber, Nth, Replacing].map(Binary::List));
        for operator in binaries {
            let all_pairs = lefts.iter().flat_map(|left| rights.iter().map(move |right| [left, right]));
            for pair in all_pairs.chain([[&lefts[0], &rights[0]], [&lefts[0], &rights[1]]].repeat(16)) {
                let machine = |it: &[Value]| operator.apply(&it[0], &it[1]).ok();
                compare(&operator, &pair, &|it| binary(operator, &it[0], &it[1], sets), &machine);
            }
        }
        assert!(compared > 1200, "only {compared} were compared");
    }
}
