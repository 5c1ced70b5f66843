//! What a story's names are defined as, and the errors where two definitions clash.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::builtin::Builtin;
use super::syntax::{ExpressionKind, Global, PlaceId, PlaceKind, Script, TOP};
use crate::source::{Fault, Faults, Sources, Span};

const RESERVED: [&str; 10] = ["true", "false", "not", "return", "else", "VAR", "CONST", "temp", "LIST", "function"];

/// What a name stands for. Each number is an index into a table of the [`Script`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// Its error has been reported.
    Unknown,
    Local(usize),
    Variable(usize),
    Constant(usize),
    /// A list's definition, and the variable of the same name.
    List(usize),
    Item(usize, usize),
    Place(PlaceId),
    Builtin(Builtin),
    /// With its fallback, if it has one.
    External(usize, Option<PlaceId>),
    End,
    Done,
    /// Another file of the story, or a place in one.
    Link,
}

pub(super) struct Names<'a> {
    pub script: &'a Script,
    pub sources: &'a Sources,
    /// Variables, constants, lists and items. For an item that several lists have, the first.
    pub globals: HashMap<&'a str, Meaning>,
    /// The second list to have an item of this name.
    pub shared_items: HashMap<&'a str, usize>,
    pub items: HashMap<(usize, &'a str), usize>,
    pub locals: HashMap<(PlaceId, &'a str), usize>,
    pub externals: HashMap<&'a str, usize>,
    /// What a name after a place's and a dot leads to. A knot has the labels of its stitches too.
    children: HashMap<(PlaceId, &'a str), PlaceId>,
}

impl<'a> Names<'a> {
    pub fn new(script: &'a Script, sources: &'a Sources, faults: &mut Faults) -> Self {
        let mut names = Self {
            script,
            sources,
            globals: HashMap::with_capacity_and_hasher(script.globals.len(), Default::default()),
            shared_items: HashMap::default(),
            items: HashMap::default(),
            locals: HashMap::default(),
            externals: HashMap::default(),
            children: HashMap::with_capacity_and_hasher(2 * script.places.len(), Default::default()),
        };
        names.define_lists(faults);
        names.define_globals(faults);
        names.define_places(faults);
        names.define_locals(faults);
        for (index, external) in script.externals.iter().enumerate() {
            if let Some(first) = names.externals.insert(sources.text(external.name), index) {
                faults.push(names.clash(external.name, Meaning::External(first, None)));
            }
        }
        names
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.sources.text(span)
    }

    fn define_lists(&mut self, faults: &mut Faults) {
        for (list, definition) in self.script.lists.iter().enumerate() {
            self.define_global(definition.name, Meaning::List(list), faults);
            for (index, item) in definition.items.iter().enumerate() {
                let name = self.text(item.name);
                if let Some(first) = self.items.insert((list, name), index) {
                    faults.push(self.clash(item.name, Meaning::Item(list, first)));
                } else if let Some(Meaning::Item(..)) = self.globals.get(name) {
                    self.shared_items.entry(name).or_insert(list);
                } else {
                    self.define_global(item.name, Meaning::Item(list, index), faults);
                }
            }
        }
    }

    fn define_globals(&mut self, faults: &mut Faults) {
        for (index, global) in self.script.globals.iter().enumerate() {
            match self.globals.get(self.text(global.name)) {
                // Files that may be used apart each declare the constants that they need.
                Some(&Meaning::Constant(first)) if global.is_constant && self.agree(first, global) => {}
                _ if global.is_constant => self.define_global(global.name, Meaning::Constant(index), faults),
                _ => self.define_global(global.name, Meaning::Variable(index), faults),
            }
        }
    }

    fn agree(&self, first: usize, second: &Global) -> bool {
        let (Some(a), Some(b)) = (&self.script.globals[first].value, &second.value) else { return true };
        match (&a.kind, &b.kind) {
            (ExpressionKind::Whole(a), ExpressionKind::Whole(b)) => a == b,
            (ExpressionKind::Fraction(a), ExpressionKind::Fraction(b)) => a == b,
            (&ExpressionKind::Target(a), &ExpressionKind::Target(b)) => {
                self.text(self.script.references[a].path) == self.text(self.script.references[b].path)
            }
            _ => self.text(a.span) == self.text(b.span),
        }
    }

    fn define_global(&mut self, name: Span, meaning: Meaning, faults: &mut Faults) {
        self.check_is_free(name, faults);
        let first = *self.globals.entry(self.sources.text(name)).or_insert(meaning);
        if first != meaning {
            faults.push(self.clash(name, first));
        }
    }

    fn check_is_free(&self, name: Span, faults: &mut Faults) {
        let text = self.text(name);
        if RESERVED.contains(&text) || Builtin::named(text).is_some() {
            let fault = Fault::error(name, format!("`{text}` can't be a name, since it means something in ink."));
            faults.push(fault.hint("Choose another name."));
        }
    }

    fn define_places(&mut self, faults: &mut Faults) {
        let script = self.script;
        // A stitch wins over a label of its knot that has the same name.
        let places = || script.places.iter().enumerate().filter(|(_, place)| place.name.start < place.name.end);
        let (flows, labels): (Vec<_>, Vec<_>) = places().partition(|(_, place)| place.kind != PlaceKind::Label);
        for (id, place) in flows.into_iter().chain(labels) {
            let name = self.text(place.name);
            self.check_is_free(place.name, faults);
            let taken = match self.children.entry((place.parent, name)) {
                Entry::Occupied(first) => Some(*first.get()).filter(|&first| script.places[first].kind == place.kind),
                Entry::Vacant(free) => {
                    free.insert(id);
                    None
                }
            };
            let knot_of_name = self.knot(name);
            let knot = knot_of_name.filter(|&knot| knot != id);
            let may_share = |global: &Meaning| matches!(global, Meaning::Constant(_)) && knot_of_name != Some(id);
            let global = self.globals.get(name).copied().filter(|global| !may_share(global));
            if let Some(other) = taken.or(knot).map(Meaning::Place).or(global) {
                faults.push(self.clash(place.name, other));
            }
            let grandparent = script.places[place.parent].parent;
            if grandparent != TOP {
                self.children.entry((grandparent, name)).or_insert(id);
            }
        }
    }

    fn knot(&self, name: &'a str) -> Option<PlaceId> {
        self.child(TOP, name).filter(|&place| self.script.places[place].kind != PlaceKind::Label)
    }

    fn define_locals(&mut self, faults: &mut Faults) {
        for (index, local) in self.script.locals.iter().enumerate() {
            let name = self.text(local.name);
            self.check_is_free(local.name, faults);
            let first = *self.locals.entry((local.flow, name)).or_insert(index);
            // A temporary may be declared again, in another branch.
            let parameter = (first != index && self.script.locals[first].is_parameter).then_some(Meaning::Local(first));
            let global = self.globals.get(name).copied().filter(|global| !matches!(global, Meaning::Constant(_)));
            if let Some(other) = parameter.or(global).or_else(|| self.place(local.flow, name).map(Meaning::Place)) {
                faults.push(self.clash(local.name, other));
            }
        }
    }

    fn clash(&self, name: Span, other: Meaning) -> Fault {
        let mut message = format!("`{}` is already the name of {}", self.text(name), self.describe(other));
        if let Some(first) = self.definition(other) {
            let source = &self.sources[first.file];
            message += &format!(", on line {}", source.line_at(first.start).0);
            if first.file != name.file {
                message += &format!(" of `{}`", source.shown);
            }
        }
        Fault::error(name, message + ".").hint("Give one of them another name.")
    }

    /// Where the name is defined, if the story defines it.
    pub fn definition(&self, meaning: Meaning) -> Option<Span> {
        let script = self.script;
        Some(match meaning {
            Meaning::Local(local) => script.locals[local].name,
            Meaning::Variable(global) | Meaning::Constant(global) => script.globals[global].name,
            Meaning::List(list) => script.lists[list].name,
            Meaning::Item(list, item) => script.lists[list].items[item].name,
            Meaning::Place(place) => script.places[place].name,
            Meaning::External(external, _) => script.externals[external].name,
            Meaning::Unknown | Meaning::Builtin(_) | Meaning::End | Meaning::Done | Meaning::Link => return None,
        })
    }

    pub fn describe(&self, meaning: Meaning) -> &'static str {
        match meaning {
            Meaning::Local(local) if self.script.locals[local].is_parameter => "a parameter",
            Meaning::Local(_) => "a temporary",
            Meaning::Variable(_) => "a variable",
            Meaning::Constant(_) => "a constant",
            Meaning::List(_) => "a list",
            Meaning::Item(..) => "an item of a list",
            Meaning::Place(place) => match self.script.places[place].kind {
                PlaceKind::Top | PlaceKind::Knot => "a knot",
                PlaceKind::Function => "a function",
                PlaceKind::Stitch => "a stitch",
                PlaceKind::Label => "a label",
            },
            Meaning::Builtin(_) | Meaning::External(..) => "a function",
            Meaning::Unknown | Meaning::End | Meaning::Done | Meaning::Link => "something else",
        }
    }

    fn child(&self, parent: PlaceId, name: &'a str) -> Option<PlaceId> {
        self.children.get(&(parent, name)).copied()
    }

    /// The place that a path names. Its first name is sought in the flow, then in that flow's knot, then at the top.
    pub fn place(&self, from: PlaceId, path: &'a str) -> Option<PlaceId> {
        let nearest = |name| self.script.outwards(from).chain([TOP]).find_map(|flow| self.child(flow, name));
        let Some(dot) = path.bytes().position(|byte| byte == b'.') else { return nearest(path) };
        path[dot + 1..].split('.').try_fold(nearest(path[..dot].trim())?, |place, name| self.child(place, name.trim()))
    }

    /// `knot.stitch.label`.
    pub fn path_of(&self, place: PlaceId) -> String {
        let mut path = String::with_capacity(48);
        self.write_path(place, &mut path);
        path
    }

    pub fn write_path(&self, place: PlaceId, path: &mut String) {
        let place = &self.script.places[place];
        if place.parent != TOP {
            self.write_path(place.parent, path);
            path.push('.');
        }
        path.push_str(self.text(place.name));
    }
}
