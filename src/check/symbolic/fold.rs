//! Gives values that are alike one form, before they are stored in a node's state. [`Fold`] says why that loses nothing.

use super::bitvector::BitVector;
use super::field::Field;
use super::members::{Member, Members};
use super::sets::{Set, Sets};
use super::state::{Context, State};
use super::term::{Cases, Leaf, MOST_CASES, Term};
use crate::check::model::{Fold, fold_list};
use crate::story::{Scope, Value};

/// The field's value within the state's guard.
pub(super) fn folded(state: &State<'_>, field: Field) -> Term {
    let Context { story, analysis, sets, .. } = state.context;
    let term = Term(state.get(field).within(&state.guard, sets).collect());
    // A temporary has a demand for each of its uses.
    let Some(variable) = field.variable().filter(|&id| story[id].scope != Scope::Temporary) else { return term };
    let (demand, mut cases) = (analysis.demand(variable), Vec::new());
    let fold = Fold::new(demand);
    for (when, leaf) in term.0 {
        match leaf {
            Leaf::Constant(Value::Integer(n)) => cases.push((when, Leaf::Constant(fold.integer(n).into()))),
            Leaf::Constant(Value::Float(x)) => cases.push((when, Leaf::Constant(fold.float(x).into()))),
            Leaf::Constant(Value::List(list)) => cases.push((when, Leaf::Constant(fold_list(&list, demand).into()))),
            Leaf::Integer(number) => cases.extend(fold_number(fold, when, number, sets)),
            Leaf::List(list) => {
                let is_filled = list.is_filled(sets);
                let asked = list.0.into_iter().filter(|(member, _)| member.is_asked(demand));
                let counting = asked.map(|(member, has)| match member {
                    Member::Item(_) => (member, has),
                    Member::Origin(_) => (member, sets.minus(&has, &is_filled)),
                });
                cases.push((when, Leaf::List(Members::new(counting, sets))));
            }
            Leaf::Constant(_) | Leaf::Ray(..) | Leaf::Missing(_) => cases.push((when, leaf)),
        }
    }
    Term::new(cases, sets)
}

fn fold_number(fold: Fold, mut when: Set, number: BitVector, sets: &Sets<'_>) -> Cases<Leaf> {
    let over = fold.cap.map(|cap| (sets.minus(&when, &number.below(i128::from(cap) + 1, sets)), cap));
    let under = fold.floor.map(|floor| (sets.and(&when, &number.below(floor.into(), sets)), floor));
    let mut cases = Vec::new();
    for (past, limit) in over.into_iter().chain(under) {
        let values =
            if fold.period == 1 { Some(vec![(past.clone(), limit)]) } else { number.values(&past, MOST_CASES, sets) };
        if let Some(values) = values {
            when = sets.minus(&when, &past);
            cases.extend(values.into_iter().map(|(when, n)| (when, Leaf::Constant(fold.integer(n).into()))));
        }
    }
    cases.push((when, Leaf::Integer(number)));
    cases
}
