//! The questions that an editor may ask about a file, and their answers in the protocol's terms.

use std::collections::BTreeMap;

use lsp_server::ErrorCode;
use raconte::editor::{Document, Kind, Location, Position, Workspace};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::uri::{self, Uris};

pub type Refusal = (ErrorCode, String);
type Answer = Result<Value, Refusal>;

/// In the order of [`Kind`]: its type of semantic token, and its numbers as a completion and as a symbol.
const KINDS: [(&str, u8, u8); 8] = [
    ("string", 1, 15),
    ("comment", 1, 15),
    ("keyword", 14, 20),
    ("class", 7, 5),
    ("function", 3, 12),
    ("variable", 6, 13),
    ("struct", 22, 19),
    ("namespace", 17, 1),
];

pub fn capabilities() -> Value {
    const WHOLE_TEXT: u8 = 1;
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": WHOLE_TEXT, "save": true },
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "completionProvider": { "triggerCharacters": ["#", "[", "(", "\"", "."] },
        "documentSymbolProvider": true,
        "hoverProvider": true,
        "semanticTokensProvider": {
            "legend": { "tokenTypes": KINDS.map(|(name, ..)| name), "tokenModifiers": [] },
            "full": true,
        },
        "documentFormattingProvider": true,
    })
}

struct Question<'a> {
    document: Document,
    params: &'a Value,
    uris: &'a Uris,
}

/// The answer about a file that is no part of a story is null.
pub fn answer<'a>(workspace: &mut Workspace, uris: &'a Uris, method: &str, params: &'a Value) -> Answer {
    let path = || field::<String>(params, "/textDocument/uri").map(|uri| uri::path(&uri));
    let ask: fn(&Question<'a>) -> Answer = match method {
        "textDocument/definition" => Question::definition,
        "textDocument/references" => Question::references,
        "textDocument/prepareRename" => Question::prepare_rename,
        "textDocument/rename" => {
            // The edits must fit the files as they are now, even if the editor has not reported a change on disk.
            workspace.look_again();
            Question::rename
        }
        "textDocument/completion" => Question::completion,
        "textDocument/documentSymbol" => Question::outline,
        "textDocument/hover" => Question::hover,
        "textDocument/semanticTokens/full" => Question::tokens,
        "textDocument/formatting" => {
            let tidied = path()?.and_then(|path| workspace.tidied(&path));
            return Ok(tidied.map(|(range, text)| json!({ "range": range, "newText": text })).into_iter().collect());
        }
        _ => return Err((ErrorCode::MethodNotFound, format!("raconte does not answer `{method}`."))),
    };
    let document = path()?.and_then(|path| workspace.document(&path));
    document.map_or(Ok(Value::Null), |document| ask(&Question { document, params, uris }))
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
        locations.iter().map(|it| json!({ "uri": self.uris.of(&it.path), "range": it.range })).collect()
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
        Ok(json!({ "range": range, "placeholder": name }))
    }

    fn rename(&self) -> Answer {
        let name: String = field(self.params, "/newName")?;
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for Location { path, range } in self.document.rename(self.position()?, &name).map_err(failed)? {
            changes.entry(self.uris.of(&path)).or_default().push(json!({ "range": range, "newText": name }));
        }
        Ok(json!({ "changes": changes }))
    }

    fn completion(&self) -> Answer {
        let completions = self.document.completions(self.position()?);
        let items = completions.names.iter().map(|(name, kind)| {
            let edit = json!({ "range": completions.range, "newText": name });
            json!({ "label": name, "kind": KINDS[*kind as usize].1, "textEdit": edit })
        });
        Ok(items.collect())
    }

    fn outline(&self) -> Answer {
        let symbols = self.document.outline().into_iter().map(|entry| {
            json!({
                "name": entry.name,
                "detail": entry.noun,
                "kind": KINDS[entry.kind as usize].2,
                "range": entry.range,
                "selectionRange": entry.name_range,
            })
        });
        Ok(symbols.collect())
    }

    fn hover(&self) -> Answer {
        let hover = self.document.hover(self.position()?);
        Ok(hover
            .map(|(range, text)| json!({ "range": range, "contents": { "kind": "plaintext", "value": text } }))
            .into())
    }

    fn tokens(&self) -> Answer {
        let mut last = Position::default();
        let numbers = self.document.tokens().into_iter().flat_map(|(range, kind): (_, Kind)| {
            let (from, start) = (std::mem::replace(&mut last, range.start), range.start);
            let across = start.character - if start.line == from.line { from.character } else { 0 };
            [start.line - from.line, across, range.end.character - start.character, kind as u32, 0]
        });
        Ok(json!({ "data": numbers.collect::<Vec<_>>() }))
    }
}
