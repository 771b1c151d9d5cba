//! One test's own home, workspace and model, and the real `tiller` pointed at them.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use protocol::Protocol;
use serde_json::Value;
use tempfile::TempDir;

use crate::Invocation;
use crate::model::{MODELS, ScriptedModel, Step};

/// A program of this workspace, from the same build as the running test.
pub fn program(name: &str) -> PathBuf {
    let test = std::env::current_exe().expect("a test knows its path");
    let path = test.ancestors().nth(2).expect("a test is in the target folder").join(format!("{name}{EXE_SUFFIX}"));
    assert!(path.exists(), "{} is not built; `cargo xtask test` builds it.", path.display());
    path
}

pub struct Rig {
    pub model: ScriptedModel,
    /// `TILLER_HOME`, which Tiller has yet to make.
    pub home: PathBuf,
    /// The folder that every command starts in.
    pub workspace: PathBuf,
    scratch: TempDir,
}

impl Rig {
    /// With a default profile, `main`.
    pub fn connected() -> Self {
        let rig = Self::around(ScriptedModel::start());
        rig.connect("main", Protocol::Anthropic, "--no-key");
        rig
    }

    /// With no profile.
    pub fn around(model: ScriptedModel) -> Self {
        let scratch = tempfile::tempdir().expect("a scratch folder");
        let root = dunce::canonicalize(scratch.path()).expect("it exists");
        let workspace = root.join("my shop");
        fs::create_dir(&workspace).expect("a workspace");
        Self { model, home: root.join("home"), workspace, scratch }
    }

    /// Saves a profile for the model, untested. The flags must say where its key comes from.
    pub fn connect(&self, name: &str, protocol: Protocol, flags: &str) {
        self.adding(name, protocol, flags).arg("--no-verify").exits(0);
    }

    /// `tiller models add`, for the model.
    pub fn adding(&self, name: &str, protocol: Protocol, flags: &str) -> Invocation {
        let (address, model) = (self.model.base_url(protocol), MODELS[0]);
        self.tiller(&format!("models add {name} --protocol {protocol} --base-url {address} --model {model} {flags}"))
    }

    /// `tiller` with these arguments, split at spaces. It can reach no display, keychain, proxy or settings of the user.
    pub fn tiller(&self, words: &str) -> Invocation {
        self.invoke(program("tiller"), words)
    }

    /// Any program, in the same surroundings as `tiller`.
    pub fn invoke(&self, program: impl AsRef<Path>, words: &str) -> Invocation {
        let scratch = self.scratch.path();
        Invocation::new(program.as_ref(), words, &self.workspace, scratch)
            .env("TILLER_HOME", &self.home)
            .env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", scratch.join("no-bus").display()))
    }

    /// `tiller run`, printing its events.
    pub fn run(&self, prompt: &str, flags: &str) -> Invocation {
        self.tiller(&format!("run --output-format jsonl {flags}")).arg(prompt)
    }

    /// Goes on with the latest session, printing its events.
    pub fn resume(&self, flags: &str) -> Invocation {
        self.tiller(&format!("run --output-format jsonl --resume latest {flags}"))
    }

    /// What a command that must succeed prints under `--json`.
    #[track_caller]
    pub fn query(&self, words: &str) -> Value {
        self.tiller(words).arg("--json").exits(0).json()
    }

    /// The code of the error that a command must fail with.
    #[track_caller]
    pub fn refusal(&self, words: &str, status: i32) -> Value {
        self.tiller(words).arg("--json").exits(status).json()["error"]["code"].take()
    }

    /// What the model was told of each call in the conversation that it last read.
    pub fn told(&self) -> Vec<String> {
        let request = self.model.last_request();
        request.messages.iter().flat_map(|message| &message.results).map(|result| result.text.clone()).collect()
    }

    /// The entries of this type in the latest session's whole log.
    #[track_caller]
    pub fn logged(&self, kind: &str) -> Vec<Value> {
        let export = self.query("sessions export latest");
        let entries = export["records"].as_array().expect("records").iter().map(|record| &record["entry"]);
        entries.filter(|entry| entry["type"] == kind).cloned().collect()
    }

    /// Has the model make these calls, one a reply, in a fully trusted run. Gives what it was told of each.
    #[track_caller]
    pub fn call<const N: usize>(&self, calls: [(&str, Value); N]) -> [String; N] {
        let earlier = self.model.requests().len();
        self.model.script(calls.map(|(tool, input)| Step::call(tool, input)));
        self.run("Use the tools.", "--trust full").exits(0);
        let requests = self.model.requests();
        std::array::from_fn(|index| requests[earlier + index + 1].results()[0].text.clone())
    }

    /// Makes the workspace a repository with everything committed.
    pub fn commit_all(&self) {
        let identity = "-c user.name=Test -c user.email=test@example.invalid";
        for words in ["init -b main", "add .", &format!("{identity} commit -m Begin")] {
            self.invoke("git", words).exits(0);
        }
    }

    /// The path is from the workspace, unless it is absolute.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.workspace.join(path);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("its folder");
        fs::write(path, content).expect("a file");
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.workspace.join(path)).expect("a file")).into()
    }

    pub fn has(&self, path: &str) -> bool {
        self.workspace.join(path).exists()
    }

    /// The names of the files in Tiller's home that hold this text as it is written.
    pub fn stored_in(&self, text: &str) -> Vec<String> {
        let (mut paths, mut names) = (vec![self.home.clone()], Vec::new());
        while let Some(path) = paths.pop() {
            if let Ok(entries) = path.read_dir() {
                paths.extend(entries.map(|entry| entry.expect("an entry").path()));
            } else if path.is_file() && self.read(&path).contains(text) {
                names.push(path.file_name().expect("a name").display().to_string());
            }
        }
        names
    }

    pub fn config(&self) -> PathBuf {
        self.home.join("config.toml")
    }
}
