// The page in a browser, whose machine may not be the host's: files travel as content.
import { askForFolder } from "../workspaces/folderRequest";
import { follow, post } from "./connection";
import type { Platform } from "./platform";

/** A download has long begun by then. */
const DOWNLOAD_MS = 60_000;

export const browser: Platform = {
  call: (method, params) => post(method, JSON.stringify(params)),

  subscribe(listeners) {
    // The last event that a closing tab is sure to get.
    document.addEventListener("visibilitychange", () => document.hidden && void listeners.onQuit());
    return follow(listeners);
  },

  // A browser has no tray.
  setTrayLabels: async () => {},

  pickFolder: askForFolder,

  pickFiles: () => chooseFiles({ multiple: true }),

  async saveExport(_title, name, what) {
    const href = URL.createObjectURL(new Blob([await browser.call("sessions.export", what)]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
    return null;
  },

  async pickImport(_title, workspace) {
    const [file] = await chooseFiles({ accept: ".json" });
    return file ? post(`import?${new URLSearchParams({ workspace, name: file.name })}`, file) : null;
  },

  openUrl: async (url) => void window.open(url, "_blank", "noreferrer"),

  watchDrops(onHover, onDrop) {
    const watching = new AbortController();
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      onHover(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type === "drop") onDrop([...event.dataTransfer.files]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, onDrag, { signal: watching.signal });
    }
    return () => watching.abort();
  },
};

function chooseFiles(options: { multiple?: boolean; accept?: string }): Promise<File[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true, ...options });
  // Outside the document it could be collected while its dialog is open.
  document.body.append(input);
  return new Promise((resolve) => {
    for (const type of ["change", "cancel"]) {
      input.addEventListener(type, () => {
        input.remove();
        resolve([...(input.files ?? [])]);
      });
    }
    input.click();
  });
}
