import { expect, test } from "vitest";
import type { SavedModel } from "../src/generated/protocol";
import { deriveName, fieldsOf, readFields, withPreset, withSuggestions } from "../src/models/fields";

const profile = {
  protocol: "openai_responses",
  base_url: "https://example.com/v1",
  model: "big",
  context_window: 200_000,
  tool_calls: "json",
  edit_format: "patch",
  vision: false,
  effort: "high",
  temperature: 0,
  headers: { "X-Route": "a: b" },
  body: { top_p: 0.9 },
  price: { input: 0, output: 15, cache_read: 0.3 },
} as const;
const saved: SavedModel = { ...profile, name: "work", default: true, from_environment: false, key: { keychain: "k" } };

test("editing a profile and changing nothing saves it as it was", () => {
  expect(readFields(fieldsOf(saved), "work")).toEqual({
    draft: { profile, key: "keep", editing: "work" },
    problems: {},
  });
});

test("each bad value is named", () => {
  const bad = { name: "my model", context_window: "-1", temperature: "warm", headers: "x", body: "[]", input: "1" };
  expect(readFields({ ...fieldsOf(), ...bad }, null).problems).toEqual({
    name: "name",
    base_url: "required",
    model: "required",
    key: "key",
    context_window: "whole",
    temperature: "number",
    headers: "headers",
    body: "body",
    output: "required",
  });
});

test("no key follows a preset to another address", () => {
  const fields = fieldsOf(saved);
  const typed = { ...fields, key: { ...fields.key, secret: "typed" } };
  const preset = {
    name: "Other",
    protocol: "anthropic_messages",
    base_url: "https://example.org",
    needs_key: true,
  } as const;
  const { draft, problems } = readFields(withPreset(typed, preset), "work");
  expect([draft.key, draft.profile.headers, problems.key]).toEqual(["none", undefined, "key"]);
});

test("suggested limits follow the model, and typed ones stay", () => {
  const small = { id: "small", context_window: 8000, max_output: 1000, vision: false };
  const large = { id: "large", context_window: 64_000, max_output: 8000, vision: null };
  const typed = { ...withSuggestions(fieldsOf(), small), max_output: "500" };
  expect(withSuggestions(typed, large, small)).toMatchObject({
    context_window: "64,000",
    max_output: "500",
    vision: true,
  });
});

test("a derived name is valid and free", () => {
  expect(deriveName("library/qwen3-coder:30b", [])).toBe("qwen3-coder-30b");
  expect(deriveName("通义", ["model"])).toBe("model-2");
  expect(deriveName("x".repeat(99), []).length).toBeLessThanOrEqual(64);
});
