//! `tiller workspaces`.

use protocol::{Folder, Nothing, Result, Workspace};

use super::Invocation;
use crate::print;

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// List them, most recently opened first
    List,
    /// Add a folder [default: the current one]
    Add { dir: Option<String> },
    /// Take a folder off the list; its files and sessions stay
    Remove { dir: Option<String> },
}

pub(crate) async fn execute(cli: &Invocation, verb: Verb) -> Result<()> {
    let folder = |dir: Option<String>| Folder { path: dir.or(cli.workspace.clone()).unwrap_or(".".into()) };
    match verb {
        Verb::List => {
            let row = |workspace: &Workspace| {
                let state =
                    if workspace.exists { workspace.branch.clone().unwrap_or_default() } else { "(missing)".into() };
                [workspace.path.clone(), state, print::time(workspace.opened_at)]
            };
            cli.list(
                &cli.host.list_workspaces(Nothing {}).await?,
                ["PATH", "BRANCH", "OPENED"],
                row,
                "No workspaces yet.",
            );
        }
        Verb::Add { dir } => {
            let workspace = cli.host.add_workspace(folder(dir)).await?;
            cli.confirm(&workspace, format!("Added {}.", workspace.path));
        }
        Verb::Remove { dir } => {
            let workspace = cli.host.remove_workspace(folder(dir)).await?;
            cli.confirm(&workspace, format!("Removed {} from the list. Its files and sessions stay.", workspace.path));
        }
    }
    Ok(())
}
