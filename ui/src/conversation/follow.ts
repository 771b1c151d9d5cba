// Keeps a scrolling list at its end while the reader is there, and never otherwise.
import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

const END_SLACK_PX = 24;
/** How long after a wheel turn, key or drag a scroll still counts as the reader's. */
const GESTURE_MS = 400;
const GESTURES = ["wheel", "keydown", "touchmove", "pointerdown"] as const;

export function useFollow(scroller: RefObject<HTMLElement | null>, initially: boolean) {
  const follows = useRef(initially);
  const [following, setShown] = useState(initially);
  const setFollowing = useCallback((value: boolean) => {
    follows.current = value;
    setShown(value);
  }, []);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box?.firstElementChild) return;
    let last = { top: box.scrollTop, height: box.scrollHeight };
    let gestureAt = Number.NEGATIVE_INFINITY;
    const atEnd = () => box.scrollHeight - box.scrollTop - box.clientHeight <= END_SLACK_PX;
    const remember = () => {
      last = { top: box.scrollTop, height: box.scrollHeight };
    };
    const settle = () => {
      if (follows.current) box.scrollTop = box.scrollHeight;
      else if (box.scrollHeight <= box.clientHeight) setFollowing(true);
      remember();
    };
    // Opening a row must not scroll its first lines away. The list takes its new height some frames after the click.
    let rowToggled = false;
    const onClick = ({ target }: Event) => {
      if (!(target instanceof Element && target.closest("[aria-expanded]"))) return;
      follows.current = false;
      rowToggled = true;
    };
    const resizes = new ResizeObserver(() => {
      if (rowToggled) setFollowing(atEnd());
      rowToggled = false;
      settle();
    });
    resizes.observe(box);
    resizes.observe(box.firstElementChild);

    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    const noteGesture = (event: Event) => {
      gestureAt = event.timeStamp;
    };
    const onScroll = (event: Event) => {
      // The list also moves the offset itself as it measures rows, but then its height has changed too.
      const byReader = event.timeStamp - gestureAt < GESTURE_MS || box.scrollHeight === last.height;
      const awayFromEnd = box.scrollHeight - box.scrollTop - box.clientHeight > 1;
      if (box.scrollTop < last.top && byReader && awayFromEnd) setFollowing(false);
      else if (atEnd()) setFollowing(true);
      settle();
    };
    for (const gesture of GESTURES) box.addEventListener(gesture, noteGesture, options);
    box.addEventListener("scroll", onScroll, options);
    box.addEventListener("click", onClick, options);
    return () => {
      resizes.disconnect();
      listening.abort();
    };
  }, [scroller, setFollowing]);

  const jumpToEnd = useCallback(() => {
    setFollowing(true);
    if (scroller.current) scroller.current.scrollTop = scroller.current.scrollHeight;
  }, [scroller, setFollowing]);
  return { following, jumpToEnd, stopFollowing: () => setFollowing(false) };
}

/** True for the one render that adds an earlier page, in which a list keeps its place from the end. */
export function useGrewAtStart(first: number): boolean {
  const drawnFirst = useRef(first);
  useLayoutEffect(() => {
    drawnFirst.current = first;
  });
  return first < drawnFirst.current;
}
