//! Notices a model that makes the same failing call again and again.

use protocol::{Call, CallStatus, Error, ErrorCode, Result};

const WARN_AT: u32 = 3;
const END_AT: u32 = 5;

#[derive(Default)]
pub(super) struct Repetition {
    /// Calls that have failed since anything last changed, and how often.
    failures: Vec<(Call, u32)>,
    warned: bool,
}

impl Repetition {
    pub(super) fn observe(&mut self, call: &Call, status: CallStatus, changes_things: bool) {
        let same = |past: &Call| past.tool == call.tool && past.input == call.input;
        match status {
            // After a change the same call may fairly be tried again, as a test is after an edit.
            CallStatus::Ok if changes_things => *self = Self::default(),
            CallStatus::Ok => self.failures.retain(|(past, _)| !same(past)),
            CallStatus::Interrupted => {}
            CallStatus::Error | CallStatus::Denied => match self.failures.iter_mut().find(|(past, _)| same(past)) {
                Some((_, count)) => *count += 1,
                None => self.failures.push((call.clone(), 1)),
            },
        }
    }

    /// True when the model should be told, which happens once; an error when it has gone on regardless.
    pub(super) fn review(&mut self) -> Result<bool> {
        match self.failures.iter().max_by_key(|(_, count)| count) {
            Some((call, count)) if self.warned && *count >= END_AT => Err(Error::new(
                ErrorCode::RepeatedFailure,
                format!("The model made the same failing {} call {count} times.", call.tool),
                "Tell it what to do differently, or choose another model.",
            )),
            Some((_, count)) if !self.warned && *count >= WARN_AT => {
                self.warned = true;
                Ok(true)
            }
            _ => Ok(false),
        }
    }
}
