//! The globs of `read` and `edit` rules.
//!
//! A glob starts at the workspace's root, unless it starts with `/` or `~`. `*` stays within a name and `**` crosses
//! folders. `DIR` and `DIR/**` both stand for the folder and all in it. Links in the part before the first wildcard are
//! followed. A deny rule reaches further: its wildcards ignore letter case, it takes in whatever lies below a match, and holds at any
//! depth and in any folder if it has no `/` or starts with `**/`.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder, GlobMatcher};
use protocol::RuleKind;
use workspace::{display, is_protected, is_secret, is_within, resolve};

const WILDCARDS: [char; 6] = ['*', '?', '[', ']', '{', '}'];

/// What an allow rule must spell out to open a path.
pub(crate) struct Need {
    pub outside: bool,
    /// Tiller's home, if the path is in it.
    pub home: Option<PathBuf>,
    pub secret: bool,
    pub protected: bool,
}

#[derive(Clone, Debug)]
pub(super) struct PathGlob {
    /// Where the wildcards start, resolved.
    base: PathBuf,
    /// The rest, and its text. None for all at or below `base`.
    tail: Option<(GlobMatcher, String)>,
    /// For a deny rule that holds at any depth.
    anywhere: Option<GlobMatcher>,
    kind: RuleKind,
}

impl PathGlob {
    pub(super) fn check(text: &str) -> Result<(), String> {
        let text = slashed(text);
        let (base, tail) = split(&text);
        if text.starts_with('!') || tail.split('/').any(|part| part == "..") {
            return Err("a glob cannot start with ! or have .. after a wildcard".into());
        }
        resolve(Path::new("."), &base).map_err(|refusal| refusal.to_string().trim_end_matches('.').to_owned())?;
        build(tail, RuleKind::Allow).map(drop)
    }

    pub(super) fn new(text: &str, kind: RuleKind, root: &Path) -> Option<Self> {
        let text = slashed(text);
        let (base, tail) = split(&text);
        let matcher = |glob: &str| build(glob, kind).ok().map(|glob| glob.compile_matcher());
        let floats = text.starts_with("**/") || !text.contains('/') && !matches!(&*text, "~" | "." | "..");
        let anywhere = match kind == RuleKind::Deny && floats {
            true => Some(matcher(&format!("**/{}", text.trim_start_matches("**/").trim_end_matches("/**")))?),
            false => None,
        };
        let tail = if matches!(tail, "" | "**" | "**/*") { None } else { Some((matcher(tail)?, tail.to_owned())) };
        Some(Self { base: resolve(root, &base).ok()?, tail, anywhere, kind })
    }

    pub(super) fn matches(&self, root: &Path, path: &Path) -> bool {
        let test = |matcher: &GlobMatcher, from: &Path| {
            let rest = display(from, path);
            let mut candidates = Path::new(&rest).ancestors().filter(|part| !part.as_os_str().is_empty());
            match self.kind {
                RuleKind::Allow => matcher.is_match(&rest),
                RuleKind::Deny => rest != "." && candidates.any(|part| matcher.is_match(part)),
            }
        };
        self.anywhere.as_ref().is_some_and(|matcher| test(matcher, root))
            || is_within(&self.base, path) && self.tail.as_ref().is_none_or(|(matcher, _)| test(matcher, &self.base))
    }

    /// Whether the glob itself says what is special about a path that it matches.
    pub(super) fn spells_out(&self, root: &Path, path: &Path, need: &Need) -> bool {
        let exact = is_within(path, &self.base);
        let tail = self.tail.as_ref().map_or("*", |(_, text)| text);
        let specimens = ["", "x"].map(|filler| self.base.join(tail.replace("**", "x").replace('*', filler)));
        (!need.secret || exact || specimens.iter().any(|specimen| is_secret(specimen)))
            && (!need.protected || exact || is_protected(root, &specimens[1]))
            && need.home.as_ref().is_none_or(|home| is_within(home, &self.base))
    }

    /// The file or folder, if the glob takes in all of it.
    pub(super) fn whole(&self) -> Option<&Path> {
        self.tail.is_none().then_some(&self.base)
    }
}

fn slashed(text: &str) -> String {
    let text = text.replace(std::path::MAIN_SEPARATOR, "/");
    if text.len() > 1 && text.ends_with('/') { text + "**" } else { text }
}

/// The leading names that have no wildcard, with `[*]` and its like unescaped, and the rest.
fn split(text: &str) -> (String, &str) {
    let (mut base, mut rest) = (String::new(), text);
    for part in text.split_inclusive('/') {
        let name = WILDCARDS.iter().fold(part.to_owned(), |name, c| name.replace(&format!("[{c}]"), &c.to_string()));
        if globset::escape(&name) != part {
            break;
        }
        base += &name;
        rest = &rest[part.len()..];
    }
    (base, rest)
}

fn build(glob: &str, kind: RuleKind) -> Result<Glob, String> {
    let mut builder = GlobBuilder::new(glob);
    builder.literal_separator(true).case_insensitive(cfg!(windows) || kind == RuleKind::Deny);
    builder.build().map_err(|error| format!("its glob is wrong ({})", error.kind()))
}
