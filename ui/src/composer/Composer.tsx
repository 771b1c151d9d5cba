// Where the user writes to the agent.

import { ArrowUp, Paperclip, Square } from "lucide-react";
import { memo, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { attempt } from "../app/notice";
import { go, usePlace } from "../app/place";
import { Attachments } from "../attachments/Attachments";
import { CommandList } from "../commands/CommandList";
import { Button, IconButton } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { submits } from "../controls/keys";
import { Spinner } from "../controls/Loading";
import { onDemand } from "../controls/onDemand";
import type { Session, SetupChange } from "../generated/protocol";
import { call, pickFiles } from "../host";
import { useAction } from "../host/requests";
import { isActive } from "../sessions/view";
import { noteSession, useWorkspaces } from "../workspaces/store";
import { useAttach } from "./attach";
import { draftSent, EMPTY_DRAFT, editDraft, loadDraft, sameAttachment, saveDrafts, useDrafts } from "./drafts";
import { useRecall } from "./recall";
import { sendTo } from "./send";
import { configure, forgetNewSetup, useNewSetup } from "./setup";
import { useSlash } from "./slash";
import "./composer.css";

const SetupPickers = onDemand(() => import("./SetupPickers"));

/** The box grows with a hidden copy of its text; this much fills it to its greatest height. */
const MEASURED_CHARACTERS = 3000;

type Props = { workspace: string; session?: Session; compacting?: boolean };

export function focusComposer() {
  document.querySelector<HTMLElement>(".composer textarea")?.focus();
}

export const Composer = memo(function Composer({ workspace, session, compacting = false }: Props) {
  const { t } = useTranslation();
  const owner = session?.id ?? workspace;
  const kept = useDrafts((drafts) => drafts[owner] ?? EMPTY_DRAFT);
  const recall = useRecall(owner);
  const draft = recall.recalled === null ? kept : { ...kept, text: recall.recalled };
  const slash = useSlash(session, recall.recalled === null ? kept.text : "", (text) => editDraft(owner, { text }));
  const newSetup = useNewSetup();
  const files = useAttach(owner);
  const sending = useAction();
  useEffect(() => {
    void attempt(() => loadDraft(owner));
    focusComposer();
    return forgetNewSetup;
  }, [owner]);

  const live = session !== undefined && isActive(session);
  const queues = session?.status === "running";
  const stoppable = session && (live || compacting);
  const written = draft.text.trim() !== "" || draft.attachments.length > 0;
  const sendable = written && (live || !compacting) && !sending.busy && !files.attaching;
  const error = files.error ?? sending.error;

  const send = (now: boolean) =>
    sending.run(async () => {
      files.clearError();
      if (session) {
        await sendTo(session, draft, now);
        recall.end();
        return draftSent(owner, recall.recalled === null ? draft : { ...draft, text: "" }, owner);
      }
      const from = usePlace.getState().place;
      const started = await call("sessions.run", { target: { workspace }, message: draft, setup: newSetup });
      draftSent(owner, draft, started.id);
      // Events may already have told of a later state.
      if (!useWorkspaces.getState().sessions[started.id]) noteSession(started);
      if (usePlace.getState().place === from) go({ type: "session", workspace, session: started.id });
    });
  const onSetup = (setup: SetupChange) => configure(session, setup);
  const placeholder = queues ? "busy" : session?.status === "waiting" ? "waiting" : session ? "next" : "first";

  return (
    <>
      {error && <ErrorNotice error={error} />}
      <div className="composer" data-dropping={files.hovering}>
        <CommandList {...slash.list} slashes />
        <Attachments
          attachments={draft.attachments}
          onRemove={(removed) =>
            editDraft(owner, { attachments: draft.attachments.filter((other) => !sameAttachment(other, removed)) })
          }
        />
        <div className="composer-text" data-text={draft.text.slice(0, MEASURED_CHARACTERS)}>
          <textarea
            rows={1}
            aria-label={t("composer.label")}
            placeholder={t(files.hovering ? "composer.drop" : `composer.${placeholder}`)}
            value={draft.text}
            onChange={(event) => recall.onEdit(event.target)}
            onBlur={saveDrafts}
            onKeyDown={(event) => {
              if (slash.onKey(event.nativeEvent) || recall.onKey(event.nativeEvent, event.currentTarget))
                return event.preventDefault();
              if (!submits(event.nativeEvent)) return;
              event.preventDefault();
              if (sendable) void send(event.ctrlKey);
            }}
            {...slash.field}
            {...files.pasting}
          />
        </div>
        <div className="composer-bar">
          <IconButton
            className="attach"
            icon={Paperclip}
            label={t("composer.attach")}
            onClick={() => attempt(async () => files.attach(await pickFiles(t("composer.attach"))))}
          />
          <SetupPickers setup={session ?? newSetup} onChange={onSetup} />
          <div className="actions push">
            {files.attaching && <Spinner />}
            {stoppable && (
              <Button className="stop" onClick={() => attempt(() => call("sessions.stop", { session: session.id }))}>
                <Square />
                {t("common.stop")}
              </Button>
            )}
            {(!stoppable || written) && (
              <Button
                tone="primary"
                className="send"
                disabled={!sendable}
                onClick={slash.submit ?? (() => send(false))}
              >
                <ArrowUp />
                {t(queues ? "queue.add" : "common.send")}
              </Button>
            )}
          </div>
        </div>
      </div>
    </>
  );
});
