//! What the operators make of bounds. A few values are each given to the machine's own operator.

use super::bound::{Bound, Lists, Numbers, includes};
use crate::story::{Arithmetic, Binary, Function, ListBinary, ListUnary, ListValue, Trouble, Unary, Value};

/// From here on, a sum or a product may fail for its size.
const TOO_LARGE: f64 = 1e15;

/// Every value that something may give, and whether it may fail instead.
pub(super) struct Outcome {
    pub bound: Bound,
    pub may_fail: bool,
}

impl Outcome {
    pub const UNKNOWN: Outcome = Outcome { bound: Bound::Any, may_fail: true };

    fn sure(bound: impl Into<Bound>) -> Self {
        Self { bound: bound.into(), may_fail: false }
    }

    pub fn of(results: impl Iterator<Item = Result<Value, Trouble>>) -> Self {
        let mut may_fail = false;
        let bound = Bound::of(results.inspect(|result| may_fail |= result.is_err()).flatten());
        Self { bound, may_fail }
    }
}

pub(super) fn unary(operator: Unary, operand: &Bound) -> Outcome {
    if let Some(values) = operand.few() {
        return Outcome::of(values.iter().map(|value| operator.apply(value)));
    }
    let (truths, is_known) = ([true, false].map(|truth| operand.may_be(truth)), *operand != Bound::Any);
    match (operator, operand.numbers(), operand.lists()) {
        (Unary::Not, ..) => Outcome::sure(Bound::flags(truths[1], truths[0])),
        (Unary::Flag, ..) => Outcome { bound: Bound::flags(truths[0], truths[1]), may_fail: !is_known },
        (Unary::Filled, ..) => Outcome::sure(Bound::flags(truths[0], truths[1] || operand.is_text())),
        (Unary::Present, ..) => Outcome::sure(Bound::flags(true, true)),
        (Unary::Count | Unary::LenientCount, Some(numbers), _) => {
            Outcome::sure(Numbers::new(numbers.low.trunc(), numbers.high.trunc(), true))
        }
        (Unary::Number, Some(numbers), _) => Outcome { bound: operand.clone(), may_fail: !numbers.are_whole },
        (Unary::Negate, Some(numbers), _) => Outcome {
            bound: Numbers::new(-numbers.high, -numbers.low, numbers.are_whole).into(),
            may_fail: numbers.magnitude() > TOO_LARGE,
        },
        (Unary::List(operator), _, Some(lists)) => Outcome::sure(of_list(operator, lists)),
        (Unary::Count | Unary::LenientCount | Unary::Number | Unary::Negate | Unary::List(_), ..) => Outcome::UNKNOWN,
    }
}

fn of_list(operator: ListUnary, lists: Lists) -> Bound {
    let Lists { sure, possible, universe, fewest, most } = &lists;
    match operator {
        ListUnary::Count => lists.counts().into(),
        ListUnary::Number => {
            let numbers = possible.members().iter().map(|item| item.number().into());
            Bound::of(numbers.chain((*fewest == 0).then_some(0.into())))
        }
        ListUnary::Least | ListUnary::Greatest => {
            Lists { fewest: *fewest.min(&1), most: *most.min(&1), ..part_of(&lists) }.into()
        }
        ListUnary::All => Lists { sure: sure.all(), ..Lists::among(universe.clone()) }.into(),
        ListUnary::Invert => Lists {
            sure: sure.all().without(possible),
            possible: universe.without(sure),
            ..Lists::among(universe.clone())
        }
        .into(),
    }
}

/// Any part of any of them.
pub(super) fn part_of(lists: &Lists) -> Lists {
    Lists { sure: ListValue::default(), fewest: 0, ..lists.clone() }
}

/// `may_wrap` is asked only if the bounds themselves leave that open.
pub(super) fn binary(operator: Binary, left: &Bound, right: &Bound, may_wrap: impl FnOnce() -> bool) -> Outcome {
    if let Some((lefts, rights)) = left.few().zip(right.few()) {
        return Outcome::of(lefts.iter().flat_map(|a| rights.iter().map(move |b| operator.apply(a, b))));
    } else if left.is_empty() || right.is_empty() {
        return Outcome::sure(Bound::of([]));
    }
    let on_numbers = || match (operator.arithmetic(), left.numbers()?, right.numbers()?) {
        (Some(arithmetic), a, b) => Some(calculated(operator, arithmetic, a, b, may_wrap)),
        (None, a, b) => {
            let [holds, fails] =
                [true, false].map(|truth| Some(!Bound::from(compared(a, operator, b, truth)?).is_empty()));
            Some(Outcome::sure(Bound::flags(holds?, fails?)))
        }
    };
    let is_plain = |bound: &Bound| bound.is_text() || bound.numbers().is_some();
    let otherwise = || match operator {
        Binary::List(ListBinary::Replacing) if is_plain(left) || is_plain(right) => Outcome::sure(right.clone()),
        Binary::List(ListBinary::Replacing) => Outcome::sure(Bound::Any),
        Binary::Equal | Binary::NotEqual | Binary::Same => Outcome::sure(Bound::flags(true, true)),
        Binary::Equivalent => {
            Outcome { bound: Bound::flags(true, true), may_fail: !is_plain(left) || !is_plain(right) }
        }
        Binary::Add | Binary::Narrow(Arithmetic::Add) | Binary::Single(Arithmetic::Add) if left.is_text() => {
            Outcome { bound: Bound::Text, may_fail: true }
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
        | Binary::SpeltAlike
        | Binary::Narrow(_)
        | Binary::Single(_)
        | Binary::List(_) => Outcome::UNKNOWN,
    };
    on_numbers().or_else(|| on_lists(operator, left.lists()?, right).map(Outcome::sure)).unwrap_or_else(otherwise)
}

/// Those of `own` for which the comparison with some of `other` may have this truth. `None` if it is no comparison.
pub(super) fn compared(own: Numbers, operator: Binary, other: Numbers, truth: bool) -> Option<Numbers> {
    let below =
        |most: f64, strictly: bool| own.within(f64::NEG_INFINITY, if strictly { most.next_down() } else { most });
    let above = |least: f64, strictly: bool| own.within(if strictly { least.next_up() } else { least }, f64::INFINITY);
    let is_equality = matches!(operator, Binary::Equal | Binary::NotEqual | Binary::Same | Binary::Equivalent);
    Some(match (operator, truth) {
        (Binary::Less, true) | (Binary::GreaterOrEqual, false) => below(other.high, true),
        (Binary::LessOrEqual, true) | (Binary::Greater, false) => below(other.high, false),
        (Binary::Greater, true) | (Binary::LessOrEqual, false) => above(other.low, true),
        (Binary::GreaterOrEqual, true) | (Binary::Less, false) => above(other.low, false),
        _ if !is_equality => return None,
        _ if truth == (operator != Binary::NotEqual) => own.within(other.low, other.high),
        _ if other.are_whole && other.low == other.high => own.without(other.low),
        _ => own,
    })
}

/// Each operator rises or falls with each operand, so its extremes lie at the corners.
fn calculated(
    operator: Binary,
    arithmetic: Arithmetic,
    a: Numbers,
    b: Numbers,
    may_wrap: impl FnOnce() -> bool,
) -> Outcome {
    let (is_narrow, is_single) = (matches!(operator, Binary::Narrow(_)), matches!(operator, Binary::Single(_)));
    let are_whole = a.are_whole && b.are_whole;
    let divides = matches!(arithmetic, Arithmetic::Divide | Arithmetic::Remainder);
    // A float too small for 32 bits is 0 there.
    let may_be_zero = Numbers::new((b.low as f32).into(), (b.high as f32).into(), false).contains(0.0);
    let exactly = |x: f64, y: f64| match arithmetic {
        Arithmetic::Add => x + y,
        Arithmetic::Subtract => x - y,
        Arithmetic::Multiply if x == 0.0 || y == 0.0 => 0.0,
        Arithmetic::Multiply => x * y,
        Arithmetic::Divide | Arithmetic::Remainder => x / y,
    };
    let is_integral = are_whole && !is_single;
    // What is divided has a size, or a recursion on its digits would seem to have no end.
    let sized =
        |end: f64| if end.is_infinite() && is_narrow && divides && are_whole { (end as i32).into() } else { end };
    let [a, b] = [a, b].map(|it| Numbers { low: sized(it.low), high: sized(it.high), ..it });
    let mut extremes = Vec::new();
    if arithmetic == Arithmetic::Remainder && is_integral {
        let most = a.magnitude().min(b.magnitude() - 1.0).max(0.0);
        extremes.extend([0.0, most.min(a.high.max(0.0)), (-most).max(a.low.min(0.0))]);
    } else if divides && may_be_zero && is_integral {
        extremes.extend([-a.magnitude(), a.magnitude()]);
    } else if arithmetic == Arithmetic::Remainder || (divides && may_be_zero) {
        extremes.extend([f64::NEG_INFINITY, f64::INFINITY]);
    } else {
        for (x, y) in [a.low, a.high].into_iter().flat_map(|x| [(x, b.low), (x, b.high)]) {
            extremes.extend((!is_integral || !divides).then_some(exactly(x, y)));
            extremes.extend((divides && !is_single).then_some(exactly(x, y).trunc()));
            let rounded = (!is_integral).then(|| operator.apply(&Value::Float(x), &Value::Float(y)));
            extremes.extend(rounded.and_then(|result| result.ok()?.number().ok()));
        }
    }
    let (low, high) =
        extremes.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &it| (low.min(it), high.max(it)));
    let size = [a.magnitude(), b.magnitude(), low.abs(), high.abs()].into_iter().fold(0.0, f64::max);
    let stays_whole = is_integral || (are_whole && !divides && size <= Value::EXACT_SINGLE as f64);
    let may_fail = (divides && may_be_zero) || (size > TOO_LARGE && !(is_narrow && are_whole));
    let fits = [a.low, a.high, b.low, b.high, low, high]
        .into_iter()
        .all(|end| (i32::MIN.into()..=i32::MAX.into()).contains(&end));
    let numbers = if is_narrow && !fits && may_wrap() {
        Numbers { are_whole, ..Numbers::ALL }
    } else {
        Numbers::new(low, high, stays_whole)
    };
    Outcome { bound: numbers.into(), may_fail }
}

/// `None` unless the operator takes these.
fn on_lists(operator: Binary, own: Lists, right: &Bound) -> Option<Bound> {
    let Some(other) = right.lists() else { return on_a_list_and_a_number(operator, own, right.numbers()?) };
    let common = |a: &ListValue, b: &ListValue| a.filter(|item| b.holds(item));
    let universe = own.universe.union(&other.universe);
    let lists = match operator {
        Binary::Narrow(Arithmetic::Add) => Lists {
            sure: own.sure.union(&other.sure),
            possible: own.possible.union(&other.possible),
            fewest: own.fewest.max(other.fewest),
            most: own.most + other.most,
            universe,
        },
        Binary::Narrow(Arithmetic::Subtract) => Lists {
            sure: own.sure.without(&other.possible),
            possible: own.possible.without(&other.sure),
            fewest: own.fewest.saturating_sub(other.most),
            ..own
        },
        Binary::List(ListBinary::Intersect) => Lists {
            sure: common(&own.sure, &other.sure),
            possible: common(&own.possible, &other.possible),
            fewest: 0,
            most: own.most.min(other.most),
            ..own
        },
        Binary::List(ListBinary::Replacing) => Lists { universe, ..other },
        Binary::List(ListBinary::AtLeast | ListBinary::AtMost) => part_of(&own),
        Binary::List(ListBinary::Contains) => {
            let may_overlap = !common(&own.possible, &other.possible).is_empty();
            let may_hold = may_overlap && includes(&own.possible, &other.sure) && other.fewest <= own.most;
            return Some(Bound::flags(may_hold, other.fewest == 0 || !includes(&own.sure, &other.possible)));
        }
        Binary::Equal | Binary::Same | Binary::Equivalent => {
            let fits_in = |a: &Lists, b: &Lists| includes(&b.possible, &a.sure) && a.fewest <= b.most;
            let is_within = |a: &Lists, b: &Lists| includes(&b.sure, &a.possible);
            let are_same = is_within(&own, &other) && is_within(&other, &own);
            return Some(Bound::flags(fits_in(&own, &other) && fits_in(&other, &own), !are_same));
        }
        Binary::Less | Binary::LessOrEqual | Binary::Greater | Binary::GreaterOrEqual => {
            return Some(Bound::flags(true, true));
        }
        Binary::Add
        | Binary::Subtract
        | Binary::Multiply
        | Binary::Divide
        | Binary::Remainder
        | Binary::NotEqual
        | Binary::SpeltAlike
        | Binary::Narrow(_)
        | Binary::Single(_)
        | Binary::List(_) => return None,
    };
    Some(lists.into())
}

fn on_a_list_and_a_number(operator: Binary, own: Lists, number: Numbers) -> Option<Bound> {
    let lists = if matches!(operator, Binary::Narrow(Arithmetic::Add | Arithmetic::Subtract)) && number.are_whole {
        Lists { most: own.most, ..Lists::among(own.universe) }
    } else if matches!(operator, Binary::List(ListBinary::WithNumber | ListBinary::Nth)) {
        Lists { most: 1, ..part_of(&own) }
    } else if matches!(operator, Binary::List(ListBinary::AtLeast | ListBinary::AtMost)) {
        part_of(&own)
    } else {
        return None;
    };
    Some(lists.into())
}

/// For a function that rises with each argument, and gives integers for integers if it does so at both ends.
pub(super) fn monotone(function: &Function, arguments: &[Numbers]) -> Outcome {
    let at_ends = |value: fn(f64) -> Value, arguments: &[Numbers]| {
        let ends =
            [true, false].map(|is_low| arguments.iter().map(move |it| value(if is_low { it.low } else { it.high })));
        Outcome::of(ends.into_iter().map(|end| function.0(&end.collect::<Vec<_>>())))
    };
    let integers: Vec<Numbers> = arguments.iter().map(|it| Numbers::new(it.low, it.high, true)).collect();
    let mut ends = vec![at_ends(|end| Value::Integer(end as i64), &integers)];
    if !arguments.iter().all(|it| it.are_whole) {
        ends.push(at_ends(|end| Value::Float(end.clamp(-1e30, 1e30)), arguments));
    }
    let all = ends.iter().map(|end| end.bound.numbers().filter(|_| !end.may_fail)).reduce(|a, b| Some(a?.hull(b?)));
    let numbers =
        all.flatten().map_or(Numbers::ALL, |all| Numbers { are_whole: all.are_whole && ends.len() == 1, ..all });
    Outcome { bound: numbers.into(), may_fail: numbers.magnitude() > TOO_LARGE }
}
