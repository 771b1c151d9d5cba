//! `tiller sessions queue`.

use protocol::{ChangeQueued, QueueChange, QueuedMessage, Result, SessionRef, UserMessage};

use crate::commands::Invocation;

#[derive(clap::Args)]
pub(crate) struct Flags {
    id: String,
    /// The queued message to change
    #[arg(requires = "change")]
    message: Option<String>,
    /// Replace its text
    #[arg(long, value_name = "TEXT", group = "change", requires = "message")]
    edit: Option<String>,
    /// Send it at the model's next step
    #[arg(long, group = "change", requires = "message")]
    now: bool,
    #[arg(long, group = "change", requires = "message")]
    delete: bool,
}

pub(super) async fn execute(cli: &Invocation, flags: Flags) -> Result<()> {
    let mut session = cli.host.get_session(SessionRef { session: cli.session_id(flags.id).await? }).await?;
    if let Some(id) = flags.message {
        let attachments =
            session.queue.iter().filter(|queued| queued.id == id).flat_map(|queued| queued.message.attachments.clone());
        let change = match flags.edit {
            Some(text) => QueueChange::Edit(UserMessage { text, attachments: attachments.collect() }),
            None if flags.now => QueueChange::SendNow,
            None => QueueChange::Delete,
        };
        session = cli.host.change_queued(ChangeQueued { session: session.id, id, change }).await?;
    }
    let row = |queued: &QueuedMessage| {
        [queued.id.clone(), if queued.now { "next step" } else { "when done" }.into(), queued.message.text.clone()]
    };
    cli.list(&session.queue, ["MESSAGE", "SENT", "TEXT"], row, "Nothing is queued.");
    Ok(())
}
