//! A few values that stand for all that chance, the game or the player may give.
//!
//! Why it loses nothing: where a value is [only tested](Demand::is_decided_by_tests), two that pass the same tests are
//! alike. The candidates lie at, beside and between all that the tests name, so every way to pass them has one, and the
//! first of each way is kept. Where more depends on the value, the outcomes are all listed, or marked as samples.

use std::mem::discriminant;

use foldhash::HashSet;

use crate::analysis::{Demand, Test};
use crate::script::Chance;
use crate::story::{ListValue, Value};

/// A draw on which more than tests depend is tried outcome by outcome, if it has no more than this.
const MOST_OUTCOMES: i64 = 10_000;
/// With more tests than this, sifting the candidates would cost more than trying them all.
const MOST_TESTS: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct Outcomes {
    /// The plainest come first.
    pub values: Vec<Value>,
    /// Whether every other value is like one of these. If not, they are only samples.
    pub are_all: bool,
}

impl Outcomes {
    pub fn of_draw(chance: Chance, demand: &Demand) -> Self {
        let are_all = demand.is_decided_by_tests();
        match chance {
            Chance::Among(numbers) => Self { values: numbers.into_iter().map(Value::Integer).collect(), are_all: true },
            Chance::Odds(odds) => {
                let possible = [(false, odds < 1.0), (true, odds > 0.0)].into_iter().filter(|it| it.1);
                Self { are_all: true, ..Self::among(possible.map(|(wins, _)| wins.into()), demand) }
            }
            Chance::Integer(low, high) if !are_all && high.saturating_sub(low) < MOST_OUTCOMES => {
                Self { values: (low..=high).map(Value::Integer).collect(), are_all: true }
            }
            Chance::Integer(low, high) => {
                let within = whole_numbers(demand).into_iter().filter(|&n| low < n && n <= high);
                let numbers = [low].into_iter().chain(within).chain([low.midpoint(high), high]);
                Self::among(numbers.map(Value::Integer), demand)
            }
            Chance::Float(low, high) => {
                // The generator never gives the upper bound.
                let within = thresholds(demand).into_iter().filter(|&x| low < x && x < high);
                let edges: Vec<f64> = [low].into_iter().chain(within).chain([high]).collect();
                let numbers = edges.windows(2).flat_map(|gap| [gap[0].midpoint(gap[1]), gap[0]]);
                let numbers = numbers.chain([high.next_down().max(low)]);
                Self { are_all: are_all || low == high, ..Self::among(numbers.map(Value::Float), demand) }
            }
        }
    }

    /// For a variable or an answer of the game. It is of the type of `like`; or if that is null, of any type that the
    /// story compares it with.
    pub fn of_the_game(demand: &Demand, like: &Value) -> Self {
        // Where the story needs now a list and now a number, any one sample would bring a false error.
        if demand.tests.contains(&Test::IsList) && demand.tests.contains(&Test::IsNoList) {
            return Self { values: Vec::new(), are_all: false };
        }
        if demand.tests.contains(&Test::IsList) || matches!(like, Value::List(_) | Value::Target(_) | Value::Table(_)) {
            let sample = if *like == Value::Null { ListValue::default().into() } else { like.clone() };
            return Self { values: vec![sample], are_all: !demand.matters() };
        }
        let mut values = vec![like.clone()];
        if demand.tests.iter().all(|test| test.threshold().is_none()) {
            values.push(true.into());
        }
        values.extend(whole_numbers(demand).into_iter().chain([2, 100]).map(Value::Integer));
        let thresholds = thresholds(demand);
        let between = thresholds.windows(2).map(|gap| gap[0].midpoint(gap[1]));
        values.extend(between.chain(thresholds.iter().copied()).filter(|x| x.fract() != 0.0).map(Value::Float));
        values.extend([false.into(), true.into()]);
        values.extend(demand.tests.iter().filter_map(Test::text).cloned().map(Value::String));
        values.extend(like.as_str().map(|_| unnamed_text(demand).into()));
        let is_number = |value: &Value| matches!(value, Value::Integer(_) | Value::Float(_));
        let is_of_its_type =
            |value: &Value| discriminant(value) == discriminant(like) || (is_number(value) && is_number(like));
        values.retain(|value| *like == Value::Null || is_of_its_type(value));
        let outcomes = Self::among(values, demand);
        Self { are_all: outcomes.are_all || matches!(like, Value::Bool(_)), ..outcomes }
    }

    /// For a variable that the game may leave as it is, or set to one of these.
    pub fn of_listed(held: &Value, listed: &[Value]) -> Self {
        let others = listed.iter().filter(|&value| value != held);
        Self { values: [held].into_iter().chain(others).cloned().collect(), are_all: true }
    }

    /// For a line that the player types.
    pub fn of_typing(demand: &Demand) -> Self {
        let named = || demand.tests.iter().filter_map(Test::text);
        let mut texts = vec![unnamed_text(demand)];
        let numbers = whole_numbers(demand);
        texts.extend(numbers.iter().map(i64::to_string));
        for text in named().filter(|text| !text.is_empty() && text.trim() == &***text && !text.contains('\n')) {
            texts.extend([text.to_string(), text.to_lowercase(), text.to_uppercase()]);
        }
        // With a zero in front, a number counts the same but is spelt otherwise.
        texts.extend(numbers.iter().map(|n| format!("{}0{}", if *n < 0 { "-" } else { "" }, n.unsigned_abs())));
        texts.extend([i64::MAX, i64::MIN].map(|n| n.to_string()));
        Self::among(texts.into_iter().map(Value::from), demand)
    }

    /// Drops each candidate that is like an earlier one.
    fn among(candidates: impl IntoIterator<Item = Value>, demand: &Demand) -> Self {
        let (mut values, are_all) = (Vec::from_iter(candidates), demand.is_decided_by_tests());
        let mut seen = HashSet::default();
        values.retain(|value| seen.insert(value.clone()));
        if !demand.matters() {
            values.truncate(1);
        } else if are_all && demand.tests.len() <= MOST_TESTS {
            let answers = |value: &Value| demand.tests.iter().map(|test| test.passes(value)).collect::<Vec<_>>();
            let mut seen = HashSet::default();
            values.retain(|value| seen.insert((value.as_str().is_some(), answers(value))));
        }
        Self { values, are_all }
    }
}

/// A text that no test names.
fn unnamed_text(demand: &Demand) -> String {
    let mut text = "x".to_owned();
    while demand.tests.iter().filter_map(Test::text).any(|named| named.eq_ignore_ascii_case(&text)) {
        text.push('x');
    }
    text
}

/// The numbers at which a test may turn, in order. Truth turns at 0.
fn thresholds(demand: &Demand) -> Vec<f64> {
    let varying = demand.exact_within;
    let bounds = [varying.low as f64, varying.high as f64].into_iter().filter(|_| !varying.is_empty());
    let mut numbers: Vec<f64> = demand.tests.iter().filter_map(Test::threshold).chain(bounds).chain([0.0]).collect();
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    numbers
}

/// Those at and beside the thresholds, the nearest to 0 first.
fn whole_numbers(demand: &Demand) -> Vec<i64> {
    let around = |x: f64| x.ceil() as i64 - 1..=x.floor() as i64 + 1;
    let mut numbers: Vec<i64> = thresholds(demand).into_iter().flat_map(around).collect();
    numbers.sort_unstable_by_key(|&n| (n.unsigned_abs(), n < 0));
    numbers.dedup();
    numbers
}
