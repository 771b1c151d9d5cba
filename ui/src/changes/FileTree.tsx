// The changed files by folder. Where they can be committed, each has a box to choose it.
import { Check, FileMinus, FilePen, FilePlus, Folder, FolderOpen } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { VList, type VListHandle } from "virtua";
import { revealHidden } from "../code/reveal";
import { useReviewing } from "./context";
import { keyOf } from "./details";
import { moveFocus } from "./focus";
import type { TreeRow } from "./layout";

const ICONS = { added: FilePlus, modified: FilePen, deleted: FileMinus };

type Paths = ReadonlySet<string>;
type Props = {
  rows: TreeRow[];
  current?: string;
  choice?: { leftOut: Paths; setLeftOut: (paths: Paths) => void };
  onShow: (path: string) => void;
};

function withAll(paths: Paths, others: string[], present: boolean): Paths {
  const next = new Set(paths);
  for (const path of others) present ? next.add(path) : next.delete(path);
  return next;
}

export function FileTree({ rows, current, choice, onShow }: Props) {
  const { t } = useTranslation();
  const { kept } = useReviewing();
  const [closed, setClosed] = useState<Paths>(new Set());
  const list = useRef<VListHandle>(null);
  const shown = useMemo(
    () => rows.filter(({ path }) => ![...closed].some((folder) => path !== folder && path.startsWith(folder))),
    [rows, closed],
  );
  const index = shown.findIndex(({ path }) => path === current);
  useEffect(() => {
    if (index >= 0) list.current?.scrollToIndex(index, { align: "nearest" });
  }, [index]);

  const box = (label: string, holds: (path: string) => boolean) => {
    if (!choice) return null;
    const paths = rows.filter(({ path, summary }) => summary && holds(path)).map(({ path }) => path);
    const out = paths.filter((path) => choice.leftOut.has(path)).length;
    return (
      <input
        type="checkbox"
        aria-label={label}
        checked={out === 0}
        ref={(input) => {
          if (input) input.indeterminate = out > 0 && out < paths.length;
        }}
        onChange={() => choice.setLeftOut(withAll(choice.leftOut, paths, out === 0))}
      />
    );
  };

  return (
    <nav className="file-tree" aria-label={t("changes.tree")} onKeyDown={(event) => moveFocus(event, ".tree-name")}>
      {choice && (
        // biome-ignore lint/a11y/noLabelWithoutControl: the box is its control
        <label className="tree-row tree-all">
          {box(t("changes.all"), () => true)}
          {t("changes.all")}
        </label>
      )}
      <VList ref={list} data={shown} itemSize={30}>
        {({ path, name, depth, summary }) => {
          const open = !closed.has(path);
          const file = summary && (kept.has(keyOf(summary.file)) ? Check : ICONS[summary.change]);
          const Icon = file ?? (open ? FolderOpen : Folder);
          return (
            <div key={path} className="tree-row" data-current={path === current} style={{ marginLeft: depth * 12 }}>
              {box(t("changes.choose", { path }), (other) => (summary ? other === path : other.startsWith(path)))}
              <button
                type="button"
                className="tree-name grow"
                title={revealHidden(path)}
                aria-current={path === current}
                aria-expanded={summary ? undefined : open}
                onClick={() => (summary ? onShow(path) : setClosed(withAll(closed, [path], open)))}
              >
                <Icon />
                <span className="clip grow">{revealHidden(name)}</span>
                {!!summary?.hunks.length && <small className="good">+{summary.added}</small>}
                {!!summary?.hunks.length && <small className="bad">−{summary.removed}</small>}
              </button>
            </div>
          );
        }}
      </VList>
    </nav>
  );
}
