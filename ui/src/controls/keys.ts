// What a key press means.
import { useEffect, useEffectEvent } from "react";

/** WebKit ends a composition before it reports the Enter that confirmed it; only this key code tells. */
const IME_KEY_CODE = 229;

export function composing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

/** 1 for a plain Down, -1 for a plain Up, and 0 for any other key. */
export function arrowStep(event: KeyboardEvent): number {
  if (composing(event) || event.shiftKey || event.ctrlKey || event.altKey || event.metaKey) return 0;
  return event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
}

/** A plain Enter that is not part of composing text. */
export function submits(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !event.altKey && !composing(event);
}

/** A fresh press of a letter with exactly one modifier. AltGr, which types text, arrives as Ctrl with Alt. */
export function pressed(event: KeyboardEvent, modifier: "ctrl" | "alt", letter: string): boolean {
  if (event.repeat || event.isComposing || event.shiftKey || event.metaKey) return false;
  if (event.ctrlKey !== (modifier === "ctrl") || event.altKey !== (modifier === "alt")) return false;
  // A layout without Latin letters goes by the key's position.
  return /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() === letter : event.code === `Key${letter.toUpperCase()}`;
}

export function useWindowKeys(handler: (event: KeyboardEvent) => void) {
  const onKeyDown = useEffectEvent(handler);
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}
