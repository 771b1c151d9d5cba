// The right column: the plan, background jobs, and how full the context is.
import { memo } from "react";
import { useTranslation } from "react-i18next";
import type { Job, Session } from "../generated/protocol";
import { cacheShare, cost, tokens } from "../i18n/format";
import { JobCard } from "./JobCard";
import { Plan } from "./Plan";
import "./inspector.css";

export const Inspector = memo(function Inspector({ session, jobs = [] }: { session?: Session; jobs?: Job[] }) {
  const { t } = useTranslation();
  const plan = session?.plan ?? [];
  const done = plan.filter(({ status }) => status === "done").length;
  return (
    <aside className="inspector" aria-label={t("inspector.label")} tabIndex={-1}>
      <div className="inspector-scroll">
        <section>
          <header>
            <h2>{t("inspector.plan")}</h2>
            {plan.length > 0 && <small>{t("inspector.fraction", { part: done, whole: plan.length })}</small>}
          </header>
          {plan.length > 0 ? <Plan items={plan} /> : <p className="hint">{t("inspector.noPlan")}</p>}
        </section>
        {session && jobs.length > 0 && (
          <section className="jobs">
            <header>
              <h2>{t("inspector.jobs")}</h2>
            </header>
            {jobs.map((job) => (
              <JobCard key={job.id} session={session.id} job={job} />
            ))}
          </section>
        )}
      </div>
      {session && <ContextMeter session={session} />}
    </aside>
  );
});

function ContextMeter({ session }: { session: Session }) {
  const { t } = useTranslation();
  const { context_tokens: used, context_window: room, usage } = session;
  return (
    <section className="context-meter">
      <header>
        <h2>{t("session.context")}</h2>
        {room > 0 && <small>{t("inspector.fraction", { part: tokens(used), whole: tokens(room) })}</small>}
      </header>
      <div className="meter" aria-hidden>
        <span style={{ width: `${room > 0 ? (100 * used) / room : 0}%` }} />
      </div>
      <footer title={t("usage.tokens", { input: tokens(usage.input), output: tokens(usage.output) })}>
        <small>{t("inspector.fromCache", { percent: cacheShare(usage) })}</small>
        <small className="cost">{cost(session.cost)}</small>
      </footer>
    </section>
  );
}
