// Where in the app the user is, remembered across restarts.
import { create } from "zustand";
import { persist } from "zustand/middleware";

export type WorkPlace = { type: "new"; workspace: string } | { type: "session"; workspace: string; session: string };
export const SETTINGS_PAGES = ["models", "trust", "reviewer", "general", "search", "shortcuts", "diagnostics"] as const;
export type SettingsPage = (typeof SETTINGS_PAGES)[number];
export type Drawer = "sidebar" | "inspector";

type Places = {
  place: WorkPlace | null;
  /** Settings lie over the place, so closing them returns to it. */
  settings: SettingsPage | null;
  /** The side column that is open in a narrow window. */
  drawer: Drawer | null;
};

export const usePlace = create<Places>()(
  persist((): Places => ({ place: null, settings: null, drawer: null }), {
    name: "place",
    partialize: ({ place }) => ({ place }),
  }),
);

export function go(place: WorkPlace | null) {
  usePlace.setState({ place, settings: null, drawer: null });
}

export function showSettings(settings: SettingsPage | null) {
  usePlace.setState({ settings, drawer: null });
}

export function showDrawer(drawer: Drawer | null) {
  usePlace.setState({ drawer });
}
