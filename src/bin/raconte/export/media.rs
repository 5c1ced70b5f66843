//! The pictures and sounds that a page needs: those of scenes, and those that ink's tags name for Inky's template.

use std::collections::BTreeMap;
use std::path::Path;

use raconte::{Files, Folder, Format, Story};

use crate::story_args::main_file;

const TYPES: [(&str, &str); 16] = [
    ("png", "image/png"),
    ("svg", "image/svg+xml"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("avif", "image/avif"),
    ("bmp", "image/bmp"),
    ("mp3", "audio/mpeg"),
    ("ogg", "audio/ogg"),
    ("oga", "audio/ogg"),
    ("opus", "audio/ogg"),
    ("wav", "audio/wav"),
    ("m4a", "audio/mp4"),
    ("aac", "audio/aac"),
    ("flac", "audio/flac"),
];

/// A file of the story's folder that the page shows or plays.
#[derive(Clone)]
pub struct Medium {
    pub file: String,
    pub is_sound: bool,
}

impl Medium {
    /// Where the extension says nothing, a browser tells by the bytes.
    pub fn media_type(&self) -> &'static str {
        known_type(&self.file).unwrap_or(if self.is_sound { "audio/mpeg" } else { "image/png" })
    }

    pub fn noun(&self) -> &'static str {
        if self.is_sound { "sound" } else { "picture" }
    }
}

fn known_type(file: &str) -> Option<&'static str> {
    let extension = Path::new(file).extension()?;
    TYPES.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, media_type)| *media_type)
}

/// Each by the name that the story's events give it. `sources` have no comments, in which a tag would mean nothing.
pub fn of(story: &Story, sources: &BTreeMap<String, String>, folder: &Folder) -> BTreeMap<String, Medium> {
    let staged = story.pictures().map(|name| (name, false)).chain(story.sounds().map(|name| (name, true)));
    let mut found: BTreeMap<_, _> =
        staged.map(|(name, is_sound)| (name.to_owned(), Medium { file: name.to_owned(), is_sound })).collect();
    if !sources.iter().any(|(name, text)| Format::of(name, text).is_some_and(|format| format.name() == "ink")) {
        return found;
    }
    // Inky's page stands beside the main file.
    let main = main_file(story);
    let beside = &main[..main.rfind('/').map_or(0, |slash| slash + 1)];
    for (written, is_sound) in sources.values().flat_map(|text| text.lines()).flat_map(tagged) {
        let names = if written.contains('{') { fitting(&written, beside, sources, folder) } else { vec![written] };
        found
            .extend(names.into_iter().map(|name| (name.clone(), Medium { file: format!("{beside}{name}"), is_sound })));
    }
    found
}

/// What a line's `IMAGE`, `BACKGROUND`, `AUDIO` and `AUDIOLOOP` tags name, and whether that is a sound.
fn tagged(line: &str) -> impl Iterator<Item = (String, bool)> {
    line.split('#').skip(1).filter_map(|tag| {
        let (name, rest) = tag.split_once(':')?;
        let is_sound = match name.trim().to_ascii_uppercase().as_str() {
            "IMAGE" | "BACKGROUND" => false,
            "AUDIO" | "AUDIOLOOP" => true,
            _ => return None,
        };
        // The tag may end where the option, the branch or the line's text does.
        let ends: &[&str] =
            if rest.contains('{') { &["[", "]", "//", "/*"] } else { &["[", "]", "//", "/*", "->", "|", "}"] };
        let end = ends.iter().filter_map(|end| rest.find(end)).min().unwrap_or(rest.len());
        let written = rest[..end].trim().replace('\\', "");
        // A game may use the same tags for names of its own, as in `# background: forest`.
        (written.contains('{') || known_type(&written).is_some()).then_some((written, is_sound))
    })
}

/// The files that a name with computed parts may stand for: those that begin and end as it does. Where it begins
/// with such a part, only those that the story mentions, so that no stranger in the folder is published.
fn fitting(pattern: &str, beside: &str, sources: &BTreeMap<String, String>, folder: &Folder) -> Vec<String> {
    let start = pattern.split('{').next().unwrap_or_default();
    let end = pattern.rsplit('}').next().unwrap_or_default();
    let is_mentioned = |name: &str| {
        let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
        sources.values().any(|text| text.contains(&*stem))
    };
    let files = folder.siblings(&format!("{beside}{start}"));
    let names = files.iter().filter_map(|file| file.strip_prefix(beside));
    names
        .filter(|name| name.starts_with(start) && name.ends_with(end) && known_type(name).is_some())
        .filter(|name| !start.is_empty() || is_mentioned(name))
        .map(str::to_owned)
        .collect()
}
