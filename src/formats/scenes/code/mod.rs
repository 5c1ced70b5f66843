//! A story's Lua: checked when the story is loaded, and made into plain instructions or else into a script.

mod layout;
mod rule;
mod simple;
mod tokens;
mod uses;

pub(super) use self::rule::rule;
pub(super) use self::tokens::comment_words;

use self::simple::Simple;
use super::excerpt::Excerpt;
use super::syntax::Tag;
use crate::source::{Fault, Source, Span};
use crate::story::{Builder, ExprId, Language, Op, Purpose, Scope, Script, ScriptId, VarId};

/// In bytes. Lua's parser compares each constant of a function with all the others.
const LONGEST_BLOCK: usize = 128 << 10;
/// It also walks a whole chain of jumps to add one.
const MOST_JUMPS: usize = 2500;

/// One `Func`, `if` or `${}`.
pub(super) struct Code<'c> {
    source: &'c Source,
    tag: Tag,
    /// What the code is a slice of.
    within: &'c Excerpt<'c>,
    text: &'c str,
    tokens: Vec<&'c str>,
    /// Whether an error in it is reported at its own line, and not at the tag's.
    has_lines: bool,
}

impl<'c> Code<'c> {
    pub fn new(source: &'c Source, tag: Tag, within: &'c Excerpt<'c>, text: &'c str) -> Self {
        let tokens = if text.len() > LONGEST_BLOCK { Vec::new() } else { tokens::tokens(text) };
        Self { source, tag, within, text, tokens, has_lines: false }
    }

    /// Emits what a `Func` does.
    pub fn statements(mut self, in_content: bool, builder: &mut Builder) {
        self.has_lines = in_content;
        if !self.admit(builder) {
            return;
        }
        for name in uses::never_called(&self.tokens) {
            let fault = Fault::warning(self.blame(name), format!("The function `{name}` is never called."));
            let hint = format!("Add `{name}()` at the end of this `Func`. No other block can call it.");
            builder.report(fault.hint(hint));
        }
        let Some(assignments) = simple::assignments(&self.tokens) else { return self.run(Purpose::Statement, builder) };
        for assignment in assignments {
            let variable = builder.intern_variable(assignment.name, Scope::Story);
            builder.at = self.blame(assignment.tokens[0]);
            let value = assignment.value.value(builder);
            if assignment.value.may_fail() {
                self.fall_back(assignment.tokens, Purpose::Statement, builder);
            }
            builder.emit(Op::Set(variable, value));
        }
    }

    /// Emits what an `if` needs, and gives whether it holds.
    pub fn condition(&self, builder: &mut Builder) -> ExprId {
        self.expression(Purpose::Condition, 0, Simple::truth, builder)
    }

    /// Emits what a `${}` needs, and gives its value. It may use the temporary of this number.
    pub fn shown(&self, temporary: usize, builder: &mut Builder) -> ExprId {
        self.expression(Purpose::Text, temporary, Simple::value, builder)
    }

    fn expression(
        &self,
        purpose: fn(VarId) -> Purpose,
        temporary: usize,
        build: fn(&Simple<'c>, &mut Builder) -> ExprId,
        builder: &mut Builder,
    ) -> ExprId {
        if !self.admit(builder) {
            return builder.constant(false);
        }
        builder.at = self.blame(self.text);
        let simple = simple::expression(&self.tokens).map(|simple| (build(&simple, builder), simple.may_fail()));
        if let Some((value, false)) = simple {
            return value;
        }
        let result = builder.temporary(temporary);
        match simple {
            Some((value, _)) => {
                self.fall_back(&self.tokens, purpose(result), builder);
                builder.emit(Op::Set(result, value));
            }
            None => self.run(purpose(result), builder),
        }
        builder.read(result)
    }

    /// Notes the variables that the code names. It is `false` if the code is too long to read.
    fn admit(&self, builder: &mut Builder) -> bool {
        if self.text.len() > LONGEST_BLOCK {
            let fault = Fault::error(self.tag.0, format!("This Lua is over {} KiB long.", LONGEST_BLOCK >> 10));
            builder.report(fault.hint("Split it into several `Func`s."));
        }
        for (name, access) in uses::variables(&self.tokens).0 {
            builder.variable(name, self.locate(name), access);
        }
        self.text.len() <= LONGEST_BLOCK
    }

    fn locate(&self, part: &str) -> Span {
        self.within.locate(self.source, part)
    }

    fn blame(&self, part: &str) -> Span {
        if self.has_lines { self.locate(part) } else { self.tag.blame(self.source, self.locate(part)) }
    }

    fn run(&self, purpose: Purpose, builder: &mut Builder) {
        let script = self.script(&self.tokens, purpose, builder);
        if let Some(fault) = self.syntax_fault(script, builder) {
            builder.report(fault);
        }
        builder.emit(Op::Run(script));
    }

    /// Has these tokens run as Lua if the next instruction fails.
    fn fall_back(&self, tokens: &[&'c str], purpose: Purpose, builder: &mut Builder) {
        let script = self.script(tokens, purpose, builder);
        builder.story.fallbacks.insert(builder.story.ops.next_id(), script);
    }

    fn script(&self, tokens: &[&'c str], purpose: Purpose, builder: &mut Builder) -> ScriptId {
        let (named, are_all) = uses::variables(tokens);
        let mut variables: Vec<_> = named.iter().map(|(name, _)| builder.intern_variable(name, Scope::Story)).collect();
        variables.sort_unstable();
        variables.dedup();
        let code = builder.str(&self.lay_out(tokens));
        builder.story.scripts.push(Script {
            language: Language::Lua,
            purpose,
            code,
            folded: code,
            first_line: tokens.first().filter(|_| self.has_lines).map(|first| self.locate(first)),
            variables: are_all.then(|| variables.into()),
        })
    }

    fn syntax_fault(&self, script: ScriptId, builder: &Builder) -> Option<Fault> {
        let script = &builder.story[script];
        let is_statement = script.purpose == Purpose::Statement;
        if !is_statement && self.tokens.is_empty() {
            let fault = Fault::error(builder.at, "I need a Lua expression here, and there is none.");
            return Some(fault.hint("Write one, such as `userdata.coins`. To show `${` in a text, write `$${`."));
        }
        let jumps = self.tokens.iter().filter(|token| matches!(**token, "and" | "or" | "elseif" | "goto" | "break"));
        if jumps.count() > MOST_JUMPS {
            let message = format!("This Lua has over {MOST_JUMPS} of `and`, `or`, `elseif`, `goto` and `break`.");
            return Some(Fault::error(self.tag.0, message).hint("Split it into several `Func`s."));
        }
        // Lua is given an expression in brackets, which `a) or (b` would fit.
        let depths = self.tokens.iter().scan(0, |depth, token| {
            *depth += i32::from(*token == "(") - i32::from(*token == ")");
            Some(*depth)
        });
        if let Some((token, _)) = self.tokens.iter().zip(depths).find(|(_, depth)| !is_statement && *depth < 0) {
            return Some(
                Fault::error(self.blame(token), "This `)` closes nothing.").hint("Remove it, or add its `(`."),
            );
        }
        #[cfg(feature = "lua")]
        if let Err(error) = crate::script::lua::check_syntax(&builder.story, script) {
            let span = script.line(&builder.story, error.line).unwrap_or(builder.at);
            return Some(Fault::error(span, error.message).hint(self.syntax_hint(is_statement)));
        }
        None
    }

    #[cfg(feature = "lua")]
    fn syntax_hint(&self, is_statement: bool) -> &'static str {
        let slip = self.tokens.iter().zip(self.tokens.iter().skip(1).chain([&""])).find_map(|pair| {
            Some(match pair {
                (&("“" | "”" | "‘" | "’" | "„"), _) => {
                    "This has curly quotes, where Lua needs straight ones: `\"` or `'`."
                }
                (&"!", &"=") => "In Lua, \"is not equal to\" is `~=`.",
                (&"!", _) | (&"&", &"&") | (&"|", &"|") => "Lua writes `not`, `and` and `or` in words.",
                (&("+" | "-" | "*" | "/" | ".."), &"=") | (&"+", &"+") => "Write it out in full, as in `n = n + 1`.",
                (&"=", _) if !is_statement => "To compare, write `==`. Only a `Func` can set a variable.",
                (&"{", _) if !is_statement => "A `${` ends at the first `}`, so build tables in a `Func`.",
                (token, _) if token.starts_with(|c: char| c.is_alphabetic() && !c.is_ascii()) => {
                    "Lua's names have only A to Z, digits and `_`. For any other, write `userdata[\"café\"]`."
                }
                _ => return None,
            })
        });
        slip.unwrap_or(match is_statement {
            true => "Look just before that for a missing quote, bracket, `then`, `do` or `end`.",
            false => "Write one expression, such as `userdata.coins >= 2`.",
        })
    }
}
