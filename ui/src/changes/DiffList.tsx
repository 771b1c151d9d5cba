// Every changed file's hunks, in one virtual list.
import { type Ref, useImperativeHandle, useMemo, useRef } from "react";
import { useTranslation } from "react-i18next";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { ChangeSummary } from "../generated/protocol";
import { CommentCard } from "./CommentCard";
import { useReviewing } from "./context";
import { DiffRow } from "./DiffRow";
import { moveFocus } from "./focus";
import { rowsOf } from "./layout";
import type { Comment } from "./review";

export type DiffListHandle = { show: (path: string) => void; focus: () => void };

type Props = {
  ref: Ref<DiffListHandle>;
  files: ChangeSummary[];
  /** Comments whose lines are not among the changes. */
  strays: Comment[];
  onCurrent: (path: string) => void;
};

export function DiffList({ ref, files, strays, onCurrent }: Props) {
  const { t } = useTranslation();
  const { isFolded } = useReviewing();
  const rows = useMemo(() => ["strays" as const, ...rowsOf(files, isFolded)], [files, isFolded]);
  const list = useRef<VirtualizerHandle>(null);
  const scroller = useRef<HTMLElement>(null);
  /** A file near the end cannot reach the top, and is the current one all the same. */
  const jumping = useRef(false);
  useImperativeHandle(ref, () => ({
    show(path) {
      jumping.current = true;
      list.current?.scrollToIndex(rows.findIndex((row) => row !== "strays" && row.summary.file.path === path));
      onCurrent(path);
    },
    focus: () => scroller.current?.focus({ preventScroll: true }),
  }));

  return (
    <section
      className="diff-list"
      ref={scroller}
      aria-label={t("changes.diffs")}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onKeyDown={(event) => {
        moveFocus(event, ".diff-number");
        moveFocus(event, ".hunk-head .keep", ["k", "j"]);
      }}
    >
      <Virtualizer
        ref={list}
        data={rows}
        bufferSize={600}
        onScrollEnd={() => {
          jumping.current = false;
        }}
        onScroll={(offset) => {
          const row = rows[Math.max(1, list.current?.findItemIndex(offset + 8) ?? 0)];
          if (!jumping.current && typeof row === "object") onCurrent(row.summary.file.path);
        }}
      >
        {(row) =>
          row === "strays" ? (
            <div key={row} className="strays">
              {strays.map((comment) => (
                <CommentCard key={comment.id} comment={comment} stray />
              ))}
            </div>
          ) : (
            <DiffRow key={row.key} row={row} />
          )
        }
      </Virtualizer>
    </section>
  );
}
