// Arranges changed files as a tree and as the rows of a virtual list, and a hunk's lines in one column or two.
import type { Highlighter } from "../code/highlight";
import { diffLines, type Piece } from "../code/lines";
import type { ChangeSummary, Hunk } from "../generated/protocol";

/** The lines in one row of the list. */
export const PART_LINES = 24;
/** A longer hunk is coloured a part at a time. */
const WHOLE_LINES = 300;

export type Row = { key: string; summary: ChangeSummary; last: boolean } & (
  | { type: "file" | "note" }
  | { type: "hunk"; hunk: number }
  | { type: "lines"; hunk: number; part: number }
);

/** Made from the list alone, so that no row moves when hunks arrive. */
export function rowsOf(files: ChangeSummary[], isFolded: (summary: ChangeSummary) => boolean): Row[] {
  return files.flatMap((summary) => {
    const common = (name: string) => ({ key: `${name} ${summary.file.path}`, summary, last: false });
    const rows: Row[] = [{ type: "file", ...common("file") }];
    if (!isFolded(summary)) {
      if (summary.hunks.length === 0) rows.push({ type: "note", ...common("note") });
      for (const [hunk, length] of summary.hunks.entries()) {
        rows.push({ type: "hunk", hunk, ...common(`${hunk}`) });
        for (let part = 0; part * PART_LINES < length; part++) {
          rows.push({ type: "lines", hunk, part, ...common(`${hunk}.${part}`) });
        }
      }
    }
    return rows.map((row, index) => (index === rows.length - 1 ? { ...row, last: true } : row));
  });
}

export type TreeRow = { path: string; name: string; depth: number; summary?: ChangeSummary };

/** Folders come before files. A folder that holds only a folder shares its row. */
export function treeOf(files: ChangeSummary[], above = "", depth = 0): TreeRow[] {
  const folders = new Map<string, ChangeSummary[]>();
  const leaves: TreeRow[] = [];
  for (const summary of files) {
    const { path } = summary.file;
    const end = path.indexOf("/", above.length + 1);
    if (end < 0) leaves.push({ path, name: path.slice(above.length), depth, summary });
    else folders.get(path.slice(0, end + 1))?.push(summary) ?? folders.set(path.slice(0, end + 1), [summary]);
  }
  const branches = [...folders].flatMap(([folder, inside]) => {
    const first = inside[0]?.file.path ?? "";
    let path = folder;
    for (let end = first.indexOf("/", path.length); end >= 0; end = first.indexOf("/", end + 1)) {
      const longer = first.slice(0, end + 1);
      if (!inside.every(({ file }) => file.path.startsWith(longer))) break;
      path = longer;
    }
    return [{ path, name: path.slice(above.length, -1), depth }, ...treeOf(inside, path, depth + 1)];
  });
  return [...branches, ...leaves];
}

export type Line = {
  index: number;
  kind: "context" | "added" | "removed";
  text: string;
  old: number;
  new: number;
  /** The line that replaces it, or that it replaces. */
  partner?: number;
};
export type Sides = [left: Line | undefined, right: Line | undefined];

const arranged = new WeakMap<Hunk, { lines: Line[]; sides: Sides[] }>();

export function arrange(hunk: Hunk): { lines: Line[]; sides: Sides[] } {
  const known = arranged.get(hunk);
  if (known) return known;
  const at = { old: hunk.old_start, new: hunk.new_start };
  const sides: Sides[] = [];
  let unpaired = 0;
  const lines = hunk.lines.map((signed, index) => {
    const kind = signed[0] === "+" ? "added" : signed[0] === "-" ? "removed" : "context";
    const line: Line = { index, kind, text: signed.slice(1), ...at };
    if (kind !== "added") at.old++;
    if (kind !== "removed") at.new++;
    const waiting = sides[unpaired];
    if (kind === "removed") sides.push([line, undefined]);
    else if (kind === "added" && waiting?.[0]) {
      [waiting[1], waiting[0].partner, line.partner] = [line, index, waiting[0].index];
      unpaired++;
    } else unpaired = sides.push([kind === "context" ? line : undefined, line]);
    return line;
  });
  arranged.set(hunk, { lines, sides });
  return { lines, sides };
}

/** What one row of the list shows. Two columns are shorter, and are shared out among the same rows. */
export function partOf(hunk: Hunk, part: number, split: boolean): (Line | undefined)[][] {
  const { lines, sides } = arrange(hunk);
  const size = split ? Math.ceil(sides.length / Math.ceil(lines.length / PART_LINES)) : PART_LINES;
  const range = [part * size, (part + 1) * size] as const;
  return split ? sides.slice(...range) : lines.slice(...range).map((line) => [line]);
}

const coloured = new WeakMap<Hunk, { highlight: Highlighter; pieces: Map<number, Piece[]> }>();

/** The colours and changed words of at least these lines, by their indexes. */
export function colour(hunk: Hunk, shown: Line[], highlight: Highlighter): Map<number, Piece[]> {
  const known = coloured.get(hunk);
  if (known?.highlight === highlight) return known.pieces;
  const whole = hunk.lines.length <= WHOLE_LINES;
  const wanted = whole ? hunk.lines.keys() : shown.flatMap(({ index, partner }) => [index, partner ?? index]);
  const indexes = [...new Set(wanted)].sort((a, b) => a - b);
  const lines = diffLines({ ...hunk, lines: indexes.map((index) => hunk.lines[index] ?? "") }, highlight);
  const pieces = new Map(indexes.map((index, at) => [index, lines[at]?.pieces ?? []]));
  if (whole) coloured.set(hunk, { highlight, pieces });
  return pieces;
}
