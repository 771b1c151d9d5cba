// Says how a session stands when that is not plain from its conversation, and offers the way on.
import { Archive, CirclePause, History, type LucideIcon, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { revealHidden } from "../code/reveal";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import type { CallProgress } from "../conversation/fold";
import { useAction } from "../host/requests";
import { undoRewind } from "../rewind/actions";
import { ChangedFiles } from "../tools/ChangedFiles";
import { describe } from "../tools/describe";
import { setArchived } from "./actions";
import { cutOffCalls, proposedPlan } from "./ending";
import { resume } from "./open";
import { PlanCard } from "./PlanCard";
import { isActive, type View } from "./view";

export function RunState({ view }: { view: View }) {
  const { t } = useTranslation();
  const { session } = view;
  if (isActive(session)) {
    return (
      view.held_elsewhere && (
        <p className="line hint held-note" role="status">
          <SquareTerminal />
          {t("run.held")}
        </p>
      )
    );
  }
  const plan = proposedPlan(view);
  return (
    <>
      {session.archived && (
        <Standing state="archived" icon={Archive} action="sessions.unarchive" run={() => setArchived(session, false)} />
      )}
      {session.undoable_rewind !== null && (
        <Standing state="rewound" icon={History} action="rewind.undo" run={() => undoRewind(session.id)} />
      )}
      <Halted view={view} />
      {plan && <PlanCard session={session.id} {...plan} />}
    </>
  );
}

function Halted({ view }: { view: View }) {
  const { id, status, queue } = view.session;
  const state = status === "completed" && queue.length > 0 ? "queued" : status;
  // Answering an approval resumes the run by itself.
  if (state === "running" || state === "waiting" || state === "completed" || view.approvals.length > 0) return null;
  return <Resumable key={state} view={view} state={state} goOn={() => resume(id)} />;
}

type Halt = "failed" | "paused" | "stopped" | "interrupted" | "queued";

function Resumable({ view, state, goOn }: { view: View; state: Halt; goOn: () => Promise<unknown> }) {
  const action = useAction();
  const ended = view.records.findLast(({ entry }) => entry.type === "run_ended")?.entry;
  const error = action.error ?? view.lost ?? (state === "failed" && ended?.type === "run_ended" ? ended.error : null);
  if (error) return <ErrorNotice error={error} onRetry={() => action.run(goOn)} />;
  return (
    <Standing state={state} icon={CirclePause} action="run.resume" run={goOn}>
      {state === "interrupted" && cutOffCalls(view.records).map((call) => <CutOff key={call.id} call={call} />)}
    </Standing>
  );
}

type StandingProps = {
  state: Halt | "archived" | "rewound";
  icon: LucideIcon;
  action: "run.resume" | "rewind.undo" | "sessions.unarchive";
  run: () => Promise<unknown>;
  children?: ReactNode;
};

function Standing({ state, icon: Icon, action, run, children }: StandingProps) {
  const { t } = useTranslation();
  const { run: perform, busy, error } = useAction();
  if (error) return <ErrorNotice error={error} onRetry={() => perform(run)} />;
  return (
    <div className="run-state" role="status" data-state={state}>
      <Icon />
      <span className="grow">{t(`run.${state}`)}</span>
      <Button disabled={busy} onClick={() => perform(run)}>
        {t(action)}
      </Button>
      {children}
    </div>
  );
}

function CutOff({ call }: { call: CallProgress }) {
  const { t } = useTranslation();
  const { label, subject = "" } = describe(call);
  return (
    <div className="cut-off">
      <div className="line">
        {t("run.cutOff")} {label}
        <code className="clip">{revealHidden(subject)}</code>
        {call.checkpoint && <small>{t("tools.filesChanged", { count: call.checkpoint.file_count })}</small>}
      </div>
      {call.checkpoint && <ChangedFiles checkpoint={call.checkpoint} />}
    </div>
  );
}
