//! Where a path really leads, and what kind of place that is.

use std::{
    borrow::Cow,
    fs,
    path::{Component, Path, PathBuf, Prefix},
};

use crate::{Refusal, page::clip, refusal::refuse};

const MAX_PATH_BYTES: usize = 4096;
const MAX_LINKS: usize = 40;

/// The absolute path that opening `given` would reach, whether or not it exists yet.
pub fn resolve(root: &Path, given: &str) -> Result<PathBuf, Refusal> {
    follow(root, &spelled_out(root, given)?)
}

/// Like [`resolve`], but a link in the last place stands for itself.
pub(crate) fn resolve_entry(root: &Path, given: &str) -> Result<PathBuf, Refusal> {
    follow_folders(root, &spelled_out(root, given)?)
}

pub(crate) fn follow_folders(root: &Path, path: &Path) -> Result<PathBuf, Refusal> {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return follow(root, path) };
    let entry = follow(root, folder)?.join(name);
    if !is_foreign_share(root, &entry) && entry.is_symlink() { Ok(entry) } else { follow(root, &entry) }
}

fn spelled_out(root: &Path, given: &str) -> Result<PathBuf, Refusal> {
    if given.len() > MAX_PATH_BYTES || given.contains('\0') {
        refuse!("{:?} is not a path: it is over {MAX_PATH_BYTES} bytes or holds a NUL.", clip(given, 80));
    }
    let path = match given.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with(std::path::is_separator) => {
            let Some(home) = std::env::home_dir() else { refuse!("There is no home folder. Give the full path.") };
            home.join(rest.trim_start_matches(std::path::is_separator))
        }
        _ => plain(root).join(given),
    };
    if !cfg!(windows) {
        return Ok(path);
    }
    // Windows settles `..` and trailing dots by spelling, before it looks at the disk.
    let path =
        std::path::absolute(plain(&path)).map_err(|error| Refusal(format!("{given} is not a path: {error}.")))?;
    let usable = |part: Component| match part {
        Component::Prefix(prefix) => matches!(prefix.kind(), Prefix::Disk(_) | Prefix::UNC(..)),
        Component::Normal(name) => is_windows_name(&name.to_string_lossy()),
        _ => true,
    };
    if !path.components().all(usable) {
        refuse!("{given} names a device or a stream, or has a character that Windows forbids. Use another name.");
    }
    Ok(path)
}

fn is_windows_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let device = matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|digit| digit.chars().count() == 1 && "123456789¹²³".contains(digit));
    !device && !name.ends_with(['.', ' ']) && !name.contains(|c: char| c < ' ' || "<>:\"|?*".contains(c))
}

fn follow(root: &Path, path: &Path) -> Result<PathBuf, Refusal> {
    let parts = |path: &Path| path.components().rev().map(|part| PathBuf::from(&part)).collect::<Vec<_>>();
    let mut pending = parts(path);
    let mut reached = PathBuf::new();
    let mut links = 0;
    while let Some(part) = pending.pop() {
        match part.components().next() {
            Some(Component::CurDir) | None => {}
            Some(Component::ParentDir) => drop(reached.pop()),
            Some(Component::Normal(_)) if !is_foreign_share(root, &reached) => {
                reached.push(part);
                if let Ok(target) = fs::read_link(&reached) {
                    links += 1;
                    if links > MAX_LINKS {
                        refuse!("{} leads into a loop of links.", display(root, path));
                    }
                    reached.pop();
                    pending.extend(parts(&plain(&target)));
                }
            }
            Some(_) => reached.push(part),
        }
    }
    Ok(if cfg!(windows) && !is_foreign_share(root, &reached) { true_spelling(reached) } else { reached })
}

/// Looking at a share sends the user's credentials to its host, which must not happen before the gate has ruled.
fn is_foreign_share(root: &Path, path: &Path) -> bool {
    match path.components().next() {
        Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::UNC(..)) => {
            !is_within(Path::new(prefix.as_os_str()), root)
        }
        _ => false,
    }
}

/// The letter case and long names that the disk has, for as much of the path as exists.
fn true_spelling(path: PathBuf) -> PathBuf {
    let respelled = path.ancestors().find_map(|existing| {
        let mut real = plain(&fs::canonicalize(existing).ok()?).into_owned();
        real.extend(path.strip_prefix(existing).ok()?);
        Some(real)
    });
    respelled.unwrap_or(path)
}

/// Without `\\?\`, which the standard library puts back where a long path needs it.
fn plain(path: &Path) -> Cow<'_, Path> {
    let Some(Component::Prefix(prefix)) = path.components().next() else { return path.into() };
    match (prefix.kind(), path.to_str()) {
        (Prefix::VerbatimDisk(_), Some(text)) => Path::new(&text[r"\\?\".len()..]).into(),
        (Prefix::VerbatimUNC(..), Some(text)) => PathBuf::from(format!(r"\\{}", &text[r"\\?\UNC\".len()..])).into(),
        _ => path.into(),
    }
}

/// With `\\?\` on Windows, which a long path needs in calls that go round the standard library.
pub(crate) fn verbatim(resolved: &Path) -> PathBuf {
    let Some(Component::Prefix(prefix)) = resolved.components().next() else { return resolved.into() };
    match (prefix.kind(), resolved.to_str()) {
        (Prefix::Disk(_), Some(text)) => format!(r"\\?\{text}").into(),
        (Prefix::UNC(..), Some(text)) => format!(r"\\?\UNC{}", &text[1..]).into(),
        _ => resolved.into(),
    }
}

/// What is left of `path` below `folder`.
pub(crate) fn below(folder: &Path, path: &Path) -> Option<PathBuf> {
    let (folder, path) = (plain(folder), plain(path));
    let folded = |part: Component| part.as_os_str().to_string_lossy().to_lowercase();
    let mut rest = path.components();
    let same = |a: Component, b: Component| a == b || cfg!(windows) && folded(a) == folded(b);
    folder.components().all(|part| rest.next().is_some_and(|other| same(part, other))).then(|| rest.as_path().into())
}

/// Both must be resolved. A folder is within itself.
pub fn is_within(folder: &Path, path: &Path) -> bool {
    below(folder, path).is_some()
}

/// Relative with `/` when inside `root`, else absolute.
pub fn display(root: &Path, path: &Path) -> String {
    match below(root, path) {
        Some(rest) if rest.as_os_str().is_empty() => ".".into(),
        Some(rest) => rest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
        None => plain(path).to_string_lossy().into_owned(),
    }
}

/// Whether the name marks a file of keys or passwords.
pub fn is_secret(path: &Path) -> bool {
    let folded = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let name = folded(path);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if [".env.", ".env-", ".env_"].iter().any(|start| name.starts_with(start)) || extension == "env" {
        let specimen = |word| matches!(word, "example" | "sample" | "template" | "dist");
        return !name.split(['.', '-', '_']).any(specimen);
    }
    if ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|start| name.starts_with(start)) {
        return extension != "pub";
    }
    let by_name = matches!(
        &*name,
        ".envrc" | ".netrc" | "_netrc" | ".npmrc" | ".pypirc" | ".pgpass" | ".htpasswd" | ".git-credentials"
    ) || matches!(&*name, "credentials.json" | ".credentials.json" | ".dev.vars" | ".vault-token");
    if by_name || matches!(extension, "pem" | "key" | "p8" | "p12" | "pfx" | "ppk" | "jks" | "keystore" | "kdbx") {
        return true;
    }
    match (&*path.parent().map(folded).unwrap_or_default(), &*name) {
        (".ssh", name) => extension != "pub" && !matches!(name, "config" | "known_hosts"),
        (".gnupg" | "private-keys-v1.d", _) => true,
        (".aws" | ".cargo" | ".gem", "credentials" | "credentials.toml") => true,
        (".docker", "config.json") | (".kube", "config") | ("gh", "hosts.yml") => true,
        _ => false,
    }
}

/// Whether changing the path could make git or an agent run something.
pub fn is_protected(root: &Path, path: &Path) -> bool {
    let rest = below(root, path);
    let protected = [".git", ".tiller", ".claude", ".mcp.json"];
    rest.as_deref().unwrap_or(path).iter().any(|part| protected.iter().any(|name| part.eq_ignore_ascii_case(name)))
}
