//! A value as it depends on the state: a guarded union, in which each set of states has one leaf.

use foldhash::HashMap;

use super::bitvector::BitVector;
use super::members::Members;
use super::sets::{Set, Sets, in_pairs};
use crate::story::{Compiled, ListValue, NameId, Trouble, Value, VarId};

/// How many combinations of values are listed for an operator that has no reading in bits. They take under a second.
pub(super) const MOST_CASES: usize = 1 << 16;
const MOST_LISTS: usize = 1 << 10;
/// More different integers or lists than this are joined into bits, so that a running total does not multiply the cases.
const MOST_CONSTANTS: usize = 4;

#[derive(Clone, PartialEq)]
pub(super) enum Leaf {
    Constant(Value),
    Integer(BitVector),
    List(Members),
    /// Some integer at or beyond the bound, which is itself beyond 0: see [`super::rays`].
    Ray(Side, BitVector),
    Missing(Missing),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Below,
    Above,
}

impl Side {
    pub fn opposite(self) -> Side {
        if self == Side::Above { Side::Below } else { Side::Above }
    }

    /// The states in which the number lies strictly on this side of `n`.
    pub fn beyond(self, number: &BitVector, n: i128, sets: &Sets<'_>) -> Set {
        if self == Side::Above { sets.not(&number.below(n + 1, sets)) } else { number.below(n, sets) }
    }
}

/// Why there is no value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Missing {
    /// Working it out is a run-time error.
    Error,
    /// This search cannot work it out.
    Unknown,
    /// It differs along a ray.
    Vague,
    /// It waits for the game to decide this variable.
    Undecided(VarId),
    /// It may be any value: see [`super::abstraction`].
    Untracked,
}

/// Some things, each with the states in which it applies.
pub(super) type Cases<T> = Vec<(Set, T)>;

/// Cases that exclude each other, and that cover the states for which the term is used.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Term(pub Cases<Leaf>);

impl From<Result<Value, Trouble>> for Leaf {
    fn from(result: Result<Value, Trouble>) -> Leaf {
        result.map_or(Leaf::Missing(Missing::Error), Leaf::Constant)
    }
}

impl Leaf {
    pub fn integer(&self) -> Option<BitVector> {
        match *self {
            Leaf::Integer(ref number) => Some(number.clone()),
            Leaf::Constant(Value::Integer(n)) => Some(BitVector::constant(n.into())),
            Leaf::Constant(_) | Leaf::List(_) | Leaf::Ray(..) | Leaf::Missing(_) => None,
        }
    }

    fn bound_on(&self, side: Side) -> Option<BitVector> {
        if let Leaf::Ray(own, bound) = self { (*own == side).then(|| bound.clone()) } else { None }
    }

    pub fn members(&self) -> Option<Members> {
        match self {
            Leaf::List(members) => Some(members.clone()),
            Leaf::Constant(Value::List(list)) => Some(Members::constant(list)),
            Leaf::Constant(_) | Leaf::Integer(_) | Leaf::Ray(..) | Leaf::Missing(_) => None,
        }
    }

    /// A value of its kind.
    pub fn sample(&self) -> Option<Value> {
        match self {
            Leaf::Constant(value) => Some(value.clone()),
            Leaf::Integer(_) | Leaf::Ray(..) => Some(0.into()),
            Leaf::List(_) => Some(ListValue::default().into()),
            Leaf::Missing(_) => None,
        }
    }

    /// The name that it spells, if any.
    pub fn name(&self, story: &Compiled) -> NameId {
        if let Leaf::Constant(value) = self { story.name_of(value) } else { NameId::NONE }
    }

    pub fn missing(&self) -> Option<Missing> {
        if let Leaf::Missing(why) = *self { Some(why) } else { None }
    }

    /// Its values within these states, one by one.
    fn values(&self, within: Set, sets: &Sets<'_>) -> Result<Cases<Value>, Missing> {
        match self {
            Leaf::Constant(value) => Ok(vec![(within, value.clone())]),
            Leaf::Integer(number) => {
                let values = number.values(&within, MOST_CASES, sets).ok_or(Missing::Unknown)?;
                Ok(values.into_iter().map(|(when, n)| (when, n.into())).collect())
            }
            Leaf::List(list) if sets.overlap(&list.ties(sets), &within) => Err(Missing::Unknown),
            Leaf::List(list) => {
                let values = list.values(&within, MOST_LISTS, sets).ok_or(Missing::Unknown)?;
                Ok(values.into_iter().map(|(when, list)| (when, list.into())).collect())
            }
            Leaf::Ray(..) => Err(Missing::Vague),
            Leaf::Missing(why) => Err(*why),
        }
    }
}

/// Joins the cases of one kind into a leaf in bits, unless they are a few constants.
fn join_in_bits<T>(
    cases: &mut Cases<Leaf>,
    in_bits: impl Fn(&Leaf) -> Option<T>,
    choose: fn(&Set, &T, &T, &Sets<'_>) -> T,
    leaf: impl Fn(T) -> Leaf,
    sets: &Sets<'_>,
) {
    let own: Cases<T> = cases.iter().filter_map(|(when, leaf)| Some((when.clone(), in_bits(leaf)?))).collect();
    let has_bits = || cases.iter().any(|(_, leaf)| !matches!(leaf, Leaf::Constant(_)) && in_bits(leaf).is_some());
    if own.len() > MOST_CONSTANTS || (own.len() > 1 && has_bits()) {
        cases.retain(|(_, leaf)| in_bits(leaf).is_none());
        let joined = in_pairs(own, |(when, a), (rest, b)| (sets.or(&when, &rest), choose(&when, &a, &b, sets)));
        cases.extend(joined.map(|(when, joined)| (when, leaf(joined))));
    }
}

impl Term {
    /// Joins the cases that are alike.
    pub fn new(cases: impl IntoIterator<Item = (Set, Leaf)>, sets: &Sets<'_>) -> Term {
        let (mut groups, mut indices) = (Vec::<(Vec<Set>, Leaf)>::new(), HashMap::default());
        for (when, leaf) in cases.into_iter().filter(|(when, _)| !when.is_empty()) {
            let index = match &leaf {
                Leaf::Constant(value) => *indices.entry(Ok(value.clone())).or_insert(groups.len()),
                Leaf::Missing(why) => *indices.entry(Err(*why)).or_insert(groups.len()),
                Leaf::Integer(_) | Leaf::List(_) | Leaf::Ray(..) => groups.len(),
            };
            if index == groups.len() {
                groups.push((Vec::new(), leaf));
            }
            groups[index].0.push(when);
        }
        let mut cases: Cases<Leaf> = groups.into_iter().map(|(whens, leaf)| (sets.any(whens), leaf)).collect();
        if cases.len() > 1 {
            join_in_bits(&mut cases, Leaf::integer, BitVector::choose, Leaf::Integer, sets);
            join_in_bits(&mut cases, Leaf::members, Members::choose, Leaf::List, sets);
            for side in [Side::Below, Side::Above] {
                join_in_bits(&mut cases, |it| it.bound_on(side), BitVector::choose, |it| Leaf::Ray(side, it), sets);
            }
        }
        Term(cases)
    }

    pub fn of(leaf: Leaf) -> Term {
        Term(vec![(Set::Full, leaf)])
    }

    pub fn constant(value: impl Into<Value>) -> Term {
        Term::of(Leaf::Constant(value.into()))
    }

    pub fn missing(why: Missing) -> Term {
        Term::of(Leaf::Missing(why))
    }

    /// `true` in these states, and `false` in the rest.
    pub fn flag(holds: Set, sets: &Sets<'_>) -> Term {
        let cases = [(sets.not(&holds), false), (holds, true)].into_iter().filter(|(when, _)| !when.is_empty());
        Term(cases.map(|(when, flag)| (when, Leaf::Constant(flag.into()))).collect())
    }

    /// Its leaf, if it is the same in all states.
    pub fn uniform(&self) -> Option<&Leaf> {
        if let [(_, leaf @ (Leaf::Constant(_) | Leaf::Missing(_)))] = &self.0[..] { Some(leaf) } else { None }
    }

    /// The nodes of its diagrams.
    pub fn size(&self) -> usize {
        let bits = |leaf: &Leaf| match leaf {
            Leaf::Integer(number) | Leaf::Ray(_, number) => number.bits.iter().map(Set::size).sum(),
            Leaf::List(list) => list.0.values().map(Set::size).sum(),
            Leaf::Constant(_) | Leaf::Missing(_) => 0,
        };
        self.0.iter().map(|(when, leaf)| when.size() + bits(leaf)).sum()
    }

    /// Its cases within these states.
    pub fn within(&self, states: &Set, sets: &Sets<'_>) -> impl Iterator<Item = (Set, Leaf)> {
        let cases = self.0.iter().map(move |(when, leaf)| (sets.and(when, states), leaf));
        cases.filter(|(when, _)| !when.is_empty()).map(|(when, leaf)| (when, leaf.clone()))
    }

    /// The states in which it is a value with this truth.
    pub fn truth(&self, wanted: bool, sets: &Sets<'_>) -> Set {
        sets.any(self.0.iter().map(|(when, leaf)| match leaf {
            Leaf::Constant(value) if value.is_true() == wanted => when.clone(),
            Leaf::Integer(number) => sets.and(when, &sets.differ(&number.equals(0, sets), &wanted.into())),
            Leaf::List(list) => sets.and(when, &sets.agree(&list.is_filled(sets), &wanted.into())),
            Leaf::Ray(..) if wanted => when.clone(),
            Leaf::Constant(_) | Leaf::Ray(..) | Leaf::Missing(_) => Set::Empty,
        }))
    }

    /// The cases that have a value.
    pub fn present(&self) -> impl Iterator<Item = &(Set, Leaf)> {
        self.0.iter().filter(|(_, leaf)| leaf.missing().is_none())
    }

    /// The cases that have none.
    pub fn absent(&self) -> impl Iterator<Item = (Set, Leaf)> {
        self.0.iter().filter(|(_, leaf)| leaf.missing().is_some()).cloned()
    }

    /// Replaces each value by what `then` makes of it, given the states that have it.
    pub fn and_then(&self, sets: &Sets<'_>, mut then: impl FnMut(&Set, &Leaf) -> Term) -> Term {
        let mut cases: Cases<Leaf> = self.absent().collect();
        for (when, leaf) in self.present() {
            cases.extend(then(when, leaf).within(when, sets));
        }
        Term::new(cases, sets)
    }

    /// Tries the function on every combination of values.
    pub fn apply(arguments: &[Term], function: impl Fn(&[Value]) -> Result<Value, Trouble>, sets: &Sets<'_>) -> Term {
        let (combinations, mut cases) = Term::combinations(arguments, sets);
        cases.extend(combinations.into_iter().map(|(when, values)| (when, function(&values).into())));
        Term::new(cases, sets)
    }

    /// Every combination of the terms' values, and the cases in which one of them is missing.
    pub fn combinations(terms: &[Term], sets: &Sets<'_>) -> (Cases<Vec<Value>>, Cases<Leaf>) {
        let (mut combinations, mut absent) = (vec![(Set::Full, Vec::new())], Vec::new());
        for term in terms {
            let mut longer = Vec::new();
            for (when, earlier) in &combinations {
                for (when, leaf) in term.within(when, sets) {
                    let extended = |(when, value)| (when, [&earlier[..], &[value]].concat());
                    match leaf.values(when.clone(), sets) {
                        Ok(values) => longer.extend(values.into_iter().map(extended)),
                        Err(why) => absent.push((when, Leaf::Missing(why))),
                    }
                }
                if longer.len() > MOST_CASES {
                    return (Vec::new(), Term::missing(Missing::Unknown).0);
                }
            }
            combinations = longer;
        }
        (combinations, absent)
    }
}
