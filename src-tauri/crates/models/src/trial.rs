//! Tries a profile against its server with two short requests.

use protocol::{Ability, Error, ErrorCode, ModelTest, PartContent, Result, ToolCalls, ToolSpec};
use serde_json::json;

use crate::model::Answer;
use crate::retry::Patience;
use crate::{Content, Message, Model, Request};

/// Enough for a model that thinks first.
const MAX_OUTPUT: u32 = 4_096;
const TOOL: &str = "get_time";

impl Model {
    /// Proves text, streaming and a tool call, in that order, and makes no second attempt.
    pub async fn test(&self) -> ModelTest {
        let mut test = ModelTest { proven: Vec::new(), error: None, first_output_ms: None, tokens_per_second: None };
        test.error = self.prove(&mut test).await.err();
        test
    }

    async fn prove(&self, test: &mut ModelTest) -> Result<()> {
        let Answer { reply, is_streamed } = self.ask("Count from 1 to 10 on one line.", &[]).await?;
        if !reply.parts.iter().any(|part| matches!(part.content, PartContent::Text { .. })) {
            return Err(failed("The model's answer had no text.", "Check the model's id, or raise its output limit."));
        }
        test.proven.push(Ability::Answers);
        test.first_output_ms = Some(reply.first_output_ms);
        if !is_streamed {
            return Err(failed(
                "The server sent its answer whole instead of streaming it.",
                "Turn on streaming in the server or proxy. Tiller also works without: save the profile anyway in \
                 Settings, or add --no-verify.",
            ));
        }
        test.proven.push(Ability::Streams);
        let writing_ms = reply.duration_ms - reply.first_output_ms;
        test.tokens_per_second = (writing_ms > 0).then(|| reply.usage.output as f64 * 1_000.0 / writing_ms as f64);

        let tool = ToolSpec {
            name: TOOL.into(),
            description: "Tells the time in a city.".into(),
            parameters: json!({ "type": "object", "properties": { "city": { "type": "string" } }, "required": ["city"] }),
        };
        let Answer { reply, .. } = self.ask("Call the get_time tool for Oslo.", &[tool]).await?;
        let is_the_call = |content: &PartContent| matches!(content, PartContent::Call(call) if call.tool == TOOL && call.input.is_object());
        if !reply.parts.iter().any(|part| is_the_call(&part.content)) {
            let hint = match self.profile().tool_calls {
                ToolCalls::Native => {
                    "Choose a model that calls tools, or try JSON tool calls (in Settings, or --tool-calls json)."
                }
                ToolCalls::Json => {
                    "Choose a larger model, or try native tool calls (in Settings, or --tool-calls native)."
                }
            };
            return Err(failed("The model answered, but did not call the tool that it was asked to call.", hint));
        }
        test.proven.push(Ability::CallsTools);
        Ok(())
    }

    async fn ask(&self, prompt: &str, tools: &[ToolSpec]) -> Result<Answer> {
        let request = Request {
            system: "Be brief.",
            tools,
            messages: &[Message::User(vec![Content::Text(prompt.into())])],
            effort: None,
            max_output: self.limits().max_output.min(MAX_OUTPUT),
            purpose: None,
            cache_key: "",
        };
        self.answer(&request, Patience::None, &mut |_| {}).await
    }
}

fn failed(message: &str, hint: &str) -> Error {
    Error::new(ErrorCode::ModelTestFailed, message, hint)
}
