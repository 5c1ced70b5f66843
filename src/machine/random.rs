//! The one generator of a playthrough. It is SplitMix64, written out because saves and seeds must draw the same
//! numbers on every platform and in every release, which no library promises.

use std::hash::BuildHasher;

use crate::script::Chance;
use crate::story::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Random(pub u64);

impl Random {
    pub fn unpredictable() -> Self {
        Self(std::hash::RandomState::new().hash_one(0))
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// From 0 up to, but not including, 1.
    fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn draw(&mut self, chance: Chance) -> Value {
        match chance {
            Chance::Integer(low, high) => {
                let count = u128::from(high.abs_diff(low)) + 1;
                Value::Integer(low.wrapping_add_unsigned(((u128::from(self.bits()) * count) >> 64) as u64))
            }
            Chance::Float(low, high) => {
                let part = self.fraction();
                Value::Float((low * (1.0 - part) + high * part).clamp(low, high))
            }
            Chance::Among(numbers) => {
                let index = self.draw(Chance::Integer(0, numbers.len() as i64 - 1)).count().unwrap_or(0);
                numbers[index as usize].into()
            }
            Chance::Odds(probability) => Value::Bool(self.fraction() < probability),
        }
    }
}
