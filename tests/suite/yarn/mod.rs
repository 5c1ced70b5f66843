//! Yarn beyond its transcripts.

mod plans;
