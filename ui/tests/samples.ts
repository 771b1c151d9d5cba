// Small builders for the protocol's values.
import type { Approval, Entry, JsonValue, LogRecord, Part, Session, SessionView } from "../src/generated/protocol";

const usage = { input: 100, cached: 50, cache_write: 0, output: 10 };

export const session: Session = {
  id: "s",
  workspace: "/w",
  title: "Task",
  status: "running",
  created_at: 0,
  updated_at: 0,
  plan: [],
  steps: 0,
  usage,
  cost: null,
  context_tokens: 0,
  context_window: 8000,
  model: "m",
  trust: "ask",
  effort: null,
  mode: "build",
  folders: [],
  rules: [],
  archived: false,
  queue: [],
  undoable_rewind: null,
};

export const log = (entries: Entry[], first = 1): LogRecord[] =>
  entries.map((entry, index) => ({ seq: first + index, at: 0, entry }));
export const user = (text: string): Entry => ({ type: "user", text, attachments: [] });
export const text = (text: string): Part => ({ type: "text", text });
export const call = (id: string, tool: string, input: JsonValue = {}): Part => ({ type: "call", id, tool, input });
export const reply = (...parts: Part[]): Entry => ({
  type: "reply",
  parts,
  stop: "end",
  usage,
  cost: null,
  first_output_ms: 1,
  duration_ms: 2,
});
export const finished = (call: string): Entry => ({
  type: "call_finished",
  call,
  status: "ok",
  text: "",
  duration_ms: 1,
});
export const approval = (id: string, call: string): Approval => ({
  id,
  session: "s",
  call,
  tool: "shell",
  input: {},
  concern: "command",
  reason: "",
  preview: { type: "command", command: "ls", marked: [] },
  suggested_rules: [],
});

export function snapshot(records: LogRecord[], event_seq = 10): SessionView {
  const live = { thinking: "", text: "", output: {}, retry: null, compacting: false };
  return { event_seq, session, records, approvals: [], live, jobs: [], held_elsewhere: false };
}
