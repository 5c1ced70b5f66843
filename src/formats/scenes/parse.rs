//! From XML to scenes, with every fault in the markup reported.

use roxmltree::Node;

use super::excerpt::Excerpt;
use super::syntax::{Action, Heading, Item, Narrative, Offer, Scene, Snippet, Tag};
use super::xml::{FIRST_SCENE, Markup, tag_name_end};
use crate::source::names::did_you_mean;
use crate::source::{Fault, Faults, Source, Span};
use crate::story::{Colour, Side};

const DEFAULT_TIMEOUT_MS: u64 = 5000;

/// What an element may have and hold.
struct Rule {
    name: &'static str,
    attributes: &'static [&'static str],
    /// One that holds no elements takes content if its first attribute is `text` or `code`.
    holds: &'static [&'static str],
}

const ITEMS: &[&str] =
    &["Snippet", "Image", "Heading", "Thumbnail", "Music", "Sound", "Func", "Choice", "Input", "Goto"];
/// What may stand within a text.
const EMPHASIS: &[&str] = &["b", "i", "u", "s", "em", "strong", "br"];
const FILE: Rule = Rule { name: "", attributes: &[], holds: &["Scene", "Scenes"] };
const RULES: &[Rule] = &[
    Rule { name: "Snippet", attributes: &["text", "speaker", "color", "cut", "image", "if"], holds: &[] },
    Rule { name: "Option", attributes: &["text", "next", "if"], holds: &[] },
    Rule { name: "Choice", attributes: &["if"], holds: &["Option"] },
    Rule { name: "Func", attributes: &["code", "if"], holds: &[] },
    Rule { name: "Goto", attributes: &["next", "if"], holds: &[] },
    Rule { name: "Image", attributes: &["path", "if"], holds: &[] },
    Rule { name: "Heading", attributes: &["text", "timeout_ms", "image", "if"], holds: &[] },
    Rule { name: "Thumbnail", attributes: &["image", "location", "operation", "if"], holds: &[] },
    Rule { name: "Music", attributes: &["path", "operation", "if"], holds: &[] },
    Rule { name: "Sound", attributes: &["path", "if"], holds: &[] },
    Rule { name: "Input", attributes: &["text", "variable", "if"], holds: &[] },
    Rule { name: "Narrative", attributes: &["name"], holds: ITEMS },
    Rule { name: "Scene", attributes: &["name", "default"], holds: &["Narrative"] },
    Rule { name: "Scenes", attributes: &[], holds: &["Scene"] },
];

pub(super) fn parse<'a>(source: &'a Source, faults: &mut Faults) -> Vec<Scene<'a>> {
    let read = |faults: &mut Faults| {
        let markup = Markup::new(source)?;
        let document = markup.parse()?;
        let mut parser = Parser { source, faults };
        Ok(match parser.element(document.root_element(), &FILE) {
            Some(root) if root.rule.name == "Scenes" => parser.children(&root, Parser::scene),
            root => root.and_then(|root| parser.scene(root)).into_iter().collect(),
        })
    };
    read(faults).unwrap_or_else(|fault| {
        faults.push(fault);
        Vec::new()
    })
}

struct Element<'a, 'xml> {
    node: Node<'xml, 'xml>,
    rule: &'static Rule,
    tag: Tag,
    attributes: Vec<(&'static str, Excerpt<'a>)>,
}

impl<'a> Element<'a, '_> {
    fn take(&mut self, name: &str) -> Option<Excerpt<'a>> {
        let index = self.attributes.iter().position(|(own, _)| *own == name)?;
        Some(self.attributes.swap_remove(index).1)
    }
}

struct Parser<'a, 'f> {
    source: &'a Source,
    faults: &'f mut Faults,
}

impl<'a> Parser<'a, '_> {
    fn error(&mut self, tag: Tag, part: Span, message: String, hint: impl Into<String>) {
        self.faults.push(Fault::error(tag.blame(self.source, part), message).hint(hint));
    }

    fn warn(&mut self, tag: Tag, part: Span, message: String, hint: impl Into<String>) {
        self.faults.push(Fault::warning(tag.blame(self.source, part), message).hint(hint));
    }

    /// The element with its attributes, if it may stand in its parent.
    fn element<'xml>(&mut self, node: Node<'xml, 'xml>, parent: &Rule) -> Option<Element<'a, 'xml>> {
        let written = &self.source.text[node.range()];
        let written = &written[..tag_name_end(written)];
        let (tag, name) = (Tag(self.source.span(written)), &written[1..]);
        let rule = RULES.iter().find(|rule| rule.name.eq_ignore_ascii_case(name));
        let Some(rule) = rule.filter(|rule| parent.holds.contains(&rule.name)) else {
            self.misplaced(tag, name, rule, parent);
            return None;
        };
        let mut element = Element { node, rule, tag, attributes: Vec::new() };
        for attribute in node.attributes() {
            let name = &self.source.text[attribute.range_qname()];
            let span = self.source.span(name);
            match rule.attributes.iter().find(|known| known.eq_ignore_ascii_case(name)) {
                Some(known) if element.attributes.iter().any(|(own, _)| own == known) => {
                    self.error(tag, span, format!("`{name}` is given twice."), "Remove one of them.");
                }
                Some(known) => element.attributes.push((known, Excerpt::value(self.source, attribute.range_value()))),
                None => {
                    let all = format!("It takes {}.", list(rule.attributes, "and"));
                    let hint = did_you_mean(name, rule.attributes.iter().copied(), &all);
                    self.warn(tag, span, format!("`{}` has no attribute `{name}`, so it is ignored.", rule.name), hint);
                }
            }
        }
        if !matches!(rule.attributes.first(), Some(&"text" | &"code")) {
            self.refuse_text(&element);
        }
        if rule.attributes.first() == Some(&"text") {
            node.descendants().skip(1).filter(Node::is_element).for_each(|child| self.within_text(child, rule));
        } else if rule.holds.is_empty() {
            node.children().filter(Node::is_element).for_each(|child| _ = self.element(child, rule));
        }
        Some(element)
    }

    fn within_text(&mut self, node: Node<'_, '_>, parent: &Rule) {
        if !is_emphasis(node) {
            self.element(node, parent);
        } else if let Some(attribute) = node.attributes().next() {
            let span = self.source.span(&self.source.text[attribute.range_qname()]);
            let message = format!("`{}` takes no attributes.", node.tag_name().name());
            self.faults.push(Fault::error(span, message).hint("Remove it."));
        }
    }

    fn misplaced(&mut self, tag: Tag, name: &str, rule: Option<&Rule>, parent: &Rule) {
        let home = rule.and_then(|rule| RULES.iter().find(|home| home.holds.contains(&rule.name)));
        let hint = match (parent.name, home) {
            ("", Some(_)) => FIRST_SCENE.to_owned(),
            (_, Some(home)) => format!("It belongs directly in a `{}`.", home.name),
            _ if parent.attributes.first() == Some(&"text") => {
                "For emphasis, use `<b>` or `<i>`. If this is meant as text, write `<` as `&lt;`.".to_owned()
            }
            _ if parent.holds.is_empty() => "If this is meant as text, write `<` as `&lt;`.".to_owned(),
            _ => did_you_mean(name, parent.holds.iter().copied(), &format!("Use {}.", list(parent.holds, "or"))),
        };
        let message = match (rule, parent.name) {
            (None, _) => format!("There is no element called `{name}`."),
            (Some(_), "") => format!("`{name}` cannot be the outermost element."),
            (Some(_), parent) => format!("`{name}` cannot stand in a `{parent}`."),
        };
        self.error(tag, tag.0, message, hint);
    }

    fn refuse_text(&mut self, element: &Element<'a, '_>) {
        for node in element.node.children().filter(Node::is_text) {
            let Some(words) = node.text().and_then(|text| text.trim().lines().next()) else { continue };
            let written = self.source.text[node.range().start..].trim_start();
            let span = self.source.span(&written[..written.ceil_char_boundary(1)]);
            let (words, line) = (&words[..words.floor_char_boundary(40)], self.source.line_at(span.start).0);
            let message =
                format!("A `{}` takes no text, but `{words}` stands in it on line {line}.", element.rule.name);
            self.error(element.tag, span, message, "To show it, put it in a `Snippet` in a `Narrative`.");
        }
    }

    fn children<'xml, T>(
        &mut self,
        parent: &Element<'a, 'xml>,
        read: fn(&mut Self, Element<'a, 'xml>) -> Option<T>,
    ) -> Vec<T> {
        if let ([only], None) = (parent.rule.holds, parent.node.first_element_child()) {
            let message = format!("This `{}` is empty.", parent.rule.name);
            self.error(parent.tag, parent.tag.0, message, format!("Put at least one `{only}` in it."));
        }
        let nodes = parent.node.children().filter(Node::is_element);
        nodes.filter_map(|node| self.element(node, parent.rule).and_then(|child| read(self, child))).collect()
    }

    /// An attribute that need not be given, but may not be blank.
    fn filled(&mut self, element: &mut Element<'a, '_>, name: &str) -> Option<Excerpt<'a>> {
        let value = element.take(name)?;
        if value.is_blank() {
            self.error(element.tag, value.span, format!("This `{name}` is empty."), "Fill it in.");
        }
        Some(value).filter(|value| !value.is_blank())
    }

    fn required(&mut self, element: &mut Element<'a, '_>, name: &str) -> Option<Excerpt<'a>> {
        if element.attributes.iter().all(|(own, _)| *own != name) {
            let message = format!("This `{}` has no `{name}`.", element.rule.name);
            self.error(element.tag, element.tag.0, message, format!("Add `{name}=\"…\"` to its tag."));
        }
        self.filled(element, name)
    }

    /// A missing name is a blank one, so that what the element holds is still checked.
    fn name(&mut self, element: &mut Element<'a, '_>) -> Excerpt<'a> {
        let nowhere = element.tag.0.start as usize;
        let name = self.required(element, "name").unwrap_or_else(|| Excerpt::value(self.source, nowhere..nowhere));
        if name.text.contains('/') {
            let hint = "Leave it out: in a target, `/` stands between a scene and its narrative.";
            self.error(element.tag, name.span, format!("The name `{}` holds a `/`.", name.text), hint);
        }
        name
    }

    /// Whether the attribute has the second of its two values.
    fn switch(&mut self, element: &mut Element<'a, '_>, name: &str, values: [&str; 2]) -> Option<bool> {
        let Some(value) = element.take(name) else { return Some(false) };
        let index = values.iter().position(|known| known.eq_ignore_ascii_case(value.text.trim()));
        if index.is_none() {
            let hint = did_you_mean(&value.text, values, &format!("Write {}.", list(&values, "or")));
            self.error(element.tag, value.span, format!("`{name}` cannot be `{}`.", value.text), hint);
        }
        index.map(|index| index == 1)
    }

    /// The element's text or code, and whether that is its content.
    fn body(&mut self, element: &mut Element<'a, '_>) -> (Option<Excerpt<'a>>, bool) {
        let (node, name) = (element.node, element.rule.attributes[0]);
        let last_attribute = node.attributes().next_back().map(|attribute| attribute.range().end);
        let after = last_attribute.unwrap_or(element.tag.0.end as usize);
        let rest = &self.source.text[after..node.range().end];
        let is_text =
            node.descendants().skip(1).filter(Node::is_element).all(|child| name == "text" && is_emphasis(child));
        let inside = rest.find('>').zip(rest.rfind("</")).filter(|_| is_text);
        let content = inside.map(|(start, end)| Excerpt::content(self.source, after + start + 1..after + end));
        match (element.take(name), content.filter(|content| !content.is_blank())) {
            (attribute, None) => (attribute, false),
            (attribute, content) => {
                if let Some(attribute) = attribute {
                    let message = format!("This `{}` has both a `{name}` attribute and content.", element.rule.name);
                    self.error(element.tag, attribute.span, message, "Keep one of the two.");
                }
                (content, true)
            }
        }
    }

    fn text(&mut self, element: &mut Element<'a, '_>) -> Option<Excerpt<'a>> {
        let text = self.body(element).0.map(|text| text.folded(self.source)).filter(|text| !text.text.is_empty());
        if text.is_none()
            && !matches!(element.rule.name, "Snippet" | "Input")
            && element.node.first_element_child().is_none()
        {
            let message = format!("This `{}` has no text.", element.rule.name);
            self.error(element.tag, element.tag.0, message, "Add `text=\"…\"` to its tag.");
        }
        text
    }

    fn scene(&mut self, mut element: Element<'a, '_>) -> Option<Scene<'a>> {
        let (name, default) = (self.name(&mut element), self.filled(&mut element, "default"));
        Some(Scene { tag: element.tag, name, default, narratives: self.children(&element, Self::narrative) })
    }

    fn narrative(&mut self, mut element: Element<'a, '_>) -> Option<Narrative<'a>> {
        Some(Narrative { tag: element.tag, name: self.name(&mut element), items: self.children(&element, Self::item) })
    }

    fn item(&mut self, mut element: Element<'a, '_>) -> Option<Item<'a>> {
        let element = &mut element;
        let kind = match element.rule.name {
            "Snippet" => Action::Snippet(Box::new(self.snippet(element))),
            "Image" => Action::Image(self.required(element, "path")),
            "Heading" => Action::Heading(Box::new(Heading {
                text: self.text(element),
                timeout_ms: self.timeout(element),
                picture: self.filled(element, "image"),
            })),
            "Thumbnail" => {
                let on_right = self.switch(element, "location", ["left", "right"]) == Some(true);
                let shown = self.switch(element, "operation", ["show", "hide"]) == Some(false);
                let picture = match shown {
                    true => self.required(element, "image"),
                    false => element.take("image").filter(|path| !path.is_blank()),
                };
                Action::Thumbnail { side: if on_right { Side::Right } else { Side::Left }, picture, shown }
            }
            "Music" => match self.switch(element, "operation", ["play", "stop"]) {
                Some(false) => Action::Music(self.required(element, "path")),
                Some(true) | None => Action::Music(None),
            },
            "Sound" => Action::Sound(self.required(element, "path")),
            "Input" => Action::Input { question: self.text(element), variable: self.variable(element) },
            "Func" => {
                let (code, in_content) = self.body(element);
                Action::Func { code, in_content }
            }
            "Choice" => {
                let whole = self.source.span(&self.source.text[element.node.range()]);
                Action::Choice { whole, options: self.children(element, Self::option) }
            }
            _ => Action::Goto(self.required(element, "next")),
        };
        Some(Item { tag: element.tag, condition: self.filled(element, "if").map(Box::new), kind })
    }

    /// Lua says `userdata.name`, so writers may too.
    fn variable(&mut self, element: &mut Element<'a, '_>) -> Option<Excerpt<'a>> {
        let written = self.required(element, "variable")?;
        let name = variable_name(&written.text);
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !is_name {
            let hint = "Use letters, digits and `_`, as in `variable=\"name\"`. Lua reads it as `userdata.name`.";
            self.error(element.tag, written.span, format!("`{}` cannot be a variable's name.", written.text), hint);
        }
        is_name.then_some(written)
    }

    fn option(&mut self, mut element: Element<'a, '_>) -> Option<Item<'a, Offer<'a>>> {
        let kind = Offer { text: self.text(&mut element), next: self.filled(&mut element, "next") };
        Some(Item { tag: element.tag, condition: self.filled(&mut element, "if").map(Box::new), kind })
    }

    fn snippet(&mut self, element: &mut Element<'a, '_>) -> Snippet<'a> {
        let background = self.filled(element, "image");
        if let Some(path) = &background {
            let hint = format!("Put `<Image path=\"{}\"/>` before the snippet instead.", path.text);
            self.warn(element.tag, path.span, "`image` on a `Snippet` is obsolete.".into(), hint);
        }
        Snippet {
            text: self.text(element),
            speaker: element.take("speaker").map(|speaker| speaker.folded(self.source)),
            colour: element.take("color").and_then(|value| self.colour(element.tag, &value)),
            cut: self.switch(element, "cut", ["false", "true"]) == Some(true),
            background,
        }
    }

    fn colour(&mut self, tag: Tag, value: &Excerpt<'a>) -> Option<Colour> {
        let (written, names) = (value.text.trim(), &csscolorparser::NAMED_COLORS);
        let parts = match written.starts_with('#') && matches!(written.len(), 4 | 7) {
            true => csscolorparser::parse(written).ok().map(|colour| colour.to_rgba8()).map(|[r, g, b, _]| [r, g, b]),
            false => names.get(written.into()).copied(),
        };
        if parts.is_none() {
            let names = names.keys().map(|name| name.as_str()).filter(|_| !self.faults.is_full_of(Fault::LOAD_WARNING));
            let hint = did_you_mean(written, names, "Write `#rgb`, `#rrggbb` or the name of a CSS colour.");
            self.warn(tag, value.span, format!("I don't know the colour `{written}`, so it is ignored."), hint);
        }
        parts.map(|[red, green, blue]| Colour::Rgb(red, green, blue))
    }

    fn timeout(&mut self, element: &mut Element<'a, '_>) -> u64 {
        let Some(value) = element.take("timeout_ms") else { return DEFAULT_TIMEOUT_MS };
        let digits = value.text.trim();
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            let hint = "Write a whole number of milliseconds: `2000` is two seconds.";
            self.error(element.tag, value.span, format!("`timeout_ms` cannot be `{digits}`."), hint);
        }
        digits.parse().unwrap_or(u64::MAX)
    }
}

fn is_emphasis(node: Node<'_, '_>) -> bool {
    EMPHASIS.iter().any(|name| name.eq_ignore_ascii_case(node.tag_name().name()))
}

pub(super) fn variable_name(written: &str) -> &str {
    written.trim().trim_start_matches("userdata.")
}

/// "`a`, `b` or `c`".
fn list(names: &[&str], conjunction: &str) -> String {
    match names {
        [] => "none".to_owned(),
        [only] => format!("`{only}`"),
        [most @ .., last] => format!("`{}` {conjunction} `{last}`", most.join("`, `")),
    }
}
