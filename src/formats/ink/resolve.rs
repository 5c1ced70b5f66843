//! What each use of a name means, and the errors where it means nothing or the wrong thing.

use super::builtin::{BUILTINS, Builtin};
use super::names::{Meaning, Names};
use super::syntax::{PlaceId, PlaceKind, Reference, Role, TOP};
use crate::formats::names_a_file;
use crate::source::names::{did_you_mean, nearest};
use crate::source::{Fault, Faults};

/// The meaning of each of the script's references.
pub(super) fn resolve(names: &Names<'_>, faults: &mut Faults) -> Vec<Meaning> {
    let mut resolve_one = |&reference: &Reference| {
        let path = names.text(reference.path);
        let resolver = Resolver { names, reference, path, suggests: !faults.is_full_of(Fault::LOAD_ERROR) };
        let meaning = resolver.meaning();
        if let (Ok(Meaning::Place(place)), Role::Value) = (&meaning, reference.role)
            && names.script.places[*place].kind == PlaceKind::Function
        {
            let fault = Fault::warning(reference.path, format!("This counts the calls of `{path}`, and makes none."));
            faults.push(fault.hint(format!("To call it, write `{path}()`.")));
        }
        meaning.unwrap_or_else(|fault| {
            faults.push(fault);
            Meaning::Unknown
        })
    };
    names.script.references.iter().map(&mut resolve_one).collect()
}

struct Resolver<'a> {
    names: &'a Names<'a>,
    reference: Reference,
    path: &'a str,
    /// In a flood of errors, no near names are sought.
    suggests: bool,
}

type Resolved = Result<Meaning, Fault>;

impl Resolver<'_> {
    fn meaning(&self) -> Resolved {
        match self.reference.role {
            Role::Value => self.value(),
            // `(x)` is a list of one item if there is such an item, and else just `x`.
            Role::Item => self.item().unwrap_or_else(|| self.value()),
            Role::Assigned => self.assigned(),
            Role::Called { arguments } => self.called(arguments),
            Role::Diverted { arguments } => self.diverted(arguments),
            Role::Target | Role::Counted | Role::Timed => self.target(),
        }
    }

    fn error(&self, message: impl Into<String>, hint: impl Into<String>) -> Fault {
        Fault::error(self.reference.path, message).hint(hint)
    }

    /// A constant hides a local, as in ink.
    fn declared(&self) -> Option<Meaning> {
        let local = || self.names.locals.get(&(self.reference.from, self.path)).map(|&local| Meaning::Local(local));
        self.names.globals.get(self.path).copied().or_else(local)
    }

    fn place(&self) -> Option<PlaceId> {
        self.names.place(self.reference.from, self.path)
    }

    fn item(&self) -> Option<Resolved> {
        let (names, path) = (self.names, self.path);
        if let Some((list, item)) = path.split_once('.') {
            let &Meaning::List(list) = names.globals.get(list.trim())? else { return None };
            return names.items.get(&(list, item.trim())).map(|&item| Ok(Meaning::Item(list, item)));
        }
        let &item @ Meaning::Item(first, _) = names.globals.get(path)? else { return None };
        let Some(&second) = names.shared_items.get(path) else { return Some(Ok(item)) };
        let [first, second] = [first, second].map(|list| names.text(names.script.lists[list].name));
        let message = format!("Both `{first}` and `{second}` have an item called `{path}`.");
        Some(Err(self.error(message, format!("Say which: `{first}.{path}` or `{second}.{path}`."))))
    }

    fn value(&self) -> Resolved {
        match self.declared() {
            Some(Meaning::Item(..)) | None => {}
            Some(meaning) => return Ok(meaning),
        }
        self.item().or_else(|| self.place().map(Meaning::Place).map(Ok)).unwrap_or_else(|| {
            let path = self.path;
            let flag = ["true", "false"].into_iter().find(|flag| flag.eq_ignore_ascii_case(path));
            let hint = flag.map(|flag| format!("Write `{flag}`, in small letters."));
            let hint = hint.or_else(|| self.variable_hint()).or_else(|| self.place_hint());
            let hint = hint.unwrap_or_else(|| self.hint_by_surroundings());
            Err(self.error(format!("I can't find a variable, an item or a knot called `{path}`."), hint))
        })
    }

    /// For a value whose name is near no other.
    fn hint_by_surroundings(&self) -> String {
        const MOST_NAMED: usize = 8;
        let (names, path, span) = (self.names, self.path, self.reference.path);
        let before = names.sources[span.file].text[..span.start as usize].trim_end_matches([' ', '\t']);
        if path.contains('.') {
            "Check each of its names.".into()
        } else if names.script.rules.iter().any(|&(file, _)| file == span.file) {
            let variables = names.script.globals.iter().filter(|global| !global.is_constant).take(MOST_NAMED);
            let variables: Vec<_> = variables.map(|variable| format!("`{}`", names.text(variable.name))).collect();
            match &variables[..] {
                [] => "The story has no variables. A knot's name counts its visits.".into(),
                _ => format!("Name one of the story's variables, such as {}.", variables.join(", ")),
            }
        } else if before.ends_with('{') {
            format!("Declare it, as in `VAR {path} = 0`. To show a word, leave the braces out.")
        } else if before.ends_with('=') {
            format!("If it is text, put it in quotes: `\"{path}\"`. Otherwise declare it, as in `VAR {path} = 0`.")
        } else {
            format!("Declare it, as in `VAR {path} = 0`.")
        }
    }

    fn assigned(&self) -> Resolved {
        let path = self.path;
        match self.declared() {
            Some(variable @ (Meaning::Local(_) | Meaning::Variable(_) | Meaning::List(_))) => Ok(variable),
            other => Err(match other.or_else(|| self.place().map(Meaning::Place)) {
                Some(other) => self.error(
                    format!("`{path}` is {}, so it can't be changed.", self.names.describe(other)),
                    "Only what is declared with `VAR`, `LIST` or `temp` can.",
                ),
                None => self.error(
                    format!("I can't find a variable called `{path}`."),
                    self.variable_hint()
                        .unwrap_or_else(|| format!("Declare it with `VAR {path} = 0`, or write `~ temp {path} = …`.")),
                ),
            }),
        }
    }

    fn called(&self, arguments: usize) -> Resolved {
        let (names, path) = (self.names, self.path);
        if path == "at" && names.script.rules.iter().any(|&(file, _)| file == self.reference.path.file) {
            return self.check_count(arguments, ["\"knot\""].into_iter()).map(|()| Meaning::Builtin(Builtin::At));
        }
        if let Some((builtin, parameters)) = Builtin::named(path) {
            self.check_count(arguments, parameters.iter().copied())?;
            return Ok(Meaning::Builtin(builtin));
        }
        let place = self.place();
        if let Some(place) = place {
            if names.script.places[place].kind != PlaceKind::Function {
                let message = format!("`{path}` is {}, so it can't be called.", names.describe(Meaning::Place(place)));
                let hint = format!("Run it as a tunnel, `-> {path} ->`, or start it with `=== function {path} ===`.");
                return Err(self.error(message, hint));
            }
            self.check_arguments(arguments, place)?;
        }
        if let Some(&external) = names.externals.get(path) {
            self.check_count(arguments, std::iter::repeat_n("…", names.script.externals[external].parameters))?;
            return Ok(Meaning::External(external, place));
        }
        match place.map(Meaning::Place).or_else(|| self.declared()) {
            Some(list @ Meaning::List(_)) if arguments == 0 => Ok(list),
            Some(list @ Meaning::List(_)) => self.check_count(arguments, ["number"].into_iter()).map(|()| list),
            Some(Meaning::Item(..)) | None => {
                let functions = names.script.places.iter().filter(|place| place.kind == PlaceKind::Function);
                let known = (functions.map(|function| names.text(function.name)))
                    .chain(names.externals.keys().copied())
                    .chain(BUILTINS.iter().map(|&(_, name, _)| name))
                    .take_while(|_| self.suggests);
                let hint = format!("Define it with `=== function {path} ===`, or declare it with `EXTERNAL`.");
                Err(self.error(format!("I can't find a function called `{path}`."), did_you_mean(path, known, &hint)))
            }
            Some(variable) => self.holding_a_target(variable),
        }
    }

    fn diverted(&self, arguments: usize) -> Resolved {
        let (names, path) = (self.names, self.path);
        if names.script.places[self.reference.from].kind == PlaceKind::Function {
            return Err(self.error("A function can't divert.", "Leave it with `~ return`, or make it a tunnel."));
        }
        match (path, self.place()) {
            ("END", _) => self.check_count(arguments, std::iter::empty()).map(|()| Meaning::End),
            ("DONE", _) => self.check_count(arguments, std::iter::empty()).map(|()| Meaning::Done),
            (_, Some(place)) if names.script.places[place].kind == PlaceKind::Function => Err(self.error(
                format!("`{path}` is a function, so it can't be diverted to."),
                format!("Call it, as in `~ {path}()`."),
            )),
            (_, Some(place)) => self.check_arguments(arguments, place).map(|()| Meaning::Place(place)),
            (_, None) => match self.declared() {
                Some(Meaning::Item(..) | Meaning::List(_)) | None if names_a_file(path) => Ok(Meaning::Link),
                Some(Meaning::Item(..) | Meaning::List(_)) | None => Err(self.no_such_place()),
                Some(variable) => self.holding_a_target(variable),
            },
        }
    }

    fn holding_a_target(&self, variable: Meaning) -> Resolved {
        if let Meaning::Local(local) = variable
            && let local = &self.names.script.locals[local]
            && local.is_parameter
            && !local.is_target
        {
            let message = format!("`{}` is used as somewhere to go, but is not marked as that.", self.path);
            return Err(self.error(message, format!("Write `-> {}` among the parameters.", self.path)));
        }
        Ok(variable)
    }

    fn target(&self) -> Resolved {
        let path = self.path;
        match (self.place(), self.declared()) {
            (Some(place), _) => Ok(Meaning::Place(place)),
            (None, Some(Meaning::Local(_) | Meaning::Variable(_) | Meaning::Constant(_))) => Err(self
                .error(format!("`{path}` is a variable, so it needs no arrow here."), format!("Write just `{path}`."))),
            _ if matches!(path, "END" | "DONE") => Err(self.error(
                format!("`-> {path}` can't be a value."),
                format!("Make a knot that holds just `-> {path}`, and name that."),
            )),
            _ => Err(self.no_such_place()),
        }
    }

    fn check_arguments(&self, given: usize, place: PlaceId) -> Result<(), Fault> {
        let script = self.names.script;
        let parameters = &script.locals[script.places[place].parameters.clone()];
        self.check_count(given, parameters.iter().map(|parameter| self.names.text(parameter.name)))
    }

    fn check_count<'p>(&self, given: usize, parameters: impl ExactSizeIterator<Item = &'p str>) -> Result<(), Fault> {
        let (path, wanted) = (self.path, parameters.len());
        if given == wanted {
            return Ok(());
        }
        let plural = if wanted == 1 { "" } else { "s" };
        let message = format!("`{path}` takes {wanted} argument{plural}, and is given {given}.");
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        Err(self.error(message, format!("Write it as `{path}({parameters})`.")))
    }

    fn no_such_place(&self) -> Fault {
        let path = self.path;
        let hint = match ["END", "DONE"].into_iter().find(|end| end.eq_ignore_ascii_case(path)) {
            Some(end) => format!("Did you mean `{end}`?"),
            None => self.place_hint().unwrap_or_else(|| match path.rsplit_once('.') {
                Some((knot, stitch)) => format!("To start that part of `{knot}`, write `= {stitch}` on its own line."),
                None => format!("To start that part of the story, write `=== {path} ===` on its own line."),
            }),
        };
        self.error(format!("I can't find a knot, a stitch or a label called `{path}`."), hint)
    }

    /// A place of nearly this name, by a path that works from here.
    fn place_hint(&self) -> Option<String> {
        let (names, from) = (self.names, self.reference.from);
        let name_of = |place: PlaceId| names.text(names.script.places[place].name);
        let places = (TOP + 1..names.script.places.len()).take_while(|_| self.suggests);
        let near = nearest(self.path.rsplit('.').next()?.trim(), places.clone().map(name_of))?;
        if !self.path.contains('.') && names.place(from, near).is_some() {
            return Some(format!("Did you mean `{near}`?"));
        }
        let paths: Vec<_> = places.filter(|&place| name_of(place) == near).map(|place| names.path_of(place)).collect();
        let best = nearest(self.path, paths.iter().map(String::as_str)).unwrap_or(paths.first()?);
        Some(format!("Did you mean `{best}`?"))
    }

    fn variable_hint(&self) -> Option<String> {
        let (names, from) = (self.names, self.reference.from);
        let knot = names.script.places[from].parent;
        if from != TOP && names.locals.contains_key(&(knot, self.path)) {
            return Some("A temporary or a parameter ends with its knot or stitch. Pass it on, or use a `VAR`.".into());
        }
        let locals = names.locals.keys().filter(|(flow, _)| *flow == from).map(|(_, name)| name);
        let known = names.globals.keys().chain(locals).copied().take_while(|_| self.suggests);
        let near = nearest(self.path.rsplit('.').next()?.trim(), known).filter(|&near| near != self.path)?;
        Some(format!("Did you mean `{near}`?"))
    }
}
