//! The one gate: a pure function from a trust level and a call's effects to run, ask or deny.

use std::path::{Path, PathBuf};

use protocol::{Concern, Trust};
use workspace::{is_protected, is_secret, is_within};

/// Something that a call will do. Paths are resolved.
#[derive(Debug)]
pub(crate) enum Effect {
    Read(PathBuf),
    Write(PathBuf),
    Command,
    Network,
    Question,
}

/// The folders that paths are judged against.
pub(crate) struct Bounds<'a> {
    pub root: &'a Path,
    pub home: &'a Path,
    pub saved_output: &'a Path,
}

/// Proof that the gate, or the user whom it asked, let a call run.
#[derive(Debug, PartialEq)]
pub(crate) struct Permit(());

#[derive(Debug, PartialEq)]
pub(crate) enum Verdict {
    Run(Permit),
    Ask(Referral),
    Deny(Concern),
}

/// A call that the gate leaves to the user.
#[derive(Debug, PartialEq)]
pub(crate) struct Referral(Concern);

impl Referral {
    pub(crate) fn concern(&self) -> Concern {
        self.0
    }

    pub(crate) fn allowed(self) -> Permit {
        Permit(())
    }
}

pub(crate) fn judge(trust: Trust, bounds: &Bounds, effects: &[Effect]) -> Verdict {
    let gravest = effects.iter().filter_map(|effect| bounds.concern(effect)).max_by_key(|concern| gravity(*concern));
    match (trust, gravest) {
        (_, Some(Concern::Question)) => Verdict::Ask(Referral(Concern::Question)),
        (_, None) | (Trust::Full, _) | (Trust::WorkspaceAuto, Some(Concern::Write)) => Verdict::Run(Permit(())),
        (Trust::ReadOnly, Some(concern)) => Verdict::Deny(concern),
        (Trust::Ask | Trust::WorkspaceAuto, Some(concern)) => Verdict::Ask(Referral(concern)),
    }
}

/// A call with several concerns is put to the user under the one that they most need to know.
fn gravity(concern: Concern) -> u8 {
    match concern {
        Concern::Write => 0,
        Concern::ReadOutside => 1,
        Concern::ReadSecret => 2,
        Concern::WriteProtected => 3,
        Concern::WriteOutside => 4,
        Concern::Command | Concern::Network | Concern::Question => 5,
    }
}

/// What the call does, to follow "This call…".
pub(crate) fn describe(concern: Concern) -> &'static str {
    match concern {
        Concern::ReadOutside => "reads outside the workspace",
        Concern::ReadSecret => "reads a file that may hold secrets",
        Concern::Write => "changes files in the workspace",
        Concern::WriteOutside => "changes files outside the workspace",
        Concern::WriteProtected => "changes a protected path, which can make other programs run code",
        Concern::Command => "runs a command with all of the user's access",
        Concern::Network => "fetches from the network",
        Concern::Question => "asks the user a question",
    }
}

impl Bounds<'_> {
    fn concern(&self, effect: &Effect) -> Option<Concern> {
        match effect {
            Effect::Read(path) if is_within(self.saved_output, path) => None,
            Effect::Read(path) if is_secret(path) => Some(Concern::ReadSecret),
            Effect::Read(path) => (!self.holds(path)).then_some(Concern::ReadOutside),
            Effect::Write(path) if !self.holds(path) => Some(Concern::WriteOutside),
            Effect::Write(path) if is_protected(self.root, path) => Some(Concern::WriteProtected),
            Effect::Write(_) => Some(Concern::Write),
            Effect::Command => Some(Concern::Command),
            Effect::Network => Some(Concern::Network),
            Effect::Question => Some(Concern::Question),
        }
    }

    /// Tiller's home is no part of a workspace that happens to contain it.
    fn holds(&self, path: &Path) -> bool {
        is_within(self.root, path) && !(is_within(self.root, self.home) && is_within(self.home, path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdicts(effects: &[Effect]) -> [&'static str; 4] {
        let (root, home) = (Path::new("/ws"), Path::new("/ws/state"));
        let bounds = Bounds { root, home, saved_output: &home.join("output/s") };
        [Trust::ReadOnly, Trust::Ask, Trust::WorkspaceAuto, Trust::Full].map(|trust| {
            match judge(trust, &bounds, effects) {
                Verdict::Run(_) => "run",
                Verdict::Ask(_) => "ask",
                Verdict::Deny(_) => "deny",
            }
        })
    }

    #[test]
    fn each_effect_gets_its_verdict_at_each_trust_level() {
        let (read, write) = (|path: &str| Effect::Read(path.into()), |path: &str| Effect::Write(path.into()));
        let (free, guarded) = (["run"; 4], ["deny", "ask", "ask", "run"]);
        let table = [
            (read("/ws/src/a.rs"), free),
            (read("/ws/.env.example"), free),
            (read("/ws/state/output/s/call.log"), free),
            (read("/ws/state/output/other/call.log"), guarded),
            (read("/ws/.env"), guarded),
            (read("/ws-other/a.rs"), guarded),
            (write("/ws/src/a.rs"), ["deny", "ask", "run", "run"]),
            (write("/elsewhere/a.rs"), guarded),
            (write("/ws/.git/hooks/pre-commit"), guarded),
            (write("/ws/.mcp.json"), guarded),
            (write("/ws/state/config.toml"), guarded),
            (Effect::Command, guarded),
            (Effect::Network, guarded),
            (Effect::Question, ["ask"; 4]),
        ];
        for (effect, expected) in table {
            assert_eq!(verdicts(std::slice::from_ref(&effect)), expected, "{effect:?}");
        }
    }

    #[test]
    fn an_ordinary_write_does_not_carry_a_guarded_effect_through() {
        let effects =
            [Effect::Write("/ws/a.rs".into()), Effect::Read("/ws/.env".into()), Effect::Write("/ws/b.rs".into())];
        assert_eq!(verdicts(&effects), ["deny", "ask", "ask", "run"]);
    }
}
