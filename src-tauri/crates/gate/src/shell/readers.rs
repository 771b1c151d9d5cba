//! The built-in rules for commands that only read the workspace, which stand in where there is no sandbox.
//!
//! Each program has a list of options, none of which writes, runs something, follows links or names a file. Nothing
//! here prints the files of a folder, which could hold secrets. git is absent: a repository's settings can run code.

use super::{Call, Dialect, Files, Form, Script, among};
use crate::Policy;

/// Each with its one-letter options.
const POSIX: &[(&str, &str)] = &[
    ("pwd true cd", ""),
    ("echo", "neE"),
    ("ls", "aAdFhilnprRsSt"),
    ("cat", "AbEnsTv"),
    ("head tail", "cnq"),
    ("wc", "clLmw"),
    ("nl", "ba"),
    ("stat", ""),
    ("grep", "ABCcEeFHhiLlmnoqsvwx"),
    ("sort", "fhknruV"),
    ("cut", "cdfs"),
];
const FIND_TESTS: &str =
    "-name -iname -path -ipath -type -maxdepth -mindepth -size -empty -mtime -not -o -a -prune -print";
/// Each with its parameters, and whether it may take its input from a pipe, which can carry files.
const POWERSHELL: &[(&str, &str, bool)] = &[
    ("get-location write-output set-location", "", false),
    ("get-childitem", "-path -literalpath -name -force -file -directory", false),
    ("get-content", "-path -literalpath -totalcount -head -first -tail -raw -encoding", false),
    ("test-path", "-path -literalpath -pathtype", false),
    ("select-string", "-path -pattern -simplematch -casesensitive -notmatch -context", false),
    ("select-object", "-first -last -skip -unique", true),
    ("sort-object", "-descending -unique", true),
    ("measure-object", "-line -word -character", true),
];

pub(crate) fn is_reader(policy: &Policy, script: &Script, files: &Files, index: usize) -> bool {
    let call = &script.calls[index];
    let Some(named) = files.by_call[index].clone() else { return false };
    let inside = |path| policy.holds(path) || workspace::is_within(policy.saved_output, path);
    let is_bare = !call.words[0].text.contains(['/', '\\', '.', '@']);
    // A shell settles the `..` of a `cd` by spelling, where the system follows links.
    let goes_up = among("cd set-location", &call.program())
        && !matches!(call.arguments(), [folder] if folder.form == Form::Literal && !folder.text.contains(".."));
    let lists_denied = policy.rules.has_read_denials() && (call.program() == "find" || call.has_letter('R'));
    let known = match call.dialect {
        Dialect::Posix => is_posix_reader(call) && !lists_denied,
        Dialect::PowerShell => is_cmdlet_reader(call, script.calls[..index].last()),
        Dialect::Cmd => false,
    };
    known && is_bare && !goes_up && !call.has("-") && files.named[named].iter().all(|named| inside(&named.path))
}

fn is_posix_reader(call: &Call) -> bool {
    let program = call.program();
    let mut options = call.arguments().iter().filter(|word| word.is_option());
    match (&*program, call.arguments()) {
        ("find", _) => options.all(|option| among(FIND_TESTS, &option.text)),
        // Its second operand is a file to write.
        ("uniq", arguments) => arguments.iter().all(|word| among("-c -d -u -i", &word.text)),
        ("sed", [quiet, lines, files @ ..]) => {
            let is_range = |range: &str| range.chars().all(|c| c.is_ascii_digit() || ",$".contains(c));
            quiet.text == "-n"
                && lines.text.strip_suffix('p').is_some_and(is_range)
                && !files.iter().any(|file| file.is_option())
        }
        _ => POSIX.iter().find(|(names, _)| among(names, &program)).is_some_and(|(_, letters)| {
            let known = |c: char| letters.contains(c) || c.is_ascii_digit() || ",:".contains(c);
            options.all(|option| option.text.chars().skip(1).all(known))
        }),
    }
}

fn is_cmdlet_reader(call: &Call, previous: Option<&Call>) -> bool {
    let program = call.program();
    let Some((_, parameters, filters)) = POWERSHELL.iter().find(|(names, ..)| among(names, &program)) else {
        return false;
    };
    let searches_text = program == "select-string" && previous.is_some_and(|source| source.program() == "get-content");
    // `env:` and `HKCU:` are drives too, and `C:name` starts from a folder that is not known.
    let names_drive =
        |text: &str| text.match_indices(':').any(|(at, _)| at != 1 || !text[2..].starts_with(['/', '\\']));
    (!call.piped || *filters || searches_text)
        && call.arguments().iter().all(|word| match word.is_option() {
            true => among(parameters, &word.text.to_lowercase()),
            false => !names_drive(&word.text),
        })
}
