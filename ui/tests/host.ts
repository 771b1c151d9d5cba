// Stands in for the host behind Tauri's own mock of its transport.
import { mockIPC } from "@tauri-apps/api/mocks";
import type { ErrorCode } from "../src/generated/protocol";
import type { Method } from "../src/host";

type Params = Record<string, unknown>;

/** Returns the calls as they are made, less those for drafts. */
export function scriptHost(replies: Partial<Record<Method, (params: Params) => unknown>>): [Method, Params][] {
  const calls: [Method, Params][] = [];
  mockIPC((_command, payload) => {
    const { method, params } = payload as { method: Method; params: Params };
    if (method.startsWith("drafts.")) return { text: "", attachments: [] };
    calls.push([method, params]);
    return replies[method]?.(params) ?? null;
  });
  return calls;
}

export function fail(code: ErrorCode): never {
  throw { code, message: "", hint: "" };
}
