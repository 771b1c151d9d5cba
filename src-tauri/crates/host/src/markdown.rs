//! A conversation as a Markdown document. What tools took and gave stays inside code fences.

use std::collections::HashMap;
use std::fmt::Write;

use protocol::{Call, CallResult, Detail, Entry, Record, Session};

pub(crate) fn render(session: &Session, conversation: &[Record]) -> String {
    let mut text = format!("# {}\n\n{} in {}\n", session.title, code(&session.setup.model), code(&session.workspace));
    let mut calls = HashMap::new();
    for record in conversation {
        let _ = match &record.entry {
            Entry::User(message) => {
                let attached: String =
                    message.attachments.iter().map(|file| format!("\nAttached: {}\n", code(&file.name))).collect();
                write!(text, "\n## User\n\n{}\n{attached}\n## Tiller\n", message.text.trim())
            }
            Entry::Reply(reply) => {
                calls.extend(reply.calls().map(|call| (&call.id, call)));
                match reply.text().trim() {
                    "" => Ok(()),
                    words => write!(text, "\n{words}\n"),
                }
            }
            Entry::CallFinished(result) => {
                calls.get(&result.call).map_or(Ok(()), |call| text.write_str(&render_call(call, result)))
            }
            Entry::RunEnded(run) => run
                .error
                .as_ref()
                .map_or(Ok(()), |error| write!(text, "\nThe run failed:\n{}", fenced("", &error.message))),
            _ => Ok(()),
        };
    }
    text
}

fn render_call(call: &Call, result: &CallResult) -> String {
    let heading = format!("\n**{}** ({})\n", code(&call.tool), result.status);
    let Some(Detail::Changes { files }) = &result.detail else {
        let input = call.input["command"]
            .as_str()
            .map_or_else(|| fenced("json", &call.input.to_string()), |command| fenced("sh", command));
        return heading + &input + &fenced("", &result.text);
    };
    let mut diff = String::new();
    for file in files {
        let _ = writeln!(diff, "--- {}\n+++ {}", file.moved_from.as_ref().unwrap_or(&file.path), file.path);
        for hunk in &file.hunks {
            let _ = writeln!(diff, "@@ -{} +{} @@\n{}", hunk.old_start, hunk.new_start, hunk.lines.join("\n"));
        }
    }
    heading + &fenced("diff", &diff)
}

fn fenced(language: &str, content: &str) -> String {
    let fence = backticks_around(content, 3);
    format!("\n{fence}{language}\n{}\n{fence}\n", content.trim_end())
}

fn code(content: &str) -> String {
    let (ticks, padding) = (backticks_around(content, 1), if content.contains('`') { " " } else { "" });
    format!("{ticks}{padding}{}{padding}{ticks}", content.replace('\n', " "))
}

/// More than any run of them in the content.
fn backticks_around(content: &str, least: usize) -> String {
    let longest = content.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
