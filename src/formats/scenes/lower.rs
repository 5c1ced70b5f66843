//! From scenes to instructions.

use std::io;
use std::sync::Arc;

use foldhash::HashSet;

use super::code::Code;
use super::excerpt::Excerpt;
use super::names::Names;
use super::parse::variable_name;
use super::syntax::{Action, Item, Offer, Scene, Tag};
use super::text::Texts;
use crate::formats::Loader;
use crate::source::{Fault, Source, Span, resolve};
use crate::story::{
    Access, BlockKind, Builder, Choice, Cue, Heading, Line, LineId, Matching, Menu, Op, Style, StyleId,
};

pub(super) fn lower(source: &Source, scenes: &[Scene<'_>], builder: &mut Builder, loader: &Loader<'_>) {
    let (names, texts) = (Names::new(source, scenes, builder), Texts::new(source, builder));
    let mut lowering = Lowering { source, builder, loader, names, texts, scene: 0, sought: HashSet::default() };
    for (scene, Scene { narratives, .. }) in scenes.iter().enumerate() {
        lowering.scene = scene;
        for (index, narrative) in narratives.iter().enumerate() {
            let Lowering { names, builder, .. } = &mut lowering;
            let name = narrative.name.text.trim();
            let span = narrative.name.locate(source, name);
            let block = builder.block(&names.path(scene, index), span, BlockKind::Passage);
            names.publish(scene, index, block, builder);
            // An error may well be why nothing leads here.
            if index != names.defaults[scene] && !builder.faults.has_errors() {
                let fault = Fault::warning(narrative.tag.blame(source, span), format!("Nothing leads to `{name}`."));
                let hint = format!("Add `next=\"{name}\"` to an `Option` or a `Goto`: play never runs on into it.");
                builder.unless_linked.push((block, fault.hint(hint).hides(span, "nothing leads to it")));
            }
            for item in &narrative.items {
                lowering.if_it_holds(item, |lowering| lowering.item(item.tag, &item.kind));
            }
            lowering.builder.at = narrative.items.last().map_or(span, |last| last.tag.0);
            lowering.builder.emit(Op::End);
        }
    }
}

struct Lowering<'t> {
    source: &'t Source,
    builder: &'t mut Builder,
    loader: &'t Loader<'t>,
    names: Names<'t>,
    texts: Texts<'t>,
    /// The index of the scene that is being lowered.
    scene: usize,
    /// The pictures and sounds that have been looked for.
    sought: HashSet<Arc<str>>,
}

impl Lowering<'_> {
    fn if_it_holds<Kind>(&mut self, item: &Item<'_, Kind>, lower: impl FnOnce(&mut Self)) {
        self.builder.at = item.tag.0;
        let Some(condition) = &item.condition else { return lower(self) };
        let holds = Code::new(self.source, item.tag, condition, condition.text.trim()).condition(self.builder);
        let skipped = self.builder.label();
        self.builder.emit(Op::JumpUnless(holds, skipped));
        self.builder.at = item.tag.0;
        lower(self);
        self.builder.place(skipped);
    }

    fn item(&mut self, tag: Tag, action: &Action<'_>) {
        match action {
            Action::Snippet(snippet) => {
                self.background(tag, snippet.background.as_ref());
                let style = Style { colour: snippet.colour, cut: snippet.cut, ..Style::default() };
                let style = self.builder.style(style, None);
                if let Some(line) = self.line(tag, snippet.speaker.as_ref(), snippet.text.as_ref(), style) {
                    self.builder.emit(Op::Say(line));
                }
            }
            Action::Image(path) => self.background(tag, path.as_ref()),
            Action::Heading(heading) => {
                let picture = heading.picture.as_ref().map(|path| self.picture(tag, path));
                let style =
                    self.builder.style(Style::default(), Some(Heading { timeout_ms: heading.timeout_ms, picture }));
                if let Some(line) = self.line(tag, None, heading.text.as_ref(), style) {
                    self.builder.emit(Op::Say(line));
                }
            }
            Action::Thumbnail { side, picture, shown } => {
                let picture = picture.as_ref().map(|path| self.picture(tag, path));
                self.builder.cue(Cue::Thumbnail(*side, picture.filter(|_| *shown)));
            }
            Action::Music(path) => {
                let path = path.as_ref().map(|path| self.sound(tag, path));
                self.builder.cue(Cue::Music(path));
            }
            Action::Sound(Some(path)) => {
                let path = self.sound(tag, path);
                self.builder.cue(Cue::Sound(path));
            }
            Action::Input { question, variable: Some(variable) } => {
                let style = self.builder.style(Style { question: true, ..Style::default() }, None);
                if let Some(line) = self.line(tag, None, question.as_ref(), style) {
                    self.builder.emit(Op::Say(line));
                }
                let name = variable_name(&variable.text);
                let variable = self.builder.variable(name, variable.locate(self.source, name), Access::Write);
                self.builder.emit(Op::Read(variable));
            }
            Action::Func { code: Some(code), in_content } => {
                Code::new(self.source, tag, code, &code.text).statements(*in_content, self.builder);
            }
            Action::Choice { whole, options } => self.choice(tag, *whole, options),
            Action::Goto(Some(next)) => {
                let to = self.names.link(self.scene, next, self.builder);
                self.builder.emit(Op::Jump(to));
            }
            Action::Func { code: None, .. }
            | Action::Sound(None)
            | Action::Input { variable: None, .. }
            | Action::Goto(None) => {}
        }
    }

    /// Emits what works out the line's computed parts. Without text there is no line.
    fn line(
        &mut self,
        tag: Tag,
        speaker: Option<&Excerpt<'_>>,
        text: Option<&Excerpt<'_>>,
        style: StyleId,
    ) -> Option<LineId> {
        let [speaker, text] = self.texts.lower(tag, [speaker, text], self.builder);
        self.builder.at = tag.0;
        let line = Line { text: text?, speaker: speaker.unwrap_or_default(), style, span: tag.0, details: None };
        Some(self.builder.story.lines.push(line))
    }

    fn choice(&mut self, tag: Tag, whole: Span, options: &[Item<'_, Offer<'_>>]) {
        let (collect, after, first) = (self.builder.here(), self.builder.label(), self.builder.story.choices.next_id());
        for option in options {
            self.if_it_holds(option, |this| {
                let Offer { text, next } = &option.kind;
                let target = next.as_ref().map_or(after, |next| this.names.link(this.scene, next, this.builder));
                let leads_to = this.builder.str(next.as_ref().map_or("", |next| next.text.trim()));
                if let Some(line) = this.line(option.tag, None, text.as_ref(), StyleId::default()) {
                    let choice =
                        this.builder.story.choices.push(Choice { line, target, leads_to, ..Choice::default() });
                    this.builder.emit(Op::Offer(choice));
                }
            });
        }
        let choices = first..self.builder.story.choices.next_id();
        let menu =
            Menu { choices, is_open: false, matching: Matching::WholeText, otherwise: None, collect, span: whole };
        let menu = self.builder.story.menus.push(menu);
        self.builder.at = tag.0;
        self.builder.emit(Op::Ask(menu));
        self.builder.place(after);
    }

    fn background(&mut self, tag: Tag, path: Option<&Excerpt<'_>>) {
        if let Some(path) = path {
            let picture = self.picture(tag, path);
            self.builder.cue(Cue::Background(picture));
        }
    }

    fn picture(&mut self, tag: Tag, written: &Excerpt<'_>) -> Arc<str> {
        let path = self.builder.picture(&written.text);
        self.seek(tag, written, &path, ("picture", "img/quay.png"));
        path
    }

    fn sound(&mut self, tag: Tag, written: &Excerpt<'_>) -> Arc<str> {
        let path = self.builder.sound(&written.text);
        self.seek(tag, written, &path, ("sound", "audio/gulls.mp3"));
        path
    }

    /// Reports a path that is not allowed, or that leads to no file.
    fn seek(&mut self, tag: Tag, written: &Excerpt<'_>, path: &Arc<str>, (noun, example): (&str, &str)) {
        let span = || tag.blame(self.source, written.span);
        let refuse = |why: &str, hint: &str| Fault::error(span(), format!("The path `{path}` {why}.")).hint(hint);
        let move_it = || format!("Put the {noun} in the story's folder, and name it from there, as in `{example}`.");
        let fault = if path.starts_with('/') || path.contains(':') {
            Some(refuse("is absolute, or holds a `:`", &move_it()))
        } else if path.contains('\\') {
            Some(refuse("holds a `\\`", "Write `/` between folders, on every system."))
        } else if path.split('/').any(|part| part == "..") {
            Some(refuse("has a `..` part", &move_it()))
        } else {
            let name =
                resolve("", path).filter(|name| self.sought.insert(path.clone()) && !self.loader.files.exists(name));
            name.map(|name| match self.loader.files.read(&name) {
                Err(error) if leaves_the_folder(&error) => refuse("leads out of the story's folder", &move_it()),
                _ => self.missing(span(), noun, &name),
            })
        };
        fault.into_iter().for_each(|fault| self.builder.report(fault));
    }

    fn missing(&self, span: Span, noun: &str, name: &str) -> Fault {
        let near = (!self.builder.faults.is_full_of(Fault::LOAD_WARNING)).then(|| self.loader.near(name)).flatten();
        Fault::warning(span, format!("I can't find the {noun} `{name}`.")).hint(match near {
            Some(near) => format!("Did you mean `{near}`?"),
            None => "The story plays without it. Its path starts at the folder of the story's main file.".into(),
        })
    }
}

/// The system's own refusals carry no reason.
fn leaves_the_folder(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied && error.get_ref().is_some()
}
