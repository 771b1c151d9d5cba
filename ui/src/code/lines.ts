// Turns a hunk into numbered lines, with syntax colours and the words that changed.
import { diffArrays } from "diff";
import type { Hunk } from "../generated/protocol";
import type { Highlighter, Span } from "./highlight";
import { revealHidden } from "./reveal";

export type Range = [start: number, end: number];
export type Piece = Span & { changed?: boolean };
export type DiffLine = { kind: "context" | "added" | "removed"; number: number; pieces: Piece[] };

/** Chinese has no spaces, so each of its characters is a word. */
const WORD = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{N}_])+|\s+|./gsu;
const MAX_WORD_EDITS = 40;
/** With less in common than this, the line was rewritten and marks would only be noise. */
const MIN_SHARED = 0.4;

export function changedWords(before: string, after: string): { removed: Range[]; added: Range[] } {
  const words = (line: string) => line.match(WORD) ?? [];
  const changes = diffArrays(words(before), words(after), { maxEditLength: MAX_WORD_EDITS });
  const ranges = { removed: [] as Range[], added: [] as Range[] };
  const at = { removed: 0, added: 0 };
  let shared = 0;
  for (const change of changes ?? []) {
    const { length } = change.value.join("");
    if (change.added || change.removed) {
      const side = change.added ? "added" : "removed";
      ranges[side].push([at[side], at[side] + length]);
      at[side] += length;
    } else {
      shared += length;
      at.removed += length;
      at.added += length;
    }
  }
  return shared >= MIN_SHARED * Math.min(before.length, after.length) ? ranges : { removed: [], added: [] };
}

export function diffLines(hunk: Hunk, highlight: Highlighter): DiffLine[] {
  const lines = hunk.lines.map((line) => ({ sign: line[0], text: revealHidden(line.slice(1)) }));
  // Each side is highlighted whole, so that a comment or string that spans lines keeps its colour.
  const side = (without: string) => {
    const code = lines.filter(({ sign }) => sign !== without).map(({ text }) => text);
    return splitLines(highlight(code.join("\n")));
  };
  const [before, after] = [side("+"), side("-")];
  const marks = pairedMarks(lines);
  let [oldIndex, newIndex] = [0, 0];
  return lines.map(({ sign }, index) => {
    const removed = sign === "-";
    const number = removed ? hunk.old_start + oldIndex : hunk.new_start + newIndex;
    const spans = removed ? before[oldIndex] : after[newIndex];
    if (sign !== "+") oldIndex++;
    if (!removed) newIndex++;
    const kind = removed ? "removed" : sign === "+" ? "added" : "context";
    return { kind, number, pieces: mark(spans ?? [], marks.get(index) ?? []) };
  });
}

/** Compares each removed line with the added line at the same place in the block that replaces it. */
function pairedMarks(lines: { sign?: string; text: string }[]): Map<number, Range[]> {
  const marks = new Map<number, Range[]>();
  const signs = lines.map(({ sign }) => sign ?? " ").join("");
  for (const { index, 1: removals = "", 2: additions = "" } of signs.matchAll(/(-+)(\+*)/g)) {
    for (let pair = 0; pair < Math.min(removals.length, additions.length); pair++) {
      const [from, to] = [index + pair, index + removals.length + pair];
      const { removed, added } = changedWords(lines[from]?.text ?? "", lines[to]?.text ?? "");
      marks.set(from, removed).set(to, added);
    }
  }
  return marks;
}

function splitLines(spans: Span[]): Span[][] {
  const lines: Span[][] = [[]];
  for (const span of spans) {
    for (const [index, text] of span.text.split("\n").entries()) {
      if (index > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ ...span, text });
    }
  }
  return lines;
}

function mark(spans: Span[], ranges: Range[]): Piece[] {
  let offset = 0;
  return spans.flatMap((span) => {
    const start = offset;
    offset += span.text.length;
    const cuts = [start, ...ranges.flat().filter((edge) => edge > start && edge < offset)];
    return cuts.map((from, index) => ({
      ...span,
      text: span.text.slice(from - start, (cuts[index + 1] ?? offset) - start),
      changed: ranges.some(([first, end]) => from >= first && from < end),
    }));
  });
}
