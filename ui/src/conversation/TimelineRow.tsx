// Draws one row of the timeline.
import { CornerDownRight, FoldVertical, Gauge, History, SlidersHorizontal } from "lucide-react";
import { memo } from "react";
import { useTranslation } from "react-i18next";
import { Boundary } from "../controls/Boundary";
import { Fold } from "../controls/Fold";
import { Spinner } from "../controls/Loading";
import type { Compaction, Reply, Rewind, RunSummary, Setup } from "../generated/protocol";
import { spending, tokens } from "../i18n/format";
import { Markdown } from "../markdown/Markdown";
import { CallRow } from "../tools/CallRow";
import { ChangedFiles } from "../tools/ChangedFiles";
import { Lookups } from "../tools/Lookups";
import { type Row, rewindMark } from "./fold";
import { UserRow } from "./UserRow";

export const TimelineRow = memo(function TimelineRow({ row }: { row: Row }) {
  useTranslation();
  const usage = row.steps?.map(spending).join("\n");
  return (
    <div className={`column row row-${row.type}`} data-key={row.key}>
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
      return <UserRow seq={row.seq} message={row.message} />;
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
    case "rewound":
      return <Rewound id={row.key} rewind={row.rewind} />;
    case "run":
      return <RunLine id={row.key} summary={row.summary} replies={row.replies} />;
  }
}

function SetupChanged({ id, change }: { id: string; change: Partial<Setup> }) {
  const { model, trust, effort, mode, folders, rules } = change;
  const { t } = useTranslation();
  const changes = [
    model !== undefined && t("timeline.model", { model }),
    trust !== undefined && t("timeline.trust", { trust: t(`trust.${trust}.name`) }),
    effort !== undefined && t("timeline.effort", { effort: t(`effort.${effort ?? "default"}`) }),
    mode !== undefined && t("timeline.mode", { mode: t(`mode.${mode}.name`) }),
    folders !== undefined && t("timeline.folders", { n: folders.length }),
    rules !== undefined && t("timeline.rules", { n: rules.length }),
  ];
  return <Fold id={id} icon={<SlidersHorizontal />} summary={changes.filter(Boolean).join(" · ")} />;
}

function Rewound({ id, rewind }: { id: string; rewind: Rewind }) {
  const { t } = useTranslation();
  const { files } = rewind;
  return (
    <Fold
      id={id}
      className="rewound"
      icon={<History />}
      summary={
        <>
          {t(`rewind.marks.${rewindMark(rewind)}`)}
          {files && <small>{t("tools.filesChanged", { count: files.file_count })}</small>}
        </>
      }
    >
      {files && <ChangedFiles checkpoint={files} />}
    </Fold>
  );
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
