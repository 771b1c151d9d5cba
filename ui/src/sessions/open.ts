// The one session that is on screen, kept up to date.
import { create } from "zustand";
import type { Envelope, TillerError } from "../generated/protocol";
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

export async function loadEarlier() {
  const { id, view } = useOpenSession.getState();
  const before = view?.records[0]?.seq ?? 1;
  if (id === null || before <= 1) return;
  const page = await call("sessions.records", { session: id, before });
  useOpenSession.setState((now) => (now.id === id && now.view ? { view: withEarlier(now.view, before, page) } : now));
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
