//! Sets of states as binary decision diagrams. No other module names the library, and no operation outlasts the budget.

use std::cell::Cell;
use std::rc::Rc;

use biodivine_lib_bdd::{Bdd, BddNode, BddPointer, BddVariable, op_function};

use crate::check::limits::{Budget, Held};

/// One bit of the state. Its number is its place in the diagrams' order.
pub(super) type Bit = u16;

/// The library numbers its variables in 16 bits, and each bit takes one for each [`Time`].
pub(super) const MOST_BITS: usize = 21_000;
const VARIABLES: u16 = 3 * MOST_BITS as u16;
/// About a fifth of a millisecond's work.
const STEPS_BETWEEN_POLLS: u64 = 8192;
/// What the library's tables grow by for each step of an operation, at the worst moment of their doubling.
const BYTES_PER_STEP: usize = 40;

/// Which of a bit's values a variable stands for. The three are neighbours in the order, so one can take another's place.
#[derive(Clone, Copy, PartialEq)]
enum Time {
    Now,
    /// Between two steps that are being joined.
    Between,
    Next,
}

/// A set of states, or a relation between states and next states.
#[derive(Clone, Default)]
pub(super) enum Set {
    #[default]
    Empty,
    Full,
    Some(Rc<Diagram>),
}

pub(super) struct Diagram {
    bdd: Bdd,
    _held: Held,
}

impl Set {
    pub fn is_empty(&self) -> bool {
        matches!(self, Set::Empty)
    }

    /// The number of its diagram's nodes.
    pub fn size(&self) -> usize {
        self.bdd().map_or(1, Bdd::size)
    }

    fn bdd(&self) -> Option<&Bdd> {
        if let Set::Some(diagram) = self { Some(&diagram.bdd) } else { None }
    }

    /// How many states it holds. `bits` is sorted, and has all that the set depends on.
    pub fn count(&self, bits: &[Bit]) -> f64 {
        let Some(bdd) = self.bdd() else { return if self.is_empty() { 0.0 } else { (bits.len() as f64).exp2() } };
        let rank = |node| bits.partition_point(|&bit| bit < bit_of(bdd.var_of(node)));
        let mut counts = vec![0.0, 1.0];
        // Each bit that is skipped on the way down to a node doubles its count.
        let below = |counts: &[f64], node: BddPointer, from: usize| {
            if node.is_zero() { 0.0 } else { counts[node.to_index()] * (rank(node).saturating_sub(from) as f64).exp2() }
        };
        for node in bdd.pointers().skip(2) {
            let links = [bdd.low_link_of(node), bdd.high_link_of(node)];
            counts.push(links.into_iter().map(|link| below(&counts, link, rank(node) + 1)).sum());
        }
        below(&counts, bdd.root_pointer(), 0)
    }

    /// Whether it holds the state in which just these bits, which are sorted, are set.
    pub fn contains(&self, state: &[Bit]) -> bool {
        let Some(bdd) = self.bdd() else { return !self.is_empty() };
        let mut node = bdd.root_pointer();
        while !node.is_terminal() {
            let is_set = state.binary_search(&bit_of(bdd.var_of(node))).is_ok();
            node = if is_set { bdd.high_link_of(node) } else { bdd.low_link_of(node) };
        }
        node.is_one()
    }

    /// The bits that are set in one of its states, sorted.
    pub fn pick(&self) -> Option<Vec<Bit>> {
        let Some(bdd) = self.bdd() else { return (!self.is_empty()).then(Vec::new) };
        let (mut node, mut state) = (bdd.root_pointer(), Vec::new());
        while !node.is_terminal() {
            if bdd.low_link_of(node).is_zero() {
                state.push(bit_of(bdd.var_of(node)));
                node = bdd.high_link_of(node);
            } else {
                node = bdd.low_link_of(node);
            }
        }
        Some(state)
    }

    /// For a relation: on the bit as it is before the step.
    pub fn depends_on(&self, bit: Bit) -> bool {
        self.bdd().is_some_and(|bdd| bdd.pointers().skip(2).any(|node| bdd.var_of(node) == variable(bit, Time::Now)))
    }

    /// The bit that each of its diagram's nodes tests.
    pub fn tested_bits(&self) -> impl Iterator<Item = Bit> {
        self.bdd().into_iter().flat_map(|bdd| bdd.pointers().skip(2).map(|node| bit_of(bdd.var_of(node))))
    }
}

impl From<bool> for Set {
    fn from(is_full: bool) -> Self {
        if is_full { Set::Full } else { Set::Empty }
    }
}

/// Equal diagrams are equal sets. Equal sets may differ in the order of their nodes, so use it only to save work.
impl PartialEq for Set {
    fn eq(&self, other: &Set) -> bool {
        match (self, other) {
            (Set::Some(a), Set::Some(b)) => Rc::ptr_eq(a, b) || a.bdd == b.bdd,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

/// Operations on sets. Once the budget is spent they give nonsense, so [check](Budget::check) before keeping a result.
pub(super) struct Sets<'a> {
    pub budget: &'a Budget<'a>,
    /// The steps of the operation that is under way, and the tables that they have filled.
    steps: Cell<u64>,
    tables: Held,
}

impl<'a> Sets<'a> {
    pub fn new(budget: &'a Budget<'a>) -> Self {
        Self { budget, steps: Cell::new(0), tables: budget.hold(0) }
    }

    /// The library asks this of every pair of nodes, so answering `false` for all ends an operation at once.
    fn metered(
        &self,
        operator: impl Fn(Option<bool>, Option<bool>) -> Option<bool>,
    ) -> impl Fn(Option<bool>, Option<bool>) -> Option<bool> {
        move |left, right| {
            self.steps.set(self.steps.get() + 1);
            if self.steps.get().is_multiple_of(STEPS_BETWEEN_POLLS) {
                self.tables.resize(self.steps.get() as usize * BYTES_PER_STEP);
                _ = self.budget.spend(STEPS_BETWEEN_POLLS);
            }
            if self.budget.check().is_err() { Some(false) } else { operator(left, right) }
        }
    }

    fn keep(&self, bdd: Bdd) -> Set {
        self.tables.resize(0);
        _ = self.budget.spend(self.steps.take() % STEPS_BETWEEN_POLLS);
        bdd.as_bool().map(Set::from).unwrap_or_else(|| {
            let mut nodes = bdd.size().next_power_of_two() * size_of::<BddNode>();
            nodes += size_of::<Diagram>() + size_of::<[usize; 4]>();
            Set::Some(Rc::new(Diagram { bdd, _held: self.budget.hold(nodes) }))
        })
    }

    /// The states in which these variables, which are in order, have these values.
    fn cube(&self, literals: impl DoubleEndedIterator<Item = (BddVariable, bool)>) -> Set {
        let mut nodes = vec![BddNode::mk_zero(VARIABLES), BddNode::mk_one(VARIABLES)];
        for (variable, is_set) in literals.rev() {
            let (rest, none) = (BddPointer::from_index(nodes.len() - 1), BddPointer::zero());
            let (low, high) = if is_set { (none, rest) } else { (rest, none) };
            nodes.push(BddNode::mk_node(variable, low, high));
        }
        self.keep(assemble(&nodes))
    }

    /// The states in which the bit is set.
    pub fn bit(&self, bit: Bit) -> Set {
        self.cube([(variable(bit, Time::Now), true)].into_iter())
    }

    /// The steps after which the bit is set.
    pub fn next_bit(&self, bit: Bit) -> Set {
        self.cube([(variable(bit, Time::Next), true)].into_iter())
    }

    /// The state in which, of `bits`, just those of `state` are set. Both are sorted.
    pub fn only(&self, state: &[Bit], bits: &[Bit]) -> Set {
        self.cube(bits.iter().map(|bit| (variable(*bit, Time::Now), state.binary_search(bit).is_ok())))
    }

    pub fn not(&self, set: &Set) -> Set {
        set.bdd().map_or(set.is_empty().into(), |bdd| self.keep(bdd.not()))
    }

    fn apply(&self, a: &Set, b: &Set, operator: impl Fn(Option<bool>, Option<bool>) -> Option<bool>) -> Set {
        let of_one = |set: &Set, result: &dyn Fn(bool) -> Option<bool>| match (result(false), result(true)) {
            (Some(false), Some(true)) => set.clone(),
            (Some(true), Some(false)) => self.not(set),
            (constant, _) => (constant == Some(true)).into(),
        };
        match (a.bdd(), b.bdd()) {
            (Some(a), Some(b)) => self.keep(Bdd::binary_op(a, b, self.metered(operator))),
            (None, _) => of_one(b, &|b| operator(Some(!a.is_empty()), Some(b))),
            (_, None) => of_one(a, &|a| operator(Some(a), Some(!b.is_empty()))),
        }
    }

    pub fn and(&self, a: &Set, b: &Set) -> Set {
        self.apply(a, b, op_function::and)
    }

    pub fn or(&self, a: &Set, b: &Set) -> Set {
        self.apply(a, b, op_function::or)
    }

    pub fn minus(&self, a: &Set, b: &Set) -> Set {
        self.apply(a, b, op_function::and_not)
    }

    pub fn differ(&self, a: &Set, b: &Set) -> Set {
        self.apply(a, b, op_function::xor)
    }

    pub fn agree(&self, a: &Set, b: &Set) -> Set {
        self.apply(a, b, op_function::iff)
    }

    pub fn overlap(&self, a: &Set, b: &Set) -> bool {
        !self.and(a, b).is_empty()
    }

    pub fn choose(&self, condition: &Set, then: &Set, otherwise: &Set) -> Set {
        if then == otherwise {
            then.clone()
        } else {
            self.or(&self.and(condition, then), &self.minus(otherwise, condition))
        }
    }

    pub fn all(&self, sets: impl IntoIterator<Item = Set>) -> Set {
        in_pairs(sets, |a, b| self.and(&a, &b)).unwrap_or(Set::Full)
    }

    pub fn any(&self, sets: impl IntoIterator<Item = Set>) -> Set {
        in_pairs(sets, |a, b| self.or(&a, &b)).unwrap_or(Set::Empty)
    }

    /// The relational product: what both sets hold, with these bits left free at this time.
    fn and_exists(&self, a: &Set, b: &Set, time: Time, bits: &[Bit]) -> Set {
        let forgets = |variable| is_among(variable, time, bits);
        let (a, b) = match (a.bdd(), b.bdd()) {
            _ if a.is_empty() || b.is_empty() => return Set::Empty,
            (Some(a), Some(b)) => (a, b),
            (Some(only), None) | (None, Some(only)) => (only, only),
            (None, None) => return Set::Full,
        };
        self.keep(Bdd::binary_op_nested(a, b, forgets, self.metered(op_function::and), self.metered(op_function::or)))
    }

    fn renamed(&self, set: &Set, bits: &[Bit], from: Time, to: Time) -> Set {
        let Some(bdd) = set.bdd().filter(|_| !bits.is_empty()) else { return set.clone() };
        let mut nodes = bdd.clone().to_nodes();
        for node in nodes[2..].iter_mut().filter(|node| is_among(node.var, from, bits)) {
            node.var = variable(bit_of(node.var), to);
        }
        self.keep(assemble(&nodes))
    }

    /// The states that the relation leads to from these.
    pub fn image(&self, states: &Set, relation: &Relation) -> Set {
        let next = self.and_exists(states, &relation.pairs, Time::Now, &relation.quantified);
        self.renamed(&next, &relation.written, Time::Next, Time::Now)
    }

    /// The states from which the relation leads to these.
    pub fn preimage(&self, states: &Set, relation: &Relation) -> Set {
        let next = self.renamed(states, &relation.written, Time::Now, Time::Next);
        self.and_exists(&next, &relation.pairs, Time::Next, &relation.written)
    }

    /// The relation that leaves these bits as they are.
    pub fn identity(&self, bits: &[Bit]) -> Set {
        self.all(bits.iter().map(|&bit| self.agree(&self.bit(bit), &self.next_bit(bit))))
    }

    /// The part of a relation that leaves these bits as they are, as one that does not write them.
    pub fn where_kept(&self, relation: &Set, bits: &[Bit]) -> Set {
        self.and_exists(relation, &self.identity(bits), Time::Next, bits)
    }

    /// Two steps of a relation that writes these bits.
    pub fn twice(&self, relation: &Set, bits: &[Bit]) -> Set {
        let [first, second] = [Time::Next, Time::Now].map(|time| self.renamed(relation, bits, time, Time::Between));
        self.and_exists(&first, &second, Time::Between, bits)
    }
}

/// A transition relation. The bits that it does not write keep their values.
#[derive(Clone, PartialEq)]
pub(super) struct Relation {
    /// Each state in which it applies, with the next values of the written bits.
    pub pairs: Set,
    /// Sorted.
    pub written: Vec<Bit>,
    /// The bits that it writes or that die, sorted. An image forgets their old values.
    pub quantified: Vec<Bit>,
}

/// Joins neighbours, then neighbouring pairs and so on, since joining one at a time would copy a growing result.
pub(super) fn in_pairs<T>(items: impl IntoIterator<Item = T>, join: impl Fn(T, T) -> T) -> Option<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    while items.len() > 1 {
        let mut rest = items.into_iter();
        items = std::iter::from_fn(|| rest.next().into_iter().chain(rest.next()).reduce(&join)).collect();
    }
    items.pop()
}

fn bit_of(variable: BddVariable) -> Bit {
    (variable.to_index() / 3) as Bit
}

fn variable(bit: Bit, time: Time) -> BddVariable {
    BddVariable::from_index(3 * usize::from(bit) + time as usize)
}

fn is_among(variable: BddVariable, time: Time, bits: &[Bit]) -> bool {
    variable.to_index() % 3 == time as usize && bits.binary_search(&bit_of(variable)).is_ok()
}

fn assemble(nodes: &[BddNode]) -> Bdd {
    Bdd::from_nodes(nodes).expect("the nodes keep the order of their variables")
}
