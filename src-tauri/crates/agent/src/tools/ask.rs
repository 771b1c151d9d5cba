//! `ask`: a question for the user. It waits as an approval does, and the user's reply is its result.

use gate::{Effect, Permit};
use protocol::Preview;
use serde::Deserialize;
use serde_json::json;
use workspace::Refusal;

use super::{Action, Context, Footprint, Output, Pending, Tool, input};
use crate::Workbench;

const MOST_OPTIONS: usize = 9;

pub(super) const ASK: Tool = Tool {
    name: "ask",
    description: "Ask the user to decide something that you cannot find out yourself.",
    parameters: || {
        let options = json!({"type": "array", "items": {"type": "string"}});
        input::object(json!({"question": {"type": "string"}, "options": options}), &["question"])
    },
    understand: |given, _| {
        let ask: Ask = input::parse(given)?;
        if ask.question.trim().is_empty() || ask.options.len() > MOST_OPTIONS {
            return Err(Refusal(format!("Give a question and at most {MOST_OPTIONS} options.")));
        }
        Ok(Box::new(ask))
    },
};

#[derive(Deserialize)]
struct Ask {
    question: String,
    #[serde(default)]
    options: Vec<String>,
}

impl Action for Ask {
    fn effects(&self, _: &Workbench) -> Vec<Effect> {
        vec![Effect::Question]
    }

    fn footprint(&self) -> Footprint {
        Footprint::Nothing
    }

    fn preview<'a>(&'a self, _: &'a Context) -> Pending<'a, Preview> {
        Box::pin(async { Ok(Preview::Question { question: self.question.clone(), options: self.options.clone() }) })
    }

    /// Reached when the question is allowed instead of answered.
    fn perform(self: Box<Self>, _: &Context, _: Permit) -> Pending<'_, Output> {
        Box::pin(async { Ok(Output::ok("The user leaves this to you.")) })
    }
}
