use serde_json::{Value, json};

use super::client::Editor;
use super::{TOWN, town};

#[test]
fn no_wrong_message_ends_the_server() {
    let mut editor = town();
    for (body, code) in [("{\"id\":", -32700), ("", -32700), ("[1]", -32600), ("{\"id\":7}", -32600)] {
        editor.send(body);
        assert_eq!(editor.response()["error"]["code"], code, "{body}");
    }
    editor.send_bytes(b"Content-Length: 2\r\n\r\n\xff\xfe");
    assert_eq!(editor.response()["error"]["code"], -32700);
    editor.send_bytes(b"noise\n\nContent-Length: many\r\n\r\n{}Content-Length: 99999999999999\r\n\r\n{}");
    assert_eq!(editor.request("textDocument/unheardOf", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.request("textDocument/hover", json!([1]))["error"]["code"], -32602);
    for uri in ["untitled:1", "file:///", "file:///%ff", "file:///%00.yack", "file:relative.yack"] {
        editor.notify("textDocument/didChange", json!({ "textDocument": { "uri": uri }, "contentChanges": 3 }));
        let response = editor.request("textDocument/documentSymbol", json!({ "textDocument": { "uri": uri } }));
        assert_eq!(response.get("result"), Some(&Value::Null), "{uri}");
    }
    let far = json!({ "line": u32::MAX, "character": u32::MAX });
    let params = json!({ "textDocument": { "uri": editor.uri("guard.yack") }, "position": far });
    assert!(editor.request("textDocument/completion", params)["result"].is_array());
    assert_eq!(editor.places("definition", "guard.yack", "-> p^ay"), ["guard.yack:4 pay"]);
}

#[test]
fn every_request_is_answered_as_a_file_is_typed() {
    let mut editor = town();
    for (name, text) in TOWN {
        for (end, _) in text.char_indices().step_by(3) {
            editor.change(name, &text[..end]);
            for method in ["completion", "hover", "references", "documentSymbol", "semanticTokens/full"] {
                editor.result(method, name, &format!("{}^", &text[..end]));
            }
        }
        editor.change(name, text);
    }
    assert!(editor.problems().is_empty());
}

#[test]
fn the_exit_status_tells_whether_it_was_shut_down() {
    for status in [0, 1] {
        let mut editor = Editor::new(&[]);
        if status == 0 {
            assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
            assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32600);
        }
        editor.notify("exit", Value::Null);
        assert_eq!(editor.child.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn a_client_gets_only_what_it_has_declared() {
    let tokens = json!({ "tokenTypes": ["variable", "macro"] });
    let mut editor =
        Editor::declaring(&TOWN, json!({ "hover": { "contentFormat": ["markdown"] }, "semanticTokens": tokens }));
    editor.open("main.intfic");
    assert_eq!(editor.capabilities["renameProvider"], true);
    assert_eq!(town().capabilities["renameProvider"], json!({ "prepareProvider": true }));
    assert_eq!(editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"], json!(["variable"]));
    assert_eq!(editor.result("semanticTokens/full", "main.intfic", "^")["data"], json!([1, 3, 5, 0, 0, 1, 3, 5, 0, 0]));
    assert_eq!(editor.result("documentSymbol", "main.intfic", "^")[0]["location"]["uri"], editor.uri("main.intfic"));
    let hover = editor.result("hover", "main.intfic", "co^ins")["contents"].take();
    assert_eq!(hover["kind"], "markdown");
    assert!(hover["value"].as_str().unwrap().starts_with("    variable coins"));
}

#[test]
fn a_file_on_a_network_share_is_served() {
    let mut editor = Editor::new(&[]);
    for uri in ["file://server/share/a.yack", "file:////server/share/b.yack", "FILE://localhost.example/c.yack"] {
        let document = json!({ "uri": uri, "text": "-> end\n:end\n" });
        editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
        let params = json!({ "textDocument": { "uri": uri }, "position": { "line": 0, "character": 4 } });
        assert_eq!(editor.request("textDocument/definition", params)["result"][0]["uri"], uri);
    }
}
