//! Recognising the sandbox in a failed command's output, and telling the model how to ask for more.

use std::path::Path;

use crate::Grant;

const OFFLINE: &[&str] = &[
    "could not resolve",
    "couldn't resolve",
    "dns error",
    "eai_again",
    "enetunreach",
    "enotfound",
    "failure in name resolution",
    "name or service not known",
    "network is unreachable",
    "no such host",
    "unknownhostexception",
];
const REFUSED: &[&str] = &["connection refused", "econnrefused", "couldn't connect to", "failed to connect to"];
const UNWRITABLE: &[&str] = &["read-only file system", "erofs", "device or resource busy", "ebusy"];
const WITHHELD: &[&str] = &[
    "cannot connect to the docker daemon",
    "cannot open display",
    "could not read username",
    "eneedauth",
    "failed to connect to bus",
    "failed to sign the data",
    "host key verification failed",
    "no new privileges",
    "permission denied (publickey",
    "sudo: ",
];
const UNREADABLE: &[&str] = &["permission denied", "eacces", "unsupported file type", "can only add regular files"];
const MISSING: &[&str] = &["no such file or directory", "enoent", "directory nonexistent"];

/// What to tell the model about a failed command, when its output looks like the sandbox's doing.
pub fn explain_failure(output: &str, grant: &Grant) -> Option<&'static str> {
    let lower = output.to_ascii_lowercase();
    let says = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
    let lines_saying = |signs: &'static [&str]| {
        let lines = output.lines().zip(lower.lines());
        lines.filter(move |(_, lower)| signs.iter().any(|sign| lower.contains(sign))).map(|(line, _)| line)
    };
    let is_of_git = |line: &str| [".git/", ".lock'", "repository database"].iter().any(|sign| line.contains(sign));
    let is_of_settings = |line: &str| line.contains("/hooks/") || line.contains("config");
    Some(if !grant.network && says(OFFLINE) {
        "The sandbox has no network. If the command needs it, run it again with access \"network\"."
    } else if grant.read_only && says(UNWRITABLE) {
        "The workspace is read-only while you plan. Write to $TMPDIR, or put this step in the plan."
    } else if !grant.git && lines_saying(UNWRITABLE).any(|line| is_of_git(line) && !is_of_settings(line)) {
        "The sandbox keeps git's folder read-only. To change it, run the command again with access \"git\"."
    } else if says(UNWRITABLE) {
        "The sandbox lets a command change only $TMPDIR and the workspace, less its protected and secret files. \
         If it must change more, run it again with access \"full\"."
    } else if says(WITHHELD) {
        "The sandbox withholds the user's credentials, services and privileges. \
         If the command needs them, run it again with access \"full\"."
    } else if !grant.network && says(REFUSED) {
        "The sandbox reaches only servers that this session's commands started in it. \
         For any other, run the command again with access \"network\"."
    } else if says(UNREADABLE) || lines_saying(MISSING).any(names_a_real_place) {
        "The sandbox hides secret files and most paths outside the workspace. \
         If the command needs one of those, run it again with access \"full\"."
    } else {
        return None;
    })
}

/// Whether the line names an absolute path that exists outside the sandbox, or whose folder does.
fn names_a_real_place(line: &str) -> bool {
    // The first field is the program that complains.
    let complaint = line.split_once(": ").map_or(line, |(_, rest)| rest);
    let paths = complaint.split([':', '\'', '"', '`', '‘', '’']).map(|field| Path::new(field.trim()));
    paths.filter(|path| path.has_root()).any(|path| path.parent().is_some_and(Path::is_dir))
}
