//! Which bits of the state hold what.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::bitvector::{BitVector, width};
use super::capacity::Capacity;
use super::order::{Order, Part};
use super::sets::{Bit, MOST_BITS, Set, Sets};
use super::term::{Cases, Leaf, Term};
use crate::analysis::Analysis;
use crate::story::{ChoiceId, Compiled, Holder, List, NameId, Pair, ThingId, VarId, Write};

/// A part of the state that has one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Field {
    Variable(VarId),
    /// Whether the pair is in the set.
    Pair(ThingId, NameId),
    /// Whether the option has been offered.
    Pending(ChoiceId),
}

/// A field's bits: a tag that says which symbol it holds, or that it holds an integer, and then the integer.
/// In both, the most significant bit comes first.
pub(super) struct Encoding {
    capacity: Capacity,
    tag: Range<Bit>,
    number: Range<Bit>,
}

#[derive(Default)]
pub(super) struct Layout {
    encodings: HashMap<Field, Encoding>,
    /// The field that each bit belongs to.
    pub fields: Vec<Field>,
}

impl Layout {
    /// `None` if there are too many bits.
    pub fn new(
        story: &Compiled,
        analysis: &Analysis,
        order: &Order,
        capacities: &List<VarId, Capacity>,
    ) -> Option<Self> {
        let put =
            |(_, effects): (_, crate::story::Effects)| if let Write::Put(it) = effects.write { Some(it) } else { None };
        let puts: HashSet<Pair> = story.all_effects().filter_map(put).collect();
        let (mut pairs, mut count) = (HashMap::<ThingId, BTreeSet<(NameId, ThingId)>>::default(), 0);
        for Pair { holder, thing } in puts.into_iter().filter(|pair| analysis.thing_matters(pair.thing)) {
            let names: Vec<NameId> = match holder {
                Holder::Named(name) => vec![name],
                Holder::In(id) => {
                    capacities[id].symbols.iter().map(|it| it.name(story)).chain([NameId::NONE]).collect()
                }
            };
            count += names.len();
            if count > MOST_BITS {
                return None;
            }
            pairs.entry(order.namesakes[thing]).or_default().extend(names.into_iter().map(|name| (name, thing)));
        }
        let mut layout = Layout::default();
        for &part in &order.parts {
            match part {
                Part::Variable(variable) => layout.add(Field::Variable(variable), capacities[variable].clone())?,
                Part::Pending(choice) => layout.add(Field::Pending(choice), Capacity::flag())?,
                Part::Thing(first) => {
                    for (name, thing) in pairs.remove(&first).unwrap_or_default() {
                        layout.add(Field::Pair(thing, name), Capacity::flag())?;
                    }
                }
            }
        }
        Some(layout)
    }

    fn add(&mut self, field: Field, capacity: Capacity) -> Option<()> {
        let mut take = |count: usize| {
            let first = self.fields.len();
            self.fields.resize(first + count, field);
            (self.fields.len() <= MOST_BITS).then_some(first as Bit..self.fields.len() as Bit)
        };
        let integers = capacity.integers;
        let tag = take(width(capacity.symbols.len() as i128 - i128::from(integers.is_empty())))?;
        let number = take(if integers.is_empty() { 0 } else { width(integers.high - integers.low) })?;
        self.encodings.insert(field, Encoding { capacity, tag, number });
        Some(())
    }

    pub fn encoding(&self, field: Field) -> Option<&Encoding> {
        self.encodings.get(&field)
    }

    /// All the bits of the field that has this one.
    pub fn field_bits(&self, bit: Bit) -> Range<Bit> {
        self.encodings[&self.fields[usize::from(bit)]].bits()
    }

    /// All the bits of these fields, sorted.
    pub fn bits_of(&self, fields: impl Iterator<Item = Field>) -> Vec<Bit> {
        let mut bits: Vec<Bit> = fields.filter_map(|field| self.encoding(field)).flat_map(Encoding::bits).collect();
        bits.sort_unstable();
        bits
    }
}

fn spelt_by(bits: &Range<Bit>, low: i128, sets: &Sets<'_>) -> BitVector {
    BitVector::new(low, bits.clone().rev().map(|bit| sets.bit(bit)).collect())
}

impl Encoding {
    pub fn bits(&self) -> Range<Bit> {
        self.tag.start..self.number.end
    }

    fn integer(&self, sets: &Sets<'_>) -> Option<BitVector> {
        let integers = Some(self.capacity.integers).filter(|integers| !integers.is_empty())?;
        let number = spelt_by(&self.number, integers.low, sets);
        Some(BitVector { high: number.high.min(i64::MAX.into()), ..number })
    }

    /// The field's value in each state.
    pub fn read(&self, sets: &Sets<'_>) -> Term {
        let tag = spelt_by(&self.tag, 0, sets);
        let leaves = self.capacity.symbols.iter().cloned().chain(self.integer(sets).map(Leaf::Integer));
        let mut cases: Cases<Leaf> = (0..).zip(leaves).map(|(index, leaf)| (tag.equals(index, sets), leaf)).collect();
        // The last leaf takes the spare tags too, so that the branches of a condition add up to all states again.
        let last = cases.len() - 1;
        cases[last].0 = sets.not(&tag.below(last as i128, sets));
        Term(cases)
    }

    /// The states in which each of its bits is set to hold the term, and the cases of the term that it cannot hold.
    pub fn write(&self, term: &Term, sets: &Sets<'_>) -> (Vec<Set>, Cases<Leaf>) {
        let (mut bits, mut misfits) = (vec![Vec::new(); self.bits().len()], Vec::new());
        let (symbols, room) = (&self.capacity.symbols, self.integer(sets));
        for (when, leaf) in &term.0 {
            let (tag, number) = if let Some(tag) = symbols.iter().position(|symbol| symbol == leaf) {
                (tag, Vec::new())
            } else if let Some((number, room)) = leaf.integer().zip(room.as_ref()) {
                // Of a number that varies, a misfit tells only the side, so that the range grows that way.
                let beside =
                    |n| if number.bits.is_empty() { leaf.clone() } else { Leaf::Integer(BitVector::constant(n)) };
                misfits.push((sets.and(when, &number.below(room.low, sets)), beside(room.low - 1)));
                misfits.push((sets.minus(when, &number.below(room.high + 1, sets)), beside(room.high + 1)));
                (symbols.len(), number.offset_from(room.low, room.bits.len(), sets))
            } else {
                misfits.push((when.clone(), leaf.clone()));
                continue;
            };
            let tag = (0..self.tag.len()).rev().map(|place| Set::from(tag >> place & 1 == 1));
            for (all, bit) in bits.iter_mut().zip(tag.chain(number.into_iter().rev())) {
                all.push(sets.and(when, &bit));
            }
        }
        misfits.retain(|(when, _)| !when.is_empty());
        (bits.into_iter().map(|cases| sets.any(cases)).collect(), misfits)
    }
}
