// Makes visible the characters that could make a command, path or line of code read as something it is not.

// Control characters other than tab and newline, zero-width spaces, and marks that reorder text.
const HIDDEN = /[^\P{Cc}\t\n]|[\u200b\u2028\u2029\u2060\p{Bidi_Control}]/gu;

// Also all else that draws nothing or passes for a space. Prose and emoji need some of these.
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cf}\u2800]|[^\P{Zs} ]/gu;

function spell(character: string): string {
  return `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`;
}

export function revealHidden(text: string): string {
  return text.replace(HIDDEN, spell);
}

/** For what the user is asked to allow. */
export function revealInvisible(text: string): string {
  return revealHidden(text).replace(INVISIBLE, spell);
}
