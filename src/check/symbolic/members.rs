//! Lists that depend on the state, as a bit for each item.
//!
//! The machine keeps items of equal number in the order of their coming, and bits cannot. So whatever depends on that
//! order is unknown in the states that have such a [tie](Members::ties).

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::sets::{Set, Sets};
use crate::analysis::{Demand, Extent, Test};
use crate::story::{ListItem, ListValue};

/// What a list may have or lack.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Member {
    Item(ListItem),
    /// The definition that has this first item, as an origin. It counts only while the list is empty.
    Origin(ListItem),
}

impl Member {
    pub fn item(&self) -> &ListItem {
        let (Member::Item(item) | Member::Origin(item)) = self;
        item
    }

    /// Whether play may depend on it.
    pub fn is_asked(&self, demand: &Demand) -> bool {
        let asks = |test| demand.tests.contains(&test);
        let is_item = |item| asks(Test::Items) || asks(Test::IsTrue) || asks(Test::holds(item));
        demand.extent > Extent::Tests || asks(Test::Origins) || matches!(self, Member::Item(item) if is_item(item))
    }

    /// The origin that the item gives to a list that holds it.
    pub fn origin_of(item: &ListItem) -> Member {
        Member::Origin(item.definition.item(0))
    }
}

/// Each definition's members are together, since they bear on each other most.
impl Ord for Member {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |member: &Member| if let Member::Item(item) = member { Some(item.index) } else { None };
        (self.item().list(), rank(self)).cmp(&(other.item().list(), rank(other)))
    }
}

impl PartialOrd for Member {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The states in which the list has each member.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Members(pub BTreeMap<Member, Set>);

impl Members {
    pub fn new(members: impl IntoIterator<Item = (Member, Set)>, sets: &Sets<'_>) -> Self {
        let mut all = BTreeMap::<Member, Set>::new();
        for (member, when) in members.into_iter().filter(|(_, when)| !when.is_empty()) {
            let known = all.entry(member).or_default();
            *known = sets.or(known, &when);
        }
        Self(all)
    }

    pub fn of_items<'a>(items: impl IntoIterator<Item = (&'a ListItem, Set)>, sets: &Sets<'_>) -> Self {
        Self::new(items.into_iter().map(|(item, when)| (Member::Item(item.clone()), when)), sets)
    }

    pub fn constant(list: &ListValue) -> Self {
        let remembered = if list.is_empty() { list.origins() } else { Vec::new() };
        let origins = remembered.iter().filter_map(|definition| definition.all().next()).map(Member::Origin);
        Self(list.members().iter().cloned().map(Member::Item).chain(origins).map(|it| (it, Set::Full)).collect())
    }

    pub fn has(&self, member: &Member) -> Set {
        self.0.get(member).cloned().unwrap_or_default()
    }

    pub fn holds(&self, item: &ListItem) -> Set {
        self.has(&Member::Item(item.clone()))
    }

    /// In the order in which they print.
    pub fn items(&self) -> Vec<(&ListItem, Set)> {
        let items = self.0.iter().filter(|(member, _)| matches!(member, Member::Item(_)));
        let mut items: Vec<_> = items.map(|(member, when)| (member.item(), when.clone())).collect();
        items.sort_by_key(|(item, _)| item.number());
        items
    }

    pub fn is_filled(&self, sets: &Sets<'_>) -> Set {
        sets.any(self.items().into_iter().map(|(_, when)| when))
    }

    /// The origins of its items, and where it has none, those that it remembers.
    pub fn origins(&self, sets: &Sets<'_>) -> Self {
        let is_filled = self.is_filled(sets);
        let origin = |(member, when): (&Member, &Set)| match member {
            Member::Item(item) => (Member::origin_of(item), when.clone()),
            Member::Origin(_) => (member.clone(), sets.minus(when, &is_filled)),
        };
        Self::new(self.0.iter().map(origin), sets)
    }

    /// Its items, with the origins that the other remembers.
    pub fn with_origins(&self, other: &Self) -> Self {
        let items = self.0.iter().filter(|(member, _)| matches!(member, Member::Item(_)));
        let origins = other.0.iter().filter(|(member, _)| matches!(member, Member::Origin(_)));
        Self(items.chain(origins).map(|(member, when)| (member.clone(), when.clone())).collect())
    }

    pub fn choose(condition: &Set, then: &Self, otherwise: &Self, sets: &Sets<'_>) -> Self {
        let only_otherwise = otherwise.0.keys().filter(|member| !then.0.contains_key(member));
        let chosen =
            |member: &Member| (member.clone(), sets.choose(condition, &then.has(member), &otherwise.has(member)));
        Self::new(then.0.keys().chain(only_otherwise).map(chosen), sets)
    }

    /// The states in which it holds two items of one number.
    pub fn ties(&self, sets: &Sets<'_>) -> Set {
        let mut ties = Set::Empty;
        for equals in self.items().chunk_by(|a, b| a.0.number() == b.0.number()) {
            let mut has_one = Set::Empty;
            for (_, when) in equals {
                ties = sets.or(&ties, &sets.and(&has_one, when));
                has_one = sets.or(&has_one, when);
            }
        }
        ties
    }

    /// Each value that it has within these states, or `None` if there are more than `most`.
    pub fn values(&self, within: &Set, most: usize, sets: &Sets<'_>) -> Option<Vec<(Set, ListValue)>> {
        let mut values = vec![(within.clone(), Vec::new())];
        for (member, has) in &self.with_origins(&self.origins(sets)).0 {
            let halves = |(when, members): (Set, Vec<Member>)| {
                let with = [&members[..], std::slice::from_ref(member)].concat();
                [(sets.minus(&when, has), members), (sets.and(&when, has), with)]
            };
            values = values.into_iter().flat_map(halves).filter(|(when, _)| !when.is_empty()).collect();
            if values.len() > most {
                return None;
            }
        }
        let list = |members: Vec<Member>| {
            let items = members.iter().filter(|it| matches!(it, Member::Item(_))).map(|it| it.item().clone());
            let origins = ListValue::empty(members.iter().map(|it| it.item().definition.clone()).collect());
            ListValue::new(items).or_origins_of(&origins)
        };
        Some(values.into_iter().map(|(when, members)| (when, list(members))).collect())
    }
}
