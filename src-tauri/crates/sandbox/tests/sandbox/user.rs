//! A scratch user with a home, a project and a session's sandbox.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use process::{Environment, Launch};
use protocol::Exit;
use tempfile::TempDir;
use tiller_sandbox::{Grant, Sandbox};

pub(crate) struct User {
    pub sandbox: Sandbox,
    pub env: Environment,
    pub top: PathBuf,
    _folder: TempDir,
}

impl User {
    pub(crate) fn new() -> Self {
        Self::working_in("my project")
    }

    pub(crate) fn working_in(workspace: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let inherited = Environment::inherited();
        let names = inherited.variables().map(|(name, _)| name.to_string_lossy().into_owned());
        let env = inherited.clone().without(&names.filter(|name| name != "PATH").collect::<Vec<_>>(), &[]);
        let sandbox = Sandbox::new(top.join(workspace), top.join("home/.tiller"));
        let user = Self { sandbox, env: env.with("HOME", top.join("home")), top, _folder: folder };
        fs::create_dir_all(user.top.join(workspace)).unwrap();
        user.put("home/.gitconfig", "[user]\nname = Ada\nemail = ada@example.invalid\n");
        user
    }

    pub(crate) fn put(&self, path: &str, text: &str) -> PathBuf {
        let path = self.top.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        if text.starts_with("#!") {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        path
    }

    pub(crate) fn get(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.top.join(path)).ok()
    }

    /// Runs outside the sandbox, from the folder that holds the home and the project.
    pub(crate) async fn prepare(&self, command: &str) -> String {
        let (succeeded, output) = finish(Launch::shell(command, &self.top, &self.env)).await;
        assert!(succeeded, "{command}: {output}");
        output
    }

    pub(crate) async fn attempt(&self, command: &str, grant: &Grant<'_>) -> (bool, String) {
        finish(self.sandbox.shell(command, &self.env, grant).await.unwrap()).await
    }

    pub(crate) async fn run_with(&self, command: &str, grant: &Grant<'_>) -> String {
        let (succeeded, output) = self.attempt(command, grant).await;
        assert!(succeeded, "{command}: {output}");
        output
    }

    pub(crate) async fn run(&self, command: &str) -> String {
        self.run_with(command, &Grant::default()).await
    }

    /// Fails the test unless the sandbox starts each command and the command then fails.
    pub(crate) async fn refuses(&self, commands: &[&str], grant: &Grant<'_>) {
        for command in commands {
            self.run_with(&format!("! ( {command} )"), grant).await;
        }
    }
}

async fn finish(launch: Launch) -> (bool, String) {
    let child = launch.timeout(Duration::from_secs(60)).spawn().unwrap();
    (child.wait().await == Exit::Code { code: 0 }, child.tail(100_000).trim_end().to_owned())
}

pub(crate) fn count(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}
