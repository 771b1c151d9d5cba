// The one session that is on screen, kept up to date.
import { create } from "zustand";
import type { Envelope, TillerError } from "../generated/protocol";
import { call } from "../host";
import { toError } from "../host/requests";
import { fromSnapshot, type View, withEarlier, withEvents } from "./view";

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
  if (next) useOpenSession.setState({ view: next });
  else void reloadSession();
}

export async function loadEarlier() {
  const { id, view } = useOpenSession.getState();
  const before = view?.records[0]?.seq ?? 1;
  if (id === null || before <= 1) return;
  const page = await call("sessions.records", { session: id, before });
  useOpenSession.setState((now) => (now.id === id && now.view ? { view: withEarlier(now.view, page) } : now));
}

/** Carries on from where the session's last run ended. */
export function resume(session: string) {
  return call("sessions.run", { target: { session } });
}
