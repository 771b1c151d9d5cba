// A model profile as the form holds it, and its checked conversion to what the host takes.
import type {
  EditFormat,
  EffortChoice,
  JsonValue,
  ModelDraft,
  OfferedModel,
  Preset,
  Profile,
  Protocol,
  SavedModel,
  ToolCalls,
} from "../generated/protocol";
import { BLANK_KEY, type KeyFields, keyFields, keyInput } from "./key";

export const PRICES = ["input", "output", "cache_read", "cache_write"] as const;

type Typed = "name" | "base_url" | "model" | "context_window" | "max_output" | "temperature" | "headers" | "body";

export type Fields = Record<Typed | (typeof PRICES)[number], string> & {
  protocol: Protocol;
  key: KeyFields;
  effort: EffortChoice;
  vision: boolean;
  tool_calls: ToolCalls;
  edit_format: EditFormat;
};

export type Problem = "required" | "key" | "name" | "whole" | "number" | "headers" | "body";
export type Problems = Partial<Record<keyof Fields, Problem>>;

const MAX_NAME = 64;
const MAX_U32 = 2 ** 32 - 1;
const HEADER = /^([\w!#$%&'*+.^`|~-]+)\s*:\s*(.*)$/;

const grouped = (count?: number | null) => count?.toLocaleString("en") ?? "";

export function fieldsOf(saved?: SavedModel): Fields {
  const price = saved?.price;
  return {
    name: saved?.name ?? "",
    protocol: saved?.protocol ?? "openai_chat_completions",
    base_url: saved?.base_url ?? "",
    key: saved ? keyFields(saved.key) : BLANK_KEY,
    model: saved?.model ?? "",
    context_window: grouped(saved?.context_window),
    max_output: grouped(saved?.max_output),
    effort: saved?.effort ?? "default",
    temperature: String(saved?.temperature ?? ""),
    headers: Object.entries(saved?.headers ?? {})
      .map(([name, value]) => `${name}: ${value}`)
      .join("\n"),
    body: Object.keys(saved?.body ?? {}).length > 0 ? JSON.stringify(saved?.body, null, 2) : "",
    input: String(price?.input ?? ""),
    output: String(price?.output ?? ""),
    cache_read: String(price?.cache_read ?? ""),
    cache_write: String(price?.cache_write ?? ""),
    vision: saved?.vision ?? true,
    tool_calls: saved?.tool_calls ?? "native",
    edit_format: saved?.edit_format ?? "replace",
  };
}

/** A key, or a header that may hold one, belongs to its address and must not follow the form to another provider. */
export function withPreset(fields: Fields, { protocol, base_url, needs_key }: Preset): Fields {
  if (base_url === fields.base_url) return { ...fields, protocol };
  const key: KeyFields = { ...BLANK_KEY, mode: needs_key ? "secret" : "none" };
  return { ...fields, protocol, base_url, key, headers: "", model: "", context_window: "", max_output: "" };
}

/** Replaces the limits that are empty or were suggested for the model before, and leaves those the user typed. */
export function withSuggestions(fields: Fields, offer?: OfferedModel, before?: OfferedModel): Fields {
  const suggest = (limit: "context_window" | "max_output") =>
    fields[limit] === "" || fields[limit] === grouped(before?.[limit]) ? grouped(offer?.[limit]) : fields[limit];
  const untouched = fields.vision === (before?.vision ?? true);
  return {
    ...fields,
    context_window: suggest("context_window"),
    max_output: suggest("max_output"),
    vision: untouched ? (offer?.vision ?? true) : fields.vision,
  };
}

export function deriveName(model: string, taken: string[]): string {
  const words = (model.split("/").at(-1) ?? "").match(/[\w.]+/g);
  const stem = (words?.join("-") ?? "model").slice(0, MAX_NAME - 4);
  let name = stem;
  for (let copy = 2; taken.includes(name); copy++) name = `${stem}-${copy}`;
  return name;
}

/** The draft leaves out each field that has a problem. */
export function readFields(fields: Fields, editing: string | null): { draft: ModelDraft; problems: Problems } {
  const problems: Problems = {};
  const read = <T>(name: Typed | (typeof PRICES)[number], problem: Problem, parse: (text: string) => T | undefined) => {
    const text = fields[name].trim();
    const value = text === "" ? undefined : parse(text);
    if (text !== "" && value === undefined) problems[name] = problem;
    return value;
  };
  const [input, output, cache_read, cache_write] = PRICES.map((price) => read(price, "number", amount));
  const priced = PRICES.some((price) => fields[price].trim() !== "");
  const required = priced ? (["base_url", "model", "input", "output"] as const) : (["base_url", "model"] as const);
  for (const name of required) if (fields[name].trim() === "") problems[name] = "required";
  read("name", "name", (name) => (name.length <= MAX_NAME && /^[\w.-]+$/.test(name)) || undefined);
  const key = keyInput(fields.key);
  if (key === null) problems.key = "key";

  const profile: Profile = {
    protocol: fields.protocol,
    base_url: fields.base_url.trim(),
    model: fields.model.trim(),
    context_window: read("context_window", "whole", wholeNumber),
    max_output: read("max_output", "whole", wholeNumber),
    tool_calls: fields.tool_calls,
    edit_format: fields.edit_format,
    vision: fields.vision,
    effort: fields.effort === "default" ? undefined : fields.effort,
    temperature: read("temperature", "number", amount),
    headers: read("headers", "headers", headerLines),
    body: read("body", "body", jsonObject),
    price: input === undefined || output === undefined ? undefined : { input, output, cache_read, cache_write },
  };
  return { draft: { profile, key: key ?? "none", editing }, problems };
}

function wholeNumber(text: string): number | undefined {
  const digits = text.replace(/[,_\s]/g, "");
  return /^\d+$/.test(digits) && Number(digits) > 0 && Number(digits) <= MAX_U32 ? Number(digits) : undefined;
}

function amount(text: string): number | undefined {
  return Number.isFinite(Number(text)) && Number(text) >= 0 ? Number(text) : undefined;
}

function headerLines(text: string): Record<string, string> | undefined {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const matches = lines.map((line) => HEADER.exec(line.trim())).filter((match) => match !== null);
  return matches.length === lines.length ? Object.fromEntries(matches.map((match) => match.slice(1))) : undefined;
}

function jsonObject(text: string): Record<string, JsonValue> | undefined {
  try {
    const value: JsonValue = JSON.parse(text);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
