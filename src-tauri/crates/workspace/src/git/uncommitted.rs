//! The files that differ from HEAD, and what HEAD has of them as a checkout would write it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use process::Environment;
use protocol::Exit;

use super::{Checkout, Repository, refusal};
use crate::{LOADED_BYTES, Refusal, Version};

const MAX_LISTING: usize = 64 << 20;
/// With more, the names might not fit on a command line, and all of the workspace is asked about.
const MAX_NAMED_BYTES: usize = 16_000;
const LINK: &str = "120000";
const EXECUTABLE: &str = "100755";

/// What HEAD has at a path.
#[derive(Default)]
pub struct Committed {
    version: Version,
    mode_changed: bool,
    /// Git overlooks this file's line endings.
    normalised: bool,
}

impl Committed {
    /// With what git does not keep, the permissions and perhaps the line endings, taken from the file as it is `now`.
    pub fn like(self, now: &Version) -> Version {
        match (self.version, now) {
            (Version::File { bytes, mode: committed }, Version::File { bytes: present, mode }) => {
                let executable = if committed & 0o100 == 0 { 0 } else { (mode & 0o444) >> 2 };
                let mode = if self.mode_changed { mode & !0o111 | executable } else { *mode };
                Version::File { bytes: if self.normalised { with_endings_of(present, bytes) } else { bytes }, mode }
            }
            (version, _) => version,
        }
    }
}

fn with_endings_of(model: &[u8], bytes: Vec<u8>) -> Vec<u8> {
    let Some(feed) = memchr::memchr(b'\n', model).filter(|_| !bytes.contains(&0) && !model.contains(&0)) else {
        return bytes;
    };
    let ending: &[u8] = if model[..feed].ends_with(b"\r") { b"\r\n" } else { b"\n" };
    let line = |line: &[u8]| match line.strip_suffix(b"\n") {
        Some(text) => [text.strip_suffix(b"\r").unwrap_or(text), ending].concat(),
        None => line.to_vec(),
    };
    bytes.split_inclusive(|&byte| byte == b'\n').flat_map(line).collect()
}

/// A line of `git status`.
#[derive(Default)]
pub(super) struct Status {
    /// The mode and id of what HEAD has.
    head: Option<(String, String)>,
    mode_changed: bool,
    pub untracked: bool,
}

impl Checkout {
    /// The first `most` files under `root` that may differ from HEAD, or those among `only`, and how many more there
    /// are. Files over `limit` bytes are not loaded.
    pub async fn uncommitted(
        &self,
        root: &Path,
        only: Option<&[PathBuf]>,
        (most, limit): (usize, u64),
        env: &Environment,
    ) -> Result<(BTreeMap<PathBuf, Committed>, usize), Refusal> {
        let repository = Repository::open(&self.top, self, env).await?;
        let (statuses, unnamed) = repository.statuses(root, only).await?;
        let mut statuses = Vec::from_iter(statuses);
        // A mass of untracked files must not crowd out the others.
        statuses.sort_by_key(|(_, status)| status.untracked);
        let mut omitted = unnamed + statuses.split_off(most.min(statuses.len())).len();

        let tracked: Vec<_> = statuses.iter().filter_map(|(name, it)| Some((name, it.head.as_ref()?))).collect();
        let mut found = BTreeMap::new();
        if !tracked.is_empty() {
            let ids: String = tracked.iter().map(|(_, (_, id))| format!("{id}\n")).collect();
            let names: String = tracked.iter().map(|(name, _)| format!("{name}\0")).collect();
            let (sizes, attributes, autocrlf) = tokio::join!(
                repository.answer(&["cat-file", "--batch-check=%(objectsize)"], ids, MAX_LISTING),
                repository.answer(&["check-attr", "-z", "--stdin", "filter", "text", "eol"], names, MAX_LISTING),
                repository.text(["config", "--type=bool-or-str", "--get", "core.autocrlf"], 100),
            );
            let (sizes, attributes) = (sizes?, attributes?);
            let (sizes, attributes) = (String::from_utf8_lossy(&sizes), String::from_utf8_lossy(&attributes));
            let autocrlf = autocrlf.is_ok_and(|value| matches!(value.trim(), "true" | "input"));
            // Each answer is a path, an attribute and its value.
            let values: Vec<_> = attributes.split('\0').skip(2).step_by(3).collect();
            let (mut wanted, mut loaded) = (Vec::new(), 0);
            for (((name, (mode, id)), size), values) in tracked.iter().zip(sizes.lines()).zip(values.chunks_exact(3)) {
                let given = |value: &str| !matches!(value, "unspecified" | "unset");
                let normalised = values[1] != "unset" && (autocrlf || given(values[1]) || given(values[2]));
                // Only its filter could say what such a file held, and a batch cannot name every path.
                let readable = !given(values[0]) && !name.contains(['\n', '\r']);
                let version = match size.parse::<u64>().ok().filter(|_| readable) {
                    None => Version::Unkept,
                    Some(size) if size > limit => Version::Unread { size, stamp: 0 },
                    Some(size) if loaded + size > LOADED_BYTES => continue,
                    Some(size) => {
                        loaded += size;
                        wanted.push((name.as_str(), mode.as_str(), id.as_str()));
                        Version::Unkept
                    }
                };
                found.insert(name.to_string(), Committed { version, normalised, mode_changed: false });
            }
            for ((name, mode, _), bytes) in wanted.iter().zip(repository.checked_out(&wanted).await?) {
                found.entry(name.to_string()).and_modify(|it| it.version = version_of(mode, bytes));
            }
        }

        let mut files = BTreeMap::new();
        for (name, Status { head, mode_changed, .. }) in statuses {
            match found.remove(&name).or_else(|| head.is_none().then(Committed::default)) {
                Some(committed) => {
                    let path = name.split('/').fold(self.top.clone(), |path, part| path.join(part));
                    files.insert(path, Committed { mode_changed, ..committed });
                }
                None => omitted += 1,
            }
        }
        Ok((files, omitted))
    }
}

fn version_of(mode: &str, bytes: Vec<u8>) -> Version {
    #[cfg(unix)]
    if mode == LINK {
        return Version::Link { target: std::os::unix::ffi::OsStringExt::from_vec(bytes), to_folder: false };
    }
    // On Windows git writes a link as a file, and every file that can be written has the same mode.
    Version::File { bytes, mode: if cfg!(windows) || [EXECUTABLE, LINK].contains(&mode) { 0o755 } else { 0o644 } }
}

impl Repository<'_> {
    /// By their paths from the top of the checkout, and how many have names that are not Unicode.
    pub(super) async fn statuses(
        &self,
        root: &Path,
        only: Option<&[PathBuf]>,
    ) -> Result<(BTreeMap<String, Status>, usize), Refusal> {
        let named = only.map(|paths| paths.iter().map(|path| crate::display(self.root, path)).collect::<Vec<_>>());
        let scope = (named.clone())
            .filter(|names| names.iter().map(|name| name.len() + 16).sum::<usize>() < MAX_NAMED_BYTES)
            .unwrap_or_else(|| vec![crate::display(self.root, root)]);
        let options = "status --porcelain=v2 -z --no-renames --untracked-files=all --ignore-submodules=all --";
        let pathspecs = scope.iter().map(|name| if name == "." { name.clone() } else { format!(":(literal){name}") });
        let listing = self.bytes(options.split(' ').map(String::from).chain(pathspecs), MAX_LISTING).await?;
        if listing.len() > MAX_LISTING {
            return Err(refusal("Too many files differ from HEAD. Name their folders in .gitignore."));
        }
        let (mut statuses, mut unnamed) = (BTreeMap::<String, Status>::new(), 0);
        for line in listing.split(|&byte| byte == 0) {
            let Ok(line) = str::from_utf8(line) else {
                unnamed += 1;
                continue;
            };
            // In a conflict, the second stage is HEAD's.
            let (fields, [mode, present, id]) = match line.split_once(' ') {
                Some(("1", _)) => (9, [3, 5, 6]),
                Some(("u", _)) => (11, [4, 6, 8]),
                // A nested repository ends in a slash.
                Some(("?", name)) if !name.ends_with('/') => {
                    statuses.entry(name.into()).or_default().untracked = true;
                    continue;
                }
                _ => continue,
            };
            let words: Vec<_> = line.splitn(fields, ' ').collect();
            if words.len() == fields && words[2].starts_with('N') {
                let status = statuses.entry(words[fields - 1].into()).or_default();
                status.head = (words[mode] != "000000").then(|| (words[mode].into(), words[id].into()));
                status.mode_changed = words[mode] != words[present] && words[present] != "000000";
            }
        }
        if let Some(named) = named.map(std::collections::HashSet::<String>::from_iter) {
            statuses.retain(|name, _| named.contains(name));
        }
        Ok((statuses, unnamed))
    }

    /// Objects, by path, mode and id, in the line endings and encoding of the working tree.
    async fn checked_out(&self, objects: &[(&str, &str, &str)]) -> Result<Vec<Vec<u8>>, Refusal> {
        let asked: String = objects.iter().map(|(name, _, id)| format!("{id} {name}\n")).collect();
        // Git gives the size before conversion, so objects are parted by a hash of their ids, which none can hold.
        let divider = blake3::hash(asked.as_bytes()).to_hex();
        let (format, limit) = (format!("--batch={divider}"), 4 * LOADED_BYTES as usize);
        let answer = self.answer(&["cat-file", "--filters", &format], asked, limit).await?;
        let starts: Vec<_> = memchr::memmem::find_iter(&answer, divider.as_bytes()).chain([answer.len()]).collect();
        let bodies = starts.windows(2).filter_map(|at| answer.get(at[0] + divider.len() + 1..at[1] - 1));
        let bodies: Vec<_> = bodies.map(<[u8]>::to_vec).collect();
        if bodies.len() == objects.len() { Ok(bodies) } else { Err(refusal("git could not read a file of HEAD.")) }
    }

    async fn answer(&self, arguments: &[&str], input: String, limit: usize) -> Result<Vec<u8>, Refusal> {
        let launch = self.launch(["--no-replace-objects"].iter().chain(arguments)).stdin(input);
        let done =
            launch.capture(limit).await.map_err(|error| refusal(format!("git could not be started: {error}")))?;
        match done.exit {
            Exit::Code { code: 0 } if !done.cut => Ok(done.stdout),
            _ => Err(super::repository::failure(&done)),
        }
    }
}
