//! A story's sources as they are published: without what the writer noted for themselves.

use super::Compiler;
use crate::formats::Format;
use crate::source::{Source, Span};
use crate::story::Story;
use crate::translate::voices::is_file_of_ids;

impl<F> Compiler<F> {
    /// The [sources](Story::sources) of a story that this compiler made, with spaces for the words of each comment.
    /// They compile to the same story, and everything in them keeps its line and column.
    pub fn sources_without_comments<'a>(&self, story: &'a Story) -> Vec<(&'a str, String)> {
        let story = &*story.compiled;
        let mut published = Vec::new();
        // Play needs no ids, and their file remembers lines that were cut.
        for source in story.sources.0.iter().filter(|source| !is_file_of_ids(&source.name)) {
            let format = story.formats.get(source.id.0 as usize).and_then(|name| name.parse().ok());
            let is_table = self.options.text_table.as_ref() == Some(&source.name);
            let comments = match format {
                Some(Format(definition)) if !is_table => (definition.comments)(source),
                _ => Vec::new(),
            };
            published.push((source.name.as_str(), blanked(source, comments)));
        }
        published
    }
}

fn blanked(source: &Source, mut comments: Vec<Span>) -> String {
    comments.sort_unstable();
    let mut text = String::with_capacity(source.text.len());
    let mut copied = 0;
    for comment in comments {
        let start = copied.max(comment.start as usize);
        let end = start.max(comment.end as usize);
        text.push_str(&source.text[copied..start]);
        text.extend(source.text[start..end].chars().map(|c| if c == '\n' { c } else { ' ' }));
        copied = end;
    }
    text + &source.text[copied..]
}
