//! Picks each file's format, follows links, and joins the files into one story.

mod comments;
pub(crate) mod paths;
pub(crate) mod project;
mod rules;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::formats::{Format, Loader, Options, is_story_file};
use crate::source::names::nfc;
use crate::source::{CompileError, Diagnostic, Fault, Files, Severity, Source, Span, resolve};
use crate::story::{Builder, Compiled, Entry, Id, LinkId, Project, Scope, Setting, Story, Value, VarId};
use crate::translate;

/// Past this many missing files, no more folders are searched for a near name.
const MOST_SUGGESTED_FILES: usize = 100;

impl Story {
    /// Compiles the story at a path: a story file, or a folder with a file called `main` or `story` or just one story.
    /// It follows a [`raconte.toml`](Project) in that folder or one above it.
    pub fn open(path: impl AsRef<Path>) -> Result<Story, CompileError> {
        Compiler::for_paths([path])?.compile()
    }

    /// Compiles one story from named sources, linked or not. The first is the main file; extensions give the formats.
    pub fn from_sources<'a>(sources: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Story, CompileError> {
        let sources: Vec<_> = sources.into_iter().collect();
        let files: BTreeMap<_, _> = sources.iter().copied().collect();
        let stories = sources.iter().enumerate().filter(|(index, (name, _))| *index == 0 || is_story_file(name));
        stories.fold(Compiler::new(files), |compiler, (_, (name, _))| compiler.file(name)).compile()
    }
}

impl Compiled {
    pub fn has_errors(&self) -> bool {
        self.warnings.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

/// Compiles a story, with more say than [`Story::open`] and [`Story::from_sources`] give.
#[derive(Clone, Debug)]
#[must_use]
pub struct Compiler<F> {
    files: F,
    roots: Vec<String>,
    format: Option<Format>,
    start: Option<String>,
    actor: Option<String>,
    options: Options,
    /// `None` unless the story is compiled to be checked.
    rules: Option<Vec<String>>,
    /// The name and the text of a PO file.
    translation: Option<(String, String)>,
}

impl<F: Files> Compiler<F> {
    /// A compiler that reads from these files. Name at least one with [`Compiler::file`], unless a
    /// [`raconte.toml`](Project) among them does.
    pub fn new(files: F) -> Self {
        let options = Options::default();
        Self {
            files,
            roots: Vec::new(),
            format: None,
            start: None,
            actor: None,
            options,
            rules: None,
            translation: None,
        }
    }

    /// Adds a file, and all that it links to. The first one is the main file.
    pub fn file(mut self, name: &str) -> Self {
        self.roots.push(name.to_owned());
        self
    }

    /// Reads the main file in this format, whatever its extension.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Starts playthroughs at `NAME` in the main file, at `FILE`, or at `FILE#NAME`.
    pub fn start(self, target: &str) -> Self {
        Self { start: Some(target.to_owned()), ..self }
    }

    /// Who picks the options when a conversation begins. The default is `player`.
    pub fn actor(self, name: &str) -> Self {
        Self { actor: Some(name.to_owned()), ..self }
    }

    /// Gives a variable a starting value that wins over the story's own, or pins a call such as `has("key")`.
    pub fn set(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.options.settings.push(Setting { name: nfc(name).into_owned(), value: value.into() });
        self
    }

    /// Looks up `@123` and `SAY(123, …)` in this file of the story's folder.
    pub fn text_table(mut self, name: &str) -> Self {
        self.options.text_table = Some(name.to_owned());
        self
    }

    /// Hands all of a conversation's code to the playthrough's [`Scripting`](crate::Scripting), and compiles none.
    pub fn host_runs_all_code(mut self) -> Self {
        self.options.host_runs_all_code = true;
        self
    }

    /// Shows the story in another language, by the text of a PO file from `raconte strings`. `name` is for messages.
    ///
    /// Lines keep their ids, so a save loads in any language. A line whose entry is missing, empty or fuzzy stays as
    /// it was, and so does one with a wrong placeholder, which is a warning with the code `translation-warning`.
    /// A malformed file is a `translation-error`. A later call replaces an earlier one.
    pub fn translation(self, name: &str, po_text: &str) -> Self {
        Self { translation: Some((name.to_owned(), po_text.to_owned())), ..self }
    }

    /// Has a check prove that none of these conditions is ever true at a line, a prompt or an ending. With none given,
    /// they are those of `raconte.toml`. Each is in the main file's own language, or else in yack's, and may ask
    /// `at("TARGET")`. One that cannot be read, or names nothing, is an error with the code `bad-rule`.
    /// The story plays as without them, only more slowly.
    pub fn rules(self, never: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { rules: Some(never.into_iter().map(Into::into).collect()), ..self }
    }

    /// Reads and compiles the files. It may be called again after they have changed.
    pub fn compile(&self) -> Result<Story, CompileError> {
        let mut story = self.build(Builder::new())?;
        if !story.has_errors() {
            let faults = translate::voices::load(&mut story, &self.files);
            story.warnings.extend(faults);
        }
        if let Some((name, po_text)) = &self.translation {
            let faults = translate::apply(&mut story, name, po_text);
            story.warnings.extend(faults);
        }
        if story.has_errors() {
            return Err(CompileError(story.warnings));
        }
        let start = self.start.as_deref().or(story.project.starts.first().map(|start| &**start));
        story.start = story.find_target(start.unwrap_or("")).map_err(CompileError::of)?;
        story.start_is_chosen = self.start.is_some();
        Ok(Story { compiled: Arc::new(story) })
    }

    /// As much of the story as its faults allow.
    pub(crate) fn build(&self, mut builder: Builder) -> Result<Compiled, CompileError> {
        let mut loader = Loader::new(&self.files, &self.options);
        let (project, mut errors) = self.project();
        if project.files.is_empty() && !errors.is_empty() {
            return Err(CompileError(errors));
        } else if project.files.is_empty() {
            return Err(CompileError::of(("There is no story to compile.".into(), "Name at least one file.".into())));
        }
        let never: Vec<Entry> = match self.rules.as_deref() {
            None => Vec::new(),
            Some([]) => project.rules.clone(),
            Some(given) => {
                given.iter().map(|text| Entry { text: nfc(text).into_owned(), ..Entry::default() }).collect()
            }
        };
        let (mut followed, mut main_format) = (0, None);
        loader.roots.extend(project.files.iter().filter_map(|entry| resolve("", &entry.text)));
        let formatted = resolve("", self.roots.first().unwrap_or(&project.files[0].text));
        for entry in &project.files {
            let root = &entry.text;
            let outside =
                || (format!("`{root}` lies outside the story's folder."), "Move it beside the main file.".into());
            let name = resolve("", root).ok_or_else(|| CompileError::of(outside()))?;
            if loader.has_loaded(&name) {
                continue;
            }
            let format = self.format.filter(|_| formatted.as_ref() == Some(&name));
            match loader.load(&mut builder, &name).map_err(|error| loader.explain(&name, &error)) {
                Ok(Some(source)) => {
                    if builder.story.units.is_empty() && main_format.is_none() {
                        main_format = format.or_else(|| Format::of(&source.name, &source.text));
                        rules::load(if main_format.is_some() { &never } else { &[] }, &mut builder);
                    }
                    compile_unit(&source, format, &mut builder, &mut loader);
                }
                Ok(None) => {}
                Err(unread) if entry.span == Span::default() => return Err(CompileError::of(unread)),
                Err((message, hint)) => errors.push(project.error(entry, message, hint)),
            }
            follow_links(&mut followed, &mut builder, &mut loader);
        }
        if builder.story.sources.0.is_empty() {
            return Err(CompileError(errors));
        }
        self.apply_settings(&mut builder)?;
        if let Some(format) = main_format {
            rules::lower(format, &mut builder, &loader);
        }
        let mut story = builder.finish();
        rules::blame(&never, &project, &mut story.warnings);
        project::attach(project, errors, &mut story);
        Ok(story)
    }

    /// What the project file says of this story, less what the compiler was told otherwise; and that file's errors.
    fn project(&self) -> (Project, Vec<Diagnostic>) {
        let (mut project, errors) = project::open(&self.files);
        let main = self.roots.first().and_then(|root| resolve("", root));
        if errors.is_empty() && main.is_some_and(|main| project.is_about_another(&main, &self.files)) {
            project = Project::default();
        }
        project.add_files(&self.roots);
        if self.start.is_some() {
            project.starts.clear();
        }
        project.writes.retain(|(name, _)| !self.options.settings.iter().any(|setting| setting.name == **name));
        (project, errors)
    }

    fn apply_settings(&self, builder: &mut Builder) -> Result<(), CompileError> {
        for Setting { name, value } in &self.options.settings {
            if !value.is_storable() {
                return Err(CompileError::of((
                    format!("`{name}` cannot hold that value."),
                    "Use a finite number.".into(),
                )));
            }
            let is_pin = name.ends_with(')') && !builder.story.variable_ids.contains_key(&**name);
            if !is_pin && !name.starts_with('#') {
                let id =
                    builder.story.writers_variable(name).unwrap_or_else(|| builder.intern_variable(name, Scope::Story));
                let variable = &mut builder.story.variables[id];
                (variable.initial, variable.may_be_the_games) = (value.clone(), false);
            }
        }
        if let Some(actor) = &self.actor {
            builder.story.variables[VarId::FIRST_ACTOR].initial = (*nfc(actor)).into();
        }
        Ok(())
    }
}

fn compile_unit(source: &Source, format: Option<Format>, builder: &mut Builder, loader: &mut Loader<'_>) {
    let Some(Format(format)) = format.or_else(|| Format::of(&source.name, &source.text)) else {
        let endings: Vec<_> = Format::all().map(|format| format!(".{}", format.extensions()[0])).collect();
        let fault = Fault::error(source.range(0, 0), format!("I can't tell which format `{}` is in.", source.shown));
        return builder
            .report(fault.hint(format!("End its name in one of {}; or pass `--format`.", endings.join(", "))));
    };
    builder.begin_unit(source, format.naming);
    (format.compile)(source, builder, loader);
    builder.story.formats.resize(builder.story.sources.0.len(), format.name);
}

/// Compiles the files that links name, from the link with this number on.
fn follow_links(followed: &mut usize, builder: &mut Builder, loader: &mut Loader<'_>) {
    let mut missing = 0;
    while *followed < builder.story.links.len() {
        let id = LinkId::new(*followed);
        *followed += 1;
        let link = &builder.story[id];
        let (span, Some(name)) = (link.span, link.file.clone().filter(|name| !loader.has_loaded(name))) else {
            continue;
        };
        match loader.load(builder, &name) {
            Ok(Some(source)) => compile_unit(&source, None, builder, loader),
            Ok(None) => {}
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                missing += 1;
                let near = (missing <= MOST_SUGGESTED_FILES).then(|| loader.near(&name)).flatten();
                builder.story.links[id].near_file = near.map(Into::into);
            }
            Err(error) => {
                let (message, hint) = loader.explain(&name, &error);
                builder.report(Fault::error(span, message).hint(hint));
            }
        }
    }
}
