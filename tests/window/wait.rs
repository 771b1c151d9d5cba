//! Waiting for a condition, however slow the machine is.

use std::time::{Duration, Instant};

/// Only a test that is about to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Looks until `look` succeeds. Its last error is what the failed test says.
pub(crate) async fn until<T>(mut look: impl AsyncFnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match look().await {
            Ok(found) => return found,
            Err(seen) if start.elapsed() > PATIENCE => panic!("{seen}"),
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

pub(crate) async fn until_gone(pid: u32) {
    // A process that has ended has no program, whether or not its parent has noticed yet.
    let program = format!("/proc/{pid}/exe");
    until(async || std::fs::read_link(&program).map_or(Ok(()), |path| Err(format!("{} still runs.", path.display()))))
        .await;
}
