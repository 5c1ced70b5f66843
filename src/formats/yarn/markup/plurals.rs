//! The form that a word takes after a number, by Unicode's rules for a language.

use intl_pluralrules::{PluralCategory, PluralRuleType, PluralRules};
use unic_langid::LanguageIdentifier;

/// For counting and for ranking. A language that the rules lack has only `other`.
pub(super) struct Plurals([Option<PluralRules>; 2]);

impl Plurals {
    pub fn of(language: &str) -> Self {
        let whole: LanguageIdentifier = language.parse().unwrap_or_default();
        let plain = LanguageIdentifier::from_parts(whole.language, None, None, &[]);
        let rules = |kind| [&whole, &plain].into_iter().find_map(|id| PluralRules::create(id.clone(), kind).ok());
        Self([PluralRuleType::CARDINAL, PluralRuleType::ORDINAL].map(rules))
    }

    pub fn category(&self, number: &str, is_ordinal: bool) -> &'static str {
        match self.0[usize::from(is_ordinal)].as_ref().and_then(|rules| rules.select(number).ok()) {
            Some(PluralCategory::ZERO) => "zero",
            Some(PluralCategory::ONE) => "one",
            Some(PluralCategory::TWO) => "two",
            Some(PluralCategory::FEW) => "few",
            Some(PluralCategory::MANY) => "many",
            Some(PluralCategory::OTHER) | None => "other",
        }
    }
}
