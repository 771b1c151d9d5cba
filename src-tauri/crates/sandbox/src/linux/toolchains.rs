//! The programs installed outside the system's folders that commands may run, found by name and from PATH.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use process::Environment;

use super::credentials::is_secret_file;
use super::home::Home;
use super::mounts::Mounts;
use super::{entries, resolved};

const KNOWN: &[&str] = &[
    "$CARGO_HOME/bin",
    "$GOPATH/bin",
    "$NVM_DIR",
    "$PYENV_ROOT",
    "$RUSTUP_HOME",
    "$XDG_DATA_HOME/fnm",
    "$XDG_DATA_HOME/gem/ruby",
    "$XDG_DATA_HOME/mise",
    "$XDG_DATA_HOME/pipx/venvs",
    "$XDG_DATA_HOME/uv/python",
    "$XDG_DATA_HOME/uv/tools",
    "$XDG_DATA_HOME/virtualenvs",
    "/home/linuxbrew/.linuxbrew",
    "~/.asdf",
    "~/.elan",
    "~/.ghcup",
    "~/.local/lib",
    "~/.local/pipx/venvs",
    "~/.opam",
    "~/.rbenv",
    "~/.rvm",
    "~/.sdkman/candidates",
    "~/.virtualenvs",
    "~/.volta",
];
/// Variables that name a toolchain, or the certificates that it trusts.
const NAMED_BY: &[&str] = &[
    "CARGO_HTTP_CAINFO",
    "CURL_CA_BUNDLE",
    "DOTNET_ROOT",
    "GIT_SSL_CAINFO",
    "GOROOT",
    "JAVA_HOME",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
];
/// One of these beside `bin` marks a folder that is all toolchain: conda, Go, a JDK, a virtual environment.
const WHOLE_MARKS: &[&str] = &["conda-meta", "pkg/tool", "lib/jvm.cfg", "pyvenv.cfg"];
const BESIDE_BIN: &[&str] = &["include", "lib", "lib64", "libexec"];

pub(super) struct Toolchains {
    folders: BTreeSet<PathBuf>,
    /// Secret files that lie directly in those folders.
    secrets: Vec<PathBuf>,
}

impl Toolchains {
    /// Links in the workspace are not followed, since a command could have made them.
    pub(super) fn find(home: &Home, workspace: &[PathBuf], env: &Environment) -> Self {
        let system = Mounts::programs();
        let is_foreign = |path: &Path| {
            let is_the_workspaces = |folder: &PathBuf| path.starts_with(folder) && !home.path.starts_with(folder);
            path.is_absolute() && !system.shows(path) && !workspace.iter().any(is_the_workspaces)
        };
        let mut found: Vec<_> = KNOWN.iter().map(|path| home.expand(path, env)).collect();
        found.extend(NAMED_BY.iter().filter_map(|name| env.get(name)).map(PathBuf::from));
        // Under WSL, PATH lists many slow folders of Windows programs, which cannot run in the sandbox.
        let is_of_windows = |path: &Path| env.get("WSL_DISTRO_NAME").is_some() && path.starts_with("/mnt");
        for folder in env.path().filter(|folder| is_foreign(folder) && !is_of_windows(folder)) {
            let links = entries(&folder).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
            for program in links.map(|link| resolved(&link.path())).filter(|program| program.is_file()) {
                found.extend(program.parent().into_iter().flat_map(|bin| installation(bin, &home.path)));
                found.push(program);
            }
            found.extend(installation(&folder, &home.path));
            found.push(folder);
        }
        let is_narrow = |path: &Path| !home.path.starts_with(resolved(path)) && path != "/tmp";
        let folders: BTreeSet<_> = found
            .into_iter()
            .map(|path| home.respell(path, env))
            .filter(|path| is_foreign(path) && is_narrow(path))
            .collect();
        let inside = folders.iter().flat_map(|folder| entries(folder)).map(|entry| entry.path());
        // Go keeps its default settings under a name like a secret's.
        let secrets = inside.filter(|path| is_secret_file(path) && !path.ends_with("go.env")).collect();
        Self { folders, secrets }
    }

    pub(super) fn mount(&self, mounts: &mut Mounts) {
        for folder in &self.folders {
            mounts.show(folder);
            // It is writable where the workspace is the home folder.
            if mounts.is_writable(folder) {
                mounts.freeze(folder);
                mounts.pin(folder);
            }
        }
        for secret in &self.secrets {
            mounts.conceal(secret);
        }
    }
}

/// What the programs in a `bin` folder need from around it.
fn installation(bin: &Path, home: &Path) -> Vec<PathBuf> {
    let Some(prefix) = bin.parent().filter(|prefix| bin.ends_with("bin") && *prefix != home) else { return Vec::new() };
    if WHOLE_MARKS.iter().any(|mark| prefix.join(mark).exists()) {
        return vec![prefix.to_owned()];
    }
    BESIDE_BIN.iter().map(|name| prefix.join(name)).chain([bin.to_owned()]).filter(|path| path.exists()).collect()
}
