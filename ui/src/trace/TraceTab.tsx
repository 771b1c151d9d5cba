// Every record of a session, with its timing, its cost and its raw data.
import { useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Virtualizer } from "virtua";
import { revealHidden } from "../code/reveal";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { Fold, FoldScope } from "../controls/Fold";
import { Loading } from "../controls/Loading";
import { Output } from "../controls/Output";
import { useFollow, useGrewAtStart } from "../conversation/follow";
import type { LogRecord } from "../generated/protocol";
import { useReply } from "../host/requests";
import { cost, duration, spending, tokens } from "../i18n/format";
import { KINDS, type Kind, type TraceEvent, traceEvents } from "./events";
import { useWholeLog } from "./log";
import "./trace.css";

const clock = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });

export default function TraceTab({ session, conversation }: { session: string; conversation: LogRecord[] }) {
  const { t, i18n } = useTranslation();
  const { records, first, loadEarlier, busy, error, retry } = useWholeLog(session, conversation);
  const [filter, setFilter] = useState<Kind | "all">("all");
  const events = useMemo(() => traceEvents(records ?? []), [records, i18n.language]);
  const shown = events.filter(({ kind }) => filter === "all" || kind === filter);
  return (
    <FoldScope value={`trace:${session}`}>
      <div className="trace-bar">
        {(["all", ...KINDS] as const).map((kind) => (
          <button
            key={kind}
            type="button"
            className="trace-filter"
            data-kind={kind}
            aria-pressed={kind === filter}
            onClick={() => setFilter(kind)}
          >
            {t(`trace.kinds.${kind}`)}
          </button>
        ))}
        {first > 1 && (
          <Button tone="link" className="load-earlier push" disabled={busy} onClick={loadEarlier}>
            {t("trace.earlier", { n: first - 1 })}
          </Button>
        )}
        {error && <ErrorNotice error={error} onRetry={retry} />}
      </div>
      {shown.length > 0 ? (
        <Events key={filter} session={session} events={shown} />
      ) : (
        <div className="centered hint">{records ? t("trace.none") : !error && <Loading />}</div>
      )}
    </FoldScope>
  );
}

function Events({ session, events }: { session: string; events: TraceEvent[] }) {
  const scroller = useRef<HTMLDivElement>(null);
  useFollow(scroller, true);
  const shift = useGrewAtStart(events[0]?.record.seq ?? 1);
  return (
    <div className="trace" ref={scroller}>
      <Virtualizer data={events} shift={shift}>
        {(event) => <EventRow key={event.record.seq} session={session} event={event} />}
      </Virtualizer>
    </div>
  );
}

function EventRow({ session, event }: { session: string; event: TraceEvent }) {
  const { t, i18n } = useTranslation();
  const { record, summary = "", duration_ms, usage, cost: dollars = null } = event;
  const { seq, at, entry } = record;
  return (
    <div className="trace-row" data-type={entry.type} data-seq={seq}>
      <Fold
        id={String(seq)}
        summary={
          <>
            <small className="trace-seq">{seq}</small>
            <small title={new Date(at).toLocaleString(i18n.language)}>{clock.format(at)}</small>
            <span className="clip trace-type">{t(`trace.types.${entry.type}`)}</span>
            <span className="clip grow">{revealHidden(summary)}</span>
            <small className="trace-time">{duration_ms !== undefined && duration(duration_ms)}</small>
            <small
              className="trace-tokens"
              title={usage && spending({ usage, cost: dollars, duration_ms: duration_ms ?? 0 })}
            >
              {usage && `${tokens(usage.input)} → ${tokens(usage.output)}`}
            </small>
            <small className="trace-cost">{dollars !== null && cost(dollars)}</small>
          </>
        }
      >
        <Raw record={record} />
        {entry.type === "reply" && (
          <Fold id={`${seq}:request`} className="trace-request" summary={t("context.request")}>
            <Request session={session} reply={seq} />
          </Fold>
        )}
      </Fold>
    </div>
  );
}

function Raw({ record }: { record: LogRecord }) {
  return <Output text={useMemo(() => JSON.stringify(record, null, 2), [record])} />;
}

function Request(params: { session: string; reply: number }) {
  const { reply, error, reload } = useReply("sessions.context", params);
  if (error) return <ErrorNotice error={error} onRetry={reload} />;
  return reply ? <Output text={reply.request} /> : <Loading />;
}
