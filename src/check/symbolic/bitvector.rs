//! Integers that depend on the state, worked out bit by bit, so that a wide range costs no more than its width.

use super::sets::{Set, Sets, in_pairs};

/// `low` plus the unsigned number that the bits spell. It is at most `high` in the states for which it is used.
#[derive(Clone, PartialEq)]
pub(super) struct BitVector {
    pub low: i128,
    pub high: i128,
    /// The states in which each bit is set, the least significant first.
    pub bits: Vec<Set>,
}

/// How many bits the numbers from 0 to this one take.
pub(super) fn width(span: i128) -> usize {
    (i128::BITS - span.leading_zeros()) as usize
}

fn has_bit(number: i128, place: usize) -> bool {
    number >> place & 1 == 1
}

impl BitVector {
    pub fn new(low: i128, bits: Vec<Set>) -> Self {
        Self { low, high: low + (1 << bits.len()) - 1, bits }
    }

    pub fn constant(n: i128) -> Self {
        Self::new(n, Vec::new())
    }

    pub fn plus(&self, other: &Self, sets: &Sets<'_>) -> Self {
        let (low, high) = (self.low + other.low, self.high + other.high);
        Self { low, high, bits: add(&self.bits, &other.bits, width(high - low), sets) }
    }

    pub fn minus(&self, other: &Self, sets: &Sets<'_>) -> Self {
        self.plus(&other.negated(sets), sets)
    }

    /// How many of the conditions hold.
    pub fn count(conditions: impl IntoIterator<Item = Set>, sets: &Sets<'_>) -> Self {
        let ones = conditions.into_iter().map(|holds| Self::new(0, vec![holds]));
        in_pairs(ones, |a, b| a.plus(&b, sets)).unwrap_or(Self::constant(0))
    }

    pub fn negated(&self, sets: &Sets<'_>) -> Self {
        let all_ones = (1 << self.bits.len()) - 1;
        Self::new(-self.low - all_ones, self.bits.iter().map(|bit| sets.not(bit)).collect())
    }

    /// By shifting and adding. `None` if the product could be no integer of the machine's.
    pub fn times(&self, factor: i128, sets: &Sets<'_>) -> Option<Self> {
        let bound = |n: i128| i64::try_from(n.checked_mul(factor.abs())?).ok().map(i128::from);
        let mut product = Self { low: bound(self.low)?, high: bound(self.high)?, bits: Vec::new() };
        for shift in (0..width(factor.abs())).filter(|&shift| has_bit(factor.abs(), shift)) {
            let shifted = [vec![Set::Empty; shift], self.bits.clone()].concat();
            product.bits = add(&product.bits, &shifted, width(product.high - product.low), sets);
        }
        Some(if factor < 0 { product.negated(sets) } else { product })
    }

    /// The quotient towards 0 and the remainder, by long division. The divisor is positive.
    pub fn divided(&self, divisor: i128, sets: &Sets<'_>) -> [Self; 2] {
        let (is_negative, most) = (self.below(0, sets), self.high.max(-self.low));
        let signed = |number: &Self| {
            if is_negative.is_empty() {
                number.clone()
            } else {
                Self::choose(&is_negative, &number.negated(sets), number, sets)
            }
        };
        let (mut quotient, mut rest) = (Vec::new(), Vec::new());
        for bit in signed(self).offset_from(0, width(most), sets).into_iter().rev() {
            let whole = Self::new(0, [vec![bit], rest].concat());
            let goes_in = sets.not(&whole.below(divisor, sets));
            let [less, same] = [divisor, 0].map(|taken| whole.offset_from(taken, width(divisor - 1), sets));
            rest = less.iter().zip(&same).map(|(less, same)| sets.choose(&goes_in, less, same)).collect();
            quotient.insert(0, goes_in);
        }
        quotient.truncate(width(most / divisor));
        let rest_at_most = (divisor - 1).min(most);
        rest.truncate(width(rest_at_most));
        [(most / divisor, quotient), (rest_at_most, rest)].map(|(high, bits)| signed(&Self { low: 0, high, bits }))
    }

    /// The low bits of its distance from `base`.
    pub fn offset_from(&self, base: i128, width: usize, sets: &Sets<'_>) -> Vec<Set> {
        let offset: Vec<Set> = (0..width).map(|place| has_bit(self.low - base, place).into()).collect();
        add(&self.bits, &offset, width, sets)
    }

    pub fn choose(condition: &Set, then: &Self, otherwise: &Self, sets: &Sets<'_>) -> Self {
        let (low, high) = (then.low.min(otherwise.low), then.high.max(otherwise.high));
        let [then, otherwise] = [then, otherwise].map(|number| number.offset_from(low, width(high - low), sets));
        Self { low, high, bits: then.iter().zip(&otherwise).map(|(a, b)| sets.choose(condition, a, b)).collect() }
    }

    /// The states in which it is less than `n`.
    pub fn below(&self, n: i128, sets: &Sets<'_>) -> Set {
        if n <= self.low || n > self.high {
            return (n > self.high).into();
        }
        let mut is_less = Set::Empty;
        for (place, bit) in self.bits.iter().enumerate() {
            is_less = if has_bit(n - self.low, place) {
                sets.or(&is_less, &sets.not(bit))
            } else {
                sets.minus(&is_less, bit)
            };
        }
        is_less
    }

    pub fn equals(&self, n: i128, sets: &Sets<'_>) -> Set {
        if n < self.low || n > self.high {
            return Set::Empty;
        }
        sets.all(self.bits.iter().enumerate().map(|(place, bit)| sets.agree(bit, &has_bit(n - self.low, place).into())))
    }

    /// Each value that it has within these states, or `None` if there are more than `most`.
    pub fn values(&self, within: &Set, most: usize, sets: &Sets<'_>) -> Option<Vec<(Set, i64)>> {
        let mut values = vec![(within.clone(), self.low)];
        for (place, bit) in self.bits.iter().enumerate().rev() {
            let halves =
                |(when, n): &(Set, i128)| [(sets.minus(when, bit), *n), (sets.and(when, bit), n + (1 << place))];
            values = values.iter().flat_map(halves).filter(|(when, _)| !when.is_empty()).collect();
            if values.len() > most {
                return None;
            }
        }
        Some(values.into_iter().map(|(when, n)| (when, n as i64)).collect())
    }
}

/// A ripple-carry adder.
fn add(a: &[Set], b: &[Set], width: usize, sets: &Sets<'_>) -> Vec<Set> {
    let (mut sum, mut carry) = (Vec::new(), Set::Empty);
    for place in 0..width {
        let [a, b] = [a, b].map(|bits| bits.get(place).cloned().unwrap_or_default());
        let odd = sets.differ(&a, &b);
        sum.push(sets.differ(&odd, &carry));
        carry = sets.or(&sets.and(&a, &b), &sets.and(&odd, &carry));
    }
    sum
}
