//! Runs the instructions that write to the [output](super::Output), and decides when a line is whole.

use super::eval::{Failure, write_value};
use super::output::Said;
use super::state::Core;
use crate::story::{Addr, Compiled, LineId, Out, Piece, Text};

/// Gives the line that the instruction at `at` has ended. If that line was being held, the instruction has done
/// nothing else, and runs again.
#[inline(never)]
pub(super) fn print(story: &Compiled, core: &mut Core, at: Addr, out: Out) -> Result<Option<Said>, Box<Failure>> {
    let output = &mut core.output;
    match out {
        Out::Append(line, part) => return append(story, core, at, line, part),
        Out::Glue => output.glue(),
        Out::Break => {
            output.line_break();
            // The end of a function takes back the break after its last line.
            if output.is_holding()
                && !output.is_capturing()
                && output.functions.is_empty()
                && !story.glue_may_follow(at)
            {
                return Ok(output.take_line(story));
            }
        }
        Out::Capture => output.begin_capture(),
        Out::Tag if output.is_ended_by_tag() => return Ok(line_before(story, core, at)),
        Out::Tag => {
            let tag = output.end_capture();
            output.tag(&tag.text)?;
        }
        Out::Enter => output.enter_function(),
        Out::Leave => output.leave_function(),
    }
    Ok(None)
}

/// Ends the line in the output. If there is one, the instruction at `at` runs again once it has been given out.
pub(super) fn line_before(story: &Compiled, core: &mut Core, at: Addr) -> Option<Said> {
    core.next = at;
    core.output.take_line(story)
}

fn append(story: &Compiled, core: &mut Core, at: Addr, line: LineId, part: u32) -> Result<Option<Said>, Box<Failure>> {
    let (pieces, is_last) = match story[line].text {
        Text::Constant(words) => (&[Piece::Words(words)][..], true),
        Text::Computed(template) => story[template].part(part),
    };
    let mut written = String::new();
    for &piece in pieces {
        let text = match (piece, story[line].text) {
            (Piece::Words(words), _) => &story[words],
            (Piece::Value { value, .. }, Text::Computed(template)) => {
                written.clear();
                write_value(story, core, template, value, &mut written)?;
                &written
            }
            (Piece::Value { .. } | Piece::Gap { .. }, _) => continue,
        };
        // Only blanks have been appended so far, and they go with the held line.
        if core.output.is_ended_by(text) {
            return Ok(line_before(story, core, at));
        }
        core.output.append(text, line)?;
    }
    for tag in if is_last { story[line].tags() } else { &[] } {
        if core.output.is_ended_by(tag) {
            return Ok(line_before(story, core, at));
        }
        core.output.tag(tag)?;
    }
    Ok(None)
}
