//! Intervals of numbers, with whole bounds. A fraction lies in the interval from its floor to its ceiling.

use std::ops::{Add, Mul, Neg, Sub};

/// From `low` to `high`, both included. It is empty if `low` is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    /// A bound this far out stands for no bound. It is far beyond any integer of a story.
    const INFINITY: i128 = 1 << 100;
    pub const ALL: Interval = Interval { low: -Self::INFINITY, high: Self::INFINITY };
    pub const EMPTY: Interval = Interval { low: Self::INFINITY, high: -Self::INFINITY };

    pub fn new(low: impl Into<i128>, high: impl Into<i128>) -> Self {
        let bound = |n: i128| n.clamp(-Self::INFINITY, Self::INFINITY);
        let (low, high) = (low.into(), high.into());
        if low > high { Self::EMPTY } else { Self { low: bound(low), high: bound(high) } }
    }

    /// The narrowest that holds the number.
    pub fn around(number: f64) -> Self {
        Self::new(number.floor() as i128, number.ceil() as i128)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn is_bounded(self) -> bool {
        self.magnitude() < Self::INFINITY
    }

    pub fn contains(self, n: i128) -> bool {
        self.low <= n && n <= self.high
    }

    /// How far from 0 it reaches.
    pub fn magnitude(self) -> i128 {
        if self.is_empty() { 0 } else { self.low.abs().max(self.high.abs()) }
    }

    /// The narrowest that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Gives up each bound that has moved since `before`, so that a fixed point is soon reached.
    pub fn widened_from(self, before: Self) -> Self {
        Self {
            low: if self.low < before.low { -Self::INFINITY } else { self.low },
            high: if self.high > before.high { Self::INFINITY } else { self.high },
        }
    }

    /// What is left of these after a division by those. It has the sign of these.
    pub fn remainder(self, divisor: Self) -> Self {
        let most = divisor.magnitude();
        Self::new(if self.low < 0 { -most } else { 0 }, if self.high > 0 { most } else { 0 })
    }
}

impl Default for Interval {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        let outermost = self.hull(other);
        let low = if outermost.low == -Self::INFINITY { outermost.low } else { self.low + other.low };
        let high = if outermost.high == Self::INFINITY { outermost.high } else { self.high + other.high };
        Self::new(low, high)
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| a.saturating_mul(b)));
        corners.as_flattened().iter().fold(Self::EMPTY, |all, &corner| all.hull(Self::new(corner, corner)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_holds_every_result() {
        let intervals = || (-3..=3).flat_map(|low| (low..=3).map(move |high| Interval::new(low, high)));
        for (a, b) in intervals().flat_map(|a| intervals().map(move |b| (a, b))) {
            for (x, y) in (a.low..=a.high).flat_map(|x| (b.low..=b.high).map(move |y| (x, y))) {
                assert!((a + b).contains(x + y) && (a - b).contains(x - y) && (a * b).contains(x * y));
                assert!(y == 0 || a.remainder(b).contains(x % y));
            }
        }
    }

    #[test]
    fn a_bound_that_is_given_up_stays_so() {
        let rising = Interval::new(0, 5).widened_from(Interval::new(0, 4));
        assert_eq!(rising - Interval::new(7, 7), Interval { low: -7, ..Interval::ALL });
        assert_eq!(rising * Interval::new(-1, 1), Interval::ALL);
    }
}
