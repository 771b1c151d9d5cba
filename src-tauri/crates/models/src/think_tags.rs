//! Separates a leading `<think>` block from the answer, wherever the deltas happen to split it.

use crate::draft::{Draft, Sort, replay};

pub(crate) const OPEN: &str = "<think>";
pub(crate) const CLOSE: &str = "</think>";

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Start,
    Inside,
    /// In the blank lines after the block.
    Gap,
    Answer,
}

#[derive(Default)]
pub(crate) struct ThinkTags {
    place: Place,
    /// Text that may turn out to be part of a tag.
    held: String,
}

impl ThinkTags {
    pub(crate) fn push(&mut self, text: &str, draft: &mut Draft) {
        if self.place == Place::Answer {
            return draft.text(text);
        }
        let joined = std::mem::take(&mut self.held) + text;
        let mut rest = joined.as_str();
        if self.place == Place::Start {
            rest = rest.trim_start();
            if let Some(inside) = rest.strip_prefix(OPEN) {
                draft.latest(Sort::Thinking).keep(replay::FIELD, OPEN);
                (self.place, rest) = (Place::Inside, inside);
            } else if !OPEN.starts_with(rest) {
                (self.place, rest) = (Place::Answer, &joined);
            } else {
                rest = &joined;
            }
        }
        if self.place == Place::Inside {
            if let Some((thought, after)) = rest.split_once(CLOSE) {
                draft.thinking(thought);
                (self.place, rest) = (Place::Gap, after);
            } else {
                let partial = rest.rfind('<').filter(|&start| CLOSE.starts_with(&rest[start..]));
                let (thought, held) = rest.split_at(partial.unwrap_or(rest.len()));
                draft.thinking(thought);
                rest = held;
            }
        }
        if self.place == Place::Gap {
            rest = rest.trim_start();
            if !rest.is_empty() {
                self.place = Place::Answer;
            }
        }
        if self.place == Place::Answer { draft.text(rest) } else { self.held = rest.into() }
    }

    pub(crate) fn flush(&mut self, draft: &mut Draft) {
        let held = std::mem::take(&mut self.held);
        if self.place == Place::Inside { draft.thinking(&held) } else { draft.text(&held) }
    }
}
