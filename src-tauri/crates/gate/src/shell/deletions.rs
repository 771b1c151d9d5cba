//! What a line plainly deletes, and whether a rewind could bring it back.
//!
//! A path that is computed, or deleted by a script, is not seen. Build folders do not count, nor does anything that the
//! sandbox keeps a command from deleting, nor its temporary folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use glob::{MatchOptions, Pattern};
use workspace::{display, is_protected, is_within};

use super::{Form, Script, Word, among, files::wildcard, wrappers::first_operand};
use crate::Policy;

const BUILD_FOLDERS: &str = "target node_modules dist build __pycache__ .venv venv .tox .nox .pytest_cache .mypy_cache \
    .ruff_cache .gradle .next .nuxt .svelte-kit .turbo .parcel-cache coverage htmlcov obj _build";
const DELETERS: &str = "rm rmdir unlink shred remove-item";
/// Past this many entries, a folder is taken to hold something that would be lost.
const MAX_ENTRIES: usize = 20_000;

#[derive(Debug)]
pub(crate) struct Deletion {
    pub call: usize,
    pub(super) path: PathBuf,
    pub(super) reach: Reach,
}

/// How much goes of what is at a path.
#[derive(Clone, Debug)]
pub(super) enum Reach {
    All,
    AllButGit,
    /// Whatever has one of these names.
    Named(Vec<Pattern>),
}

pub(super) fn operands(script: &Script, index: usize) -> Option<(Vec<Word>, Reach)> {
    let call = &script.calls[index];
    let here = || Word { text: ".".into(), form: Form::Literal, span: call.span.clone() };
    let or_here = |words: Vec<Word>| if words.is_empty() { vec![here()] } else { words };
    match &*call.program() {
        program if among(DELETERS, program) => Some((call.operands().cloned().collect(), Reach::All)),
        "git" => {
            let verb = first_operand(&call.words, 1, "-C -c");
            let ignored = call.has_letter('x') || call.has_letter('X');
            let cleans =
                call.words.get(verb)?.text == "clean" && ignored && !call.has_letter('n') && !call.has("--dry-run");
            let paths = call.words[verb + 1..].iter().filter(|word| !word.is_option()).cloned().collect();
            let plain = !call.has("-C") && !call.has_letter('e') && !call.has("--exclude");
            cleans.then(|| (or_here(if plain { paths } else { Vec::new() }), Reach::AllButGit))
        }
        "find" => {
            let fed = |(at, next): (usize, &super::Call)| match at {
                _ if next.wrapper.is_some() => true,
                0 => next.piped && next.program() == "xargs",
                _ => false,
            };
            let mut followers = script.calls[index + 1..].iter().enumerate().take_while(|next| fed(*next));
            let deletes = call.has("-delete") || followers.any(|(_, next)| among(DELETERS, &next.program()));
            let arguments = call.arguments().iter().skip_while(|word| among("-H -L -P", &word.text));
            let starts = arguments.take_while(|word| !word.is_option() && !among("( !", &word.text)).cloned().collect();
            deletes.then(|| (or_here(starts), found_names(call.arguments()).map_or(Reach::All, Reach::Named)))
        }
        _ => None,
    }
}

/// The names to which a `find` is limited: each side of every `-o` must have a `-name`.
fn found_names(arguments: &[Word]) -> Option<Vec<Pattern>> {
    let name = |side: &[Word]| {
        let tests = side.split(|word| among("-delete -exec -execdir", &word.text)).next()?;
        let wanted =
            |at: &usize| among("-name -iname", &tests[*at].text) && (*at == 0 || !among("! -not", &tests[at - 1].text));
        let word = tests.get((0..tests.len()).find(wanted)? + 1).filter(|word| word.form != Form::Computed)?;
        wildcard(&word.text).or_else(|| Pattern::new(&Pattern::escape(&word.text)).ok())
    };
    let negated_group = arguments.windows(2).any(|pair| among("! -not", &pair[0].text) && pair[1].text == "(");
    arguments.split(|word| among("-o -or ,", &word.text)).map(name).collect::<Option<_>>().filter(|_| !negated_group)
}

/// What the deletion takes that a rewind could not restore.
pub(crate) fn lost_for_good(policy: &Policy, deletion: &Deletion, can_change_git: bool) -> Option<PathBuf> {
    let Deletion { path, reach, .. } = deletion;
    let starts = match policy.holds(path) {
        true => vec![path.as_path()],
        false => policy.workspace().filter(|folder| is_within(path, folder)).collect(),
    };
    let spared = |path: &Path| {
        let Some(folder) = policy.holders(path).next() else { return true };
        let out_of_reach = !can_change_git || matches!(reach, Reach::AllButGit);
        out_of_reach && is_protected(folder, path)
            || display(folder, path).split('/').any(|name| among(BUILD_FOLDERS, name))
    };
    let is_taken = |path: &Path| match reach {
        Reach::Named(names) => {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
            names.iter().any(|pattern| pattern.matches_with(&name, options))
        }
        _ => true,
    };
    let is_lost = |start: &&Path| {
        let (mut pending, mut seen) = (vec![(start.to_path_buf(), false)], 0);
        while let Some((path, inside_taken)) = pending.pop() {
            let Some(found) = path.symlink_metadata().ok().filter(|_| !spared(&path)) else { continue };
            let taken = inside_taken || is_taken(&path);
            if (taken || found.is_dir()) && (policy.covered)(&path) {
                continue;
            }
            // A folder may be uncovered only because of a build folder in it.
            let entries = found.is_dir().then(|| fs::read_dir(&path).ok()).flatten().into_iter().flatten().flatten();
            let before = pending.len();
            pending.extend(entries.take(MAX_ENTRIES + 1).map(|entry| (entry.path(), taken)));
            seen += pending.len() - before;
            if taken && pending.len() == before || seen > MAX_ENTRIES {
                return true;
            }
        }
        false
    };
    starts.into_iter().find(is_lost).map(Path::to_owned)
}
