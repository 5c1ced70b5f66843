//! What has been proved of a story by following its values, which a later analysis may build on.

use foldhash::{HashMap, HashSet};

use crate::story::{Addr, Compiled, List};

#[derive(Clone)]
pub(crate) struct Proven {
    /// `false` only where it is proved never to.
    pub might_run: List<Addr, bool>,
    /// The same, for working out an instruction's expressions.
    pub might_fail: List<Addr, bool>,
    /// For some branches and switches, all the ways that they take.
    pub ways: HashMap<Addr, Vec<Addr>>,
    /// The starts of the functions that call themselves, and are sure to stop doing so.
    pub ending_recursions: HashSet<Addr>,
}

impl Proven {
    pub fn nothing(story: &Compiled) -> Self {
        let all: List<Addr, bool> = story.ops.0.iter().map(|_| true).collect();
        Self {
            might_run: all.clone(),
            might_fail: all,
            ways: HashMap::default(),
            ending_recursions: HashSet::default(),
        }
    }

    /// Takes in what another proof has ruled out.
    pub fn learn(&mut self, might_run: &List<Addr, bool>) {
        self.might_run.0.iter_mut().zip(&might_run.0).for_each(|(known, now)| *known &= now);
    }

    pub fn might_go(&self, from: Addr, to: Addr) -> bool {
        self.might_run[to] && self.ways.get(&from).is_none_or(|ways| ways.contains(&to))
    }
}
