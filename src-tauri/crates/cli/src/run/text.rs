//! The `text` format: progress on standard error, and the answer alone on standard output.

use std::io::IsTerminal;

use protocol::{Approval, Call, CallResult, Compaction, Error, Outcome, Preview, Progress, Reply, Session};

use super::follow::{Audience, Ending};
use crate::print::{self, ATTENTION, FAINT, PLAIN, Styled};
use crate::timeline;

pub(super) struct Text {
    /// Both streams show on one screen, so words appear as they come and the answer is not printed twice.
    streams: bool,
    has_streamed: bool,
    mid_line: bool,
    /// A running command, until its first output shows that it takes a while.
    unannounced: Option<String>,
    /// The end of the output that was shown last.
    shown_output: String,
}

impl Default for Text {
    fn default() -> Self {
        let streams = std::io::stdout().is_terminal() && std::io::stderr().is_terminal();
        Self { streams, has_streamed: false, mid_line: false, unannounced: None, shown_output: String::new() }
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
        self.say(FAINT, format!("Session {}: {} with trust {}", session.id, session.setup.model, session.setup.trust));
    }

    fn progress(&mut self, progress: &Progress) {
        match progress {
            Progress::Text { text } if self.streams && !text.is_empty() => {
                Styled::default().add(PLAIN, text).to_stderr();
                (self.has_streamed, self.mid_line) = (true, !text.ends_with('\n'));
            }
            Progress::Output { text, .. } if std::io::stderr().is_terminal() => self.show_output(text),
            Progress::Retrying(retry) => {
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

    fn replied(&mut self, reply: &Reply) {
        let text = reply.text();
        if !self.streams && reply.calls().next().is_some() && !text.trim().is_empty() {
            self.say(PLAIN, text.trim());
        }
    }

    fn call_started(&mut self, call: &Call) {
        self.shown_output.clear();
        self.unannounced = Some(format!("… {}", timeline::heading(&call.tool, &call.input)));
    }

    fn call_finished(&mut self, call: &Call, result: &CallResult) {
        self.show(|out| timeline::call(out, call, result));
    }

    fn asked(&mut self, approval: &Approval) {
        self.show(|out| timeline::approval(out, approval));
    }

    fn compacted(&mut self, compaction: &Compaction) {
        self.show(|out| timeline::compaction(out, compaction));
    }

    fn flush(&mut self) -> bool {
        true
    }

    fn ended(&mut self, Ending { session, summary, answer, stats, approval }: &Ending, with_stats: bool) {
        self.show(|_| {});
        let resume = format!("tiller run --resume {session}");
        match (summary.outcome, approval) {
            (Outcome::Completed, _) if self.has_streamed => {}
            (Outcome::Completed, _) => print::line(answer.trim_end()),
            (Outcome::Paused, Some(Approval { id, preview, .. })) => {
                let verb = if matches!(preview, Preview::Question { .. }) {
                    format!("reply {id} TEXT")
                } else {
                    format!("allow {id}")
                };
                self.say(
                    ATTENTION,
                    format!("Paused. Answer with `tiller approvals {verb}` (or `deny`), then `{resume}`."),
                );
            }
            (outcome, _) => {
                summary.error.iter().for_each(|error| print::error(error, false));
                self.say(FAINT, format!("The run {outcome}, and the session is saved. Go on with `{resume}`."));
            }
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
