//! Which bits of the state hold what.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use super::bitvector::{BitVector, width};
use super::capacity::Capacity;
use super::field::Field;
use super::members::Members;
use super::sets::{Bit, MOST_BITS, Set, Sets};
use super::term::{Cases, Leaf, Term};
use crate::story::{List, VarId};

/// A field's bits. The tag says which symbol it holds, or that it holds an integer or a list. In the tag and in the
/// integer, the most significant bit comes first.
pub(super) struct Encoding {
    capacity: Capacity,
    tag: Range<Bit>,
    number: Range<Bit>,
    members: Range<Bit>,
}

/// A field gets the next free bits when it is first asked for.
pub(super) struct Layout {
    capacities: List<VarId, Capacity>,
    encodings: RefCell<HashMap<Field, Rc<Encoding>>>,
    /// The field that each bit belongs to.
    fields: RefCell<Vec<Field>>,
}

impl Layout {
    /// Begins with these fields. `None` if they have too many bits.
    pub fn new(capacities: &List<VarId, Capacity>, fields: Vec<Field>) -> Option<Self> {
        let layout = Self { capacities: capacities.clone(), encodings: RefCell::default(), fields: RefCell::default() };
        fields.into_iter().all(|field| layout.encoding(field).is_some()).then_some(layout)
    }

    /// `None` if no bits are left for it.
    pub fn encoding(&self, field: Field) -> Option<Rc<Encoding>> {
        if let Some(known) = self.encodings.borrow().get(&field) {
            return Some(known.clone());
        }
        let mut fields = self.fields.borrow_mut();
        let mut take = |count: usize| {
            let bits = Some(fields.len()..fields.len() + count).filter(|bits| bits.end <= MOST_BITS)?;
            fields.resize(bits.end, field);
            Some(bits.start as Bit..bits.end as Bit)
        };
        let capacity = field.variable().map_or_else(Capacity::flag, |variable| self.capacities[variable].clone());
        let (integers, members) = (capacity.integers, capacity.members.as_ref());
        let tag = take(width(
            capacity.symbols.len() as i128 + i128::from(members.is_some()) - i128::from(integers.is_empty()),
        ))?;
        let number = take(if integers.is_empty() { 0 } else { width(integers.high - integers.low) })?;
        let members = take(members.map_or(0, |members| members.len()))?;
        let encoding = Rc::new(Encoding { capacity, tag, number, members });
        self.encodings.borrow_mut().insert(field, encoding.clone());
        Some(encoding)
    }

    pub fn field_of(&self, bit: Bit) -> Field {
        self.fields.borrow()[usize::from(bit)]
    }

    /// All the bits of the field that has this one.
    pub fn field_bits(&self, bit: Bit) -> Range<Bit> {
        self.encodings.borrow()[&self.field_of(bit)].bits()
    }

    /// All the bits of these fields, sorted.
    pub fn bits_of(&self, fields: impl Iterator<Item = Field>) -> Vec<Bit> {
        let mut bits: Vec<Bit> = fields.filter_map(|field| self.encoding(field)).flat_map(|it| it.bits()).collect();
        bits.sort_unstable();
        bits
    }
}

fn spelt_by(bits: &Range<Bit>, low: i128, sets: &Sets<'_>) -> BitVector {
    BitVector::new(low, bits.clone().rev().map(|bit| sets.bit(bit)).collect())
}

impl Encoding {
    pub fn bits(&self) -> Range<Bit> {
        self.tag.start..self.members.end
    }

    fn integer(&self, sets: &Sets<'_>) -> Option<BitVector> {
        let integers = Some(self.capacity.integers).filter(|integers| !integers.is_empty())?;
        let number = spelt_by(&self.number, integers.low, sets);
        Some(BitVector { high: number.high.min(i64::MAX.into()), ..number })
    }

    /// The field's value in each state.
    pub fn read(&self, sets: &Sets<'_>) -> Term {
        let Capacity { symbols, members, .. } = &self.capacity;
        let list = members.as_ref().map(|all| all.iter().cloned().zip(self.members.clone().map(|bit| sets.bit(bit))));
        let list = list.map(|members| Leaf::List(Members(members.collect())));
        let leaves = symbols.iter().cloned().chain(list).chain(self.integer(sets).map(Leaf::Integer));
        let tag = spelt_by(&self.tag, 0, sets);
        let mut cases: Cases<Leaf> = (0..).zip(leaves).map(|(index, leaf)| (tag.equals(index, sets), leaf)).collect();
        // The last leaf takes the spare tags too, so that the branches of a condition add up to all states again.
        let last = cases.len() - 1;
        cases[last].0 = sets.not(&tag.below(last as i128, sets));
        Term(cases)
    }

    /// The states in which each of its bits is set to hold the term, and the cases of the term that it cannot hold.
    pub fn write(&self, term: &Term, sets: &Sets<'_>) -> (Vec<Set>, Cases<Leaf>) {
        let (mut bits, mut misfits) = (vec![Vec::new(); self.bits().len()], Vec::new());
        let (Capacity { symbols, members, .. }, room) = (&self.capacity, self.integer(sets));
        for (when, leaf) in &term.0 {
            let mut rest = Vec::new();
            let tag = if let Some(tag) = symbols.iter().position(|symbol| symbol == leaf) {
                tag
            } else if let Some((list, members)) = leaf.members().zip(members.as_ref()) {
                let strays = list.0.iter().filter(|(member, _)| !members.contains(member)).map(|(_, has)| has.clone());
                misfits.push((sets.and(when, &sets.any(strays)), leaf.clone()));
                rest.resize(self.number.len(), Set::Empty);
                rest.extend(members.iter().map(|member| list.has(member)));
                symbols.len()
            } else if let Some((number, room)) = leaf.integer().zip(room.as_ref()) {
                // Of a number that varies, a misfit tells only the side, so that the range grows that way.
                let beside =
                    |n| if number.bits.is_empty() { leaf.clone() } else { Leaf::Integer(BitVector::constant(n)) };
                misfits.push((sets.and(when, &number.below(room.low, sets)), beside(room.low - 1)));
                misfits.push((sets.minus(when, &number.below(room.high + 1, sets)), beside(room.high + 1)));
                rest.extend(number.offset_from(room.low, room.bits.len(), sets).into_iter().rev());
                symbols.len() + usize::from(members.is_some())
            } else {
                misfits.push((when.clone(), leaf.clone()));
                continue;
            };
            let tag = (0..self.tag.len()).rev().map(|place| Set::from(tag >> place & 1 == 1));
            for (all, bit) in bits.iter_mut().zip(tag.chain(rest)) {
                all.push(sets.and(when, &bit));
            }
        }
        misfits.retain(|(when, _)| !when.is_empty());
        (bits.into_iter().map(|cases| sets.any(cases)).collect(), misfits)
    }
}
