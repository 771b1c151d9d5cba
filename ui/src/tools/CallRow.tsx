// One call in the timeline: a line that opens, or the diff of an edit.
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Attachments } from "../attachments/Attachments";
import { FileDiffs } from "../code/FileDiffs";
import { revealHidden } from "../code/reveal";
import { ExternalLink } from "../controls/ExternalLink";
import { Fold } from "../controls/Fold";
import { Spinner } from "../controls/Loading";
import { Output } from "../controls/Output";
import type { CallProgress } from "../conversation/fold";
import type { CallStatus } from "../generated/protocol";
import { duration } from "../i18n/format";
import { Plan } from "../inspector/Plan";
import { useOpenSession } from "../sessions/open";
import { isActive } from "../sessions/view";
import { CallNotes } from "./CallNotes";
import { ChangedFiles } from "./ChangedFiles";
import { describe, field, outcome } from "./describe";
import "./tools.css";

type CallState = CallStatus | "asking" | "running" | "queued" | "unstarted";

/** A line shows no more of a command or path than this; a longer command is also given in full below it. */
const SUBJECT_CHARACTERS = 300;
const ONE_LINE_COMMAND = /^.{0,64}$/;

export function useSessionActive(): boolean {
  return useOpenSession(({ view }) => view !== null && isActive(view.session));
}

export function callState({ result, asking, started }: CallProgress, active: boolean): CallState {
  if (result) return result.status;
  if (asking) return "asking";
  if (started) return active ? "running" : "interrupted";
  return active ? "queued" : "unstarted";
}

export function CallRow({ call }: { call: CallProgress }) {
  const { t } = useTranslation();
  const state = callState(call, useSessionActive());
  const liveOutput = useOpenSession(({ view }) => view?.live.output[call.id]);
  const { result, answer, tool, checkpoint } = call;
  const detail = result?.detail;
  const { icon: Icon, label, subject } = describe(call);
  const diffs = state === "ok" && detail?.type === "changes" && detail.files.length > 0;
  const verdict = detail ? outcome(tool, detail) : state === "ok" ? "" : t(`calls.${state}`);
  const passed = state === "ok" && detail?.type === "command";
  // Nobody saw the end of a call that a crash cut off.
  const timed = result && call.started && tool !== "ask" && tool !== "todo" && (detail || state !== "interrupted");
  const tone = state === "error" ? "bad" : state === "asking" ? "attention" : passed ? "good" : "";

  return (
    <div className="call" data-tool={tool} data-state={state}>
      {diffs ? (
        <FileDiffs id={call.id} files={detail.files} />
      ) : (
        <Fold
          id={call.id}
          icon={state === "running" ? <Spinner /> : <Icon />}
          openByDefault={state === "error" || state === "running" || answer?.type === "reply" || !!result?.image}
          summary={
            <>
              {label && <span className={subject ? "" : "clip"}>{label}</span>}
              {subject && <code className="clip">{revealHidden(subject.slice(0, SUBJECT_CHARACTERS))}</code>}
              {verdict && <small className={`clip verdict ${tone}`}>{verdict}</small>}
              {timed && <small>{duration(result.duration_ms)}</small>}
              {detail?.type === "command" && detail.sandboxed && (
                <small className="sandboxed">{t("tools.sandboxed")}</small>
              )}
              {checkpoint && (
                <small className="files-changed">{t("tools.filesChanged", { count: checkpoint.file_count })}</small>
              )}
            </>
          }
        >
          {body(call, liveOutput)}
        </Fold>
      )}
      <CallNotes call={call} />
    </div>
  );
}

function body({ tool, input, result, answer, checkpoint }: CallProgress, liveOutput?: string): ReactNode {
  const detail = result?.detail;
  if (answer?.type === "reply") return <p className="call-answer">{answer.text}</p>;
  if (detail?.type === "plan") return <Plan items={detail.items} />;
  if (result?.image) return <Attachments attachments={[result.image]} />;

  const text = result?.text ?? liveOutput ?? "";
  const command = tool === "shell" ? field(input, "command") : "";
  const longCommand = !ONE_LINE_COMMAND.test(command);
  if (!longCommand && !checkpoint && text.trim() === "") return null;
  return (
    <>
      {longCommand && <Output text={revealHidden(command)} />}
      {detail?.type === "page" && <ExternalLink href={detail.url}>{detail.url}</ExternalLink>}
      {text.trim() !== "" && <Output text={text} tail={tool === "shell" || tool === "job"} />}
      {checkpoint && <ChangedFiles checkpoint={checkpoint} />}
    </>
  );
}
