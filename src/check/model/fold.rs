//! Brings a counter back into the range in which its values differ.
//!
//! Why it loses nothing: a counter that is past all that it is compared with, and that is never taken from, passes the
//! same tests for ever. Only its remainder can still tell two such values apart. The same holds downwards.

use crate::analysis::{Demand, Extent, Test};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fold {
    /// Each number below this is like one of the `period` from here down.
    pub floor: Option<i64>,
    /// Each number above this is like one of the `period` from here up.
    pub cap: Option<i64>,
    /// 1 unless a remainder is used.
    pub period: i64,
}

impl Fold {
    pub const NONE: Fold = Fold { floor: None, cap: None, period: 1 };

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
}
