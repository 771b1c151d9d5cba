//! The gate, judging calls in a real scratch workspace.

mod commands;
mod powershell;
mod properties;
mod rules;
mod table;

use std::{
    fs,
    path::{Path, PathBuf},
};

use protocol::{Access, Mode, Rule, RuleKind, Trust};
use tempfile::TempDir;
use tiller_gate::{Command, Effect, Policy, Referral, Rules, Verdict, check_rule, judge};

const FILES: &str = "ws/a.txt ws/src/main.rs ws/.env ws/.env.example ws/certs/site.pem ws/.git/hooks/sample \
    ws/data/users.db ws/data/old.bak ws/target/out ws/src/__pycache__/a.pyc ws/gen/a.txt ws/private/notes.txt \
    ws/state/config.toml ws/state/output/s/call.log added/b.txt outside/docs/c.txt outside/docs/id_rsa";

/// The workspace is `ws`. Tiller's home is `ws/state`, and checkpoints leave out `data` and build folders.
struct Scene {
    _folder: TempDir,
    root: PathBuf,
    trust: Trust,
    mode: Mode,
    sandbox: bool,
    too_large: bool,
    shell: &'static str,
    rules: Vec<Rule>,
}

impl Scene {
    fn new(trust: Trust) -> Self {
        let folder = TempDir::new().unwrap();
        for file in FILES.split_whitespace().map(|name| folder.path().join(name)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "x").unwrap();
        }
        let root = workspace::resolve(folder.path(), "ws").unwrap();
        let (mode, rules) = (Mode::Build, Vec::new());
        Self { _folder: folder, root, trust, mode, sandbox: true, too_large: false, shell: "bash", rules }
    }

    fn with(mut self, kind: RuleKind, patterns: &[&str]) -> Self {
        self.rules.extend(patterns.iter().map(|text| check_rule(&Rule { kind, pattern: text.to_string() }).unwrap()));
        self
    }

    fn allowing(self, patterns: &[&str]) -> Self {
        self.with(RuleKind::Allow, patterns)
    }

    fn denying(self, patterns: &[&str]) -> Self {
        self.with(RuleKind::Deny, patterns)
    }

    fn path(&self, given: &str) -> PathBuf {
        workspace::resolve(&self.root, given).unwrap()
    }

    fn judge(&self, tool: &str, effects: &[Effect]) -> Verdict {
        let uncovered = ["data", "target", "src/__pycache__", ".git"].map(|name| self.path(name));
        let covered = |path: &Path| !uncovered.iter().any(|other| other.starts_with(path) || path.starts_with(other));
        let policy = Policy {
            trust: self.trust,
            mode: self.mode,
            sandbox: self.sandbox,
            root: &self.root,
            folders: &[self.path("../added")],
            home: &self.path("state"),
            saved_output: &self.path("state/output/s"),
            rules: &Rules::new(&self.rules, &self.root),
            too_large: self.too_large,
            covered: &covered,
        };
        judge(&policy, tool, effects)
    }

    fn read(&self, path: &str) -> Verdict {
        self.judge("read", &[Effect::Read(self.path(path))])
    }

    fn write(&self, path: &str) -> Verdict {
        let path = self.path(path);
        let read = path.exists().then(|| Effect::Read(path.clone()));
        self.judge("write", &read.into_iter().chain([Effect::Write(path)]).collect::<Vec<_>>())
    }

    fn fetch(&self, host: &str) -> Verdict {
        self.judge("web_fetch", &[Effect::Fetch { host: host.into() }])
    }

    fn run(&self, command: &str) -> Verdict {
        self.run_with(command, None)
    }

    fn run_with(&self, command: &str, access: Option<Access>) -> Verdict {
        self.judge("shell", &[Effect::Command(Command::read(command, access, self.shell, &self.root))])
    }

    #[track_caller]
    fn expect(&self, expected: &str, call: fn(&Self, &str) -> Verdict, inputs: &[&str]) {
        let wrong: Vec<_> = inputs.iter().filter(|input| word(&call(self, input)) != expected).collect();
        assert!(wrong.is_empty(), "these should {expected}: {wrong:#?}");
    }
}

fn word(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Run(_) => "run",
        Verdict::Ask(_) => "ask",
        Verdict::Deny(_) => "deny",
    }
}

#[track_caller]
fn referral(verdict: Verdict) -> Referral {
    match verdict {
        Verdict::Ask(referral) => referral,
        other => panic!("expected a question: {other:?}"),
    }
}
