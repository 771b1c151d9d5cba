//! `todo`: the plan that the user watches.

use gate::{Effect, Permit};
use protocol::{Detail, PlanItem};
use serde::Deserialize;
use serde_json::json;
use workspace::Refusal;

use super::{Action, Context, Footprint, Output, Pending, Tool, input};
use crate::Workbench;

/// The plan is copied into every summary, so it must stay small.
const LARGEST_PLAN_BYTES: usize = 8000;

pub(super) const TODO: Tool = Tool {
    name: "todo",
    description: "Set the whole plan that the user sees. Keep one item active.",
    parameters: || {
        let status = json!({"type": "string", "enum": ["pending", "active", "done"]});
        let item = input::object(json!({"text": {"type": "string"}, "status": status}), &["text", "status"]);
        input::object(json!({"items": {"type": "array", "items": item}}), &["items"])
    },
    understand: |given, _| {
        if given.to_string().len() > LARGEST_PLAN_BYTES {
            return Err(Refusal(format!("A plan may have {LARGEST_PLAN_BYTES} bytes. Use fewer or shorter items.")));
        }
        Ok(Box::new(input::parse::<Todo>(given)?))
    },
};

#[derive(Deserialize)]
struct Todo {
    items: Vec<PlanItem>,
}

impl Action for Todo {
    fn effects(&self, _: &Workbench) -> Vec<Effect> {
        Vec::new()
    }

    fn footprint(&self) -> Footprint {
        Footprint::Nothing
    }

    fn perform(self: Box<Self>, _: &Context, _: Permit) -> Pending<'_, Output> {
        Box::pin(async { Ok(Output::detailed("Plan set.", Detail::Plan { items: self.items })) })
    }
}
