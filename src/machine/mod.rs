//! What the instructions mean. Play and the checker both run stories through [`step`], which touches nothing
//! but a [`Core`] and the [`World`] that it is given.

mod eval;
mod frames;
mod loops;
mod output;
mod printing;
mod random;
mod state;
mod step;

pub(crate) use eval::{evaluate, holds};
pub(crate) use loops::{Idle, LoopGuard, MOST_STEPS, name_lines};
pub(crate) use output::Said;
pub(crate) use output::{Draft, Glue, Output, Start};
pub(crate) use random::Random;
pub(crate) use state::{Core, Frames, Offered, constant};
pub(crate) use step::{Stop, World, between, chance, step, step_inlined};
