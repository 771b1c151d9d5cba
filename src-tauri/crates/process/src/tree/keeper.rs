//! The keeper: a fork of Tiller that starts one command and outlasts all of its descendants.
//!
//! As a subreaper it inherits every orphan, however it got away. In a session of its own it survives whatever kills
//! Tiller's group, and learns of that from the end of its socket. It never calls `exec`, because loading the desktop
//! program again would take 50 ms. So, forked from a process with threads, it must not allocate, lock or panic.

use std::ffi::{CStr, CString, c_char, c_int, c_short};
use std::io;
use std::mem::zeroed;
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use libc::pid_t;

use crate::launch::Invocation;

/// Sent in place of a status when the command did not end by itself.
pub(super) const STOPPED: c_int = -1;

/// For what the command left behind to finish writing, as in `make > >(tee log)`.
const LINGER: Duration = Duration::from_millis(20);
/// Between SIGTERM and SIGKILL, for programs such as git to remove their lock files.
const GRACE: Duration = Duration::from_millis(50);
/// A process stuck in the kernel is not waited for past this.
const PATIENCE: Duration = Duration::from_secs(2);
/// How much memory is kept on each side of the keeper's stack frames and its thread's storage.
const SPARED: usize = 256 << 10;
/// Where the keeper holds its end of the socket, once everything else is closed.
const LIFELINE: RawFd = 0;

/// The command, laid out for the system before the fork.
pub(super) struct Charge {
    arguments: Strings,
    variables: Strings,
    lifeline: RawFd,
}

struct Strings {
    _owned: Vec<CString>,
    /// Addresses of the strings, then a null.
    addresses: Vec<usize>,
}

impl Strings {
    fn new(strings: impl Iterator<Item = Vec<u8>>) -> io::Result<Self> {
        let owned = strings.map(CString::new).collect::<Result<Vec<_>, _>>().map_err(|_| {
            io::Error::new(io::ErrorKind::InvalidInput, "An argument or a variable cannot hold a NUL character.")
        })?;
        let addresses = owned.iter().map(|string| string.as_ptr().expose_provenance()).chain([0]).collect();
        Ok(Self { _owned: owned, addresses })
    }

    fn as_ptr(&self) -> *const *mut c_char {
        self.addresses.as_ptr().cast()
    }
}

impl Charge {
    pub(super) fn new(invocation: &Invocation, lifeline: RawFd) -> io::Result<Self> {
        let words = [invocation.program.as_os_str()].into_iter().chain(invocation.arguments.iter().map(AsRef::as_ref));
        let variables = invocation.env.variables().map(|(name, value)| [name.as_bytes(), value.as_bytes()].join(&b'='));
        let arguments = Strings::new(words.map(|word| word.as_bytes().to_vec()))?;
        Ok(Self { arguments, variables: Strings::new(variables)?, lifeline })
    }

    /// Becomes the keeper, in a fork that has the command's folder and streams. Returns only if it cannot start it.
    pub(super) fn keep(&self) -> io::Error {
        // SAFETY: these calls take only pointers to live locals and to this value's null-ended arrays.
        let (command, exits) = unsafe {
            let (mut every, mut exits): (libc::sigset_t, libc::sigset_t) = (zeroed(), zeroed());
            libc::sigfillset(&mut every);
            libc::sigprocmask(libc::SIG_SETMASK, &every, null_mut());
            libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            libc::setsid();
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
            // Under Tiller's name, `killall` would take the keeper too and leave its tree.
            libc::prctl(libc::PR_SET_NAME, c"keeper".as_ptr());
            libc::syscall(libc::SYS_close_range, 3, c_int::MAX, libc::CLOSE_RANGE_CLOEXEC);

            let mut attributes = zeroed();
            let flags = libc::POSIX_SPAWN_SETPGROUP | libc::POSIX_SPAWN_SETSIGMASK | libc::POSIX_SPAWN_SETSIGDEF;
            libc::posix_spawnattr_init(&mut attributes);
            libc::posix_spawnattr_setsigdefault(&mut attributes, &every);
            libc::posix_spawnattr_setflags(&mut attributes, flags as c_short);
            let (mut command, arguments) = (0, self.arguments.as_ptr());
            match libc::posix_spawn(&mut command, *arguments, null(), &attributes, arguments, self.variables.as_ptr()) {
                0 => {}
                error => return io::Error::from_raw_os_error(error),
            }

            libc::dup2(self.lifeline, LIFELINE);
            send(command);
            close_the_rest();
            libc::chdir(c"/".as_ptr());
            libc::sigaddset(&mut exits, libc::SIGCHLD);
            (command, libc::signalfd(-1, &exits, libc::SFD_NONBLOCK))
        };
        let status = Family { command, status: None, exits }.outlast();
        send(status);
        // SAFETY: it skips the exit handlers, which belong to Tiller.
        unsafe { libc::_exit(0) }
    }
}

struct Family {
    command: pid_t,
    status: Option<c_int>,
    /// Readable when a child has exited.
    exits: RawFd,
}

impl Family {
    fn outlast(mut self) -> c_int {
        // Many commands are over before the memory would be given back.
        self.sleep(Some(LIFELINE), 5);
        if self.reap() {
            shed_memory();
        }
        while self.reap() && self.status.is_none() && !self.sleep(Some(LIFELINE), -1) {}
        let status = self.status;
        if status.is_some() {
            self.wait_for_all(LINGER);
        }
        if self.reap() {
            self.signal_all(libc::SIGTERM);
            self.wait_for_all(GRACE);
        }
        // Each round orphans the next generation, which the following round finds as children.
        let began = Instant::now();
        while self.reap() && self.signal_all(libc::SIGKILL) && began.elapsed() < PATIENCE {
            self.sleep(None, 5);
        }
        status.unwrap_or(STOPPED)
    }

    /// Collects the children that have exited, and says whether any are left.
    fn reap(&mut self) -> bool {
        loop {
            let mut status = 0;
            // SAFETY: the pointer is to a live local.
            match unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG | libc::__WALL) } {
                0 => return true,
                ..0 => return false,
                child if child == self.command => self.status = Some(status),
                _ => {}
            }
        }
    }

    /// Sleeps until a child exits, the time is up or the other descriptor is ready, and says whether that one is.
    fn sleep(&self, other: Option<RawFd>, milliseconds: c_int) -> bool {
        let mut watched =
            [self.exits, other.unwrap_or(-1)].map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
        let mut notice = [0u8; size_of::<libc::signalfd_siginfo>()];
        // SAFETY: the lengths are those of the two arrays.
        unsafe {
            libc::poll(watched.as_mut_ptr(), 2, milliseconds);
            libc::read(self.exits, notice.as_mut_ptr().cast(), notice.len());
        }
        watched[1].revents != 0
    }

    fn wait_for_all(&mut self, limit: Duration) {
        let began = Instant::now();
        while self.reap() && began.elapsed() < limit {
            self.sleep(None, 5);
        }
    }

    /// Signals the command's group, every child and the group it leads, and says whether anything could be reached.
    fn signal_all(&self, number: c_int) -> bool {
        let mut reached = signal(-self.command, number);
        each_record(c"/proc/thread-self/children", b' ', |word| {
            let Some(child) = word.parse::<pid_t>().ok().filter(|&child| child > 1) else { return };
            // A second SIGTERM tells many programs to skip their cleaning up.
            // SAFETY: it takes no pointer.
            if number == libc::SIGKILL || unsafe { libc::getpgid(child) } != self.command {
                reached |= signal(-child, number) || signal(child, number);
            }
        });
        reached
    }
}

pub(super) fn signal(target: pid_t, number: c_int) -> bool {
    // SAFETY: it takes no pointer.
    unsafe { libc::kill(target, number) == 0 }
}

fn send(word: c_int) {
    // SAFETY: the length is that of the word.
    unsafe { libc::send(LIFELINE, (&raw const word).cast(), size_of::<c_int>(), libc::MSG_NOSIGNAL) };
}

/// A copy held here would keep Tiller's locks taken, and its pipes and other lifelines open.
fn close_the_rest() {
    // SAFETY: nothing in this process uses those descriptors again.
    unsafe {
        // Linux before 5.9 lacks the call.
        if libc::syscall(libc::SYS_close_range, LIFELINE + 1, c_int::MAX, 0) != 0 {
            for descriptor in LIFELINE + 1..libc::sysconf(libc::_SC_OPEN_MAX).min(1 << 16) as c_int {
                libc::close(descriptor);
            }
        }
    }
}

/// Gives back the copy of Tiller's heap and of its other threads' stacks, which would become real as Tiller writes.
fn shed_memory() {
    // SAFETY: it only returns an address, which lies in this thread's local storage.
    let thread_storage = unsafe { libc::__errno_location() }.addr();
    let in_use = [thread_storage, (&raw const thread_storage).addr()];
    let mut end_of_file = 0;
    each_record(c"/proc/self/maps", b'\n', |line| {
        let mut fields = line.split_ascii_whitespace();
        let address = |digits| usize::from_str_radix(digits, 16).ok();
        let range = fields.next().and_then(|range| range.split_once('-'));
        let Some((Some(start), Some(end))) = range.map(|(start, end)| (address(start), address(end))) else { return };
        let (access, name) = (fields.next(), fields.nth(3).unwrap_or(""));
        // What directly follows a library is its zero-initialised data.
        let scratch = name == "[heap]" || name.starts_with("[anon:") || (name.is_empty() && start != end_of_file);
        if name.starts_with('/') {
            end_of_file = end;
        } else if scratch && access == Some("rw-p") {
            // The system joins neighbouring mappings, so one that is in use may also hold a large allocation.
            let used = in_use.iter().filter(|used| (start..end).contains(used)).map(|used| used - used % SPARED);
            let spared_from = used.clone().min().map_or(end, |used| used.saturating_sub(SPARED));
            let spared_to = used.max().map_or(end, |used| used.saturating_add(2 * SPARED));
            for (start, end) in [(start, spared_from), (spared_to, end)].into_iter().filter(|(start, end)| start < end)
            {
                // SAFETY: the keeper goes on to read only its stack, its thread's storage and the data of libraries.
                unsafe { libc::madvise(std::ptr::without_provenance_mut(start), end - start, libc::MADV_DONTNEED) };
            }
        }
    });
}

/// Reads a file of `/proc` without allocating, and passes on the start of each record.
fn each_record(path: &CStr, separator: u8, mut visit: impl FnMut(&str)) {
    let (mut buffer, mut record, mut length) = ([0u8; 4096], [0u8; 128], 0);
    // SAFETY: the path ends in a null.
    let file = unsafe { libc::open(path.as_ptr(), libc::O_RDONLY) };
    // SAFETY: the length is that of the buffer.
    while let Ok(read @ 1..) = usize::try_from(unsafe { libc::read(file, buffer.as_mut_ptr().cast(), buffer.len()) }) {
        for &byte in &buffer[..read] {
            if byte == separator {
                visit(record[..std::mem::take(&mut length)].utf8_chunks().next().map_or("", |chunk| chunk.valid()));
            } else if let Some(place) = record.get_mut(length) {
                *place = byte;
                length += 1;
            }
        }
    }
    // SAFETY: the descriptor is this function's own.
    unsafe { libc::close(file) };
}
