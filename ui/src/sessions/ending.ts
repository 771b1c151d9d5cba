// What a session's last run left for its user: a plan to accept, or calls that were cut off.
import { type CallProgress, foldLog } from "../conversation/fold";
import type { Entry, LogRecord } from "../generated/protocol";
import type { View } from "./view";

function lastIndex(records: LogRecord[], type: Entry["type"]): number {
  return records.findLastIndex(({ entry }) => entry.type === type);
}

/** The answer of a run that completed in plan mode, while the session is still in that mode. */
export function proposedPlan({ session, records }: View): { seq: number; text: string } | null {
  if (session.mode !== "plan" || session.status !== "completed" || session.queue.length > 0) return null;
  const index = lastIndex(records, "reply");
  const reply = records[index];
  if (reply?.entry.type !== "reply" || lastIndex(records, "user") > index) return null;
  // Switching to Plan does not make a plan of the answer before.
  if (lastIndex(records, "configured") > index) {
    const setup = records[lastIndex(records.slice(0, index), "configured")]?.entry;
    if (setup?.type !== "configured" || setup.mode !== "plan") return null;
  }
  const { parts } = reply.entry;
  const text = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  return text.trim() === "" || parts.some(({ type }) => type === "call") ? null : { seq: reply.seq, text };
}

/** The calls that the last run started and did not finish. */
export function cutOffCalls(records: LogRecord[]): CallProgress[] {
  const run = records.slice(lastIndex(records, "run_started") + 1);
  const started = new Set(run.flatMap(({ entry }) => (entry.type === "call_started" ? entry.call : [])));
  return foldLog(records.slice(lastIndex(records, "reply")))
    .flatMap((row) => (row.type === "call" ? row.call : row.type === "lookups" ? row.calls : []))
    .filter(({ id, result }) => started.has(id) && (!result || result.status === "interrupted"));
}
