// A browser's line to `tiller serve`: requests, the stream of events, and getting both back after a break.
import { t } from "i18next";
import { create } from "zustand";
import type { Listeners } from "./platform";

export type Outage = "disconnected" | "signed-out";

export const useConnection = create<{ outage: Outage | null }>(() => ({ outage: null }));

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;
/** The server is never silent for more than 15 s. */
const SILENCE_MS = 40_000;
/** A browser finishes a request for a tab that has closed only if it is under 64 KiB. */
const KEEPALIVE_CHARACTERS = 20_000;
const KEY = "key";

/** Ends the stream, or the wait for the next one. */
let interrupt = new AbortController();

export function reconnectNow() {
  interrupt.abort();
}

/** Waits out a known outage. A request that was sent is never sent again, since it may have been carried out. */
export async function post<Reply>(path: string, body: string | File): Promise<Reply> {
  if (useConnection.getState().outage) await restored();
  const keepalive = document.hidden && typeof body === "string" && body.length < KEEPALIVE_CHARACTERS;
  const { ok, reply } = await request(path, { method: "POST", body, keepalive })
    .then(async (response) => ({ ok: response.ok, reply: await response.json() }))
    .catch(() => {
      throw new Error(t("connection.unanswered"));
    });
  if (!ok) throw reply.error;
  return reply;
}

function restored(): Promise<void> {
  return new Promise((resolve) => {
    const stop = useConnection.subscribe(({ outage }) => {
      if (outage) return;
      stop();
      resolve();
    });
  });
}

function request(path: string, init: RequestInit): Promise<Response> {
  // Read each time, since another tab may have signed in.
  return fetch(`/api/${path}`, { ...init, headers: { "x-tiller-key": localStorage.getItem(KEY) ?? "" } });
}

/** Resolves when the stream first opens, and keeps it open from then on. */
export function follow({ onEvents, onReconnect }: Listeners): Promise<void> {
  keepKey();
  document.addEventListener("visibilitychange", reconnectNow);
  return new Promise((resolve) => {
    let opened = false;
    void keepListening(onEvents, () => {
      if (opened) onReconnect();
      opened = true;
      resolve();
    });
  });
}

/** Signing in leaves half of the credentials in the address. The other half is the cookie. */
function keepKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get(KEY);
  if (key === null) return;
  localStorage.setItem(KEY, key);
  history.replaceState(null, "", location.pathname);
}

async function keepListening(onEvents: Listeners["onEvents"], onOpen: () => void) {
  for (let delay = FIRST_RETRY_MS; ; delay = Math.min(delay * 2, LONGEST_RETRY_MS)) {
    interrupt = new AbortController();
    const { signal } = interrupt;
    // A browser keeps six connections to a server at most, so tabs in the background give theirs up.
    if (document.hidden) {
      await aborted(signal);
      continue;
    }
    const outage = await listen(signal, onEvents, () => {
      delay = FIRST_RETRY_MS;
      useConnection.setState({ outage: null });
      onOpen();
    });
    if (signal.aborted) continue;
    useConnection.setState({ outage });
    await aborted(AbortSignal.any([signal, AbortSignal.timeout(delay)]));
  }
}

function aborted(signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => signal.addEventListener("abort", resolve));
}

/** One stream, to its end. `EventSource` could not send the key. */
async function listen(signal: AbortSignal, onEvents: Listeners["onEvents"], onOpen: () => void): Promise<Outage> {
  const silent = new AbortController();
  const watch = () => setTimeout(() => silent.abort(), SILENCE_MS);
  let timer = watch();
  try {
    const response = await request("events", { signal: AbortSignal.any([signal, silent.signal]) });
    if (response.status === 401) return "signed-out";
    if (!response.ok || !response.body) return "disconnected";
    onOpen();
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(timer);
      timer = watch();
      const lines = read.value.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const line of lines) if (line.startsWith("data:")) onEvents(JSON.parse(line.slice("data:".length)));
    }
    return "disconnected";
  } catch {
    return "disconnected";
  } finally {
    clearTimeout(timer);
    silent.abort();
  }
}
