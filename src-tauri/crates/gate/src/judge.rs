//! The trust table: from a call's effects to one verdict.

use std::{
    cmp::Reverse,
    ops::Range,
    path::{Path, PathBuf},
};

use protocol::{Concern, Mode, Trust};
use workspace::{display, is_secret, is_within};

use crate::{
    Command, Confinement, Permit, Policy, Referral, Verdict,
    rules::{Need, Use},
    suggestions,
};

const MAX_NAMED_CONCERNS: usize = 4;
const MAX_MARKS: usize = 100;

/// Something that a call will do. Paths are resolved.
#[derive(Debug)]
pub enum Effect {
    Read(PathBuf),
    Write(PathBuf),
    Command(Command),
    /// Text for a job that was started under this confinement.
    JobInput {
        confinement: Confinement,
        /// The job may be a shell, so deny rules read the text as a command.
        input: Command,
    },
    /// `host` has no port.
    Fetch {
        host: String,
    },
    Question,
}

pub fn judge(policy: &Policy, tool: &str, effects: &[Effect]) -> Verdict {
    let Findings { mut doubts, permit } = match Hearing::hold(policy, tool, effects) {
        Ok(findings) => findings,
        Err(why) => return Verdict::Deny(why),
    };
    doubts.sort_by_key(|doubt| Reverse(gravity(doubt.concern)));
    let Some(gravest) = doubts.first() else { return Verdict::Run(permit) };
    let answered = |patterns: &Vec<String>| {
        let policy = Policy { rules: &policy.rules.also_allowing(patterns), ..*policy };
        Hearing::hold(&policy, tool, effects).is_ok_and(|findings| findings.doubts.is_empty())
    };
    Verdict::Ask(Referral {
        concern: gravest.concern,
        reason: reason(&doubts),
        marked: marks(&doubts, effects),
        suggested_rules: suggestions::gather(doubts.iter().map(|doubt| doubt.rule.as_deref()))
            .filter(answered)
            .unwrap_or_default(),
        reviewable: doubts.iter().all(|doubt| doubt.reviewable),
        permit,
    })
}

/// One thing about a call that neither the trust level nor a rule allows.
pub(crate) struct Doubt {
    pub concern: Concern,
    /// Follows "This call".
    pub clause: String,
    /// Where in the command, in bytes.
    pub span: Option<Range<usize>>,
    /// A narrow rule that would allow it.
    pub rule: Option<String>,
    pub reviewable: bool,
}

impl Doubt {
    pub(crate) fn new(concern: Concern, clause: impl Into<String>) -> Self {
        Self { concern, clause: clause.into(), span: None, rule: None, reviewable: true }
    }
}

/// The error is why the call is denied.
pub(crate) type Ruling = Result<(), String>;

/// The weighing of one call.
pub(crate) struct Hearing<'a> {
    pub policy: &'a Policy<'a>,
    pub tool: &'a str,
    pub is_protected: &'a dyn Fn(&Path) -> bool,
    pub findings: Findings,
}

pub(crate) struct Findings {
    pub doubts: Vec<Doubt>,
    pub permit: Permit,
}

impl Hearing<'_> {
    fn hold(policy: &Policy, tool: &str, effects: &[Effect]) -> Result<Findings, String> {
        forbid(policy.rules.tool_denial(tool), "this tool")?;
        let permit = Permit { confinement: Confinement::None, secrets: Vec::new() };
        let findings = Findings { doubts: Vec::new(), permit };
        let mut hearing = Hearing { policy, tool, is_protected: &policy.protection(), findings };
        let written = |path| effects.iter().any(|effect| matches!(effect, Effect::Write(other) if other == path));
        for effect in effects {
            match effect {
                Effect::Read(path) => hearing.read(path, written(path), None)?,
                Effect::Write(path) => hearing.write(path, None)?,
                Effect::Command(command) => hearing.command(command)?,
                Effect::JobInput { confinement, input } => hearing.job_input(*confinement, input)?,
                Effect::Fetch { host } => hearing.fetch(host)?,
                Effect::Question => hearing
                    .findings
                    .doubts
                    .push(Doubt { reviewable: false, ..Doubt::new(Concern::Question, "asks you a question") }),
            }
        }
        Ok(hearing.findings)
    }

    /// Applies the trust level to something that is not free at every level.
    pub(crate) fn raise(&mut self, doubt: Doubt, allowed: bool) -> Ruling {
        match self.policy.trust {
            Trust::ReadOnly => return Err(format!("it {}, and the trust level is read_only", doubt.clause)),
            Trust::Full => {}
            _ if allowed => {}
            _ => self.findings.doubts.push(doubt),
        }
        Ok(())
    }

    /// A file that the call also changes may be read under the rule that allows the change.
    pub(crate) fn read(&mut self, path: &Path, changed: bool, span: Option<Range<usize>>) -> Ruling {
        let policy = self.policy;
        if is_within(policy.saved_output, path) {
            return Ok(());
        }
        let shown = display(policy.root, path);
        forbid(policy.rules.path_denial(Use::Read, path), &format!("reading {shown}"))?;
        let need = Need { secret: is_secret(path), ..self.need(path) };
        let doubt = match need {
            Need { secret: true, .. } => {
                Doubt::new(Concern::ReadSecret, format!("reads {shown} (it may hold secrets)"))
            }
            Need { outside: true, .. } => {
                Doubt::new(Concern::ReadOutside, format!("reads {shown} (outside the workspace)"))
            }
            _ => return Ok(()),
        };
        let allows = |usage| policy.rules.allows_path(usage, self.tool, path, &need);
        let allowed = allows(Use::Read) || changed && allows(Use::Edit);
        let rule = suggestions::for_path(policy, if changed { Use::Edit } else { Use::Read }, path, &need);
        self.raise(Doubt { span, rule, reviewable: need.home.is_none(), ..doubt }, allowed)
    }

    pub(crate) fn write(&mut self, path: &Path, span: Option<Range<usize>>) -> Ruling {
        let policy = self.policy;
        let shown = display(policy.root, path);
        forbid(policy.rules.path_denial(Use::Edit, path), &format!("changing {shown}"))?;
        if policy.mode == Mode::Plan {
            return Err(format!("it changes {shown}, and plan mode changes nothing"));
        }
        let need = Need { protected: (self.is_protected)(path), ..self.need(path) };
        let (concern, note) = match need {
            Need { outside: true, .. } => (Concern::WriteOutside, " (outside the workspace)"),
            Need { protected: true, .. } => (Concern::WriteProtected, " (it can make other programs run code)"),
            _ => (Concern::Write, ""),
        };
        let allowed = concern == Concern::Write && policy.is_automatic()
            || policy.rules.allows_path(Use::Edit, self.tool, path, &need);
        let rule = suggestions::for_path(policy, Use::Edit, path, &need);
        let reviewable = !need.protected && need.home.is_none();
        self.raise(Doubt { span, rule, reviewable, ..Doubt::new(concern, format!("changes {shown}{note}")) }, allowed)
    }

    fn fetch(&mut self, host: &str) -> Ruling {
        let (rules, doubt) = (self.policy.rules, Doubt::new(Concern::Network, format!("fetches from {host}")));
        forbid(rules.host_denial(host), &format!("fetching from {host}"))?;
        let rule = (!host.contains('*')).then(|| format!("web_fetch({host})"));
        self.raise(Doubt { rule, ..doubt }, rules.allows_host(self.tool, host))
    }

    fn need(&self, path: &Path) -> Need {
        let home = self.policy.is_tillers(path).then(|| self.policy.home.to_owned());
        Need { outside: !self.policy.holds(path), home, secret: false, protected: false }
    }
}

pub(crate) fn forbid(rule: Option<&str>, what: &str) -> Ruling {
    rule.map_or(Ok(()), |rule| Err(format!("the user's deny rule {rule} forbids {what}")))
}

/// A call with several concerns is put to the user under the one that they most need to know.
fn gravity(concern: Concern) -> u8 {
    match concern {
        Concern::Write | Concern::Command => 0,
        Concern::ReadOutside | Concern::Network => 1,
        Concern::CommandGit | Concern::CommandNetwork => 2,
        Concern::Irreversible => 3,
        Concern::ReadSecret => 4,
        Concern::WriteProtected => 5,
        Concern::WriteOutside => 6,
        Concern::CommandUnconfined | Concern::Question => 7,
    }
}

fn reason(doubts: &[Doubt]) -> String {
    let mut seen = std::collections::HashSet::new();
    let mut clauses: Vec<_> = doubts.iter().map(|doubt| &*doubt.clause).filter(|clause| seen.insert(*clause)).collect();
    if clauses.len() > MAX_NAMED_CONCERNS {
        clauses.truncate(MAX_NAMED_CONCERNS);
        clauses.push("more");
    }
    match clauses.split_last() {
        Some((last, others)) if !others.is_empty() => format!("This call {}, and {last}.", others.join(", ")),
        _ => format!("This call {}.", clauses.concat()),
    }
}

/// In order, with none overlapping.
fn marks(doubts: &[Doubt], effects: &[Effect]) -> Vec<(u32, u32)> {
    let text = effects.iter().find_map(|effect| match effect {
        Effect::Command(command) => Some(&command.text),
        _ => None,
    });
    let Some(text) = text else { return Vec::new() };
    let mut spans: Vec<_> = doubts.iter().filter_map(|doubt| doubt.span.clone()).collect();
    spans.sort_by_key(|span| span.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for span in spans {
        let full = merged.len() == MAX_MARKS;
        match merged.last_mut() {
            Some(last) if full || span.start <= last.end => last.end = last.end.max(span.end),
            _ => merged.push(span),
        }
    }
    let points = |offset| text[..text.floor_char_boundary(offset)].chars().count() as u32;
    merged.into_iter().map(|span| (points(span.start), points(span.end))).collect()
}
