//! What the editor has declared that it understands, and what the server offers in return.

use gen_lsp_types::{
    CompletionItemKind, CompletionOptions, MarkupKind, PositionEncodingKind, RenameOptions, SemanticTokensLegend,
    SemanticTokensOptions, ServerCapabilities, SymbolKind, TextDocumentSyncKind, TextDocumentSyncOptions,
};
use raconte::editor::Kind;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The types of semantic token, in the order of [`Kind`].
const TOKEN_TYPES: [&str; 8] = ["string", "comment", "keyword", "class", "function", "variable", "struct", "namespace"];

/// Its capabilities. Each is read by itself, so that an odd one costs no other.
#[derive(Default)]
pub struct Client(pub Value);

impl Client {
    fn declared<T: DeserializeOwned>(&self, pointer: &str) -> Option<T> {
        T::deserialize(self.0.pointer(pointer)?).ok()
    }

    pub fn watches_files(&self) -> bool {
        self.declared("/workspace/didChangeWatchedFiles/dynamicRegistration") == Some(true)
    }

    pub fn nests_symbols(&self) -> bool {
        self.declared("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") == Some(true)
    }

    pub fn shows_plain_hovers(&self) -> bool {
        let formats: Option<Vec<MarkupKind>> = self.declared("/textDocument/hover/contentFormat");
        formats.is_none_or(|formats| formats.contains(&MarkupKind::PlainText))
    }

    /// Those of the first protocol, which every client knows.
    pub fn kinds(kind: Kind) -> (CompletionItemKind, SymbolKind) {
        match kind {
            Kind::Text | Kind::Comment => (CompletionItemKind::Text, SymbolKind::String),
            Kind::Keyword => (CompletionItemKind::Keyword, SymbolKind::Constant),
            Kind::Speaker => (CompletionItemKind::Class, SymbolKind::Class),
            Kind::Label => (CompletionItemKind::Function, SymbolKind::Function),
            Kind::Variable => (CompletionItemKind::Variable, SymbolKind::Variable),
            Kind::Part => (CompletionItemKind::Field, SymbolKind::Field),
            Kind::File => (CompletionItemKind::File, SymbolKind::File),
        }
    }

    /// Each kind that the client can colour, with its name. A token's type is an index into these.
    pub fn legend(&self) -> Vec<(usize, &'static str)> {
        let known: Option<Vec<String>> = self.declared("/textDocument/semanticTokens/tokenTypes");
        let is_known = |name: &str| known.as_ref().is_none_or(|known| known.iter().any(|it| it == name));
        TOKEN_TYPES.into_iter().enumerate().filter(|(_, name)| is_known(name)).collect()
    }

    pub fn offer(&self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::Full),
            save: Some(true.into()),
            ..Default::default()
        };
        let rename = match self.declared("/textDocument/rename/prepareSupport") {
            Some(true) => RenameOptions { prepare_provider: Some(true), ..Default::default() }.into(),
            _ => true.into(),
        };
        let trigger_characters = Some("#[(\".$".chars().map(String::from).collect());
        let legend = SemanticTokensLegend::new(self.legend().iter().map(|it| it.1.into()).collect(), Vec::new());
        let tokens = SemanticTokensOptions { legend, full: Some(true.into()), ..Default::default() };
        ServerCapabilities {
            position_encoding: Some(PositionEncodingKind::UTF16),
            text_document_sync: Some(sync.into()),
            definition_provider: Some(true.into()),
            references_provider: Some(true.into()),
            rename_provider: Some(rename),
            completion_provider: Some(CompletionOptions { trigger_characters, ..Default::default() }),
            document_symbol_provider: Some(true.into()),
            hover_provider: Some(true.into()),
            semantic_tokens_provider: Some(tokens.into()),
            document_formatting_provider: Some(true.into()),
            ..Default::default()
        }
    }
}
