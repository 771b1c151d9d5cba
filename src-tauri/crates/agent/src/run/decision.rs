//! What becomes of an open call: it runs, waits for its user, or is closed without running.

use protocol::{Answer, Approval, CallStatus, OnApproval, Trust};

use super::Run;
use crate::gate::{self, Bounds, Effect, Permit, Referral, Verdict};
use crate::history::OpenCall;
use crate::new_id;
use crate::tools::{Action, Context, Output, paths_preview};

pub(super) enum Decision {
    Run(Box<dyn Action>, Permit),
    Close(Output),
    /// Put this to the user.
    Ask(Approval),
    /// The user has been asked this.
    Wait(Approval),
}

impl Run {
    pub(super) async fn decide(&self, open: &OpenCall) -> Decision {
        if let Some(output) = foregone(open) {
            return Decision::Close(output);
        }
        let action = match self.engine.toolbox.understand(&open.call, open.cut_short, &self.bench.root) {
            Ok(action) => action,
            Err(refusal) => return Decision::Close(refusal.into()),
        };
        match self.judge(&action.effects()) {
            Verdict::Run(permit) => Decision::Run(action, permit),
            Verdict::Deny(concern) => {
                denied(format!("this call {}, and the session is read-only.", gate::describe(concern)))
            }
            Verdict::Ask(referral) => self.refer(open, action, referral).await,
        }
    }

    /// The call and its permit, if it only looks and needs nobody's word.
    pub(super) fn free_look(&self, open: &OpenCall) -> Option<(Box<dyn Action>, Permit)> {
        if foregone(open).is_some() {
            return None;
        }
        let action = self.engine.toolbox.understand(&open.call, open.cut_short, &self.bench.root).ok()?;
        match self.judge(&action.effects()) {
            Verdict::Run(permit) if action.only_looks() => Some((action, permit)),
            _ => None,
        }
    }

    pub(super) fn context(&self, open: &OpenCall) -> Context {
        Context {
            bench: self.bench.clone(),
            call: open.call.id.clone(),
            limit: self.engine.window.result_bytes(open.among),
            stop: self.controls.stop.clone(),
            vision: self.engine.model.profile().vision,
            fully_trusted: self.journal.session.setup.trust == Trust::Full,
            seen: self.journal.history.seen.clone(),
            next_job: self.journal.history.last_job + 1,
        }
    }

    fn judge(&self, effects: &[Effect]) -> Verdict {
        let bounds =
            Bounds { root: &self.bench.root, home: &self.bench.home, saved_output: &self.bench.saved_output() };
        gate::judge(self.journal.session.setup.trust, &bounds, effects)
    }

    async fn refer(&self, open: &OpenCall, action: Box<dyn Action>, referral: Referral) -> Decision {
        let (call, concern) = (&open.call, referral.concern());
        if self.journal.history.remembers(call, concern) {
            return Decision::Run(action, referral.allowed());
        }
        let mut preview = match action.preview(&self.context(open)).await {
            Ok(preview) => preview,
            // A change that cannot be made needs no question, but the reason may quote the file.
            Err(refusal) if self.may_read_all(action.effects()) => return Decision::Close(refusal.into()),
            Err(_) => paths_preview(&action.effects()),
        };
        self.bench.surroundings.secrets().mask(&mut preview);

        // An answer holds only for what the user was shown, and files or links may have changed since.
        let shown = open.approval.as_ref().filter(|asked| asked.concern == concern && asked.preview == preview);
        match (shown, &open.answer) {
            (Some(_), Some(Answer::Allow { .. })) => Decision::Run(action, referral.allowed()),
            _ if self.options.on_approval == OnApproval::Deny => {
                denied(format!("this call {}, and nobody is here to approve it.", gate::describe(concern)))
            }
            (Some(asked), None) => Decision::Wait(asked.clone()),
            _ => Decision::Ask(Approval {
                id: new_id(),
                session: self.bench.session.clone(),
                call: call.id.clone(),
                tool: call.tool.clone(),
                input: call.input.clone(),
                concern,
                reason: format!("This call {}.", gate::describe(concern)),
                preview,
            }),
        }
    }

    fn may_read_all(&self, mut effects: Vec<Effect>) -> bool {
        effects.retain(|effect| matches!(effect, Effect::Read(_)));
        matches!(self.judge(&effects), Verdict::Run(_))
    }
}

/// The result of a call whose fate the log has already settled.
fn foregone(open: &OpenCall) -> Option<Output> {
    if open.started {
        let text = "This call was interrupted: Tiller ended while it ran, so it may have done all, some or none of its \
                    work. Check before you repeat it.";
        return Some(Output::with_status(CallStatus::Interrupted, text));
    }
    match &open.answer {
        Some(Answer::Deny { reason }) if reason.trim().is_empty() => Some(denial("the user said no.")),
        Some(Answer::Deny { reason }) => Some(denial(&format!("the user said: {reason}"))),
        Some(Answer::Reply { text }) => Some(Output::ok(text.clone())),
        Some(Answer::Allow { .. }) => None,
        _ if open.superseded => Some(denial("the user sent a new message before it could run.")),
        _ => None,
    }
}

fn denial(reason: &str) -> Output {
    Output::with_status(CallStatus::Denied, format!("Denied, and not run: {reason}"))
}

fn denied(reason: String) -> Decision {
    Decision::Close(denial(&reason))
}
