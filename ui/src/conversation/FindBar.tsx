// The bar that finds text in a conversation. It loads the earlier pages, and marks what the list has drawn.
import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type RefObject, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { focusComposer } from "../composer/Composer";
import { IconButton } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { VERBATIM } from "../controls/Field";
import { unfold } from "../controls/Fold";
import { composing } from "../controls/keys";
import { useAction } from "../host/requests";
import { loadEarlier } from "../sessions/open";
import { showTab, useTab } from "../sessions/tab";
import { findHits, type Hit, patternOf, rangesIn } from "./find";
import type { Row } from "./fold";

/** The list goes on correcting its offset for about this long after it is sent to a row. */
const SETTLE_MS = 200;

type Props = { session: string; rows: Row[]; scroller: RefObject<HTMLElement | null>; onGo: (key: string) => void };

export default function FindBar({ session, rows, scroller, onGo }: Props) {
  const { t } = useTranslation();
  const [query, setQuery] = useState("");
  const [hit, setHit] = useState<Hit | null>(null);
  const hits = useMemo(() => findHits(rows, query), [rows, query]);
  const position = hits.findIndex(({ key, nth }) => key === hit?.key && nth === hit.nth);

  const input = useRef<HTMLInputElement>(null);
  const finds = useTab((state) => state.finds);
  useEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, [finds]);

  const { run, busy, error } = useAction();
  const loadAll = () => void run(() => loadEarlier(() => false));
  const onOpen = useEffectEvent(loadAll);
  useEffect(() => onOpen(), []);

  useEffect(() => {
    if (position < 0 && !busy) setHit(hits.at(-1) ?? null);
  }, [hits, position, busy]);

  const go = useEffectEvent(onGo);
  useEffect(() => {
    const box = scroller.current;
    if (!box || !hit) return;
    const pattern = patternOf(query);
    const paint = () => {
      const drawn = [...box.querySelectorAll<HTMLElement>(".row")];
      const row = drawn.find(({ dataset }) => dataset.key === hit.key);
      const own = row ? rangesIn(row, pattern) : [];
      const current = own[hit.nth] ?? own.at(-1);
      const all = new Highlight();
      for (const range of drawn.flatMap((each) => rangesIn(each, pattern))) all.add(range);
      CSS.highlights.set("found", all);
      CSS.highlights.set("found-current", current ? new Highlight(current) : new Highlight());
      return current;
    };
    unfold(session, hit.key);
    go(hit.key);
    paint();
    // A row can be taller than the window.
    const timer = setTimeout(() => {
      const place = paint()?.getBoundingClientRect();
      const { top, bottom, height } = box.getBoundingClientRect();
      if (place && (place.top < top || place.bottom > bottom)) box.scrollTop += place.top - top - height / 2;
    }, SETTLE_MS);
    const redraws = new MutationObserver(paint);
    redraws.observe(box, { childList: true, characterData: true, subtree: true });
    return () => {
      clearTimeout(timer);
      redraws.disconnect();
      CSS.highlights.clear();
    };
  }, [session, scroller, hit, query]);

  const step = (by: number) => {
    const next = hits.at((position + by) % hits.length);
    if (next) setHit({ ...next });
  };
  const close = () => {
    showTab(session, "conversation");
    focusComposer();
  };
  const count = position < 0 ? t("find.none") : t("inspector.fraction", { part: position + 1, whole: hits.length });
  return (
    <search
      className="find-bar"
      onKeyDown={({ key, nativeEvent }) => key === "Escape" && !nativeEvent.isComposing && close()}
    >
      <div className="column line-form">
        <input
          ref={input}
          className="input"
          name="find"
          aria-label={t("find.label")}
          placeholder={t("find.label")}
          value={query}
          onChange={(event) => {
            setQuery(event.target.value);
            setHit(null);
          }}
          onKeyDown={({ key, shiftKey, nativeEvent }) =>
            key === "Enter" && !composing(nativeEvent) && step(shiftKey ? 1 : -1)
          }
          {...VERBATIM}
        />
        <small role="status">{busy ? t("common.loading") : query.trim() && count}</small>
        <IconButton icon={ChevronUp} label={t("find.earlier")} disabled={position < 0} onClick={() => step(-1)} />
        <IconButton icon={ChevronDown} label={t("find.later")} disabled={position < 0} onClick={() => step(1)} />
        <IconButton icon={X} label={t("common.close")} onClick={close} />
      </div>
      {error && <ErrorNotice error={error} onRetry={loadAll} />}
    </search>
  );
}
