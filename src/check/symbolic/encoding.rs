//! Which bits of the state hold what.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::rc::Rc;

use foldhash::HashMap;

use super::bitvector::{BitVector, width};
use super::capacity::Capacity;
use super::field::Field;
use super::members::{Member, Members};
use super::sets::{Bit, MOST_BITS, Set, Sets};
use super::term::{Cases, Leaf, Missing, Side, Term};
use crate::story::{List, VarId};

/// A field's bits. The tag says which symbol it holds, or that it holds a list, a ray or an integer. In the tag and in the
/// integer, the most significant bit comes first.
pub(super) struct Encoding {
    capacity: Capacity,
    /// Those of the tag, the integer and the members. They are sorted.
    pub bits: Vec<Bit>,
}

/// What a bit says of its field. The fields of a group have their bits in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Role<'a> {
    Tag,
    Integer(Reverse<usize>),
    Member(&'a Member),
}

/// A field gets the next free bits when it is first asked for.
pub(super) struct Layout {
    capacities: List<VarId, Capacity>,
    groups: RefCell<Vec<Vec<Field>>>,
    encodings: RefCell<HashMap<Field, Rc<Encoding>>>,
    /// The field that each bit belongs to.
    fields: RefCell<Vec<Field>>,
}

impl Layout {
    /// Begins with these groups of fields. `None` if they have too many bits.
    pub fn new(capacities: &List<VarId, Capacity>, groups: Vec<Vec<Field>>) -> Option<Self> {
        let (encodings, fields) = Default::default();
        let layout = Self { capacities: capacities.clone(), groups: RefCell::new(groups), encodings, fields };
        layout.number_afresh().map(|()| layout)
    }

    fn number_afresh(&self) -> Option<()> {
        self.encodings.take();
        self.fields.take();
        self.groups.borrow().iter().try_for_each(|group| self.interleave(group))
    }

    /// Puts each new copy of a local in the local's group. It tells whether there was any, and so all bits have moved.
    pub fn admit_copies(&self, fields: impl Iterator<Item = Field>) -> Option<bool> {
        let mut has_grown = false;
        for field in fields.filter(|field| !self.encodings.borrow().contains_key(field)) {
            if let Field::Kept(.., local) = field
                && let Some(group) = self.groups.borrow_mut().iter_mut().find(|it| it.contains(&Field::Variable(local)))
            {
                group.push(field);
                has_grown = true;
            }
        }
        if has_grown {
            self.number_afresh()?;
        }
        Some(has_grown)
    }

    /// Gives the fields their bits, with like bits side by side. `None` if too few are left.
    fn interleave(&self, group: &[Field]) -> Option<()> {
        let flag = Capacity::flag();
        let capacity = |field: Field| field.variable().map_or(&flag, |variable| &self.capacities[variable]);
        let mut roles = Vec::new();
        for (index, capacity) in group.iter().map(|&field| capacity(field)).enumerate() {
            roles.extend((0..tag_bits(capacity)).map(|_| (Role::Tag, index)));
            roles.extend((0..capacity.integer_bits()).map(|place| (Role::Integer(Reverse(place)), index)));
            roles.extend(capacity.members.iter().flatten().map(|member| (Role::Member(member), index)));
        }
        roles.sort();
        let (mut fields, mut bits) = (self.fields.borrow_mut(), vec![Vec::new(); group.len()]);
        if fields.len() + roles.len() > MOST_BITS {
            return None;
        }
        for (_, index) in roles {
            bits[index].push(fields.len() as Bit);
            fields.push(group[index]);
        }
        let encoding = |(&field, bits)| (field, Rc::new(Encoding { capacity: capacity(field).clone(), bits }));
        self.encodings.borrow_mut().extend(group.iter().zip(bits).map(encoding));
        Some(())
    }

    /// `None` if no bits are left for it.
    pub fn encoding(&self, field: Field) -> Option<Rc<Encoding>> {
        if !self.encodings.borrow().contains_key(&field) {
            self.interleave(&[field])?;
        }
        Some(self.encodings.borrow()[&field].clone())
    }

    pub fn field_of(&self, bit: Bit) -> Field {
        self.fields.borrow()[usize::from(bit)]
    }

    /// That of the field that has this bit.
    pub fn encoding_at(&self, bit: Bit) -> Rc<Encoding> {
        self.encodings.borrow()[&self.field_of(bit)].clone()
    }

    /// All the bits of these fields, sorted.
    pub fn bits_of(&self, fields: impl Iterator<Item = Field>) -> Vec<Bit> {
        let mut bits = Vec::new();
        fields.filter_map(|field| self.encoding(field)).for_each(|encoding| bits.extend(&encoding.bits));
        bits.sort_unstable();
        bits
    }
}

fn tag_bits(capacity: &Capacity) -> usize {
    width(capacity.tags() as i128 - 1)
}

fn spelt_by(bits: &[Bit], low: i128, bit: &dyn Fn(Bit) -> Set) -> BitVector {
    BitVector::new(low, bits.iter().rev().copied().map(bit).collect())
}

/// A term as a field's bits.
pub(super) struct Written {
    /// The states in which each bit is set.
    pub bits: Vec<Set>,
    /// The cases that the bits cannot hold.
    pub misfits: Cases<Leaf>,
    /// The states in which a ray has come back into range, and for those, the next values that the bits may have.
    pub loose: Set,
    pub landings: Set,
}

impl Encoding {
    fn tag(&self) -> &[Bit] {
        &self.bits[..tag_bits(&self.capacity)]
    }

    fn number(&self) -> &[Bit] {
        &self.bits[self.tag().len()..][..self.capacity.integer_bits()]
    }

    fn members(&self) -> impl Iterator<Item = Bit> {
        self.bits[self.tag().len() + self.number().len()..].iter().copied()
    }

    /// What each tag stands for, with `bit` as the states in which each bit is set.
    fn leaves(&self, bit: &dyn Fn(Bit) -> Set) -> Vec<Leaf> {
        let Capacity { symbols, integers, members, saturates, .. } = &self.capacity;
        let mut leaves = symbols.clone();
        if let Some(members) = members {
            leaves.push(Leaf::List(Members(members.iter().cloned().zip(self.members().map(bit)).collect())));
        }
        if !integers.is_empty() {
            let number = spelt_by(self.number(), integers.low, bit);
            if *saturates {
                leaves.push(Leaf::Ray(Side::Below, BitVector::constant(number.low - 1)));
                leaves.push(Leaf::Ray(Side::Above, BitVector::constant(number.high + 1)));
            }
            leaves.push(Leaf::Integer(BitVector { high: number.high.min(i64::MAX.into()), ..number }));
        }
        leaves
    }

    /// The field's value in each state.
    pub fn read(&self, sets: &Sets<'_>) -> Term {
        let (tag, leaves) = (spelt_by(self.tag(), 0, &|bit| sets.bit(bit)), self.leaves(&|bit| sets.bit(bit)));
        let mut cases: Cases<Leaf> = (0..).zip(leaves).map(|(index, leaf)| (tag.equals(index, sets), leaf)).collect();
        // The last leaf takes the spare tags too, so that the branches of a condition add up to all states again.
        let last = cases.len() - 1;
        cases[last].0 = sets.not(&tag.below(last as i128, sets));
        Term(cases)
    }

    pub fn write(&self, term: &Term, sets: &Sets<'_>) -> Written {
        let written = self.write_what_fits(term, sets);
        if !self.capacity.spills || written.misfits.is_empty() {
            return written;
        }
        let spilt = sets.any(written.misfits.into_iter().map(|(when, _)| when));
        let mut cases: Cases<Leaf> = term.within(&sets.not(&spilt), sets).collect();
        cases.push((spilt, Leaf::Missing(Missing::Untracked)));
        self.write_what_fits(&Term(cases), sets)
    }

    fn write_what_fits(&self, term: &Term, sets: &Sets<'_>) -> Written {
        let Capacity { symbols, integers, members, saturates, .. } = &self.capacity;
        let (low, number_tag) = (integers.low, self.capacity.tags() - 1);
        let high = (low + (1 << self.number().len()) - 1).min(i64::MAX.into());
        let ray_tag = |side| number_tag - if side == Side::Above { 1 } else { 2 };
        let edge = |side| if side == Side::Above { high } else { low };
        let mut written = Written { bits: Vec::new(), misfits: Vec::new(), loose: Set::Empty, landings: Set::Empty };
        // Each case's states, its tag, and the bits after that.
        let mut cases: Vec<(Set, usize, Vec<Set>)> = Vec::new();
        for (when, leaf) in &term.0 {
            if let Some(tag) = symbols.iter().position(|symbol| symbol == leaf) {
                cases.push((when.clone(), tag, Vec::new()));
            } else if let Some((list, members)) = leaf.members().zip(members.as_ref()) {
                let strays = list.0.iter().filter(|(member, _)| !members.contains(member)).map(|(_, has)| has.clone());
                written.misfits.push((sets.and(when, &sets.any(strays)), leaf.clone()));
                let rest =
                    self.number().iter().map(|_| Set::Empty).chain(members.iter().map(|member| list.has(member)));
                cases.push((when.clone(), symbols.len(), rest.collect()));
            } else if let Some(number) = leaf.integer().filter(|_| !integers.is_empty()) {
                let mut within = when.clone();
                for (side, beside) in [(Side::Below, low - 1), (Side::Above, high + 1)] {
                    let beyond = sets.and(when, &side.beyond(&number, edge(side), sets));
                    if *saturates {
                        within = sets.minus(&within, &beyond);
                        cases.push((beyond, ray_tag(side), Vec::new()));
                    } else {
                        // Of a number that varies, a misfit tells only the side, so that the range grows that way.
                        let shown = if number.bits.is_empty() { number.low } else { beside };
                        written.misfits.push((beyond, Leaf::Integer(BitVector::constant(shown))));
                    }
                }
                let bits = number.offset_from(low, self.number().len(), sets);
                cases.push((within, number_tag, bits.into_iter().rev().collect()));
            } else if let (Leaf::Ray(side, bound), true) = (leaf, saturates) {
                cases.push((when.clone(), ray_tag(*side), Vec::new()));
                let loose = sets.minus(when, &side.beyond(bound, edge(*side), sets));
                let landings = self.landings(*side, bound, ray_tag(*side), sets);
                written.landings = sets.or(&written.landings, &sets.and(&loose, &landings));
                written.loose = sets.or(&written.loose, &loose);
            } else {
                written.misfits.push((when.clone(), leaf.clone()));
            }
        }
        written.misfits.retain(|(when, _)| !when.is_empty());
        let mut bits = vec![Vec::new(); self.bits.len()];
        for (when, tag, rest) in cases {
            let tag = (0..self.tag().len()).rev().map(|place| Set::from(tag >> place & 1 == 1));
            bits.iter_mut().zip(tag.chain(rest)).for_each(|(all, bit)| all.push(sets.and(&when, &bit)));
        }
        Written { bits: bits.into_iter().map(|cases| sets.any(cases)).collect(), ..written }
    }

    /// The next values that a ray may stand for: each integer from its bound on, and the field's own ray.
    fn landings(&self, side: Side, bound: &BitVector, ray_tag: usize, sets: &Sets<'_>) -> Set {
        let next = |bits: &[Bit], low| spelt_by(bits, low, &|bit| sets.next_bit(bit));
        let (tag, number) = (next(self.tag(), 0), next(self.number(), self.capacity.integers.low));
        let is_short = side.opposite().beyond(&number.minus(bound, sets), 0, sets);
        let in_range = sets.minus(&tag.equals(self.capacity.tags() as i128 - 1, sets), &is_short);
        let on_the_ray = sets.and(&tag.equals(ray_tag as i128, sets), &number.equals(number.low, sets));
        sets.all(self.members().map(|bit| sets.not(&sets.next_bit(bit))).chain([sets.or(&in_range, &on_the_ray)]))
    }
}
