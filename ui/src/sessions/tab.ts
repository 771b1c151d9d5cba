// Which tab of the open session shows, and whether its find bar does. Both are forgotten on leaving the session.
import { create } from "zustand";

export const TABS = ["conversation", "changes", "trace", "context"] as const;
export type Tab = (typeof TABS)[number];

type Showing = {
  session: string | null;
  tab: Tab;
  /** Counts the requests to find, as each one puts the focus in the bar. At 0 the bar is closed. */
  finds: number;
};

export const useTab = create<Showing>(() => ({ session: null, tab: "conversation", finds: 0 }));

export function showTab(session: string | null, tab: Tab) {
  useTab.setState({ session, tab, finds: 0 });
}

export function showFind(session: string) {
  useTab.setState(({ finds }) => ({ session, tab: "conversation", finds: finds + 1 }));
}
