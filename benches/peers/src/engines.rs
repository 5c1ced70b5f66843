//! Each engine, driven through its public interface.

use raconte::{Event, Playthrough};
use yarnspinner::prelude::{Dialogue, DialogueEvent, OptionId, YarnCompiler, YarnFile};
use yarnspinner::runtime::{MemoryVariableStorage, StringTableTextProvider};

pub trait Player {
    /// Hands each line and each option to `read`, up to the next prompt.
    fn read(&mut self, read: &mut dyn FnMut(&str));

    fn choose(&mut self, index: usize);

    /// `false` if the engine cannot save its place.
    fn save_and_restore(&mut self) -> bool;
}

impl Player for Playthrough {
    fn read(&mut self, read: &mut dyn FnMut(&str)) {
        loop {
            match self.next_event().unwrap() {
                Event::Line(line) => read(line.text()),
                Event::Options(options) => return options.iter().for_each(|option| read(option.text())),
                other => panic!("the story has no {other:?}"),
            }
        }
    }

    fn choose(&mut self, index: usize) {
        Playthrough::choose(self, index).unwrap();
    }

    fn save_and_restore(&mut self) -> bool {
        self.restore(&self.save()).unwrap().is_empty()
    }
}

/// The compiled story, as JSON.
pub fn compile_ink(source: &str) -> String {
    let options = bladeink_compiler::CompilerOptions { count_all_visits: false, ..Default::default() };
    bladeink_compiler::Compiler::with_options(options).compile(source).unwrap()
}

impl Player for bladeink::story::Story {
    fn read(&mut self, read: &mut dyn FnMut(&str)) {
        while self.can_continue() {
            Some(self.cont().unwrap().trim_end()).filter(|line| !line.is_empty()).into_iter().for_each(&mut *read);
        }
        self.get_current_choices().iter().for_each(|choice| read(&choice.text));
    }

    fn choose(&mut self, index: usize) {
        self.choose_choice_index(index).unwrap();
    }

    fn save_and_restore(&mut self) -> bool {
        self.load_state(&self.save_state().unwrap()).is_ok()
    }
}

pub fn compile_yarn(source: &str) -> Dialogue {
    let file = YarnFile { file_name: "story.yarn".into(), source: source.into() };
    let compiled = YarnCompiler::new().add_file(file).compile().unwrap();
    let mut texts = StringTableTextProvider::new();
    texts.extend_base_language(compiled.string_table.into_iter().map(|(id, line)| (id, line.text)));
    let mut dialogue = Dialogue::new(Box::new(MemoryVariableStorage::new()), Box::new(texts));
    dialogue.add_program(compiled.program.unwrap()).set_node("Start").unwrap();
    dialogue
}

impl Player for Dialogue {
    fn read(&mut self, read: &mut dyn FnMut(&str)) {
        while !self.is_waiting_for_option_selection() {
            for event in self.continue_().unwrap() {
                match event {
                    DialogueEvent::Line(line) => read(&line.text),
                    DialogueEvent::Options(options) => options.iter().for_each(|option| read(&option.line.text)),
                    _ => {}
                }
            }
        }
    }

    fn choose(&mut self, index: usize) {
        self.set_selected_option(OptionId(index)).unwrap();
    }

    fn save_and_restore(&mut self) -> bool {
        false
    }
}
