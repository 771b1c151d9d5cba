// The "…" menu of a session, in its header and on its row in the sidebar.
import { useTranslation } from "react-i18next";
import { showDialog } from "../app/dialog";
import { attempt } from "../app/notice";
import { onDemand } from "../controls/onDemand";
import type { Session } from "../generated/protocol";
import { exportSession, forkSession, setArchived, titleOf } from "./actions";

export const MoreMenu = onDemand(() => import("../controls/MoreMenu"));

export function SessionMenu({ session }: { session: Session }) {
  const { t } = useTranslation();
  const actions = [
    ["rename", async () => showDialog({ type: "rename", session })],
    ["access", async () => showDialog({ type: "access", session })],
    ["fork", () => forkSession(session.id)],
    ["export_json", () => exportSession(session, "json")],
    ["export_markdown", () => exportSession(session, "markdown")],
    [session.archived ? "unarchive" : "archive", () => setArchived(session, !session.archived)],
    ["delete", async () => showDialog({ type: "delete", session })],
  ] as const;
  return (
    <MoreMenu
      label={t("sessions.menu", { name: titleOf(session) })}
      actions={actions.map(([name, run]) => ({ name, label: t(`sessions.${name}`), run: () => attempt(run) }))}
    />
  );
}
