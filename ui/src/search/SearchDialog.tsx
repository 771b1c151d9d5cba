// Finds a session by anything said in it. With nothing typed it lists the newest, or the archived ones.
import { useEffect, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { closeDialog } from "../app/dialog";
import { Pieces } from "../code/Code";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { Checkbox, VERBATIM } from "../controls/Field";
import { arrowStep, submits } from "../controls/keys";
import { Modal } from "../controls/Modal";
import type { Session } from "../generated/protocol";
import { useReply } from "../host/requests";
import { age } from "../i18n/format";
import { goToSession, titleOf } from "../sessions/actions";
import { useWorkspaceName } from "../workspaces/store";
import { markWords } from "./words";
import "./search.css";

const PAGE = 50;

type Found = Session & { excerpt?: string };

export function SearchDialog({ archivedAtFirst }: { archivedAtFirst: boolean }) {
  const { t } = useTranslation();
  const list = useId();
  const [typed, setTyped] = useState("");
  const [archived, setArchived] = useState(archivedAtFirst);
  const [limit, setLimit] = useState(PAGE);
  const [position, setPosition] = useState(0);
  const text = typed.trim();
  const method = text ? "sessions.search" : "sessions.list";
  const { reply, error, reload } = useReply(method, text ? { text, limit } : { archived, limit });
  const found: Found[] = reply?.filter((session) => session.archived || !archived) ?? [];
  const active = Math.min(position, found.length - 1);
  useEffect(() => {
    document.getElementById(`${list}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [list, active]);

  return (
    <Modal className="search-dialog" title={t("sessions.search")}>
      <div className="line-form">
        <input
          className="input"
          name="search"
          role="combobox"
          aria-expanded={found.length > 0}
          aria-controls={list}
          aria-activedescendant={active < 0 ? undefined : `${list}-${active}`}
          aria-label={t("sessions.searchFor")}
          placeholder={t("sessions.searchFor")}
          value={typed}
          onChange={(event) => {
            setTyped(event.target.value);
            setPosition(0);
          }}
          onKeyDown={(event) => {
            const step = arrowStep(event.nativeEvent);
            const chosen = found[active];
            if (step) setPosition(Math.max(0, active + step));
            else if (chosen && submits(event.nativeEvent)) choose(chosen);
            else return;
            event.preventDefault();
          }}
          {...VERBATIM}
        />
        <Checkbox name="archived" label={t("sessions.archivedOnly")} checked={archived} onChange={setArchived} />
      </div>
      {error && <ErrorNotice error={error} onRetry={reload} inForm />}
      <div id={list} className="modal-scroll" role="listbox" aria-label={t("sessions.search")} hidden={active < 0}>
        {found.map((session, index) => (
          <Match key={session.id} id={`${list}-${index}`} session={session} words={text} active={index === active} />
        ))}
      </div>
      {reply && active < 0 && (
        <p className="hint" role="status">
          {t("sessions.noneFound")}
        </p>
      )}
      {reply?.length === limit && (
        <Button tone="link" className="more-matches" onClick={() => setLimit(limit + PAGE)}>
          {t("common.showMore")}
        </Button>
      )}
    </Modal>
  );
}

function choose(session: Session) {
  closeDialog();
  goToSession(session);
}

function Match({ id, session, words, active }: { id: string; session: Found; words: string; active: boolean }) {
  const { t } = useTranslation();
  const workspace = useWorkspaceName(session.workspace);
  const facts = [session.archived && t("sessions.archived"), workspace, age(Date.now() - session.updated_at)];
  return (
    <button
      type="button"
      id={id}
      className="match"
      role="option"
      aria-selected={active}
      tabIndex={-1}
      onClick={() => choose(session)}
    >
      <span className="clip">
        <Pieces pieces={markWords(titleOf(session), words)} />
      </span>
      <small className="clip">{facts.filter(Boolean).join(" · ")}</small>
      {session.excerpt && (
        <small className="excerpt">
          <Pieces pieces={markWords(session.excerpt, words)} />
        </small>
      )}
    </button>
  );
}
