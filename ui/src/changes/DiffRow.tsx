// One row of the list: a file's head, a hunk's head, some of its lines, or what stands in for lines.
import { Check, ChevronDown, ChevronRight, SquareArrowOutUpRight, Undo2 } from "lucide-react";
import { memo, useEffect, useMemo } from "react";
import { useTranslation } from "react-i18next";
import { attempt } from "../app/notice";
import { revealHidden } from "../code/reveal";
import { Button, IconButton } from "../controls/Button";
import type { ChangeDetail, ChangeSummary, TitledHunk } from "../generated/protocol";
import { call } from "../host";
import { useReviewing } from "./context";
import { keyOf } from "./details";
import { HunkPart } from "./HunkPart";
import { arrange, PART_LINES, type Row } from "./layout";
import { hunkMark, toggleKept } from "./review";

export const DiffRow = memo(function DiffRow({ row }: { row: Row }) {
  const { details, need, kept } = useReviewing();
  const { summary, type } = row;
  const detail = details.get(keyOf(summary.file));
  const lacking = !detail && (type === "note" ? summary.content === "image" : type !== "file");
  useEffect(() => {
    if (lacking) need(summary);
  }, [lacking, need, summary]);
  const hunk = "hunk" in row ? detail?.hunks[row.hunk] : undefined;
  const mark = useMemo(() => hunk && hunkMark(summary.file.path, hunk), [hunk, summary]);
  return (
    <div className={`diff-row of-${type}`} data-last={row.last} data-kept={!!mark && kept.has(mark)}>
      <div className="diff-frame">
        {row.type === "hunk" ? (
          <HunkHead summary={summary} index={row.hunk} hunk={hunk} mark={mark} />
        ) : row.type !== "lines" ? (
          type === "file" ? (
            <FileHead summary={summary} first={detail?.hunks[0]} />
          ) : (
            <FileNote summary={summary} detail={detail} />
          )
        ) : hunk ? (
          <HunkPart path={summary.file.path} hunk={hunk} part={row.part} />
        ) : (
          <div style={{ height: 21 * Math.min(PART_LINES, (summary.hunks[row.hunk] ?? 0) - row.part * PART_LINES) }} />
        )}
      </div>
    </div>
  );
});

function openInEditor(session: string, { file }: ChangeSummary, hunk: TitledHunk | undefined) {
  const line = (hunk && arrange(hunk).lines.find(({ kind }) => kind !== "context")?.new) ?? 1;
  void attempt(() => call("changes.open", { session, path: file.path, line }));
}

function Keep({ kept, onClick }: { kept: boolean; onClick: () => void }) {
  const { t } = useTranslation();
  return (
    <Button tone="quiet" className="keep" aria-pressed={kept} onClick={onClick}>
      <Check />
      {t(kept ? "changes.kept" : "changes.keep")}
    </Button>
  );
}

function Revert({ summary, hunk }: { summary: ChangeSummary; hunk: number | null }) {
  const { t } = useTranslation();
  const { revert, revertBarred } = useReviewing();
  return (
    <Button
      tone="quiet"
      className="revert"
      disabled={revertBarred !== undefined}
      title={revertBarred}
      // The second click of a double click would land on the hunk that has moved up.
      onClick={({ detail }) => detail <= 1 && revert(summary, hunk)}
    >
      <Undo2 />
      {t(hunk === null ? "changes.revertFile" : "changes.revert")}
    </Button>
  );
}

function FileHead({ summary, first }: { summary: ChangeSummary; first?: TitledHunk }) {
  const { t } = useTranslation();
  const { session, kept, isFolded, fold } = useReviewing();
  const { file, change, content } = summary;
  const [folded, isKept] = [isFolded(summary), kept.has(keyOf(file))];
  const path = revealHidden(file.moved_from ? `${file.moved_from} → ${file.path}` : file.path);
  return (
    <div className="file-head">
      <button type="button" className="file-name grow" aria-expanded={!folded} onClick={() => fold(summary, !folded)}>
        {folded ? <ChevronRight /> : <ChevronDown />}
        <code className="diff-path">{path}</code>
        {change !== "modified" && <small>{t(`diff.${change}`)}</small>}
        {content === "link" && <small>{t("changes.link")}</small>}
        {summary.mode_changed && <small>{t("changes.mode")}</small>}
      </button>
      <Keep
        kept={isKept}
        onClick={() => {
          toggleKept(session, keyOf(file));
          fold(summary, !isKept);
        }}
      />
      {content !== "unkept" && <Revert summary={summary} hunk={null} />}
      {change !== "deleted" && (
        <Button tone="quiet" className="open" onClick={() => openInEditor(session, summary, first)}>
          {t("changes.open")}
        </Button>
      )}
    </div>
  );
}

function HunkHead(props: { summary: ChangeSummary; index: number; hunk?: TitledHunk; mark?: string }) {
  const { summary, index, hunk, mark } = props;
  const { t } = useTranslation();
  const { session, kept } = useReviewing();
  return (
    <div className="hunk-head" data-hunk={index}>
      {hunk && mark && (
        <>
          <code className="clip grow">{revealHidden(hunk.title) || t("changes.line", { line: hunk.new_start })}</code>
          {hunk.endings_differ && <small>{t("changes.endings")}</small>}
          <Keep kept={kept.has(mark)} onClick={() => toggleKept(session, mark)} />
          <Revert summary={summary} hunk={index} />
          {summary.change !== "deleted" && (
            <IconButton
              icon={SquareArrowOutUpRight}
              label={t("changes.openHere")}
              onClick={() => openInEditor(session, summary, hunk)}
            />
          )}
        </>
      )}
    </div>
  );
}

function FileNote({ summary, detail }: { summary: ChangeSummary; detail?: ChangeDetail }) {
  const { t, i18n } = useTranslation();
  const { content, change, old_bytes, new_bytes } = summary;
  const size = (bytes: number) => {
    const [unit, scale] = bytes < 1e3 ? ["byte", 1] : bytes < 1e6 ? ["kilobyte", 1e3] : ["megabyte", 1e6];
    return (bytes / scale).toLocaleString(i18n.language, { style: "unit", unit, maximumFractionDigits: 1 });
  };
  const sizes = [
    change !== "added" && content !== "unkept" && size(old_bytes),
    change !== "deleted" && size(new_bytes),
  ];
  return (
    <div className="file-note">
      <p>
        {t(`changes.notes.${content === "link" ? "text" : content}`)} <small>{sizes.filter(Boolean).join(" → ")}</small>
      </p>
      {content === "image" && (
        <div className="images">
          {(["old_image", "new_image"] as const).map(
            (side) =>
              detail?.[side] && <img key={side} className={side} src={detail[side]} alt={t(`changes.${side}`)} />,
          )}
        </div>
      )}
    </div>
  );
}
