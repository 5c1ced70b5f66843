//! Which bits of the state hold what.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::domain::Domain;
use super::order::{Order, Part};
use super::sets::{Bit, MOST_BITS, Set, Sets};
use super::term::{Atom, Term};
use super::word::{Word, width};
use crate::analysis::Analysis;
use crate::story::{ChoiceId, Compiled, Holder, List, NameId, Op, Pair, ThingId, VarId};

/// A part of the state that has one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Field {
    Variable(VarId),
    Pair(ThingId, NameId),
    Pending(ChoiceId),
}

/// A field's bits: a tag that says which of the listed values it has, or that it is an integer, and then the integer.
pub(super) struct Code {
    listed: Vec<Atom>,
    least_integer: Option<i128>,
    tag: Range<Bit>,
    number: Range<Bit>,
}

pub(super) struct Layout {
    codes: HashMap<Field, Code>,
    /// The field that each bit belongs to.
    pub fields: Vec<Field>,
}

impl Layout {
    /// `None` if there are too many bits.
    pub fn new(story: &Compiled, analysis: &Analysis, order: &Order, domains: &List<VarId, Domain>) -> Option<Layout> {
        let puts = story.ops.0.iter().filter_map(|op| if let Op::Put(pair) = op { Some(pair) } else { None });
        let mut pairs: HashMap<ThingId, BTreeSet<(NameId, ThingId)>> = HashMap::default();
        let mut count = 0;
        for &Pair { holder, thing } in puts.filter(|pair| analysis.thing_matters(pair.thing)).collect::<HashSet<_>>() {
            let names = match holder {
                Holder::Named(name) => vec![name],
                Holder::In(id) => {
                    domains[id].listed.iter().map(|value| story.name_of(value)).chain([NameId::NONE]).collect()
                }
            };
            count = Some(count + names.len()).filter(|&count| count <= MOST_BITS)?;
            pairs.entry(order.namesakes[thing]).or_default().extend(names.into_iter().map(|name| (name, thing)));
        }
        let mut layout = Layout { codes: HashMap::default(), fields: Vec::new() };
        for &part in &order.parts {
            match part {
                Part::Variable(variable) => layout.add(Field::Variable(variable), domains[variable].clone())?,
                Part::Thing(first) => {
                    let mut pairs = pairs.remove(&first).into_iter().flatten();
                    pairs.try_for_each(|(name, thing)| layout.add(Field::Pair(thing, name), Domain::flag()))?
                }
                Part::Pending(choice) => layout.add(Field::Pending(choice), Domain::flag())?,
            }
        }
        Some(layout)
    }

    fn add(&mut self, field: Field, domain: Domain) -> Option<()> {
        let mut listed: Vec<Atom> = domain.listed.into_iter().map(Atom::Known).collect();
        if let (Field::Variable(variable), true) = (field, domain.may_be_undecided) {
            listed.push(Atom::Undecided(variable));
        }
        let tags = listed.len() + usize::from(domain.range.is_some());
        let mut take = |count: usize| {
            let first = self.fields.len();
            self.fields.resize(first + count, field);
            (self.fields.len() <= MOST_BITS).then_some(first as Bit..self.fields.len() as Bit)
        };
        let tag = take(width(tags as i128 - 1))?;
        let number = take(domain.range.map_or(0, |(low, high)| width(high - low)))?;
        self.codes.insert(field, Code { listed, least_integer: domain.range.map(|(low, _)| low), tag, number });
        Some(())
    }

    /// All the bits of the field that has this one.
    pub fn field_bits(&self, bit: Bit) -> Range<Bit> {
        self.codes[&self.fields[usize::from(bit)]].bits()
    }

    pub fn code(&self, field: Field) -> Option<&Code> {
        self.codes.get(&field)
    }
}

impl Code {
    pub fn bits(&self) -> Range<Bit> {
        self.tag.start..self.number.end
    }

    /// The integers that it can hold, with the bits that hold them.
    fn word(&self, sets: &Sets<'_>) -> Option<Word> {
        let word = Word::new(self.least_integer?, self.number.clone().rev().map(|bit| sets.bit(bit)).collect());
        Some(Word { high: word.high.min(i64::MAX.into()), ..word })
    }

    /// The field's value in each state.
    pub fn read(&self, sets: &Sets<'_>) -> Term {
        let tag = Word::new(0, self.tag.clone().rev().map(|bit| sets.bit(bit)).collect());
        let atoms: Vec<Atom> = self.listed.iter().cloned().chain(self.word(sets).map(Atom::Integer)).collect();
        // The last value takes the spare tags too, so that the branches of a condition add up to all states again.
        let last = atoms.len() - 1;
        let when = |index: usize| match index == last {
            true => sets.not(&tag.below(index as i128, sets)),
            false => tag.equals(index as i128, sets),
        };
        Term(atoms.into_iter().enumerate().map(|(index, atom)| (when(index), atom)).collect())
    }

    /// The states in which each of its bits is set to hold the term, and the cases of the term that it cannot hold.
    pub fn write(&self, term: &Term, sets: &Sets<'_>) -> (Vec<Set>, Term) {
        let (mut bits, mut misfits) = (vec![Vec::new(); self.bits().len()], Vec::new());
        let room = self.word(sets);
        for (when, atom) in &term.0 {
            let listed = self.listed.iter().position(|listed| listed == atom);
            let (tag, number) = match (listed, atom.integer(), &room) {
                (Some(tag), ..) => (tag, Vec::new()),
                (None, Some(word), Some(room)) => {
                    // Each misfit shows only the side on which it lies, so that the range grows that way.
                    let (under, within) = (word.below(room.low, sets), word.below(room.high + 1, sets));
                    let sides = [(sets.and(when, &under), room.low - 1), (sets.minus(when, &within), room.high + 1)];
                    let side = |n| Atom::Integer(if word.bits.is_empty() { word.clone() } else { Word::constant(n) });
                    misfits.extend(
                        sides.into_iter().filter(|(when, _)| !when.is_empty()).map(|(when, n)| (when, side(n))),
                    );
                    (self.listed.len(), word.above(room.low, room.bits.len(), sets))
                }
                (None, ..) => {
                    misfits.push((when.clone(), atom.clone()));
                    continue;
                }
            };
            let tag = (0..self.tag.len()).rev().map(|place| Set::from(tag >> place & 1 == 1));
            for (all, bit) in bits.iter_mut().zip(tag.chain(number.into_iter().rev())) {
                all.push(sets.and(when, &bit));
            }
        }
        (bits.into_iter().map(|cases| sets.any(cases)).collect(), Term(misfits))
    }
}
