//! Reading a call's input, and forgiving the slips that models make with it.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use workspace::Refusal;

pub(super) fn object(properties: Value, required: &[&str]) -> Value {
    let mut schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    schema
}

/// Drops optional fields that were filled with a blank, and unwraps numbers, flags and lists that were sent as strings.
/// Text that the schema asks for is never altered.
pub(super) fn tidy(mut input: Value, schema: &Value) -> Value {
    let kind = schema["type"].as_str().unwrap_or_default();
    if let Value::String(text) = &input
        && kind != "string"
        && let Ok(inner) = serde_json::from_str(text)
    {
        input = inner;
    }
    match input {
        Value::Object(_) if kind == "array" => json!([tidy(input, &schema["items"])]),
        Value::Array(items) => items.into_iter().map(|item| tidy(item, &schema["items"])).collect(),
        Value::Object(fields) => {
            let required =
                |name: &str| schema["required"].as_array().is_some_and(|names| names.iter().any(|n| n == name));
            (fields.into_iter())
                .filter(|(name, value)| !value.is_null() && (value != "" || required(name)))
                .map(|(name, value)| {
                    let value = tidy(value, &schema["properties"][&name]);
                    (name, value)
                })
                .collect()
        }
        Value::Number(number) if kind == "integer" && number.is_f64() => {
            number.as_f64().map_or(Value::Number(number), |float| json!(float.ceil() as i64))
        }
        other => other,
    }
}

pub(super) fn parse<T: DeserializeOwned>(input: Value) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(input).map_err(|error| Refusal(format!("The arguments are wrong: {error}.")))
}

/// An absent path is the workspace.
pub(super) fn resolve(root: &Path, path: Option<&str>) -> Result<PathBuf, Refusal> {
    path.map_or_else(|| Ok(root.to_owned()), |path| workspace::resolve(root, path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_mended_and_text_is_left_alone() {
        let edit = object(json!({"new": {"type": "string"}, "all": {"type": "boolean"}}), &["new"]);
        let properties = json!({
            "content": {"type": "string"}, "glob": {"type": "string"}, "offset": {"type": "integer"},
            "timeout": {"type": "integer"}, "limit": {"type": "integer"}, "edits": {"type": "array", "items": edit},
        });
        let input = json!({
            "content": "[1, 2]", "glob": "", "offset": "10", "timeout": 0.5, "limit": null,
            "edits": r#"{"new": "", "all": "true"}"#,
        });
        assert_eq!(
            tidy(input, &object(properties, &["content"])),
            json!({"content": "[1, 2]", "offset": 10, "timeout": 1, "edits": [{"new": "", "all": true}]})
        );
    }
}
