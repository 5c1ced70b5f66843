//! The questions that an editor may ask about a file, and their answers in the protocol's terms.

use std::collections::HashMap;

use gen_lsp_types::{self as lsp, LspRequestMethod as Method, Position, TextEdit};
use lsp_server::ErrorCode;
use raconte::editor::{Document, Entry, Location, Workspace};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::client::Client;
use super::uri::{self, Uris};

pub type Refusal = (ErrorCode, String);
type Answer = Result<Value, Refusal>;

struct Question<'a> {
    document: Document,
    params: &'a Value,
    uris: &'a Uris,
    client: &'a Client,
}

/// The answer about a file that is no part of a story is null.
pub fn answer<'a>(
    workspace: &mut Workspace,
    uris: &'a Uris,
    client: &'a Client,
    method: &str,
    params: &'a Value,
) -> Answer {
    let path = || field::<String>(params, "/textDocument/uri").map(|uri| uri::path(&uri));
    let ask: fn(&Question<'a>) -> Answer = match method.into() {
        Method::TextDocumentDefinition => Question::definition,
        Method::TextDocumentReferences => Question::references,
        Method::TextDocumentPrepareRename => Question::prepare_rename,
        Method::TextDocumentRename => {
            // The edits must fit the files as they are now, even if the editor has not reported a change on disk.
            workspace.look_again();
            Question::rename
        }
        Method::TextDocumentCompletion => Question::completion,
        Method::TextDocumentDocumentSymbol => Question::outline,
        Method::TextDocumentHover => Question::hover,
        Method::TextDocumentSemanticTokensFull => Question::tokens,
        Method::TextDocumentFormatting => {
            let tidied = path()?.and_then(|path| workspace.tidied(&path));
            return Ok(tidied.map(|(range, text)| json!(TextEdit::new(range, text))).into_iter().collect());
        }
        _ => return Err((ErrorCode::MethodNotFound, format!("raconte does not answer `{method}`."))),
    };
    let document = path()?.and_then(|path| workspace.document(&path));
    document.map_or(Ok(Value::Null), |document| ask(&Question { document, params, uris, client }))
}

fn field<T: DeserializeOwned>(params: &Value, pointer: &str) -> Result<T, Refusal> {
    T::deserialize(params.pointer(pointer).unwrap_or(&Value::Null))
        .map_err(|error| (ErrorCode::InvalidParams, format!("`{pointer}` is missing or wrong: {error}.")))
}

fn failed(reason: String) -> Refusal {
    (ErrorCode::RequestFailed, reason)
}

impl Question<'_> {
    fn position(&self) -> Result<Position, Refusal> {
        field(self.params, "/position")
    }

    fn locations(&self, locations: &[Location]) -> Value {
        locations.iter().map(|it| json!(lsp::Location::new(self.uris.of(&it.path), it.range))).collect()
    }

    fn definition(&self) -> Answer {
        Ok(self.locations(&self.document.definitions(self.position()?)))
    }

    fn references(&self) -> Answer {
        let with_definitions = self.params["context"]["includeDeclaration"] == true;
        Ok(self.locations(&self.document.references(self.position()?, with_definitions)))
    }

    fn prepare_rename(&self) -> Answer {
        let (range, name) = self.document.renameable(self.position()?).map_err(failed)?;
        Ok(json!(lsp::PrepareRenamePlaceholder::new(range, name.into())))
    }

    fn rename(&self) -> Answer {
        let name: String = field(self.params, "/newName")?;
        let mut changes = HashMap::<_, Vec<_>>::new();
        for Location { path, range } in self.document.rename(self.position()?, &name).map_err(failed)? {
            changes.entry(self.uris.of(&path)).or_default().push(TextEdit::new(range, name.clone()));
        }
        Ok(json!(lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() }))
    }

    fn completion(&self) -> Answer {
        let completions = self.document.completions(self.position()?);
        let items = completions.names.into_iter().map(|(label, kind)| {
            let text_edit = Some(TextEdit::new(completions.range, label.clone()).into());
            json!(lsp::CompletionItem { label, kind: Some(Client::kinds(kind).0), text_edit, ..Default::default() })
        });
        Ok(items.collect())
    }

    fn outline(&self) -> Answer {
        let uri: lsp::Uri = field(self.params, "/textDocument/uri")?;
        let symbols = self.document.outline().into_iter().map(|Entry { name, noun, kind, range, name_range }| {
            let kind = Client::kinds(kind).1;
            if self.client.nests_symbols() {
                return json!(lsp::DocumentSymbol::new(
                    name,
                    Some(noun.into()),
                    kind,
                    None,
                    None,
                    range,
                    name_range,
                    None
                ));
            }
            let symbol = lsp::BaseSymbolInformation::new(name, kind, None, None);
            json!(lsp::SymbolInformation::new(None, lsp::Location::new(uri.clone(), range), symbol))
        });
        Ok(symbols.collect())
    }

    fn hover(&self) -> Answer {
        let Some((range, text)) = self.document.hover(self.position()?) else { return Ok(Value::Null) };
        let contents = if self.client.shows_plain_hovers() {
            lsp::MarkupContent::new(lsp::MarkupKind::PlainText, text)
        } else {
            // As a block of code, so that a story's words stay words.
            lsp::MarkupContent::new(lsp::MarkupKind::Markdown, format!("    {}", text.replace('\n', "\n    ")))
        };
        Ok(json!(lsp::Hover::new(contents.into(), Some(range))))
    }

    fn tokens(&self) -> Answer {
        let (legend, mut last, mut data) = (self.client.legend(), Position::default(), Vec::new());
        for (lsp::Range { start, end }, kind) in self.document.tokens() {
            let Some(token_type) = legend.iter().position(|known| known.0 == kind as usize) else { continue };
            data.push(lsp::SemanticToken {
                delta_line: start.line - last.line,
                delta_start: start.character - if start.line == last.line { last.character } else { 0 },
                length: end.character - start.character,
                token_type: token_type as u32,
                token_modifiers_bitset: 0,
            });
            last = start;
        }
        Ok(json!(lsp::SemanticTokens::new(None, data)))
    }
}
