//! yack dialogs as syntax, and a runner for hosts that prefer callbacks.
