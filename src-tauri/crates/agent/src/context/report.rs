//! Shows people exactly what the model is sent, and what takes the room.

use std::collections::HashMap;

use models::{Content, Message, Model};
use protocol::{ContextKind, ContextReport, ContextSection, NoteKind, PartContent, Result, Session};

use super::conversation::{Conversation, Source};
use super::prefix::Prefix;
use super::room::{IMAGE_TOKENS, tokens_in};
use crate::Workbench;
use crate::history::History;
use crate::tools::Toolbox;

/// The request that brought a reply, or the next one. It takes no lease, so it works during a run.
pub fn report_context(
    bench: &Workbench,
    session: &Session,
    model: &Model,
    reply: Option<u64>,
) -> Result<ContextReport> {
    let mut history = History::load(&bench.store, &session.id, reply)?;
    let (prefix, epoch) = match (reply, history.epoch.take()) {
        (Some(_), Some(epoch)) => (Prefix::thaw(bench, &epoch)?, epoch),
        (_, last) => {
            let freeze =
                |attended| Prefix::freeze(bench, &session.setup.model, model, &Toolbox::new(bench, model, attended));
            // A script's session has no `ask`, and is taken to go on as it began.
            let (prefix, epoch) = match freeze(false)? {
                unattended if last.as_ref() == Some(&unattended.1) => unattended,
                _ => freeze(true)?,
            };
            if last.as_ref() != Some(&epoch) {
                history.conversation.start_epoch();
            }
            (prefix, epoch)
        }
    };
    let body = model.body(&prefix.request(model, session, &history.conversation));

    let mut sections = vec![section(ContextKind::Prompt, "system", prefix.system.clone())];
    sections.extend(
        (prefix.tools.iter())
            .map(|tool| section(ContextKind::Tools, &tool.name, format!("{}\n{}", tool.description, tool.parameters))),
    );
    sections.extend(message_sections(&history.conversation));
    Ok(ContextReport { context_window: epoch.context_window, sections, request: String::from_utf8_lossy(&body).into() })
}

fn message_sections(conversation: &Conversation) -> Vec<ContextSection> {
    let mut sections = Vec::new();
    let mut tools_by_call = HashMap::new();
    for (origin, message) in conversation.iter() {
        match message {
            Message::User(contents) => {
                let (kind, label) = match origin.source {
                    Source::Note(note @ NoteKind::Instructions) => (ContextKind::Instructions, note.to_string()),
                    Source::Note(note @ (NoteKind::Snapshot | NoteKind::Setup)) => {
                        (ContextKind::Prompt, note.to_string())
                    }
                    Source::Note(note) => (ContextKind::History, note.to_string()),
                    Source::Summary => (ContextKind::History, "summary".into()),
                    _ => (ContextKind::History, "user".into()),
                };
                sections.extend(contents.iter().map(|content| match content {
                    Content::Text(text) => section(kind, &label, text.clone()),
                    Content::Image(image) => image_section(kind, &label, image),
                }));
            }
            Message::Assistant(parts) => sections.extend(parts.iter().map(|part| match &part.content {
                PartContent::Text { text } => section(ContextKind::History, "assistant", text.clone()),
                PartContent::Thinking { text } => section(ContextKind::History, "thinking", text.clone()),
                PartContent::Call(call) => {
                    tools_by_call.insert(call.id.as_str(), call.tool.as_str());
                    section(ContextKind::History, &call.tool, call.input.to_string())
                }
            })),
            Message::Results(results) => {
                for result in results {
                    let tool = tools_by_call.get(result.call.as_str()).copied().unwrap_or_default();
                    sections.push(section(ContextKind::ToolOutput, tool, result.text.clone()));
                    sections
                        .extend(result.image.iter().map(|image| image_section(ContextKind::ToolOutput, tool, image)));
                }
            }
        }
    }
    sections
}

fn section(kind: ContextKind, label: &str, text: String) -> ContextSection {
    ContextSection { kind, label: label.into(), tokens: tokens_in(&text), text }
}

fn image_section(kind: ContextKind, label: &str, image: &models::Image) -> ContextSection {
    ContextSection { tokens: IMAGE_TOKENS, ..section(kind, label, format!("[{}]", image.media_type)) }
}
