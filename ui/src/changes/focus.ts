// Arrow keys in long lists, where Tab would take too many presses.
import type { KeyboardEvent } from "react";

/** Moves the focus to the next or previous such element, which a virtual list draws a little ahead. */
export function moveFocus(event: KeyboardEvent<HTMLElement>, selector: string, keys = ["ArrowUp", "ArrowDown"]) {
  const { target, currentTarget, key, ctrlKey, altKey, metaKey } = event;
  if (!keys.includes(key) || ctrlKey || altKey || metaKey) return;
  if (!(target instanceof Element) || target.matches("textarea")) return;
  const stops = [...currentTarget.querySelectorAll<HTMLElement>(selector)];
  const { top } = currentTarget.getBoundingClientRect();
  const lies = (side: number) => (stop: HTMLElement) => target.compareDocumentPosition(stop) & side;
  const next =
    target === currentTarget
      ? stops.find((stop) => stop.getBoundingClientRect().top >= top)
      : key === keys[0]
        ? stops.findLast(lies(Node.DOCUMENT_POSITION_PRECEDING))
        : stops.find(lies(Node.DOCUMENT_POSITION_FOLLOWING));
  if (!next) return;
  event.preventDefault();
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
}
