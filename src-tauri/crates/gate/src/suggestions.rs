//! Narrow allow rules to offer with a question. None is offered for a wrapper, an interpreter without its script, a
//! program that destroys things, a protected path, Tiller's home, or a folder that holds the user's home or workspace.

use std::path::Path;

use protocol::Access;
use workspace::{display, is_within};

use crate::{
    Policy,
    rules::{Need, Use},
    shell::{Call, Form, Word, among, is_wrapper, runner_words},
};

const MAX_RULES: usize = 5;
const MAX_WORDS: usize = 8;

const INTERPRETERS: &str = "sh bash dash zsh ksh fish pwsh powershell cmd python py pypy node nodejs deno bun tsx \
    ts-node ruby perl php lua rscript julia java source .";
/// These destroy things, or run whatever their further arguments say.
const NEVER: &str = "rm rmdir unlink shred dd truncate mkfs chmod chown kill pkill killall remove-item stop-process \
    start-process invoke-expression invoke-command eval trap alias su ssh awk gawk sed find";
/// Subcommands that only choose among further subcommands.
const GROUPS: &str = "run run-script compose pip tool mod pr issue repo remote stash submodule worktree";
/// Harmless whatever their arguments.
const PLAIN: &str = "ls cd pwd echo wc head tail cat grep true get-childitem get-content set-location write-output";

/// The distinct rules, if each doubt has one and they are few enough to read.
pub(crate) fn gather<'a>(rules: impl Iterator<Item = Option<&'a str>>) -> Option<Vec<String>> {
    let mut distinct = Vec::new();
    for rule in rules {
        let rule = rule?.to_owned();
        if !distinct.contains(&rule) {
            distinct.push(rule);
        }
        if distinct.len() > MAX_RULES {
            return None;
        }
    }
    Some(distinct)
}

pub(crate) fn for_path(policy: &Policy, usage: Use, path: &Path, need: &Need) -> Option<String> {
    if need.protected || need.home.is_some() {
        return None;
    }
    let folder = if path.is_dir() { path } else { path.parent()? };
    let wide = folder.components().filter(|part| matches!(part, std::path::Component::Normal(_))).count() < 2
        || is_within(folder, policy.root)
        || std::env::home_dir().is_some_and(|home| is_within(folder, &home));
    let spelled = |path| globset::escape(&display(policy.root, path).replace(std::path::MAIN_SEPARATOR, "/"));
    let glob = match wide || need.secret || workspace::is_secret(path) || usage == Use::Edit && need.outside {
        true if folder == path => return None,
        true => spelled(path),
        false => format!("{}/**", spelled(folder)),
    };
    Some(format!("{}({glob})", usage.name()))
}

pub(crate) fn for_call(call: &Call, access: Option<Access>) -> Option<String> {
    let words = call.words.get(..telling_words(call, &call.words)?).filter(|words| words.len() <= MAX_WORDS)?;
    let spelled = |word: &Word| {
        let bare = !word.text.is_empty() && word.text.chars().all(|c| c.is_alphanumeric() || "-_./:=+@~".contains(c));
        let quotable = !word.text.contains(|c: char| c == '\'' || c.is_control());
        (word.form == Form::Literal && quotable)
            .then(|| if bare { word.text.clone() } else { format!("'{}'", word.text) })
    };
    let words = words.iter().map(spelled).collect::<Option<Vec<_>>>()?;
    Some(format!("shell({}){}", words.join(" "), access.map(|access| format!(":{access}")).unwrap_or_default()))
}

/// How many leading words say what the command does.
fn telling_words(call: &Call, words: &[Word]) -> Option<usize> {
    let program = call.dialect.program(&words.first()?.text);
    let text = |index: usize| words.get(index).map_or("", |word| &word.text);
    let is_subcommand = |index| {
        text(index).starts_with(|c: char| c.is_ascii_lowercase())
            && text(index).chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
    };
    if is_wrapper(&program) || among(NEVER, &program) || text(0).starts_with('-') || words.len() > 1000 {
        return None;
    }
    if let Some(own) = runner_words(&program, words) {
        return Some(own + telling_words(call, &words[own..])?);
    }
    if among(INTERPRETERS, &program) || among(INTERPRETERS, program.trim_end_matches(|c: char| !c.is_alphabetic())) {
        return match text(1) {
            "-m" | "-File" | "-jar" | "run" if words.len() > 2 => Some(3 + usize::from(is_subcommand(3))),
            "eval" | "run" | "x" | "exec" => None,
            script => (!script.is_empty() && !script.starts_with(['-', '/'])).then_some(2),
        };
    }
    Some(match () {
        () if among(PLAIN, &program) => 1,
        () if program == "git" && ["clean", "reset", "rm", "config", "-c"].contains(&text(1)) => return None,
        () if among(GROUPS, text(1)) && is_subcommand(2) => 3,
        () if is_subcommand(1) && !among(GROUPS, text(1)) => 2,
        () => words.len(),
    })
}
