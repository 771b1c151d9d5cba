// Says why a session is not going on, and offers the way to go on.
import { CirclePause, Lock } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { useAction } from "../host/requests";
import { reloadSession, resume } from "./open";
import type { View } from "./view";

export function RunState({ view }: { view: View }) {
  const { t } = useTranslation();
  const { status } = view.session;
  if (view.held_elsewhere) {
    return (
      <div className="run-state" role="status" data-state="held">
        <Lock />
        <span className="grow">{t("run.held")}</span>
        <Button onClick={reloadSession}>{t("common.refresh")}</Button>
      </div>
    );
  }
  // Answering an approval resumes the run by itself.
  if (status === "running" || status === "waiting" || status === "completed" || view.approvals.length > 0) return null;
  return <Halted view={view} status={status} />;
}

function Halted({ view, status }: { view: View; status: "failed" | "paused" | "stopped" | "interrupted" }) {
  const { t } = useTranslation();
  const action = useAction();
  const goOn = () => action.run(() => resume(view.session.id));
  const ended = view.records.findLast(({ entry }) => entry.type === "run_ended")?.entry;
  const error = action.error ?? view.lost ?? (status === "failed" && ended?.type === "run_ended" ? ended.error : null);
  if (error) return <ErrorNotice error={error} onRetry={goOn} />;
  return (
    <div className="run-state" role="status" data-state={status}>
      <CirclePause />
      <span className="grow">{t(`run.${status}`)}</span>
      <Button disabled={action.busy} onClick={goOn}>
        {t("run.resume")}
      </Button>
    </div>
  );
}
