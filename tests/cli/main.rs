//! The real `tiller`, with real files, processes and sockets. Only the model is scripted.

mod approvals;
mod attachments;
mod bad_input;
mod commands;
mod compaction;
mod copies;
mod instructions;
mod keys;
mod kills;
mod limits;
mod output;
mod plan_mode;
mod profiles;
mod prompt;
mod proxy;
mod random_sessions;
mod reviewer;
mod rewind;
mod rules;
mod sandbox;
mod serve;
mod sessions;
mod settings;
mod steering;
mod storage;
mod tools;

use serde_json::Value;

/// Commands that mean the same in bash, PowerShell and cmd, or that are spelled for the system.
mod command {
    /// Adds a line to `ran.txt`.
    pub(crate) const LEAVE_MARK: &str = "echo ran >> ran.txt";
    pub(crate) const HANG: &str = if cfg!(windows) { "ping -n 600 127.0.0.1" } else { "sleep 600" };
    pub(crate) const LIST_VARIABLES: &str = if cfg!(windows) { "cmd /c set" } else { "env" };

    /// Leaves its mark, then hangs.
    pub(crate) fn mark_and_hang() -> String {
        if cfg!(windows) { format!("cmd /c \"{LEAVE_MARK} & {HANG}\"") } else { format!("{LEAVE_MARK}; {HANG}") }
    }

    pub(crate) fn await_mark(rig: &tiller_tests::Rig) {
        tiller_tests::until("the command's mark", || {
            (rig.has("ran.txt") && !rig.read("ran.txt").is_empty()).then_some(())
        });
    }

    pub(crate) fn print(file: &str) -> String {
        format!("{} {file}", if cfg!(windows) { "type" } else { "cat" })
    }
}

/// A GIF of one black pixel.
const PICTURE: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0;";

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

/// One field of each object in an array.
#[track_caller]
fn column(rows: &Value, field: &str) -> Vec<Value> {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

/// Numbered lines of 50 bytes.
fn lines(label: &str, count: usize) -> String {
    (1..=count).map(|number| format!("{:.<49}\n", format!("{label} line {number} "))).collect()
}
