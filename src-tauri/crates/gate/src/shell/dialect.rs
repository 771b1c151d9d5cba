//! The shells, and the names that each has for a program.

use super::among;

/// Each cmdlet with its aliases, and cmd's words for the same thing.
const CMDLETS: &[(&str, &str)] = &[
    ("add-content", "ac"),
    ("clear-content", "clc"),
    ("copy-item", "cp copy cpi"),
    ("get-childitem", "ls dir gci"),
    ("get-content", "cat gc type"),
    ("get-location", "pwd gl"),
    ("invoke-command", "icm"),
    ("invoke-expression", "iex"),
    ("invoke-restmethod", "irm"),
    ("invoke-webrequest", "iwr"),
    ("measure-object", "measure"),
    ("move-item", "mv move mi"),
    ("new-item", "ni mkdir md"),
    ("push-location", "pushd"),
    ("remove-item", "rm del erase rd ri rmdir"),
    ("rename-item", "ren rni"),
    ("select-object", "select"),
    ("select-string", "sls"),
    ("set-location", "cd chdir sl"),
    ("sort-object", "sort"),
    ("start-process", "start saps"),
    ("stop-process", "kill spps"),
    ("tee-object", "tee"),
    ("write-output", "echo write"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dialect {
    Posix,
    PowerShell,
    /// Never understood.
    Cmd,
}

impl Dialect {
    pub(super) fn of(shell: &str) -> Self {
        match shell {
            "bash" | "sh" => Self::Posix,
            _ if shell.contains("PowerShell") => Self::PowerShell,
            _ => Self::Cmd,
        }
    }

    pub(super) fn escape(self) -> char {
        match self {
            Self::Posix => '\\',
            Self::PowerShell => '`',
            Self::Cmd => '^',
        }
    }

    /// The program that a command's first word stands for, without its folder, extension or alias.
    pub(crate) fn program(self, word: &str) -> String {
        if self == Self::Posix {
            return word.rsplit('/').next().unwrap_or(word).into();
        }
        let name = word.rsplit(['/', '\\']).next().unwrap_or(word).trim_start_matches('@').to_lowercase();
        let name = [".exe", ".cmd", ".bat", ".com"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
        CMDLETS.iter().find(|(_, aliases)| among(aliases, name)).map_or(name, |(cmdlet, _)| cmdlet).into()
    }
}
