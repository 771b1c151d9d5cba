// Plain text of any length, in a box of bounded height and bounded cost.
import { useLayoutEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, CopyButton } from "./Button";

const PAGE_CHARACTERS = 50_000;
const END_SLACK_PX = 8;

/** With `tail` the end of the text is what matters, and the box follows it until the reader scrolls up. */
export function Output({ text, tail = false }: { text: string; tail?: boolean }) {
  const { t } = useTranslation();
  const [limit, setLimit] = useState(PAGE_CHARACTERS);
  const box = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  const shown = (tail ? text.slice(-limit) : text.slice(0, limit)).trimEnd();
  useLayoutEffect(() => {
    if (tail && shown && following.current && box.current) box.current.scrollTop = box.current.scrollHeight;
  }, [tail, shown]);
  return (
    <div className="output copyable">
      <pre
        ref={box}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          following.current = scrollHeight - scrollTop - clientHeight < END_SLACK_PX;
        }}
      >
        {shown}
      </pre>
      <CopyButton text={text} />
      {text.length > limit && (
        <Button tone="link" onClick={() => setLimit(limit * 2)}>
          {t("common.showMore")}
        </Button>
      )}
    </div>
  );
}
