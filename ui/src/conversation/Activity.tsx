// The end of the timeline: what the run is doing when it has nothing else to show.
import { Info, RotateCw } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useNow } from "../controls/clock";
import { Loading } from "../controls/Loading";
import type { Retry } from "../generated/protocol";
import type { View } from "../sessions/view";

export function Activity({ view: { live, session, warnings, records } }: { view: View }) {
  const { t } = useTranslation();
  const latest = records.findLast(({ entry }) => entry.type !== "queued" && entry.type !== "unqueued");
  const silent = live.text === "" && live.thinking === "" && latest?.entry.type !== "call_started";
  return (
    <>
      {warnings.map((warning) => (
        <div key={warning} className="line wrapping warning" role="status">
          <Info />
          {warning}
        </div>
      ))}
      {live.retry ? (
        <Countdown key={live.retry.at} retry={live.retry} />
      ) : live.compacting ? (
        <Loading label={t("timeline.compacting")} />
      ) : (
        session.status === "running" && silent && <Loading label={t("timeline.working")} />
      )}
    </>
  );
}

function Countdown({ retry: { at, attempt, max_attempts, reason } }: { retry: Retry }) {
  const { t } = useTranslation();
  const seconds = Math.ceil((at - useNow(500)) / 1000);
  return (
    <div className="line wrapping retrying" role="timer">
      <RotateCw />
      <span>
        {t(seconds > 0 ? "timeline.retryIn" : "timeline.retrying", { seconds, attempt, max: max_attempts })}{" "}
        <small>{reason}</small>
      </span>
    </div>
  );
}
