//! The namespaces that a session's commands start from: its loopback, its System V IPC and its layered caches.
//!
//! bwrap makes them, since a system may allow that to no other program. Open descriptors keep them alive, so no process
//! has to, and they end with Tiller however it ends.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::Arc;

use process::{Environment, Launch};
use protocol::Error;

use super::bwrap::{START_DEADLINE, cannot_start, without_loader_settings};
use super::sockets;

pub(super) struct Namespaces {
    user: File,
    mounts: File,
    network: File,
    ipc: File,
}

/// An overlay to mount, laid out for the system before the fork.
pub(super) struct Overlay {
    pub place: CString,
    pub options: CString,
}

impl Namespaces {
    pub(super) async fn create(bwrap: &Path, env: &Environment) -> Result<Arc<Self>, Error> {
        let arguments = ["--unshare-user", "--unshare-net", "--unshare-ipc", "--dev-bind", "/", "/", "/bin/sh", "-c"];
        let arguments = arguments.into_iter().chain(["echo ready $$; read _"]);
        let launch = Launch::program(bwrap, arguments, Path::new("/"), &without_loader_settings(env).0);
        let founder = launch.keep_input_open().timeout(START_DEADLINE).spawn().map_err(cannot_start)?;
        let id = loop {
            tokio::select! {
                () = founder.changed() => {}
                _ = founder.wait() => return Err(cannot_start(founder.tail(1000))),
            }
            if let Some(id) =
                founder.tail(1000).lines().find_map(|line| line.strip_prefix("ready ")?.parse::<u32>().ok())
            {
                break id;
            }
        };
        let open = |kind| File::open(format!("/proc/{id}/ns/{kind}")).map_err(cannot_start);
        Ok(Arc::new(Self { user: open("user")?, mounts: open("mnt")?, network: open("net")?, ipc: open("ipc")? }))
    }

    /// Has the launch start in these namespaces, or with the host's network in place of the loopback.
    pub(super) fn join(self: &Arc<Self>, launch: Launch, host_network: bool) -> Launch {
        let namespaces = Arc::clone(self);
        let preparation = move || {
            namespaces.enter()?;
            // The kernel's keyring holds tickets and passwords. Where the call is missing or forbidden, so is reading.
            // SAFETY: a null name asks for a new, empty keyring.
            unsafe { libc::syscall(libc::SYS_keyctl, libc::KEYCTL_JOIN_SESSION_KEYRING, 0usize) };
            if host_network { sockets::refuse_abstract() } else { enter(&namespaces.network) }
        };
        // SAFETY: it makes only system calls.
        unsafe { launch.prepared_by(preparation) }
    }

    /// Mounts those that the system allows, and returns the table of mounts that results.
    pub(super) async fn mount(self: &Arc<Self>, overlays: Vec<Overlay>, env: &Environment) -> io::Result<String> {
        let namespaces = Arc::clone(self);
        let preparation = move || {
            namespaces.enter()?;
            let (kind, flags) = (c"overlay".as_ptr(), libc::MS_NOSUID | libc::MS_NODEV);
            for Overlay { place, options } in &overlays {
                // SAFETY: all four strings end in a null.
                unsafe { libc::mount(kind, place.as_ptr(), kind, flags, options.as_ptr().cast()) };
            }
            Ok(())
        };
        let script = r#"while read -r line; do printf '%s\n' "$line"; done < /proc/self/mounts"#;
        let launch = Launch::program("/bin/sh", ["-c", script], Path::new("/"), &without_loader_settings(env).0);
        // SAFETY: it makes only system calls.
        let table = unsafe { launch.prepared_by(preparation) }.timeout(START_DEADLINE).capture(16 << 20).await?;
        Ok(String::from_utf8_lossy(&table.stdout).into_owned())
    }

    fn enter(&self) -> io::Result<()> {
        [&self.user, &self.mounts, &self.ipc].into_iter().try_for_each(enter)
    }
}

fn enter(namespace: &File) -> io::Result<()> {
    // SAFETY: it takes no pointer.
    if unsafe { libc::setns(namespace.as_raw_fd(), 0) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
