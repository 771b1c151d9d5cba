// A background command: its state, its output, and the ways to feed and stop it.
import { SquareTerminal } from "lucide-react";
import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { attempt } from "../app/notice";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { useUnfolded } from "../controls/Fold";
import { LineForm } from "../controls/LineForm";
import { Output } from "../controls/Output";
import type { Job, JobRef } from "../generated/protocol";
import { call } from "../host";
import { useReply } from "../host/requests";
import { exitText, succeeded } from "../i18n/format";

const POLL_MS = 1000;

export function JobCard({ session, job: { id, command, exit } }: { session: string; job: Job }) {
  const { t } = useTranslation();
  const [open, toggle] = useUnfolded(`job:${session}:${id}`);
  const job = { session, job: id };
  const tone = exit === null ? "accent" : succeeded(exit) ? "good" : exit.type === "stopped" ? "" : "bad";
  return (
    <div className="job card" data-running={exit === null}>
      <button type="button" className="line" aria-expanded={open} title={command} onClick={toggle}>
        <SquareTerminal />
        <code className="clip">{command}</code>
      </button>
      <div className="job-state">
        <small>{t("jobs.name", { id })}</small>
        <small className={`grow ${tone}`}>{exit ? exitText(exit) : t("calls.running")}</small>
        {exit === null && (
          <Button
            tone="link"
            className="stop-job"
            aria-label={t("jobs.stop", { id })}
            onClick={() => attempt(() => call("jobs.stop", job))}
          >
            {t("common.stop")}
          </Button>
        )}
      </div>
      {open && <JobOutput job={job} running={exit === null} />}
      {open && exit === null && (
        <LineForm
          label={t("jobs.input")}
          action={t("common.send")}
          onSubmit={(text) => call("jobs.input", { ...job, text: `${text}\n` })}
        />
      )}
    </div>
  );
}

function JobOutput({ job, running }: { job: JobRef; running: boolean }) {
  const { t } = useTranslation();
  const { reply, error, reload } = useReply("jobs.output", job, running);
  useEffect(() => {
    if (!running || error) return;
    // A closed drawer is not laid out, and so has no width.
    const shown = () => !document.hidden && document.querySelector(".inspector")?.clientWidth;
    const timer = setInterval(() => shown() && reload(), POLL_MS);
    return () => clearInterval(timer);
  }, [running, error, reload]);
  if (error) return <ErrorNotice error={error} onRetry={reload} />;
  return reply ? <Output text={reply} tail /> : <p className="hint">{t("jobs.noOutput")}</p>;
}
