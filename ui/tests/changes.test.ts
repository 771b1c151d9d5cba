import { expect, test, vi } from "vitest";
import { arrange, colour, PART_LINES, partOf, rowsOf, treeOf } from "../src/changes/layout";
import { followFiles } from "../src/changes/list";
import { anchor, type Comment, commentsMessage, hunkMark } from "../src/changes/review";
import { plain } from "../src/code/highlight";
import type { ChangeSummary, TitledHunk } from "../src/generated/protocol";
import { scriptHost } from "./host";

function summary(path: string, hunks: number[] = []): ChangeSummary {
  const sizes = { added: 0, removed: 0, old_bytes: 0, new_bytes: 0, mode_changed: false };
  return { file: { path, moved_from: null, version: "1" }, change: "modified", content: "text", hunks, ...sizes };
}

function hunk(lines: string[], start = 1): TitledHunk {
  return { title: "", endings_differ: false, old_start: start, new_start: start, lines };
}

function comment(change: Partial<Comment>): Comment {
  return { id: "1", path: "a.py", removed: false, line: 1, quote: "x", text: "Why?", ...change };
}

test("the tree puts folders first and joins those that hold only a folder", () => {
  const paths = ["/etc/hosts", "a.txt", "src/app/x.ts", "src/app/ui/y.ts"];
  const rows = treeOf(paths.map((path) => summary(path))).map(({ name, depth }) => `${depth} ${name}`);
  expect(rows).toEqual(["0 /etc", "1 hosts", "0 src/app", "1 ui", "2 y.ts", "1 x.ts", "0 a.txt"]);
});

test("rows are known before any hunk is loaded, and a folded file is one row", () => {
  const files = [summary("a", [PART_LINES + 1]), summary("b"), summary("c", [3])];
  const rows = rowsOf(files, ({ file }) => file.path === "c").map(({ type, last }) => type + (last ? "." : ""));
  expect(rows.join(" ")).toBe("file hunk lines lines. file note. file.");
});

test("two columns set each removed line beside its replacement", () => {
  const { sides } = arrange(hunk([" a", "-b", "-c", "+B", " d", "+e"]));
  const shown = sides.map(([left, right]) => [left && left.old + left.text, right && right.new + right.text].join("|"));
  expect(shown).toEqual(["1a|1a", "2b|2B", "3c|", "4d|3d", "|4e"]);
});

test.each([false, true])("a long hunk shows each line once, with its changed words (split: %s)", (split) => {
  const side = (sign: string, word: string) => Array.from({ length: 401 }, (_, n) => `${sign}total ${n} = ${word}`);
  const long = hunk([...side("-", "old"), ...side("+", "new")]);
  const parts = Array.from({ length: Math.ceil(802 / PART_LINES) }, (_, part) => partOf(long, part, split));
  const marked = parts.flatMap((rows) => {
    const lines = rows.flat().filter((line) => line !== undefined);
    const pieces = colour(long, lines, plain);
    return lines.map(({ index }) => pieces.get(index)?.flatMap(({ changed, text }) => (changed ? text : [])));
  });
  expect(marked.flat().sort()).toEqual([...Array(401).fill("new"), ...Array(401).fill("old")]);
});

test("a comment follows its line, and has no place once the line is gone", () => {
  const detail = { file: summary("a.py").file, hunks: [hunk(["+x"]), hunk(["-x", "+y", "+x"], 20)] };
  const shown = { ...detail, old_image: null, new_image: null };
  expect(anchor(comment({ line: 18 }), shown)).toMatchObject({ kind: "added", new: 21 });
  expect(anchor(comment({ removed: true }), shown)).toMatchObject({ kind: "removed", old: 20 });
  expect(anchor(comment({ quote: "z" }), shown)).toBeUndefined();
});

test("comments become one message in the order of the files", () => {
  const comments = [comment({ path: "b.py", removed: true }), comment({ line: 9, text: "Rename it." })];
  expect(commentsMessage(comments, { opening: "Notes:", removed: "(gone)" })).toBe(
    "Notes:\n\na.py:9\n> x\nRename it.\n\nb.py:1 (gone)\n> x\nWhy?",
  );
});

test("a kept hunk stays kept when it moves, and not when it changes", () => {
  expect(hunkMark("a", hunk(["+x"], 5))).toBe(hunkMark("a", hunk(["+x"])));
  expect(hunkMark("a", hunk(["+y"]))).not.toBe(hunkMark("a", hunk(["+x"])));
});

test("only a new revision counts as a change, and closing the view ends the wait", async () => {
  const revisions = [1, 1, 2];
  const calls = scriptHost({ "changes.wait": () => revisions.shift() ?? new Promise(() => {}) });
  const onChange = vi.fn();
  const stop = followFiles("s", onChange);
  await vi.waitFor(() => expect(calls).toHaveLength(4));
  stop();
  await vi.waitFor(() => expect(calls[4]?.[1].session).toBeNull());
  expect(onChange).toHaveBeenCalledTimes(2);
});
