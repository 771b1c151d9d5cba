//! The tools. Each turns a call's input into an [`Action`], which declares its effects and runs only with a permit.
//! Every word of a description is sent with every request, so they are terse.

mod ask;
mod change;
mod find;
mod git;
mod input;
mod job;
mod read;
mod shell;
mod todo;
mod web;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::future::BoxFuture;
use gate::{Effect, Permit, Rules};
use models::Model;
use protocol::{Attachment, CallStatus, Detail, EditFormat, Preview, Sighting, ToolSpec};
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use workspace::{Refusal, Seen};

use crate::Workbench;
use crate::history::OpenCall;

/// Room that a tool leaves in its result for its status and advice.
const STATUS_BYTES: usize = 400;

type Pending<'a, T> = BoxFuture<'a, Result<T, Refusal>>;
type Understood = Result<Box<dyn Action>, Refusal>;

struct Tool {
    name: &'static str,
    description: &'static str,
    parameters: fn() -> Value,
    /// Takes the input and the workspace's root. It touches no file's content, since the gate has not spoken yet.
    understand: fn(Value, &Path) -> Understood,
}

/// A call whose input is understood.
pub(crate) trait Action: Send + Sync {
    fn effects(&self, bench: &Workbench) -> Vec<Effect>;

    fn footprint(&self) -> Footprint;

    /// What the user is shown when the gate asks.
    fn preview<'a>(&'a self, context: &'a Context) -> Pending<'a, Preview> {
        Box::pin(async { Ok(Preview::Paths { paths: paths_of(&self.effects(&context.bench)) }) })
    }

    fn perform(self: Box<Self>, context: &Context, permit: Permit) -> Pending<'_, Output>;
}

/// What a call may change, which is what its checkpoint has to cover.
#[derive(PartialEq)]
pub(crate) enum Footprint {
    /// It only looks, so it can run beside others and be dropped half-way.
    Nothing,
    Files(Vec<PathBuf>),
    Command(String),
}

pub(crate) fn paths_of(effects: &[Effect]) -> Vec<String> {
    let mut paths: Vec<String> = (effects.iter())
        .filter_map(|effect| match effect {
            Effect::Read(path) | Effect::Write(path) => Some(path.display().to_string()),
            _ => None,
        })
        .collect();
    paths.dedup();
    paths
}

/// What one call works with.
#[derive(Clone)]
pub(crate) struct Context {
    pub bench: Arc<Workbench>,
    pub call: String,
    /// The most bytes that its result may have.
    pub limit: usize,
    pub stop: CancellationToken,
    pub vision: bool,
    pub fully_trusted: bool,
    /// The workspace, then the folders that were added to it.
    pub folders: Arc<[PathBuf]>,
    pub rules: Arc<Rules>,
    pub seen: Arc<Seen>,
    pub next_job: u32,
}

impl Context {
    fn budget(&self) -> usize {
        self.limit - STATUS_BYTES
    }

    pub(crate) fn further_folders(&self) -> &[PathBuf] {
        &self.folders[1..]
    }

    /// Whether a file that a call comes across is kept from the model. The one that it names has been through the gate.
    fn withholds(&self, file: &Path, named: Option<&Path>) -> bool {
        let guarded = || workspace::is_secret(file) || !self.is_in_workspace(file, named);
        Some(file) != named && (self.rules.denies_reading(file) || (!self.fully_trusted && guarded()))
    }

    /// Tiller's home is no part of a workspace that contains it, unless the call was let into it.
    fn is_in_workspace(&self, file: &Path, named: Option<&Path>) -> bool {
        let home = &self.bench.home;
        !file.starts_with(home) || named.unwrap_or(&self.bench.root).starts_with(home)
    }

    /// Does file work off the runtime's threads. A panic in it fails the call, not the program.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Context) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let context = self.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&context)).await;
        outcome.unwrap_or_else(|fault| Err(Refusal(format!("The tool failed inside Tiller: {fault}"))))
    }
}

pub(crate) struct Output {
    pub status: CallStatus,
    pub text: String,
    pub image: Option<Attachment>,
    pub detail: Option<Detail>,
    pub sightings: Vec<Sighting>,
}

impl Output {
    pub(crate) fn with_status(status: CallStatus, text: impl Into<String>) -> Self {
        Self { status, text: text.into(), image: None, detail: None, sightings: Vec::new() }
    }

    pub(crate) fn ok(text: impl Into<String>) -> Self {
        Self::with_status(CallStatus::Ok, text)
    }

    fn detailed(text: impl Into<String>, detail: Detail) -> Self {
        Self { detail: Some(detail), ..Self::ok(text) }
    }
}

impl From<Refusal> for Output {
    fn from(refusal: Refusal) -> Self {
        Self::with_status(CallStatus::Error, format!("Error: {refusal}"))
    }
}

/// The tools on offer in a run.
pub(crate) struct Toolbox(Vec<&'static Tool>);

impl Toolbox {
    pub(crate) fn new(bench: &Workbench, model: &Model, attended: bool) -> Self {
        let mut tools = vec![&read::READ];
        match model.profile().edit_format {
            EditFormat::Replace => tools.extend([&change::EDIT, &change::WRITE]),
            EditFormat::Patch => tools.push(&change::APPLY_PATCH),
        }
        tools.extend([&find::SEARCH, &find::LIST, &find::SYMBOLS, &git::GIT]);
        tools.extend([&shell::SHELL, &job::JOB, &todo::TODO, &web::WEB_FETCH]);
        tools.extend(bench.web_search.is_some().then_some(&web::WEB_SEARCH));
        tools.extend(attended.then_some(&ask::ASK));
        Self(tools)
    }

    pub(crate) fn specs(&self) -> Vec<ToolSpec> {
        let spec = |tool: &&Tool| ToolSpec {
            name: tool.name.into(),
            description: tool.description.into(),
            parameters: (tool.parameters)(),
        };
        self.0.iter().map(spec).collect()
    }

    pub(crate) fn understand(&self, open: &OpenCall, root: &Path) -> Understood {
        let OpenCall { call, cut_short, .. } = open;
        // A question that was put stays one when a script resumes the session.
        let mut known = self.0.iter().copied().chain(open.approval.as_ref().map(|_| &ask::ASK));
        let Some(tool) = known.find(|tool| tool.name == call.tool) else {
            let names: Vec<&str> = self.0.iter().map(|tool| tool.name).collect();
            return Err(Refusal(format!("There is no tool \"{}\". The tools are: {}.", call.tool, names.join(", "))));
        };
        match &call.input {
            Value::Object(_) => (tool.understand)(input::tidy(call.input.clone(), &(tool.parameters)()), root),
            _ if *cut_short => Err(Refusal(
                "The call was cut off by the output limit, and did not run. Do the work in smaller calls.".into(),
            )),
            _ => Err(Refusal("The arguments are not a whole JSON object, so the call did not run.".into())),
        }
    }
}
