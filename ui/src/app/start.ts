// Connects to the host, takes the first snapshots, and routes events to the stores from then on.

import { create } from "zustand";
import { saveDrafts } from "../composer/drafts";
import type { Envelope, TillerError } from "../generated/protocol";
import { inBrowser, subscribe } from "../host";
import { toError } from "../host/requests";
import { keepSeen, loadApprovals, touchesApprovals } from "../inbox/store";
import { sessionDeleted } from "../sessions/actions";
import { followEvents, reloadSession } from "../sessions/open";
import { loadSettings, useSettings } from "../settings/store";
import { openFolder, returnToUnfinished, settlePlace } from "../workspaces/actions";
import { loadWorkspaces, noteSession } from "../workspaces/store";
import { followAddress } from "./address";
import { attempt } from "./notice";

type Startup = { stage: "loading" | "first-run" | "ready"; error: TillerError | null };

export const useStartup = create<Startup>(() => ({ stage: "loading", error: null }));

/** A hidden window gets no frames, and its events must not pile up. */
const HIDDEN_FLUSH_MS = 250;

let subscribed = false;
let folderOpening: Promise<void> | null = null;
let queued: Envelope[] = [];
let lastSeq: number | null = null;

export async function start() {
  useStartup.setState({ error: null });
  try {
    if (!subscribed) {
      await subscribe({
        onEvents: enqueue,
        onReconnect: catchUp,
        onFolder: (path) => {
          folderOpening = openFolder(path);
        },
        onQuit: saveDrafts,
      });
      subscribed = true;
    }
    await Promise.all([loadSettings(), loadWorkspaces()]);
    void attempt(loadApprovals);
    if (folderOpening) await folderOpening;
    else returnToUnfinished();
    settlePlace();
    if (inBrowser()) await followAddress();
    useStartup.setState({ stage: useSettings.getState().models.length > 0 ? "ready" : "first-run" });
    // Files and branches change outside Tiller, and no event tells of that.
    window.addEventListener("focus", refresh);
  } catch (thrown) {
    useStartup.setState({ error: toError(thrown) });
  }
}

function refresh() {
  void attempt(() => Promise.all([loadSettings(), loadWorkspaces(), loadApprovals()]));
  void reloadSession();
}

/** New snapshots stand in for whatever was missed. */
function catchUp() {
  queued = [];
  lastSeq = null;
  refresh();
}

function enqueue(batch: Envelope[]) {
  const scheduled = queued.length > 0;
  queued = queued.concat(batch);
  if (scheduled) return;
  const flush = () => {
    cancelAnimationFrame(frame);
    clearTimeout(timer);
    route(queued.splice(0));
  };
  const frame = requestAnimationFrame(flush);
  const timer = setTimeout(flush, HIDDEN_FLUSH_MS);
}

function route(batch: Envelope[]) {
  const loads = new Set<() => Promise<void>>();
  for (const { seq, event } of batch) {
    if (lastSeq !== null && seq > lastSeq + 1) loads.add(loadSettings).add(loadWorkspaces).add(loadApprovals);
    lastSeq = seq;
    if (event.type === "logged") {
      keepSeen(event.session, event.records);
      noteSession(event.session);
      if (touchesApprovals(event.session, event.records)) loads.add(loadApprovals);
      // An older session moves up into the list.
      if (event.records.some(({ entry }) => entry.type === "archived")) loads.add(loadWorkspaces);
    } else if (event.type === "session_deleted") {
      sessionDeleted(event.session);
      loads.add(loadWorkspaces).add(loadApprovals);
    } else if (event.type === "settings_changed") loads.add(loadSettings);
    else if (event.type === "workspaces_changed") loads.add(loadWorkspaces);
    else if (event.type === "progress" && event.progress.type === "lost") loads.add(loadWorkspaces);
  }
  followEvents(batch);
  for (const load of loads) void attempt(load);
}
