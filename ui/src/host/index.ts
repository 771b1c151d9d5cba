// The one door to the host and the desktop. No other module knows the transport.
import { Channel, invoke } from "@tauri-apps/api/core";
import { homeDir } from "@tauri-apps/api/path";
import { getCurrentWebview } from "@tauri-apps/api/webview";
import { open, save } from "@tauri-apps/plugin-dialog";
import { openUrl } from "@tauri-apps/plugin-opener";
import type { Envelope, Methods } from "../generated/protocol";

export type Method = keyof Methods;

/** Rejects with a `TillerError`. */
export function call<M extends Method>(method: M, params: Methods[M]["params"]): Promise<Methods[M]["reply"]> {
  return invoke("call", { method, params });
}

type Listeners = {
  onEvents: (batch: Envelope[]) => void;
  /** Hears each folder that the user asks for from outside the window. */
  onFolder: (path: string) => void;
  /** The app waits a moment for this to finish. */
  onQuit: () => Promise<void>;
};

export function subscribe({ onEvents, onFolder, onQuit }: Listeners): Promise<void> {
  return invoke("subscribe", {
    events: new Channel(onEvents),
    folders: new Channel(onFolder),
    quitting: new Channel(() => onQuit().finally(() => invoke("ready_to_quit"))),
  });
}

export function setTrayLabels(labels: { show: string; quit: string; no_workspaces: string }): Promise<void> {
  return invoke("set_tray_labels", { labels });
}

export async function pickFolder(title: string): Promise<string | null> {
  // Left to itself GTK starts in "Recent", which is often empty and leaves Open disabled.
  return open({ title, directory: true, defaultPath: await homeDir() });
}

export async function pickFiles(title: string): Promise<string[]> {
  return (await open({ title, multiple: true })) ?? [];
}

export function pickFileToOpen(title: string, extension: string): Promise<string | null> {
  return open({ title, filters: [{ name: `*.${extension}`, extensions: [extension] }] });
}

export function pickFileToSave(title: string, name: string): Promise<string | null> {
  return save({ title, defaultPath: name });
}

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
  if (url) await openUrl(url);
}

/** Reports files dragged over and dropped on the window, until the returned function is called. */
export function watchDrops(onHover: (over: boolean) => void, onDrop: (paths: string[]) => void): () => void {
  const watching = getCurrentWebview().onDragDropEvent(({ payload }) => {
    onHover(payload.type === "enter" || payload.type === "over");
    if (payload.type === "drop") onDrop(payload.paths);
  });
  return () => void watching.then((stop) => stop());
}
