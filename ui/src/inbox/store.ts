// What needs the user in any workspace: calls that wait for an answer, and ended work that they have not looked at.
import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { Approval, Entry, LogRecord, Session, SessionStatus } from "../generated/protocol";
import { call } from "../host";
import { failedWith } from "../host/requests";
import { newestFirst, useWorkspaces } from "../workspaces/store";

export type Need = { session: Session; approval?: Approval };
type Seen = {
  /** Work from before the window's first start is not news. */
  since: number;
  /** By session, its `updated_at` when it was last on screen. */
  at: Record<string, number>;
};

/** Whoever stopped a run knows of it. */
const ENDINGS: SessionStatus[] = ["completed", "failed", "interrupted", "paused"];
const HOUSEKEEPING: Entry["type"][] = ["renamed", "archived", "configured"];

export const useAsking = create<{ asking: Need[] }>(() => ({ asking: [] }));
export const useSeen = create<Seen>()(persist((): Seen => ({ since: Date.now(), at: {} }), { name: "seen" }));

// Stores the first start's time, which only a change would.
useSeen.setState({});

let latest = 0;

export async function loadApprovals() {
  const request = ++latest;
  const asking: Need[] = [];
  for (const approval of await call("approvals.list", {})) {
    const { session: id } = approval;
    try {
      const session = useWorkspaces.getState().sessions[id] ?? (await call("sessions.get", { session: id }));
      asking.push({ approval, session });
    } catch (thrown) {
      if (!failedWith(thrown, "unknown_session")) throw thrown;
    }
  }
  if (request === latest) useAsking.setState({ asking });
}

/** Whether an event with these records may have changed what waits. */
export function touchesApprovals({ id }: Session, records: LogRecord[]): boolean {
  const waits = useAsking.getState().asking.some(({ session }) => session.id === id);
  return waits || records.length === 0 || records.some(({ entry }) => /^(approval_|run_ended)/.test(entry.type));
}

function unseen({ id, status, updated_at }: Session, { since, at }: Seen): boolean {
  return ENDINGS.includes(status) && updated_at > (at[id] ?? since);
}

export function markSeen(session: Session) {
  if (!unseen(session, useSeen.getState())) return;
  useSeen.setState(({ at }) => ({ at: { ...at, [session.id]: session.updated_at } }));
}

/** Renaming a session, and the like, does not make news of its old result. */
export function keepSeen(session: Session, records: LogRecord[]) {
  const before = useWorkspaces.getState().sessions[session.id];
  if (before && unseen(before, useSeen.getState())) return;
  if (records.length > 0 && records.every(({ entry }) => HOUSEKEEPING.includes(entry.type))) markSeen(session);
}

export function needsOf(asking: Need[], sessions: Record<string, Session>, seen: Seen): Need[] {
  const waiting = new Set(asking.map(({ session }) => session.id));
  const ended = newestFirst(sessions).filter((session) => !waiting.has(session.id) && unseen(session, seen));
  return [...asking, ...ended.map((session) => ({ session }))];
}

export function useNeeds(): Need[] {
  const sessions = useWorkspaces((state) => state.sessions);
  return needsOf(useAsking().asking, sessions, useSeen());
}
