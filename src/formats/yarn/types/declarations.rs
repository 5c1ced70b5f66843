//! A story's enums and declared variables. They hold throughout it, wherever they stand.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Type;
use crate::formats::yarn::syntax::{Action, Case, Expression, Kind, Node, Variable, walk};
use crate::formats::yarn::titles::whereabouts;
use crate::source::names::nfc;
use crate::source::{Fault, Source, Span};
use crate::story::{Builder, Value};

#[derive(Default)]
pub(in crate::formats::yarn) struct Declarations<'n, 'a> {
    /// Whether every line could be read. One that could not may be the one that tells a type.
    pub is_whole: bool,
    pub enums: Vec<Enum<'a>>,
    /// In the order of the source.
    pub variables: Vec<Declaration<'n, 'a>>,
    enum_indices: HashMap<&'a str, usize>,
    variable_indices: HashMap<Cow<'a, str>, usize>,
    /// The enums that have a case of each name.
    owners: HashMap<&'a str, Vec<usize>>,
}

pub(in crate::formats::yarn) struct Enum<'a> {
    pub name: &'a str,
    /// With their raw values.
    pub cases: HashMap<&'a str, Value>,
    /// The same, as they are written.
    pub in_order: Arc<[(String, Value)]>,
    first: Value,
    has_raw_values: bool,
}

pub(in crate::formats::yarn) struct Declaration<'n, 'a> {
    pub variable: Variable<'a>,
    pub value: &'n Expression<'a>,
    /// What its `as` says.
    pub stated: Option<Type>,
}

impl Declaration<'_, '_> {
    /// Whether it is worked out each time that it is read.
    pub fn is_smart(&self) -> bool {
        !matches!(self.value.root().kind, Kind::Literal(_) | Kind::Member(..))
    }
}

fn error(builder: &mut Builder, span: Span, message: impl Into<String>, hint: impl Into<String>) {
    builder.report(Fault::error(span, message).hint(hint));
}

impl<'n, 'a> Declarations<'n, 'a> {
    pub fn of(nodes: &'n [Node<'a>], builder: &mut Builder) -> Self {
        let (mut all, mut declared) = (Self { is_whole: !builder.faults.has_errors(), ..Self::default() }, Vec::new());
        for node in nodes {
            walk(&node.body, &mut |statement| match &statement.action {
                Action::Enum(name, cases) => all.add_enum(node.source, name, cases, builder),
                Action::Declare(variable, value, stated) => declared.push((node.source, *variable, value, *stated)),
                _ => {}
            });
        }
        for (source, variable, value, stated) in declared {
            if let Some(first) = all.variable(variable.name) {
                let message = format!(
                    "`${}` is declared already, {}.",
                    variable.name,
                    whereabouts(&builder.story, first.variable.span)
                );
                error(builder, variable.span, message, "Keep one declaration. To change the value, write `<<set …>>`.");
                continue;
            }
            let stated = stated.and_then(|name| {
                let found = all.type_named(name);
                if found.is_none() {
                    error(
                        builder,
                        source.span(name),
                        format!("There is no type called `{name}`."),
                        "Write `Number`, `String`, `Bool`, or an enum's name.",
                    );
                }
                found
            });
            all.variable_indices.insert(nfc(variable.name), all.variables.len());
            all.variables.push(Declaration { variable, value, stated });
        }
        all.find_circles(builder);
        all
    }

    fn add_enum(&mut self, source: &Source, name: &'a str, cases: &[Case<'a>], builder: &mut Builder) {
        if name.is_empty() {
            return;
        }
        if self.enum_indices.contains_key(name) {
            return error(
                builder,
                source.span(name),
                format!("There is already an enum called `{name}`."),
                "Give one of the two another name.",
            );
        }
        let Some(first) = cases.first() else {
            return error(
                builder,
                source.span(name),
                "This enum has no cases.",
                "Add a line such as `<<case Apple>>`.",
            );
        };
        let raw = |case: &Case<'_>, index: usize| {
            case.raw.as_ref().and_then(Expression::literal).cloned().unwrap_or(Value::Integer(index as i64))
        };
        let in_order = cases.iter().enumerate().map(|(index, case)| (case.name.to_owned(), raw(case, index))).collect();
        let mut new = Enum {
            name,
            cases: HashMap::default(),
            in_order,
            first: raw(first, 0),
            has_raw_values: first.raw.is_some(),
        };
        let mut taken = HashSet::default();
        for (index, case) in cases.iter().enumerate() {
            let value = raw(case, index);
            let trouble = if new.cases.contains_key(case.name) {
                Some(("This enum has a case of this name already.", "Give one of the two another name."))
            } else if case.raw.as_ref().is_some_and(|raw| matches!(raw.literal(), None | Some(Value::Bool(_)))) {
                Some((
                    "A case's raw value must be a plain number or text.",
                    "Write `<<case Apple = 1>>` or `<<case Apple = \"apple\">>`.",
                ))
            } else if case.raw.is_some() != new.has_raw_values {
                Some((
                    "Some of this enum's cases have a raw value, and some have none.",
                    "Give one to all of them, or to none.",
                ))
            } else if Type::of(&value) != Type::of(&new.first) {
                Some(("This enum mixes numbers and texts.", "Give all its cases numbers, or all texts."))
            } else {
                (!taken.insert(value.clone()))
                    .then_some(("Another case of this enum has the same raw value.", "Give each its own."))
            };
            if let Some((message, hint)) = trouble {
                error(builder, source.span(case.name), message, hint);
            }
            if new.cases.insert(case.name, value).is_none() {
                self.owners.entry(case.name).or_default().push(self.enums.len());
            }
        }
        self.enum_indices.insert(name, self.enums.len());
        self.enums.push(new);
    }

    /// Reports the smart variables that a topological sort leaves over.
    fn find_circles(&mut self, builder: &mut Builder) {
        let (mut readers, mut waits_for) = (vec![Vec::new(); self.variables.len()], vec![0; self.variables.len()]);
        for (index, declaration) in self.variables.iter().enumerate() {
            for read in declaration.value.variables().filter_map(|it| self.smart(it.name)) {
                readers[read].push(index);
                waits_for[index] += 1;
            }
        }
        let mut ready: Vec<_> = (0..self.variables.len())
            .filter(|&index| waits_for[index] == 0 && self.variables[index].is_smart())
            .collect();
        while let Some(next) = ready.pop() {
            for &reader in &readers[next] {
                waits_for[reader] -= 1;
                if waits_for[reader] == 0 {
                    ready.push(reader);
                }
            }
        }
        for (Declaration { variable, .. }, _) in self.variables.iter().zip(waits_for).filter(|(_, waits)| *waits > 0) {
            let message = format!(
                "`${}` cannot be worked out: the variables that it reads are made of each other.",
                variable.name
            );
            error(builder, variable.span, message, "Declare one of them with a plain value, and `<<set …>>` it.");
        }
    }

    pub fn variable(&self, name: &str) -> Option<&Declaration<'n, 'a>> {
        self.variable_indices.get(&*nfc(name)).map(|&index| &self.variables[index])
    }

    /// The index of the smart variable of this name.
    pub fn smart(&self, name: &str) -> Option<usize> {
        self.variable_indices.get(&*nfc(name)).copied().filter(|&index| self.variables[index].is_smart())
    }

    pub fn enum_named(&self, name: &str) -> Option<Type> {
        self.enum_indices.get(name).copied().map(Type::Enum)
    }

    fn type_named(&self, name: &str) -> Option<Type> {
        let own = [("number", Type::Number), ("string", Type::String), ("bool", Type::Bool)];
        self.enum_named(name).or(own.into_iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1))
    }

    pub fn enums_with(&self, case: &str) -> &[usize] {
        self.owners.get(case).map_or(&[], Vec::as_slice)
    }

    pub fn cases(&self) -> impl Iterator<Item = &'a str> {
        self.owners.keys().copied()
    }

    /// The type of its values as they are stored.
    pub fn raw(&self, of: Type) -> Type {
        Type::of(&self.starting_value(of)).unwrap_or(of)
    }

    /// What a function of the game's must take, to be given this. An enum without raw values is like nothing else.
    pub fn as_argument(&self, of: Type) -> Type {
        if matches!(of, Type::Enum(index) if self.enums[index].has_raw_values) { self.raw(of) } else { of }
    }

    pub fn starting_value(&self, of: Type) -> Value {
        match of {
            Type::Number => 0.into(),
            Type::String => "".into(),
            Type::Bool => false.into(),
            Type::Enum(index) => self.enums[index].first.clone(),
        }
    }

    pub fn describe(&self, of: Type) -> String {
        match of {
            Type::Number => "a number".into(),
            Type::String => "a text".into(),
            Type::Bool => "true or false".into(),
            Type::Enum(index) => format!("a case of `{}`", self.enums[index].name),
        }
    }
}
