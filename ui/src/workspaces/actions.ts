// What a user does with workspaces, and where each action leaves them.
import { t } from "i18next";
import { attempt, showNotice } from "../app/notice";
import { go, usePlace } from "../app/place";
import type { Workspace } from "../generated/protocol";
import { call, pickFolder } from "../host";
import { loadWorkspaces, newestFirst, sessionLimit, useWorkspaces } from "./store";

export function openFolder(path: string): Promise<void> {
  return attempt(async () => {
    const workspace = await call("workspaces.add", { path });
    await loadWorkspaces();
    go({ type: "new", workspace: workspace.path });
  });
}

export function chooseFolder() {
  void attempt(async () => {
    const path = await pickFolder(t("sidebar.openFolder"));
    if (path !== null) await openFolder(path);
  });
}

export function newSession() {
  const workspace = usePlace.getState().place?.workspace;
  if (workspace) go({ type: "new", workspace });
  else chooseFolder();
}

export function removeWorkspace({ path, name, exists }: Workspace) {
  void attempt(async () => {
    await call("workspaces.remove", { path });
    await loadWorkspaces();
    settlePlace();
    showNotice({ text: t("sidebar.removed", { name }), undo: exists ? () => void openFolder(path) : undefined });
  });
}

/** After a crash, the work that was cut off comes first. The remembered place may not even have been saved. */
export function returnToUnfinished() {
  const [newest] = newestFirst(useWorkspaces.getState().sessions);
  if (newest?.status === "interrupted" || newest?.status === "paused") {
    go({ type: "session", workspace: newest.workspace, session: newest.id });
  }
}

/** Keeps the current place if it still exists; otherwise goes to the latest work. */
export function settlePlace() {
  const state = useWorkspaces.getState();
  const { workspaces, sessions } = state;
  const listed = (path?: string) => workspaces.some((workspace) => workspace.path === path);
  const { place } = usePlace.getState();
  if (place && listed(place.workspace)) {
    const loaded = Object.values(sessions).filter((session) => session.workspace === place.workspace);
    // An old session can lie beyond those that are loaded.
    if (place.type === "new" || sessions[place.session] || loaded.length > sessionLimit(state, place.workspace)) return;
  }

  const newest = newestFirst(sessions).find((session) => listed(session.workspace));
  const [first] = workspaces;
  if (newest) go({ type: "session", workspace: newest.workspace, session: newest.id });
  else go(first ? { type: "new", workspace: first.path } : null);
}
