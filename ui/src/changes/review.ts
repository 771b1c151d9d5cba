// What the user has done in a session's review: comments, what is kept, and reverts that can be undone.
// It is stored as a draft of its own, so it outlasts the window.
import { useMemo } from "react";
import { draftOf, editDraft, useDrafts } from "../composer/drafts";
import type { ChangeDetail, Hunk } from "../generated/protocol";
import { arrange, type Line } from "./layout";

export type Comment = { id: string; path: string; removed: boolean; line: number; quote: string; text: string };
export type Review = { comments: Comment[]; kept: string[]; reverts: string[] };

const MAX_KEPT = 2000;

/** The host deletes the draft of this name with its session. */
export function reviewOwner(session: string): string {
  return `review:${session}`;
}

function parse(text: string | undefined): Review {
  return text ? JSON.parse(text) : { comments: [], kept: [], reverts: [] };
}

export function useReview(session: string): Review {
  const text = useDrafts((drafts) => drafts[reviewOwner(session)]?.text);
  return useMemo(() => parse(text), [text]);
}

/** Only once the draft has loaded. */
export function editReview(session: string, change: (review: Review) => Partial<Review>) {
  const review = parse(draftOf(reviewOwner(session)).text);
  const next = { ...review, ...change(review) };
  const isEmpty = Object.values(next).every((list) => list.length === 0);
  editDraft(reviewOwner(session), { text: isEmpty ? "" : JSON.stringify(next) });
}

export function toggleKept(session: string, mark: string) {
  editReview(session, ({ kept }) => ({
    kept: kept.includes(mark) ? kept.filter((other) => other !== mark) : [...kept, mark].slice(-MAX_KEPT),
  }));
}

/** A hunk stays kept while its lines stay the same, wherever they move. */
export function hunkMark(path: string, { lines }: Hunk): string {
  let hash = 0;
  for (const text of [path, ...lines]) {
    for (let at = 0; at <= text.length; at++) hash = (hash * 31 + (text.charCodeAt(at) || 10)) % 2 ** 47;
  }
  return hash.toString(36);
}

export function numberOf(line: Line): number {
  return line.kind === "removed" ? line.old : line.new;
}

/** The nearest line that still reads as the one that was commented on. */
export function anchor(comment: Comment, detail: ChangeDetail | undefined): Line | undefined {
  const distance = (line: Line) => Math.abs(numberOf(line) - comment.line);
  return (detail?.hunks ?? [])
    .flatMap((hunk) => arrange(hunk).lines)
    .filter(({ kind, text }) => text === comment.quote && (kind === "removed") === comment.removed)
    .sort((a, b) => distance(a) - distance(b))[0];
}

/** One message, in the order of the files. */
export function commentsMessage(comments: Comment[], words: { opening: string; removed: string }): string {
  const ordered = comments.toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  const paragraphs = ordered.map(
    ({ path, line, removed, quote, text }) =>
      `${path}:${line}${removed ? ` ${words.removed}` : ""}\n> ${quote}\n${text}`,
  );
  return [words.opening, ...paragraphs].join("\n\n");
}
