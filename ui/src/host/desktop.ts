// The page in Tiller's own window, with Tauri's transport and the system's dialogs.
import { Channel, invoke } from "@tauri-apps/api/core";
import { homeDir } from "@tauri-apps/api/path";
import { getCurrentWebview } from "@tauri-apps/api/webview";
import { open, save } from "@tauri-apps/plugin-dialog";
import { openUrl } from "@tauri-apps/plugin-opener";
import type { Platform } from "./platform";

export const desktop: Platform = {
  call: (method, params) => invoke("call", { method, params }),

  subscribe: ({ onEvents, onFolder, onQuit }) =>
    invoke("subscribe", {
      events: new Channel(onEvents),
      folders: new Channel(onFolder),
      quitting: new Channel(() => onQuit().finally(() => invoke("ready_to_quit"))),
    }),

  setTrayLabels: (labels) => invoke("set_tray_labels", { labels }),

  // Left to itself GTK starts in "Recent", which is often empty and leaves Open disabled.
  pickFolder: async (title) => open({ title, directory: true, defaultPath: await homeDir() }),

  pickFiles: async (title) => (await open({ title, multiple: true })) ?? [],

  async saveExport(title, name, what) {
    const path = await save({ title, defaultPath: name });
    if (path !== null) await desktop.call("sessions.export", { ...what, path });
    return path;
  },

  async pickImport(title, workspace) {
    const path = await open({ title, filters: [{ name: "*.json", extensions: ["json"] }] });
    return path === null ? null : desktop.call("sessions.import", { path, workspace });
  },

  openUrl,

  watchDrops(onHover, onDrop) {
    const watching = getCurrentWebview().onDragDropEvent(({ payload }) => {
      onHover(payload.type === "enter" || payload.type === "over");
      if (payload.type === "drop") onDrop(payload.paths);
    });
    return () => void watching.then((stop) => stop());
  },
};
