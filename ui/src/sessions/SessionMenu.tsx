// The "…" menu of a session, in its header and on its row in the sidebar.
import { useTranslation } from "react-i18next";
import { onDemand } from "../controls/onDemand";
import type { Session } from "../generated/protocol";
import { sessionActions, titleOf } from "./actions";

export const MoreMenu = onDemand(() => import("../controls/MoreMenu"));

export function SessionMenu({ session }: { session: Session }) {
  const { t } = useTranslation();
  return <MoreMenu label={t("sessions.menu", { name: titleOf(session) })} actions={sessionActions(session)} />;
}
