// The one session that is on screen, kept up to date.
import { create } from "zustand";
import type { Envelope, LogRecord, TillerError } from "../generated/protocol";
import { call } from "../host";
import { failedWith, toError } from "../host/requests";
import { fromSnapshot, isActive, type View, withEarlier, withEvents } from "./view";

type OpenSession = { id: string | null; view: View | null; error: TillerError | null };

export const useOpenSession = create<OpenSession>(() => ({ id: null, view: null, error: null }));

/** The events that have arrived since the snapshot now under way was asked for. */
let sinceRequest: Envelope[] | null = null;

export function openSession(id: string | null) {
  sinceRequest = null;
  useOpenSession.setState({ id, view: null, error: null });
  void reloadSession();
}

export async function reloadSession(): Promise<void> {
  const { id } = useOpenSession.getState();
  if (id === null) return;
  const events: Envelope[] = [];
  sinceRequest = events;
  try {
    const snapshot = await call("sessions.view", { session: id });
    if (sinceRequest !== events) return;
    sinceRequest = null;
    useOpenSession.setState(({ view }) => ({ view: fromSnapshot(snapshot, view), error: null }));
    followEvents(events);
  } catch (thrown) {
    if (sinceRequest !== events) return;
    sinceRequest = null;
    useOpenSession.setState({ error: toError(thrown) });
  }
}

export function followEvents(batch: Envelope[]) {
  if (sinceRequest) {
    for (const envelope of batch) sinceRequest.push(envelope);
    return;
  }
  const { view, error } = useOpenSession.getState();
  if (!view || error) return;
  const next = withEvents(view, batch);
  if (!next) return void reloadSession();
  useOpenSession.setState({ view: next });
  if (isActive(next.session) && !isActive(view.session)) void learnHolder(view.session.id);
}

/** No event says which process started a run. Only a note depends on it, so a failure passes in silence. */
async function learnHolder(session: string) {
  const snapshot = await call("sessions.view", { session }).catch(() => null);
  const { id, view } = useOpenSession.getState();
  if (!snapshot || id !== session || !view) return;
  useOpenSession.setState({ view: { ...view, held_elsewhere: snapshot.held_elsewhere } });
}

/** Adds earlier pages, all at once: back to the first that is `enough`, or to the start. */
export async function loadEarlier(enough: (page: LogRecord[]) => boolean = () => true) {
  const { id, view } = useOpenSession.getState();
  const from = view?.records[0]?.seq ?? 1;
  if (id === null || from <= 1) return;
  const pages: LogRecord[][] = [];
  let before = from;
  while (before > 1 && useOpenSession.getState().id === id) {
    const page = await call("sessions.records", { session: id, before });
    pages.unshift(page);
    before = enough(page) ? 1 : (page[0]?.seq ?? 1);
  }
  useOpenSession.setState((now) => {
    // Another request may have added some of these meanwhile.
    const first = Math.min(from, now.view?.records[0]?.seq ?? 1);
    const earlier = pages.flat().filter(({ seq }) => seq < first);
    return now.id === id && now.view ? { view: withEarlier(now.view, first, earlier) } : now;
  });
}

export function compact(session: string, focus: string) {
  // A failed compaction logs nothing that would end its live state.
  return call("sessions.compact", { session, focus: focus.trim() || undefined }).finally(reloadSession);
}

/** Carries on from where the session's last run ended. */
export function resume(session: string) {
  return call("sessions.run", { target: { session } });
}

/** Resumes, unless another run has got there first. */
export async function carryOn(session: string) {
  try {
    await resume(session);
  } catch (thrown) {
    if (!failedWith(thrown, "session_busy", "nothing_to_do")) throw thrown;
  }
}
