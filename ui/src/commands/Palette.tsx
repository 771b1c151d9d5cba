// The command palette: any action, session or page of Settings, by a few of its letters.
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { closeDialog } from "../app/dialog";
import { attempt } from "../app/notice";
import { usePlace } from "../app/place";
import { ErrorNotice } from "../controls/ErrorNotice";
import { VERBATIM } from "../controls/Field";
import { submits } from "../controls/keys";
import { Modal } from "../controls/Modal";
import { useReply } from "../host/requests";
import { useOpenSession } from "../sessions/open";
import { CommandList, useCommandList } from "./CommandList";
import { type Command, composerCommands, placeCommands, windowCommands } from "./catalogue";
import { filterCommands } from "./match";

const SHOWN = 80;
const RECENT_SESSIONS = 500;

export function Palette() {
  const { t } = useTranslation();
  const [typed, setTyped] = useState("");
  const place = usePlace((state) => (state.settings ? null : state.place));
  const session = useOpenSession(({ view }) => view?.session);
  const { reply = [], error, reload } = useReply("sessions.list", { limit: RECENT_SESSIONS });
  const here = place?.type === "new" || session ? composerCommands(session) : [];
  const found = filterCommands([...windowCommands(), ...here, ...placeCommands(reply)], typed).slice(0, SHOWN);
  const { list, chosen, field, move } = useCommandList(found, typed);
  return (
    <Modal className="palette" title={t("commands.title")}>
      <input
        className="input"
        name="command"
        role="combobox"
        aria-expanded={found.length > 0}
        aria-label={t("commands.prompt")}
        placeholder={t("commands.prompt")}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={(event) => {
          if (chosen && submits(event.nativeEvent)) pick(chosen);
          else if (!move(event.nativeEvent)) return;
          event.preventDefault();
        }}
        {...field}
        {...VERBATIM}
      />
      {error && <ErrorNotice error={error} onRetry={reload} inForm />}
      <CommandList {...list} onPick={pick} />
      {!chosen && (
        <p className="hint" role="status">
          {t("commands.none")}
        </p>
      )}
    </Modal>
  );
}

function pick({ run }: Command) {
  closeDialog();
  // The dialog gives the focus back as it goes, and the command may want it elsewhere.
  requestAnimationFrame(() => void attempt(async () => run?.("")));
}
