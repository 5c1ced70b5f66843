//! Transcripts: playthroughs, written down.
