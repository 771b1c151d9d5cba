// Makes visible the characters that could make a command, path or line of code read as something it is not.

// Control characters other than tab and newline, zero-width spaces, and marks that reorder text.
const HIDDEN = /[^\P{Cc}\t\n]|[\u200b\u2028\u2029\u2060\p{Bidi_Control}]/gu;

export function revealHidden(text: string): string {
  return text.replace(HIDDEN, (hidden) => `‹U+${hidden.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);
}
