// The conversation as a virtual list that pages backwards and remembers where it was left.

import { ArrowDown } from "lucide-react";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { FoldScope } from "../controls/Fold";
import { Loading } from "../controls/Loading";
import { onDemand } from "../controls/onDemand";
import { useAction } from "../host/requests";
import { loadEarlier } from "../sessions/open";
import { useTab } from "../sessions/tab";
import type { View } from "../sessions/view";
import { Activity } from "./Activity";
import { foldLog, liveRows, type Row } from "./fold";
import { useFollow, useGrewAtStart } from "./follow";
import { TimelineRow } from "./TimelineRow";
import "./conversation.css";

const FindBar = onDemand(() => import("./FindBar"));
const LOAD_EARLIER_WITHIN_PX = 400;

export default function Timeline({ view }: { view: View }) {
  const { t } = useTranslation();
  const { records, live, session } = view;
  const logged = useMemo(() => foldLog(records), [records]);
  const items: (Row | "start" | "end")[] = ["start", ...logged, ...liveRows(records, live), "end"];

  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const bookmark = `bookmark:${session.id}`;
  const [leftAt] = useState(() => {
    const key = localStorage.getItem(bookmark);
    return logged.findIndex((row) => row.key === key);
  });
  const { following, jumpToEnd, stopFollowing } = useFollow(scroller, leftAt < 0);
  useLayoutEffect(() => {
    if (leftAt >= 0) list.current?.scrollToIndex(leftAt + 1);
  }, [leftAt]);
  const saveBookmark = () => {
    const top = list.current && items[Math.max(1, list.current.findItemIndex(list.current.scrollOffset + 1))];
    if (!following && typeof top === "object" && top) localStorage.setItem(bookmark, top.key);
    else localStorage.removeItem(bookmark);
  };

  const first = records[0]?.seq ?? 1;
  const shift = useGrewAtStart(first);

  // Sending a message or rewinding is the reader's own move to the end.
  const lastSent = records.findLast(({ entry }) => entry.type === "user" || entry.type === "rewound")?.seq ?? 0;
  const seen = useRef(records.at(-1)?.seq ?? 0);
  useEffect(() => {
    if (lastSent > seen.current) jumpToEnd();
  }, [lastSent, jumpToEnd]);

  const finding = useTab(({ finds }) => finds > 0);
  const showRow = (key: string) => {
    stopFollowing();
    list.current?.scrollToIndex(logged.findIndex((row) => row.key === key) + 1, { align: "center" });
  };

  const earlier = useAction();
  const showEarlier = () => earlier.run(loadEarlier);
  const start = earlier.error ? (
    <ErrorNotice error={earlier.error} onRetry={showEarlier} />
  ) : earlier.busy ? (
    <Loading />
  ) : (
    first > 1 && (
      <Button tone="link" className="load-earlier" onClick={showEarlier}>
        {t("timeline.earlier")}
      </Button>
    )
  );

  return (
    <FoldScope value={session.id}>
      {finding && <FindBar session={session.id} rows={logged} scroller={scroller} onGo={showRow} />}
      <div
        className="timeline"
        ref={scroller}
        role="log"
        aria-live="off"
        aria-label={t("session.conversation")}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
      >
        <Virtualizer
          ref={list}
          data={items}
          shift={shift}
          onScrollEnd={saveBookmark}
          onScroll={(offset) => {
            if (offset < LOAD_EARLIER_WITHIN_PX && first > 1 && !following && !earlier.error) void showEarlier();
          }}
        >
          {(item) =>
            typeof item === "string" ? (
              <div key={item} className={`column timeline-${item}`}>
                {item === "start" ? start : <Activity view={view} />}
              </div>
            ) : (
              <TimelineRow key={item.key} row={item} />
            )
          }
        </Virtualizer>
      </div>
      {!following && (
        <Button className="jump-to-latest" onClick={jumpToEnd}>
          <ArrowDown />
          {t("timeline.jump")}
        </Button>
      )}
    </FoldScope>
  );
}
