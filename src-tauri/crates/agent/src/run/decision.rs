//! What becomes of an open call: it runs, waits for its user, or is closed without running.

use std::sync::Arc;

use gate::{Effect, Permit, Policy, Referral, Rules, Verdict};
use protocol::{Answer, Approval, CallStatus, FileDiff, Mode, OnApproval, Preview, Result, Setup, Trust};

use super::Run;
use crate::history::OpenCall;
use crate::tools::{Action, Context, Output, paths_of};
use crate::{internal, new_id};

pub(super) enum Decision {
    Run(Permitted),
    Close(Output),
    /// Put this to the reviewer, and perhaps then to the user.
    Review(Box<dyn Action>, Referral, Approval),
    /// Put this to the user.
    Ask(Approval),
    /// The user has been asked.
    Wait,
}

pub(super) struct Permitted {
    pub action: Box<dyn Action>,
    pub permit: Permit,
}

impl Run {
    pub(super) fn context(&self, open: &OpenCall) -> Result<Context> {
        let Setup { trust, rules, .. } = &self.journal.session.setup;
        let saved = self.bench.store.rules(Some(&self.journal.session.workspace))?;
        let rules: Vec<_> = saved.into_iter().map(|saved| saved.rule).chain(rules.iter().cloned()).collect();
        // A rewind takes jobs out of the conversation, but they run on.
        let last_job =
            self.bench.processes.jobs().iter().map(|job| job.id).fold(self.journal.history.last_job, u32::max);
        Ok(Context {
            bench: self.bench.clone(),
            call: open.call.id.clone(),
            limit: self.engine.window.result_bytes(open.among),
            stop: self.controls.stop.clone(),
            vision: self.engine.model.profile().vision,
            fully_trusted: *trust == Trust::Full,
            folders: self.folders(),
            rules: Arc::new(Rules::new(&rules, &self.bench.root)),
            seen: self.journal.history.seen.clone(),
            next_job: last_job + 1,
        })
    }

    pub(super) async fn decide(&self, open: &OpenCall, context: &Context) -> Result<Decision> {
        if let Some(output) = foregone(open) {
            return Ok(Decision::Close(output));
        }
        let action = match self.engine.toolbox.understand(open, &self.bench.root) {
            Ok(action) => action,
            Err(refusal) => return Ok(Decision::Close(refusal.into())),
        };
        match self.judge(context, &open.call.tool, action.effects(&self.bench)).await? {
            Verdict::Run(permit) => Ok(Decision::Run(Permitted { action, permit })),
            Verdict::Deny(reason) => Ok(Decision::Close(denial(&reason))),
            Verdict::Ask(referral) => self.refer(open, context, action, referral).await,
        }
    }

    async fn judge(&self, context: &Context, tool: &str, effects: Vec<Effect>) -> Result<Verdict> {
        let Setup { trust, mode, .. } = self.journal.session.setup;
        let runs_command = effects.iter().any(|effect| matches!(effect, Effect::Command(_) | Effect::JobInput { .. }));
        // Finding these out takes time, so it is done only where they can matter.
        let confined = runs_command && (trust != Trust::Full || mode == Mode::Plan);
        let sandbox = confined && self.bench.surroundings.check_sandbox().await.is_ok();
        let unasked = runs_command && mode == Mode::Build && matches!(trust, Trust::WorkspaceAuto | Trust::Reviewed);
        let environment = if unasked { Some(self.bench.surroundings.environment().await) } else { None };

        let (context, tool) = (context.clone(), tool.to_owned());
        let judge = move || {
            let Context { bench, folders, rules, .. } = &context;
            let policy = Policy {
                trust,
                mode,
                sandbox,
                root: &bench.root,
                folders: context.further_folders(),
                home: &bench.home,
                saved_output: &bench.saved_output(),
                rules,
                too_large: environment
                    .as_ref()
                    .is_some_and(|environment| bench.checkpoints.too_large(folders, environment)),
                covered: &|path| {
                    environment.as_ref().is_none_or(|environment| bench.checkpoints.covers(folders, path, environment))
                },
            };
            gate::judge(&policy, &tool, &effects)
        };
        if unasked { tokio::task::spawn_blocking(judge).await.map_err(internal) } else { Ok(judge()) }
    }

    async fn refer(
        &self,
        open: &OpenCall,
        context: &Context,
        action: Box<dyn Action>,
        referral: Referral,
    ) -> Result<Decision> {
        let call = &open.call;
        let mut preview = match action.preview(context).await {
            Ok(preview) => preview,
            // A change that cannot be made needs no question, but the reason may quote the file.
            Err(refusal) if self.may_read_all(context, &*action).await? => return Ok(Decision::Close(refusal.into())),
            Err(_) => Preview::Paths { paths: paths_of(&action.effects(&self.bench)) },
        };
        if let Preview::Command { marked, .. } = &mut preview {
            marked.clone_from(&referral.marked);
        }
        let mut approval = Approval {
            id: new_id(),
            session: self.bench.session.clone(),
            call: call.id.clone(),
            tool: call.tool.clone(),
            input: call.input.clone(),
            concern: referral.concern,
            reason: referral.reason.clone(),
            preview,
            suggested_rules: referral.suggested_rules.clone(),
        };
        self.bench.surroundings.secrets().mask(&mut approval);

        // An answer holds only for what the user was shown, and files or links may have changed since.
        let shown = open
            .approval
            .as_ref()
            .filter(|asked| asked.concern == approval.concern && same_outcome(&asked.preview, &approval.preview));
        let reviewed =
            self.journal.session.setup.trust == Trust::Reviewed && referral.reviewable && open.approval.is_none();
        Ok(match (shown, &open.answer) {
            (Some(_), Some(Answer::Allow { .. })) => Decision::Run(Permitted { action, permit: referral.allowed() }),
            _ if self.journal.history.remembers(&approval) => {
                Decision::Run(Permitted { action, permit: referral.allowed() })
            }
            _ if reviewed => Decision::Review(action, referral, approval),
            (Some(_), None) if self.options.on_approval != OnApproval::Deny => Decision::Wait,
            _ => self.ask_user(approval),
        })
    }

    pub(super) fn ask_user(&self, approval: Approval) -> Decision {
        match self.options.on_approval {
            OnApproval::Deny => {
                Decision::Close(denial(&format!("it needs approval, and nobody is here. {}", approval.reason)))
            }
            OnApproval::Wait | OnApproval::Pause => Decision::Ask(approval),
        }
    }

    async fn may_read_all(&self, context: &Context, action: &dyn Action) -> Result<bool> {
        let mut effects = action.effects(&self.bench);
        effects.retain(|effect| matches!(effect, Effect::Read(_)));
        Ok(matches!(self.judge(context, "read", effects).await?, Verdict::Run(_)))
    }
}

/// An edit is still the one that was approved when other lines of its file have moved or changed.
fn same_outcome(shown: &Preview, now: &Preview) -> bool {
    fn essence(file: &FileDiff) -> impl PartialEq + '_ {
        let lines = file.hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| !line.starts_with(' '));
        (&file.path, file.change, &file.moved_from, file.added, file.removed, lines.collect::<Vec<_>>())
    }
    match (shown, now) {
        (Preview::Changes { files: shown }, Preview::Changes { files: now }) => {
            shown.iter().map(essence).eq(now.iter().map(essence))
        }
        (Preview::Command { command: shown, .. }, Preview::Command { command: now, .. }) => shown == now,
        _ => shown == now,
    }
}

/// The result of a call whose fate the log has already settled.
fn foregone(open: &OpenCall) -> Option<Output> {
    match &open.answer {
        Some(Answer::Deny { reason }) if reason.trim().is_empty() => Some(denial("the user said no.")),
        Some(Answer::Deny { reason }) => Some(denial(&format!("the user said: {reason}"))),
        Some(Answer::Reply { text }) => Some(Output::ok(text.clone())),
        _ if open.follows_interruption => {
            Some(Output::with_status(CallStatus::Interrupted, "Not run, because a call before it was interrupted."))
        }
        Some(Answer::Allow { .. }) => None,
        _ if open.superseded => Some(denial("the user sent a new message before it could run.")),
        _ => None,
    }
}

pub(super) fn denial(reason: &str) -> Output {
    Output::with_status(CallStatus::Denied, format!("Denied, and not run, because {reason}"))
}
