//! The file system that a command sees: empty at first, then one mount at a time, a deeper one over a shallower.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::{Access, access};

use super::{entries, resolved};

const PROGRAMS: &[&str] = &["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store"];
const SYSTEM: &[&str] =
    &["/etc", "/opt", "/snap", "/sys/devices", "/run/current-system", "/var/lib/ca-certificates", "/var/lib/dpkg"];
/// Root can read these without any privilege, as their owner.
const SYSTEM_SECRETS: &[&str] = &[
    "/etc/NetworkManager/system-connections",
    "/etc/apt/auth.conf",
    "/etc/apt/auth.conf.d",
    "/etc/gshadow",
    "/etc/gshadow-",
    "/etc/krb5.keytab",
    "/etc/letsencrypt",
    "/etc/pki/tls/private",
    "/etc/shadow",
    "/etc/shadow-",
    "/etc/ssl/private",
    "/etc/wireguard",
];
/// bwrap's time grows with the square of their number.
const MAX_MOUNTS: usize = 1000;

#[derive(Clone, PartialEq)]
pub(super) enum Mount {
    ReadOnly,
    Writable,
    /// Another path, read-only.
    Copy(PathBuf),
    /// A folder of Tiller's, writable.
    Own(PathBuf),
    /// A folder of Tiller's, read-only once it holds the mounts below it.
    StandIn(PathBuf),
    Link(PathBuf),
    EmptyFolder,
    /// A folder that cannot be entered. If it were merely empty, git would commit its files as deleted.
    DeniedFolder,
    UnreadableFile,
    Devices,
    Processes,
}

pub(super) struct Mounts(BTreeMap<PathBuf, Mount>);

impl Mounts {
    /// The least that runs a program.
    pub(super) fn programs() -> Self {
        let mut mounts = Self([("/dev".into(), Mount::Devices), ("/proc".into(), Mount::Processes)].into());
        for path in PROGRAMS.iter().map(Path::new) {
            match fs::read_link(path) {
                Ok(target) if resolved(path).starts_with("/usr") => mounts.set(path, Mount::Link(target)),
                _ => mounts.show(path),
            }
        }
        mounts
    }

    pub(super) fn system(temporary: &Path, network: bool) -> Self {
        let mut mounts = Self::programs();
        SYSTEM.iter().for_each(|path| mounts.show(Path::new(path)));
        mounts.set("/tmp", Mount::Own(temporary.to_owned()));
        mounts.set("/var/tmp", Mount::Link("../tmp".into()));
        if network {
            // It often leads into /run.
            mounts.show(&resolved(Path::new("/etc/resolv.conf")));
        }
        // Runtimes size their threads and heaps by it. The first version's dozen mounts would slow every command.
        if Path::new("/sys/fs/cgroup/cgroup.controllers").exists() {
            mounts.show(Path::new("/sys/fs/cgroup"));
        }
        let is_readable = |path: &Path| access(path, Access::READ_OK).is_ok();
        let is_host_key = |path: &Path| path.as_os_str().as_encoded_bytes().ends_with(b"_key");
        let host_keys = entries(Path::new("/etc/ssh")).map(|entry| entry.path()).filter(|path| is_host_key(path));
        let secrets = SYSTEM_SECRETS.iter().map(PathBuf::from).chain(host_keys);
        let secrets = secrets.filter(|path| is_readable(path) && (path.is_file() || entries(path).next().is_some()));
        secrets.for_each(|path| mounts.conceal(&path));
        mounts
    }

    pub(super) fn set(&mut self, place: impl Into<PathBuf>, mount: Mount) {
        self.0.insert(place.into(), mount);
    }

    /// The mount that the path lies in.
    pub(super) fn around(&self, path: &Path) -> Option<&Mount> {
        path.ancestors().find_map(|place| self.0.get(place))
    }

    /// Whether a command finds the host's own file at this path.
    pub(super) fn shows(&self, path: &Path) -> bool {
        matches!(self.around(path), Some(Mount::ReadOnly | Mount::Writable | Mount::Link(_)))
    }

    /// What has been hidden below a folder, in order and relative to it.
    pub(super) fn hidden_in(&self, folder: &Path) -> Vec<PathBuf> {
        let hidden = self.0.iter().filter(|(_, mount)| matches!(mount, Mount::UnreadableFile | Mount::DeniedFolder));
        hidden.filter_map(|(place, _)| Some(place.strip_prefix(folder).ok()?.to_owned())).collect()
    }

    fn is_denied(&self, path: &Path) -> bool {
        self.around(path) == Some(&Mount::DeniedFolder)
    }

    pub(super) fn is_writable(&self, path: &Path) -> bool {
        self.around(path) == Some(&Mount::Writable)
    }

    /// Shows a path read-only, if it exists and nothing has been decided for it.
    pub(super) fn show(&mut self, path: &Path) {
        let is_decided = self.0.contains_key(path) || self.shows(path) || self.is_denied(path);
        if path.is_absolute() && !is_decided && path.exists() {
            self.set(path, Mount::ReadOnly);
        }
    }

    /// Shows each path, and of Tiller's home only those that lie in it.
    pub(super) fn show_all(&mut self, paths: BTreeSet<PathBuf>, tiller_home: &Path) {
        let (inner, outer): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.starts_with(tiller_home));
        outer.into_iter().for_each(|path| self.show(path));
        if !self.0.contains_key(tiller_home) {
            self.conceal(tiller_home);
        }
        inner.into_iter().for_each(|path| self.show(path));
    }

    /// Makes what the path leads to read-only, if it was writable.
    pub(super) fn freeze(&mut self, path: &Path) {
        if let Some(real) = path.canonicalize().ok().filter(|real| self.is_writable(real)) {
            self.set(real, Mount::ReadOnly);
        }
    }

    pub(super) fn freeze_below(&mut self, folder: &Path) {
        self.0.retain(|place, mount| !(place.starts_with(folder) && *mount == Mount::Writable));
    }

    /// Hides what the path leads to, if it was shown.
    pub(super) fn conceal(&mut self, path: &Path) {
        if let Some(real) = path.canonicalize().ok().filter(|real| self.shows(real)) {
            let mount = if real.is_dir() { Mount::EmptyFolder } else { Mount::UnreadableFile };
            self.set(real, mount);
        }
    }

    /// Hides a path for good, with all that was mounted inside it.
    pub(super) fn deny(&mut self, path: &Path) {
        self.conceal(path);
        if self.0.get(path) == Some(&Mount::EmptyFolder) {
            self.0.retain(|place, _| !place.starts_with(path));
            self.set(path, Mount::DeniedFolder);
        }
    }

    /// Keeps the folders above a path from being renamed, which would take it out from under its rule.
    pub(super) fn pin(&mut self, path: &Path) {
        for folder in path.ancestors().skip(1) {
            if self.is_writable(folder) {
                self.set(folder, Mount::Writable);
            }
        }
    }

    /// bwrap makes the folders that lead to a mount. In /tmp they would take writes meant for the host's folders.
    fn fence_off_temporary(&mut self) {
        if matches!(self.0.get(Path::new("/tmp")), Some(Mount::Own(_))) {
            let names = self.0.keys().filter_map(|place| place.strip_prefix("/tmp").ok()?.iter().next());
            for folder in names.map(|name| Path::new("/tmp").join(name)).collect::<Vec<_>>() {
                self.0.entry(folder).or_insert(Mount::EmptyFolder);
            }
        }
    }

    /// On its way to a mount in one of Tiller's writable folders, bwrap would follow a link that a command left there.
    fn clear_the_way(&self, place: &Path) -> io::Result<()> {
        let around =
            place.ancestors().skip(1).find_map(|above| Some((place.strip_prefix(above).ok()?, self.0.get(above)?)));
        let Some((rest, Mount::Own(folder))) = around else { return Ok(()) };
        let mut reached = folder.clone();
        for part in rest {
            reached.push(part);
            if reached.is_symlink() {
                return fs::remove_file(reached);
            }
        }
        Ok(())
    }

    pub(super) fn into_arguments(mut self) -> io::Result<Vec<OsString>> {
        if self.0.len() > MAX_MOUNTS {
            return Err(io::Error::other(format!(
                "The sandbox can hide or protect {MAX_MOUNTS} paths, and this workspace needs {}. \
                 Open a narrower folder, or run the command with access \"full\".",
                self.0.len()
            )));
        }
        self.fence_off_temporary();
        let mut arguments = Vec::new();
        let mut sealed = vec![Path::new("/")];
        for (place, mount) in &self.0 {
            self.clear_the_way(place)?;
            let (option, source): (_, Option<&Path>) = match mount {
                Mount::ReadOnly => ("--ro-bind-try", Some(place)),
                Mount::Writable => ("--bind", Some(place)),
                Mount::Copy(source) => ("--ro-bind", Some(source)),
                Mount::Own(source) | Mount::StandIn(source) => ("--bind", Some(source)),
                Mount::Link(target) => ("--symlink", Some(target)),
                Mount::EmptyFolder | Mount::DeniedFolder => ("--tmpfs", None),
                // The mount forbids devices. An empty file would pass for the real one, and git would commit it.
                Mount::UnreadableFile => ("--ro-bind", Some(Path::new("/dev/null"))),
                Mount::Devices => ("--dev", None),
                Mount::Processes => ("--proc", None),
            };
            if *mount == Mount::DeniedFolder {
                arguments.extend(["--perms".into(), "0000".into()]);
            }
            let words = [Some(OsStr::new(option)), source.map(Path::as_os_str), Some(place.as_os_str())];
            arguments.extend(words.into_iter().flatten().map(OsStr::to_owned));
            if matches!(mount, Mount::StandIn(_) | Mount::EmptyFolder | Mount::DeniedFolder) {
                sealed.push(place);
            }
        }
        arguments.extend(sealed.into_iter().flat_map(|place| ["--remount-ro".into(), place.into()]));
        Ok(arguments)
    }
}
