//! Waiting for a condition, however slow the machine is.

pub(crate) use crate::driver::until;

pub(crate) async fn until_gone(pid: u32) {
    // A process that has ended has no program, whether or not its parent has noticed yet.
    let program = format!("/proc/{pid}/exe");
    until(async || std::fs::read_link(&program).map_or(Ok(()), |path| Err(format!("{} still runs.", path.display()))))
        .await;
}
