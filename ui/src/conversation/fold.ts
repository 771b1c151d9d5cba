// Folds a session's log, and what is still streaming, into the rows of its timeline.
import type {
  Answer,
  Call,
  CallResult,
  Checkpoint,
  Compaction,
  Live,
  LogRecord,
  NoteKind,
  Reply,
  Review,
  Rewind,
  RewindScope,
  RunSummary,
  Setup,
  UserMessage,
} from "../generated/protocol";

export type CallProgress = Call & {
  started: boolean;
  asking: boolean;
  review?: Review;
  answer?: Answer;
  checkpoint?: Checkpoint;
  result?: CallResult;
};

export type Row = {
  key: string;
  /** The model steps that ended in this row. */
  steps?: Reply[];
} & (
  | { type: "user"; seq: number; message: UserMessage }
  | { type: "text" | "thinking"; text: string; streaming: boolean }
  | { type: "lookups"; calls: CallProgress[] }
  | { type: "call"; call: CallProgress }
  | { type: "note"; kind: Exclude<NoteKind, "snapshot" | "instructions" | "setup"> }
  | { type: "setup"; change: Partial<Setup> }
  | { type: "compacted"; compaction: Compaction }
  | { type: "rewound"; rewind: Rewind }
  | { type: "run"; summary: RunSummary; replies: Reply[] }
);

const LOOKUPS = new Set(["read", "search", "list", "symbols", "git"]);

/** Prose is keyed by the reply before it, so a streaming row keeps its key, and the reader's selection, once logged. */
function proseKey(type: "text" | "thinking", previousReply: number, index: number): string {
  return `${type}-${previousReply}-${index}`;
}

export function foldLog(records: LogRecord[]): Row[] {
  const rows: Row[] = [];
  const calls = new Map<string, CallProgress>();
  const approvals = new Map<string, string>();
  const update = (id: string | undefined, change: Partial<CallProgress>) => {
    const call = id === undefined ? undefined : calls.get(id);
    if (call) Object.assign(call, change);
  };
  let setup: Setup | undefined;
  let replies: Reply[] = [];
  let previousReply = 0;

  for (const { seq, entry } of records) {
    const key = String(seq);
    switch (entry.type) {
      case "user":
        rows.push({ key, type: "user", seq, message: entry });
        break;
      case "reply":
        addReply(rows, calls, entry, previousReply);
        replies.push(entry);
        previousReply = seq;
        break;
      case "approval_requested":
        approvals.set(entry.id, entry.call);
        update(entry.call, { asking: true });
        break;
      case "approval_answered":
        update(approvals.get(entry.approval), { asking: false, answer: entry.answer });
        break;
      case "call_started":
        update(entry.call, { started: true });
        break;
      case "call_finished":
        update(entry.call, { asking: false, result: entry });
        break;
      case "reviewed":
        update(entry.call, { review: entry.review });
        break;
      case "checkpoint":
        if (entry.file_count > 0) update(entry.id, { checkpoint: entry });
        break;
      case "rewound":
        rows.push({ key, type: "rewound", rewind: entry });
        break;
      case "note":
        if (entry.kind !== "snapshot" && entry.kind !== "instructions" && entry.kind !== "setup")
          rows.push({ key, type: "note", kind: entry.kind });
        break;
      case "configured": {
        const change = setupChange(setup, entry);
        if (seq > 1 && Object.keys(change).length > 0) rows.push({ key, type: "setup", change });
        setup = entry;
        break;
      }
      case "compacted":
        rows.push({ key, type: "compacted", compaction: entry });
        break;
      case "run_started":
        replies = [];
        break;
      case "run_ended":
        rows.push({ key, type: "run", summary: entry, replies });
        replies = [];
        break;
    }
  }
  return rows;
}

function addReply(rows: Row[], calls: Map<string, CallProgress>, reply: Reply, previousReply: number) {
  const counts = { text: 0, thinking: 0 };
  let current: Row | undefined;
  for (const part of reply.parts) {
    if (part.type === "call") {
      const call: CallProgress = { id: part.id, tool: part.tool, input: part.input, started: false, asking: false };
      calls.set(call.id, call);
      const last = rows.at(-1);
      const key = `call-${call.id}`;
      if (!LOOKUPS.has(call.tool)) rows.push({ key, type: "call", call });
      else if (last?.type === "lookups") last.calls.push(call);
      else rows.push({ key, type: "lookups", calls: [call] });
      current = rows.at(-1);
    } else if (current?.type === part.type) {
      current.text += part.text;
    } else if (part.text.trim() !== "") {
      const key = proseKey(part.type, previousReply, counts[part.type]++);
      current = { key, type: part.type, text: part.text, streaming: false };
      rows.push(current);
    }
  }
  if (current) current.steps = [...(current.steps ?? []), reply];
}

function setupChange(before: Setup | undefined, after: Setup): Partial<Setup> {
  return {
    ...(before?.model !== after.model && { model: after.model }),
    ...(before?.trust !== after.trust && { trust: after.trust }),
    ...((before?.effort ?? null) !== after.effort && { effort: after.effort }),
    ...((before?.mode ?? "build") !== after.mode && { mode: after.mode }),
    ...(differ(before?.folders, after.folders) && { folders: after.folders }),
    ...(differ(before?.rules, after.rules) && { rules: after.rules }),
  };
}

function differ<T>(before: T[] | undefined, after: T[]): boolean {
  return JSON.stringify(before ?? []) !== JSON.stringify(after);
}

/** What a rewind took back. */
export function rewindMark({ undo, head, files }: Rewind): RewindScope | "undo" {
  return undo ? "undo" : head === null ? "files" : files ? "both" : "conversation";
}

export function liveRows(records: LogRecord[], live: Live): Row[] {
  const previousReply = records.findLast(({ entry }) => entry.type === "reply")?.seq ?? 0;
  return (["thinking", "text"] as const)
    .filter((type) => /\S/.test(live[type]))
    .map((type) => ({
      key: proseKey(type, previousReply, 0),
      type,
      text: live[type],
      streaming: type === "text" || live.text === "",
    }));
}
