// Some of a hunk's lines, in one column or two, with the comments on them.
import { Fragment, useMemo } from "react";
import { useTranslation } from "react-i18next";
import { Pieces } from "../code/Code";
import { useHighlighter } from "../code/highlight";
import type { Hunk } from "../generated/protocol";
import { CommentCard, startComment } from "./CommentCard";
import { useReviewing } from "./context";
import { colour, type Line, partOf } from "./layout";
import { numberOf } from "./review";

const SIGNS = { context: " ", added: "+", removed: "-" };

export function HunkPart({ path, hunk, part }: { path: string; hunk: Hunk; part: number }) {
  const { t } = useTranslation();
  const { session, split, commentsOn } = useReviewing();
  const highlight = useHighlighter(path);
  const rows = useMemo(() => {
    const rows = partOf(hunk, part, split);
    const present = (cells: (Line | undefined)[]) => [...new Set(cells)].filter((line) => line !== undefined);
    const pieces = colour(hunk, present(rows.flat()), highlight);
    const cell = (line: Line | undefined, isLeft: boolean) => {
      if (!line) return <div className="diff-line blank" />;
      const number = isLeft ? line.old : numberOf(line);
      return (
        <div className={`diff-line ${line.kind}`}>
          <button
            type="button"
            className="diff-number"
            tabIndex={-1}
            title={t("changes.commentOn", { line: number })}
            onClick={() => startComment(session, path, line)}
          >
            {number}
          </button>
          <span className="diff-sign">{SIGNS[line.kind]}</span>
          <code>
            <Pieces pieces={pieces.get(line.index) ?? []} />
          </code>
        </div>
      );
    };
    return rows.map((cells) => ({
      lines: present(cells),
      drawn: split ? (
        <div className="diff-sides">
          {cell(cells[0], true)}
          {cell(cells[1], false)}
        </div>
      ) : (
        cell(cells[0], false)
      ),
    }));
  }, [hunk, part, split, highlight, session, path, t]);

  return rows.map(({ lines, drawn }) => (
    <Fragment key={lines[0]?.index}>
      {drawn}
      {lines
        .flatMap((line) => commentsOn.get(line) ?? [])
        .map((comment) => (
          <CommentCard key={comment.id} comment={comment} />
        ))}
    </Fragment>
  ));
}
