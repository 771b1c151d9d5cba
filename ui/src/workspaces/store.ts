// The workspaces and their newest sessions.
import { create } from "zustand";
import type { Session, Workspace } from "../generated/protocol";
import { call } from "../host";

const FIRST_SESSIONS = 12;
const MORE_SESSIONS = 50;

type Workspaces = {
  workspaces: Workspace[];
  sessions: Record<string, Session>;
  /** How many sessions the user has asked to see, by workspace. */
  limits: Record<string, number>;
};

export const useWorkspaces = create<Workspaces>(() => ({ workspaces: [], sessions: {}, limits: {} }));

/** A list that was asked for before a deletion may still hold the session. */
const deleted = new Set<string>();
let latest = 0;
let applied = 0;

export function sessionLimit({ limits }: Workspaces, workspace: string): number {
  return limits[workspace] ?? FIRST_SESSIONS;
}

export function useWorkspaceName(path: string): string {
  return useWorkspaces(({ workspaces }) => workspaces.find((listed) => listed.path === path)?.name ?? path);
}

/** Without the archived ones. */
export function newestFirst(sessions: Record<string, Session>): Session[] {
  return Object.values(sessions)
    .filter(({ archived }) => !archived)
    .sort((a, b) => b.updated_at - a.updated_at);
}

export async function loadWorkspaces() {
  const request = ++latest;
  const before = useWorkspaces.getState();
  const workspaces = await call("workspaces.list", {});
  // One more than is shown tells whether there are more.
  const lists = await Promise.all(
    workspaces.map(({ path }) => call("sessions.list", { workspace: path, limit: sessionLimit(before, path) + 1 })),
  );
  if (request < applied) return;
  applied = request;
  const sessions = Object.fromEntries(lists.flat().map((session) => [session.id, session]));
  // What an event brought meanwhile may be newer than these lists.
  for (const session of Object.values(useWorkspaces.getState().sessions)) {
    const listed = sessions[session.id];
    const changed = session !== before.sessions[session.id];
    if (changed && (!listed || listed.updated_at <= session.updated_at)) sessions[session.id] = session;
  }
  for (const id of deleted) delete sessions[id];
  useWorkspaces.setState({ workspaces, sessions });
}

export function noteSession(session: Session) {
  useWorkspaces.setState(({ sessions }) => ({ sessions: { ...sessions, [session.id]: session } }));
}

export function forgetSession(id: string) {
  deleted.add(id);
  useWorkspaces.setState(({ sessions: { [id]: _gone, ...sessions } }) => ({ sessions }));
}

export function showMoreSessions(workspace: string): Promise<void> {
  useWorkspaces.setState((state) => ({
    limits: { ...state.limits, [workspace]: sessionLimit(state, workspace) + MORE_SESSIONS },
  }));
  return loadWorkspaces();
}
