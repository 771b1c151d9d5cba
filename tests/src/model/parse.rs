//! Reads each protocol's request body into the neutral shape, noting whatever is misshapen.

use protocol::{Protocol, ToolSpec};
use serde_json::Value;

use super::{Image, Message, Request, Role, ToolCall, ToolResult};

pub(super) fn parse(protocol: Protocol, body: &[u8]) -> (Request, Vec<String>) {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let limits = [
        "/max_tokens",
        "/max_completion_tokens",
        "/max_output_tokens",
        "/generationConfig/maxOutputTokens",
        "/options/num_predict",
    ];
    let request = Request {
        protocol,
        model: string(&json["model"]),
        system: String::new(),
        tools: tools(&json),
        messages: Vec::new(),
        max_output: limits.iter().find_map(|path| json.pointer(path)?.as_u64()),
        target: String::new(),
        headers: [].into(),
        body: body.into(),
        connection: 0,
    };
    let mut reader = Reader { request, problems: Vec::new() };
    let (system, history) = match protocol {
        Protocol::OpenAiChat | Protocol::Ollama => (&Value::Null, &json["messages"]),
        Protocol::OpenAiResponses => (&json["instructions"], &json["input"]),
        Protocol::Anthropic => (&json["system"], &json["messages"]),
        Protocol::Gemini => (&json["systemInstruction"]["parts"], &json["contents"]),
    };
    reader.system(system);
    for item in list(history) {
        match protocol {
            Protocol::OpenAiChat | Protocol::Ollama => reader.chat_message(item),
            Protocol::OpenAiResponses => reader.responses_item(item),
            Protocol::Anthropic => reader.anthropic_message(item),
            Protocol::Gemini => reader.gemini_content(item),
        }
    }
    (reader.request, reader.problems)
}

fn tools(json: &Value) -> Vec<ToolSpec> {
    let declared = json.pointer("/tools/0/functionDeclarations").unwrap_or(&json["tools"]);
    let spec = |tool: &Value| {
        let tool = tool.get("function").unwrap_or(tool);
        let schema = ["parameters", "input_schema", "parametersJsonSchema"].iter().find_map(|name| tool.get(name));
        ToolSpec {
            name: string(&tool["name"]),
            description: string(&tool["description"]),
            parameters: schema.cloned().unwrap_or_default(),
        }
    };
    list(declared).iter().map(spec).collect()
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

struct Reader {
    request: Request,
    problems: Vec<String>,
}

impl Reader {
    fn require(&mut self, holds: bool, problem: &str) {
        if !holds {
            self.problems.push(format!("{problem} (near message {})", self.request.messages.len()));
        }
    }

    fn turn(&mut self, role: Role) -> &mut Message {
        let messages = &mut self.request.messages;
        if messages.last().is_none_or(|last| last.role != role) {
            messages.push(Message { role, ..Message::default() });
        }
        messages.last_mut().expect("one was just added")
    }

    /// Servers and chat templates differ on two messages of one role in a row, so Tiller sends none.
    fn role(&mut self, item: &Value, assistant: &str, may_repeat: bool) -> Role {
        let role = if item["role"] == assistant { Role::Assistant } else { Role::User };
        self.require(role == Role::Assistant || item["role"] == "user", "an unknown role");
        let repeats = self.request.messages.last().is_some_and(|last| last.role == role);
        self.require(may_repeat || !repeats, "two messages of one role in a row");
        role
    }

    fn system(&mut self, content: &Value) {
        if !content.is_null() {
            self.require(self.request.messages.is_empty(), "a system message inside the conversation");
            self.request.system = self.content(content).0;
        }
    }

    /// The text and images of a string, or of a list of any protocol's parts.
    fn content(&mut self, content: &Value) -> (String, Vec<Image>) {
        self.require(content.is_string() || !list(content).is_empty(), "empty content");
        let (mut texts, mut images) = (Vec::from_iter(content.as_str()), Vec::new());
        for part in list(content) {
            let image = |media_type: &str, base64: &str| Image { media_type: media_type.into(), base64: base64.into() };
            let url = part["image_url"].as_str().or(part["image_url"]["url"].as_str());
            let inline = part.get("source").or(part.get("inlineData"));
            if let Some(text) = part["text"].as_str() {
                texts.push(text);
            } else if let Some((media_type, data)) =
                url.and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"))
            {
                images.push(image(media_type, data));
            } else if let Some(inline) = inline {
                let media_type = inline.get("media_type").unwrap_or(&inline["mimeType"]);
                images.push(image(&string(media_type), &string(&inline["data"])));
            } else {
                self.require(false, "a part that is neither text nor image");
            }
        }
        self.require(texts.iter().all(|text| !text.trim().is_empty()), "blank text");
        (texts.join("\n\n"), images)
    }

    fn say(&mut self, role: Role, content: &Value) {
        let (text, images) = self.content(content);
        let message = self.turn(role);
        if !message.text.is_empty() && !text.is_empty() {
            message.text.push_str("\n\n");
        }
        message.text.push_str(&text);
        message.images.extend(images);
    }

    fn think(&mut self, thinking: &Value, signature: &Value) {
        let message = self.turn(Role::Assistant);
        message.thinking.push_str(&string(thinking));
        message.signatures.extend(signature.as_str().map(String::from));
    }

    fn call(&mut self, id: &Value, name: &Value, arguments: &Value) {
        let input = match self.request.protocol {
            Protocol::OpenAiChat | Protocol::OpenAiResponses => {
                serde_json::from_str(&string(arguments)).unwrap_or_default()
            }
            _ => arguments.clone(),
        };
        self.require(input.is_object(), "arguments that are not an object in this protocol's form");
        self.turn(Role::Assistant).calls.push(ToolCall { id: string(id), tool: string(name), input });
    }

    fn result(&mut self, id: &Value, content: &Value, is_error: bool) {
        let (text, images) = self.content(content);
        self.require(images.is_empty() || self.request.protocol != Protocol::OpenAiChat, "an image in a tool message");
        let message = self.turn(Role::Tool);
        message.results.push(ToolResult { call: string(id), text, is_error });
        message.images.extend(images);
    }

    fn chat_message(&mut self, item: &Value) {
        let (content, calls) = (&item["content"], list(&item["tool_calls"]));
        self.require(content.is_string() || self.request.protocol != Protocol::Ollama, "content that is not a string");
        self.require(item.get("tool_calls").is_none() || !calls.is_empty(), "an empty list of calls");
        let role = match item["role"].as_str() {
            Some("system") => return self.system(content),
            Some("tool") => Role::Tool,
            _ => self.role(item, "assistant", false),
        };
        let has_more = !calls.is_empty() || item.get("images").is_some();
        if role == Role::Tool {
            self.result(&item["tool_call_id"], content, false);
        } else if !(has_more && (content.is_null() || content == "")) {
            self.say(role, content);
        }
        if let Some(thinking) = ["reasoning_content", "reasoning", "thinking"].iter().find_map(|name| item.get(name)) {
            self.think(thinking, &Value::Null);
        }
        for call in calls {
            self.call(&call["id"], &call["function"]["name"], &call["function"]["arguments"]);
        }
        let images = list(&item["images"]).iter().map(|data| Image { media_type: String::new(), base64: string(data) });
        self.turn(role).images.extend(images);
    }

    fn responses_item(&mut self, item: &Value) {
        self.require(item.get("id").is_none(), "an id for an item that was not stored");
        match item["type"].as_str() {
            Some("reasoning") => self.think(&item["summary"][0]["text"], &string(&item["encrypted_content"]).into()),
            Some("function_call") => self.call(&item["call_id"], &item["name"], &item["arguments"]),
            Some("function_call_output") => self.result(&item["call_id"], &item["output"], false),
            _ => {
                let role = self.role(item, "assistant", true);
                let fits = |part: &Value| (part["type"] == "output_text") == (role == Role::Assistant);
                self.require(list(&item["content"]).iter().all(fits), "a part of the other role's type");
                self.say(role, &item["content"]);
            }
        }
    }

    fn anthropic_message(&mut self, item: &Value) {
        let role = self.role(item, "assistant", false);
        if list(&item["content"]).is_empty() {
            self.say(role, &item["content"]);
        }
        for block in list(&item["content"]) {
            match block["type"].as_str() {
                Some("thinking") => self.think(&block["thinking"], &string(&block["signature"]).into()),
                Some("redacted_thinking") => {}
                Some("tool_use") => self.call(&block["id"], &block["name"], &block["input"]),
                Some("tool_result") => self.result(&block["tool_use_id"], &block["content"], block["is_error"] == true),
                _ => self.say(role, &vec![block.clone()].into()),
            }
        }
    }

    fn gemini_content(&mut self, item: &Value) {
        let role = self.role(item, "model", false);
        let parts = list(&item["parts"]);
        self.require(!parts.is_empty(), "empty content");
        let first_call = parts.iter().find(|part| part.get("functionCall").is_some());
        self.require(
            first_call.is_none_or(|part| part["thoughtSignature"].is_string()),
            "a first call without a signature",
        );
        for part in parts {
            if let Some(call) = part.get("functionCall") {
                self.call(&call["id"], &call["name"], &call["args"]);
            } else if let Some(result) = part.get("functionResponse") {
                let error = result["response"].get("error");
                let text = serde_json::json!({ "text": error.unwrap_or(&result["response"]["output"]) });
                self.require(result["name"].is_string(), "a result without a name");
                self.result(&result["id"], &[&[text], list(&result["parts"])].concat().into(), error.is_some());
            } else if part["thought"] == true {
                self.think(&part["text"], &Value::Null);
            } else {
                self.say(role, &vec![part.clone()].into());
            }
            if let Some(signature) = part.get("thoughtSignature") {
                self.think(&Value::Null, signature);
            }
        }
    }
}
