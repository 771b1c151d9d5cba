// What every row of the view may need. Rows come and go as the list scrolls, so they hold nothing themselves.
import { createContext, use } from "react";
import type { ChangeSummary } from "../generated/protocol";
import type { Details } from "./details";
import type { Line } from "./layout";
import type { Comment } from "./review";

export type Reviewing = {
  session: string;
  split: boolean;
  details: Details;
  need: (summary: ChangeSummary) => void;
  kept: ReadonlySet<string>;
  commentsOn: ReadonlyMap<Line, Comment[]>;
  isFolded: (summary: ChangeSummary) => boolean;
  fold: (summary: ChangeSummary, folded: boolean) => void;
  /** Null for the whole file. */
  revert: (summary: ChangeSummary, hunk: number | null) => void;
  /** Why nothing can be reverted now. */
  revertBarred?: string;
};

export const ReviewingContext = createContext<Reviewing | null>(null);

export function useReviewing(): Reviewing {
  const reviewing = use(ReviewingContext);
  if (!reviewing) throw new Error("A row of changes is outside its view.");
  return reviewing;
}
