// Marks the words of a search in what it found.
import type { Piece } from "../code/lines";

export function markWords(text: string, query: string): Piece[] {
  const words = query.match(/[\p{L}\p{M}\p{N}_]+/gu)?.sort((a, b) => b.length - a.length);
  const parts = words ? text.split(new RegExp(`(${words.join("|")})`, "iu")) : [text];
  return parts.map((part, index) => ({ text: part, className: "", changed: index % 2 === 1 }));
}
