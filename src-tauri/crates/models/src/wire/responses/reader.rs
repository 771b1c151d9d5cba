//! Reads Responses events.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::draft::{Draft, Sort, Stage, replay};
use crate::failure::{Failure, Kind};
use crate::wire::openai::Counts;
use crate::wire::{Reader, Text, kind_of, parse};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Event<'a> {
    delta: Text<'a>,
    item_id: Text<'a>,
    item: Item<'a>,
    response: Response<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Item<'a> {
    r#type: Text<'a>,
    id: Text<'a>,
    call_id: Text<'a>,
    name: Text<'a>,
    arguments: Text<'a>,
    phase: Text<'a>,
    encrypted_content: Text<'a>,
    content: Option<Vec<Part<'a>>>,
    summary: Option<Vec<Part<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    text: Text<'a>,
    refusal: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Response<'a> {
    usage: Option<Counts>,
    error: Option<&'a RawValue>,
    incomplete_details: Option<Incomplete<'a>>,
    output: Option<Vec<Item<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Incomplete<'a> {
    reason: Text<'a>,
}

/// An item that was added and is not yet done.
struct OpenItem {
    /// Its id, or for llama.cpp's calls, which have none, its `call_id`.
    key: String,
    piece: usize,
}

pub(in crate::wire) struct Events {
    open: Vec<OpenItem>,
    max_output: u32,
}

impl Reader for Events {
    fn read(&mut self, event: &str, draft: &mut Draft) -> Result<bool, Failure> {
        let kind = kind_of(event)?;
        let fields = || parse::<Event>(event);
        match kind.strip_prefix("response.").unwrap_or(&kind) {
            "output_text.delta" => draft.text(&fields()?.delta),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => draft.thinking(&fields()?.delta),
            "reasoning_summary_part.added" if !draft.latest(Sort::Thinking).text.is_empty() => draft.thinking("\n\n"),
            "function_call_arguments.delta" => {
                let Event { delta, item_id, .. } = fields()?;
                if let Some(place) = self.find(&item_id, Sort::Call, draft) {
                    draft.pieces[self.open[place].piece].text.push_str(&delta);
                }
            }
            "output_item.added" => {
                let item = fields()?.item;
                if let Some(sort) = item.sort() {
                    let piece =
                        if sort == Sort::Call { draft.call(&item.call_id, &item.name, "") } else { draft.open(sort) };
                    self.open.push(OpenItem { key: item.key().into(), piece });
                }
            }
            "output_item.done" => self.done(&fields()?.item, draft)?,
            "completed" | "incomplete" => self.end(fields()?.response, draft)?,
            "failed" => return Err(Failure::in_stream(fields()?.response.error.map_or(event, RawValue::get))),
            "error" => return Err(Failure::in_stream(event)),
            _ => {}
        }
        Ok(kind.starts_with("response."))
    }
}

impl Item<'_> {
    fn sort(&self) -> Option<Sort> {
        match &*self.r#type {
            "message" => Some(Sort::Text),
            "reasoning" => Some(Sort::Thinking),
            "function_call" => Some(Sort::Call),
            _ => None,
        }
    }

    fn key(&self) -> &str {
        if self.id.is_empty() { &self.call_id } else { &self.id }
    }
}

impl Events {
    pub(in crate::wire) fn new(max_output: u32) -> Self {
        Self { open: Vec::new(), max_output }
    }

    /// The place in `open` of the item with this key, else of the oldest of its sort.
    fn find(&self, key: &str, sort: Sort, draft: &Draft) -> Option<usize> {
        let is_of_sort = |item: &OpenItem| draft.pieces[item.piece].sort == sort;
        let by_key = self.open.iter().rposition(|item| is_of_sort(item) && item.key == key);
        by_key.or_else(|| self.open.iter().position(is_of_sort))
    }

    fn done(&mut self, item: &Item, draft: &mut Draft) -> Result<(), Failure> {
        let Some(sort) = item.sort() else { return Ok(()) };
        let parts = || item.summary.iter().chain(&item.content).flatten();
        if let Some(part) = parts().find(|part| !part.refusal.is_empty()) {
            return Err(Failure::new(Kind::Declined, &*part.refusal));
        }
        let text: String = parts().map(|part| &*part.text).collect();
        let added = self.find(item.key(), sort, draft).map(|place| self.open.remove(place).piece);
        // Some servers stream text without announcing its item.
        let streamed = || {
            draft.pieces.iter().rposition(|piece| {
                sort != Sort::Call && piece.sort == sort && piece.text == text && piece.replay.is_empty()
            })
        };
        let index = added.or_else(streamed).unwrap_or_else(|| draft.open(sort));
        match sort {
            Sort::Text if draft.pieces[index].text.is_empty() => draft.text(&text),
            Sort::Thinking if draft.pieces[index].text.is_empty() => draft.thinking(&text),
            _ => {}
        }
        let piece = &mut draft.pieces[index];
        for (whole, field) in [(&item.name, &mut piece.tool), (&item.arguments, &mut piece.text)] {
            if !whole.is_empty() {
                *field = whole.to_string();
            }
        }
        piece.keep(replay::ID, &item.call_id);
        piece.keep(replay::PHASE, &item.phase);
        piece.keep(replay::SIGNATURE, &item.encrypted_content);
        Ok(())
    }

    fn end(&mut self, response: Response, draft: &mut Draft) -> Result<(), Failure> {
        if draft.pieces.is_empty() {
            response.output.iter().flatten().try_for_each(|item| self.done(item, draft))?;
        }
        draft.usage = response.usage.map(Into::into).unwrap_or_default();
        draft.hit_limit = match &*response.incomplete_details.unwrap_or_default().reason {
            reason @ "content_filter" => return Err(Failure::new(Kind::Declined, reason)),
            // Ollama and llama.cpp call a reply complete even when the limit cut it.
            "" => draft.usage.output == u64::from(self.max_output),
            _ => true,
        };
        draft.stage = Stage::Ended;
        Ok(())
    }
}
