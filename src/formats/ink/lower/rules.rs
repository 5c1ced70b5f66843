//! The rules of a check, which are expressions at the top of the story.

use super::Lowering;
use crate::formats::ink::syntax::Expression;
use crate::story::ExprId;

impl<'a> Lowering<'a> {
    pub(super) fn rules(&mut self) {
        for (_, rule) in &self.script.rules {
            self.builder.begin_rule();
            let value = match rule {
                Some(rule) if !self.survey.acts(rule) => self.value(rule),
                Some(rule) => {
                    let hint =
                        "It may not draw or call the game, and may call only functions that just `~ return` a value.";
                    self.error(rule.span, "I can't work this rule out from the story's variables.", hint);
                    self.builder.constant(false)
                }
                None => self.builder.constant(false),
            };
            let is_broken = self.truth(value);
            self.builder.end_rule(is_broken);
        }
    }

    pub(super) fn at_target(&mut self, target: &'a Expression) -> ExprId {
        match self.literal(target).as_ref().and_then(|name| name.as_str()) {
            Some(name) => self.builder.at_target(name, target.span),
            None => {
                self.error(
                    target.span,
                    "I need the name of a knot here.",
                    "Write it in quotes, as in `at(\"harbour\")`.",
                );
                self.builder.constant(false)
            }
        }
    }
}
