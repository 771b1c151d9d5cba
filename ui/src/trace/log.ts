// A session's whole log, rewound records included, read page by page and kept up with its conversation.
import { useCallback, useEffect, useState } from "react";
import type { LogRecord } from "../generated/protocol";
import { call } from "../host";
import { useAction, useReply } from "../host/requests";
import { extended } from "./events";

export function useWholeLog(session: string, conversation: LogRecord[]) {
  const [records, setRecords] = useState<LogRecord[] | null>(null);
  // The conversation brings each new record, unless a rewind or a missed event has left a gap in it.
  const behind = records !== null && extended(records, conversation) === null;
  const { reply: newest, error, reload } = useReply("sessions.records", { session, all: true });
  useEffect(() => {
    if (behind && conversation.length > 0) reload();
  }, [behind, conversation, reload]);
  useEffect(() => {
    if (newest) setRecords((known) => (known && extended(known, newest)) ?? newest);
  }, [newest]);
  useEffect(() => {
    const joined = records && extended(records, conversation);
    if (joined) setRecords((known) => (known === records ? joined : known));
  }, [records, conversation]);

  const paging = useAction();
  const first = records?.[0]?.seq ?? 1;
  const readEarlier = useCallback(async () => {
    const page = await call("sessions.records", { session, before: first, all: true });
    setRecords((known) => (known?.[0]?.seq === first ? page.concat(known) : known));
  }, [session, first]);
  const loadEarlier = () => paging.run(readEarlier);
  return {
    records,
    first,
    loadEarlier,
    busy: paging.busy,
    error: error ?? paging.error,
    retry: error ? reload : loadEarlier,
  };
}
