//! Decides whether a failed attempt is made again, and when.

use std::time::Duration;

use crate::failure::{Failure, Kind};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// A server that asks for more has stopped serving for now, and the user should know.
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Patience {
    /// A run, which is worth waiting for.
    Long,
    /// A person is watching a form.
    None,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Backoff {
    pub(crate) wait: Duration,
    pub(crate) max_attempts: u32,
}

/// `has_answered` tells a server that went away from an address that was never right.
pub(crate) fn after(failure: &Failure, attempts: u32, has_answered: bool) -> Option<Backoff> {
    let max_attempts = match failure.kind {
        _ if failure.is_final => 1,
        Kind::Busy => 10,
        Kind::Unreachable if has_answered => 10,
        Kind::Cut => 6,
        Kind::Broken => 5,
        Kind::Silent => 3,
        Kind::Unreachable => 2,
        _ => 1,
    };
    let doubled = FIRST_WAIT.saturating_mul(2_u32.saturating_pow(attempts - 1)).min(LONGEST_WAIT);
    // Jitter keeps sub-agents that were limited together from returning together.
    let wait = doubled.mul_f64(1.0 - fastrand::f64() / 4.0).max(failure.wait.unwrap_or_default());
    (attempts < max_attempts && wait <= LONGEST_ASKED_WAIT).then_some(Backoff { wait, max_attempts })
}
