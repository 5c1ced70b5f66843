//! Playing by callbacks.

use crate::{Cue, Error, Event, Line, Playthrough};

/// What [`run`] tells a game.
pub trait Talk {
    /// An actor speaks. The line has the speaker, the words, the animation tags and the id.
    fn say(&mut self, line: Line<'_>);

    /// All speech is to be cut short.
    fn shut_up(&mut self) {}

    /// Any other event but a prompt or the end: a pause, a wait, a call that nothing is bound to.
    fn other(&mut self, _event: Event<'_>) {}
}

/// Plays up to the next prompt or the end, and gives that event. It never waits: pauses go to [`Talk::other`].
///
/// ```
/// use raconte::yack::{Talk, run};
/// use raconte::{Event, Line, Playthrough, Story};
///
/// struct Subtitles(Vec<String>);
///
/// impl Talk for Subtitles {
///     fn say(&mut self, line: Line<'_>) {
///         self.0.push(line.text().to_owned());
///     }
/// }
///
/// let story = Story::from_sources([("tea.yack", ":start\nada: \"Tea?\"\n1 \"Please.\" -> exit")])?;
/// let (mut play, mut subtitles) = (Playthrough::new(&story), Subtitles(Vec::new()));
/// while let Event::Options(_) = run(&mut play, &mut subtitles)? {
///     play.choose(0)?;
/// }
/// assert_eq!(subtitles.0, ["Tea?", "Please."]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run<'p>(play: &'p mut Playthrough, talk: &mut (impl Talk + ?Sized)) -> Result<Event<'p>, Error> {
    loop {
        match play.next_event()? {
            Event::Line(line) => talk.say(line),
            Event::Cue(Cue::ShutUp) => talk.shut_up(),
            Event::Options(_) | Event::Input(_) | Event::End => break,
            event => talk.other(event),
        }
    }
    // At a prompt and at the end, a playthrough gives the same event again.
    play.next_event()
}
