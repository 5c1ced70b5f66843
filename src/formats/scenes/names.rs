//! What scenes and narratives are called, and where a target leads.

use std::borrow::Cow;

use foldhash::HashMap;

use super::excerpt::Excerpt;
use super::syntax::{Scene, Tag};
use crate::formats::names_a_file;
use crate::source::names::{did_you_mean, nfc};
use crate::source::{Fault, Source, Span};
use crate::story::{Addr, BlockId, Builder, Note};

/// The names of one file. A narrative's block is called `scene/narrative`.
pub(super) struct Names<'t> {
    source: &'t Source,
    scenes: &'t [Scene<'t>],
    scene_named: HashMap<Cow<'t, str>, usize>,
    /// By the scene's index, and the narrative's name.
    narrative_named: HashMap<(usize, Cow<'t, str>), usize>,
    /// The index of the narrative that starts each scene.
    pub defaults: Vec<usize>,
}

fn key<'t>(name: &'t Excerpt<'_>) -> Cow<'t, str> {
    nfc(name.text.trim())
}

impl<'t> Names<'t> {
    pub fn new(source: &'t Source, scenes: &'t [Scene<'t>], builder: &mut Builder) -> Self {
        let (scene_named, narrative_named) = (HashMap::default(), HashMap::default());
        let mut names = Self { source, scenes, scene_named, narrative_named, defaults: Vec::new() };
        for (index, scene) in scenes.iter().enumerate() {
            match *names.scene_named.entry(key(&scene.name)).or_insert(index) {
                first if first == index => names.warn_if_in_another_file(scene, builder),
                first => names.duplicate("scene", scenes[first].tag, scene.tag, &scene.name, builder),
            }
            for (own, narrative) in scene.narratives.iter().enumerate() {
                let first = *names.narrative_named.entry((index, key(&narrative.name))).or_insert(own);
                if first != own {
                    names.duplicate("narrative", scene.narratives[first].tag, narrative.tag, &narrative.name, builder);
                }
            }
            let default = names.default_of(index, builder);
            names.defaults.push(default);
        }
        names
    }

    fn duplicate(&self, noun: &str, first: Tag, second: Tag, name: &Excerpt<'_>, builder: &mut Builder) {
        if !name.is_blank() {
            let line = builder.line_number(first.0);
            let message = format!("There is already a {noun} called `{}`, on line {line}.", key(name));
            let fault = Fault::error(second.blame(self.source, name.span), message);
            builder.report(fault.hint("Give one of them another name."));
        }
    }

    fn warn_if_in_another_file(&self, scene: &Scene<'_>, builder: &mut Builder) {
        // The story's table of names serves as the set of all its scenes.
        let prefix = format!("{}/", key(&scene.name));
        let is_new = builder.story.names.next_id() == builder.name(&prefix);
        if is_new || builder.faults.is_full_of(Fault::LOAD_WARNING) {
            return;
        }
        let story = &builder.story;
        if let Some(block) = story.blocks.0.iter().find(|block| story[block.name].starts_with(&prefix)) {
            let file = &story.sources[block.unit].shown;
            let message = format!("`{file}` has a scene called `{}` too.", key(&scene.name));
            let fault = Fault::warning(scene.tag.blame(self.source, scene.name.span), message);
            builder.report(
                fault.hint("A target means the one in its own file. Rename one, so that they are not confused."),
            );
        }
    }

    fn default_of(&self, index: usize, builder: &mut Builder) -> usize {
        let scene = &self.scenes[index];
        let Some(default) = &scene.default else { return 0 };
        self.narrative_named.get(&(index, key(default))).copied().unwrap_or_else(|| {
            let known = scene.narratives.iter().map(|narrative| narrative.name.text.trim());
            let hint = did_you_mean(&key(default), known, "Name one of its narratives, or leave `default` out.");
            let message = format!("The scene `{}` has no narrative called `{}`.", key(&scene.name), key(default));
            builder.report(Fault::error(scene.tag.blame(self.source, default.span), message).hint(hint));
            0
        })
    }

    /// The name of a narrative's block.
    pub fn path(&self, scene: usize, narrative: usize) -> String {
        let scene = &self.scenes[scene];
        let narrative = scene.narratives.get(narrative).map(|narrative| key(&narrative.name));
        format!("{}/{}", key(&scene.name), narrative.unwrap_or_default())
    }

    /// Lets `--start` and other files reach a narrative by every name that it has for them.
    pub fn publish(&self, scene: usize, narrative: usize, block: BlockId, builder: &mut Builder) {
        // Where a name is taken, the first to take it is the one that is meant.
        _ = builder.name_block(&self.path(scene, narrative), block);
        if scene == 0 {
            _ = builder.name_block(&key(&self.scenes[0].narratives[narrative].name), block);
        }
        let name = key(&self.scenes[scene].name);
        if narrative == self.defaults[scene] {
            if let Some(default) = &self.scenes[scene].default {
                builder.note(default.locate(self.source, default.text.trim()), Note::Reference(block));
            }
            if !self.narrative_named.contains_key(&(0, name.clone())) {
                _ = builder.name_block(&name, block);
            }
            if scene == 0 {
                builder.unit().start = Some(block);
            }
        }
    }

    /// A label for a `next` that stands in this scene.
    pub fn link(&self, scene: usize, next: &Excerpt<'_>, builder: &mut Builder) -> Addr {
        let (target, span): (_, Span) = (key(next), next.locate(self.source, next.text.trim()));
        let narrative_of =
            |scene: usize, name: &str| self.narrative_named.get(&(scene, name.to_owned().into())).copied();
        let found = match target.split_once('/') {
            Some((scene, name)) => {
                self.scene_named.get(scene).and_then(|&scene| Some((scene, narrative_of(scene, name)?)))
            }
            None => (narrative_of(scene, &target).map(|narrative| (scene, narrative)))
                .or_else(|| self.scene_named.get(&target).map(|&scene| (scene, self.defaults[scene]))),
        };
        match found {
            Some((scene, narrative)) => builder.link(&self.path(scene, narrative), span),
            None if names_a_file(&target) => builder.link_to_file(next.text.trim(), span),
            None if scene == 0 || target.contains('/') => builder.link(&target, span),
            // The bare name might find a narrative of the first scene.
            None => builder.link(&format!("{}/{target}", key(&self.scenes[scene].name)), span),
        }
    }
}
