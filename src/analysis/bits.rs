//! Sets of small numbers, as trees that share what they have in common.
//!
//! Neighbouring instructions differ in a slot or two. So a set for each takes memory and time by those differences, where
//! a table would take instructions times slots.

use std::rc::Rc;

const WIDTH: usize = 8;
const LEAF_BITS: u32 = 9;

/// Sets that are combined must have been made with the same bound.
#[derive(Clone, Default)]
pub(super) enum Bits {
    #[default]
    Empty,
    Leaf(Rc<[u64; WIDTH]>),
    /// Each child has the numbers that are equal after a shift by this.
    Branch(u32, Rc<[Bits; WIDTH]>),
}

fn digit(number: u32, shift: u32) -> usize {
    (number >> shift) as usize % WIDTH
}

impl Bits {
    /// Just this number, of those below the bound.
    pub fn single(number: u32, bound: u32) -> Self {
        let mut words = [0; WIDTH];
        words[digit(number, 6)] = 1 << (number % 64);
        let mut tree = Bits::Leaf(Rc::new(words));
        for shift in (LEAF_BITS..u32::BITS - bound.leading_zeros()).step_by(WIDTH.ilog2() as usize) {
            let mut children: [Bits; WIDTH] = Default::default();
            children[digit(number, shift)] = tree;
            tree = Bits::Branch(shift, Rc::new(children));
        }
        tree
    }

    #[inline]
    pub fn has(&self, number: u32) -> bool {
        let mut tree = self;
        loop {
            match tree {
                Bits::Empty => return false,
                Bits::Leaf(words) => return words[digit(number, 6)] >> (number % 64) & 1 == 1,
                Bits::Branch(shift, children) => tree = &children[digit(number, *shift)],
            }
        }
    }

    /// Whether both are one tree. An operation that changes nothing gives back the tree that it was called on.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Bits::Empty, Bits::Empty) => true,
            (Bits::Leaf(a), Bits::Leaf(b)) => Rc::ptr_eq(a, b),
            (Bits::Branch(_, a), Bits::Branch(_, b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        match self {
            Bits::Empty => other.clone(),
            _ if self.is(other) => self.clone(),
            Bits::Leaf(_) | Bits::Branch(..) => self.combine(other, |a, b| a | b, Bits::union),
        }
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & !b, Bits::minus)
    }

    fn combine(&self, other: &Self, of_words: fn(u64, u64) -> u64, of_children: fn(&Self, &Self) -> Self) -> Self {
        match (self, other) {
            (Bits::Leaf(a), Bits::Leaf(b)) => match std::array::from_fn(|at| of_words(a[at], b[at])) {
                words if words == **a => self.clone(),
                words if words == **b => other.clone(),
                words => Bits::Leaf(Rc::new(words)),
            },
            (Bits::Branch(shift, a), Bits::Branch(_, b)) => {
                let children: [Bits; WIDTH] = std::array::from_fn(|at| of_children(&a[at], &b[at]));
                let are = |those: &[Bits; WIDTH]| children.iter().zip(those).all(|(own, that)| own.is(that));
                match (are(a), are(b)) {
                    (true, _) => self.clone(),
                    (false, true) => other.clone(),
                    (false, false) => Bits::Branch(*shift, Rc::new(children)),
                }
            }
            _ => self.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_what_was_added_and_not_taken() {
        for bound in [1, 511, 512, 513, 5000, 40_000] {
            let multiples =
                |n| (0..bound).step_by(n).fold(Bits::Empty, |all, number| all.union(&Bits::single(number, bound)));
            let set = multiples(14).union(&multiples(33)).minus(&multiples(5));
            assert!((0..bound).all(|n| set.has(n) == ((n % 14 == 0 || n % 33 == 0) && n % 5 != 0)));
            assert!(set.union(&multiples(14).minus(&multiples(5))).is(&set));
        }
    }
}
