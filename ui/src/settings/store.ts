// The settings and model profiles as the host last gave them, and their effect on the window.
import { create } from "zustand";
import type { SavedModel, Settings } from "../generated/protocol";
import { call } from "../host";
import { setLanguage } from "../i18n";

export const useSettings = create<{ settings: Settings | null; models: SavedModel[] }>(() => ({
  settings: null,
  models: [],
}));

let latest = 0;
let applied = 0;

export async function loadSettings() {
  const request = ++latest;
  const [settings, models] = await Promise.all([call("settings.get", {}), call("models.list", {})]);
  if (request < applied) return;
  applied = request;
  const previous = useSettings.getState().settings;
  useSettings.setState({ settings, models });
  document.documentElement.dataset.theme = settings.theme;
  // public/theme.js reads this at the next start.
  localStorage.setItem("theme", settings.theme);
  if (settings.language !== previous?.language) setLanguage(settings.language);
}

export function setSetting(key: keyof Settings, value: string | null): Promise<void> {
  return call("settings.set", { key, value }).then(loadSettings);
}
