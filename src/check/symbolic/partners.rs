//! Finds the variables whose bits should be interleaved. Like the rest of the [order](super::order), that decides how
//! large the diagrams get, and nothing else.
//!
//! To copy, add or compare two numbers or two lists takes a diagram that doubles with each bit if they lie apart, and
//! one that grows by a few nodes if like bits are neighbours. But interleaving multiplies the diagrams of values that
//! have nothing to do with each other, so it is kept for wide ones that meet.

use std::collections::BTreeSet;

use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

use super::capacity::Capacity;
use crate::analysis::Analysis;
use crate::story::{Binary, Compiled, Expr, ExprId, Id, List, ListBinary, Operand, Scope, Unary, VarId};

/// Fewer bits than this may as well lie apart.
const WIDE: usize = 7;
/// A routine that is called with each of many scores is no reason to interleave them all.
const MOST_LASTING_NUMBERS: usize = 2;

pub(super) struct Partners {
    /// The variables that meet in an operator or a copy. Pairs of locals come first.
    pairs: Vec<[VarId; 2]>,
    is_lasting: List<VarId, bool>,
}

impl Partners {
    pub fn new(story: &Compiled, analysis: &Analysis) -> Self {
        let mut finder = Finder { story, pairs: BTreeSet::new(), sources: HashMap::default() };
        for (at, effects) in story.all_effects().filter(|&(at, _)| analysis.reads(at).next().is_some()) {
            for operand in story.operands(at) {
                let source = operand.expr().and_then(|expr| finder.source(expr));
                if let Operand::Stored(_) = operand {
                    finder.meet(source, effects.variable());
                }
            }
        }
        let is_lasting: List<VarId, bool> =
            story.variables.0.iter().map(|it| matches!(it.scope, Scope::Story | Scope::Hidden)).collect();
        let mut pairs = Vec::from_iter(finder.pairs);
        pairs.sort_by_key(|pair| pair.iter().filter(|&&id| is_lasting[id]).count());
        Self { pairs, is_lasting }
    }

    /// For each variable that is wide, a number that it shares with those that it is interleaved with.
    pub fn groups(&self, capacities: &List<VarId, Capacity>) -> List<VarId, Option<usize>> {
        let is_wide_list = |id: VarId| capacities[id].members.as_ref().is_some_and(|members| members.len() >= WIDE);
        let is_wide_number = |id: VarId| capacities[id].integer_bits() >= WIDE;
        let mut groups = UnionFind::new(capacities.len());
        let mut lasting: Vec<usize> = self.is_lasting.0.iter().map(|&it| it.into()).collect();
        for &[a, b] in &self.pairs {
            let [left, right] = [a, b].map(|id| groups.find(id.index()));
            let together = lasting[left] + lasting[right];
            let are_numbers = is_wide_number(a) && is_wide_number(b) && together <= MOST_LASTING_NUMBERS;
            if (are_numbers || (is_wide_list(a) && is_wide_list(b))) && groups.union(left, right) {
                lasting[groups.find(left)] = together;
            }
        }
        capacities
            .iter()
            .map(|(id, _)| (is_wide_list(id) || is_wide_number(id)).then(|| groups.find(id.index())))
            .collect()
    }
}

struct Finder<'a> {
    story: &'a Compiled,
    pairs: BTreeSet<[VarId; 2]>,
    /// Expressions share their parts, so without this the work could be exponential.
    sources: HashMap<ExprId, Option<VarId>>,
}

impl Finder<'_> {
    fn meet(&mut self, a: Option<VarId>, b: Option<VarId>) -> Option<VarId> {
        self.pairs.extend(a.zip(b).map(<[VarId; 2]>::from));
        a.or(b)
    }

    /// A variable whose bits the value is made of. It notes all that meet on the way.
    fn source(&mut self, expr: ExprId) -> Option<VarId> {
        if let Some(&known) = self.sources.get(&expr) {
            return known;
        }
        let story = self.story;
        let parts: Vec<Option<VarId>> = story[expr].parts().into_iter().map(|part| self.source(part)).collect();
        let source = match story[expr] {
            Expr::Variable(variable) => Some(variable),
            Expr::Unary(Unary::Not | Unary::Flag | Unary::Filled | Unary::Present, _) => None,
            Expr::Unary(..) => parts[0],
            Expr::Binary(operator, ..) => self.meet(parts[0], parts[1]).filter(|_| !gives_a_flag(operator)),
            Expr::If(..) => self.meet(parts[1], parts[2]),
            Expr::Apply(..) => parts.into_iter().fold(None, |all, part| self.meet(all, part)),
            Expr::Constant(_) | Expr::Has(_) | Expr::OptionCount | Expr::All(_) | Expr::Any(_) | Expr::Case(..) => None,
        };
        self.sources.insert(expr, source);
        source
    }
}

fn gives_a_flag(operator: Binary) -> bool {
    if let Binary::List(operator) = operator {
        operator == ListBinary::Contains
    } else {
        operator.arithmetic().is_none()
    }
}
