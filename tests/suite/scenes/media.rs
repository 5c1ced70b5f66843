//! Music, sounds, emphasis and typed text.

use raconte::{Compiler, Event, Playthrough};

use crate::support::{diagnostics, story, turn};

fn scene(items: &str) -> String {
    format!(r#"<Scene name="a"><Narrative name="b">{items}</Narrative></Scene>"#)
}

fn next_markup(play: &mut Playthrough) -> (String, Vec<(String, String)>) {
    let Event::Line(line) = play.next_event().unwrap() else { panic!("no line") };
    let ranges = line.markup().iter().map(|markup| (markup.name.clone(), line.text()[markup.range.clone()].to_owned()));
    (line.text().to_owned(), ranges.collect())
}

fn owned(ranges: &[(&str, &str)]) -> Vec<(String, String)> {
    ranges.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())).collect()
}

#[test]
fn emphasis_becomes_ranges_and_typed_tags_stay_text() {
    let source = scene(
        r#"<Input variable="userdata.name"/>
        <Snippet>Déjà <B>vu, <i>${userdata.name}</i></B>!<br/>Go.</Snippet>
        <Snippet>&lt;b>Plain&lt;/b></Snippet>"#,
    );
    let mut play = Playthrough::new(&story("a.xml", &source));
    turn(&mut play);
    play.answer("</i><u>Al").unwrap();
    let ranges = owned(&[("b", "vu, </i><u>Al"), ("i", "</i><u>Al")]);
    assert_eq!(next_markup(&mut play), ("Déjà vu, </i><u>Al!\nGo.".to_owned(), ranges));
    assert_eq!(next_markup(&mut play), ("<b>Plain</b>".to_owned(), Vec::new()));
}

#[test]
fn a_translation_places_its_own_emphasis() {
    let source = scene("<Snippet>A <i>red</i> door.</Snippet>");
    let entry = story("a.xml", &source).strings().next().unwrap();
    let po = format!("msgctxt \"{}\"\nmsgid \"{}\"\nmsgstr \"Une porte <i>rouge</i>.\"\n", entry.id, entry.text);
    let files = std::collections::BTreeMap::from([("a.xml", source.as_str())]);
    let french = Compiler::new(files).file("a.xml").translation("fr.po", &po).compile().unwrap();
    assert_eq!(next_markup(&mut Playthrough::new(&french)), ("Une porte rouge.".to_owned(), owned(&[("i", "rouge")])));
}

#[test]
fn music_is_saved_and_undone_and_sounds_are_not() {
    let menu = r#"<Choice><Option text="On"/></Choice>"#;
    let source =
        scene(&format!(r#"{menu}<Music path="a.ogg"/><Sound path="s.ogg"/>{menu}<Music path="b.ogg"/>{menu}"#));
    let story = story("a.xml", &source);
    assert_eq!(story.sounds().collect::<Vec<_>>(), ["a.ogg", "b.ogg", "s.ogg"]);
    let mut play = Playthrough::new(&story);
    turn(&mut play);
    play.choose(0).unwrap();
    assert_eq!(turn(&mut play), ["[music: a.ogg]", "[sound: s.ogg]", "1) On"]);

    let mut loaded = Playthrough::new(&story);
    loaded.restore(&play.save()).unwrap();
    assert_eq!(turn(&mut loaded), ["[music: a.ogg]", "1) On"]);

    play.choose(0).unwrap();
    turn(&mut play);
    play.undo();
    assert_eq!(turn(&mut play), ["[music: a.ogg]", "1) On"]);
    play.undo();
    assert_eq!(turn(&mut play), ["[music: stop]", "1) On"]);
}

#[test]
fn faults_have_places_and_hints() {
    let source = scene(
        r#"
        <Music/><Music operation="halt"/><Sound path="../a.ogg"/><Sound path="gone.ogg"/>
        <Input/><Input variable="my name"/>
        <Snippet><b class="x">Loud</b> <i><Goto next="b"/></i></Snippet>
        <Func>x = <b>1</b></Func>"#,
    );
    insta::assert_snapshot!(diagnostics(&[("a.xml", &source)]));
}
