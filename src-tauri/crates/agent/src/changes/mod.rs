//! The user's review of changes: what differs on disk, and reverting or committing it.
//!
//! Nothing is remembered between requests. Each names files as they were shown, and they are compared again.
//! A revert is a rewind of files alone, to content that is worked out here.

mod pair;
mod renames;
mod sides;

use std::sync::Arc;

use checkpoints::Restore;
use protocol::{
    ChangeDetail, ChangeList, ChangeScope, CommitChanges, Entry, Error, ErrorCode, Result, RevertChanges, Rewind,
    Session, ShownFile,
};
use workspace::COMPARED_BYTES;

use self::pair::Pair;
use self::sides::{checkout, git_failed};
use crate::journal::Journal;
use crate::{Workbench, internal, new_id};

/// The largest file that a restore keeps.
const RESTORED_BYTES: u64 = 64_000_000;
const SHOWN_OUTPUT: usize = 4_000;

pub async fn list_changes(bench: Workbench, scope: ChangeScope) -> Result<ChangeList> {
    let sides = sides::load(&bench, scope, None, COMPARED_BYTES).await?;
    blocking(move || {
        let files = renames::join(sides.pairs).iter().map(|pair| pair.summary(&bench.root)).collect();
        Ok(ChangeList { files, omitted: sides.omitted as u32, expired: sides.expired as u32 })
    })
    .await
}

pub async fn read_changes(bench: Workbench, scope: ChangeScope, files: Vec<ShownFile>) -> Result<Vec<ChangeDetail>> {
    let pairs = sides::find(&bench, scope, &files, COMPARED_BYTES).await?;
    let secrets = bench.surroundings.secrets();
    blocking(move || Ok(pairs.iter().flatten().map(|pair| pair.detail(&bench.root, &secrets)).collect())).await
}

/// Gives the id of the revert's checkpoint.
pub async fn revert_changes(bench: Workbench, session: Session, request: RevertChanges) -> Result<String> {
    let mut journal = Journal::open(Arc::new(bench), session)?;
    journal.recover().await?;
    let (shown, hunks): (Vec<_>, Vec<_>) = request.files.into_iter().map(|it| (it.file, it.hunks)).unzip();
    let pairs = unchanged(&journal.bench, request.scope, &shown, RESTORED_BYTES).await?;
    let root = journal.bench.root.clone();
    let restore = journal.bench.with_checkpoints(move |store, environment| {
        let replacements = pairs.into_iter().zip(hunks).map(|(pair, hunks)| pair.reverted(hunks.as_deref()));
        let replacements = replacements.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        store.plan_replacing(&root, replacements, environment)
    });
    let restore = restore.await.map_err(reworded)?;
    apply(&mut journal, restore, false).await
}

pub async fn undo_revert(bench: Workbench, session: Session, revert: String) -> Result<()> {
    let mut journal = Journal::open(Arc::new(bench), session)?;
    journal.recover().await?;
    let is_revert = |entry: &Entry| matches!(entry, Entry::Rewound(Rewind { files: Some(it), .. }) if it.id == revert);
    if !journal.bench.store.records_after(&journal.session.id, 0)?.iter().any(|record| is_revert(&record.entry)) {
        return Err(Error::new(
            ErrorCode::NothingToDo,
            "This session has no such revert.",
            "There is nothing to undo.",
        ));
    }
    let root = journal.bench.root.clone();
    let restore =
        journal.bench.with_checkpoints(move |store, environment| store.plan(&root, &[revert], &[], environment));
    let restore = restore.await?.wherever_head_is();
    apply(&mut journal, restore, true).await.map(drop)
}

async fn apply(journal: &mut Journal, restore: Restore, undo: bool) -> Result<String> {
    let (id, session) = (new_id(), journal.session.id.clone());
    let (name, note) =
        (id.clone(), serde_json::to_string(&Rewind { head: None, files: None, undo }).map_err(internal)?);
    let restored = blocking(move || restore.apply(&session, &name, &note, false)).await.map_err(reworded)?;
    journal.record_restored(restored).map(|()| id)
}

/// A revert can be neither forced nor done in part, so a rewind's advice does not fit it.
fn reworded(error: Error) -> Error {
    match error.code {
        ErrorCode::RewindRefused => refused(error.message.trim_end_matches(" Nothing was rewound.")),
        _ => error,
    }
}

fn refused(cause: &str) -> Error {
    Error::new(ErrorCode::ChangeRefused, cause, "Nothing was touched. Look at the changes as they are now.")
}

/// Gives where HEAD is afterwards.
pub async fn commit_changes(bench: Workbench, request: CommitChanges) -> Result<String> {
    if request.message.trim().is_empty() {
        return Err(Error::new(ErrorCode::InvalidInput, "The commit has no message.", "Say what it changes."));
    }
    let pairs = unchanged(&bench, ChangeScope::Tree, &request.files, COMPARED_BYTES).await?;
    let paths: Vec<_> = pairs.into_iter().flat_map(|pair| pair.moved_from.into_iter().chain([pair.path])).collect();
    let (checkout, environment) = (checkout(&bench)?, bench.surroundings.environment().await);
    if let Err(mut refusal) = checkout.commit(&bench.root, &paths, &request.message, &environment).await {
        bench.surroundings.secrets().mask(&mut refusal.0);
        // A hook gives its verdict last.
        refusal.0.drain(..refusal.0.floor_char_boundary(refusal.0.len().saturating_sub(SHOWN_OUTPUT)));
        return Err(git_failed(refusal));
    }
    Ok(checkout.position(&environment).await.unwrap_or_default())
}

/// The files, if there are any and all are still as they were shown.
async fn unchanged(bench: &Workbench, scope: ChangeScope, files: &[ShownFile], limit: u64) -> Result<Vec<Pair>> {
    if files.is_empty() {
        return Err(Error::new(ErrorCode::NothingToDo, "No file is chosen.", "Choose at least one."));
    }
    let stale = |file: &ShownFile| refused(&format!("{} has changed since it was shown.", process::plain(&file.path)));
    let pairs = sides::find(bench, scope, files, limit).await?;
    pairs.into_iter().zip(files).map(|(pair, file)| pair.ok_or_else(|| stale(file))).collect()
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(internal)?
}
