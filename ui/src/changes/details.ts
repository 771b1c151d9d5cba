// Loads the hunks of files as they come into view, together with those just below.
import { useCallback, useEffect, useMemo, useState } from "react";
import type { ChangeDetail, ChangeScope, ChangeSummary, ShownFile, TillerError } from "../generated/protocol";
import { call } from "../host";
import { toError } from "../host/requests";

const BATCH_FILES = 40;
const BATCH_LINES = 2000;

export type Details = ReadonlyMap<string, ChangeDetail>;

export function keyOf({ path, version }: ShownFile): string {
  return `${version} ${path}`;
}

export function useDetails(session: string, scope: ChangeScope, files: ChangeSummary[]) {
  const [details, setDetails] = useState<Details>(new Map());
  const [error, setError] = useState<TillerError>();
  // A new list is a new chance for files that were out of date, or failed.
  const { asked, listed } = useMemo(
    () => ({ asked: new Set<string>(), listed: new Set(files.map(({ file }) => keyOf(file))) }),
    [files],
  );
  useEffect(() => setDetails((all) => new Map([...all].filter(([key]) => listed.has(key)))), [listed]);

  const need = useCallback(
    (wanted: ChangeSummary) => {
      if (asked.has(keyOf(wanted.file))) return;
      const batch: ShownFile[] = [];
      let lines = 0;
      for (const summary of files.slice(files.indexOf(wanted)).slice(0, BATCH_FILES)) {
        const key = keyOf(summary.file);
        if (asked.has(key) || details.has(key) || (summary !== wanted && summary.hunks.length === 0)) continue;
        lines += summary.hunks.reduce((sum, length) => sum + length, 0);
        if (batch.length > 0 && lines > BATCH_LINES) break;
        asked.add(key);
        batch.push(summary.file);
      }
      call("changes.read", { session, scope, files: batch }).then(
        (read) => {
          setError(undefined);
          setDetails((all) => new Map([...all, ...read.map((detail) => [keyOf(detail.file), detail] as const)]));
        },
        (thrown) => setError(toError(thrown)),
      );
    },
    [session, scope, files, asked, details],
  );
  return { details, need, error };
}
