//! Questions to the user's repository, put through the `git` program. Only `commit` changes it.

mod blame;
mod changes;
mod commit;
mod head;
mod objects;
mod repository;
mod uncommitted;

use std::path::Path;
use std::time::Duration;

use process::Environment;
use serde::Deserialize;

pub use self::head::Checkout;
use self::repository::Repository;
pub use self::uncommitted::Committed;
use crate::Refusal;
use crate::page::clip;

const COMMITS: usize = 40;
const SNAPSHOT_FILES: usize = 15;
const SNAPSHOT_BYTES: usize = 1500;
/// About 5,000 files. With more, a status would take longer than the rest of start-up several times over.
const SNAPSHOT_INDEX_BYTES: u64 = 512 << 10;
/// For what the index does not tell: a cold disk, or a mass of untracked files.
const SNAPSHOT_DEADLINE: Duration = Duration::from_millis(150);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Query {
    Status,
    Diff,
    Log,
    Show,
    Blame,
    Branches,
}

/// Answers within `budget` bytes, about the part of the repository under `root`.
/// `path` is absolute. The content of `withheld` files is left out.
pub async fn query(
    root: &Path,
    env: &Environment,
    query: Query,
    rev: Option<&str>,
    path: Option<&Path>,
    withheld: &(dyn Fn(&Path) -> bool + Sync),
    budget: usize,
) -> Result<String, Refusal> {
    let rev = rev.map(str::trim).filter(|rev| !rev.is_empty());
    let checkout = Checkout::around(root).ok_or_else(|| refusal("The workspace is not in a git repository."))?;
    let repository = Repository::open(root, &checkout, env).await?;
    let path = path.map(|path| repository.relative(path)).transpose()?;
    let request = Request { repository, rev, path: path.filter(|path| !path.is_empty()), withheld, budget };
    match query {
        Query::Status => {
            let status = request.repository.status(request.path.as_deref(), budget).await?;
            Ok(fit(&status, budget, "Give a path to see the rest."))
        }
        Query::Diff => request.diff().await,
        Query::Log => request.log().await,
        Query::Show => request.show().await,
        Query::Blame => request.blame().await,
        Query::Branches => request.branches().await,
    }
}

/// The branch and the first changed files, for the opening snapshot. A large or slow repository gives its branch alone.
pub async fn state(root: &Path, env: &Environment) -> Option<String> {
    let checkout = Checkout::around(root)?;
    let status = async {
        if checkout.index_bytes() > SNAPSHOT_INDEX_BYTES {
            return None;
        }
        Repository::open(root, &checkout, env).await.ok()?.status(None, 1 << 20).await.ok()
    };
    let Ok(Some(status)) = tokio::time::timeout(SNAPSHOT_DEADLINE, status).await else {
        return Some(format!("## {}\n(changes not listed)", checkout.branch().as_deref().unwrap_or("unknown branch")));
    };
    let mut bytes = 0;
    let fitting = status.lines().take(1 + SNAPSHOT_FILES).take_while(|line| {
        bytes += line.len();
        bytes <= SNAPSHOT_BYTES
    });
    let shown: Vec<_> = fitting.collect();
    Some(match status.lines().count() - shown.len() {
        0 => shown.join("\n"),
        more => format!("{}\n({more} more)", shown.join("\n")),
    })
}

/// The current branch, or the short id of a detached commit, without starting a process.
pub fn branch(root: &Path) -> Option<String> {
    Checkout::around(root)?.branch()
}

struct Request<'a> {
    repository: Repository<'a>,
    rev: Option<&'a str>,
    /// Relative to the workspace, with `/`. None for the whole of it.
    path: Option<String>,
    withheld: &'a (dyn Fn(&Path) -> bool + Sync),
    budget: usize,
}

impl Request<'_> {
    async fn log(&self) -> Result<String, Refusal> {
        let (revs, most) = (commits(self.rev.unwrap_or("HEAD"))?, format!("--max-count={}", COMMITS + 1));
        let mut arguments = vec!["log", &most, "--date=short", "--format=%h %ad %an%d: %s"];
        if self.path.as_ref().is_some_and(|path| !self.repository.root.join(path).is_dir()) {
            arguments.push("--follow");
        }
        arguments.extend([&revs, "--"]);
        let scope = self.repository.scope(self.path.as_deref());
        arguments.extend(scope.as_deref());
        let log = match self.repository.text(arguments, self.budget).await {
            Err(_) if self.rev.is_none() && self.repository.is_unborn().await => String::new(),
            log => log?,
        };
        let advice = "For older commits, give the last one shown as rev.";
        Ok(match log.match_indices('\n').nth(COMMITS - 1) {
            _ if log.is_empty() => "No commits.".into(),
            Some((end, _)) if end + 1 < log.len() => fit(&format!("{}[{advice}]", &log[..=end]), self.budget, advice),
            _ => fit(&log, self.budget, advice),
        })
    }

    async fn branches(&self) -> Result<String, Refusal> {
        let format = "--format=%(HEAD) %(refname:short) %(objectname:short) %(committerdate:short)\
            %(if)%(upstream:track)%(then) %(upstream:track)%(end) %(subject)";
        let arguments = ["for-each-ref", "--count=500", "--sort=-committerdate", "--sort=-HEAD", format];
        let places = ["refs/heads", "refs/remotes"];
        let branches = self.repository.text(arguments.into_iter().chain(places), self.budget).await?;
        Ok(if branches.is_empty() { "No branches.".into() } else { fit(&branches, self.budget, "The rest are older.") })
    }

    /// Refuses the content of a secret file that is asked for by name.
    fn check_readable(&self, path: &str) -> Result<(), Refusal> {
        match self.hides(path) {
            true => Err(refusal(format!("{path} is a secret file. If it is needed, use read, which asks the user."))),
            false => Ok(()),
        }
    }

    fn hides(&self, path: &str) -> bool {
        (self.withheld)(&self.repository.root.join(path))
    }
}

/// A revision or a range, in a form that git can take only for commits: never an option, a path or a file's own id.
fn commits(rev: &str) -> Result<String, Refusal> {
    let (from, dots, to) = match ["...", ".."].into_iter().find_map(|dots| Some((dots, rev.split_once(dots)?))) {
        Some((dots, (from, to))) => (from, dots, Some(to)),
        None => (rev, "", None),
    };
    let peel = |side: &str| match side {
        "" => Ok("HEAD".to_owned()),
        _ if side.starts_with('-') || side.contains(|c: char| c == ':' || c.is_control()) || side.len() > 1000 => {
            Err(refusal("rev takes a commit, branch, tag or range, such as HEAD~1 or main...HEAD, and no options."))
        }
        _ => Ok(format!("{side}^{{commit}}")),
    };
    Ok(format!("{}{dots}{}", peel(from)?, to.map(peel).transpose()?.unwrap_or_default()))
}

/// The text, or as many whole lines of it as leave room for the advice.
fn fit(text: &str, budget: usize, advice: &str) -> String {
    if text.len() <= budget {
        return text.strip_suffix('\n').unwrap_or(text).to_owned();
    }
    let notice = format!("\n[Cut. {}]", clip(advice, budget / 2));
    let fitting = &text[..text.floor_char_boundary(budget.saturating_sub(notice.len()))];
    let end = fitting.rfind('\n').filter(|&end| end > fitting.len() / 2).unwrap_or(fitting.len());
    format!("{}{notice}", &fitting[..end])
}

fn refusal(reason: impl Into<String>) -> Refusal {
    Refusal(reason.into())
}
