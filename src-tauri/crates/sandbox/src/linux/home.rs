//! The home folder that commands see: a stand-in that holds the user's tool settings, less their credentials.

use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use process::Environment;

use super::mounts::{Mount, Mounts};
use super::scratch::{Scratch, create_private};
use super::{credentials, resolved};

/// Variables that move a tool's files, and where those are otherwise.
const PLACES: &[(&str, &str)] = &[
    ("CARGO_HOME", "~/.cargo"),
    ("GIT_CONFIG_GLOBAL", "~/.gitconfig"),
    ("GOCACHE", "$XDG_CACHE_HOME/go-build"),
    ("GOMODCACHE", "$GOPATH/pkg/mod"),
    ("GOPATH", "~/go"),
    ("GRADLE_USER_HOME", "~/.gradle"),
    ("NVM_DIR", "~/.nvm"),
    ("PIP_CACHE_DIR", "$XDG_CACHE_HOME/pip"),
    ("PIP_CONFIG_FILE", "~/.pip/pip.conf"),
    ("PYENV_ROOT", "~/.pyenv"),
    ("RUSTUP_HOME", "~/.rustup"),
    ("UV_CACHE_DIR", "$XDG_CACHE_HOME/uv"),
    ("XDG_CACHE_HOME", "~/.cache"),
    ("XDG_CONFIG_HOME", "~/.config"),
    ("XDG_DATA_HOME", "~/.local/share"),
    ("npm_config_cache", "~/.npm"),
    ("npm_config_userconfig", "~/.npmrc"),
];
const GIT_SETTINGS: &[&str] = &["$GIT_CONFIG_GLOBAL", "$XDG_CONFIG_HOME/git/config", "/etc/gitconfig"];
const SETTINGS: &[&str] = &[
    "$CARGO_HOME/config",
    "$CARGO_HOME/config.toml",
    "$PIP_CONFIG_FILE",
    "$XDG_CONFIG_HOME/go/env",
    "$XDG_CONFIG_HOME/mise/config.toml",
    "$XDG_CONFIG_HOME/pip/pip.conf",
    "$XDG_CONFIG_HOME/uv/uv.toml",
    "$npm_config_userconfig",
    "/etc/npmrc",
    "/etc/pip.conf",
    "~/.yarnrc.yml",
];
/// These can hold no credential, and their lines are not settings.
const LISTS: &[&str] = &["$XDG_CONFIG_HOME/git/attributes", "$XDG_CONFIG_HOME/git/ignore", "~/.tool-versions"];
const CREDENTIALS: &[&str] =
    &["$CARGO_HOME/credentials", "$CARGO_HOME/credentials.toml", "$GRADLE_USER_HOME/gradle.properties"];
const MAX_GIT_INCLUDES: usize = 50;

pub(super) struct Home {
    pub path: PathBuf,
    stand_in: PathBuf,
    /// For copies whose place is outside the stand-in.
    copies: PathBuf,
}

/// The user's home folder, or a place for one if there is none to speak of.
pub(super) fn locate(env: &Environment) -> PathBuf {
    let named = env.get("HOME").map(PathBuf::from).or_else(std::env::home_dir).filter(|path| path.is_absolute());
    let usable = named.map(|path| resolved(&path)).filter(|path| path.parent().is_some() && path != Path::new("/tmp"));
    usable.unwrap_or_else(|| "/home/sandbox".into())
}

impl Home {
    pub(super) fn new(path: PathBuf, scratch: &Scratch) -> io::Result<Self> {
        let home = Self { path, stand_in: scratch.path.join("home"), copies: scratch.path.join("copies") };
        create_private(&home.stand_in)?;
        create_private(&home.copies)?;
        Ok(home)
    }

    /// Reads a path that may start with `~` or with a variable of [`PLACES`].
    pub(super) fn expand(&self, path: &str, env: &Environment) -> PathBuf {
        let (start, rest) = path.split_once('/').unwrap_or((path, ""));
        let start = match PLACES.iter().find(|(name, _)| start.strip_prefix('$') == Some(name)) {
            Some((name, otherwise)) => {
                let set = env.get(name).or_else(|| env.get(&name.to_ascii_uppercase()));
                let first = set.and_then(|value| std::env::split_paths(value).next());
                first.filter(|path| path.is_absolute()).unwrap_or_else(|| self.expand(otherwise, env))
            }
            None if start == "~" => self.path.clone(),
            None => return path.into(),
        };
        self.respell(start.join(rest).components().collect(), env)
    }

    pub(super) fn mount(&self, mounts: &mut Mounts, env: &Environment) {
        mounts.set(&self.path, Mount::StandIn(self.stand_in.clone()));
        // Scripts and PATH spell it as the variable does, which may be through a link.
        let spelled = env.get("HOME").map(Path::new).filter(|path| *path != self.path && resolved(path) == self.path);
        if let Some(spelled) = spelled.filter(|path| path.is_absolute() && !mounts.shows(path)) {
            mounts.set(spelled, Mount::Link(self.path.clone()));
        }
    }

    /// A path below the home folder by that folder's real name.
    pub(super) fn respell(&self, path: PathBuf, env: &Environment) -> PathBuf {
        let spelled = env.get("HOME").map(Path::new).filter(|home| path.starts_with(home) && *home != self.path);
        match spelled.filter(|home| resolved(home) == self.path).and_then(|home| path.strip_prefix(home).ok()) {
            Some(rest) => self.path.join(rest),
            None => path,
        }
    }

    /// Where to keep an altered copy of a file.
    pub(super) fn copy_of(&self, path: &Path) -> PathBuf {
        self.copies.join(&blake3::hash(path.as_os_str().as_bytes()).to_hex()[..16])
    }

    /// Where the stand-in keeps a path, if that is where a command would look for it.
    fn within(&self, mounts: &Mounts, path: &Path) -> Option<PathBuf> {
        let rest = path.strip_prefix(&self.path).ok().filter(|rest| !rest.iter().any(|part| part == ".."))?;
        matches!(mounts.around(path), Some(Mount::StandIn(_))).then(|| self.stand_in.join(rest))
    }

    /// A link in the stand-in costs a command nothing, unlike a mount.
    pub(super) fn link(&self, mounts: &mut Mounts, place: &Path, target: &Path) -> io::Result<()> {
        match self.within(mounts, place) {
            Some(link) if link.is_symlink() => {}
            Some(link) => {
                create_private(link.parent().unwrap_or(&link))?;
                // An earlier command may have had a mount there.
                let _ = fs::remove_dir(&link);
                std::os::unix::fs::symlink(target, link).or_else(|error| match error.kind() {
                    io::ErrorKind::AlreadyExists => Ok(()),
                    _ => Err(error),
                })?;
            }
            None => mounts.set(place, Mount::Link(target.to_owned())),
        }
        Ok(())
    }

    pub(super) fn unlink(&self, place: &Path) {
        if let Ok(rest) = place.strip_prefix(&self.path) {
            let _ = fs::remove_file(self.stand_in.join(rest));
        }
    }

    pub(super) fn mount_settings(&self, mounts: &mut Mounts, env: &Environment) -> io::Result<()> {
        for path in SETTINGS {
            self.mount_scrubbed(mounts, &self.expand(path, env))?;
        }
        LISTS.iter().for_each(|path| mounts.show(&self.expand(path, env)));
        CREDENTIALS.iter().for_each(|path| mounts.conceal(&self.expand(path, env)));

        let mut files: Vec<_> = GIT_SETTINGS.iter().map(|path| self.expand(path, env)).collect();
        for _ in 0..MAX_GIT_INCLUDES {
            let Some(file) = files.pop() else { break };
            // A command could have named any file in one that it can write.
            let is_the_users = !mounts.is_writable(&resolved(&file));
            let text = self.mount_scrubbed(mounts, &file)?.filter(|_| is_the_users).unwrap_or_default();
            for (key, value) in text.lines().filter_map(|line| line.split_once('=')) {
                let named = || self.expand(value.trim().trim_matches('"'), env);
                match &*key.trim().to_ascii_lowercase() {
                    "path" => files.push(file.with_file_name("").join(named())),
                    "attributesfile" | "excludesfile" | "hookspath" | "template" => mounts.show(&named()),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Shows a file of settings without its credentials, and returns what is shown.
    pub(super) fn mount_scrubbed(&self, mounts: &mut Mounts, path: &Path) -> io::Result<Option<String>> {
        let Some(text) = credentials::read_small(path) else { return Ok(None) };
        let scrubbed = credentials::scrub(&text);
        if let Some(copy) = self.within(mounts, path) {
            keep(&copy, &scrubbed)?;
        } else if !mounts.shows(path) || credentials::holds_any(&text) {
            let copy = self.copy_of(path);
            keep(&copy, &scrubbed)?;
            mounts.set(if mounts.shows(path) { resolved(path) } else { path.to_owned() }, Mount::Copy(copy));
        }
        Ok(Some(scrubbed))
    }
}

pub(super) fn keep(copy: &Path, text: &str) -> io::Result<()> {
    if fs::read(copy).is_ok_and(|kept| kept == text.as_bytes()) {
        return Ok(());
    }
    create_private(copy.parent().unwrap_or(copy))?;
    fs::write(copy, text)
}
