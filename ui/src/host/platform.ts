// What the page needs of the place that it runs in: Tiller's own window, or a browser.
import type { Envelope, ExportFormat, Methods, Session } from "../generated/protocol";

export type Method = keyof Methods;

/** A path on the host's machine, or a file that the browser holds. */
export type FileSource = string | File;

export type Listeners = {
  onEvents: (batch: Envelope[]) => void;
  /** Events flow again after a break. Some were missed, and their numbers may have started again. */
  onReconnect: () => void;
  /** Hears each folder that the user asks for from outside the window. */
  onFolder: (path: string) => void;
  /** The page may be about to go. The app waits a moment for this to finish. */
  onQuit: () => Promise<void>;
};

export type Platform = {
  /** Rejects with a `TillerError`. */
  call<M extends Method>(method: M, params: Methods[M]["params"]): Promise<Methods[M]["reply"]>;
  /** Resolves once no event can be missed. */
  subscribe(listeners: Listeners): Promise<void>;
  setTrayLabels(labels: { show: string; quit: string; no_workspaces: string }): Promise<void>;
  /** A folder on the host's machine. */
  pickFolder(title: string): Promise<string | null>;
  pickFiles(title: string): Promise<FileSource[]>;
  /** Gives the path that it wrote; null if the user cancelled, or if the browser tells of it. */
  saveExport(title: string, name: string, what: { session: string; format: ExportFormat }): Promise<string | null>;
  pickImport(title: string, workspace: string): Promise<Session | null>;
  openUrl(url: string): Promise<void>;
  /** Reports files dragged over and dropped on the page, until the returned function is called. */
  watchDrops(onHover: (over: boolean) => void, onDrop: (files: FileSource[]) => void): () => void;
};
