//! The C interface of raconte. `cbindgen.toml` has the rules of ownership, which head the generated header.
//!
//! # Safety
//!
//! Every pointer is null or valid for what its type says, and every string ends in NUL.

mod asking;
mod event;
mod play;
mod status;
mod story;
mod value;
