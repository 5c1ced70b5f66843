//! How large a number or how long a text can be, short of endless counting.

use std::ops::Add;

/// What counting adds is kept apart, so that a counter which is counted on once more is no larger.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Size {
    first: f64,
    counted: f64,
}

impl Size {
    pub const UNKNOWN: Size = Size { first: f64::INFINITY, counted: f64::INFINITY };

    pub const fn of(first: f64) -> Self {
        Self { first, counted: 0.0 }
    }

    pub fn total(self) -> f64 {
        self.first + self.counted
    }

    /// One that is at least either.
    pub fn join(self, other: Self) -> Self {
        Self { first: self.first.max(other.first), counted: self.counted.max(other.counted) }
    }

    pub fn least(self, other: Self) -> Self {
        if self.total() <= other.total() { self } else { other }
    }

    /// With all the additions that a counter may get, if they come to this much.
    pub fn counting(self, additions: f64) -> Self {
        Self { counted: self.counted.max(additions), ..self }
    }

    /// No factor makes it smaller.
    pub fn times(self, factor: f64) -> Self {
        let scaled = |part: f64| if part == 0.0 { part } else { part * factor.max(1.0) };
        Self { first: scaled(self.first), counted: scaled(self.counted) }
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { first: self.first + other.first, counted: self.counted + other.counted }
    }
}
