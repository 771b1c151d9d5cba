//! The trust table's rows for commands.
//!
//! - `access` lifts only what it names. Without a sandbox every command is unconfined, whatever it asks for.
//! - Plan mode denies all `access`, and runs commands in a read-only sandbox, under `full` too. Without a sandbox it
//!   runs only the built-in readers.
//! - Naming an existing secret file is reading it, unless the program only lists names. A `shell` rule does not answer
//!   for that; a `read` rule does.
//! - A protected path that a command plainly changes asks only where no sandbox would stop the change.
//! - A rule that covers a command also answers for what it deletes.

use protocol::{Access, Concern, Mode, Trust};
use workspace::{display, is_secret, is_within};

use crate::{
    Command, Confinement,
    judge::{Doubt, Hearing, Ruling, forbid},
    rules::Use,
    shell::{Call, Files, Touch, is_reader, lost_for_good},
    suggestions,
};

const TOO_LARGE: &str = "runs a command in a workspace too large to rewind";

impl Hearing<'_> {
    pub(crate) fn command(&mut self, command: &Command) -> Ruling {
        let policy = self.policy;
        self.apply_denials(command)?;
        let confinement = self.confinement(command.access)?;
        self.findings.permit.confinement = confinement;
        if policy.trust == Trust::ReadOnly {
            return self.raise(Doubt::new(Concern::Command, "runs a command"), false);
        }
        if policy.trust == Trust::Full && policy.mode == Mode::Build {
            return Ok(());
        }
        let (script, files) = (command.script(), command.files());
        let confined = confinement != Confinement::None;
        let understood = script.is_plain() && files.complete && (confined || !script.has_computed_words());
        let reads_only = |index| understood && command.access.is_none() && is_reader(policy, script, files, index);
        if policy.mode == Mode::Plan && !confined && !(understood && (0..script.calls.len()).all(reads_only)) {
            return Err("there is no sandbox, so plan mode runs only plain commands that read the workspace".into());
        }
        self.named_files(files, confinement)?;

        let built_in = |index| !confined && policy.is_automatic() && !policy.too_large && reads_only(index);
        let by_rule = policy.rules.allowed_calls(script, command.access);
        let uncovered = |index: usize| !(understood && (by_rule[index] || built_in(index)));
        let doubt = || running(confinement, policy.sandbox);
        let free = doubt().concern == Concern::Command && policy.is_automatic();
        let checkpointed = policy.is_automatic() && policy.mode == Mode::Build;
        if checkpointed && confined {
            let can_change_git = matches!(confinement, Confinement::Sandbox { git: true, .. });
            for deletion in files.deletions.iter().filter(|deletion| !policy.too_large && uncovered(deletion.call)) {
                let Some(path) = lost_for_good(policy, deletion, can_change_git) else { continue };
                let clause = format!("deletes {} (a rewind could not restore it)", display(policy.root, &path));
                let span = Some(script.calls[deletion.call].span.clone());
                self.raise(Doubt { span, ..Doubt::new(Concern::Irreversible, clause) }, false)?;
            }
        }
        let too_large = || Doubt::new(Concern::Irreversible, TOO_LARGE);
        let mut doubts: Vec<&dyn Fn() -> Doubt> = Vec::new();
        if !free {
            doubts.push(&doubt);
        }
        if checkpointed && policy.too_large {
            doubts.push(&too_large);
        }
        for doubt in doubts {
            if !understood {
                self.raise(Doubt { span: Some(0..command.text.len()), ..doubt() }, false)?;
                continue;
            }
            for (_, call) in script.judged_calls().filter(|(index, _)| uncovered(*index)) {
                let rule = suggestions::for_call(call, command.access);
                self.raise(Doubt { span: Some(call.span.clone()), rule, ..doubt() }, false)?;
            }
        }
        Ok(())
    }

    /// The job keeps the confinement that it started with, whatever the session has become since. The rule `job`
    /// answers for a job that has no more access than a command gets without asking for any.
    pub(crate) fn job_input(&mut self, confinement: Confinement, input: &Command) -> Ruling {
        let policy = self.policy;
        forbid(policy.rules.tool_denial("shell"), "input to a command")?;
        self.apply_denials(input)?;
        self.findings.permit.confinement = confinement;
        let looks_only = confinement == Confinement::Sandbox { read_only: true, network: false, git: false };
        if policy.mode == Mode::Plan && !looks_only {
            return Err("the job was started with the right to change things, and plan mode changes nothing".into());
        }
        let mut doubt = running(confinement, policy.sandbox);
        let usual = doubt.concern == Concern::Command || !policy.sandbox;
        if doubt.concern == Concern::Command && policy.is_automatic() {
            if looks_only || !policy.too_large {
                return Ok(());
            }
            doubt = Doubt::new(Concern::Irreversible, TOO_LARGE);
        }
        doubt.clause = format!("sends input to a job that {}", doubt.clause);
        self.raise(doubt, usual && policy.rules.allows_tool(self.tool))
    }

    fn confinement(&self, access: Option<Access>) -> Result<Confinement, String> {
        let policy = self.policy;
        let read_only = policy.mode == Mode::Plan;
        if read_only && access.is_some() {
            return Err("plan mode grants no access beyond a read-only sandbox".into());
        }
        let lifted = access == Some(Access::Full) || policy.trust == Trust::Full && !read_only;
        let (network, git) = (access == Some(Access::Network), access == Some(Access::Git));
        Ok(if lifted || !policy.sandbox { Confinement::None } else { Confinement::Sandbox { read_only, network, git } })
    }

    fn apply_denials(&self, command: &Command) -> Ruling {
        let (rules, root) = (self.policy.rules, self.policy.root);
        let has_path_denials = rules.has_read_denials() || rules.has_write_denials();
        if !has_path_denials && !rules.has_command_denials() {
            return Ok(());
        }
        let script = command.script();
        let denial = |call: &Call| rules.call_denial(call, command.access);
        forbid(rules.access_denial(command.access).or_else(|| script.calls.iter().find_map(denial)), "this command")?;
        if script.abandoned || has_path_denials && !command.files().complete {
            return Err(
                "it nests too deeply or names too many files to be checked against the user's deny rules".into()
            );
        }
        for named in has_path_denials.then(|| &command.files().named).into_iter().flatten() {
            let shown = || display(root, &named.path);
            let looked_into = named.touch == Touch::Read || named.touch == Touch::List && named.is_folder;
            if looked_into && named.exists && !is_within(self.policy.saved_output, &named.path) {
                forbid(rules.path_denial(Use::Read, &named.path), &format!("reading {}", shown()))?;
            }
            if named.touch == Touch::Write {
                forbid(rules.path_denial(Use::Edit, &named.path), &format!("changing {}", shown()))?;
            }
        }
        Ok(())
    }

    fn named_files(&mut self, files: &Files, confinement: Confinement) -> Ruling {
        let guarded = matches!(confinement, Confinement::Sandbox { git: false, .. });
        for named in &files.named {
            let span = || Some(named.span.clone());
            // The sandbox must show a secret file for a command to change it, and then the command can read it too.
            if named.touch != Touch::List && named.exists && !named.is_folder && is_secret(&named.path) {
                self.read(&named.path, false, span())?;
                self.findings.permit.secrets.push(named.path.clone());
            }
            if named.touch == Touch::Write
                && !guarded
                && (self.policy.is_tillers(&named.path) || (self.is_protected)(&named.path))
            {
                self.write(&named.path, span())?;
            }
        }
        self.findings.permit.secrets.sort();
        self.findings.permit.secrets.dedup();
        Ok(())
    }
}

fn running(confinement: Confinement, sandbox: bool) -> Doubt {
    let (concern, clause) = match confinement {
        Confinement::None if sandbox => (Concern::CommandUnconfined, "runs a command outside the sandbox"),
        Confinement::None => (Concern::CommandUnconfined, "runs a command with no sandbox to confine it"),
        Confinement::Sandbox { network: true, .. } => (Concern::CommandNetwork, "runs a command with network access"),
        Confinement::Sandbox { git: true, .. } => {
            (Concern::CommandGit, "runs a command that may write to git's folder")
        }
        Confinement::Sandbox { .. } => (Concern::Command, "runs a command in the sandbox"),
    };
    Doubt::new(concern, clause)
}
