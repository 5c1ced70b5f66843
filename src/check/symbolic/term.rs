//! A value as it depends on the state. Operators take their meaning from the machine's own, but for wide integers.

use foldhash::HashMap;

use super::sets::{Set, Sets, in_pairs};
use super::word::Word;
use crate::story::{Binary, Trouble, Unary, Value, VarId};

/// How many combinations of values an operator is tried on where it has no reading in bits. They take under a second.
pub(super) const MOST_CASES: usize = 1 << 16;
/// More different integers than this are joined into a word, so that a running total does not multiply the cases.
const MOST_LISTED_INTEGERS: usize = 4;

#[derive(Clone, PartialEq)]
pub(super) enum Atom {
    Known(Value),
    Integer(Word),
    /// Working it out is a run-time error.
    Failed,
    /// It has too many cases to be worked out.
    Beyond,
    /// It waits for the game to decide this variable.
    Undecided(VarId),
}

/// Some things, each with the states in which it applies.
pub(super) type Cases<T> = Vec<(Set, T)>;

/// Cases that exclude each other, and that cover the states for which the term is used.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Term(pub Vec<(Set, Atom)>);

impl<T: Into<Value>> From<T> for Term {
    fn from(value: T) -> Term {
        Term(vec![(Set::Full, Atom::Known(value.into()))])
    }
}

impl From<Result<Value, Trouble>> for Atom {
    fn from(result: Result<Value, Trouble>) -> Atom {
        result.map_or(Atom::Failed, Atom::Known)
    }
}

impl Atom {
    pub fn integer(&self) -> Option<Word> {
        match *self {
            Atom::Integer(ref word) => Some(word.clone()),
            Atom::Known(Value::Integer(n)) => Some(Word::constant(n.into())),
            Atom::Known(_) | Atom::Failed | Atom::Beyond | Atom::Undecided(_) => None,
        }
    }

    /// As arithmetic reads it, if that is as an integer.
    fn word(&self) -> Option<Word> {
        match self {
            Atom::Known(value @ (Value::Null | Value::Bool(_))) => Some(Word::constant(value.is_true().into())),
            _ => self.integer(),
        }
    }

    pub fn undecided(&self) -> Option<VarId> {
        if let Atom::Undecided(variable) = *self { Some(variable) } else { None }
    }

    pub fn is_value(&self) -> bool {
        matches!(self, Atom::Known(_) | Atom::Integer(_))
    }
}

impl Term {
    pub fn of(atom: Atom) -> Term {
        Term(vec![(Set::Full, atom)])
    }

    /// `true` in these states, and `false` in the rest.
    pub fn flag(holds: Set, sets: &Sets<'_>) -> Term {
        let cases = [(sets.not(&holds), false), (holds, true)].into_iter().filter(|(when, _)| !when.is_empty());
        Term(cases.map(|(when, flag)| (when, Atom::Known(flag.into()))).collect())
    }

    /// Joins the cases that are alike.
    pub fn new(cases: impl IntoIterator<Item = (Set, Atom)>, sets: &Sets<'_>) -> Term {
        let (mut groups, mut words): (Vec<(Vec<Set>, Atom)>, _) = (Vec::new(), Vec::new());
        let mut indices = HashMap::default();
        for (when, atom) in cases.into_iter().filter(|(when, _)| !when.is_empty()) {
            let key = match &atom {
                Atom::Integer(word) => {
                    words.push((when, word.clone()));
                    continue;
                }
                Atom::Known(value) => Ok(value.clone()),
                Atom::Failed | Atom::Beyond | Atom::Undecided(_) => Err((atom == Atom::Failed, atom.undecided())),
            };
            let index = *indices.entry(key).or_insert_with(|| {
                groups.push((Vec::new(), atom));
                groups.len() - 1
            });
            groups[index].0.push(when);
        }
        let mut cases: Vec<_> = groups.into_iter().map(|(whens, atom)| (sets.any(whens), atom)).collect();
        let is_integer = |(_, atom): &(Set, Atom)| matches!(atom, Atom::Known(Value::Integer(_)));
        if !words.is_empty() || cases.iter().filter(|case| is_integer(case)).count() > MOST_LISTED_INTEGERS {
            let listed = cases.extract_if(.., |case| is_integer(case));
            words.extend(listed.filter_map(|(when, atom)| Some((when, atom.word()?))));
        }
        let word = in_pairs(words, |(when, a), (rest, b)| (sets.or(&when, &rest), Word::choose(&when, &a, &b, sets)));
        cases.extend(word.map(|(when, word)| (when, Atom::Integer(word))));
        Term(cases)
    }

    /// Its value, if it has only one.
    pub fn constant(&self) -> Option<&Atom> {
        if let [(_, atom @ (Atom::Known(_) | Atom::Undecided(_)))] = &self.0[..] { Some(atom) } else { None }
    }

    /// The nodes of its diagrams.
    pub fn size(&self) -> usize {
        let bits = |atom: &Atom| if let Atom::Integer(word) = atom { word.bits.iter().map(Set::size).sum() } else { 0 };
        self.0.iter().map(|(when, atom)| when.size() + bits(atom)).sum()
    }

    /// Its cases within these states.
    pub fn within(&self, states: &Set, sets: &Sets<'_>) -> impl Iterator<Item = (Set, Atom)> {
        let cases = self.0.iter().map(move |(when, atom)| (sets.and(when, states), atom));
        cases.filter(|(when, _)| !when.is_empty()).map(|(when, atom)| (when, atom.clone()))
    }

    /// The states in which it is a value with this truth.
    pub fn truth(&self, wanted: bool, sets: &Sets<'_>) -> Set {
        sets.any(self.0.iter().map(|(when, atom)| match atom {
            Atom::Known(value) if value.is_true() == wanted => when.clone(),
            Atom::Integer(word) => sets.and(when, &sets.differ(&word.equals(0, sets), &wanted.into())),
            Atom::Known(_) | Atom::Failed | Atom::Beyond | Atom::Undecided(_) => Set::Empty,
        }))
    }

    /// The cases that are no value.
    pub fn troubles(&self) -> impl Iterator<Item = (Set, Atom)> {
        self.0.iter().filter(|(_, atom)| !atom.is_value()).cloned()
    }

    /// Replaces each value by what `then` makes of it, given the states that have it.
    pub fn and_then(&self, sets: &Sets<'_>, mut then: impl FnMut(&Set, &Atom) -> Term) -> Term {
        let mut cases: Vec<_> = self.troubles().collect();
        for (when, atom) in self.0.iter().filter(|(_, atom)| atom.is_value()) {
            cases.extend(then(when, atom).within(when, sets));
        }
        Term::new(cases, sets)
    }

    pub fn unary(&self, operator: Unary, sets: &Sets<'_>) -> Term {
        self.and_then(sets, |when, atom| match (operator, atom) {
            (Unary::Not, Atom::Integer(word)) => Term::flag(word.equals(0, sets), sets),
            (Unary::Flag, Atom::Integer(word)) => Term::flag(sets.not(&word.equals(0, sets)), sets),
            (Unary::Count | Unary::LenientCount | Unary::Number, Atom::Integer(_)) => Term::of(atom.clone()),
            (Unary::Present, Atom::Integer(_)) => true.into(),
            (Unary::Negate, Atom::Integer(_)) => Term::from(0).binary(Binary::Subtract, &Term::of(atom.clone()), sets),
            _ => Term::apply(&[Term(vec![(when.clone(), atom.clone())])], |values| operator.apply(&values[0]), sets),
        })
    }

    pub fn binary(&self, operator: Binary, right: &Term, sets: &Sets<'_>) -> Term {
        if self.0.len() * right.0.len() > MOST_CASES {
            return Term::of(Atom::Beyond);
        }
        self.and_then(sets, |when, a| {
            right.and_then(sets, |and_when, b| match (a, b) {
                (Atom::Known(a), Atom::Known(b)) => Term::of(operator.apply(a, b).into()),
                _ => in_bits(operator, a, b, sets).unwrap_or_else(|| {
                    let operands =
                        [(when, a), (and_when, b)].map(|(when, atom)| Term(vec![(when.clone(), atom.clone())]));
                    Term::apply(&operands, |values| operator.apply(&values[0], &values[1]), sets)
                }),
            })
        })
    }

    /// Tries the function on every combination of values.
    pub fn apply(arguments: &[Term], function: impl Fn(&[Value]) -> Result<Value, Trouble>, sets: &Sets<'_>) -> Term {
        let (combinations, mut cases) = Term::combinations(arguments, sets);
        cases.extend(combinations.into_iter().map(|(when, values)| (when, function(&values).into())));
        Term::new(cases, sets)
    }

    /// Every combination of the terms' values, and the cases in which one of them is no value.
    pub fn combinations(terms: &[Term], sets: &Sets<'_>) -> (Cases<Vec<Value>>, Cases<Atom>) {
        let (mut combinations, mut troubles) = (vec![(Set::Full, Vec::new())], Vec::new());
        for term in terms {
            let mut longer = Vec::new();
            for (when, values) in &combinations {
                for (when, atom) in term.within(when, sets) {
                    let mut add = |when, value| longer.push((when, [&values[..], &[value]].concat()));
                    match atom {
                        Atom::Known(value) => add(when, value),
                        Atom::Integer(word) => match word.values(&when, MOST_CASES, sets) {
                            Some(listed) => listed.into_iter().for_each(|(when, n)| add(when, n.into())),
                            None => troubles.push((when, Atom::Beyond)),
                        },
                        Atom::Failed | Atom::Beyond | Atom::Undecided(_) => troubles.push((when, atom)),
                    }
                }
                if longer.len() > MOST_CASES {
                    return (Vec::new(), vec![(Set::Full, Atom::Beyond)]);
                }
            }
            combinations = longer;
        }
        (combinations, troubles)
    }
}

/// The operator on two atoms, of which one is a word, if that can be worked out without listing its values.
fn in_bits(operator: Binary, left: &Atom, right: &Atom, sets: &Sets<'_>) -> Option<Term> {
    let is_no_number = |atom: &Atom| match atom {
        Atom::Known(Value::Bool(_)) => operator == Binary::Same,
        _ => matches!(atom, Atom::Known(Value::Null | Value::String(_))),
    };
    if matches!(operator, Binary::Equal | Binary::NotEqual | Binary::Same)
        && (is_no_number(left) || is_no_number(right))
    {
        return Some((operator == Binary::NotEqual).into());
    }
    let (a, b) = (left.word()?, right.word()?);
    let number = |word: Word| word.fits().then(|| Term::of(Atom::Integer(word)));
    let difference = || a.plus(&b.negated(sets), sets);
    let holds = match operator {
        Binary::Add => return number(a.plus(&b, sets)),
        Binary::Subtract => return number(difference()),
        Binary::Multiply if b.bits.is_empty() => return number(a.times(b.low as i64, sets)?),
        Binary::Multiply if a.bits.is_empty() => return number(b.times(a.low as i64, sets)?),
        Binary::Multiply
        | Binary::Divide
        | Binary::Remainder
        | Binary::Equivalent
        | Binary::Narrow(_)
        | Binary::Single(_)
        | Binary::List(_) => return None,
        Binary::Less => difference().below(0, sets),
        Binary::LessOrEqual => difference().below(1, sets),
        Binary::Greater => sets.not(&difference().below(1, sets)),
        Binary::GreaterOrEqual => sets.not(&difference().below(0, sets)),
        Binary::Equal | Binary::SpeltAlike | Binary::Same => difference().equals(0, sets),
        Binary::NotEqual => sets.not(&difference().equals(0, sets)),
    };
    Some(Term::flag(holds, sets))
}
