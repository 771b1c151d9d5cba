//! Running `git` so that it writes nothing, and runs nothing that a repository's settings name.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Component, Path};
use std::time::Duration;

use process::{Captured, Environment, Launch};
use protocol::Exit;

use super::head::Checkout;
use super::refusal;
use crate::Refusal;
use crate::page::clip;

const DEADLINE: Duration = Duration::from_secs(60);

const SETTINGS: &[&str] = &[
    // These would run a program.
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "log.diffMerges=separate",
    "log.showSignature=false",
    "status.submoduleSummary=false",
    // `diff` would write the index, even without optional locks.
    "diff.autoRefreshIndex=false",
    // `show` would follow a file back to a secret name.
    "log.follow=false",
    // These would change the form of an answer.
    "color.status=false",
    "color.ui=false",
    "core.quotePath=false",
    "i18n.logOutputEncoding=UTF-8",
    "status.relativePaths=true",
    "status.showStash=false",
];

const VARIABLES: &[(&str, &str)] = &[
    // A partial clone would fetch what it lacks. Older versions know only the second way to forbid that.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", "none"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("LC_ALL", "C"),
];

/// Inherited from a hook or a script, these would point git elsewhere or change what a path means.
pub(super) const MISLEADING: &[&str] = &[
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
];

pub(super) struct Repository<'a> {
    pub root: &'a Path,
    /// The workspace is the whole checkout.
    whole: bool,
    env: Environment,
    options: Vec<OsString>,
}

impl<'a> Repository<'a> {
    pub(super) async fn open(root: &'a Path, checkout: &Checkout, env: &Environment) -> Result<Self, Refusal> {
        let misleading: Vec<_> = MISLEADING.iter().map(|&name| name.to_owned()).collect();
        let env =
            VARIABLES.iter().fold(env.clone().without(&misleading, &[]), |env, (name, value)| env.with(name, value));
        // `core.worktree` could name any folder.
        let env = env.with("GIT_WORK_TREE", &checkout.top);
        let options = SETTINGS.iter().flat_map(|setting| ["-c", setting]).map(Into::into).collect();
        let whole = dunce::canonicalize(root).is_ok_and(|root| root == checkout.top);
        let mut repository = Self { root, whole, env, options };
        repository.disable_filters().await?;
        Ok(repository)
    }

    /// No switch turns filters off, so each is emptied by name. The user's own go too: git-lfs writes to the
    /// repository, and runs what its settings name.
    async fn disable_filters(&mut self) -> Result<(), Refusal> {
        let listed = self.capture(["config", "-z", "--name-only", "--get-regexp", r"^filter\..*\."], 16 << 10).await?;
        let names = str::from_utf8(&listed.stdout).ok().filter(|names| !listed.cut && !names.contains('='));
        let names = names.ok_or_else(|| refusal("The repository has filters that cannot be turned off. Use shell."))?;
        // 1 means that there are none.
        if !matches!(listed.exit, Exit::Code { code: 0 | 1 }) {
            return Err(failure(&listed));
        }
        let mut filters: Vec<_> = names.split('\0').filter_map(|key| Some(key.rsplit_once('.')?.0)).collect();
        filters.dedup();
        for filter in filters {
            for setting in ["clean=", "smudge=", "process=", "required=false"] {
                self.options.extend(["-c".into(), format!("{filter}.{setting}").into()]);
            }
        }
        Ok(())
    }

    /// The path as git is given it: relative to the workspace, with `/`.
    pub(super) fn relative(&self, path: &Path) -> Result<String, Refusal> {
        let outside = || refusal(format!("{} is outside the workspace.", path.display()));
        let root = dunce::canonicalize(self.root).map_err(|_| outside())?;
        let relative = path.strip_prefix(self.root).or(path.strip_prefix(&root)).map_err(|_| outside())?;
        // A tracked folder may since have become a link to somewhere else.
        let folder = relative.parent().and_then(|folder| dunce::canonicalize(root.join(folder)).ok());
        if folder.is_some_and(|folder| !folder.starts_with(&root)) {
            return Err(outside());
        }
        let names = relative.components().filter(|part| *part != Component::CurDir).map(|part| match part {
            Component::Normal(name) => Ok(name.to_string_lossy()),
            _ => Err(outside()),
        });
        Ok(names.collect::<Result<Vec<_>, _>>()?.join("/"))
    }

    /// The pathspec that keeps a query to this path, or to the workspace.
    pub(super) fn scope(&self, path: Option<&str>) -> Option<String> {
        path.map(|path| format!(":(literal){path}")).or((!self.whole).then(|| ".".into()))
    }

    pub(super) async fn status(&self, path: Option<&str>, limit: usize) -> Result<String, Refusal> {
        // Looking inside a submodule would run git there, under that repository's settings.
        let arguments =
            ["status", "--short", "--branch", "--untracked-files=normal", "--ignore-submodules=dirty", "--"];
        let status = self.text(arguments.into_iter().chain(self.scope(path).as_deref()), limit).await?;
        Ok(if status.lines().count() == 1 { status + "No changes." } else { status })
    }

    pub(super) async fn is_unborn(&self) -> bool {
        let head = self.capture(["rev-parse", "--quiet", "--verify", "HEAD"], 100).await;
        head.is_ok_and(|head| head.exit == Exit::Code { code: 1 })
    }

    /// What git prints. The text is longer than `limit` if there was more.
    pub(super) async fn text(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        limit: usize,
    ) -> Result<String, Refusal> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments, limit).await?).into_owned())
    }

    pub(super) async fn bytes(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        limit: usize,
    ) -> Result<Vec<u8>, Refusal> {
        let captured = self.capture(arguments, limit + 1).await?;
        match captured.cut || captured.exit == (Exit::Code { code: 0 }) {
            true => Ok(captured.stdout),
            false => Err(failure(&captured)),
        }
    }

    pub(super) fn launch(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Launch {
        let arguments = self.options.iter().cloned().chain(arguments.into_iter().map(|word| word.as_ref().to_owned()));
        Launch::program("git", arguments, self.root, &self.env).timeout(DEADLINE)
    }

    fn capture(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        limit: usize,
    ) -> impl Future<Output = Result<Captured, Refusal>> {
        let launch = self.launch(arguments);
        async move {
            launch.capture(limit).await.map_err(|error| match error.kind() {
                ErrorKind::NotFound => refusal("git is not installed, or not on the PATH. The user can install it."),
                _ => refusal(format!("git could not be started: {error}")),
            })
        }
    }
}

pub(super) fn failure(captured: &Captured) -> Refusal {
    if captured.exit == Exit::TimedOut {
        return refusal(format!("git took more than {} s. Give a path or a shorter range.", DEADLINE.as_secs()));
    }
    let said = String::from_utf8_lossy(&captured.stderr).replace("^{commit}", "").replace("fatal: ", "");
    let said = clip(&process::plain(said.trim()), 600).into_owned();
    let advice = if said.contains("bad revision") || said.contains("bad object") {
        " Give one commit or a range such as A..B; log and branches show what there is."
    } else if said.contains("promisor") || said.contains("lazy fetching") {
        " This partial clone lacks that content, and only shell can fetch it."
    } else {
        ""
    };
    refusal(format!("git failed: {}.{advice}", said.trim_end_matches('.')))
}
