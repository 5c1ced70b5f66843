//! Reads the main file, and all that it includes, into one script.

use std::sync::Arc;

use foldhash::HashSet;

use super::parse::{lines_starting, parse};
use super::syntax::{Divert, DivertKind, Flow, Place, PlaceKind, Script, Statement, TOP};
use crate::formats::Loader;
use crate::source::names::fold_case;
use crate::source::{Fault, FileId, Files, Source, Span, decode_text, resolve};
use crate::story::Builder;

/// Lowering recurses on it, on top of each file's own nesting.
const DEEPEST_INCLUDE: usize = 16;

pub(super) fn read(main: &Source, builder: &mut Builder, loader: &mut Loader<'_>) -> Script {
    let mut script = Script::default();
    script.places.push(Place { name: main.range(0, 0), kind: PlaceKind::Top, parent: TOP, parameters: 0..0 });
    script.flows.push(Flow { place: TOP, body: Vec::new() });
    let mut top = parse(main, &mut script, builder);
    if main.text.trim().is_empty() {
        builder.report(Fault::warning(main.range(0, 0), "This story is empty.").hint("Write its first line."));
    }

    // Unlike a knot, the top of the story ends by itself.
    let end = match top.last() {
        Some(Statement::Words(span) | Statement::Line(span, _)) => *span,
        Some(Statement::Divert(divert)) => divert.span,
        Some(Statement::Choice(choice)) => choice.span,
        _ => main.range(0, 0),
    };
    let done = Divert { span: end, kind: DivertKind::Plain, target: None, arguments: Vec::new() };
    top.extend([Statement::Gather(end, None), Statement::Divert(done)]);
    script.flows[0].body = top;

    let includes = 0..script.includes.len();
    let mut reader = Reader { main, script, builder, loader, read: HashSet::from_iter([main.id]) };
    includes.for_each(|include| reader.include(include, 1));
    let mut members: Vec<_> = reader.read.into_iter().filter(|&file| file != main.id).collect();
    members.sort();
    reader.builder.unit().members = members;
    reader.script
}

/// Each `.ink` file of the folder that no other includes; or only the one called `main` or `story` among those.
pub(super) fn in_folder(files: &dyn Files) -> Vec<Vec<String>> {
    let mut names = files.siblings("");
    names.retain(|name| !name.starts_with('.') && fold_case(name).ends_with(".ink"));
    names.sort();
    let mut included = HashSet::default();
    let mut unread = names.clone();
    while let Some(name) = unread.pop() {
        let Some(text) = files.read(&name).ok().and_then(|bytes| decode_text(&name, bytes).ok()) else { continue };
        let named = lines_starting(&text, "INCLUDE").filter_map(|written| resolve("", written));
        unread.extend(named.filter(|other| *other != name && included.insert(fold_case(other))));
    }
    names.retain(|name| !included.contains(&fold_case(name)));
    let main = ["main.ink", "story.ink"].iter().find_map(|main| names.iter().find(|name| fold_case(name) == *main));
    main.map_or(&names[..], std::slice::from_ref).iter().map(|name| vec![name.clone()]).collect()
}

struct Reader<'a, 'l> {
    main: &'a Source,
    script: Script,
    builder: &'a mut Builder,
    loader: &'a mut Loader<'l>,
    read: HashSet<FileId>,
}

impl Reader<'_, '_> {
    fn include(&mut self, include: usize, depth: usize) {
        let span = self.script.includes[include].file;
        if depth > DEEPEST_INCLUDE {
            let fault = Fault::error(span, format!("Files include each other more than {DEEPEST_INCLUDE} deep here."));
            return self.builder.report(fault.hint("Include this one from the main file."));
        }
        let Some(source) = self.load(span) else { return };
        if !self.read.insert(source.id) {
            let fault = Fault::warning(span, format!("`{}` is already a part of the story.", source.shown));
            return self.builder.report(fault.hint("Delete this line: every file can use what any other defines."));
        }
        let first = self.script.includes.len();
        self.script.includes[include].body = parse(&source, &mut self.script, self.builder);
        (first..self.script.includes.len()).for_each(|inner| self.include(inner, depth + 1));
    }

    fn load(&mut self, span: Span) -> Option<Arc<Source>> {
        let written = self.builder.story.sources.text(span).to_owned();
        let Some(mut name) = resolve(&self.main.name, &written) else {
            let fault = Fault::error(span, format!("`{written}` lies outside the story's folder."));
            self.builder.report(fault.hint("Move that file into the folder of the story's main file."));
            return None;
        };
        if !self.loader.files.exists(&name)
            && let Some(real) = self.in_any_case(&name)
        {
            let fault = Fault::warning(span, format!("This file is called `{real}`, with other capitals."));
            self.builder.report(fault.hint("Spell it so here: other programs may not find it, on Linux and the web."));
            name = real;
        }
        self.loader.require(self.builder, &name, span)
    }

    /// The file's real name, if each of its folders and the file itself are there in some letter case.
    fn in_any_case(&self, name: &str) -> Option<String> {
        let mut real = String::new();
        for part in name.split('/') {
            let (siblings, wanted) = (self.loader.files.siblings(&format!("{real}{part}")), fold_case(part));
            let parts = siblings.iter().filter_map(|sibling| sibling.strip_prefix(&real)?.split('/').next());
            let found = parts.filter(|own| fold_case(own) == wanted).min_by_key(|own| (*own != part, *own))?;
            real = format!("{real}{found}/");
        }
        real.pop();
        Some(real)
    }
}
