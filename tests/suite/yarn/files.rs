use raconte::{Compiler, Story};

use super::node;
use crate::support::{diagnostics, folder, played};

const START: &str = "title: Start\n---\n<<jump Far>>\n===\n";
const FAR: &str = "title: Far\n---\nFar.\n===\n";

#[test]
fn a_folder_is_its_project_or_all_its_scripts() {
    let scripts = [("story.yarn", START), ("sub/far.YARN", FAR), ("old~/far.yarn", FAR), ("licence.txt", "Free.")];
    assert_eq!(played(&Story::open(folder(&scripts).path()).unwrap(), &[]), "Far.\n[end]");
    for project in [
        r#"{"sourceFiles": ["./*.yarn", "..\\shared\\**\\*.yarn"]}"#,
        r#"{"sourceFiles": ["**.yarn", "../shared/"]}"#,
        r#"{"sourceFiles": ["../**/*.yarn"], "excludeFiles": ["../X*"]}"#,
    ] {
        let home = folder(&[
            ("a [1]/p.yarnproject", project),
            ("a [1]/s.yarn", START),
            ("shared/f.yarn", FAR),
            ("x.yarn", FAR),
        ]);
        assert_eq!(played(&Story::open(home.path()).unwrap(), &[]), "Far.\n[end]");
        let alone = Story::open(home.path().join("a [1]")).map(|story| story.warnings().to_vec());
        assert!(alone.unwrap_or_else(|error| error.diagnostics().to_vec())[0].to_string().contains("project"));
    }
}

#[test]
fn a_folder_of_two_projects_is_refused() {
    let home = folder(&[("a.yarnproject", ""), ("b/b.yarnproject", ""), ("s.yarn", FAR)]);
    assert!(Story::open(home.path()).unwrap_err().to_string().contains("a.yarnproject, b/b.yarnproject"));
}

#[test]
fn a_project_that_is_no_json_is_all_files_below_it() {
    for project in ["", "title: Program\n---\n<<declare $a = 1>>\n===\n"] {
        let home = folder(&[("p.yarnproject", project), ("s.yarn", START), ("deep/f.yarn", FAR)]);
        let story = Story::open(home.path().join("p.yarnproject")).unwrap();
        assert_eq!((played(&story, &[]), story.warnings().len()), ("Far.\n[end]".into(), 0));
    }
    assert!(diagnostics(&[("p.yarnproject", "{\"a\": 1 \"b\": 2}"), ("f.yarn", FAR)]).contains("This is not JSON"));
}

#[test]
fn any_of_a_storys_files_leads_to_its_nodes() {
    let home = folder(&[
        ("main.intfic", ":- a\n*- A -> a.yarn#Start\n*- B -> b.yarn#Far"),
        ("a.yarn", START),
        ("b.yarn", FAR),
    ]);
    let story = Story::open(home.path()).unwrap();
    assert!(story.warnings().is_empty());
    assert!(["1", "2"].iter().all(|input| played(&story, &[input]).ends_with("Far.\n[end]")));
    let named = Compiler::for_paths(["a.yarn", "b.yarn"].map(|name| home.path().join(name))).unwrap();
    assert_eq!(played(&named.start("b.yarn#Far").compile().unwrap(), &[]), "Far.\n[end]");
}

#[test]
fn a_translation_is_keyed_by_line_id_and_has_its_own_plurals() {
    let marker = r#"[plural value={0} one="one" other="many"/]"#;
    let source = node(&format!("Ada: Hello. #line:a1\nAda: Hello. #shadow:a1\n{marker} #line:a2\n{marker}!"));
    let entry = |id: &str, from: &str, to: &str| format!("msgctxt {id:?}\nmsgid {from:?}\nmsgstr {to:?}\n\n");
    let po = "msgid \"\"\nmsgstr \"Language: fr\\n\"\n\n".to_owned()
        + &entry("line:a1", "Hello.", "Bonjour.")
        + &entry("line:a2", marker, r#"[plural value={0} one="un" other="des"/]"#);
    let compiler = Compiler::new(std::collections::BTreeMap::from([("a.yarn", source)])).file("a.yarn");
    let story = compiler.translation("fr.po", &po).compile().unwrap();
    assert_eq!(played(&story, &[]), "Ada: Bonjour.\nAda: Bonjour.\nun\nmany!\n[end]");
}
