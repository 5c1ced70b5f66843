//! Reads a file and its imports into a [`World`], and reports whatever is malformed.

mod block;
mod comments;
mod lines;
mod names;
mod template;
mod value;

use foldhash::{HashMap, HashSet};

pub(super) use self::comments::comments;

use self::block::Block;
use self::lines::{Excerpt, Lines};
use self::value::Scanner;
use super::syntax::{ItemId, World, is_space};
use super::vocabulary::{Keyword, Vocabulary};
use crate::formats::Loader;
use crate::formats::has_extension;
use crate::source::names::{did_you_mean, is_name_char};
use crate::source::{Fault, FileId, Source, Span, resolve};
use crate::story::{Builder, Note};

/// Boxed, so that the frames of deeply nested templates stay small.
type Parsed<T> = Result<T, Box<Fault>>;

fn refuse<T>(span: Span, message: impl Into<String>, hint: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Fault::error(span, message).hint(hint)))
}

struct Parser<'a, 'l> {
    main: &'a Source,
    builder: &'a mut Builder,
    loader: &'a mut Loader<'l>,
    world: World,
    /// By [`super::syntax::Names::key`].
    item_ids: HashMap<String, ItemId>,
    /// The items' aliases so far, without letter case: a door may repeat its own in every room.
    aliases: HashSet<(ItemId, String)>,
    files_read: HashSet<FileId>,
    has_vocabulary: bool,
    /// Whether the file being read has the liberties of HERITAGE.
    is_heritage: bool,
    /// Set from a fault to the next statement or property, so that one stray paragraph is one fault.
    is_skipping: bool,
}

pub(super) fn read(main: &Source, builder: &mut Builder, loader: &mut Loader<'_>) -> World {
    let mut files = vec![Lines::new(builder.story.sources.0[main.id.0 as usize].clone(), builder.takes_notes())];
    let mut parser = Parser {
        main,
        builder,
        loader,
        world: World::default(),
        item_ids: HashMap::default(),
        aliases: HashSet::default(),
        files_read: HashSet::default(),
        has_vocabulary: false,
        is_heritage: false,
        is_skipping: false,
    };
    parser.begin_file(main);
    let mut block = None;
    while let Some(file) = files.last_mut() {
        parser.is_heritage = file.is_heritage;
        let Some(line) = file.next(|start| parser.statement_of(start).is_some_and(|found| found.0 == Keyword::Var))
        else {
            parser.close(block.take());
            if let Some(fault) = file.unclosed_comment() {
                parser.world.is_incomplete = true;
                parser.builder.report(fault);
            }
            file.comments.iter().flatten().for_each(|&comment| parser.builder.note(comment, Note::Comment));
            files.pop();
            continue;
        };
        let text = line.text.trim_matches(is_space);
        // HERITAGE reads a statement up to its `)`, so its writers may end one as JavaScript does.
        let unterminated = text.trim_end_matches(|c| parser.is_heritage && (c == ';' || is_space(c)));
        let statement = parser.statement_of(unterminated);
        if let Some((_, rest)) = statement.filter(|_| parser.builder.takes_notes()) {
            parser.builder.note(line.span(&text[..unterminated.len() - rest.len() - 1]), Note::Keyword);
        }
        match (statement, &mut block) {
            (Some((Keyword::Import, rest)), _) => {
                parser.close(block.take());
                let imported = parser.import(&line, rest, &file.source.name);
                files.extend(imported);
            }
            (Some((Keyword::Var, rest)), _) => {
                parser.close(block.take());
                let declared = Scanner::new(&mut parser, &line, rest).declaration();
                parser.recover(declared);
            }
            (Some((keyword, rest)), _) => {
                parser.close(block.take());
                block = Some(parser.open(keyword, &line, rest));
            }
            (None, Some(block)) => parser.block_line(block, &line, text),
            (None, None) => parser.stray(&line, text),
        }
    }
    parser.world
}

impl Parser<'_, '_> {
    /// Reports the fault, if there is one.
    fn recover<T>(&mut self, parsed: Parsed<T>) -> Option<T> {
        parsed.map_err(|fault| self.builder.report(*fault)).ok()
    }

    fn error(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.builder.report(Fault::error(span, message).hint(hint));
    }

    fn warn(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.builder.report(Fault::warning(span, message).hint(hint));
    }

    /// Whether the file is yet to be read.
    fn begin_file(&mut self, source: &Source) -> bool {
        let is_new = self.files_read.insert(source.id);
        if is_new && !source.saved_plainly && has_extension(&source.name, "tagd") {
            let message =
                "TAGD asks for UTF-8 with LF line ends and no byte-order mark, and this file is saved otherwise.";
            self.warn(source.range(0, 0), message, "It plays all the same here. For other engines, save it that way.");
        }
        is_new
    }

    /// The keyword of a statement, and what follows its `(`.
    fn statement_of<'t>(&self, line: &'t str) -> Option<(Keyword, &'t str)> {
        let (word, rest) = line.trim_start_matches(is_space).split_once('(')?;
        Some((self.world.vocabulary.keyword(word).filter(|keyword| keyword.is_statement())?, rest))
    }

    fn open(&mut self, keyword: Keyword, line: &Excerpt, rest: &str) -> Block {
        let whole = line.span(line.text.trim_matches(is_space));
        let Some((inner, after)) = rest.split_once(')') else {
            self.error(whole, "This statement has no closing `)`.", "End the line with `):`.");
            return Block::new(keyword, None);
        };
        if after.is_empty() && !self.is_heritage {
            self.error(whole, "This statement needs a `:` at its end.", "End the line with `):`.");
        } else if !matches!(after, "" | ":") {
            let hint = "End the line with `):`, and put each property on a line below it.";
            self.error(line.span(after), format!("I didn't expect `{after}` after this statement's `)`."), hint);
        }
        let names = self.header(keyword, line, inner.trim_matches(is_space));
        Block::new(keyword, self.recover(names))
    }

    fn import(&mut self, line: &Excerpt, rest: &str, importer: &str) -> Option<Lines> {
        let path = match rest.split_once(')') {
            Some((path, "")) => Ok(path.trim_matches(is_space)),
            _ => refuse(line.span(rest), "An import must end at its `)`.", "Write it as in `import(maps/old town)`."),
        };
        let source = self.recover(path).and_then(|path| {
            let extension = importer.rsplit_once('.').map_or("tagd", |(_, extension)| extension);
            let has_own = has_extension(path, "tagd") || has_extension(path, "heritage");
            self.load(path, &if has_own { String::new() } else { format!(".{extension}") }, line.span(path))
        });
        self.world.is_incomplete |= source.is_none();
        source.filter(|source| self.begin_file(source)).map(|source| Lines::new(source, self.builder.takes_notes()))
    }

    fn load(&mut self, path: &str, ending: &str, span: Span) -> Option<std::sync::Arc<Source>> {
        let parts: Vec<&str> = path.split(['/', '\\']).map(|part| part.trim_matches(is_space)).collect();
        let name = resolve(&self.main.name, &(parts.join("/") + ending)).filter(|_| !parts.contains(&".."));
        let hint = "Name it as `FILE` or `FOLDER/FILE`, from the folder of the main file.";
        let message = match name {
            _ if path.is_empty() => "The name of the file is missing here.".to_owned(),
            None => format!("`{path}` may not lead out of a folder."),
            _ if parts.len() > 2 => format!("`{path}` lies more than one folder down."),
            _ if parts.contains(&"") || path.contains(char::is_control) => format!("`{path}` is no file's name."),
            Some(name) => return self.loader.require(self.builder, &name, span),
        };
        self.error(span, message, hint);
        None
    }

    fn use_vocabulary(&mut self, line: &Excerpt, path: &str) {
        let span = line.span(path);
        if span.file != self.main.id {
            let message = format!("Only the main file can name a vocabulary, such as `{path}`.");
            self.error(span, message, format!("Move this line to an `info():` block of `{}`.", self.main.shown));
        } else if std::mem::replace(&mut self.has_vocabulary, true) {
            self.error(span, format!("`{path}` is a second vocabulary."), "Put all the words into one file.");
        } else if let Some(source) = self.load(path, "", span)
            && let Some(vocabulary) = Vocabulary::read(&source, &mut self.builder.faults)
        {
            self.world.vocabulary = vocabulary;
        } else {
            self.world.is_incomplete = true;
        }
    }

    fn stray(&mut self, line: &Excerpt, text: &str) {
        if text.is_empty() || std::mem::replace(&mut self.is_skipping, true) {
            return;
        }
        let otherwise = "Put it under a statement such as `room(hall):`, or between `/*` and `*/`.";
        let hint = self.meant_statement(text).unwrap_or_else(|| otherwise.to_owned());
        if self.is_heritage {
            self.warn(line.span(text), "This text is outside any block, so it is ignored.", hint);
        } else {
            self.world.is_incomplete = true;
            self.error(line.span(text), "This text is outside any block.", hint);
        }
    }

    /// A hint for a line that is nearly a statement, such as `Room (hall):`.
    fn meant_statement(&self, text: &str) -> Option<String> {
        let word = text.split_once('(')?.0.trim_end_matches(is_space);
        let statements = self.world.vocabulary.words_for(Keyword::is_statement);
        let hint = did_you_mean(Some(word).filter(|word| word.chars().all(is_name_char))?, statements, "");
        (!hint.is_empty()).then(|| format!("{hint} Letter case matters, and no space may come before the `(`."))
    }
}
