//! The files that a line names, with `cd`, wildcards and links followed.
//!
//! Any argument may be a path. Since a `cd` can fail or be skipped, each is looked up from every folder that the line
//! may be in by then.

use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use glob::{MatchOptions, Pattern};
use workspace::{is_within, resolve};

use super::{
    Call, Dialect, Form, Script, Word, among,
    deletions::{self, Deletion},
};

/// Paths resolved and folder entries read, for one line.
const MAX_LOOKUPS: usize = 50_000;
const MAX_FOLDERS: usize = 16;

const PRINTERS: &str = "echo printf write-output write-host";
const LISTERS: &str = "ls stat test [ [[ du tree find basename dirname realpath readlink which cd pushd get-childitem \
    get-item test-path resolve-path set-location push-location";
const CHANGERS: &str = "rm rmdir unlink shred touch mkdir tee truncate chmod chown remove-item new-item set-content \
    add-content clear-content out-file tee-object";
const MOVERS: &str = "mv move-item rename-item";
const COPIERS: &str = "cp ln install rsync copy-item";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Touch {
    /// Only its name or its entries' names are seen.
    List,
    Read,
    Write,
}

#[derive(Debug)]
pub(crate) struct Named {
    pub path: PathBuf,
    pub touch: Touch,
    pub exists: bool,
    pub is_folder: bool,
    pub span: Range<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Files {
    pub named: Vec<Named>,
    pub deletions: Vec<Deletion>,
    /// For each call, its part of `named`, unless it names something that could not be pinned down.
    pub(super) by_call: Vec<Option<Range<usize>>>,
    /// No limit was reached.
    pub complete: bool,
}

struct Survey<'a> {
    root: &'a Path,
    files: Files,
    /// Every folder that the line may be in.
    possible: Vec<PathBuf>,
    /// Those that it is in if it goes as written.
    likely: Vec<PathBuf>,
    /// It went to a folder that cannot be known.
    astray: bool,
    /// The present call names something that cannot be known.
    vague: bool,
    lookups: usize,
}

impl Files {
    pub(super) fn find(script: &Script, root: &Path) -> Self {
        let (possible, likely, files) = (vec![root.into()], vec![root.into()], Self::default());
        let mut survey = Survey { root, files, possible, likely, astray: false, vague: false, lookups: 0 };
        let mut redirects: Vec<_> = script.redirects.iter().collect();
        redirects.sort_by_key(|redirect| redirect.position);
        let mut redirects = redirects.into_iter().peekable();
        for index in 0..=script.calls.len() {
            while let Some(redirect) = redirects.next_if(|redirect| redirect.position <= index) {
                survey.name(&redirect.file, redirect.dialect, if redirect.writes { Touch::Write } else { Touch::Read });
            }
            if let Some(call) = script.calls.get(index) {
                survey.call(script, index, call);
            }
        }
        Self { complete: survey.lookups <= MAX_LOOKUPS, ..survey.files }
    }
}

impl Survey<'_> {
    fn call(&mut self, script: &Script, index: usize, call: &Call) {
        let (program, first) = (call.program(), self.files.named.len());
        self.vague = self.astray;
        let lists = among(LISTERS, &program) || program == "git" && (call.has("check-ignore") || call.has("ls-files"));
        let touch = if lists { Touch::List } else { Touch::Read };
        // What a wrapper hands on is judged with the wrapped call.
        let next = script.calls.get(index + 1).and_then(|next| next.wrapper.filter(|(outer, _)| *outer == index));
        let own = next.map_or(call.words.len(), |(_, start)| start.min(call.words.len()));
        let prints =
            among(PRINTERS, &program) && script.calls.get(index + 1).is_none_or(|next| next.program() != "xargs");
        if !prints && !among(CHANGERS, &program) {
            let pattern = search_pattern(call, &program);
            for (at, word) in call.words[..own].iter().enumerate().skip(1) {
                let excludes = |word: &Word| word.text.starts_with("--exclude") || word.text.starts_with("--ignore=");
                let before = &call.words[at - 1];
                let excluded = excludes(word) || excludes(before) && !before.text.contains('=');
                if Some(at) != pattern && !excluded {
                    self.argument(word, call.dialect, touch);
                }
            }
        }
        for word in changed_operands(call, &program) {
            self.name(&word, call.dialect, Touch::Write);
        }
        self.files.by_call.push((!self.vague).then_some(first..self.files.named.len()));

        let Some((words, reach)) = deletions::operands(script, index) else {
            return self.change_folder(call, &program);
        };
        for word in words {
            let mut paths = self.paths(&word, call.dialect, &self.likely.clone(), false);
            // A wildcard with too many matches stands for its whole folder.
            if self.lookups > MAX_LOOKUPS && word.form != Form::Computed && self.files.deletions.len() < MAX_LOOKUPS {
                let literal: String =
                    word.text.split_inclusive('/').take_while(|part| wildcard(part).is_none()).collect();
                paths = self.likely.iter().filter_map(|folder| resolve(folder, &literal).ok()).collect();
            }
            for path in paths {
                self.files.deletions.push(Deletion { call: index, path, reach: reach.clone() });
            }
        }
    }

    fn change_folder(&mut self, call: &Call, program: &str) {
        if among("popd pop-location", program) {
            self.likely = self.possible.clone();
        }
        if !among("cd pushd set-location push-location", program) {
            return;
        }
        let Some(target) = call.operands().next().filter(|word| word.form != Form::Computed && word.text != "-") else {
            self.astray = true;
            return self.likely = if call.has("-") { self.possible.clone() } else { Vec::new() };
        };
        let [possible, likely] = [self.possible.clone(), self.likely.clone()].map(|from| {
            let mut found = self.paths(target, call.dialect, &from, true);
            found.retain(|path| is_near(self.root, path) && path.is_dir());
            found
        });
        if !call.nested && !likely.is_empty() {
            self.likely.clear();
        }
        for (known, found) in [(&mut self.possible, possible), (&mut self.likely, likely)] {
            known.extend(found);
            known.sort();
            known.dedup();
            self.astray |= known.len() > MAX_FOLDERS;
            known.truncate(MAX_FOLDERS);
        }
    }

    /// An argument, and the path that may end it: `--file=PATH`, `if=PATH`, `@PATH`, `HEAD:PATH`, `-fPATH`.
    fn argument(&mut self, word: &Word, dialect: Dialect, touch: Touch) {
        self.name(word, dialect, touch);
        let bundled = word.text.get(2..).filter(|_| word.is_option() && !word.text.starts_with("--"));
        let ending = word.text.rsplit_once(['=', '@', ':']).map(|(_, ending)| ending).or(bundled);
        // A drive letter's colon and a URL's do not introduce a path.
        let whole = Path::new(&word.text).is_absolute() || word.text.contains("://");
        if let Some(text) = ending.filter(|text| !text.is_empty() && !whole) {
            self.name(&Word { text: text.into(), ..word.clone() }, dialect, touch);
        }
    }

    fn name(&mut self, word: &Word, dialect: Dialect, touch: Touch) {
        for path in self.paths(word, dialect, &self.possible.clone(), true) {
            let found = is_near(self.root, &path).then(|| path.metadata().ok()).flatten();
            let (exists, is_folder) = (found.is_some(), found.is_some_and(|found| found.is_dir()));
            self.files.named.push(Named { path, touch, exists, is_folder, span: word.span.clone() });
        }
    }

    /// Unless `follow`, a link in the last place stands for itself.
    fn paths(&mut self, word: &Word, dialect: Dialect, folders: &[PathBuf], follow: bool) -> Vec<PathBuf> {
        self.vague |= word.form == Form::Computed;
        if word.form == Form::Computed || word.text.is_empty() {
            return Vec::new();
        }
        let text = if dialect == Dialect::Posix { word.text.clone() } else { word.text.replace('\\', "/") };
        let mut paths = Vec::new();
        for folder in folders {
            let mut spellings =
                if word.form == Form::Wildcard { self.matches(&text, dialect, folder) } else { Vec::new() };
            spellings.push(text.clone());
            for spelling in spellings {
                if !self.afford() {
                    return paths;
                }
                let (parent, name) = spelling.split_at(spelling.rfind('/').map_or(0, |slash| slash + 1));
                let path = match follow || among(". .. ~", name) {
                    true => resolve(folder, &spelling),
                    false => resolve(folder, parent).map(|parent| parent.join(name)),
                };
                // A pattern is no valid name on Windows, though what it matches is.
                self.vague |= path.is_err() && word.form == Form::Literal;
                paths.extend(path);
            }
        }
        paths
    }

    fn matches(&mut self, text: &str, dialect: Dialect, folder: &Path) -> Vec<String> {
        let posix = dialect == Dialect::Posix;
        let options = MatchOptions { case_sensitive: posix, require_literal_leading_dot: posix, ..MatchOptions::new() };
        let mut spellings = vec![String::new()];
        for part in text.split_inclusive('/') {
            let name = part.trim_end_matches('/');
            let Some(pattern) = wildcard(name) else {
                spellings.iter_mut().for_each(|spelling| *spelling += part);
                continue;
            };
            for parent in std::mem::take(&mut spellings) {
                let place = resolve(folder, &parent).ok().filter(|place| is_near(self.root, place));
                self.vague |= !place.as_ref().is_some_and(|place| is_within(self.root, place));
                let entries = place.and_then(|place| fs::read_dir(place).ok()).into_iter().flatten().flatten();
                // Older shells match `..` too.
                for entry in entries.map(|entry| entry.file_name()).chain(posix.then(|| "..".into())) {
                    if !self.afford() {
                        return Vec::new();
                    }
                    if pattern.matches_with(&entry.to_string_lossy(), options) {
                        // Such a name would be taken for an option, or cannot be looked up.
                        self.vague |= entry.to_str().is_none_or(|entry| entry.starts_with(['-', '~']));
                        spellings.push(format!("{parent}{}{}", entry.to_string_lossy(), &part[name.len()..]));
                    }
                }
            }
        }
        spellings
    }

    fn afford(&mut self) -> bool {
        self.lookups += 1;
        self.lookups <= MAX_LOOKUPS
    }
}

/// Matches at least what a shell would match with this name. None if the name has no wildcard.
pub(super) fn wildcard(name: &str) -> Option<Pattern> {
    let mut text = match (name.find('['), name.rfind(']')) {
        (Some(open), Some(close)) if open < close => {
            let one_class = name.matches('[').count() == 1 && name.matches(']').count() == 1;
            format!("{}{}{}", &name[..open], if one_class { "?" } else { "*" }, &name[close + 1..])
        }
        _ => name.to_owned(),
    };
    while text.contains("**") {
        text = text.replace("**", "*");
    }
    // Matching takes time that grows steeply with the number of stars.
    if let (Some((first, _)), Some(last)) = (text.match_indices('*').nth(2), text.rfind('*')) {
        text.replace_range(first..last, "");
    }
    text.contains(['*', '?']).then(|| Pattern::new(&text.replace('[', "[[]")).ok()).flatten()
}

/// Looking at a Windows share sends the user's credentials to its host.
fn is_near(root: &Path, path: &Path) -> bool {
    !path.as_os_str().as_encoded_bytes().starts_with(br"\\") || is_within(root, path)
}

/// Which word is a search's pattern, where that is certain.
fn search_pattern(call: &Call, program: &str) -> Option<usize> {
    let elsewhere = |word: &Word| word.text.starts_with("--reg") || word.text.starts_with("--file");
    let given_first = !call.has_letter('e') && !call.has_letter('f') && !call.arguments().iter().any(elsewhere);
    let at = call.arguments().iter().position(|word| !word.is_option())? + 1;
    let certain = call.words[at].form == Form::Literal && !call.words[..at].iter().any(|word| word.text == "--");
    (among("grep egrep rg", program) && given_first && certain).then_some(at)
}

fn changed_operands(call: &Call, program: &str) -> Vec<Word> {
    let mut operands: Vec<_> = call.operands().cloned().collect();
    let in_place = || call.has_letter('i') || call.arguments().iter().any(|word| word.text.starts_with("--in-place"));
    match program {
        _ if among(CHANGERS, program) || among(MOVERS, program) => operands,
        _ if among(COPIERS, program) => Vec::from_iter(operands.pop()),
        "sed" | "perl" if in_place() => operands.into_iter().skip(1).collect(),
        "git" if operands.first().is_some_and(|verb| among("rm mv", &verb.text)) => operands.split_off(1),
        "dd" => {
            let output = |word: Word| Some(Word { text: word.text.strip_prefix("of=")?.into(), ..word });
            operands.into_iter().filter_map(output).collect()
        }
        _ => Vec::new(),
    }
}
