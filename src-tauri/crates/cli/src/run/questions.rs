//! Takes answers from the person at the terminal.

use std::time::{Duration, Instant};

use protocol::{Answer, AnswerApproval, Approval, Preview};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::print::{self, ATTENTION, FAINT, Styled};

/// A line that comes sooner was typed before the question could be read, and must not answer it.
const READING_TIME: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct Questions {
    /// Each line and when it came. Reading starts with the first question, since it would suspend a background job.
    lines: Option<UnboundedReceiver<(Instant, String)>>,
    /// The approval that was put last, and when.
    asked: Option<(String, Instant)>,
    is_answered: bool,
}

impl Questions {
    pub(super) fn has_put(&self, approval: &Approval) -> bool {
        self.asked.as_ref().is_some_and(|(id, _)| *id == approval.id)
    }

    pub(super) fn put(&mut self, approval: &Approval) {
        self.asked = Some((approval.id.clone(), Instant::now()));
        self.is_answered = false;
        prompt(approval);
    }

    /// Ends the prompt's line, if the answer did not come from it.
    pub(super) fn close(&self, approval: &str) {
        if !self.is_answered && self.asked.as_ref().is_some_and(|(id, _)| id == approval) {
            print::aside(FAINT, "(settled elsewhere)");
        }
    }

    /// So that the question is put again.
    pub(super) fn forget(&mut self) {
        self.asked = None;
    }

    /// None when input has ended.
    pub(super) async fn answer(&mut self, approval: &Approval) -> Option<AnswerApproval> {
        let asked_at = self.asked.as_ref().filter(|(id, _)| *id == approval.id).map(|(_, at)| *at);
        let lines = self.lines.get_or_insert_with(read_lines);
        loop {
            let (came_at, line) = lines.recv().await?;
            if asked_at.is_none_or(|asked_at| came_at < asked_at + READING_TIME) {
                continue;
            }
            match understand(line.trim(), approval) {
                Some((answer, always)) => {
                    self.is_answered = true;
                    return Some(AnswerApproval { approval: approval.id.clone(), answer, always });
                }
                None => {
                    print::aside(ATTENTION, "  That is none of the answers.");
                    prompt(approval);
                }
            }
        }
    }
}

fn read_lines() -> UnboundedReceiver<(Instant, String)> {
    let (sender, receiver) = unbounded_channel();
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send((Instant::now(), line)))
    });
    receiver
}

fn prompt(approval: &Approval) {
    let mut out = Styled::default();
    if matches!(approval.preview, Preview::Question { .. }) {
        return out.add(ATTENTION, "  Your answer, or an option's number: ").to_stderr();
    }
    out.line(FAINT, "  y: once   s: whenever this session repeats it   n [reason]: deny");
    if !approval.suggested_rules.is_empty() {
        let rules = approval.suggested_rules.join(", ");
        out.line(FAINT, format!("  always [RULE]: from now on, by your rule or by {rules}"));
    }
    out.add(ATTENTION, "  Allow it? ").to_stderr();
}

/// The answer, and any rules to save with it.
fn understand(line: &str, approval: &Approval) -> Option<(Answer, Option<Vec<String>>)> {
    if let Preview::Question { options, .. } = &approval.preview {
        let option = line.parse::<usize>().ok().and_then(|number| options.get(number.checked_sub(1)?));
        return (!line.is_empty()).then(|| (Answer::Reply { text: option.map_or(line, String::as_str).into() }, None));
    }
    let (first, rest) = line.split_once([' ', ',']).unwrap_or((line, ""));
    let once = Answer::Allow { remember: false };
    Some(match (first.to_lowercase().as_str(), rest.trim()) {
        ("y" | "yes", "") => (once, None),
        ("s", "") => (Answer::Allow { remember: true }, None),
        ("always", "") if approval.suggested_rules.is_empty() => return None,
        ("always", "") => (once, Some(approval.suggested_rules.clone())),
        ("always", rule) => (once, Some(vec![rule.into()])),
        ("n" | "no", reason) => (Answer::Deny { reason: reason.into() }, None),
        _ => return None,
    })
}
