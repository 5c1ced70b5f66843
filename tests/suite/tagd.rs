//! Tests of tagd.
