//! A few values that stand for all that chance, the game or the player may give, and how far a counter need count.

use std::collections::BTreeSet;

use super::uses::{Cut, Uses};
use crate::script::Chance;
use crate::story::Value;

/// A draw that cannot be split is tried outcome by outcome, if it has no more than this.
const MOST_OUTCOMES: i64 = 10_000;

#[derive(Clone, Debug)]
pub(crate) struct Outcomes {
    pub values: Vec<Value>,
    /// Whether every other value plays like one of these. If not, they are only samples.
    pub are_all: bool,
}

impl Uses {
    /// Whether all values between two neighbouring cuts play alike.
    fn splits(&self) -> bool {
        !(self.whole || self.ranged || self.rises || self.falls || self.period > 0)
    }

    fn all_cuts(&self) -> BTreeSet<Cut> {
        self.cuts.iter().copied().chain(self.truth.then_some(Cut(0.0))).collect()
    }

    /// The whole number above which all play as one of the next [`Uses::period`] do, or with no period as it does.
    pub fn cap(&self) -> Option<i64> {
        let highest = self.cuts.last().map_or(0.0, |cut| cut.0.max(0.0));
        (!self.whole && !self.falls).then(|| highest.floor() as i64 + 1)
    }

    /// As [`Uses::cap`], downwards.
    pub fn floor(&self) -> Option<i64> {
        let lowest = self.cuts.first().map_or(0.0, |cut| cut.0.min(0.0));
        (!self.whole && !self.rises).then(|| lowest.ceil() as i64 - 1)
    }

    /// The whole numbers at and beside the cuts, one for each stretch that has any.
    fn integers(&self, low: i64, high: i64) -> Vec<i64> {
        let cuts = self.all_cuts();
        let edges = cuts.iter().flat_map(|cut| [cut.0.ceil() as i64, cut.0.floor() as i64 + 1]);
        let mut numbers: Vec<i64> = [low].into_iter().chain(edges.filter(|&n| low < n && n <= high)).collect();
        numbers.dedup();
        numbers
    }

    pub fn of_draw(&self, chance: Chance) -> Outcomes {
        let (mut values, mut are_all): (Vec<Value>, _) = match chance {
            Chance::Odds(odds) => (
                [false, true]
                    .into_iter()
                    .filter(|&wins| if wins { odds > 0.0 } else { odds < 1.0 })
                    .map(Value::Bool)
                    .collect(),
                true,
            ),
            Chance::Integer(low, high) if !self.splits() && high.saturating_sub(low) < MOST_OUTCOMES => {
                ((low..=high).map(Value::Integer).collect(), true)
            }
            Chance::Integer(low, high) => {
                let samples = [low.midpoint(high), high].into_iter().filter(|_| !self.splits());
                (self.integers(low, high).into_iter().chain(samples).map(Value::Integer).collect(), self.splits())
            }
            Chance::Float(low, high) => {
                // The generator never gives the upper bound.
                let inner = self.all_cuts().into_iter().map(|cut| cut.0).filter(|&cut| low < cut && cut < high);
                let edges: Vec<f64> = [low].into_iter().chain(inner).chain([high]).collect();
                let mut numbers: Vec<f64> =
                    edges.windows(2).flat_map(|gap| [gap[0].midpoint(gap[1]), gap[0]]).collect();
                let splits = self.splits() && !self.counted;
                numbers.extend((!splits).then(|| high.next_down().max(low)));
                (numbers.into_iter().map(Value::Float).collect(), splits || low == high)
            }
        };
        if !self.matters {
            values.truncate(1);
            are_all = true;
        }
        Outcomes { values, are_all }
    }

    /// For a variable or an answer of the game. It is taken to be of a type that the story compares it with,
    /// and a whole number unless it is compared with a fraction.
    pub fn of_the_game(&self) -> Outcomes {
        let mut values = vec![Value::Null];
        let cuts = if self.ordered { self.all_cuts() } else { self.cuts.clone() };
        let cuts: Vec<f64> = cuts.iter().map(|cut| cut.0).collect();
        if self.ordered {
            let low = cuts.first().map_or(0, |cut| cut.ceil() as i64 - 1);
            values.extend(self.integers(low, i64::MAX).into_iter().map(Value::Integer));
        } else if self.matters {
            values.extend(cuts.iter().filter(|cut| cut.fract() == 0.0).map(|&cut| Value::Integer(cut as i64)));
            // Null stands for any other value that is false; this, for any other that is true.
            values.push(if cuts.contains(&1.0) { (cuts[cuts.len() - 1] as i64 + 1).into() } else { true.into() });
        }
        if cuts.iter().any(|cut| cut.fract() != 0.0) {
            values.extend(cuts.iter().filter(|cut| cut.fract() != 0.0).map(|&cut| Value::Float(cut)));
            values.extend(cuts.windows(2).map(|gap| Value::Float(gap[0].midpoint(gap[1]))));
        }
        values.extend(self.texts.iter().map(|text| Value::String(text.clone())));
        if self.typed {
            values.extend([false.into(), true.into(), 0.into(), 1.into()]);
        }
        if !self.splits() {
            values.extend([0, 1, 2, -1, 100].map(Value::Integer));
        }
        Outcomes { values: distinct(values), are_all: self.splits() }
    }

    /// For a line that the player types.
    pub fn of_typing(&self) -> Outcomes {
        let is_known = |text: &String| self.texts.iter().any(|known| known.eq_ignore_ascii_case(text));
        let mut texts: Vec<String> = (1..).map(|n| "x".repeat(n)).filter(|text| !is_known(text)).take(1).collect();
        if let Some(first) = self.cuts.first() {
            let numbers = self.integers(first.0.ceil() as i64 - 1, i64::MAX);
            texts.extend(numbers.iter().map(i64::to_string));
            // With a zero in front, a number counts the same but is spelt otherwise.
            let padded = |n: &i64| format!("{}0{}", if *n < 0 { "-" } else { "" }, n.unsigned_abs());
            texts.extend(numbers.iter().filter(|_| self.loose && self.ordered).map(padded));
        }
        for text in self.texts.iter().filter(|text| !text.is_empty() && text.trim() == &***text && !text.contains('\n'))
        {
            texts.push(text.to_string());
            texts.extend([text.to_lowercase(), text.to_uppercase()].into_iter().filter(|_| self.loose));
        }
        Outcomes { values: distinct(texts.into_iter().map(Value::from).collect()), are_all: self.splits() }
    }
}

fn distinct(mut values: Vec<Value>) -> Vec<Value> {
    let mut seen = foldhash::HashSet::default();
    values.retain(|value| seen.insert(value.clone()));
    values
}
