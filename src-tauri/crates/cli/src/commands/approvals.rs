//! `tiller approvals`.

use protocol::{Answer, AnswerApproval, Nothing, Result};

use super::Invocation;
use crate::print::{self, FAINT, Styled};
use crate::timeline;

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// Show each call that waits, and what it would do
    List,
    /// Let a call run
    Allow {
        id: String,
        /// Also allow the identical call for the rest of the session
        #[arg(long)]
        remember: bool,
    },
    /// Refuse a call
    Deny {
        id: String,
        /// What the model is told
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// Answer a question that the model asked
    Reply { id: String, text: String },
}

pub(crate) async fn execute(cli: &Invocation, verb: Verb) -> Result<()> {
    let (approval, answer) = match verb {
        Verb::List => return list(cli).await,
        Verb::Allow { id, remember } => (id, Answer::Allow { remember }),
        Verb::Deny { id, reason } => (id, Answer::Deny { reason: reason.unwrap_or_default() }),
        Verb::Reply { id, text } => (id, Answer::Reply { text }),
    };
    let approval = cli.host.answer_approval(AnswerApproval { approval, answer }).await?;
    cli.confirm(
        &approval,
        format!("Recorded. If the run has paused, go on with `tiller run --resume {}`.", approval.session),
    );
    Ok(())
}

async fn list(cli: &Invocation) -> Result<()> {
    match &cli.host.list_approvals(Nothing {}).await?[..] {
        approvals if cli.json => print::json(&approvals),
        [] => print::aside(FAINT, "Nothing waits for you."),
        approvals => {
            let mut out = Styled::default();
            for approval in approvals {
                out.add(print::BOLD, &approval.id)
                    .line(FAINT, format!("  {} in session {}", approval.tool, approval.session));
                timeline::approval(&mut out, approval);
            }
            out.to_stdout();
        }
    }
    Ok(())
}
