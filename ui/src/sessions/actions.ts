// What a user does with a whole session, and where each action leaves them.

import { t } from "i18next";
import { showDialog } from "../app/dialog";
import { attempt, showNotice } from "../app/notice";
import { go, usePlace } from "../app/place";
import { forgetDraft } from "../composer/drafts";
import type { ExportFormat, Session } from "../generated/protocol";
import { call, pickImport, saveExport } from "../host";
import { forgetSession, noteSession } from "../workspaces/store";

const EXTENSIONS = { json: "json", markdown: "md" };
const NAME_CHARACTERS = 60;

export function titleOf(session: Session): string {
  return session.title || t("session.untitled");
}

export function goToSession({ id, workspace }: Session) {
  go({ type: "session", workspace, session: id });
}

function enter(session: Session) {
  noteSession(session);
  goToSession(session);
}

export async function setArchived(session: Session, archived: boolean) {
  await call("sessions.archive", { session: session.id, archived });
  const undo = () => void attempt(() => call("sessions.archive", { session: session.id, archived: !archived }));
  showNotice({ text: t(archived ? "sessions.archivedNotice" : "sessions.unarchivedNotice"), undo });
}

/** `before` is the record of the user's message that becomes the copy's draft. */
export async function forkSession(session: string, before?: number) {
  enter(await call("sessions.fork", { session, before: before === undefined ? undefined : { seq: before } }));
  showNotice({ text: t("sessions.forked") });
}

export function exportName(title: string, format: ExportFormat): string {
  const words = title.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const name = Array.from(["tiller", ...words].join("-")).slice(0, NAME_CHARACTERS);
  return `${name.join("")}.${EXTENSIONS[format]}`;
}

export async function exportSession(session: Session, format: ExportFormat) {
  const name = exportName(session.title, format);
  const path = await saveExport(t(`sessions.export_${format}`), name, { session: session.id, format });
  if (path !== null) showNotice({ text: t("sessions.exported", { path }) });
}

export async function importSession(workspace: string) {
  const imported = await pickImport(t("sessions.import"), workspace);
  if (imported) enter(imported);
}

export function sessionActions(session: Session) {
  const actions = [
    ["rename", async () => showDialog({ type: "rename", session })],
    ["access", async () => showDialog({ type: "access", session })],
    ["fork", () => forkSession(session.id)],
    ["export_json", () => exportSession(session, "json")],
    ["export_markdown", () => exportSession(session, "markdown")],
    [session.archived ? "unarchive" : "archive", () => setArchived(session, !session.archived)],
    ["delete", async () => showDialog({ type: "delete", session })],
  ] as const;
  return actions.map(([name, run]) => ({ name, label: t(`sessions.${name}`), run: () => attempt(run) }));
}

/** Lets go of a session that this or another process has deleted. */
export function sessionDeleted(id: string) {
  forgetSession(id);
  forgetDraft(id);
  const { place } = usePlace.getState();
  if (place?.type === "session" && place.session === id) {
    usePlace.setState({ place: { type: "new", workspace: place.workspace } });
  }
}
