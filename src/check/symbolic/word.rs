//! Integers that depend on the state, worked out bit by bit, so that a wide range costs no more than its width.

use super::sets::{Set, Sets};

/// `low` plus the unsigned number that the bits spell, which is at most `high` wherever the word is used.
#[derive(Clone, PartialEq)]
pub(super) struct Word {
    pub low: i128,
    pub high: i128,
    /// The states in which each bit is set, the least first.
    pub bits: Vec<Set>,
}

/// How many bits the numbers from 0 to this one take.
pub(super) fn width(span: i128) -> usize {
    (i128::BITS - span.leading_zeros()) as usize
}

impl Word {
    pub fn constant(n: i128) -> Word {
        Word { low: n, high: n, bits: Vec::new() }
    }

    pub fn new(low: i128, bits: Vec<Set>) -> Word {
        Word { low, high: low + (1 << bits.len()) - 1, bits }
    }

    /// Whether no value of it would be an overflow.
    pub fn fits(&self) -> bool {
        i64::try_from(self.low).is_ok() && i64::try_from(self.high).is_ok()
    }

    pub fn plus(&self, other: &Word, sets: &Sets<'_>) -> Word {
        let (low, high) = (self.low + other.low, self.high + other.high);
        Word { low, high, bits: sum(&self.bits, &other.bits, width(high - low), sets) }
    }

    pub fn negated(&self, sets: &Sets<'_>) -> Word {
        let bits: Vec<Set> = self.bits.iter().map(|bit| sets.not(bit)).collect();
        Word::new(-self.low - ((1 << bits.len()) - 1), bits)
    }

    pub fn times(&self, factor: i64, sets: &Sets<'_>) -> Option<Word> {
        let size = i128::from(factor.unsigned_abs());
        let mut product = Word { low: self.low * size, high: self.high * size, bits: Vec::new() };
        if !product.fits() {
            return None;
        }
        for shift in (0..width(size)).filter(|shift| size >> shift & 1 == 1) {
            let shifted = [vec![Set::Empty; shift], self.bits.clone()].concat();
            product.bits = sum(&product.bits, &shifted, width(product.high - product.low), sets);
        }
        Some(if factor < 0 { product.negated(sets) } else { product })
    }

    /// The low bits of its distance from `base`.
    pub fn above(&self, base: i128, width: usize, sets: &Sets<'_>) -> Vec<Set> {
        let offset: Vec<Set> = (0..width).map(|place| ((self.low - base) >> place & 1 == 1).into()).collect();
        sum(&self.bits, &offset, width, sets)
    }

    pub fn choose(condition: &Set, then: &Word, otherwise: &Word, sets: &Sets<'_>) -> Word {
        let (low, high) = (then.low.min(otherwise.low), then.high.max(otherwise.high));
        let [then, otherwise] = [then, otherwise].map(|word| word.above(low, width(high - low), sets));
        Word { low, high, bits: then.iter().zip(&otherwise).map(|(a, b)| sets.choose(condition, a, b)).collect() }
    }

    /// The states in which it is less than `n`.
    pub fn below(&self, n: i128, sets: &Sets<'_>) -> Set {
        if n <= self.low || n > self.high {
            return (n > self.high).into();
        }
        self.bits.iter().enumerate().fold(Set::Empty, |so_far, (place, bit)| match (n - self.low) >> place & 1 {
            1 => sets.or(&so_far, &sets.not(bit)),
            _ => sets.minus(&so_far, bit),
        })
    }

    pub fn equals(&self, n: i128, sets: &Sets<'_>) -> Set {
        if n < self.low || n > self.high {
            return Set::Empty;
        }
        let bits = self.bits.iter().enumerate();
        sets.all(bits.map(|(place, bit)| sets.agree(bit, &((n - self.low) >> place & 1 == 1).into())))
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

fn sum(a: &[Set], b: &[Set], width: usize, sets: &Sets<'_>) -> Vec<Set> {
    let mut carry = Set::Empty;
    let add = |place: usize| {
        let [a, b] = [a, b].map(|bits| bits.get(place).unwrap_or(&Set::Empty).clone());
        let odd = sets.differ(&a, &b);
        let bit = sets.differ(&odd, &carry);
        carry = sets.or(&sets.and(&a, &b), &sets.and(&odd, &carry));
        bit
    };
    (0..width).map(add).collect()
}
