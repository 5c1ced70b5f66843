//! `raconte export` and `raconte serve`, as far as they can be tested without a browser. `web/test` does the rest.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};

use raconte::Compiler;
use serde_json::Value;

use crate::support::{folder, program, raconte};

const DOOR: &str = ":- porch\nThe door is ajar.\n*- Go in. -> hall\n*- Wait. -> porch\n:- hall\nIt is warm.";
const GALLERY: &str =
    r#"<Scene name="s"><Narrative name="n"><Image path="here.svg"/><Image path="gone.png"/></Narrative></Scene>"#;

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn a_page_is_named_after_its_story_and_is_small() {
    let here = folder(&[("the-oldHouse/main.intfic", DOOR)]);
    let ran = raconte(here.path(), &["export", "the-oldHouse"], "");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    let page = read(here.path().join("the-oldHouse.html"));
    assert!(page.contains("<title>The Old House</title>"));
    assert!(page.len() < 1_300_000, "{} bytes", page.len());
}

#[test]
fn a_page_is_the_same_wherever_it_is_made() {
    let [one, other] = [(); 2].map(|()| {
        let here = folder(&[("door.intfic", DOOR)]);
        raconte(here.path(), &["export", here.path().join("door.intfic").to_str().unwrap()], "");
        read(here.path().join("door.html"))
    });
    assert!(one == other);
}

#[test]
fn no_page_replaces_the_writers_work() {
    let files = [("a.xml", GALLERY), ("here.svg", "<svg/>"), ("a.css", "p {}"), ("unlinked.yack", ":start")];
    let here = folder(&files);
    for (name, text) in files {
        let ran = raconte(here.path(), &["export", "a.xml", "--css", "a.css", "-o", &format!("./{name}")], "");
        assert!(ran.status == 1 && ran.stderr.contains("story's own files"), "{}", ran.stderr);
        assert_eq!(read(here.path().join(name)), text);
    }
}

#[test]
fn a_story_with_errors_leaves_the_last_page_alone() {
    let here = folder(&[("a.intfic", ":- a\nOne.\n:- a\nTwo."), ("a.html", "last")]);
    let ran = raconte(here.path(), &["export", "a.intfic"], "");
    assert!(ran.status == 1 && ran.stderr.contains("a.intfic:3"), "{}", ran.stderr);
    assert_eq!(read(here.path().join("a.html")), "last");
}

#[test]
fn pictures_go_in_and_missing_ones_are_named() {
    let here = folder(&[("a.xml", GALLERY), ("here.svg", "<svg/>")]);
    let ran = raconte(here.path(), &["export", "a.xml"], "");
    assert!(ran.status == 0 && ran.stderr.contains("lacks the picture `gone.png`"), "{}", ran.stderr);
    assert!(read(here.path().join("a.html")).contains(r#"{"here.svg":"data:image/svg+xml;base64,PHN2Zy8+"}"#));
}

struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(folder: &Path, story: &str) -> Self {
        let mut child = program(folder)
            .args(["serve", story, "--port", "0"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, address: line.split('/').nth(2).unwrap().to_owned() }
    }

    fn get_as(&self, host: &str, path: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.get_as(&self.address, path)
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.get(path).1).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn the_preview_answers_only_this_computers_own_names() {
    let here = folder(&[("door.intfic", DOOR)]);
    let server = Server::start(here.path(), "door.intfic");
    assert!(server.address.starts_with("127.0.0.1:"));
    for path in ["/", "/story", "/draft/0"] {
        assert_eq!(server.get_as("localhost:1", path).0, 200);
        for host in ["example.org", "localhost.example.org:80", "127.0.0.1.example.org", "localhost:x@example.org"] {
            assert_eq!(server.get_as(host, path).0, 403, "{host}");
        }
    }
}

#[cfg(unix)]
#[test]
fn the_preview_serves_the_storys_pictures_and_no_other_file() {
    let here = folder(&[("s/a.xml", GALLERY), ("s/here.svg", "<svg/>"), ("s/notes.md", "private"), ("out", "private")]);
    let server = Server::start(here.path(), "s/a.xml");
    let address = server.json("/story")["media"]["here.svg"].as_str().unwrap().to_owned();
    assert_eq!(server.get(&address), (200, "<svg/>".to_owned()));
    std::fs::remove_file(here.path().join("s/here.svg")).unwrap();
    std::os::unix::fs::symlink("../out", here.path().join("s/here.svg")).unwrap();
    for path in [&address, "/notes.md", "/a.xml", "/../out", "/pictures/notes.md", "/pictures/..%2Fout", "/pictures/9"]
    {
        let (status, body) = server.get(path);
        assert!(status >= 400 && !body.contains("private"), "{path}");
    }
}

#[test]
fn the_preview_keeps_the_last_good_version() {
    let here = folder(&[("door.intfic", DOOR), ("new", ":- a\nOne.\n:- a\nTwo.")]);
    let server = Server::start(here.path(), "door.intfic");
    let mut draft = server.json("/draft/0");
    std::fs::rename(here.path().join("new"), here.path().join("door.intfic")).unwrap();
    while draft["problems"][0].is_null() {
        let next = server.json(&format!("/draft/{}", draft["number"]));
        assert_ne!(next["number"], draft["number"], "the save went unnoticed");
        draft = next;
    }
    assert!(draft["problems"][0].as_str().unwrap().contains("door.intfic:3"));
    assert_eq!(server.json("/story")["pack"]["sources"]["files"]["door.intfic"], DOOR);
}

#[test]
fn a_missing_story_or_a_busy_port_is_an_error() {
    let here = folder(&[("door.intfic", DOOR)]);
    let ran = raconte(here.path(), &["serve", "dor.intfic"], "");
    assert!(ran.status == 1 && ran.stderr.contains("door.intfic"), "{}", ran.stderr);
    let server = Server::start(here.path(), "door.intfic");
    let ran = raconte(here.path(), &["serve", "door.intfic", "--port", server.address.split(':').nth(1).unwrap()], "");
    assert!(ran.status == 1 && ran.stderr.contains("--port"), "{}", ran.stderr);
}

#[test]
fn published_sources_have_no_comments_and_keep_their_places() {
    let stories: [&[(&str, &str)]; 3] = [
        &[("a.yack", ":start ; SECRET\n// SECRET\n{\n  n = 1 // SECRET\n}\nann: \"a ; b // c\" # SECRET é\n")],
        &[
            (
                "a.tagd",
                "/* SECRET\nSECRET */\ninfo():\n vocabulary: w.toml\nimport(b)\nroom(r):\n description: a/* SECRET */b",
            ),
            ("b.tagd", "var(v, \"/* c */\") /* SECRET */"),
            ("w.toml", "# SECRET\n"),
        ],
        &[(
            "a.xml",
            "<!-- SECRET --><Scene name='s'><Narrative name='n'><Snippet if='true -- SECRET'>a<!--SECRET-->b \
             <![CDATA[<!-- c -->]]></Snippet><Func>--[=[SECRET\nSECRET]=] userdata.s = '--c' -- SECRET</Func>\
             <Func>-- SECRET<![CDATA[SECRET\nuserdata.n = 1]]></Func></Narrative></Scene>",
        )],
    ];
    for files in stories {
        let compiler = Compiler::new(files.iter().copied().collect::<BTreeMap<_, _>>()).file(files[0].0);
        let story = compiler.compile().unwrap();
        let published: BTreeMap<_, _> = compiler.sources_without_comments(&story).into_iter().collect();
        for (name, text) in files {
            assert_eq!(published[name], text.replace("SECRET", "      ").replace('é', " "));
        }
    }
}
