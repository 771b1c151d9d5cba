// The list of changed files, which the tab's count and its panel share, kept up to date.
import { useCallback, useEffect, useRef, useState } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { ChangeList, ChangeScope, LogRecord, TillerError } from "../generated/protocol";
import { call } from "../host";
import { toError } from "../host/requests";

export const useChangesView = create<{ scope: ChangeScope; split: boolean }>()(
  persist(() => ({ scope: "turn" as ChangeScope, split: false as boolean }), { name: "changes" }),
);

export type Listing = { list?: ChangeList; error?: TillerError; reload: () => void };

const VIEWER = Math.random().toString(36).slice(2);
const RETRY_MS = 3000;

/** While the panel is closed only the log moves the count, and a session that has changed nothing costs nothing. */
export function useListing(session: string, records: LogRecord[] | undefined, open: boolean): Listing {
  const scope = useChangesView((view) => view.scope);
  const [state, setState] = useState<{ key: string; list?: ChangeList; error?: TillerError }>();
  const key = `${session} ${scope}`;
  const loading = useRef({ key: "", again: false });

  const reload = useCallback(async () => {
    if (loading.current.key === key) {
      loading.current.again = true;
      return;
    }
    const own = { key, again: true };
    loading.current = own;
    while (own.again && loading.current === own) {
      own.again = false;
      const next = await call("changes.list", { session, scope }).then(
        (list) => ({ key, list }),
        (thrown) => ({ key, error: toError(thrown) }),
      );
      if (loading.current === own) setState(next);
    }
    own.key = "";
  }, [key, session, scope]);

  const lastChange = records?.findLast(({ entry }) => entry.type === "checkpoint" || entry.type === "rewound")?.seq;
  useEffect(() => {
    if (open || lastChange !== undefined) void reload();
  }, [open, lastChange, reload]);
  useEffect(() => (open ? followFiles(session, reload) : undefined), [open, session, reload]);
  return state?.key === key ? { list: state.list, error: state.error, reload } : { reload };
}

/** Has the host watch the workspace while the page can be seen, until the returned function is called. */
export function followFiles(session: string, onChange: () => void): () => void {
  let round = 0;
  const stopWaiting = () => call("changes.wait", { viewer: VIEWER, session: null, seen: null }).catch(() => {});
  const follow = async () => {
    const own = ++round;
    if (document.hidden) return void stopWaiting();
    for (let seen: number | null = null; own === round; ) {
      const now: number | null = await call("changes.wait", { viewer: VIEWER, session, seen }).catch(() => null);
      if (now === null) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      else if (own === round && now !== seen) onChange();
      seen = now;
    }
  };
  void follow();
  document.addEventListener("visibilitychange", follow);
  window.addEventListener("focus", onChange);
  return () => {
    round++;
    void stopWaiting();
    document.removeEventListener("visibilitychange", follow);
    window.removeEventListener("focus", onChange);
  };
}
