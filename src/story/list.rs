//! Lists: sets of named, numbered items, and what their operators mean.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// The items that a list of this name may hold, as the writer declared them.
#[derive(Debug)]
pub(crate) struct ListDefinition {
    pub name: Box<str>,
    pub items: Vec<(Box<str>, i32)>,
    /// Indices into `items`, sorted by number.
    by_number: Vec<u32>,
}

/// One item of a [`ListValue`].
#[derive(Clone)]
pub struct ListItem {
    pub(crate) definition: Arc<ListDefinition>,
    pub(crate) index: u32,
    number: i32,
}

/// A set of items, which may come from several of a story's lists. Make one with [`Story::list`](crate::Story::list).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ListValue(Arc<Members>);

#[derive(Debug, Default, PartialEq, Eq, Hash)]
struct Members {
    /// Sorted by number. Equal numbers stay in the order of their coming, which decides the least and the greatest.
    items: Vec<ListItem>,
    /// What an empty list was a part of. Other lists know that by their items.
    origins: Vec<Arc<ListDefinition>>,
}

impl ListDefinition {
    pub fn new(name: &str, items: Vec<(Box<str>, i32)>) -> Arc<Self> {
        let mut by_number: Vec<u32> = (0..items.len() as u32).collect();
        by_number.sort_by_key(|&index| items[index as usize].1);
        Arc::new(Self { name: name.into(), items, by_number })
    }

    pub fn item(self: &Arc<Self>, index: usize) -> ListItem {
        ListItem { definition: self.clone(), index: index as u32, number: self.items[index].1 }
    }

    pub fn all(self: &Arc<Self>) -> impl Iterator<Item = ListItem> {
        (0..self.items.len()).map(|index| self.item(index))
    }

    pub fn named(self: &Arc<Self>, name: &str) -> Option<ListItem> {
        self.items.iter().position(|(own, _)| **own == *name).map(|index| self.item(index))
    }

    pub fn numbered(self: &Arc<Self>, number: i64) -> Option<ListItem> {
        let number_of = |index: u32| i64::from(self.items[index as usize].1);
        let first = self.by_number.partition_point(|&index| number_of(index) < number);
        self.by_number.get(first).filter(|&&index| number_of(index) == number).map(|&index| self.item(index as usize))
    }
}

impl ListItem {
    /// The name of the list that declares it.
    pub fn list(&self) -> &str {
        &self.definition.name
    }

    /// Its own name.
    pub fn name(&self) -> &str {
        &self.definition.items[self.index as usize].0
    }

    /// Its number in that list.
    pub fn number(&self) -> i32 {
        self.number
    }
}

impl ListValue {
    /// The items, by number and then by the name of their list.
    pub fn items(&self) -> Vec<&ListItem> {
        let mut items: Vec<_> = self.0.items.iter().collect();
        items.sort_by(|a, b| a.number.cmp(&b.number).then_with(|| alphabetically(a.list(), b.list())));
        items
    }

    /// Whether it holds the item that is called `NAME` or `LIST.NAME`.
    pub fn has(&self, name: &str) -> bool {
        let (list, name) = name.split_once('.').map_or((None, name), |(list, name)| (Some(list), name));
        self.0.items.iter().any(|item| item.name() == name && list.is_none_or(|list| item.list() == list))
    }

    /// How many items it holds.
    pub fn len(&self) -> usize {
        self.0.items.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.0.items.is_empty()
    }

    /// An item that comes twice is held once.
    pub(crate) fn new(items: impl IntoIterator<Item = ListItem>) -> Self {
        let mut sorted: Vec<ListItem> = items.into_iter().collect();
        sorted.sort_by_key(|item| item.number);
        let mut items = Vec::with_capacity(sorted.len());
        for item in sorted {
            if !items.iter().rev().take_while(|own: &&ListItem| own.number == item.number).any(|own| *own == item) {
                items.push(item);
            }
        }
        Self(Arc::new(Members { items, origins: Vec::new() }))
    }

    pub(crate) fn empty(origins: Vec<Arc<ListDefinition>>) -> Self {
        Self(Arc::new(Members { items: Vec::new(), origins }))
    }

    /// The items in the order that [`ListValue::new`] keeps.
    pub(crate) fn members(&self) -> &[ListItem] {
        &self.0.items
    }

    pub(crate) fn origins(&self) -> Vec<Arc<ListDefinition>> {
        let mut origins = self.0.origins.clone();
        for item in self.members() {
            if !origins.contains(&item.definition) {
                origins.push(item.definition.clone());
            }
        }
        origins
    }

    /// The same items, whatever the order of their coming.
    pub(crate) fn canonical(&self) -> Self {
        if self.is_empty() { self.clone() } else { Self::new(self.items().into_iter().cloned()) }
    }

    /// This list, or if it is empty, one with the other's origins.
    pub(crate) fn or_origins_of(self, other: &Self) -> Self {
        if self.is_empty() { Self::empty(other.origins()) } else { self }
    }

    pub(crate) fn holds(&self, item: &ListItem) -> bool {
        let from = self.members().partition_point(|own| own.number < item.number);
        self.members()[from..].iter().take_while(|own| own.number == item.number).any(|own| own == item)
    }

    pub(crate) fn filter(&self, keeps: impl Fn(&ListItem) -> bool) -> Self {
        let items = self.members().iter().filter(|item| keeps(item)).cloned().collect();
        Self(Arc::new(Members { items, origins: Vec::new() }))
    }

    pub(crate) fn least(&self) -> Option<&ListItem> {
        self.members().first()
    }

    pub(crate) fn greatest(&self) -> Option<&ListItem> {
        let greatest = self.members().last()?.number;
        self.members().get(self.members().partition_point(|item| item.number < greatest))
    }

    pub(crate) fn all(&self) -> Self {
        Self::new(self.origins().iter().flat_map(ListDefinition::all))
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        if other.members().iter().all(|item| self.holds(item)) {
            return self.clone();
        }
        Self::new(self.members().iter().chain(other.members()).cloned())
    }

    pub(crate) fn without(&self, other: &Self) -> Self {
        self.filter(|item| !other.holds(item)).or_origins_of(self)
    }

    /// Each item moves along its own list, and is lost if that has no such number.
    pub(crate) fn shifted(&self, by: i64) -> Self {
        let moved = |item: &ListItem| item.definition.numbered(i64::from(item.number).saturating_add(by));
        Self::new(self.members().iter().filter_map(moved))
    }

    /// No list contains an empty one.
    pub(crate) fn contains(&self, other: &Self) -> bool {
        !other.is_empty() && other.members().iter().all(|item| self.holds(item))
    }

    pub(crate) fn has_same_items(&self, other: &Self) -> bool {
        self.len() == other.len() && other.members().iter().all(|item| self.holds(item))
    }

    /// Strictly, all of this lies below all of the other; else, neither of its ends lies above the other's.
    /// An empty list is below any that is not.
    pub(crate) fn is_below(&self, other: &Self, strictly: bool) -> bool {
        let ends = |list: &Self| Some((list.members().first()?.number, list.members().last()?.number));
        match (ends(self), ends(other)) {
            (_, None) => false,
            (None, _) => true,
            (Some((_, high)), Some((other_low, _))) if strictly => high < other_low,
            (Some((low, high)), Some((other_low, other_high))) => low <= other_low && high <= other_high,
        }
    }
}

/// As a dictionary sorts: letter case only settles ties, small letters first, and `_` comes before digits.
fn alphabetically(a: &str, b: &str) -> Ordering {
    let letters = |name| str::chars(name).flat_map(char::to_lowercase).map(|letter| (letter != '_', letter));
    letters(a).cmp(letters(b)).then_with(|| b.cmp(a))
}

/// The names of its items, with commas between them.
impl fmt::Display for ListValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.items().into_iter().map(ListItem::name).collect::<Vec<_>>().join(", "))
    }
}

/// `LIST.NAME`.
impl fmt::Display for ListItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.list(), self.name())
    }
}

impl fmt::Debug for ListItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for ListDefinition {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for ListDefinition {}

impl Hash for ListDefinition {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl PartialEq for ListItem {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && self.number == other.number && self.definition == other.definition
    }
}

impl Eq for ListItem {}

impl Hash for ListItem {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.index, &self.definition).hash(state);
    }
}
