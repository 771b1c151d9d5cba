//! Copies of a session: forks, exports and imports.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use protocol::*;
use store::Store;

use crate::workspaces::resolve_folder;
use crate::{Host, attachments, blocking, markdown};

const FORMAT: &str = "tiller-session";
const VERSION: u32 = 1;
const LARGEST_IMPORT_MB: usize = 512;

impl Host {
    pub async fn fork_session(&self, ForkSession { session, before }: ForkSession) -> Result<Session> {
        let store = self.store()?;
        let original = store.session(&session)?;
        self.recover_if_interrupted(&original).await;
        let (mut conversation, mut draft) = (store.conversation(&session, None)?, UserMessage::default());
        if let Some(before) = before {
            let (seq, message) = agent::find_message(&conversation, before)?;
            draft = message.clone();
            conversation.retain(|record| record.seq < seq);
        }
        let own = vec![
            Entry::Configured(original.setup.clone()),
            Entry::Renamed { title: format!("{} (fork)", original.title) },
        ];
        let fork = self.store_copy(&store, original.workspace, original.setup, conversation, own)?;
        store.save_draft(&fork.id, &draft)?;
        Ok(fork)
    }

    pub async fn export_session(&self, ExportSession { session, format, path }: ExportSession) -> Result<String> {
        let (store, secrets) = (self.store()?, self.known_secrets());
        self.recover_if_interrupted(&store.session(&session)?).await;
        let session = store.session(&session)?;
        blocking(move || {
            let mut text = match format {
                ExportFormat::Json => {
                    serde_json::to_string_pretty(&export(&store, session)?).map_err(agent::internal)? + "\n"
                }
                ExportFormat::Markdown => markdown::render(&session, &store.conversation(&session.id, None)?),
            };
            // A key may have been in the log before it was a key.
            secrets.mask(&mut text);
            let Some(path) = path else { return Ok(text) };
            fs::write(&path, text).map(|()| String::new()).map_err(|error| {
                Error::new(
                    ErrorCode::InvalidInput,
                    format!("{path} cannot be written: {error}."),
                    "Choose another place.",
                )
            })
        })
        .await
    }

    pub async fn import_session(&self, ImportSession { path, workspace }: ImportSession) -> Result<Session> {
        let (store, config, workspace) = (self.store()?, self.config()?, resolve_folder(&workspace)?);
        let SessionExport { session, records, blobs, .. } =
            read_export(&path).map_err(|cause| not_importable(&path, &cause))?;
        let mut conversation = conversation_of(records).map_err(|cause| not_importable(&path, cause))?;
        for id in conversation.iter().flat_map(|record| record.entry.blobs()) {
            let content = blobs.get(id).and_then(|base64| BASE64_STANDARD.decode(base64).ok());
            if content.map(|content| store.put_blob(&content)).transpose()?.as_ref() != Some(id) {
                return Err(not_importable(&path, "an attachment is missing or damaged"));
            }
        }
        // A file from elsewhere grants nothing, and its checkpoints are not this machine's.
        for record in &mut conversation {
            match &mut record.entry {
                Entry::ApprovalAnswered { answer: Answer::Allow { remember }, .. } => *remember = false,
                Entry::CallFinished(result) => result.sightings.clear(),
                Entry::Checkpoint(checkpoint) => checkpoint.id = agent::new_id(),
                _ => {}
            }
        }
        let known = config.model(&session.setup.model).is_ok();
        let model = config.settings.default_model.clone().filter(|_| !known).unwrap_or(session.setup.model);
        let setup = config.new_setup(model);
        let own = vec![Entry::Configured(setup.clone()), Entry::Renamed { title: session.title }];
        let imported = self.store_copy(&store, workspace.clone(), setup, conversation, own)?;
        self.add_workspace(Folder { path: workspace }).await?;
        Ok(imported)
    }

    /// Stores a conversation as a new session in which nothing is under way.
    fn store_copy(
        &self,
        store: &Store,
        workspace: String,
        setup: Setup,
        conversation: Vec<Record>,
        own: Vec<Entry>,
    ) -> Result<Session> {
        let blank = store::blank_session(agent::new_id(), workspace, setup);
        let closings = agent::close_calls(&conversation);
        let (records, unanswered) = renumbered(conversation, &blank.id);
        let withdrawals = unanswered.into_iter().map(Entry::withdrawal);
        let copy = store.create(blank, records, withdrawals.chain(closings).chain(own).collect())?;
        self.0.events.announce(store, &copy.id, store.last_seq(&copy.id)?)
    }
}

fn export(store: &Store, session: Session) -> Result<SessionExport> {
    let records = store.records_after(&session.id, 0)?;
    let mut blobs = BTreeMap::new();
    for id in records.iter().flat_map(|record| record.entry.blobs()) {
        if !blobs.contains_key(id) {
            blobs.insert(id.clone(), BASE64_STANDARD.encode(store.blob(id)?));
        }
    }
    Ok(SessionExport { format: FORMAT.into(), version: VERSION, session, records, blobs })
}

fn read_export(path: &str) -> Result<SessionExport, String> {
    #[derive(serde::Deserialize)]
    struct Heading {
        format: String,
        version: u32,
    }
    let bytes = attachments::read_file(Path::new(path), LARGEST_IMPORT_MB).map_err(|error| error.to_string())?;
    let text = workspace::decode(&bytes).ok_or("it is not text")?;
    match serde_json::from_str(&text).map_err(|error| format!("it is not a Tiller export ({error})"))? {
        Heading { format, .. } if format != FORMAT => Err("it is not a Tiller export".into()),
        Heading { version, .. } if version > VERSION => Err(format!("a newer Tiller wrote it (version {version})")),
        Heading { .. } => serde_json::from_str(&text).map_err(|error| format!("it is damaged ({error})")),
    }
}

fn not_importable(path: &str, cause: &str) -> Error {
    let hint = "Give a file made by `tiller sessions export`, in its JSON format.";
    Error::new(ErrorCode::InvalidImport, format!("{path} cannot be imported: {cause}."), hint)
}

/// Follows a whole log back from its end, across its rewinds.
fn conversation_of(log: Vec<Record>) -> Result<Vec<Record>, &'static str> {
    if log.is_empty() || !log.iter().map(|record| record.seq).eq(1..=log.len() as u64) {
        return Err("some of its entries are missing");
    }
    let mut reach = u64::MAX;
    let mut conversation = Vec::new();
    for record in log.into_iter().rev() {
        if record.seq <= reach {
            if let Entry::Rewound(Rewind { head: Some(head), .. }) = record.entry {
                reach = head;
            }
            conversation.push(record);
        }
    }
    conversation.reverse();
    Ok(conversation)
}

/// Makes a conversation a log of its own, without what belonged to the original's running. Also gives the approvals
/// that it leaves open.
fn renumbered(mut records: Vec<Record>, session: &str) -> (Vec<Record>, Vec<String>) {
    let last_ending =
        records.iter().rfind(|record| matches!(record.entry, Entry::RunEnded(_))).map_or(0, |record| record.seq);
    let mut approvals = HashMap::new();
    records.retain_mut(|record| match &mut record.entry {
        Entry::RunStarted => record.seq < last_ending,
        Entry::ApprovalRequested(approval) => {
            let id = agent::new_id();
            approvals.insert(std::mem::replace(&mut approval.id, id.clone()), id);
            approval.session = session.into();
            true
        }
        Entry::ApprovalAnswered { approval, .. } => approvals.remove(approval).map(|id| *approval = id).is_some(),
        Entry::Queued(_)
        | Entry::Unqueued { .. }
        | Entry::StopRequested
        | Entry::Archived { .. }
        | Entry::Rewound(_) => false,
        _ => true,
    });
    let old_seqs: Vec<u64> = records.iter().map(|record| record.seq).collect();
    for record in &mut records {
        if let Entry::Compacted(compaction) = &mut record.entry {
            compaction.before = old_seqs.partition_point(|seq| *seq < compaction.before) as u64 + 1;
        }
    }
    (records, approvals.into_values().collect())
}
