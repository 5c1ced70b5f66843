//! A frame loop that holds two conversations, with functions bound and a save between them.

use std::error::Error;
use std::sync::{Arc, Mutex};

use raconte::{Cue, Event, Playthrough, Story, Value};

const FRAMES_A_SECOND: f64 = 10.0;

const SMITH: &str = r#"
:start
smith: "{wipe_brow}New in town?" [onceever]
smith: "Back so soon?" [carries("sword")]
1 "A sword, please." -> sword [gold >= 5] [!carries("sword")]
2 "Just warming my hands." -> exit
:sword
!gold -= 5
!give("sword")
pause 0.5
smith: $"That leaves you " + gold + " in gold."
"#;

fn main() -> Result<(), Box<dyn Error>> {
    let story = Story::from_sources([("smith.yack", SMITH)])?;
    let inventory = Arc::new(Mutex::new(Vec::new()));

    let mut play = playthrough(&story, &inventory);
    play.set_variable("gold", 8)?;
    converse(&mut play)?;
    let save = play.save();

    println!("-- the next day --");
    let mut play = playthrough(&story, &inventory);
    play.restore(&save)?;
    play.begin("smith.yack#start")?;
    converse(&mut play)
}

fn playthrough(story: &Story, inventory: &Arc<Mutex<Vec<Value>>>) -> Playthrough {
    let mut play = Playthrough::new(story);
    let items = Arc::clone(inventory);
    play.bind("give", move |arguments| {
        items.lock().map_err(|error| error.to_string())?.extend_from_slice(arguments);
        Ok(Value::Null)
    });
    let items = Arc::clone(inventory);
    play.bind("carries", move |arguments| {
        let wanted = arguments.first().ok_or("Say which item.")?;
        Ok(items.lock().map_err(|error| error.to_string())?.contains(wanted).into())
    });
    play
}

/// Pulls at most one event a frame, and none while a line or a pause lasts.
fn converse(play: &mut Playthrough) -> Result<(), Box<dyn Error>> {
    let mut busy_until = 0;
    for frame in 0.. {
        if frame < busy_until {
            continue;
        }
        match play.next_event()? {
            Event::Line(line) => {
                println!("{frame:3} {}: {} {:?}", line.speaker().unwrap_or(""), line.text(), line.tags());
                busy_until = frame + line.text().len();
            }
            Event::Cue(Cue::Pause(time)) => busy_until = frame + (time.as_secs_f64() * FRAMES_A_SECOND) as usize,
            Event::Options(options) => {
                options.iter().for_each(|option| println!("    * {}", option.text()));
                // A real game draws these in every frame, until one is clicked.
                play.choose(0)?;
            }
            Event::End => break,
            _ => {}
        }
    }
    Ok(())
}
