// The one door to the host and the desktop. No module outside this folder knows the transport.
import { browser } from "./browser";
import { desktop } from "./desktop";
import type { Platform } from "./platform";

export type { Method } from "./platform";

export function inBrowser(): boolean {
  return !("__TAURI_INTERNALS__" in window);
}

function platform(): Platform {
  return inBrowser() ? browser : desktop;
}

export const call: Platform["call"] = (method, params) => platform().call(method, params);
export const subscribe: Platform["subscribe"] = (listeners) => platform().subscribe(listeners);
export const setTrayLabels: Platform["setTrayLabels"] = (labels) => platform().setTrayLabels(labels);
export const pickFolder: Platform["pickFolder"] = (title) => platform().pickFolder(title);
export const pickFiles: Platform["pickFiles"] = (title) => platform().pickFiles(title);
export const saveExport: Platform["saveExport"] = (title, name, what) => platform().saveExport(title, name, what);
export const pickImport: Platform["pickImport"] = (title, workspace) => platform().pickImport(title, workspace);
export const watchDrops: Platform["watchDrops"] = (onHover, onDrop) => platform().watchDrops(onHover, onDrop);

/** The address in its normal form if it is one that Tiller opens, else null. */
export function openableUrl(address: string): string | null {
  try {
    const url = new URL(address);
    return ["http:", "https:", "mailto:"].includes(url.protocol) ? url.href : null;
  } catch {
    return null;
  }
}

export async function openLink(address: string): Promise<void> {
  const url = openableUrl(address);
  if (url) await platform().openUrl(url);
}
