// Hooks that give a call to the host its loading and failed states.
import { useCallback, useEffect, useRef, useState } from "react";
import type { ErrorCode, Methods, TillerError } from "../generated/protocol";
import { call, type Method } from ".";

/** The host rejects with a `TillerError`; the transport and the desktop plugins reject with anything. */
export function toError(thrown: unknown): TillerError {
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "hint" in thrown) {
    return thrown as TillerError;
  }
  return { code: "internal", message: thrown instanceof Error ? thrown.message : String(thrown), hint: "" };
}

export function failedWith(thrown: unknown, ...codes: ErrorCode[]): boolean {
  return codes.includes(toError(thrown).code);
}

/** Asks again whenever the parameters or `revision` change, and keeps the last reply meanwhile. */
export function useReply<M extends Method>(method: M, params: Methods[M]["params"], revision?: unknown) {
  const [state, setState] = useState<{ reply?: Methods[M]["reply"]; error?: TillerError }>({});
  const latest = useRef(0);
  const encoded = JSON.stringify(params);
  const reload = useCallback(() => {
    const request = ++latest.current;
    call(method, JSON.parse(encoded)).then(
      (reply) => request === latest.current && setState({ reply }),
      (thrown) => request === latest.current && setState({ error: toError(thrown) }),
    );
  }, [method, encoded]);
  useEffect(reload, [reload, revision]);
  return { ...state, reload };
}

/** Runs what the user asked for, one thing at a time, and keeps its failure. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<TillerError | null>(null);
  const underWay = useRef(false);
  const run = useCallback(async (action: () => Promise<unknown>) => {
    if (underWay.current) return;
    underWay.current = true;
    setBusy(true);
    setError(null);
    try {
      await action();
    } catch (thrown) {
      setError(toError(thrown));
    } finally {
      underWay.current = false;
      setBusy(false);
    }
  }, []);
  return { run, busy, error };
}
