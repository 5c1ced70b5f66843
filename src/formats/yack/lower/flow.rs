//! How execution moves through a stretch of choices and `if` blocks, and which of its lines make up each menu.
//!
//! A line is known by its index, and the index past the last is whatever follows the stretch. `else` and `endif`
//! only join lines, so no way ends at one. Every way leads forwards.

use crate::formats::yack::syntax::{Action, Statement};
use crate::story::{Addr, Builder};

pub(super) enum Step<'a> {
    Label {
        name: &'a str,
        /// Whether the run of `init` may fall onto it.
        stops_init: bool,
    },
    Statement {
        statement: Statement<'a>,
        /// Whether the run of `init` may come to it.
        in_init: bool,
    },
}

pub(super) struct Flow<'s, 'a> {
    pub steps: &'s [Step<'a>],
    nodes: Vec<Node>,
}

#[derive(Clone, Default)]
struct Node {
    /// Where it leads; for an `if`, when its conditions hold.
    next: usize,
    /// Where an `if` leads when they fail.
    otherwise: Option<usize>,
    /// The `else` or `endif` that closes the branch which this line opens.
    close: usize,
    /// An earlier line of the same menu, or itself if it is the first.
    menu: Option<usize>,
    /// The next line of the same menu.
    later: Option<usize>,
    /// Whether a line that is in no menu leads here.
    is_entrance: bool,
    /// Where such a line jumps to.
    arrival: Addr,
    /// Where a line of a menu jumps to.
    within: Addr,
    /// The highest slot that may be filled on coming here.
    highest_slot: Option<u64>,
}

impl<'s, 'a> Flow<'s, 'a> {
    pub fn new(steps: &'s [Step<'a>], builder: &mut Builder) -> Self {
        let end = steps.len();
        let nodes = (0..=end).map(|_| Node { close: end, arrival: builder.label(), ..Node::default() }).collect();
        let mut flow = Self { steps, nodes };
        flow.join_lines();
        flow.find_menus();
        flow
    }

    pub fn statement(&self, index: usize) -> Option<&'s Statement<'a>> {
        if let Step::Statement { statement, .. } = self.steps.get(index)? { Some(statement) } else { None }
    }

    fn action(&self, index: usize) -> Option<&'s Action<'a>> {
        self.statement(index).map(|statement| &statement.action)
    }

    pub fn slot(&self, index: usize) -> Option<u64> {
        if let Action::Choice { slot, .. } = self.action(index)? { Some(*slot) } else { None }
    }

    fn is_joint(&self, index: usize) -> bool {
        matches!(self.action(index), Some(Action::Else | Action::EndIf))
    }

    fn join_lines(&mut self) {
        let (end, mut open) = (self.steps.len(), Vec::<usize>::new());
        for index in 0..end {
            if self.is_joint(index) {
                open.pop().into_iter().for_each(|opener| self.nodes[opener].close = index);
            }
            if matches!(self.action(index), Some(Action::If | Action::Else)) {
                open.push(index);
            }
        }
        for index in (0..end).rev() {
            let after = |line: usize| if self.is_joint(line + 1) { self.next(line + 1) } else { end.min(line + 1) };
            let (action, close) = (self.action(index), self.nodes[index].close);
            let next = after(if matches!(action, Some(Action::Else)) { close } else { index });
            (self.nodes[index].next, self.nodes[index].otherwise) =
                (next, matches!(action, Some(Action::If)).then(|| after(close)));
        }
    }

    /// A menu is choices and `if` lines that lead to each other. An `if` starts one only if it guards a choice directly.
    fn find_menus(&mut self) {
        let end = self.steps.len();
        let mut nearest_choice = vec![end; end + 1];
        for index in (0..end).rev() {
            nearest_choice[index] = match self.otherwise(index) {
                Some(otherwise) => nearest_choice[self.next(index)].min(nearest_choice[otherwise]),
                None if self.slot(index).is_some() => index,
                None => end,
            };
        }
        self.nodes[0].is_entrance = true;
        for (index, nearest_choice) in nearest_choice.into_iter().enumerate().take(end) {
            if self.is_joint(index) {
                continue;
            }
            let close = self.nodes[index].close;
            let endif = if matches!(self.action(close), Some(Action::Else)) { self.nodes[close].close } else { close };
            if nearest_choice < endif {
                self.nodes[index].menu.get_or_insert(index);
            }
            let highest_slot = self.highest_slot(index).max(self.slot(index));
            for to in self.ways(index) {
                if !self.is_in_menu(index) {
                    self.nodes[to].is_entrance = true;
                } else if matches!(self.action(to), Some(Action::If | Action::Choice { .. })) {
                    self.nodes[to].highest_slot = self.highest_slot(to).max(highest_slot);
                    let (one, other) = (self.first_of_menu(index), self.first_of_menu(to));
                    self.nodes[one.max(other)].menu = Some(one.min(other));
                }
            }
        }
        for index in (0..end).rev() {
            let first = self.first_of_menu(index);
            if first != index {
                self.nodes[index].later = self.nodes[first].later.replace(index);
            }
        }
    }

    /// The find of a union-find, which halves its path as it goes.
    fn first_of_menu(&mut self, mut index: usize) -> usize {
        while let Some(earlier) = self.nodes[index].menu.filter(|&earlier| earlier != index) {
            self.nodes[index].menu = self.nodes[earlier].menu;
            index = earlier;
        }
        index
    }

    /// The lines to lower in turn. A menu's first line stands for all of it.
    pub fn heads(&self) -> Vec<usize> {
        let is_head =
            |&index: &usize| !self.is_joint(index) && self.nodes[index].menu.is_none_or(|first| first == index);
        (0..self.steps.len()).filter(is_head).collect()
    }

    pub fn menu_lines(&self, first: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(first), |&index| self.nodes[index].later)
    }

    pub fn ways(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        std::iter::once(self.next(index)).chain(self.otherwise(index))
    }

    pub fn next(&self, index: usize) -> usize {
        self.nodes[index].next
    }

    /// `None` for all but an `if`.
    pub fn otherwise(&self, index: usize) -> Option<usize> {
        self.nodes[index].otherwise
    }

    /// Where the lines end that an `if` runs when its conditions hold.
    pub fn close(&self, index: usize) -> usize {
        self.nodes[index].close
    }

    pub fn is_in_menu(&self, index: usize) -> bool {
        self.nodes[index].menu.is_some()
    }

    pub fn is_entrance(&self, index: usize) -> bool {
        self.nodes[index].is_entrance
    }

    pub fn highest_slot(&self, index: usize) -> Option<u64> {
        self.nodes[index].highest_slot
    }

    pub fn arrival(&self, index: usize) -> Addr {
        self.nodes[index].arrival
    }

    pub fn within(&self, index: usize) -> Addr {
        self.nodes[index].within
    }

    pub fn set_within(&mut self, index: usize, label: Addr) {
        self.nodes[index].within = label;
    }
}
