//! Reviewing changes, through a real host with real files and git. Only the model is scripted. Wine has no git.

#![cfg(unix)]

mod committing;
mod listing;
mod reverting;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use process::{Environment, Launch};
use protocol::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use tiller_host::{Host, Origin};
use tiller_tests::model::{ScriptedModel, Step};
use tokio::runtime::Runtime;

const KEY: &str = "sk-test-0123456789abcdef";

/// A host takes its home from the environment, so the tests share one.
static SHARED: LazyLock<(Runtime, Host)> = LazyLock::new(|| {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("changes-home");
    let _ = fs::remove_dir_all(&home);
    // SAFETY: every test comes here first, and waits until this is done.
    unsafe {
        std::env::set_var("TILLER_HOME", &home);
        std::env::set_var("SHOP_KEY", KEY);
        std::env::set_var("GIT_CONFIG_GLOBAL", home.join("no-settings"));
        std::env::set_var("GIT_CONFIG_NOSYSTEM", "1");
    }
    (Runtime::new().unwrap(), Host::new(Origin::Terminal).unwrap())
});

/// A workspace with a session.
struct Shop {
    root: PathBuf,
    session: String,
    model: ScriptedModel,
    _scratch: TempDir,
}

fn call<T: DeserializeOwned>(method: &str, params: Value) -> Result<T> {
    let (runtime, host) = &*SHARED;
    runtime.block_on(host.call(method, params)).map(|reply| serde_json::from_str(reply.get()).unwrap())
}

impl Shop {
    fn plain() -> Self {
        LazyLock::force(&SHARED);
        let (scratch, model) = (tempfile::tempdir().unwrap(), ScriptedModel::start());
        let root = dunce::canonicalize(scratch.path()).unwrap();
        let mut shop = Self { root: root.clone(), session: String::new(), model, _scratch: scratch };
        shop.start_in(root);
        shop
    }

    fn start_in(&mut self, root: PathBuf) {
        let name = agent::new_id();
        let draft = json!({ "profile": self.model.profile(Protocol::Anthropic), "key": { "env": "SHOP_KEY" } });
        call::<Value>("models.save", json!({ "name": name, "draft": draft, "make_default": false, "verify": false }))
            .unwrap();
        self.model.script(["Hello."]);
        let (target, setup) = (json!({ "workspace": root }), json!({ "model": name, "trust": "full" }));
        let started = json!({ "target": target, "message": { "text": "Hi" }, "setup": setup });
        (self.root, self.session) = (root, call::<Session>("sessions.run", started).unwrap().id);
        self.settle();
    }

    fn repository(files: &[(&str, &[u8])]) -> Self {
        let shop = Self::plain();
        for words in ["init -b main", "config user.name Test", "config user.email test@example.invalid"] {
            shop.git(words);
        }
        files.iter().for_each(|(path, bytes)| shop.write(path, bytes));
        if !files.is_empty() {
            shop.git("add .");
            shop.git("commit -m Begin");
        }
        shop
    }

    fn call<T: DeserializeOwned>(&self, method: &str, mut params: Value) -> Result<T> {
        params["session"] = json!(self.session);
        call(method, params)
    }

    fn turn(&self, steps: impl IntoIterator<Item = Step>) {
        self.model.script(steps).script(["Done."]);
        call::<Value>("sessions.run", json!({ "target": { "session": self.session }, "message": { "text": "Go" } }))
            .unwrap();
        self.settle();
    }

    fn settle(&self) {
        while self.call::<Session>("sessions.get", json!({})).unwrap().status.is_live() {
            std::thread::sleep(Duration::from_millis(5));
        }
        // It returns once the run has let go of the session.
        let _ = self.call::<Value>("sessions.stop", json!({}));
    }

    #[track_caller]
    fn git(&self, words: &str) -> String {
        let launch = Launch::program("git", words.split(' '), &self.root, &Environment::inherited());
        let done = SHARED.0.block_on(launch.capture(1 << 20)).unwrap();
        assert_eq!(done.exit, Exit::Code { code: 0 }, "{}", String::from_utf8_lossy(&done.stderr));
        String::from_utf8(done.stdout).unwrap()
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    #[cfg(unix)]
    fn script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.root.join(path), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }

    fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.root.join(path)).unwrap()
    }

    fn list(&self, scope: &str) -> Vec<ChangeSummary> {
        self.call::<ChangeList>("changes.list", json!({ "scope": scope })).unwrap().files
    }

    fn paths(&self, scope: &str) -> Vec<String> {
        self.list(scope).into_iter().map(|summary| summary.file.path).collect()
    }

    fn summary(&self, scope: &str, path: &str) -> ChangeSummary {
        self.list(scope).into_iter().find(|summary| summary.file.path == path).expect(path)
    }

    fn detail(&self, scope: &str, path: &str) -> ChangeDetail {
        let params = json!({ "scope": scope, "files": [self.summary(scope, path).file] });
        self.call::<Vec<ChangeDetail>>("changes.read", params).unwrap().remove(0)
    }

    fn revert(&self, scope: &str, path: &str, hunks: Option<&[u32]>) -> Result<String> {
        let files = json!([{ "file": self.summary(scope, path).file, "hunks": hunks }]);
        self.call("changes.revert", json!({ "scope": scope, "files": files }))
    }

    fn undo(&self, revert: &str) -> Result<()> {
        self.call("changes.undo", json!({ "revert": revert }))
    }
}

/// Thirty lines, of which these are changed.
fn numbered(changed: &[u32]) -> String {
    (1..=30).map(|n| if changed.contains(&n) { format!("  changed {n}\n") } else { format!("  line {n}\n") }).collect()
}
