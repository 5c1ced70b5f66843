//! An editor, as far as the tests need one.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{folder, program};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub folder: tempfile::TempDir,
    pub child: Child,
    pub capabilities: Value,
    messages: Receiver<Value>,
    texts: BTreeMap<String, String>,
    shown: BTreeMap<String, Vec<Value>>,
}

impl Editor {
    /// With these files on disk, and none open.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let symbols = json!({ "hierarchicalDocumentSymbolSupport": true });
        Self::declaring(files, json!({ "documentSymbol": symbols, "rename": { "prepareSupport": true } }))
    }

    /// With these capabilities for text documents.
    pub fn declaring(files: &[(&str, &str)], capabilities: Value) -> Self {
        let folder = folder(files);
        let mut child = program(folder.path()).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            while let [header, _] = &output.by_ref().lines().take(2).map(Result::unwrap).collect::<Vec<_>>()[..] {
                let length = header.strip_prefix("Content-Length: ").unwrap().parse().unwrap();
                _ = sender.send(serde_json::from_reader(output.by_ref().take(length)).unwrap());
            }
        });
        let texts = files.iter().map(|&(name, text)| (name.into(), text.into())).collect();
        let mut editor = Self { folder, child, capabilities: Value::Null, messages, texts, shown: BTreeMap::new() };
        let params = json!({ "capabilities": { "textDocument": capabilities } });
        editor.capabilities = editor.request("initialize", params)["result"]["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    /// With the first of the files open.
    pub fn on(files: &[(&str, &str)]) -> Self {
        let mut editor = Self::new(files);
        editor.open(files[0].0);
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}/{name}", self.folder.path().display()).replace(' ', "%20").replace('é', "%C3%A9")
    }

    fn name(&self, uri: &str) -> String {
        self.texts.keys().find(|name| self.uri(name) == uri).map_or(uri, String::as_str).to_owned()
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).unwrap();
        if let Some(diagnostics) = message["params"]["diagnostics"].as_array() {
            self.shown.insert(self.name(message["params"]["uri"].as_str().unwrap()), diagnostics.clone());
        }
        message
    }

    pub fn response(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).find(|message| message["method"].is_null()).unwrap()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string());
        self.response()
    }

    pub fn open(&mut self, name: &str) {
        let document = json!({ "uri": self.uri(name), "languageId": "", "version": 1, "text": self.texts[name] });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, name: &str, text: &str) {
        self.texts.insert(name.into(), text.into());
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "contentChanges": [{ "text": text }] });
        self.notify("textDocument/didChange", params);
    }

    /// `didSave` or `didClose`.
    pub fn did(&mut self, what: &str, name: &str) {
        self.notify(&format!("textDocument/{what}"), json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// Asks with the cursor at the `^` of a passage of the file.
    pub fn ask(&mut self, method: &str, name: &str, passage: &str, mut params: Value) -> Value {
        let text = &self.texts[name];
        let before = &text[..text.find(&passage.replace('^', "")).expect(passage) + passage.find('^').unwrap()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        params["position"] = json!({ "line": before.matches('\n').count(), "character": character });
        params["textDocument"] = json!({ "uri": self.uri(name) });
        self.request(&format!("textDocument/{method}"), params)
    }

    pub fn result(&mut self, method: &str, name: &str, passage: &str) -> Value {
        let mut response = self.ask(method, name, passage, json!({ "context": { "includeDeclaration": true } }));
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    pub fn bytes(&self, name: &str, range: &Value) -> std::ops::Range<usize> {
        let [start, end] = [&range["start"], &range["end"]].map(|position| {
            let (text, [line, units]) =
                (&self.texts[name], ["line", "character"].map(|key| position[key].as_u64().unwrap()));
            let start: usize = text.split_inclusive('\n').take(line as usize).map(str::len).sum();
            start
                + String::from_utf16(&text[start..].encode_utf16().take(units as usize).collect::<Vec<_>>())
                    .unwrap()
                    .len()
        });
        start..end
    }

    pub fn text(&self, name: &str, range: &Value) -> &str {
        &self.texts[name][self.bytes(name, range)]
    }

    /// `FILE:LINE TEXT`.
    fn describe(&self, name: &str, range: &Value) -> String {
        format!("{name}:{} {}", range["start"]["line"].as_u64().unwrap() + 1, self.text(name, range))
    }

    pub fn places(&mut self, method: &str, name: &str, passage: &str) -> Vec<String> {
        let places = self.result(method, name, passage);
        let describe = |place: &Value| self.describe(&self.name(place["uri"].as_str().unwrap()), &place["range"]);
        places.as_array().unwrap().iter().map(describe).collect()
    }

    /// The diagnostics that are shown once all that was sent has been seen, as `CODE FILE:LINE TEXT`.
    pub fn problems(&mut self) -> Vec<String> {
        self.request("nothing", Value::Null);
        let all = self.shown.iter().flat_map(|(name, shown)| shown.iter().map(move |it| (name, it)));
        all.map(|(name, it)| format!("{} {}", it["code"].as_str().unwrap(), self.describe(name, &it["range"])))
            .collect()
    }

    pub fn edited(&self, name: &str, edits: &Value) -> String {
        let mut text = self.texts[name].clone();
        for edit in edits.as_array().unwrap().iter().rev() {
            text.replace_range(self.bytes(name, &edit["range"]), edit["newText"].as_str().unwrap());
        }
        text
    }

    /// The files that would change, with their new texts; or the refusal.
    pub fn rename(&mut self, name: &str, passage: &str, new: &str) -> Result<BTreeMap<String, String>, String> {
        let response = self.ask("rename", name, passage, json!({ "newName": new }));
        let changes = response["result"]["changes"].as_object().ok_or(response["error"]["message"].to_string())?;
        Ok(changes.iter().map(|(uri, edits)| (self.name(uri), self.edited(&self.name(uri), edits))).collect())
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // Waiting closes its input, and so ends it.
        _ = self.child.wait();
    }
}
