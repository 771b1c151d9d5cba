// Turns every record of a log into a line of its trace.
import { t } from "i18next";
import { rewindMark } from "../conversation/fold";
import type { Entry, LogRecord, Usage } from "../generated/protocol";
import { describe } from "../tools/describe";

export const KINDS = ["messages", "requests", "calls", "approvals", "reviews", "checkpoints", "session"] as const;
export type Kind = (typeof KINDS)[number];

const KIND_OF: Record<Entry["type"], Kind> = {
  user: "messages",
  note: "messages",
  queued: "messages",
  unqueued: "messages",
  epoch: "requests",
  reply: "requests",
  compacted: "requests",
  call_started: "calls",
  call_finished: "calls",
  approval_requested: "approvals",
  approval_answered: "approvals",
  reviewed: "reviews",
  checkpoint: "checkpoints",
  rewound: "checkpoints",
  configured: "session",
  run_started: "session",
  run_ended: "session",
  stop_requested: "session",
  renamed: "session",
  archived: "session",
};

const SUMMARY_CHARACTERS = 200;

type Facts = { summary?: string; duration_ms?: number; usage?: Usage; cost?: number | null };
export type TraceEvent = Facts & { record: LogRecord; kind: Kind };

/** `known` with what follows it in `newer`; null when records lie between them. */
export function extended(known: LogRecord[], newer: LogRecord[]): LogRecord[] | null {
  const last = known.at(-1)?.seq ?? 0;
  const added = newer.filter(({ seq }) => seq > last);
  if (added.some(({ seq }, index) => seq !== last + 1 + index)) return null;
  return added.length > 0 ? known.concat(added) : known;
}

export function traceEvents(records: LogRecord[]): TraceEvent[] {
  const calls = new Map<string, string>();
  const asked = new Map<string, { call: string; at: number }>();
  const about = (call = "", ...more: string[]) => [...more, calls.get(call) ?? call].filter(Boolean).join(" · ");

  const facts = ({ entry, at }: LogRecord): Facts => {
    switch (entry.type) {
      case "user":
      case "note":
        return { summary: entry.text };
      case "queued":
        return { summary: entry.message.text };
      case "reply": {
        const said = entry.parts.map((part) => {
          if (part.type !== "call") return part.type === "text" ? part.text : "";
          calls.set(part.id, `${part.tool} ${describe(part).subject ?? ""}`.trim());
          return ` ${part.tool}`;
        });
        return { ...entry, summary: said.join("").trim() };
      }
      case "call_started":
        return { summary: about(entry.call) };
      case "call_finished":
        return { ...entry, summary: about(entry.call, entry.status === "ok" ? "" : t(`calls.${entry.status}`)) };
      case "approval_requested":
        asked.set(entry.id, { call: entry.call, at });
        return { summary: about(entry.call, t(`approval.${entry.concern}.title`)) };
      case "approval_answered": {
        const request = asked.get(entry.approval);
        const summary = about(request?.call, t(`trace.answers.${entry.answer.type}`));
        return { summary, duration_ms: request && at - request.at };
      }
      case "reviewed":
        return { ...entry.review, summary: `${t(`reviewer.rulings.${entry.review.ruling}`)} ${entry.review.reason}` };
      case "checkpoint":
        return { ...entry, summary: about(entry.id, t("tools.filesChanged", { count: entry.file_count })) };
      case "rewound":
        return { summary: t(`rewind.marks.${rewindMark(entry)}`), duration_ms: entry.files?.duration_ms };
      case "compacted":
        return { ...entry, summary: entry.summary ?? t("timeline.outputHidden") };
      case "run_ended":
        return { ...entry, summary: t(`status.${entry.outcome}`) };
      case "configured":
        return { summary: [entry.model, t(`trust.${entry.trust}.name`), t(`mode.${entry.mode}.name`)].join(" · ") };
      case "epoch":
        return { summary: entry.model };
      case "renamed":
        return { summary: entry.title };
      case "archived":
        return { summary: t(entry.archived ? "sessions.archive" : "sessions.unarchive") };
      case "run_started":
      case "stop_requested":
      case "unqueued":
        return {};
    }
  };

  return records.map((record) => {
    const { summary, duration_ms, usage, cost } = facts(record);
    const kind = KIND_OF[record.entry.type];
    return { record, kind, summary: summary?.slice(0, SUMMARY_CHARACTERS), duration_ms, usage, cost };
  });
}
