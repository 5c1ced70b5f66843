//! The functions that ink has by itself.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Builtin {
    ChoiceCount,
    Turns,
    TurnsSince,
    ReadCount,
    Random,
    SeedRandom,
    Min,
    Max,
    Pow,
    Floor,
    Ceiling,
    Int,
    Float,
    ListValue,
    ListCount,
    ListMin,
    ListMax,
    ListAll,
    ListInvert,
    ListRange,
    ListRandom,
    /// Only a rule has it.
    At,
}

/// Each with its name and its parameters.
pub(super) const BUILTINS: [(Builtin, &str, &[&str]); 21] = [
    (Builtin::ChoiceCount, "CHOICE_COUNT", &[]),
    (Builtin::Turns, "TURNS", &[]),
    (Builtin::TurnsSince, "TURNS_SINCE", &["-> knot"]),
    (Builtin::ReadCount, "READ_COUNT", &["-> knot"]),
    (Builtin::Random, "RANDOM", &["least", "most"]),
    (Builtin::SeedRandom, "SEED_RANDOM", &["seed"]),
    (Builtin::Min, "MIN", &["a", "b"]),
    (Builtin::Max, "MAX", &["a", "b"]),
    (Builtin::Pow, "POW", &["base", "power"]),
    (Builtin::Floor, "FLOOR", &["number"]),
    (Builtin::Ceiling, "CEILING", &["number"]),
    (Builtin::Int, "INT", &["number"]),
    (Builtin::Float, "FLOAT", &["number"]),
    (Builtin::ListValue, "LIST_VALUE", &["item"]),
    (Builtin::ListCount, "LIST_COUNT", &["list"]),
    (Builtin::ListMin, "LIST_MIN", &["list"]),
    (Builtin::ListMax, "LIST_MAX", &["list"]),
    (Builtin::ListAll, "LIST_ALL", &["list"]),
    (Builtin::ListInvert, "LIST_INVERT", &["list"]),
    (Builtin::ListRange, "LIST_RANGE", &["list", "least", "most"]),
    (Builtin::ListRandom, "LIST_RANDOM", &["list"]),
];

impl Builtin {
    /// The function of this name, with its parameters.
    pub fn named(name: &str) -> Option<(Builtin, &'static [&'static str])> {
        if !name.starts_with(|first: char| first.is_ascii_uppercase()) {
            return None;
        }
        BUILTINS.iter().find(|(_, known, _)| *known == name).map(|&(builtin, _, parameters)| (builtin, parameters))
    }
}
