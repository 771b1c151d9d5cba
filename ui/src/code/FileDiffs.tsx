// Changes to files, as cards with numbered lines.
import { Check, FileMinus, FilePen, FilePlus, TriangleAlert } from "lucide-react";
import { memo, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "../controls/Button";
import { useUnfolded } from "../controls/Fold";
import type { FileDiff, Hunk } from "../generated/protocol";
import { Pieces } from "./Code";
import { type Highlighter, useHighlighter } from "./highlight";
import { diffLines } from "./lines";
import { revealHidden } from "./reveal";

const FIRST_LINES = 40;
const MORE_LINES = 500;
/** Files after these start folded. */
const OPEN_FILES = 8;
const ICONS = { added: FilePlus, modified: FilePen, deleted: FileMinus };
const SIGNS = { context: " ", added: "+", removed: "-" };

export function FileDiffs({ id, files }: { id: string; files: FileDiff[] }) {
  return (
    <div className="diffs">
      {files.map((file, index) => (
        <FileCard key={file.path} id={`${id}:${file.path}`} file={file} openByDefault={index < OPEN_FILES} />
      ))}
    </div>
  );
}

function FileCard({ id, file, openByDefault }: { id: string; file: FileDiff; openByDefault: boolean }) {
  const { t } = useTranslation();
  const [open, toggle] = useUnfolded(id, openByDefault);
  const Icon = ICONS[file.change];
  const path = revealHidden(file.moved_from ? `${file.moved_from} → ${file.path}` : file.path);
  const errors = file.syntax_errors;
  return (
    <div className="diff" data-change={file.change}>
      <button type="button" className="diff-head" aria-expanded={open} onClick={toggle}>
        <Icon />
        <code className="diff-path grow">{path}</code>
        {file.change !== "modified" && <small>{t(`diff.${file.change}`)}</small>}
        <small className="good">+{file.added}</small>
        <small className="bad">−{file.removed}</small>
        {errors && (
          <small className={errors.length > 0 ? "syntax bad" : "syntax"}>
            {errors.length > 0 ? <TriangleAlert /> : <Check />}
            {errors.length > 0 ? t("diff.syntaxErrors", { count: errors.length }) : t("diff.syntax")}
          </small>
        )}
      </button>
      {open && <FileLines file={file} />}
    </div>
  );
}

export function FileLines({ file }: { file: FileDiff }) {
  const { t } = useTranslation();
  const highlight = useHighlighter(file.path);
  const [limit, setLimit] = useState(FIRST_LINES);
  let total = 0;
  const hunks = file.hunks.map((hunk) => {
    const room = Math.min(limit - total, hunk.lines.length);
    total += hunk.lines.length;
    return room > 0 && <HunkLines key={`${hunk.old_start}:${hunk.new_start}`} {...{ hunk, room, highlight }} />;
  });
  return (
    <>
      {hunks}
      {total > limit && (
        <Button tone="link" className="diff-foot" onClick={() => setLimit(limit + MORE_LINES)}>
          {t("diff.more", { count: total - limit })}
        </Button>
      )}
      {file.cut && <p className="diff-foot">{t("diff.cut")}</p>}
      {file.syntax_errors?.map(({ line, message }) => (
        <p key={`${line}:${message}`} className="diff-foot bad">
          {t("diff.errorAt", { line, message })}
        </p>
      ))}
    </>
  );
}

const HunkLines = memo(function HunkLines(props: { hunk: Hunk; room: number; highlight: Highlighter }) {
  const { hunk, room, highlight } = props;
  const lines = useMemo(
    () => diffLines({ ...hunk, lines: hunk.lines.slice(0, room) }, highlight),
    [hunk, room, highlight],
  );
  return (
    <div className="hunk">
      {lines.map(({ kind, number, pieces }) => (
        <div key={`${kind}${number}`} className={`diff-line ${kind}`}>
          <span className="diff-number">{number}</span>
          <span className="diff-sign">{SIGNS[kind]}</span>
          <code>
            <Pieces pieces={pieces} />
          </code>
        </div>
      ))}
    </div>
  );
});
