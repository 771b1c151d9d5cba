// Exactly what the model is sent at the next step, and what takes the room.
import { useTranslation } from "react-i18next";
import { VList } from "virtua";
import { ErrorNotice } from "../controls/ErrorNotice";
import { Fold, FoldScope } from "../controls/Fold";
import { LineForm } from "../controls/LineForm";
import { Loading } from "../controls/Loading";
import { Output } from "../controls/Output";
import type { ContextKind, ContextReport, ContextSection, Session } from "../generated/protocol";
import { useReply } from "../host/requests";
import { en } from "../i18n/en";
import { tokens } from "../i18n/format";
import { compact } from "../sessions/open";
import { isActive } from "../sessions/view";
import "./context.css";

const KINDS: ContextKind[] = ["prompt", "tools", "instructions", "history", "tool_output"];
const GLIMPSE_CHARACTERS = 160;

type Props = { session: Session; compacting: boolean };

export default function ContextTab({ session, compacting }: Props) {
  const revision = [session.steps, session.status, session.context_tokens, session.model, session.effort].join();
  const { reply, error, reload } = useReply("sessions.context", { session: session.id }, revision);
  if (!reply)
    return <div className="centered">{error ? <ErrorNotice error={error} onRetry={reload} /> : <Loading />}</div>;
  return (
    <FoldScope value={`context:${session.id}`}>
      <VList className="context-tab" data={[null, ...reply.sections]} keepMounted={[0]}>
        {(section, index) => (
          <div key={index} className="column">
            {section ? (
              <Section id={String(index)} section={section} />
            ) : (
              <Overview report={reply} session={session} compacting={compacting} onCompacted={reload} />
            )}
          </div>
        )}
      </VList>
    </FoldScope>
  );
}

function Overview({
  report,
  session,
  compacting,
  onCompacted,
}: Props & { report: ContextReport; onCompacted: () => void }) {
  const { t } = useTranslation();
  const total = (sections: ContextSection[]) => sections.reduce((sum, section) => sum + section.tokens, 0);
  const used = total(report.sections);
  const kinds = KINDS.map((kind) => ({
    kind,
    size: total(report.sections.filter((section) => section.kind === kind)),
  }));
  return (
    <div className="context-overview">
      <header>
        <h2>{t("context.title")}</h2>
        <small>{t("context.used", { used: tokens(used), window: tokens(report.context_window) })}</small>
      </header>
      <div className="meter" aria-hidden>
        {kinds.map(({ kind, size }) => (
          <span
            key={kind}
            data-kind={kind}
            style={{ width: `${(100 * size) / Math.max(used, report.context_window)}%` }}
          />
        ))}
      </div>
      <dl className="context-kinds">
        {kinds.map(({ kind, size }) => (
          <div key={kind}>
            <dt>
              <span className="swatch" data-kind={kind} />
              {t(`context.kinds.${kind}`)}
            </dt>
            <dd>{tokens(size)}</dd>
          </div>
        ))}
      </dl>
      <LineForm
        label={t("context.focus")}
        action={t("context.compact")}
        disabled={isActive(session) || compacting}
        onSubmit={(focus) => compact(session.id, focus).then(onCompacted)}
      />
      {compacting ? (
        <Loading label={t("timeline.compacting")} />
      ) : (
        <p className="hint">{t(isActive(session) ? "context.compactLater" : "context.compactAbout")}</p>
      )}
      <Fold id="request" className="context-request" summary={t("context.request")}>
        <Output text={report.request} />
      </Fold>
      <h2>{t("context.sections")}</h2>
    </div>
  );
}

function isKnownLabel(label: string): label is keyof typeof en.context.labels {
  return Object.hasOwn(en.context.labels, label);
}

function Section({ id, section: { kind, label, text, tokens: size } }: { id: string; section: ContextSection }) {
  const { t } = useTranslation();
  return (
    <Fold
      id={id}
      className="context-section"
      summary={
        <>
          <span className="swatch" data-kind={kind} role="img" aria-label={t(`context.kinds.${kind}`)} />
          <span className="clip context-label">{isKnownLabel(label) ? t(`context.labels.${label}`) : label}</span>
          <small className="clip grow">{text.slice(0, GLIMPSE_CHARACTERS)}</small>
          <small>{tokens(size)}</small>
        </>
      }
    >
      <Output text={text} />
    </Fold>
  );
}
