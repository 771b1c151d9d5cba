//! The `text` format: progress on standard error, and the answer alone on standard output.

use std::collections::HashSet;
use std::io::IsTerminal;

use protocol::{
    Approval, Call, CallResult, CallStatus, Entry, Error, Note, NoteKind, Outcome, Preview, Progress, Session,
};

use super::follow::{Audience, Ending};
use crate::print::{self, ATTENTION, BOLD, FAINT, PLAIN, Styled};
use crate::timeline;

pub(super) struct Text {
    /// Both streams show on one screen, so words appear as they come and the answer is not printed twice.
    streams: bool,
    has_streamed: bool,
    /// What has been shown of the reply that is coming.
    streamed: String,
    /// The next entry, if it is a message, comes from the queue.
    unqueued: bool,
    mid_line: bool,
    thinking: bool,
    /// The last reply's words, while they may yet be the answer.
    unshown: String,
    /// A running command, until its first output shows that it takes a while.
    unannounced: Option<String>,
    /// The end of the output that was shown last.
    shown_output: String,
    /// The calls whose change was shown with their question.
    shown_diffs: HashSet<String>,
}

impl Default for Text {
    fn default() -> Self {
        let streams = std::io::stdout().is_terminal() && std::io::stderr().is_terminal();
        Self {
            streams,
            has_streamed: false,
            streamed: String::new(),
            unqueued: false,
            mid_line: false,
            thinking: false,
            unshown: String::new(),
            unannounced: None,
            shown_output: String::new(),
            shown_diffs: HashSet::new(),
        }
    }
}

impl Text {
    /// Starts on a line of its own.
    fn show(&mut self, write: impl FnOnce(&mut Styled)) {
        let mut out = Styled::default();
        if std::mem::take(&mut self.mid_line) {
            out.line(PLAIN, "");
        }
        write(&mut out);
        out.to_stderr();
    }

    fn say(&mut self, style: anstyle::Style, text: impl AsRef<str>) {
        self.show(|out| {
            out.line(style, text);
        });
    }

    fn stream(&mut self, text: &str) {
        if self.streams && !text.is_empty() {
            Styled::default().add(PLAIN, text).to_stderr();
            (self.has_streamed, self.mid_line) = (true, !text.ends_with('\n'));
            self.streamed += text;
        }
    }

    fn show_unshown(&mut self) {
        let words = std::mem::take(&mut self.unshown);
        if !words.is_empty() {
            self.say(PLAIN, words);
        }
    }

    /// Each event holds the output's tail, so only the whole lines that follow those already shown are new.
    fn show_output(&mut self, tail: &str) {
        let whole = &tail[..tail.rfind('\n').map_or(0, |end| end + 1)];
        let overlap =
            |start: usize| whole.starts_with(&self.shown_output[start..]).then_some(self.shown_output.len() - start);
        let repeated = self.shown_output.char_indices().find_map(|(start, _)| overlap(start)).unwrap_or(0);
        let heading = self.unannounced.take();
        self.show(|out| {
            for line in heading.into_iter().chain(whole[repeated..].lines().map(|line| format!("    {line}"))) {
                out.line(FAINT, line);
            }
        });
        self.shown_output = whole.into();
    }
}

impl Audience for Text {
    fn refused(&mut self, _: &Error) {}

    fn started(&mut self, session: &Session, _: bool) {
        self.say(
            FAINT,
            format!("Session {}: asking {}, with trust {}…", session.id, session.setup.model, session.setup.trust),
        );
    }

    fn joined(&mut self, session: &Session) {
        self.say(FAINT, format!("Following \"{}\". Ctrl+C leaves, and the run goes on.", session.title));
    }

    fn progress(&mut self, progress: &Progress) {
        match progress {
            Progress::Text { text } => self.stream(text),
            Progress::Thinking { .. } if self.streams && !std::mem::replace(&mut self.thinking, true) => {
                self.say(FAINT, "· Thinking…")
            }
            Progress::Output { text, .. } if std::io::stderr().is_terminal() => self.show_output(text),
            Progress::Retrying(retry) => {
                self.streamed.clear();
                let now = jiff::Timestamp::now().as_millisecond() as u64;
                let wait = print::duration(retry.at.saturating_sub(now));
                let reason = retry.reason.trim_end_matches('.');
                self.say(
                    ATTENTION,
                    format!("· {reason}. Attempt {} of {} in {wait}.", retry.attempt, retry.max_attempts),
                );
            }
            Progress::Compacting => self.say(FAINT, "· Summarising the earlier conversation…"),
            Progress::Warning { message } => self.say(ATTENTION, format!("warning: {message}")),
            _ => {}
        }
    }

    fn call_started(&mut self, call: &Call) {
        self.shown_output.clear();
        self.unannounced = Some(format!("… {}", timeline::heading(&call.tool, &call.input)));
    }

    fn call_finished(&mut self, call: &Call, result: &CallResult) {
        // Output that ran past, or a diff that was just approved, is on the screen already.
        let approved = self.shown_diffs.remove(&call.id) && result.status == CallStatus::Ok;
        let render = if approved || !std::mem::take(&mut self.shown_output).is_empty() {
            timeline::call_line
        } else {
            timeline::call
        };
        self.show(|out| render(out, call, result));
    }

    fn asked(&mut self, approval: &Approval) {
        if matches!(approval.preview, Preview::Changes { .. }) {
            self.shown_diffs.insert(approval.call.clone());
        }
        self.show(|out| timeline::approval(out, approval));
    }

    fn logged(&mut self, entry: &Entry) {
        match entry {
            Entry::Reply(reply) => {
                // A follower gets the words at intervals, so it has yet to see the last of them.
                self.stream(reply.text().strip_prefix(&self.streamed).unwrap_or_default());
                self.streamed.clear();
                self.thinking = false;
                self.show(|_| {});
                self.unshown = if self.streams { String::new() } else { reply.text().trim().into() };
                if reply.calls().next().is_some() {
                    self.show_unshown();
                }
            }
            // What seemed to be the answer was not the last word.
            Entry::User(_) | Entry::Note(Note { kind: NoteKind::Verify, .. }) => self.show_unshown(),
            _ => {}
        }
        let from_queue = std::mem::replace(&mut self.unqueued, matches!(entry, Entry::Unqueued { .. }));
        if let (Entry::User(message), true) = (entry, from_queue) {
            self.say(BOLD, format!("> {}", message.text.trim()));
        }
        let mut remark = Styled::default();
        timeline::remark(&mut remark, entry);
        if !remark.is_empty() {
            self.show(|out| out.append(&remark));
        }
    }

    fn flush(&mut self) -> bool {
        true
    }

    fn ended(&mut self, Ending { session, summary, answer, stats, approvals }: &Ending, with_stats: bool) {
        self.show(|_| {});
        let resume = format!("tiller run --resume {session}");
        match (summary.outcome, approvals.first()) {
            (Outcome::Completed, _) if self.has_streamed => {}
            (Outcome::Completed, _) => print::line(answer.trim_end()),
            (Outcome::Paused, Some(Approval { id, preview, .. })) => {
                let verb = if matches!(preview, Preview::Question { .. }) {
                    format!("reply {id} TEXT")
                } else {
                    format!(
                        "allow {}",
                        approvals.iter().map(|approval| approval.id.as_str()).collect::<Vec<_>>().join(" ")
                    )
                };
                self.say(
                    ATTENTION,
                    format!("Paused. Answer with `tiller approvals {verb}` (or `deny`), then `{resume}`."),
                );
            }
            (outcome, _) => {
                self.show_unshown();
                summary.error.iter().for_each(|error| print::error(error, false));
                if !approvals.is_empty() {
                    self.say(FAINT, "Its question stays open.");
                }
                self.say(FAINT, format!("The run {outcome}, and the session is saved. Go on with `{resume}`."));
            }
        }
        if summary.steps == 0 && summary.outcome == Outcome::Completed {
            self.say(FAINT, "That was the session's last answer. Nothing was left to do.");
        }
        if summary.steps > 0 {
            self.say(
                FAINT,
                format!(
                    "{}; {}.",
                    print::duration(summary.duration_ms),
                    print::spending(summary.steps, summary.usage, summary.cost)
                ),
            );
        }
        if with_stats {
            stats.print(summary.duration_ms);
        }
    }
}
