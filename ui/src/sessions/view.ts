// Merges a session's snapshot with the events that follow it.
import type { Envelope, Live, LogRecord, Progress, Session, SessionView, TillerError } from "../generated/protocol";

export type View = SessionView & {
  /** The last record that came by event. A snapshot's log can be ahead of its live state, so this is kept apart. */
  heard: number;
  warnings: string[];
  /** A failure that the store could not record. */
  lost: TillerError | null;
};

const QUIET: Live = { thinking: "", text: "", output: {}, retry: null, compacting: false };

export function isActive({ status }: Session): boolean {
  return status === "running" || status === "waiting";
}

/** Takes a snapshot, keeping the earlier pages of `previous` when they join up with it and no rewind came between. */
export function fromSnapshot(snapshot: SessionView, previous: View | null): View {
  const known = previous?.records ?? [];
  const first = snapshot.records[0]?.seq ?? 1;
  const last = known.at(-1)?.seq ?? 0;
  const added = snapshot.records.filter((record) => record.seq > last);
  const rewound = added.some(({ entry }) => entry.type === "rewound");
  const joins = !rewound && last >= first - 1 && (known[0]?.seq ?? first) <= first;
  return {
    ...snapshot,
    records: !joins ? snapshot.records : added.length > 0 ? known.concat(added) : known,
    heard: previous?.heard ?? 0,
    warnings: previous?.warnings ?? [],
    lost: isActive(snapshot.session) ? null : (previous?.lost ?? null),
  };
}

/** Rewinds leave gaps in the numbers, so a page is placed by the record that it was asked for `before`. */
export function withEarlier(view: View, before: number, page: LogRecord[]): View {
  return view.records[0]?.seq === before ? { ...view, records: page.concat(view.records) } : view;
}

/** Null when only a new snapshot can be trusted: something is missing, or there was a rewind or a crash. */
export function withEvents(start: View, batch: Envelope[]): View | null {
  let view = start;
  const { id } = start.session;
  for (const { seq, event } of batch) {
    if (seq <= view.event_seq) continue;
    if (seq > view.event_seq + 1) return null;
    view = { ...view, event_seq: seq };
    if (event.type === "jobs" && event.session === id) view.jobs = event.jobs;
    else if (event.type === "progress" && event.session === id) view = withProgress(view, event.progress);
    else if (event.type === "logged" && event.session.id === id) {
      // Viewing a session whose process died is what records the calls that were cut off.
      if (event.records.length === 0 && isActive(view.session) && !isActive(event.session)) return null;
      for (const record of event.records) {
        const next = (view.records.at(-1)?.seq ?? 0) + 1;
        if (record.seq > next || (record.seq === next && record.entry.type === "rewound")) return null;
        if (record.seq === next) view = withRecord(view, record);
        if (record.seq > view.heard) view = withLiveSettled(view, record);
      }
      view.session = event.session;
    }
  }
  return view;
}

function withRecord(view: View, record: LogRecord): View {
  const { entry } = record;
  let { approvals } = view;
  if (entry.type === "approval_requested") approvals = [...approvals.filter(({ id }) => id !== entry.id), entry];
  else if (entry.type === "approval_answered") approvals = approvals.filter(({ id }) => id !== entry.approval);
  else if (entry.type === "call_finished") approvals = approvals.filter(({ call }) => call !== entry.call);
  return { ...view, approvals, records: [...view.records, record] };
}

function withLiveSettled(start: View, { seq, entry }: LogRecord): View {
  const view = { ...start, heard: seq };
  switch (entry.type) {
    case "run_started":
      return { ...view, warnings: [], lost: null };
    case "reply":
    case "compacted":
      return { ...view, live: QUIET };
    case "run_ended":
      return { ...view, live: QUIET, held_elsewhere: false };
    case "call_finished": {
      const { [entry.call]: _finished, ...output } = view.live.output;
      return { ...view, live: { ...view.live, output } };
    }
    default:
      return view;
  }
}

function withProgress(view: View, progress: Progress): View {
  const { live } = view;
  switch (progress.type) {
    case "text":
    case "thinking":
      return { ...view, live: { ...live, retry: null, [progress.type]: live[progress.type] + progress.text } };
    case "output":
      return { ...view, live: { ...live, output: { ...live.output, [progress.call]: progress.text } } };
    case "retrying":
      return { ...view, live: { ...live, text: "", thinking: "", retry: progress } };
    case "compacting":
      return { ...view, live: { ...live, compacting: true } };
    case "awaiting":
      // The approval has come with its record, or with the snapshot.
      return view;
    case "warning":
      return { ...view, warnings: [...new Set([...view.warnings, progress.message])] };
    case "lost":
      return { ...view, live: QUIET, lost: progress.error, session: { ...view.session, status: "interrupted" } };
  }
}
