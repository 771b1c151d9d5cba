//! Takes answers from the person at the terminal.

use std::time::{Duration, Instant};

use protocol::{Answer, Approval, Preview};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::print::{ATTENTION, Styled};

/// A line that comes sooner was typed before the question could be read, and must not answer it.
const READING_TIME: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct Questions {
    /// Each line and when it came. Reading starts with the first question, since it would suspend a background job.
    lines: Option<UnboundedReceiver<(Instant, String)>>,
    asked_at: Option<Instant>,
}

impl Questions {
    pub(super) fn put(&mut self, approval: &Approval) {
        self.asked_at = Some(Instant::now());
        prompt(approval);
    }

    /// None when input has ended.
    pub(super) async fn answer(&mut self, approval: &Approval) -> Option<Answer> {
        let lines = self.lines.get_or_insert_with(read_lines);
        loop {
            let (came_at, line) = lines.recv().await?;
            if came_at < self.asked_at? + READING_TIME {
                continue;
            }
            match understand(line.trim(), &approval.preview) {
                Some(answer) => return Some(answer),
                None => prompt(approval),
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
    let words = match approval.preview {
        Preview::Question { .. } => "  Your answer, or an option's number: ",
        _ => "  Allow it? y (once), a (this call for the session), n [reason]: ",
    };
    Styled::default().add(ATTENTION, words).to_stderr();
}

fn understand(line: &str, preview: &Preview) -> Option<Answer> {
    if let Preview::Question { options, .. } = preview {
        let option = line.parse::<usize>().ok().and_then(|number| options.get(number.checked_sub(1)?));
        return (!line.is_empty()).then(|| Answer::Reply { text: option.map_or(line, String::as_str).into() });
    }
    let (first, rest) = line.split_once([' ', ',']).unwrap_or((line, ""));
    match (first.to_lowercase().as_str(), rest.trim()) {
        ("y" | "yes", "") => Some(Answer::Allow { remember: false }),
        ("a", "") => Some(Answer::Allow { remember: true }),
        ("n" | "no", reason) => Some(Answer::Deny { reason: reason.into() }),
        _ => None,
    }
}
