//! Brings a counter back into the range in which its values differ.
//!
//! Why it loses nothing: a counter that is past all that it is compared with, and that is never taken from, passes the
//! same tests for ever. Only its remainder can still tell two such values apart. The same holds downwards.

use crate::analysis::{Demand, Extent, Test};
use crate::story::ListValue;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fold {
    /// Each number below this is like one of the `period` from here down.
    pub floor: Option<i64>,
    /// Each number above this is like one of the `period` from here up.
    pub cap: Option<i64>,
    /// 1 unless a remainder is used.
    pub period: i64,
    /// A remainder by 1 still tells fractions apart.
    uses_remainder: bool,
}

impl Fold {
    pub const NONE: Fold = Fold { floor: None, cap: None, period: 1, uses_remainder: false };

    pub fn new(demand: &Demand) -> Self {
        if demand.extent > Extent::Tests {
            return Self::NONE;
        }
        // A folded number keeps its sign, and so its truth.
        let (mut floor, mut cap) = (-1, 1);
        if !demand.exact_within.is_empty() {
            floor = floor.min(demand.exact_within.low as i64 - 1);
            cap = cap.max(demand.exact_within.high as i64 + 1);
        }
        for test in demand.tests.iter() {
            let Some(threshold) = test.threshold() else { continue };
            let (down, up) = (threshold.floor() as i64, threshold.ceil() as i64);
            floor = floor.min(if let Test::AtMost(_) = test { down } else { up - 1 });
            cap = cap.max(if let Test::Below(_) = test { up } else { down + 1 });
        }
        Self {
            floor: (!demand.rises).then_some(floor),
            cap: (!demand.falls).then_some(cap),
            period: demand.period.unwrap_or(1),
            uses_remainder: demand.period.is_some(),
        }
    }

    #[inline]
    pub fn integer(self, n: i64) -> i64 {
        match self.cap.filter(|&cap| n > cap).or(self.floor.filter(|&floor| n < floor)) {
            Some(limit) if self.period == 1 => limit,
            Some(limit) => limit + (n - limit) % self.period,
            None => n,
        }
    }

    pub fn float(self, x: f64) -> f64 {
        if !self.uses_remainder {
            x.clamp(self.floor.map_or(f64::MIN, |n| n as f64), self.cap.map_or(f64::MAX, |n| n as f64))
        } else if x == f64::from(x as i32) {
            self.integer(x as i64) as f64
        } else {
            x
        }
    }
}

/// One list for all that are alike: without the items that nothing asks about, and the rest in one order.
pub(crate) fn list(list: &ListValue, demand: &Demand) -> ListValue {
    let asks = |test| demand.tests.contains(&test);
    if demand.extent > Extent::Tests {
        list.clone()
    } else if asks(Test::Origins) || (!list.is_empty() && (asks(Test::Items) || asks(Test::IsTrue))) {
        list.canonical()
    } else {
        list.filter(|item| asks(Test::holds(item))).canonical()
    }
}
