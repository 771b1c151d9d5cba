//! Keeping a command on the host's network from the host's abstract sockets, such as those of X11 and D-Bus.
//!
//! They belong to the network and have no file to hide. All of this runs in a fork, so it does not allocate.

use std::io;

use libc::{BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter};

const LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET: u64 = 1;
/// The kernel's `AUDIT_ARCH_*`. On any other processor no call matches, and so nothing runs.
const ARCHITECTURE: u32 = if cfg!(target_arch = "aarch64") { 0xC000_00B7 } else { 0xC000_003E };
/// From here up, call numbers belong to the x32 interface.
const X32_CALLS: u32 = 0x4000_0000;

pub(super) fn refuse_abstract() -> io::Result<()> {
    // SAFETY: it takes no pointer.
    succeeded(unsafe { libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize) }.into())?;
    scope_to_this_tree().or_else(|_| refuse_unix_sockets())
}

/// Needs Landlock as of Linux 6.12.
fn scope_to_this_tree() -> io::Result<()> {
    let rules = [0, 0, LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET];
    // SAFETY: the array has the layout of `landlock_ruleset_attr`. The new descriptor closes at `exec`.
    unsafe {
        let ruleset = libc::syscall(libc::SYS_landlock_create_ruleset, rules.as_ptr(), size_of_val(&rules), 0usize);
        succeeded(ruleset)?;
        succeeded(libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0usize))
    }
}

/// seccomp cannot see an address, so it refuses every new Unix socket but a connected pair.
fn refuse_unix_sockets() -> io::Result<()> {
    let step = |code: u32, k: u32, jt: u8, jf: u8| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset| step(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
    let (call, architecture, first_argument) = (0, 4, 16);
    let mut filter = [
        load(architecture),
        step(BPF_JMP | BPF_JEQ, ARCHITECTURE, 0, 6),
        load(call),
        step(BPF_JMP | BPF_JGE, X32_CALLS, 4, 0),
        // A ring can make sockets without the call.
        step(BPF_JMP | BPF_JEQ, libc::SYS_io_uring_setup as u32, 3, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_socket as u32, 0, 3),
        load(first_argument),
        step(BPF_JMP | BPF_JEQ, libc::AF_UNIX as u32, 0, 1),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EACCES as u32, 0, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0),
    ];
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // SAFETY: the program and its filter are live locals.
    succeeded(unsafe { libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER as usize, &program) }.into())
}

fn succeeded(result: c_long) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;
    use std::os::unix::net::{UnixDatagram, UnixStream};

    use super::*;

    #[test]
    fn without_landlock_unix_sockets_are_refused_while_pairs_and_the_network_work() {
        // A filter binds only the thread that sets it.
        let confined = std::thread::spawn(|| {
            refuse_abstract().and_then(|()| refuse_unix_sockets()).unwrap();
            assert_eq!(UnixDatagram::unbound().unwrap_err().kind(), io::ErrorKind::PermissionDenied);
            assert!(UnixStream::pair().is_ok() && TcpListener::bind("127.0.0.1:0").is_ok());
        });
        confined.join().unwrap();
    }
}
