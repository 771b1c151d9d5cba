// Draws one row of the timeline.
import { CornerDownRight, FoldVertical, Gauge, SlidersHorizontal } from "lucide-react";
import { memo } from "react";
import { useTranslation } from "react-i18next";
import { Attachments } from "../attachments/Attachments";
import { Boundary } from "../controls/Boundary";
import { Fold } from "../controls/Fold";
import { Spinner } from "../controls/Loading";
import type { Compaction, Reply, RunSummary, Setup } from "../generated/protocol";
import { spending, tokens } from "../i18n/format";
import { Markdown } from "../markdown/Markdown";
import { CallRow } from "../tools/CallRow";
import { Lookups } from "../tools/Lookups";
import type { Row } from "./fold";

export const TimelineRow = memo(function TimelineRow({ row }: { row: Row }) {
  useTranslation();
  const usage = row.steps?.map(spending).join("\n");
  return (
    <div className={`column row row-${row.type}`}>
      <Boundary>
        <RowContent row={row} />
      </Boundary>
      {usage && (
        <span className="step-usage" title={usage}>
          <Gauge />
        </span>
      )}
    </div>
  );
});

function RowContent({ row }: { row: Row }) {
  const { t } = useTranslation();
  switch (row.type) {
    case "user":
      return (
        <div className="user-message">
          <Attachments attachments={row.message.attachments} />
          {row.message.text && <p>{row.message.text}</p>}
        </div>
      );
    case "text":
      return <Markdown text={row.text} streaming={row.streaming} />;
    case "thinking":
      return (
        <Fold
          id={row.key}
          className="thinking"
          icon={row.streaming ? <Spinner /> : undefined}
          summary={t(row.streaming ? "timeline.thinking" : "timeline.thought")}
        >
          <Markdown text={row.text} streaming={row.streaming} />
        </Fold>
      );
    case "lookups":
      return <Lookups id={row.key} calls={row.calls} />;
    case "call":
      return <CallRow call={row.call} />;
    case "note":
      return <Fold id={row.key} icon={<CornerDownRight />} summary={t(`notes.${row.kind}`)} />;
    case "setup":
      return <SetupChanged id={row.key} change={row.change} />;
    case "compacted":
      return <Compacted id={row.key} compaction={row.compaction} />;
    case "run":
      return <RunLine id={row.key} summary={row.summary} replies={row.replies} />;
  }
}

function SetupChanged({ id, change: { model, trust, effort } }: { id: string; change: Partial<Setup> }) {
  const { t } = useTranslation();
  const changes = [
    model !== undefined && t("timeline.model", { model }),
    trust !== undefined && t("timeline.trust", { trust: t(`trust.${trust}.name`) }),
    effort !== undefined && t("timeline.effort", { effort: t(`effort.${effort ?? "default"}`) }),
  ];
  return <Fold id={id} icon={<SlidersHorizontal />} summary={changes.filter(Boolean).join(" · ")} />;
}

function Compacted({ id, compaction }: { id: string; compaction: Compaction }) {
  const { t } = useTranslation();
  const { summary, tokens_before, tokens_after } = compaction;
  return (
    <Fold
      id={id}
      className="compaction"
      icon={<FoldVertical />}
      summary={
        <>
          {t(summary === null ? "timeline.outputHidden" : "timeline.summarised")}
          <small>{t("timeline.shrunk", { before: tokens(tokens_before), after: tokens(tokens_after) })}</small>
        </>
      }
    >
      {summary !== null && (
        <>
          <Markdown text={summary} />
          <small>{spending(compaction)}</small>
        </>
      )}
    </Fold>
  );
}

function RunLine({ id, summary, replies }: { id: string; summary: RunSummary; replies: Reply[] }) {
  const { t } = useTranslation();
  const { outcome, error, steps } = summary;
  // The run's first steps may lie in a page that is not loaded.
  const firstStep = Math.max(1, steps - replies.length + 1);
  return (
    <Fold
      id={id}
      className="run-line"
      icon={<Gauge />}
      summary={
        <small className="clip" data-outcome={outcome}>
          <span className={outcome === "failed" ? "bad" : undefined}>{t(`status.${outcome}`)}</span>
          {` · ${t("usage.steps", { count: steps })} · ${spending(summary)}`}
        </small>
      }
    >
      {(error || replies.length > 0) && (
        <ol className="step-list" start={firstStep}>
          {replies.map((reply, index) => (
            <li key={index}>{spending(reply)}</li>
          ))}
          {error && <li className="bad">{`${t(`errors.${error.code}.headline`)}: ${error.message}`}</li>}
        </ol>
      )}
    </Fold>
  );
}
