// The one message shown over the window, for outcomes that have no place of their own.
import { create } from "zustand";
import type { TillerError } from "../generated/protocol";
import { toError } from "../host/requests";

type Notice = { error: TillerError; retry?: () => void } | { text: string; undo?: () => void };

export const useNotice = create<{ notice: Notice | null }>(() => ({ notice: null }));

export function showNotice(notice: Notice | null) {
  useNotice.setState({ notice });
}

/** Runs an action; a failure becomes a notice that offers to run it again. */
export async function attempt(action: () => Promise<unknown>): Promise<void> {
  try {
    await action();
  } catch (thrown) {
    showNotice({ error: toError(thrown), retry: () => void attempt(action) });
  }
}
