//! Tidies a history into turns that every protocol accepts. Each rule looks only backwards, so a longer history
//! never changes how an earlier message is sent.

use std::borrow::Cow;
use std::collections::HashSet;

use protocol::{Part, PartContent};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use crate::actions;
use crate::draft::replay;
use crate::request::{Content, Image, Message, ToolResult};

const UNSEEN_IMAGE: &str = "[An image was left out: this model cannot see images.]";
const NO_OUTPUT: &str = "(no output)";
const MAX_ID_BYTES: usize = 40;
const MAX_NAME_BYTES: usize = 64;

/// No turn is empty, and no two neighbours are of one kind.
pub(crate) enum Turn<'a> {
    User(Vec<Shown<'a>>),
    /// Never ends with thinking.
    Assistant(Vec<Said<'a>>),
    Results(Vec<Outcome<'a>>),
}

pub(crate) enum Shown<'a> {
    Text(Cow<'a, str>),
    Image(&'a Image),
}

impl Shown<'_> {
    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn image(&self) -> Option<&Image> {
        if let Self::Image(image) = self { Some(image) } else { None }
    }
}

pub(crate) enum Said<'a> {
    Text(Cow<'a, str>, Replay<'a>),
    Thinking(&'a str, Replay<'a>),
    Call(Invocation<'a>),
}

impl Said<'_> {
    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text, _) = self { Some(text) } else { None }
    }
}

#[derive(Clone)]
pub(crate) struct Invocation<'a> {
    /// Unique in the request: the server's own where that is usable, else Tiller's.
    pub(crate) id: &'a str,
    pub(crate) tool: Cow<'a, str>,
    pub(crate) arguments: Arguments<'a>,
    pub(crate) replay: Replay<'a>,
}

pub(crate) struct Outcome<'a> {
    pub(crate) call: Invocation<'a>,
    /// Never blank.
    pub(crate) text: Cow<'a, str>,
    pub(crate) is_error: bool,
    pub(crate) image: Option<&'a Image>,
}

/// Always an object, even when the model wrote something else.
#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a>(pub(crate) &'a Value);

impl Serialize for Arguments<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_object() {
            return self.0.serialize(serializer);
        }
        let mut wrapper = serializer.serialize_map(Some(1))?;
        wrapper.serialize_entry("invalid_json", self.0)?;
        wrapper.end()
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Replay<'a>(Option<&'a Value>);

impl<'a> Replay<'a> {
    pub(crate) fn value(self, key: &str) -> Option<&'a Value> {
        self.0?.get(key)
    }

    pub(crate) fn text(self, key: &str) -> Option<&'a str> {
        self.value(key)?.as_str()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub(crate) vision: bool,
    /// Otherwise a result's image follows in a user turn.
    pub(crate) images_in_results: bool,
    /// Otherwise an error says so in its text.
    pub(crate) flags_errors: bool,
    pub(crate) replays: bool,
    /// Calls and results travel as text.
    pub(crate) as_actions: bool,
}

pub(crate) fn tidy(messages: &[Message], rules: Rules) -> Vec<Turn<'_>> {
    let mut history =
        History { rules, turns: Vec::with_capacity(messages.len()), ids: HashSet::new(), calls: Vec::new() };
    for message in messages {
        match message {
            Message::User(contents) => history.user(contents),
            Message::Assistant(parts) => history.assistant(parts),
            Message::Results(results) => history.results(results),
        }
    }
    history.turns
}

struct History<'a> {
    rules: Rules,
    turns: Vec<Turn<'a>>,
    ids: HashSet<&'a str>,
    /// Those that await their results.
    calls: Vec<Invocation<'a>>,
}

impl<'a> History<'a> {
    fn show(&mut self, shown: Shown<'a>) {
        match self.turns.last_mut() {
            Some(Turn::User(earlier)) => earlier.push(shown),
            _ => self.turns.push(Turn::User(vec![shown])),
        }
    }

    fn show_image(&mut self, image: &'a Image) {
        self.show(if self.rules.vision { Shown::Image(image) } else { Shown::Text(UNSEEN_IMAGE.into()) });
    }

    fn user(&mut self, contents: &'a [Content]) {
        for content in contents {
            match content {
                Content::Text(text) if is_blank(text) => {}
                Content::Text(text) => self.show(Shown::Text(text.into())),
                Content::Image(image) => self.show_image(image),
            }
        }
        if matches!(self.turns.last(), None | Some(Turn::Assistant(_))) {
            self.show(Shown::Text("(empty message)".into()));
        }
    }

    fn assistant(&mut self, parts: &'a [Part]) {
        let mut said = Vec::with_capacity(parts.len());
        for part in parts {
            let kept = Replay(part.replay.as_ref().filter(|_| self.rules.replays));
            match &part.content {
                PartContent::Text { text } if !is_blank(text) => said.push(Said::Text(text.into(), kept)),
                PartContent::Thinking { text } if self.rules.replays => said.push(Said::Thinking(text, kept)),
                PartContent::Call(call) => {
                    let usable = |id: &&'a str| id.len() <= MAX_ID_BYTES && id.chars().all(is_plain);
                    let id = kept.text(replay::ID).filter(usable).filter(|id| self.ids.insert(id)).unwrap_or(&call.id);
                    let call =
                        Invocation { id, tool: tool_name(&call.tool), arguments: Arguments(&call.input), replay: kept };
                    self.calls.push(call.clone());
                    said.push(Said::Call(call));
                }
                PartContent::Text { .. } | PartContent::Thinking { .. } => {}
            }
        }
        while matches!(said.last(), Some(Said::Thinking(..))) {
            said.pop();
        }
        if self.rules.as_actions {
            said = actions::as_text(said);
        }
        match self.turns.last_mut() {
            _ if said.is_empty() => {}
            Some(Turn::Assistant(earlier)) => earlier.append(&mut said),
            _ => self.turns.push(Turn::Assistant(said)),
        }
    }

    fn results(&mut self, results: &'a [ToolResult]) {
        let Rules { vision, images_in_results, flags_errors, as_actions, .. } = self.rules;
        let is_inline = images_in_results && !as_actions;
        let outcome = |(call, result): (Invocation<'a>, &'a ToolResult)| {
            let mut text = Cow::from(if is_blank(&result.text) { NO_OUTPUT } else { &result.text });
            if result.is_error && (as_actions || !flags_errors) {
                text = format!("Error: {text}").into();
            }
            if result.image.is_some() && !vision {
                text = format!("{text}\n{UNSEEN_IMAGE}").into();
            }
            let image = result.image.as_ref().filter(|_| vision && is_inline);
            Outcome { call, text, is_error: result.is_error, image }
        };
        let outcomes: Vec<_> = self.calls.drain(..).zip(results).map(outcome).collect();
        if as_actions {
            outcomes.iter().for_each(|outcome| self.show(Shown::Text(actions::result_text(outcome).into())));
        } else if !outcomes.is_empty() {
            self.turns.push(Turn::Results(outcomes));
        }
        if vision && !is_inline {
            for image in results.iter().filter_map(|result| result.image.as_ref()) {
                self.show(Shown::Text("An image from the tool results above:".into()));
                self.show_image(image);
            }
        }
    }
}

/// Servers count the separator characters below U+0020 as white space too.
fn is_blank(text: &str) -> bool {
    text.chars().all(|letter| letter.is_whitespace() || letter.is_control())
}

fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-')
}

/// A model can make up a name that its own server would refuse to read back.
fn tool_name(name: &str) -> Cow<'_, str> {
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if starts_well && name.len() <= MAX_NAME_BYTES && name.chars().all(is_plain) {
        return name.into();
    }
    let letters = name.chars().map(|letter| if is_plain(letter) { letter } else { '_' });
    (!starts_well).then_some('_').into_iter().chain(letters).take(MAX_NAME_BYTES).collect()
}
