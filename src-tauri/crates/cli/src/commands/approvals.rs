//! `tiller approvals`.

use protocol::{Answer, AnswerApproval, Approval, Error, ErrorCode, Nothing, Result};

use super::Invocation;
use crate::print::{self, FAINT, Styled};
use crate::timeline;

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// Show each call that waits, and what it would do
    List,
    /// Let calls run
    Allow {
        #[arg(required = true)]
        id: Vec<String>,
        /// Also allow the identical call for the rest of the session
        #[arg(long)]
        remember: bool,
        /// Also save an allow rule for the workspace: the suggested ones, or --always=RULE
        #[arg(long, value_name = "RULE", num_args = 0..=1, require_equals = true)]
        always: Option<Vec<String>>,
    },
    /// Refuse calls
    Deny {
        #[arg(required = true)]
        id: Vec<String>,
        /// What the model is told
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// Answer a question that the model asked
    Reply { id: String, text: String },
}

pub(crate) async fn execute(cli: &Invocation, verb: Verb) -> Result<()> {
    let (ids, answer, always) = match verb {
        Verb::List => return list(cli).await,
        Verb::Allow { id, remember, always } => (id, Answer::Allow { remember }, always),
        Verb::Deny { id, reason } => (id, Answer::Deny { reason: reason.unwrap_or_default() }, None),
        Verb::Reply { id, text } => (vec![id], Answer::Reply { text }, None),
    };
    let waiting = cli.host.list_approvals(Nothing {}).await?;
    let mut requests: Vec<AnswerApproval> = Vec::new();
    for id in ids {
        let approval = waiting.iter().find(|approval| approval.id == id);
        let always = match (&always, approval) {
            (Some(rules), Some(approval)) if rules.is_empty() => Some(suggested_rules(approval)?),
            (given, _) => given.clone(),
        };
        // One that no longer waits goes first, so that its refusal comes before anything is answered.
        let place = if approval.is_some() { requests.len() } else { 0 };
        if requests.iter().all(|request| request.approval != id) {
            requests.insert(place, AnswerApproval { approval: id, answer: answer.clone(), always });
        }
    }
    let (mut answered, mut sentence) = (Vec::new(), String::new());
    for request in requests {
        sentence.extend(request.always.iter().flatten().map(|rule| format!("Saved the rule {rule}.\n")));
        answered.push(cli.host.answer_approval(request).await?);
    }
    sentence += &format!("Recorded. If the run has paused, go on with `tiller run --resume {}`.", answered[0].session);
    match &answered[..] {
        [only] => cli.confirm(only, sentence),
        several => cli.confirm(&several, sentence),
    }
    Ok(())
}

fn suggested_rules(Approval { id, suggested_rules, .. }: &Approval) -> Result<Vec<String>> {
    if suggested_rules.is_empty() {
        let hint = "Allow it once, or give a rule of your own with --always=RULE.";
        return Err(Error::new(ErrorCode::InvalidRule, format!("No narrow rule would cover approval {id}."), hint));
    }
    Ok(suggested_rules.clone())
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
                if !approval.suggested_rules.is_empty() {
                    out.line(FAINT, format!("    --always would save: {}", approval.suggested_rules.join(", ")));
                }
            }
            out.to_stdout();
        }
    }
    Ok(())
}
