//! Yarn beyond its transcripts.

mod checking;
mod faults;
mod files;
mod host;
mod limits;
mod plans;

/// A story of one node.
fn node(body: &str) -> String {
    format!("title: Start\n---\n{body}\n===\n")
}
