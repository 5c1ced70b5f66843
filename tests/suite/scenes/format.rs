//! The markup, its names, and what is said of its faults.

use raconte::Story;

use super::{narrative, shown};
use crate::support::{diagnostics, played, story};

fn faults(source: &str) -> String {
    diagnostics(&[("story.xml", source)])
}

#[test]
fn every_error_is_reported_in_one_run() {
    insta::assert_snapshot!(faults(
        r#"<Scenes>
  <Scene name="house" default="hal">
    <Narrative name="hall">
      Loose words.
      <Snipet>Hello.</Snipet>
      <Snippet>Hello, <q>you</q>.</Snippet>
      <Option text="Stray"/>
      <Snippet text="One." TEXT="Two." cut="yes">Three.</Snippet>
      <Heading timeout_ms="-1"/>
      <Thumbnail location="rigth"/>
      <Thumbnail operation="fade"/>
      <Image path="/etc/x.png"/><Image path="img\x.png"/>
      <Choice/>
      <Goto/>
      <Snippet>${userdata.coins</Snippet>
      <Snippet>${} ${1) + (2}</Snippet>
      <Snippet
        if="userdata.coins != 2">At the line of the tag.</Snippet>
      <Snippet if="userdata.coins = 2">${“curly”}</Snippet>
      <Func>
        if userdata.coins then
          userdata.coins = 1
      </Func>
    </Narrative>
    <Narrative name="a/b"/>
  </Scene>
  <Scene name="house"/>
</Scenes>"#
    ));
}

#[test]
fn warnings_leave_the_story_playable() {
    let main = r##"<Scene name="house">
  <Narrative name="hall">
    <Func>function open_gate() userdata.open = true end local function used() end used()</Func>
    <Snippet speeker="Ida" color="grene" image="hal.png">Hello.</Snippet>
    <Snippet color="#38c"/><Snippet color="RebeccaPurple"/><Snippet color="38c"/>
    <Choice><Option text="Down" next="celar"/><Option text="Out" next="more.xml"/></Choice>
  </Narrative>
  <Narrative name="cellar"/>
  <Narrative name="attic"/>
</Scene>"##;
    let more = r#"<Scene name="house"><Narrative name="yard"><Goto next="story.xml#attic"/></Narrative></Scene>"#;
    let files = [("story.xml", main), ("more.xml", more), ("hall.png", "")];
    assert!(Story::from_sources(files).is_ok());
    insta::assert_snapshot!(diagnostics(&files));
}

#[test]
fn malformed_xml_is_explained() {
    let files = [
        "",
        "<!DOCTYPE Scene>\n<Scene/>",
        "<Scene name='s'>\n<Narrative name='n'>\n<Image path='a.png'>\n</Narrative></Scene>",
        "<Scene name='s'>\n<Narrative name='n'>\n",
        "<Scene name=“s”/>",
        "<Scene name=s/>",
        "<Scene name='a'/>\n<Scene name='b'/>",
        "<Scene>\n<Snippet if='a < b'/></Scene>",
        "<Scene>\n<Func>x = a < b</Func></Scene>",
        "<Scene>\n<Snippet>Salt & pepper</Snippet></Scene>",
        "<Scene>\n<Snippet>A&nbsp;B</Snippet></Scene>",
        "<Scene>\n<!-- never closed </Scene>",
        "<Scene></scene>",
        "<Narrative name='n'/>",
    ];
    insta::assert_snapshot!(files.map(faults).join("\n\n"));
}

#[test]
fn a_file_cut_anywhere_is_an_error_and_no_panic() {
    let whole = "<?xml version='1.0'?><!-- é --><Scene name='é' x:y='é'\u{a0}><Narrative name='n'>\u{a0}\
        <Snippet speaker='&#233;'>é<![CDATA[${'é'}]]>&amp;</Snippet></Narrative></Scene>";
    assert_eq!(played(&story("story.xml", whole), &[]), "é: éé&\n[end]");
    for (at, c) in whole.char_indices() {
        assert!(Story::from_sources([("story.xml", &whole[..at])]).is_err(), "{at}");
        // Whatever is said of this, it must be said without a panic.
        faults(&[&whole[..at], &whole[at + c.len_utf8()..]].concat());
    }
}

#[test]
fn huge_markup_is_refused() {
    assert!(faults(&"<a>".repeat(100_000)).contains("nested over 100 deep"));
    let attributes: String = (0..100_000).map(|n| format!(" a{n}=''\n")).collect();
    assert!(faults(&format!("<Scene{attributes}/>")).contains("over 100 attributes"));
    assert!(
        faults(&narrative(&format!("<Snippet>{}</Snippet>", "${1}".repeat(2000)))).contains("over 1000 expressions")
    );
}

#[test]
fn a_bare_name_is_of_its_own_scene_and_else_a_scene() {
    let source = |next: &str| {
        format!(
            "<Scenes><Scene name='one'><Narrative name='start'><Goto next='two/start'/></Narrative>
               <Narrative name='three'><Snippet>one/three</Snippet></Narrative><Narrative name='secret'/></Scene>
             <Scene name='two'><Narrative name='start'><Goto next='{next}'/></Narrative>
               <Narrative name='a.txt'><Snippet>two/a.txt</Snippet></Narrative></Scene>
             <Scene name='three' default='cafe\u{301}'><Narrative name='x'/>
               <Narrative name='café'><Snippet>three/café</Snippet></Narrative></Scene></Scenes>"
        )
    };
    let reached = |next: &str| played(&story("story.xml", &source(next)), &[]);
    assert_eq!(reached("three"), "three/café\n[end]");
    assert_eq!(reached("one/three"), "one/three\n[end]");
    assert_eq!(reached("a.txt"), "two/a.txt\n[end]");
    assert_eq!(reached("secret"), "[error: story.xml:3: I can't find a narrative called `two/secret`.]");
}

#[test]
fn a_lua_error_is_at_its_line_of_the_file() {
    let line = |items: &str| shown(items).split(':').nth(2).unwrap().to_owned();
    assert_eq!(line("<Func\n>local a = 1\n<!-- two\nlines -->\nlocal b = a.x</Func>"), "5");
    assert_eq!(line("<Func>local a = 1&#10;&#10;local b = [[\n]]\nerror({})</Func>"), "3");
    assert_eq!(line("<Func>\nuserdata.a = 1\nuserdata.b = userdata.c + 1</Func>"), "3");
    assert_eq!(line("<Func>\nlocal function f()\nerror('x', 0)\nend\nf()</Func>"), "3");
    assert_eq!(line("<Func>\npcall(function()\nstring.rep('x', 1e9)\nend)</Func>"), "3");
    assert_eq!(line("\n<Func\ncode='local a\nerror(1)'/>"), "2");
    assert_eq!(line("\n<Snippet>\n\n${userdata.a.b}</Snippet>"), "2");
}

#[test]
fn errors_in_play_say_what_to_do() {
    let errors =
        ["${userdata.coins + 1}", "${os.time()}", "${tostrng(1)}", "${userdata.bag}", "${print}"].map(|text| {
            let story = story(
                "story.xml",
                &narrative(&format!("<Func>userdata.bag = {{}}</Func>\n<Snippet>{text}</Snippet>\n")),
            );
            raconte::Playthrough::with_seed(&story, 1).next_event().unwrap_err().to_string()
        });
    insta::assert_snapshot!(errors.join("\n\n"));
}

#[test]
fn a_global_that_was_meant_to_last_is_explained() {
    let story = story("story.xml", &narrative("<Func>coins = 3</Func><Snippet if='coins > 2'>Rich.</Snippet>"));
    let error = raconte::Playthrough::with_seed(&story, 1).next_event().unwrap_err();
    assert!(error.to_string().contains("write it as `userdata.coins`"), "{error}");
}

#[test]
fn no_break_spaces_are_spaces_except_within_prose() {
    let items = "~<Func>~userdata.a~=~#'~'~</Func>\n~<Snippet~if='userdata.a~==~2'>\n~~One~two~\n~${userdata.a}&#160;\n</Snippet>";
    assert_eq!(shown(&items.replace('~', "\u{a0}")), "One\u{a0}two 2\u{a0}\n[end]");
}

#[test]
fn a_skipped_element_evaluates_nothing_and_the_rest_goes_from_left_to_right() {
    let items = "<Snippet if='false' speaker='${error()}'>${error()}</Snippet>\
        <Choice><Option if='nil'>${error()}</Option></Choice>\
        <Func>math.randomseed(3) userdata.a, userdata.b = math.random(1e9), math.random(1e9) math.randomseed(3)</Func>\
        <Snippet speaker='${math.random(1e9) == userdata.a}' if='0'>${math.random(1e9) == userdata.b} $$${x}</Snippet>";
    assert_eq!(shown(items), "true: true $${x}\n[end]");
}

#[cfg(unix)]
#[test]
fn a_picture_may_not_be_a_link_out_of_the_folder() {
    let folder = crate::support::folder(&[("in/story.xml", &narrative("<Image path='a.png'/>")), ("out.png", "")]);
    std::os::unix::fs::symlink(folder.path().join("out.png"), folder.path().join("in/a.png")).unwrap();
    let error = Story::open(folder.path().join("in")).unwrap_err().to_string();
    assert!(error.contains("`a.png` leads out of the story's folder"), "{error}");
}
