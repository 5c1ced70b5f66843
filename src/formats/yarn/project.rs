//! Which files make up a story: those of a `.yarnproject`, of a folder, or that were named together.

use std::sync::Arc;

use serde_json::Value as Json;

use crate::formats::Loader;
use crate::formats::has_extension;
use crate::source::{Fault, Files, Source, resolve};
use crate::story::Builder;

const ALL: &str = "**/*.yarn";

pub(super) struct Project {
    pub scripts: Vec<Arc<Source>>,
    pub language: String,
}

pub(super) fn is_project(name: &str) -> bool {
    has_extension(name, "yarnproject")
}

/// Its projects, or else all its scripts.
pub(super) fn in_folder(files: &dyn Files) -> Vec<Vec<String>> {
    let mut names = files.all();
    // Unity passes over a folder whose name ends so.
    names.retain(|name| !name.contains("~/"));
    names.sort();
    let projects: Vec<_> = names.iter().filter(|name| is_project(name)).map(|name| vec![name.clone()]).collect();
    names.retain(|name| has_extension(name, "yarn"));
    if projects.is_empty() && !names.is_empty() { vec![names] } else { projects }
}

/// Reads the scripts that share their nodes with the main file.
pub(super) fn gather(main: &Source, builder: &mut Builder, loader: &mut Loader<'_>) -> Project {
    let linked = builder.story.links.0.iter().filter_map(|link| link.file.as_deref());
    let others = loader.roots.iter().map(String::as_str).chain(linked.filter(|name| loader.files.exists(name)));
    let mut names: Vec<_> = others.filter(|name| has_extension(name, "yarn")).map(str::to_owned).collect();
    let mut project = Project { scripts: Vec::new(), language: "en".to_owned() };
    if is_project(&main.name) {
        // Older versions of Yarn Spinner wrote a script here.
        let settings: Json = serde_json::from_str(&main.text).unwrap_or_else(|error| {
            if main.text.trim_start().starts_with('{') {
                let line = main.text.lines().nth(error.line().saturating_sub(1)).unwrap_or(&main.text[..0]);
                let fault = Fault::warning(
                    main.span(line),
                    "This is not JSON, so the project is all the `.yarn` files below it.",
                );
                builder
                    .report(fault.hint("Look for a comma or a quote that is missing or too many, here or just above."));
            }
            Json::Null
        });
        if let Some(language) = settings["baseLanguage"].as_str() {
            language.clone_into(&mut project.language);
        }
        names.splice(..0, listed(main, &settings, builder, loader.files));
        if !main.text.trim_start().starts_with('{') && main.text.contains("\n===") {
            project.scripts.push(builder.story.sources.0[main.id.0 as usize].clone());
        }
    } else {
        project.scripts.push(builder.story.sources.0[main.id.0 as usize].clone());
    }
    for name in names {
        if !loader.has_loaded(&name) {
            let script = loader.require(builder, &name, main.range(0, 0));
            builder.unit().members.extend(script.as_ref().map(|script| script.id));
            project.scripts.extend(script);
        }
    }
    project
}

/// The files that the project's patterns pick, in the order of their names.
fn listed(project: &Source, settings: &Json, builder: &mut Builder, files: &dyn Files) -> Vec<String> {
    let strings =
        |key: &str| settings[key].as_array().map(|all| all.iter().filter_map(Json::as_str).collect::<Vec<_>>());
    let excluded = strings("excludeFiles").unwrap_or_default();
    let excluded: Vec<_> = excluded.iter().filter_map(|pattern| glob(project, pattern)).collect();
    let mut included = Vec::new();
    for pattern in strings("sourceFiles").unwrap_or(vec![ALL]) {
        included.extend(glob(project, pattern).or_else(|| {
            let at = project.text.find(pattern).map_or(project.range(0, 0), |at| project.range(at, at + pattern.len()));
            let fault = Fault::warning(at, "These files lie outside the story's folder, so they are left out.");
            builder.report(fault.hint("Name a folder that holds both them and this project."));
            None
        }));
    }
    let mut names = files.all();
    names.retain(|name| {
        let name = name.to_lowercase();
        // Excluding a folder excludes all that is in it.
        let mut paths = name.match_indices('/').map(|(at, _)| &name[..at]).chain([&*name]);
        has_extension(&name, "yarn")
            && included.iter().any(|glob| fast_glob::glob_match(glob, &name))
            && !paths.any(|path| excluded.iter().any(|glob| fast_glob::glob_match(glob, path)))
    });
    names.sort();
    names
}

/// The pattern from the story's folder on, in small letters. Only `*` and `?` are special in it.
fn glob(project: &Source, pattern: &str) -> Option<String> {
    let below = if pattern.ends_with(['/', '\\']) { "**" } else { "" };
    let path = resolve(&project.name, &(pattern.replace("**.", "**/*.") + below))?.to_lowercase();
    Some(path.chars().flat_map(|c| ["[]{}!".contains(c).then_some('\\'), Some(c)]).flatten().collect())
}
