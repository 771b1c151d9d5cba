// A run of reads and searches, folded into one line.
import { useTranslation } from "react-i18next";
import { Attachments } from "../attachments/Attachments";
import { Fold, useUnfolded } from "../controls/Fold";
import { Spinner } from "../controls/Loading";
import type { CallProgress } from "../conversation/fold";
import { duration } from "../i18n/format";
import { CallNotes } from "./CallNotes";
import { CallRow, callState, useSessionActive } from "./CallRow";
import { summariseLookups } from "./describe";

export function Lookups({ id, calls }: { id: string; calls: CallProgress[] }) {
  const { t } = useTranslation();
  const active = useSessionActive();
  const [open] = useUnfolded(id);
  const states = calls.map((call) => callState(call, active));
  const failed = states.filter((state) => state === "error" || state === "denied" || state === "interrupted").length;
  const elapsed = calls.reduce((sum, { result }) => sum + (result?.duration_ms ?? 0), 0);
  const images = calls.flatMap(({ result }) => result?.image ?? []);
  return (
    <>
      <Fold
        id={id}
        className="lookups"
        icon={states.includes("running") ? <Spinner /> : undefined}
        summary={
          <>
            <span className="clip">{summariseLookups(calls)}</span>
            {failed > 0 && <small className="bad">{t("lookups.failed", { n: failed })}</small>}
            {states.includes("asking") && <small className="attention">{t("calls.asking")}</small>}
            {calls.every(({ result }) => result) && <small>{duration(elapsed)}</small>}
          </>
        }
      >
        {calls.map((call) => (
          <CallRow key={call.id} call={call} />
        ))}
      </Fold>
      {!open && calls.map((call) => <CallNotes key={call.id} call={call} />)}
      {!open && <Attachments attachments={images} />}
    </>
  );
}
