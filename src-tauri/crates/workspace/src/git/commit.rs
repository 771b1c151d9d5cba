//! A commit that the user asks for. Unlike a question, it runs git as they would, with their hooks and filters.

use std::path::{Path, PathBuf};
use std::time::Duration;

use process::{Environment, Launch};
use protocol::Exit;

use super::repository::MISLEADING;
use super::{Checkout, Repository, refusal};
use crate::Refusal;

/// Hooks may run a test suite, and signing may ask for a password.
const DEADLINE: Duration = Duration::from_secs(600);
const MAX_OUTPUT: usize = 16 << 20;

impl Checkout {
    /// Commits these files as they are on disk. Whatever else is staged stays staged.
    /// A refusal holds all that git and the hooks said.
    pub async fn commit(
        &self,
        root: &Path,
        paths: &[PathBuf],
        message: &str,
        env: &Environment,
    ) -> Result<(), Refusal> {
        let (statuses, _) = Repository::open(&self.top, self, env).await?.statuses(root, Some(paths)).await?;
        if statuses.is_empty() {
            return Err(refusal("None of these files differs from HEAD."));
        }
        let env = env.clone().without(&MISLEADING.iter().map(|&name| name.to_owned()).collect::<Vec<_>>(), &[]);
        let git = async |arguments: &[&str], only_untracked: bool| {
            let chosen = statuses.iter().filter(|(_, status)| status.untracked || !only_untracked);
            let pathspecs: String = chosen.map(|(name, _)| format!(":(literal){name}\0")).collect();
            if pathspecs.is_empty() {
                return Ok(());
            }
            let arguments = [arguments, &["--pathspec-from-file=-", "--pathspec-file-nul"]].concat();
            run(Launch::program("git", arguments, &self.top, &env).stdin(pathspecs)).await
        };
        // Git commits by name only what the index knows of.
        git(&["add", "--intent-to-add"], true).await?;
        let committed = git(&["commit", "--quiet", "--only", "--message", message], false).await;
        if committed.is_err() {
            let _ = git(&["rm", "--quiet", "--cached", "--force"], true).await;
        }
        committed
    }
}

async fn run(launch: Launch) -> Result<(), Refusal> {
    let done = launch.timeout(DEADLINE).capture(MAX_OUTPUT).await;
    let done = done.map_err(|error| refusal(format!("git could not be started: {error}")))?;
    let said = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    match done.exit {
        Exit::Code { code: 0 } => Ok(()),
        Exit::TimedOut => Err(refusal(format!("git took more than {} s.", DEADLINE.as_secs()))),
        _ if said.trim().is_empty() => Err(refusal("git, or one of its hooks, failed without saying why.")),
        _ => Err(refusal(process::plain(said.trim()))),
    }
}
