//! Tests of yack.
